//! Agents at their real pace: quiet while they work, and never silent when they wait.

use serde_json::{Value, json};

use super::*;
use crate::{
    protocol::*,
    room::{
        LocalSeat, Pause, ProgramState, Update,
        stalls::{Finding, Fix, Quoted, Rule},
    },
};

const HOUR: i64 = 60 * MINUTE;

impl Scene {
    #[track_caller]
    fn is_calm(&self) {
        assert_eq!(self.report().groups, []);
    }

    #[track_caller]
    fn only(&self, rule: Rule, blocker: Option<&str>) -> Finding {
        assert_eq!(self.report().groups.len(), 1, "{:#?}", self.report());
        self.fires(rule, blocker)
    }
}

fn quoted(finding: &Finding, kind: Quoted) -> Vec<&str> {
    finding.quotes.iter().filter(|it| it.kind == kind).map(|it| it.text.as_str()).collect()
}

fn last_read(who: &str, seconds: i64) -> Value {
    json!([seat(who, [call(seconds, "read", OK)])])
}

#[test]
fn a_live_lease_or_a_running_program_is_work_and_mere_silence_is_so_for_45_minutes() {
    let mut leased = Scene::new();
    leased.work(0, json!({ "lease_expires_at": at(3 * HOUR) }));
    leased.logged(2 * HOUR, last_read(DOCS, 1)).is_calm();

    let mut scene = Scene::new();
    scene.work(0, json!({ "lease_expires_at": at(5 * MINUTE) }));
    scene.logged(44 * MINUTE, last_read(DOCS, -1)).is_calm();
    let found = scene.logged(45 * MINUTE, last_read(DOCS, -1)).only(Rule::NotListening, Some(DOCS));
    assert_eq!(found.my_ways().last().map(|way| way.fix), Some(Fix::Reseat));
    assert_ne!(found.fix(), Some(Fix::Reseat));
    scene.running(DOCS, ProgramState::Running, 0).logged(3 * HOUR, json!([])).is_calm();
}

#[test]
fn a_program_that_has_ended_is_not_working_whatever_its_lease_says() {
    let mut scene = Scene::new();
    scene.work(0, json!({ "lease_expires_at": at(HOUR) }));
    scene.running(DOCS, ProgramState::Exited, MINUTE);
    let found = scene.wait(6 * MINUTE).only(Rule::NotListening, Some(DOCS));
    assert!(found.evidence.starts_with("Its program ended 5m ago"));
    assert_eq!(quoted(&found, Quoted::Output), ["out of credit"]);
}

#[test]
fn a_review_waits_for_an_agent_that_is_busy_with_its_own_work() {
    let mut scene = Scene::new();
    scene.rounds(0, &[WAITS_FOR_SECURITY]);
    let audit = action(json!({ "id": "audit", "holder_id": SECURITY, "created_by": SECURITY }));
    let actions = json!([scene.state["actions"][0], audit]);
    scene.read(0, json!({ "actions": actions })).wait(30 * MINUTE).is_calm();
    scene.logged(30 * MINUTE, last_read(SECURITY, -1)).is_calm();
    scene.wait(45 * MINUTE).only(Rule::MissingReviewer, Some(SECURITY));
}

#[test]
fn an_agent_that_asked_the_reader_is_waiting_and_is_not_blamed() {
    let mut scene = Scene::new();
    scene.work(0, json!({})).say(10, DOCS, "@supervisor may I go ahead?");
    let found = scene.logged(8 * HOUR, json!([])).only(Rule::UnansweredRequest, Some(ME));
    assert_eq!(found.summary, "docs-agent is waiting for an answer from you");
    assert_eq!(found.ways[0].message.as_deref(), Some("@docs-agent "));
    scene.say(8 * HOUR, ME, "@docs-agent yes").logged(8 * HOUR + 5 * MINUTE, json!([]));
    let found = scene.only(Rule::NotListening, Some(DOCS));
    assert_eq!(quoted(&found, Quoted::Nudge), ["It has not read your message."]);
}

#[test]
fn a_request_to_one_that_has_gone_is_a_stall_on_any_host() {
    let mut scene = Scene::new();
    scene.say(0, PRODUCT, "@docs-agent any news?");
    scene.clone().logged(4 * MINUTE, json!([])).is_calm();
    let found = scene.clone().logged(5 * MINUTE, json!([])).only(Rule::NotListening, Some(DOCS));
    assert!(found.evidence.contains("product-agent wrote 5m ago: \"@docs-agent any news?\""));
    scene.clone().logged(40 * MINUTE, last_read(DOCS, 5)).is_calm();
    let ignored = json!([listening(DOCS)]);
    scene.clone().logged(5 * MINUTE, ignored).only(Rule::UnansweredRequest, Some(DOCS));
    scene.wait(44 * MINUTE).is_calm();
    scene.wait(45 * MINUTE).only(Rule::UnansweredRequest, Some(DOCS));
}

#[test]
fn thanks_and_replies_wait_for_nothing() {
    let mut scene = Scene::new();
    scene.say(0, PRODUCT, "@docs-agent fix the link");
    scene.clone().logged(HOUR, json!([])).only(Rule::NotListening, Some(DOCS));
    scene.say(60, DOCS, "@product-agent it is fixed").clone().logged(HOUR, json!([])).is_calm();
    scene.say(70, SECURITY, "@docs-agent thanks!").logged(8 * HOUR, json!([])).is_calm();
}

