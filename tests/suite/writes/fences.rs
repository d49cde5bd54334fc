//! A write carries the fence of what was on screen, and acts on what was selected.

use roomwatch::protocol::*;

use super::scenes::Scene;
use crate::support::{proxy::Fault, site::text, work::titled};

#[tokio::test]
async fn a_message_that_was_on_screen_moves_the_fence() {
    let (mut user, stage) = Scene::Empty.open().await;
    user.press("iHello").await;
    stage.dev.say("Meanwhile").await;
    user.see("Meanwhile").await;
    let seen = stage.dev.get("").await;
    user.press("<enter>").await;
    user.sees("✓ Done");
    assert_eq!(
        user.proxy.writes()[0].header(header::EXPECTED_REVISION),
        Some(text(&seen["state_revision"]))
    );
}

#[tokio::test]
async fn a_message_that_came_in_behind_another_pane_is_shown_first() {
    let (mut user, stage) = Scene::Empty.open().await;
    user.press("z2sTask").await;
    stage.dev.say("Do not start that").await;
    user.catch_up(&stage.dev).await;
    assert!(!user.screen.contains("Do not start that"));
    user.press("<enter>").await;
    user.sees("Not sent yet");
    user.sees("Do not start that");
    assert_eq!(user.asked, []);
    user.press("<enter><ctrl-y>").await;
    user.sees("✓ Done");
}

#[tokio::test]
async fn a_burst_that_came_during_the_editor_has_to_be_read_through() {
    let (mut user, stage) = Scene::Empty.open().await;
    user.press("i<ctrl-x>").await;
    let reads = user.proxy.hold("GET ?since=");
    for number in 0..40 {
        stage.dev.say(&format!("burst-{number}.")).await;
    }
    reads.send_replace(true);
    user.save_in_editor("\u{feff}From the editor\r\n");
    user.catch_up(&stage.dev).await;
    let mut shown = user.screen.clone();
    for _ in 0..40 {
        user.press("<enter>").await;
        shown += &user.screen;
        if !user.proxy.writes().is_empty() {
            break;
        }
    }
    assert!((0..40).all(|number| shown.contains(&format!("burst-{number}."))), "{shown}");
    assert_eq!(user.sent()["body"], "From the editor");
    user.sees("✓ Done");
}

#[tokio::test]
async fn a_message_below_a_scrolled_view_is_unseen() {
    let stage = Scene::Empty.set().await;
    for _ in 0..40 {
        stage.dev.say("Earlier").await;
    }
    let mut user = crate::support::user::User::at(&stage.me).await;
    user.press("g").await;
    stage.ci.say("Down here").await;
    user.catch_up(&stage.ci).await;
    user.press("iHello<enter>").await;
    user.sees("Down here");
    assert!(user.proxy.writes().is_empty());
}

#[tokio::test]
async fn a_stale_post_shows_what_arrived_and_keeps_the_draft() {
    let (mut user, stage) = Scene::Empty.open().await;
    user.press("iHello").await;
    stage.dev.say("Just before").await;
    user.press("<enter>").await;
    for words in ["✗ Refused", "HTTP 412", "Your draft is kept", "Just before"] {
        user.sees(words);
    }
    assert_eq!((user.proxy.writes().len(), user.has_draft("Hello")), (1, true));
    user.press("<enter>").await;
    user.sees("✓ Done");
}

#[tokio::test]
async fn ones_own_post_counts_as_seen_for_the_next_post_but_not_for_an_action() {
    let (mut user, _stage) = Scene::Empty.open().await;
    let _reads = user.proxy.hold("GET ?since=");
    for keys in ["iOne<enter>", "iTwo<enter>", "iThree<enter>"] {
        user.keys(keys);
        user.see("✓ Done").await;
    }
    user.keys("2sTask<enter><ctrl-y>");
    user.see("HTTP 412").await;
}

