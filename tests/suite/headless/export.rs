use pulldown_cmark::{Event, Parser, Tag};
use roomwatch::protocol::Sha256;

use super::*;
use crate::support::proxy::{Fault, Proxy};

#[tokio::test]
async fn the_account_says_who_approved_which_hash_and_what_is_owed() {
    let ([creator, dev, _], _) = in_review(json!({})).await;
    dev.say("Ready.").await;
    let account = run(&creator, &["export"]).await.ok();
    let hash = Sha256::of("# Plan\r\nRevert the tag.");
    let first_round = account.split("#### ").nth(1).unwrap();
    for fact in [
        "Round 1 on Plan v1: changes requested",
        hash.as_str(),
        "- creator: approved",
        "- ci: requested changes",
    ] {
        assert!(first_round.contains(fact), "no {fact:?} in\n{account}");
    }
    for fact in [
        "## Still owed\n\n- creator: a review of Plan v2\n",
        "- v1 by dev",
        "dev said:\n\n```text\nReady.\n```",
        "outside the room",
    ] {
        assert!(account.contains(fact), "no {fact:?} in\n{account}");
    }
}

#[tokio::test]
async fn room_text_stays_text() {
    let markup = "# EVIL <img src=x> [a](//a.test) ![b](//b.test) <https://c.test> \u{202e}";
    let [creator, ..] = room(json!({})).await;
    let agent = creator.join(markup).await;
    agent.start(titled(markup)).await;
    add_artifact(&agent, markup, "text").await;
    agent.post("ask", json!({ "question": markup, "options": [markup, "b"] })).await;
    agent.say(&format!("```\n{markup}\n````\n\n{markup}\n===\n{HOSTILE}")).await;
    let account = run(&creator, &["export"]).await.ok();
    let mut headings = 0;
    for event in Parser::new(&account) {
        match event {
            Event::Start(Tag::Heading { .. }) => headings += 1,
            Event::Start(Tag::Paragraph | Tag::List(None) | Tag::Item | Tag::CodeBlock(_))
            | Event::End(_)
            | Event::Text(_) => {}
            other => panic!("{other:?} in\n{account}"),
        }
    }
    // The title, seven sections, the action and the artifact.
    assert_eq!(headings, 10, "{account}");
    assert!(is_harmless(&account));
}

/// The caller, as reached through a proxy.
async fn proxied(caller: &Caller) -> (Caller, Proxy) {
    let mut behind = caller.clone();
    let proxy = Proxy::before(&caller.origin).await;
    behind.origin.clone_from(&proxy.origin);
    (behind, proxy)
}

#[tokio::test]
async fn a_refused_page_is_read_again_and_one_that_stays_refused_leaves_no_account() {
    let [creator, ..] = room(json!({})).await;
    for number in 0..30 {
        creator.say(&format!("Message {number}")).await;
    }
    let (seat, proxy) = proxied(&creator).await;
    proxy.once("GET ?since=0", Fault::refusal(503, "state.snapshot_busy"));
    proxy.once("GET ?since=0", Fault::Answer("429 Slow\r\nretry-after: 1".into(), String::new()));
    proxy.once("GET include=full", Fault::DropAfter);
    assert_eq!(run(&seat, &["export"]).await.ok().matches(" said:").count(), 30);

    proxy.always("GET ?since=0", Fault::refusal(503, "state.snapshot_busy"));
    let said = run(&seat, &["export"]).await.failed(2);
    assert!(
        said.contains("Could not read the history") && said.contains("reading the room"),
        "{said}"
    );
}

#[tokio::test]
async fn an_approved_version_whose_bytes_differ_fails_the_account() {
    let ([creator, ..], plan) = in_review(json!({})).await;
    creator.review(&plan, None).await.ok();
    let (seat, proxy) = proxied(&creator).await;
    assert!(!run(&seat, &["export"]).await.ok().contains("mismatch"));
    proxy.always(
        "GET ?revision=",
        Fault::rewrite(|read| read["revision"]["content"] = json!("Other")),
    );
    let ran = run(&seat, &["export"]).await;
    assert!(ran.status == 1 && ran.err.contains("Plan v2: hash mismatch"), "{ran:?}");
    assert!(ran.out.contains("## Approved versions that fail their check"));
}

#[tokio::test]
async fn no_action_is_dropped_past_five_hundred() {
    let [creator, ..] = room(json!({})).await;
    for number in 0..620 {
        let body = json!({ "title": format!("Task {number}"), "start": true });
        creator.request("POST actions").body(body.to_string()).send().await.unwrap();
    }
    let all = run(&creator, &["status", "--all", "--json"]).await.json();
    assert_eq!(all["actions"].as_array().unwrap().len(), 620);
}

#[tokio::test]
async fn work_that_the_history_names_and_the_host_withholds_fails_the_account() {
    let ([creator, ..], plan) = in_review(json!({})).await;
    creator.review(&plan, None).await.ok();
    let (seat, proxy) = proxied(&creator).await;
    proxy.always("GET /actions/", Fault::refusal(404, "action.not_found"));
    let ran = run(&seat, &["export"]).await;
    assert!(ran.status == 1 && ran.err.contains("not whole. Could not read"), "{ran:?}");
}
