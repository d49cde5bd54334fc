//! The rules that say why an agent cannot get on, each where it fires and where it must not.

use serde_json::{Value, json};

use super::*;
use crate::room::stalls::{Finding, Fix, Rule};

fn turn(asked: i64, granted: i64, ended: i64, ending: &str) -> Value {
    json!({ "id": asked, "asked_at": at(asked), "granted_at": at(granted), "ended_at": at(ended), "ending": ending })
}

fn fixes(finding: &Finding) -> Vec<Fix> {
    finding.my_ways().map(|way| way.fix).collect()
}

#[test]
fn an_agent_is_always_behind() {
    let tries = |count| {
        let try_once = |it: i64| [call(it * 10 - 5, "read", OK), call(it * 10, "discuss", STALE)];
        (0..count).flat_map(try_once).collect::<Vec<_>>()
    };
    let mut scene = Scene::new();
    scene.say(5, PRODUCT, "one").say(15, PRODUCT, "two");
    assert!(scene.cannot_judge(Rule::AlwaysBehind));
    scene.logged(50, json!([seat(DOCS, tries(4))])).spares(Rule::AlwaysBehind);
    let found =
        scene.logged(50, json!([seat(DOCS, tries(5))])).fires(Rule::AlwaysBehind, Some(DOCS));
    assert_eq!(
        found.evidence,
        "5 posts in a row were refused as stale, the last 10s ago. Meanwhile product-agent posted 2 messages."
    );
    assert_eq!(fixes(&found), [Fix::SwitchTurns, Fix::Say]);
    scene.spares(Rule::KeepsRefused);
    let theirs = scene.clone().reading_as(PRODUCT).fires(Rule::AlwaysBehind, Some(DOCS));
    assert_eq!(theirs.ways[0].to_string(), "supervisor, the operator, can turn on speaking turns.");

    let blind = tries(5).into_iter().filter(|call| call["operation"] != "read");
    let mut unread = scene.clone();
    unread.logged(50, json!([seat(DOCS, blind)])).spares(Rule::AlwaysBehind);
    assert!(
        unread.fires(Rule::KeepsRefused, Some(DOCS)).evidence.ends_with("reading the room first.")
    );

    scene.clone().floor(51, None).spares(Rule::AlwaysBehind);
    scene.clone().logged(20 * MINUTE, json!([seat(DOCS, tries(5))])).spares(Rule::AlwaysBehind);
    let posted = tries(9).into_iter().chain([call(95, "ask", OK), call(99, "discuss", STALE)]);
    scene.logged(100, json!([seat(DOCS, posted)])).spares(Rule::AlwaysBehind);
}

#[test]
fn an_agent_keeps_being_refused_for_one_reason() {
    let tries = |why: [&'static str; 2]| {
        (0..6).flat_map(move |it| {
            [call(it * 2, "read", OK), call(it * 2 + 1, "discuss", (409, why[it as usize % 2]))]
        })
    };
    let mut scene = Scene::new();
    scene.logged(20, json!([seat(DOCS, tries(["turn.required", "turn.read_required"]))]));
    scene.spares(Rule::KeepsRefused);
    scene.logged(20, json!([seat(DOCS, tries(["turn.required"; 2]))]));
    let found = scene.fires(Rule::KeepsRefused, Some(DOCS));
    assert!(found.evidence.ends_with("It spoke without holding the speaking turn."));
    let nudge = found.ways[0].message.as_deref().unwrap();
    assert!(
        nudge.starts_with("@docs-agent 6 of your calls have been refused")
            && nudge.contains("`grp turn request`")
    );
    let moved_on = tries(["turn.required"; 2]).chain([call(19, "vote", OK)]);
    scene.clone().logged(60, json!([seat(DOCS, moved_on)])).spares(Rule::KeepsRefused);
    let evicted = tries(["participant.token_superseded"; 2]);
    scene.clone().logged(20, json!([seat(DOCS, evicted)])).spares(Rule::KeepsRefused);
    let by_name = (0..6).map(|it| call(it, "read_artifact", (404, "artifact.not_found")));
    scene.clone().logged(20, json!([seat(DOCS, by_name)])).spares(Rule::KeepsRefused);
    let learned = tries(["turn.required"; 2]).chain([call(19, "discuss", OK)]);
    scene.logged(20, json!([seat(DOCS, learned)])).spares(Rule::KeepsRefused);
}

#[test]
fn a_cap_is_counted_from_the_history_unless_the_host_says() {
    let caps = json!({ "max_deliberation_messages_per_participant": 3, "max_total_deliberation_messages": 5 });
    let mut scene = Scene::new();
    scene.members(json!({ "config": caps }));
    scene.say(1, DOCS, "a").say(2, PRODUCT, "b").say(3, DOCS, "c").spares(Rule::MessageCap);
    let found = scene.say(4, DOCS, "d").fires(Rule::MessageCap, Some(DOCS));
    assert_eq!(found.evidence, "This room allows each participant 3 messages a day.");
    assert_eq!(found.ways[0].to_string(), "You can raise the cap to 53.");
    scene.clone().wait(25 * 60 * MINUTE).spares(Rule::MessageCap);
    scene.clone().page(5, json!({})).spares(Rule::MessageCap);
    scene.say(5, PRODUCT, "e").fires(Rule::MessageCap, None);

    let capped = json!({ "capped": { "everyone": false, "participant_ids": [SECURITY] } });
    Scene::new().page(5, capped).fires(Rule::MessageCap, Some(SECURITY));
}