#[tokio::test]
async fn a_message_that_could_not_be_read_holds_the_fence_back() {
    let (mut user, stage) = Scene::Empty.open().await;
    user.press("iHello").await;
    let garble = |read: &mut serde_json::Value| {
        read["new"]
            .as_array_mut()
            .unwrap()
            .iter_mut()
            .for_each(|entry| entry["at"] = "never".into())
    };
    user.proxy.always("GET ?since=", Fault::rewrite(garble));
    let repair = user.proxy.hold("GET include=full");
    stage.dev.say("Garbled on the way").await;
    user.see("could not be read").await;
    user.keys("<enter>");
    user.see("a message that had not been shown").await;
    repair.send_replace(true);
    user.see("Garbled on the way").await;
}

#[tokio::test]
async fn a_key_acts_on_what_was_selected_whatever_has_moved() {
    let (mut user, stage) = Scene::Mine.open().await;
    let second = stage.me.start(titled("Second")).await;
    stage.me.start(titled("Third")).await;
    user.catch_up(&stage.me).await;
    user.press("2j").await;
    stage.me.step(stage.action(), Step::Cancel {}).await.ok();
    user.catch_up(&stage.me).await;
    user.press("x").await;
    user.sees("Cancel \"Second\"?");
    user.press("<ctrl-y>").await;
    assert_eq!(stage.me.action(&second).await.status, ActionStatus::Cancelled);
}

#[tokio::test]
async fn a_confirmation_is_void_once_its_action_has_changed() {
    let (mut user, stage) = Scene::Mine.open().await;
    user.press("2x").await;
    stage
        .dev
        .step(stage.action(), Step::TakeOver { reason: "Mine".into(), r#override: true })
        .await
        .ok();
    user.see("This can no longer be sent").await;
    user.press("<ctrl-y>").await;
    assert_eq!(user.asked, []);
}

#[tokio::test]
async fn a_change_that_was_not_yet_on_screen_is_refused_by_the_fence() {
    let (mut user, stage) = Scene::Mine.open().await;
    user.press("2x").await;
    stage.me.step(stage.action(), Step::Offer { to_group: true, note: None }).await.ok();
    user.press("<ctrl-y>").await;
    user.sees("✗ Refused");
    assert_eq!(user.proxy.writes().len(), 1);
    assert!(!stage.me.action(stage.action()).await.status.is_finished());
}

#[tokio::test]
async fn a_dropped_message_that_came_with_another_is_found_while_writing() {
    let (mut user, stage) = Scene::Empty.open().await;
    let without_it = |read: &mut serde_json::Value| {
        if let Some(entries) = read["new"].as_array_mut() {
            entries.retain(|entry| entry["said"] != "Stop!");
        }
    };
    user.proxy.always("GET ?since=", Fault::rewrite(without_it));
    user.proxy.always("GET /events?", Fault::ok(serde_json::json!({ "events": [] })));
    let reads = user.proxy.hold("GET ?since=");
    for said in ["Stop!", "Unrelated"] {
        stage.dev.say(said).await;
    }
    reads.send_replace(true);
    user.see("Unrelated").await;
    user.press("iHello").await;
    user.see("Stop!").await;
}

#[tokio::test]
async fn a_dropped_message_that_is_restored_among_those_seen_is_shown_first() {
    let (mut user, stage) = Scene::Empty.open().await;
    user.press("iHello").await;
    let without_it = |read: &mut serde_json::Value| {
        if let Some(entries) = read["new"].as_array_mut() {
            entries.retain(|entry| entry["said"] != "Stop!");
        }
    };
    user.proxy.always("GET ?since=", Fault::rewrite(without_it));
    let repair = user.proxy.hold("GET ?include=full");
    for said in
        ["Stop!".to_owned()].into_iter().chain((0..40).map(|number| format!("note-{number}.")))
    {
        stage.dev.say(&said).await;
        if said != "Stop!" {
            user.see(&said).await;
        }
    }
    repair.send_replace(true);
    user.until("the repair", |user| user.room.history.message_count() == 41).await;
    user.press("<enter>").await;
    user.sees("Not sent yet");
    user.sees("Stop!");
}
