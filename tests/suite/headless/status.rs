use roomwatch::host::{Options, Protocol};

use super::*;

#[tokio::test]
async fn status_gives_the_facts_of_every_pane() {
    let ([creator, dev, _], _) = in_review(json!({})).await;
    dev.say(&format!("Look{HOSTILE}\nDecisions\n")).await;
    dev.ask(&["a", "b"]).await;
    let text = run(&creator, &["status"]).await.ok();
    for fact in [
        "creator (participant) · GRP_TOKEN",
        "▲ You owe a review: Plan v2, round 2",
        "▲ You owe a vote: Which?",
        "    │ Decisions\n",
        "in review: Plan",
        "Plan v1 · round 1 · changes requested",
        "you: missing",
        "does not use speaking turns",
        "Finished work may be missing",
    ] {
        assert!(text.contains(fact), "no {fact:?} in\n{text}");
    }
    assert!(is_harmless(&text) && !text.contains(&creator.token));
}

#[tokio::test]
async fn the_json_has_its_documented_shape_and_the_exact_text() {
    let ([creator, dev, _], plan) = in_review(json!({})).await;
    dev.say(HOSTILE).await;
    dev.ask(&["a", "b"]).await;
    let turns = json!({ "settings": { "conversation_policy": "speaking_turns" } });
    creator.call("PATCH settings", turns).await.ok();
    queue(&dev).await;
    queue(&creator).await;
    let ran = run(&creator, &["status", "--json"]).await;
    assert!(is_harmless(&ran.out));
    let status = ran.json();
    for (part, expected) in [
        (
            "",
            "about actions artifacts as_of cannot_write composing concluded credential decisions has_work may_lack_work members message_count messages not_known owed reviews revision room turn you",
        ),
        ("/members/0", "id last_seen_at name role"),
        ("/owed/0", "subject what when"),
        ("/messages/0", "ambiguous at said stance who"),
        (
            "/actions/0",
            "artifact_id available completion created_by deadline_at description holder id lease_expires_at mode parts predecessor_id result status successor_id title",
        ),
        (
            "/reviews/0",
            "action_id answers artifact_id label open requested_at round standing version",
        ),
        ("/reviews/0/answers/0", "answer at body reviewer"),
        ("/turn", "expires_at holder queue yours"),
        ("/artifacts/0", "authoritative claimed_by id kind name newest open_amendment_id"),
        (
            "/decisions/0",
            "closes_at number options outcome outstanding question responded status winner",
        ),
    ] {
        assert_eq!(keys(status.pointer(part).unwrap()), expected);
    }
    assert_eq!(status["messages"][0]["said"], HOSTILE);
    assert_eq!(status["owed"][0]["subject"]["action_id"], plan.as_str());
    assert_eq!(
        each(&status["reviews"][0]["answers"], "answer"),
        json!(["missing", "approve", "approve"])
    );
    assert_eq!(status["artifacts"][0]["newest"]["number"], 2);
    assert_eq!(status["turn"]["holder"], json!({ "id": dev.id, "name": "dev" }));
    assert_eq!(status["turn"]["yours"], json!({ "status": "queued", "position": 1 }));
}

#[tokio::test]
async fn finished_work_is_said_to_be_missing_until_the_history_is_read() {
    let ([creator, ..], plan) = in_review(json!({})).await;
    creator.review(&plan, None).await.ok();
    let quick = run(&creator, &["status", "--json"]).await.json();
    assert_eq!((&quick["actions"], &quick["may_lack_work"]), (&json!([]), &json!(true)));
    assert_eq!(quick["artifacts"][0]["authoritative"]["number"], 2);
    let whole = run(&creator, &["status", "--json", "--all"]).await.json();
    assert_eq!(each(&whole["actions"], "status"), json!(["completed"]));
    assert_eq!(whole["not_known"], json!([]));
}

#[tokio::test]
async fn a_host_without_actions_is_said_to_have_none() {
    let site = site(Options { protocol: Protocol::Legacy, ..Options::default() }).await;
    let creator = site.create(json!({ "about": "Old" })).await;
    creator.say("hello").await;
    let text = run(&creator, &["status"]).await.ok();
    assert!(text.contains("│ hello") && text.contains("This host has no actions"), "{text}");
}

#[tokio::test]
async fn every_command_exits_2_with_the_cause_and_nothing_on_stdout() {
    let [mut stranger, ..] = room(json!({})).await;
    stranger.token = "t_not_a_token".into();
    let commands: [&[&str]; 6] = [
        &["status"],
        &["why"],
        &["export"],
        &["show", "Plan"],
        &["diff", "Plan"],
        &["record", "tape"],
    ];
    for command in commands {
        let home = Home::new();
        let error = home.run(&stranger, command).await.failed(2);
        assert!(error.contains("HTTP 401") && !error.contains(&stranger.token), "{error}");
        assert!(!home.path("tape").exists());
    }
}

#[tokio::test]
async fn a_closed_pipe_is_no_error() {
    let ([creator, ..], _) = in_review(json!({})).await;
    let commands: [&[&str]; 4] =
        [&["status"], &["status", "--json"], &["export"], &["show", "Plan"]];
    for command in commands {
        let home = Home::new();
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = home.command(&creator, command);
        command.stdout(writer);
        let ran = Ran::of(command).await;
        let mut complaints = ran.err.lines().filter(|it| !it.contains("not the approved version"));
        assert_eq!((ran.status, complaints.next()), (0, None));
    }
}
