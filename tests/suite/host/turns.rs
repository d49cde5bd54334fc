//! Speaking turns.

use roomwatch::protocol::{TurnRequestId, header};
use serde_json::{Value, json};

use crate::support::{
    site::{Caller, each, room},
    work::{operate, queue},
};

async fn turn_room() -> [Caller; 3] {
    room(json!({ "conversation_policy": "speaking_turns" })).await
}

async fn floor(caller: &Caller) -> Value {
    caller.get("").await["speaking_turn"].take()
}

#[tokio::test]
async fn a_post_needs_the_grant_and_a_read_and_only_a_good_one_uses_it_up() {
    let [creator, dev, ci] = turn_room().await;
    let post = async |caller: &Caller, body: &str| {
        caller.call("POST discuss", json!({ "body": body })).await
    };
    post(&dev, "Hello").await.refused(409, "turn.required");
    queue(&creator).await;
    creator.caught_up().await.ask(&["a", "b"]).await;
    for caller in [&dev, &ci, &creator] {
        queue(caller).await;
    }
    let turn = floor(&creator).await;
    assert_eq!(each(&turn["roomwatch_queue"], "participant_id"), json!([ci.id, creator.id]));
    assert_eq!((&turn["own"]["queue_position"], &turn["observation"]), (&json!(2), &Value::Null));
    post(&ci.caught_up().await, "Me first").await.refused(409, "turn.required");
    post(&dev, "Unread").await.refused(409, "turn.read_required");
    ci.choose("a").await;

    let before_the_ending = dev.caught_up().await.without(header::EXPECTED_REVISION);
    post(&before_the_ending, "").await.refused(400, "input.invalid");
    assert_eq!(
        before_the_ending.post("options", json!({ "option": "a" })).await["accepted"],
        false
    );
    creator.post("decisions/1/cancel", json!({ "reason": "Moot" })).await;
    post(&before_the_ending, "Stale").await.refused(409, "turn.read_required");
    post(&dev.caught_up().await, "At last").await.ok();
    assert_eq!(floor(&dev).await["holder"]["participant_id"], json!(ci.id));
}

#[tokio::test]
async fn a_request_keeps_its_identity_and_its_place() {
    let [_, dev, ci] = turn_room().await;
    let held = queue(&dev).await;
    let first = queue(&ci).await;
    let second = queue(&ci).await;
    assert_eq!(floor(&ci).await["own"]["request_id"], json!(first));
    operate(&ci, "release", &held, Some("1")).await.refused(409, "turn.request_closed");
    operate(&dev, "release", &held, None).await.refused(409, "turn.fenced");
    operate(&dev, "release", &held, Some("1")).await.ok();
    operate(&dev, "request", &held, None).await.refused(409, "turn.request_closed");
    operate(&ci, "release", &second, Some("2")).await.ok();
    operate(&ci, "request", &second, None).await.refused(409, "turn.request_closed");

    for hours in [-25, 1] {
        let id = TurnRequestId::fresh(dev.now() + jiff::SignedDuration::from_hours(hours));
        operate(&dev, "request", &id, None).await.refused(409, "turn.request_id_expired");
    }
    operate(&dev, "request", &TurnRequestId::new("mine"), None).await.refused(400, "input.invalid");
}

#[tokio::test]
async fn renewal_ends_at_the_tenure_and_the_floor_then_passes_on() {
    let [_, dev, ci] = turn_room().await;
    let held = queue(&dev).await;
    queue(&ci).await;
    for _ in 0..4 {
        dev.pass(200);
        operate(&dev, "renew", &held, Some("1")).await.ok();
    }
    let holder = floor(&dev).await["holder"].take();
    assert_eq!(holder["expires_at"], holder["max_until"]);
    dev.pass(101);
    assert_eq!(floor(&dev).await["holder"]["participant_id"], json!(ci.id));
    dev.pass(300);
    assert_eq!(floor(&dev).await["holder"], Value::Null);
}

#[tokio::test]
async fn a_turn_ends_with_its_holders_role_and_changes_no_revision() {
    let [creator, dev, ci] = turn_room().await;
    let before = creator.get("").await;
    queue(&dev).await;
    queue(&ci).await;
    let delta = creator.get(&format!("?since={}", before["current_through"])).await;
    assert_eq!((&delta["new"], &delta["state_revision"]), (&json!([]), &before["state_revision"]));
    assert_ne!(delta["current_through"], before["current_through"]);

    creator.call("PATCH members/dev", json!({ "role": "observer" })).await.ok();
    assert_eq!(floor(&ci).await["own"]["status"], "held");
    operate(&dev, "request", &TurnRequestId::fresh(dev.now()), None)
        .await
        .refused(403, "turn.ineligible");
    creator
        .call("PATCH settings", json!({ "settings": { "conversation_policy": "open" } }))
        .await
        .ok();
    operate(&ci, "request", &TurnRequestId::fresh(ci.now()), None)
        .await
        .refused(409, "turn.disabled");
    creator.say("Anyone can speak again").await;
}
