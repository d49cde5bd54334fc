use pulldown_cmark::{Event, Parser, Tag};
use roomwatch::protocol::Sha256;

use super::*;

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
