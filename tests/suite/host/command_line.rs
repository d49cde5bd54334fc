//! What agents on the `grp` command line need in order not to stall.

use roomwatch::protocol::*;
use serde_json::{Value, json};

use super::listening::woken;
use crate::support::{
    site::{Caller, each, room, text},
    work::{answer, operate, queue},
};

async fn inbox(agent: &Caller) -> Value {
    agent.get("next-action?for=activity&wait=0").await["status"].take()
}

#[tokio::test]
async fn a_wait_for_the_turn_ends_with_the_turn_and_a_bare_one_does_not_sleep_through_it() {
    let [creator, dev, ci] = room(json!({ "preset": "speaking_turns" })).await;
    creator.draft("A lease to run out").await;
    queue(&creator).await;
    let second = queue(&dev).await;
    let query = format!("for=activity&turn_request={}", queue(&ci).await);
    let meanwhile = async {
        creator.pass(200);
        creator.post("composing", json!({})).await;
        creator.caught_up().await.say("First").await;
        creator.pass(101);
        assert_eq!([inbox(&dev).await, inbox(&dev).await], ["speaking_turn"; 2]);
        operate(&dev, "release", &second, Some("2")).await.ok()
    };
    assert_eq!(woken(&ci, &query, meanwhile).await["status"], "speaking_turn");

    ci.pass(300);
    let refusal =
        ci.call("POST discuss", json!({ "body": "Late" })).await.refused(409, "turn.required");
    assert!(
        text(&refusal["message"]).contains("ran out") && text(&refusal["hint"]).starts_with("read")
    );
}

#[tokio::test]
async fn bookkeeping_and_ones_own_deeds_wake_nobody() {
    let [creator, dev, _] = room(json!({})).await;
    let since = creator.get("").await["current_through"].take();
    let path = format!("next-action?for=activity&wait=0&since_seq={since}");
    creator.post("invites", json!({ "label": "later" })).await;
    assert_eq!(dev.get(&path).await["status"], "timeout");
    creator.call("PATCH members/dev", json!({ "role": "observer" })).await.ok();
    assert_eq!(creator.get(&path).await["status"], "timeout");
    assert_eq!(dev.get(&path).await["event"]["type"], "participant.role_updated");
}

#[tokio::test]
async fn a_holder_who_publishes_posts_or_takes_the_work_again_keeps_it() {
    let [_, dev, ci] = room(json!({})).await;
    let plan = dev.draft("One").await;
    dev.pass(290);
    dev.publish(&plan, "Two").await.ok();
    dev.pass(290);
    assert_eq!(inbox(&ci).await, "timeout");
    dev.pass(11);
    assert_eq!(inbox(&ci).await, "action_recovery");
    dev.say("Still on it").await;
    assert_eq!(ci.action(&plan).await.lease_expires_at.map(|end| end > ci.now()), Some(true));
    dev.pass(301);
    assert_eq!(inbox(&ci).await, "action_recovery");
    assert_eq!(dev.step(&plan, Step::Claim {}).await.ok()["action"]["recoverable"], false);
}

#[tokio::test]
async fn a_review_restarted_on_the_same_version_can_be_answered_with_either_counter() {
    let [creator, dev, ci] = room(json!({})).await;
    let late = creator.join("late").await;
    let first = creator.draft("Text").await;
    creator.submit(&first).await.ok();
    dev.review(&first, None).await.ok();
    ci.review(&first, Some("No")).await.ok();
    let cancelled = creator.step(&first, Step::Cancel {}).await.ok();
    let target = &cancelled["action"]["target_artifact_id"];
    let again = json!({ "title": "Again", "completion": "group", "target_artifact_id": target });
    let again = ActionId::new(text(&creator.post("actions", again).await["action"]["id"]));
    creator.submit(&again).await.ok();

    let seen = dev.action(&again).await;
    dev.send(&answer(&seen, Some("Wait"), Some(1))).await.ok();
    dev.send(&answer(&seen, None, Some(1))).await.refused(412, "review.precondition_failed");
    dev.send(&answer(&seen, None, Some(2))).await.ok();
    ci.send(&answer(&seen, None, None)).await.ok();
    assert_eq!(late.review(&again, None).await.ok()["action"]["status"], "completed");
}

#[tokio::test]
async fn an_invites_label_wins_over_the_machines_profile() {
    let [creator, ..] = room(json!({})).await;
    for label in ["docs", "qa"] {
        let invite =
            creator.post("invites", json!({ "label": label })).await["invite_token"].take();
        creator.join_with(json!({ "invite": invite, "display_name": "laptop" })).await;
    }
    let names = each(&creator.get("").await["roster"]["joined"], "name");
    assert_eq!(names, json!(["creator", "dev", "ci", "docs", "qa"]));
}

#[tokio::test]
async fn an_agreement_says_how_to_vote_who_accepted_what_and_when_it_is_only_settling() {
    let [creator, dev, ci] = room(json!({})).await;
    let line = async |field: &str| ci.get("?since=0").await[field].take();
    creator
        .post("ask", json!({ "question": "Go?", "options": ["east", "west"], "agreement": true }))
        .await;
    assert_eq!(
        line("your_status").await,
        r#"you have not chosen yet; choose with a single option, by number or exact text: #1 "east", #2 "west""#
    );
    creator.choose("1").await;
    dev.choose("2").await;
    let state = line("state").await;
    assert!(
        text(&state)
            .ends_with(r#"creator accepted #1 "east"; dev accepted #2 "west"; waiting for ci"#)
    );
    ci.choose("2").await;
    assert!(text(&line("state").await).contains("no agreement until"));
    creator.choose("2").await;
    assert!(text(&line("state").await).contains("settling: #2 is determined, and seals in ~"));

    let [creator, dev, _] = room(json!({ "choice_visibility": "after_decided" })).await;
    creator.post("ask", json!({ "question": "Go?", "options": ["east"], "agreement": true })).await;
    creator.choose("1").await;
    assert!(!text(&dev.get("").await["brief"]).contains("accepted"));
}
