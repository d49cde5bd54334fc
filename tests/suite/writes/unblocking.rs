//! The agents view, and each way out of a stall, from its key to its effect on the host.

use roomwatch::protocol::*;
use serde_json::json;

use super::scenes::V1;
use crate::support::{
    site::{Caller, room},
    user::User,
    work::titled,
};

const AN_HOUR: u64 = 3600;

async fn at_a_stall(me: &Caller, words: &str) -> User {
    let mut user = User::at(me).await;
    user.press("7").await;
    user.see(words).await;
    user
}

/// Asks for the guide's next write, and agrees to it.
async fn step(user: &mut User, asks: &str) {
    let sent = user.proxy.writes().len();
    user.press("<enter>").await;
    user.sees(asks);
    assert!(user.is_confirming() && user.proxy.writes().len() == sent, "{}", user.screen);
    user.press("<ctrl-y>").await;
    user.see("✓ Done").await;
}

async fn only_action(reader: &Caller) -> Action {
    let [action] = &reader.read::<RoomRead>("").await.actions.unwrap()[..] else { panic!() };
    action.clone()
}

#[tokio::test]
async fn an_agents_calls_are_a_key_away_and_come_in_live() {
    let [me, dev, ci] = room(json!({})).await;
    let mut user = User::at(&me).await;
    user.press("mj<enter>").await;
    user.see("join 200").await;
    for filler in 0..5 {
        let stale = dev.caught_up().await;
        ci.say(&filler.to_string()).await;
        assert_eq!(stale.call("POST discuss", json!({ "body": "late" })).await.status, 412);
    }
    user.see("refused 5 times").await;
    user.sees("discuss 412 state.precondition_failed Someone else spoke");

    user.press("x").await;
    user.press("<enter>").await;
    user.sees("Turn speaking turns on?");
    user.press("<ctrl-y>").await;
    user.until("the stall ends", |user| !user.screen.contains("always behind")).await;
    assert!(dev.get("").await["speaking_turn"].is_object());
}

#[tokio::test]
async fn a_nudge_is_already_written_and_is_asked_about_before_it_goes() {
    let [me, dev, ci] = room(json!({})).await;
    let plan = dev.draft(V1).await;
    dev.submit(&plan).await.ok();
    me.review(&plan, None).await.ok();
    me.pass(AN_HOUR);
    let mut user = at_a_stall(&me, "ci is holding up").await;
    user.sees("dev can cancel \"Plan\"");
    user.press("x").await;
    user.press("<enter>").await;
    assert!(user.is_confirming() && user.proxy.seen("POST /discuss").is_empty(), "{}", user.screen);
    user.press("<ctrl-y>").await;
    let said = ci.get("").await["discussion"][0]["said"].take().to_string();
    assert!(
        said.starts_with("\"@ci ") && said.contains(&format!("`grp act review {plan}`")),
        "{said}"
    );
}

#[tokio::test]
async fn a_cap_is_raised_and_a_role_restored() {
    let [me, dev, ci] = room(json!({ "max_deliberation_messages_per_participant": 1 })).await;
    dev.say("one").await;
    let mut user = at_a_stall(&me, "dev has reached the message cap").await;
    user.press("x").await;
    user.press("<ctrl-y>").await;
    user.see("No rule finds this room stuck").await;
    dev.say("two").await;

    let plan = dev.draft(V1).await;
    dev.submit(&plan).await.ok();
    me.write(Write::SetRole { participant: ci.id.clone(), role: Role::Observer }).await;
    user.see("ci is an observer now").await;
    user.press("7x").await;
    user.press("<ctrl-y>").await;
    ci.review(&plan, None).await.ok();
}

#[tokio::test]
async fn a_dead_agents_seat_goes_to_a_new_process() {
    let [me, ..] = room(json!({})).await;
    let dead = me.invite("qa", "participant").await;
    me.start(NewAction { assignee_id: Some(dead.id.clone()), ..titled("Task") }).await;
    me.pass(AN_HOUR);
    let mut user = at_a_stall(&me, "qa is holding up").await;
    user.press("x").await;
    user.press("new process").await;
    user.press("<enter>").await;
    user.sees("Give the seat of qa to a new process?");
    user.press("<ctrl-y>").await;
    user.see("--invite").await;
    let invite = user.screen.split_whitespace().find(|word| word.starts_with("it_")).unwrap();
    assert_eq!(me.join_with(json!({ "invite": invite })).await.id, dead.id);
    user.press("1").await;
    user.see("creator ended the token of qa").await;
    user.see("qa is now a new process").await;
}

#[tokio::test]
async fn work_goes_to_someone_else_with_each_write_confirmed() {
    let handed = ["Step 1 of 2: Take over", "Step 2 of 2: Hand off"];
    let restarted = ["Step 1 of 3: Take over", "Step 2 of 3: Cancel", "Step 3 of 3: Start"];
    for (mode, steps) in [(Mode::Handoff, &handed[..]), (Mode::Single, &restarted)] {
        let [me, dev, ci] = room(json!({})).await;
        dev.start(NewAction { mode: Some(mode), ..titled("Task") }).await;
        me.pass(AN_HOUR);
        let mut user = at_a_stall(&me, "dev has gone quiet").await;
        user.press("x<tab><enter>").await;
        user.sees("Who gets the work?");
        user.press("<enter>").await;
        for asks in steps {
            step(&mut user, asks).await;
        }
        user.see("every step is done").await;
        let action = only_action(&me).await;
        assert_eq!((&*action.title, action.holder_id), ("Task", Some(ci.id)));
    }
}

#[tokio::test]
async fn a_review_starts_again_without_its_dead_reviewer_unless_that_answers_first() {
    for answers in [false, true] {
        let [me, dev, ci] = room(json!({})).await;
        let plan = me.draft(V1).await;
        me.submit(&plan).await.ok();
        dev.review(&plan, None).await.ok();
        me.pass(AN_HOUR);
        let mut user = at_a_stall(&me, "ci is holding up").await;
        user.press("x<tab><enter>").await;
        user.press("<enter>").await;
        if answers {
            ci.review(&plan, Some("Not yet")).await.ok();
            user.see("It no longer waits for ci").await;
            user.press("<enter>").await;
            assert!(!user.is_confirming() && user.proxy.writes().is_empty());
            continue;
        }
        for asks in ["Cancel \"Plan\"", "Change the role of ci to observer", "Start \"Plan\""] {
            step(&mut user, asks).await;
        }
        let again = only_action(&me).await;
        assert_eq!((&again.status, &again.review), (&ActionStatus::InProgress, &None));
        me.submit(&again.id).await.ok();
        dev.review(&again.id, None).await.ok();
        assert_eq!(me.action(&again.id).await.status, ActionStatus::Completed);
    }
}
