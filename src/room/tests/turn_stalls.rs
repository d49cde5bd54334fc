//! The stall rules that rest on watching the speaking turn.

use serde_json::json;

use super::*;
use crate::room::{
    Update,
    stalls::{Fix, Rule},
};

#[test]
fn the_floor_is_held_and_nothing_is_said() {
    let mut scene = Scene::new();
    scene.floor(10, Some(DOCS)).wait(54).spares(Rule::IdleFloor);
    assert!(!scene.cannot_judge(Rule::IdleFloor));
    assert_eq!(scene.wait(55).fires(Rule::IdleFloor, Some(DOCS)).since, Some(at(10)));
    scene.clone().say(56, DOCS, "sorry").spares(Rule::IdleFloor);
    let composing = json!([{ "participant_id": DOCS, "started_at": at(56), "expires_at": at(99) }]);
    scene.read(56, json!({ "composing": composing })).spares(Rule::IdleFloor);
}

#[test]
fn one_look_cannot_judge_a_turn_but_watching_can() {
    let mut turn = Scene::new().floor(0, Some(ME)).state["speaking_turn"].clone();
    turn["own"] = json!({ "request_id": "r0", "status": "held", "expires_at": at(MINUTE) });
    let mut scene = Scene::opened_with(json!({ "speaking_turn": turn }));
    assert!(scene.cannot_judge(Rule::IdleFloor) && scene.cannot_judge(Rule::UnusedGrants));
    let found = scene.wait(45).fires(Rule::IdleFloor, Some(ME));
    assert!(found.evidence.starts_with("Already held") && found.fix() == Some(Fix::GiveUpTurn));
    scene.wait(5 * MINUTE);
    assert!(!scene.cannot_judge(Rule::IdleFloor) && !scene.cannot_judge(Rule::UnusedGrants));
}

#[test]
fn grants_keep_ending_with_no_post() {
    let mut once = Scene::new();
    once.floor(0, Some(DOCS))
        .floor(60, Some(PRODUCT))
        .say(70, PRODUCT, "hello")
        .floor(70, Some(DOCS));
    once.spares(Rule::UnusedGrants);

    let mut twice = once.clone();
    assert_eq!(twice.floor(130, None).fires(Rule::UnusedGrants, Some(DOCS)).since, Some(at(0)));
    twice.clone().wait(60 * MINUTE).spares(Rule::UnusedGrants);
    twice.floor(140, Some(DOCS)).say(141, DOCS, "back").spares(Rule::UnusedGrants);

    let released = once.clone().floor(80, None).fires(Rule::UnusedGrants, Some(DOCS));
    assert!(
        released.evidence.starts_with("1 ran to the end of the lease and the rest ended early")
    );
    // A turn between the two, too short to be seen, was used.
    let mut unseen = Scene::new();
    unseen.floor(0, Some(DOCS)).floor(9, None).say(20, DOCS, "hello").floor(30, Some(DOCS));
    unseen.apply(Update::Interrupted(None)).floor(500, None).spares(Rule::UnusedGrants);
}

#[test]
fn the_floor_is_held_by_someone_who_owes_an_answer() {
    let mut scene = Scene::new();
    scene
        .rounds(0, &[(0, &[(ME, "approve", 0)])])
        .floor(10, Some(SECURITY))
        .spares(Rule::FloorWhileOwing);
    let found = scene.wait(60).fires(Rule::FloorWhileOwing, Some(SECURITY));
    assert!(found.summary.ends_with("owing a review of Release plan v1"));
    scene.floor(70, Some(DOCS)).wait(120).spares(Rule::FloorWhileOwing);
    scene.floor(130, Some(DOCS)).read(130, json!({ "decision": decision(140, &[DOCS]) }));
    scene.fires(Rule::FloorWhileOwing, Some(DOCS));
}

#[test]
fn a_decision_closes_while_the_reader_queues() {
    let mut scene = Scene::opened_with(json!({ "decision": decision(4 * MINUTE, &[ME]) }));
    let mut turn = scene.floor(0, Some(DOCS)).state["speaking_turn"].clone();
    scene.spares(Rule::ClosesWhileQueued);
    turn["own"] = json!({ "request_id": "mine", "status": "queued", "queue_position": 1, "expires_at": at(900) });
    scene.read(1, json!({ "speaking_turn": turn })).spares(Rule::ClosesWhileQueued);
    turn["own"]["queue_position"] = 3.into();
    let found =
        scene.read(2, json!({ "speaking_turn": turn })).fires(Rule::ClosesWhileQueued, None);
    assert_eq!(found.fix(), Some(Fix::Vote));
}