#[test]
fn two_wait_for_each_other_though_a_third_has_left() {
    let seats = json!([listening(DOCS), listening(PRODUCT)]);
    let mut scene = Scene::new();
    scene.work(0, json!({ "lease_expires_at": at(HOUR) }));
    scene.say(1, DOCS, "Waiting for product-agent to send the figures.");
    scene.say(2, PRODUCT, "I am waiting for docs-agent to send the outline.");
    let found = scene.wait(6 * MINUTE).only(Rule::UnansweredRequest, Some(DOCS));
    assert_eq!(found.summary, "product-agent and docs-agent are waiting for each other");

    let mut wordless = Scene::new();
    wordless.say(0, DOCS, "Your move.").logged(HOUR, seats).only(Rule::AllWaiting, None);
}

#[test]
fn a_room_goes_quiet_on_a_request_to_nobody() {
    for request in ["Waiting for your approval", "All done.\nCould a human take a look?"] {
        let mut scene = Scene::new();
        scene.say(0, DOCS, request).wait(19 * MINUTE).is_calm();
        let found = scene.clone().wait(8 * HOUR).only(Rule::UnansweredRequest, None);
        assert!(found.summary.contains(request.lines().last().unwrap()));
        scene.clone().running(PRODUCT, ProgramState::Running, 0).wait(HOUR).is_calm();
        scene.say(20 * MINUTE, PRODUCT, "@docs-agent thanks, fine").wait(8 * HOUR).is_calm();
    }
    let mut also_stuck = Scene::new();
    also_stuck.say(0, PRODUCT, "@supervisor may I?").say(1, DOCS, "Could a human take a look?");
    also_stuck.wait(HOUR).report().groups.iter().find(|it| it.blocker.is_none()).unwrap();
    Scene::new().say(0, DOCS, "@all it is merged.").wait(8 * HOUR).is_calm();
    Scene::new().say(0, DOCS, "All done, and merged.").logged(8 * HOUR, json!([])).is_calm();
}

#[test]
fn a_finding_quotes_the_last_message_and_refusal_and_says_whether_a_nudge_was_read() {
    let tried = || [call(5, "read", OK), call(20, "review", (403, "authority.denied"))];
    let mut scene = Scene::new();
    scene.rounds(0, &[WAITS_FOR_SECURITY]).say(30, SECURITY, "LGTM,\napproved");
    scene.logged(11 * MINUTE, json!([seat(SECURITY, tried())]));
    let found = scene.only(Rule::MissingReviewer, Some(SECURITY));
    assert_eq!(quoted(&found, Quoted::LastMessage), ["\"LGTM, approved\" (security-agent)"]);
    assert!(quoted(&found, Quoted::LastRefusal)[0].ends_with("(review: 403 authority.denied)"));

    scene.say(12 * MINUTE, ME, "@security-agent you owe a review");
    let read = tried().into_iter().chain([call(13 * MINUTE, "read", OK)]);
    let waiting = json!({ "listening": { "on": "wait", "since": at(13 * MINUTE) } });
    scene.logged(14 * MINUTE, json!([with(seat(SECURITY, read), waiting)]));
    let found = scene.only(Rule::MissingReviewer, Some(SECURITY));
    assert_eq!(quoted(&found, Quoted::Nudge), ["It has read your message, and has not answered."]);
}

#[test]
fn this_machines_log_serves_on_any_host_and_says_nothing_of_other_seats() {
    let refusals = (0..5).map(|second| wire(call(second, "review", (409, "tool.unread"))));
    let calls = Some(refusals.collect());
    let seat = LocalSeat { id: ParticipantId::new(DOCS), program: None, calls, listening: None };
    let mut scene = Scene::new();
    scene.rounds(0, &[WAITS_FOR_SECURITY]).apply(Update::Local(vec![seat]));
    scene.wait(6 * MINUTE).only(Rule::KeepsRefused, Some(DOCS));
    assert!(scene.cannot_judge(Rule::NotListening));
}

#[test]
fn an_agent_that_the_user_paused_is_a_stall_only_while_something_waits_for_it() {
    let mut scene = Scene::new();
    scene.running(DOCS, ProgramState::Paused(Pause::ByUser), 0).wait(HOUR).is_calm();
    scene.work(HOUR, json!({})).only(Rule::AgentPaused, Some(DOCS));
}

#[test]
fn a_loop_is_found_at_any_pace() {
    for pause in [1, 15, 30 * MINUTE] {
        let mut scene = Scene::new();
        for number in 1..=6 {
            scene.say(number * pause, DOCS, "I shall try the other page again.");
        }
        scene.spares(Rule::GoingInCircles);
        scene.say(7 * pause, DOCS, "I shall try the first page again.").wait(8 * pause);
        scene.fires(Rule::GoingInCircles, Some(DOCS));
    }
}

#[test]
#[ignore = "needs GRP_SAMPLES"]
fn most_real_loops_are_found_at_any_pace_and_few_healthy_runs_are_taken_for_one() {
    let rows = samples("circles");
    let circles = |row: &Value, pause: i64| {
        let mut scene = Scene::new();
        row["messages"].as_array().unwrap().iter().zip(1..).any(|(message, number)| {
            let [who, said] = [0, 1].map(|field| message[field].as_str().unwrap());
            let groups = scene.say(number * pause, who, said).report().groups;
            groups.iter().flat_map(|it| &it.findings).any(|it| it.rule == Rule::GoingInCircles)
        })
    };
    let share = |label: &str| {
        let [tuned, held_out] = [0, 1].map(|half| {
            let rows = rows.iter().skip(half).step_by(2).filter(|row| row["label"] == label);
            assert!(rows.clone().all(|row| circles(row, 15) == circles(row, 10 * MINUTE)));
            (rows.clone().filter(|row| circles(row, 15)).count(), rows.count())
        });
        println!("{label}: found in {tuned:?} of the even rows, and {held_out:?} of the odd");
        (tuned.0 + held_out.0) * 100 / (tuned.1 + held_out.1)
    };
    assert!(share("healthy") <= 20);
    assert!(share("loop") >= 60);
}