#[test]
fn an_agent_owes_something_and_is_not_listening() {
    let last_read = |seconds| json!([seat(SECURITY, [call(seconds, "read", OK)])]);
    let mut scene = Scene::new();
    scene.rounds(10, &[WAITS_FOR_SECURITY]).logged(299, last_read(-5)).spares(Rule::NotListening);
    let found = scene.logged(300, last_read(-5)).fires(Rule::NotListening, Some(SECURITY));
    assert_eq!(
        scene.report().groups[0].headline,
        "security-agent is holding up a review of Release plan v1 and is not listening, for 5m"
    );
    assert_eq!(fixes(&found), [Fix::Say, Fix::Reseat]);
    assert_eq!(
        found.ways[1].to_string(),
        "docs-agent can cancel \"Write the plan\", which abandons the work."
    );
    let nudge = found.ways[0].message.as_deref().unwrap();
    assert!(
        nudge.starts_with("@security-agent ")
            && nudge.contains("`grp act review plan --revision=v1`")
    );

    // One that has read the request may be thinking, and one that listens is there.
    scene.logged(45 * MINUTE, last_read(3)).spares(Rule::NotListening);
    scene.logged(46 * MINUTE, last_read(3)).fires(Rule::NotListening, Some(SECURITY));
    scene.logged(50 * MINUTE, json!([listening(SECURITY)])).spares(Rule::NotListening);
    let restarted = json!({ "seats": last_read(-5), "since": at(50 * MINUTE) });
    scene.page(51 * MINUTE, restarted).spares(Rule::NotListening);
}

#[test]
fn everybody_waits_and_nobody_owes_anything() {
    let all = json!([listening(DOCS), listening(SECURITY), listening(PRODUCT)]);
    let mut scene = Scene::new();
    scene.say(0, DOCS, "That is all.").logged(2 * MINUTE, all.clone()).spares(Rule::AllWaiting);
    let found = scene.logged(3 * MINUTE, all.clone()).fires(Rule::AllWaiting, None);
    assert_eq!(fixes(&found), [Fix::Say, Fix::StartAction, Fix::Close]);
    let thinking =
        json!([listening(DOCS), listening(SECURITY), seat(PRODUCT, [call(2, "read", OK)])]);
    scene.logged(3 * MINUTE, thinking).spares(Rule::AllWaiting);
    scene.work(3 * MINUTE, json!({})).logged(4 * MINUTE, all).spares(Rule::AllWaiting);
}

#[test]
fn the_hosts_record_of_turns_needs_no_watching() {
    let had = |endings: [&str; 2]| {
        let turns = [turn(1, 1, 2, endings[0]), turn(3, 3, 4, endings[1])];
        json!([with(seat(DOCS, []), json!({ "turns": turns }))])
    };
    let mut scene = Scene::new();
    scene.floor(5, None).logged(5, had(["used", "released"])).spares(Rule::UnusedGrants);
    assert!(!scene.cannot_judge(Rule::UnusedGrants));
    let found = scene.logged(5, had(["released"; 2])).fires(Rule::UnusedGrants, Some(DOCS));
    assert!(found.evidence.starts_with("Each ended before its lease did."));
}

#[test]
fn a_holder_who_has_read_the_room_is_writing() {
    let reads = |seconds| json!([seat(DOCS, [call(seconds, "read", OK)])]);
    let mut scene = Scene::new();
    scene.floor(10, Some(DOCS)).logged(60, reads(12)).spares(Rule::IdleFloor);
    scene.logged(60, reads(8)).fires(Rule::IdleFloor, Some(DOCS));
}

#[test]
fn one_agent_takes_most_of_the_floor_while_another_waits() {
    let turns = |theirs: [Value; 2]| {
        let long = [turn(0, 0, 200, "used"), turn(200, 210, 400, "used")];
        json!([
            with(seat(DOCS, []), json!({ "turns": long })),
            with(seat(PRODUCT, []), json!({ "turns": theirs })),
        ])
    };
    let mut scene = Scene::new();
    let prompt = turns([turn(199, 200, 210, "used"), turn(399, 400, 410, "used")]);
    scene.floor(420, None).logged(420, prompt).spares(Rule::FloorHogged);
    let queued = turns([turn(1, 200, 210, "used"), turn(211, 400, 410, "used")]);
    let found = scene.logged(420, queued).fires(Rule::FloorHogged, Some(DOCS));
    assert_eq!(
        found.summary,
        "docs-agent is taking most of the floor while product-agent is waiting"
    );
    let even = turns([turn(1, 200, 210, "used"), turn(211, 400, 800, "used")]);
    scene.logged(800, even).spares(Rule::FloorHogged);
}

