//! Work, reviews and decisions, by agents that have nothing but the tools.

use super::*;

fn plan(rollback: &str) -> String {
    let steps: String = (1..=20).map(|step| format!("Step {step} of the rollout.\n")).collect();
    format!("# Plan\n\n{steps}\n{rollback}\n")
}

#[tokio::test]
async fn two_rounds_a_vote_and_an_amendment() {
    for policy in ["open", "speaking_turns"] {
        let lead = empty_room(json!({ "conversation_policy": policy, "early_close": true })).await;
        let home = Home::new();
        let docs = Agent::invited(&home, &lead, "docs").await;
        let security = Agent::invited(&home, &lead, "security").await;
        let approve_as_lead = async || {
            let id = lead.get("").await["actions"][0]["id"].take();
            lead.review(&roomwatch::protocol::ActionId::new(text(&id)), None).await.ok();
        };
        let said = docs.call("publish", json!({ "name": "Plan", "text": plan("Revert.") })).await;
        has(&said, &["\"Plan\" v1 is published", "a review of \"Plan\" v1 from lead and security"]);
        has(
            &security.read().await,
            &["You owe a review of \"Plan\" v1", "call `read` with artifact \"Plan\""],
        );
        let approval = json!({ "artifact": "plan", "verdict": "Approve", "text": "" });
        has(
            &security.refused("review", approval.clone()).await,
            &["you have not read \"Plan\" v1"],
        );
        has(
            &security.read_artifact("PLAN").await,
            &["1|# Plan\n", "24|Revert.\n", "call `review`"],
        );
        has(
            &security.refused("review", json!({ "verdict": "request_changes" })).await,
            &["needs a text"],
        );
        security
            .call(
                "review",
                json!({ "verdict": "request changes", "text": "line 24: rotate the keys" }),
            )
            .await;
        approve_as_lead().await;

        let second = json!({ "name": "Plan", "text": plan("Revert, and rotate the keys."), "review": "true" });
        let said = docs.refused("publish", second).await;
        has(
            &said,
            &[
                "security requested changes to \"Plan\" v1.\n|line 24: rotate the keys",
                "yours is kept",
            ],
        );
        has(
            &docs.refused("publish", json!({ "name": "Plan B", "text": "x" })).await,
            &["with name \"Plan\""],
        );
        docs.call(
            "publish",
            json!({ "name": "Plan v2", "text": plan("Revert, and rotate the keys.") }),
        )
        .await;
        has(
            &security.refused("review", approval.clone()).await,
            &["you have not read \"Plan\" v2"],
        );
        let changes = security.read_artifact("Plan").await;
        has(&changes, &["changes from v1", "|-Revert.\n24|+Revert, and rotate the keys."]);
        has(
            &changes,
            &[
                "you asked, on \"v1 line 24\" (the text there seems to have changed):\n|",
                "rotate the keys",
            ],
        );
        assert!(!changes.contains("Step 3 "), "{changes}");
        has(
            &security.call("read", json!({ "artifact": "Plan", "version": "v2" })).await,
            &["5|Step 3 "],
        );
        security.call("review", approval).await;
        approve_as_lead().await;
        has(
            &docs.read().await,
            &["You owe no review, vote or work.", "\"Plan\" v2 is approved by everyone"],
        );

        docs.call("ask", json!({ "question": "When?", "options": "[\"Monday\", \"Friday\"]" }))
            .await;
        has(
            &security.refused("vote", json!({ "choices": 1 })).await,
            &[">option 2 of decision 1: Friday"],
        );
        security.call("propose", json!({ "decision": "1", "option": "Never" })).await;
        has(&security.call("vote", json!({ "choices": "friday" })).await, &["for \"Friday\""]);
        has(&docs.read().await, &["You owe a vote on decision 1", "option 3 of decision 1: Never"]);
        docs.call("vote", json!({ "decision": "#1", "choices": ["2"] })).await;
        lead.choose("Friday").await;
        lead.pass(3_700);
        has(&security.read().await, &["\"Friday\" was chosen"]);

        let amended = json!({ "name": "Plan", "text": plan("Ask first.") });
        has(
            &security.call("publish", amended).await,
            &["\"Amend: Plan\" is started", "v3 is published"],
        );
    }
}

#[tokio::test]
async fn a_long_version_is_reviewed_only_once_its_last_part_has_been_given() {
    let [creator, dev, _] = room(json!({})).await;
    let home = Home::new();
    let mut docs = Agent::invited(&home, &creator, "docs").await;
    let content: String = (1..=2_000).map(|line| format!("This is line {line}.\n")).collect();
    let action = dev.draft(&content).await;
    dev.submit(&action).await.ok();
    let mut given = docs.read_artifact("Plan").await;
    while !given.contains("That is the end of") {
        docs.refused("review", json!({ "verdict": "approve" })).await;
        docs.end().await;
        docs = Agent::start(server(&home, &creator.url(), "docs")).await;
        given += &docs.read_artifact("Plan").await;
    }
    let numbered = given.lines().filter_map(|line| line.split_once('|'));
    let lines = numbered.filter(|(number, _)| number.parse::<usize>().is_ok());
    assert_eq!(lines.map(|(_, line)| format!("{line}\n")).collect::<String>(), content);
    docs.call("review", json!({ "verdict": "approve" })).await;
}

