//! The builders and the outbox, with no network and no screen.

use std::sync::Arc;

use serde_json::json;

use super::{decisions::Marked, *};
use crate::{
    protocol::*,
    room::{Room, Update, Who, tests::*},
};

fn send(outbox: &mut Outbox, room: &Room, built: Built) -> (Dispatch, Proposal) {
    let (Cleared::Ready(outgoing) | Cleared::TurnFirst(outgoing)) =
        outbox.clear(Some(room), built.unwrap(), &room.fence, at(0)).unwrap();
    let proposal = outgoing.proposal.clone();
    (outbox.send(Some(&Arc::new(room.clone())), outgoing, at(0)).unwrap(), proposal)
}

fn lose(outbox: &mut Outbox, room: &Room, built: Built) -> Dispatch {
    let (sent, _) = send(outbox, room, built);
    let report =
        outbox.finish(Some(room), &sent.key, Delivery::Unknown("it failed".into())).unwrap();
    assert_eq!((report.ending, report.lost), (Ending::Unknown, Some(sent.key.clone())));
    sent
}

fn done(revision: u64) -> Delivery {
    Delivery::Done(Box::new(Answered {
        state_revision: Some(revision.into()),
        ..Answered::default()
    }))
}

fn say(room: &Room, text: &str) -> Built {
    speech::say(room, text.into(), None)
}

fn vote(room: &Room, number: u64, option: usize) -> Built {
    let known = &room.decisions[&DecisionNumber(number)];
    decisions::choose(room, known, &[Marked { option, weight: None }], None)
}

fn deciding(changes: &[serde_json::Value]) -> Scene {
    let mut scene = Scene::new();
    let all: Vec<_> =
        changes.iter().map(|it| with(decision(600, &[ME, DOCS]), it.clone())).collect();
    scene.members(json!({ "config": { "mechanism": "plurality" }, "decisions": all }));
    scene
}

fn refusal(built: Built) -> String {
    built.err().expect("it was built").why
}

#[test]
fn a_lost_write_asks_and_goes_again_under_its_key_even_after_a_restart() {
    let room = Scene::new().room;
    let mut outbox = Outbox::default();
    let first = lose(&mut outbox, &room, say(&room, "Hello"));
    assert_eq!(outbox.take_spent(), []);
    let mut restarted = Outbox::default();
    restarted.recall(vec![first.mark.unwrap()]);
    for outbox in [&mut outbox, &mut restarted] {
        let (again, proposal) = send(outbox, &room, say(&room, "Hello"));
        assert!(proposal.asks && again.key == first.key);
        outbox.finish(Some(&room), &again.key, done(2));
        assert!(outbox.take_spent().contains(&first.key));
        let (third, proposal) = send(outbox, &room, say(&room, "Hello"));
        assert!(!proposal.asks && third.key != first.key);
    }
}

#[test]
fn a_lost_vote_outlasts_a_vote_on_another_decision_but_not_on_its_own() {
    let room = deciding(&[json!({}), json!({ "id": "d2", "seq": 2 })]).room;
    let mut outbox = Outbox::default();
    let lost = lose(&mut outbox, &room, vote(&room, 1, 0));
    for (number, remembered) in [(2, true), (1, false)] {
        let (sent, proposal) = send(&mut outbox, &room, vote(&room, number, 1));
        assert_eq!(proposal.notes[0].text().contains("outcome is unknown"), number == 1);
        outbox.finish(Some(&room), &sent.key, done(2));
        assert_eq!(outbox.evidence(Some(&room), &lost.key).is_some(), remembered);
    }
}

#[test]
fn one_write_goes_at_a_time_and_the_next_post_is_fenced_by_it() {
    let room = Scene::new().room;
    let mut outbox = Outbox::default();
    let (first, _) = send(&mut outbox, &room, say(&room, "One"));
    assert_eq!(first.fence.revision, Some(1.into()));
    let early = outbox.clear(Some(&room), say(&room, "Two").unwrap(), &room.fence, at(0));
    let Ok(Cleared::Ready(early)) = early else { panic!("a message can wait") };
    let shared = Arc::new(room.clone());
    let refused = outbox.send(Some(&shared), early.clone(), at(0)).unwrap_err();
    assert!(refused.why.starts_with("still waiting"));
    assert!(outbox.hold(early).is_none() && outbox.take_held().is_none());
    outbox.finish(Some(&room), &first.key, done(2));
    assert_eq!(outbox.take_held().unwrap().fence().revision, Some(2.into()));
    assert_eq!(send(&mut outbox, &room, say(&room, "Three")).0.fence.revision, Some(2.into()));
}