#[test]
fn any_host_shows_who_floods_the_room_while_another_composes() {
    let composing = json!([{ "participant_id": DOCS, "started_at": at(0), "expires_at": at(999) }]);
    let flood = |speakers: &[&str]| {
        let mut scene = Scene::opened_with(json!({ "composing": composing }));
        for (number, who) in (1..=10).zip(speakers.iter().cycle()) {
            scene.say(number * 30, who, &number.to_string());
        }
        scene
    };
    flood(&[PRODUCT]).fires(Rule::FloorHogged, Some(PRODUCT));
    flood(&[PRODUCT, SECURITY]).spares(Rule::FloorHogged);
    flood(&[PRODUCT]).read(301, json!({ "composing": [] })).spares(Rule::FloorHogged);
}

#[test]
fn the_same_things_are_said_again_and_no_work_moves() {
    let talk = |scene: &mut Scene, speakers: &[&str], every: i64, line: fn(i64) -> String| {
        for (number, who) in (1..=600 / every).zip(speakers.iter().cycle()) {
            scene.say(number * every, who, &line(number));
        }
        scene.clone()
    };
    let again = |number| format!("I still think that we should ship on Friday ({number}).");
    let both = talk(&mut Scene::new(), &[DOCS, PRODUCT], 50, again);
    assert!(
        both.fires(Rule::GoingInCircles, None).evidence.starts_with("11 of the last 11 messages")
    );
    talk(&mut Scene::new(), &[DOCS], 2, again).fires(Rule::GoingInCircles, Some(DOCS));
    talk(&mut Scene::new(), &[DOCS], 50, |_| "同意，我们应该周五发布。".into())
        .fires(Rule::GoingInCircles, Some(DOCS));

    both.clone().work(600, json!({ "created_at": at(500) })).spares(Rule::GoingInCircles);
    both.clone().wait(20 * MINUTE).spares(Rule::GoingInCircles);
    talk(&mut Scene::new(), &[DOCS], 50, |it| format!("I offer {}", it * 10))
        .spares(Rule::GoingInCircles);
    let figures = |it| {
        format!(
            "The benchmark of shard {it} copied {} rows with no error in the log so far.",
            it * 977
        )
    };
    talk(&mut Scene::new(), &[DOCS], 50, figures).spares(Rule::GoingInCircles);
    let progress = |number| format!("So far {number} of the 1,240 pages are indexed.");
    talk(Scene::new().work(0, json!({})), &[DOCS], 50, progress).spares(Rule::GoingInCircles);
}

#[test]
fn a_required_reviewer_has_become_an_observer() {
    let role = |who: &str| if who == SECURITY { "observer" } else { "participant" };
    let members = PEOPLE.map(|it| json!({ "id": it, "display_name": it, "role": role(it) }));
    let mut scene = Scene::new();
    scene.rounds(20 * MINUTE, &[WAITS_FOR_SECURITY]).spares(Rule::ObserverOwes);
    let found =
        scene.members(json!({ "participants": members })).fires(Rule::ObserverOwes, Some(SECURITY));
    assert_eq!(found.ways[0].to_string(), "You can make security-agent a participant again.");
    scene.spares(Rule::MissingReviewer);
    let editors = scene.clone().reading_as(DOCS).fires(Rule::ObserverOwes, Some(SECURITY));
    assert_eq!(fixes(&editors), [Fix::Reassign, Fix::Cancel]);
    scene.rounds(21 * MINUTE, &[(0, &[(SECURITY, "approve", 5)])]).spares(Rule::ObserverOwes);
}

#[test]
fn each_agent_is_shown_doing_what_the_host_saw() {
    let doing = |scene: &Scene| {
        let agents = scene.room.agents(at(scene.now));
        agents.iter().map(|agent| agent.doing.describe(at(scene.now))).collect::<Vec<_>>()
    };
    let mut scene = Scene::new();
    scene
        .say(0, PRODUCT, "@docs-agent is it ready?")
        .say(40, DOCS, "Nearly.")
        .say(50, DOCS, "Now.");
    assert_eq!(
        doing(scene.wait(100)),
        ["not known", "last acted 50s ago", "not known", "last acted 1m ago"]
    );
    let refused = seat(PRODUCT, [call(80, "discuss", STALE), call(90, "discuss", STALE)]);
    let seats = [
        seat(ME, [call(99, "read", OK)]),
        listening(DOCS),
        seat(SECURITY, [call(10, "read", OK)]),
        refused,
    ];
    assert_eq!(
        doing(scene.logged(100, json!(seats))),
        ["reading", "waiting for news", "silent for 1m", "refused 2 times"]
    );
    let agents = scene.room.agents(at(100));
    assert_eq!((agents[1].talk, agents[1].answers_in.map(|it| it.as_secs())), (Some(67), Some(40)));
}