#[tokio::test]
async fn a_review_sent_together_with_its_read_is_not_a_review_of_what_was_read() {
    let [creator, dev, _] = room(json!({})).await;
    let proxy = crate::support::proxy::Proxy::before(&creator.origin).await;
    let url = format!("{}/r/{}", proxy.origin, creator.slug());
    let home = Home::new();
    let docs = Agent::invited_at(&url, &home, &creator, "docs").await;
    let action = dev.draft("Short").await;
    dev.submit(&action).await.ok();
    let gate = proxy.hold("GET /artifacts/");
    let reviewing = async {
        crate::support::eventually(|| proxy.seen("GET /artifacts/").pop()).await;
        let opening = async {
            // Requests are taken in order, so the review has arrived once this is answered.
            docs.client.list_all_tools().await.unwrap();
            docs.client.list_all_tools().await.unwrap();
            gate.send(true).unwrap();
        };
        tokio::join!(docs.refused("review", json!({ "verdict": "approve" })), opening).0
    };
    let (_, said) = tokio::join!(docs.read_artifact("Plan"), reviewing);
    has(&said, &["before you had read the last result"]);
}

#[tokio::test]
async fn work_is_started_handed_on_taken_and_ended() {
    let lead = empty_room(json!({ "early_close": true })).await;
    let home = Home::new();
    let docs = Agent::invited(&home, &lead, "docs").await;
    let dev = Agent::invited(&home, &lead, "dev").await;
    let links = json!({ "do": "start", "action": "Links", "text": "Check them all", "to": "@DEV" });
    docs.call("work", links).await;
    has(
        &dev.refused("work", json!({ "do": "complete" })).await,
        &["|Check them all", "You owe the work \"Links\""],
    );
    dev.call("work", json!({ "do": "hand on", "text": "No time" })).await;
    has(&docs.read().await, &["on offer: anyone may take it.\n|No time"]);
    docs.call("work", json!({ "do": "take", "action": "links", "to": "" })).await;
    dev.read().await;
    has(&dev.refused("work", json!({ "do": "take" })).await, &["ask its holder"]);
    docs.call("work", json!({ "do": "complete", "text": "All good" })).await;
    has(&dev.read().await, &["has ended: completed.\n|All good"]);
    has(&dev.read_artifact("Links").await, &["|Check them all"]);

    dev.call("work", json!({ "do": "amend", "action": "Links" })).await;
    dev.call("work", json!({ "do": "start", "action": "Amend: Links", "review": true })).await;
    has(
        &dev.refused("work", json!({ "do": "cancel" })).await,
        &["\"Amend: Links\" and \"Amend: Links (2)\""],
    );
    dev.call("work", json!({ "do": "fail", "action": "Amend: Links", "text": "Too hard" })).await;
    dev.call("work", json!({ "do": "complete", "text": "Nothing to mend" })).await;
    has(&docs.read().await, &["You owe acceptance", "|Nothing to mend", "do accept"]);
    docs.call("work", json!({ "do": "accept" })).await;

    docs.call("work", json!({ "do": "start", "action": "Status", "to": "everyone" })).await;
    docs.call("work", json!({ "do": "complete", "action": "Status", "text": "Green" })).await;
    has(&dev.read().await, &["docs reported on \"Status\".\n|Green", "a report on \"Status\""]);
    has(&docs.call("work", json!({ "do": "cancel", "action": "Status" })).await, &["cancelled"]);
    has(
        &docs.refused("work", json!({ "do": "start", "action": "x", "to": "nobody" })).await,
        &["\"dev\""],
    );
}

#[tokio::test]
async fn content_that_was_held_back_need_not_be_sent_again() {
    let [creator, dev, _] = room(json!({})).await;
    let home = Home::new();
    let docs = Agent::invited(&home, &creator, "docs").await;
    dev.say("Keep it short").await;
    let draft = json!({ "name": "Notes", "text": "Short.\r\n", "review": false });
    has(&docs.refused("publish", draft).await, &[">dev: Keep it short"]);
    docs.call("publish", json!({ "name": "Notes", "review": false })).await;
    let id = dev.get("").await["artifacts"][0]["id"].take();
    assert_eq!(
        dev.get(&format!("artifacts/{}", text(&id))).await["revision"]["content"],
        "Short.\r\n"
    );
    has(&docs.call("publish", json!({ "name": "Notes" })).await, &["\"Notes\" v1 is in review"]);
}