#[test]
fn a_write_that_takes_the_rooms_fence_never_goes_without_one() {
    let room = Scene::new().room;
    let cleared =
        Outbox::default().clear(Some(&room), say(&room, "Hi").unwrap(), &Fence::default(), at(0));
    assert!(cleared.is_err());
}

#[test]
fn speech_asks_for_the_turn_first_and_leaving_gives_it_up() {
    let room = Scene::new().floor(1, Some(DOCS)).room.clone();
    let mut outbox = Outbox::default();
    assert!(outbox.leave(&room).is_none());
    let Write::Turn { request_id, .. } = lose(&mut outbox, &room, say(&room, "Hello")).write else {
        panic!("it spoke out of turn")
    };
    let release = Write::Turn { operation: TurnOperation::Release, request_id, epoch: None };
    assert_eq!(outbox.leave(&room).unwrap().write, release);
}

#[test]
fn a_step_is_not_sent_once_its_action_has_changed() {
    let mut scene = Scene::new();
    let mut outbox = Outbox::default();
    let room = scene.work(1, json!({ "holder_id": ME })).room.clone();
    let built = actions::cancel(&room, room.open_actions().next().unwrap()).unwrap();
    let Ok(Cleared::Ready(outgoing)) = outbox.clear(Some(&room), built, &room.fence, at(1)) else {
        panic!("it was held back")
    };
    let moved = Arc::new(scene.amend(json!({ "revision": "2" })).room.clone());
    assert!(outbox.send(Some(&moved), outgoing, at(2)).unwrap_err().why.contains("has changed"));
}

#[test]
fn an_option_that_reads_clip_is_kept_whole_and_is_not_voted_for_unread() {
    let long = "A clause.\n".repeat(500);
    let mut scene = deciding(&[json!({ "options": [long, "no"] })]);
    let clipped = with(decision(600, &[ME]), json!({ "options": ["A clause.…", "no"] }));
    scene.read(1, json!({ "decision": clipped }));
    assert_eq!(scene.room.decisions[&DecisionNumber(1)].decision.options[0], long);
    assert_eq!(vote(&scene.room, 1, 0).unwrap().write.body()["choice"], "#1");

    let grown = with(clipped, json!({ "options": ["A clause.…", "no", "Another…"] }));
    scene.read(2, json!({ "decision": grown }));
    assert!(refusal(vote(&scene.room, 1, 2)).contains("not been read in full"));
    let whole = with(grown, json!({ "options": [long, "no", "Another\nway"] }));
    scene.apply(Update::Decisions(wire(json!([whole]))));
    assert_eq!(vote(&scene.room, 1, 2).unwrap().write.body()["choice"], "Another\nway");
}

#[test]
fn a_question_and_its_options_have_the_contracts_limits() {
    let room = Scene::new().room;
    for (question, option, fits) in
        [(2, 1, false), (3, 500_000, true), (500, 1, true), (501, 1, false), (3, 500_001, false)]
    {
        let question = "é".repeat(question);
        let options = vec!["é".repeat(option)];
        let asked = decisions::Question { question, options, ..Default::default() };
        assert_eq!(decisions::ask(&room, asked).is_ok(), fits);
    }
}

#[test]
fn nobody_owes_or_may_cast_a_vote_while_options_are_collected() {
    let room = deciding(&[json!({ "status": "proposing" })]).room;
    assert!(room.owed().is_empty());
    assert_eq!(refusal(vote(&room, 1, 0)), "the vote has not begun");
    let room = deciding(&[json!({})]).room;
    assert_eq!(
        room.owed().iter().map(|it| room.describe_who(it.by)).collect::<Vec<_>>(),
        [ME, DOCS]
    );
}

#[test]
fn a_host_with_no_response_state_says_what_is_owed_in_its_status() {
    let mut scene = deciding(&[json!({ "response_state": null })]);
    assert_eq!(scene.room.owed()[0].by, Who::Unknown);
    assert_eq!(scene.read(1, json!({ "your_status": "choose" })).room.duties(at(1)).len(), 1);
    assert_eq!(scene.read(2, json!({ "your_status": null })).room.duties(at(2)), []);
}

#[test]
fn turns_are_switched_only_where_the_host_declares_that_they_can_be() {
    let mut scene = Scene::new();
    assert!(refusal(room::switch_turns(&scene.room)).contains("chosen when a room is made"));
    scene.apply(Update::Discovered(Support::Extended(vec![Extension::TurnSwitch])));
    assert!(room::switch_turns(&scene.room).is_ok());
}
