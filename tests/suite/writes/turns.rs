//! Speaking turns and presence.

use roomwatch::{app::Effect, protocol::*};
use serde_json::Value;

use super::scenes::{Scene, Stage};
use crate::support::{
    proxy::Fault,
    user::User,
    work::{operate, queue},
};

fn operations(user: &User) -> Vec<Value> {
    user.proxy.seen("POST /turns").iter().map(|seen| seen.body["operation"].clone()).collect()
}

async fn own_request(stage: &Stage) -> Option<OwnRequest> {
    stage.me.read::<RoomRead>("").await.speaking_turn.unwrap().own
}

/// Time passes on the host, and the app learns of it from the next read.
async fn pass(user: &mut User, stage: &Stage, seconds: u64) {
    stage.me.pass(seconds);
    let now = stage.me.now() - jiff::SignedDuration::from_secs(3);
    stage.me.join("passer-by").await;
    user.until("the host's time", |user| user.room.link.last_read > Some(now)).await;
    user.settle().await;
    user.ahead += jiff::SignedDuration::from_secs(1);
}

#[tokio::test]
async fn writing_offers_to_queue_and_posts_only_on_enter() {
    let (mut user, stage) = Scene::Turns.open().await;
    let held = queue(&stage.dev).await;
    user.press("iHello<enter>").await;
    user.sees("a post needs the floor first");
    user.press("<ctrl-y>").await;
    user.sees("you are 1st in the queue");
    user.press("<enter>").await;
    user.sees("Not sent yet");

    operate(&stage.dev, "release", &held, Some("1")).await.ok();
    user.see("the floor is yours,").await;
    user.settle().await;
    assert!(user.proxy.seen("POST /discuss").is_empty());
    user.press("<enter>").await;
    user.sees("✓ Done: posted your message");
    assert!(user.proxy.seen("POST /discuss")[0].header(header::OBSERVATION).is_some());
    user.press("qq").await;
    assert_eq!(operations(&user), ["request"]);
}

#[tokio::test]
async fn a_turn_is_renewed_only_by_typing_and_never_past_its_tenure() {
    let (mut user, stage) = Scene::Turns.open().await;
    user.press("t<ctrl-y>").await;
    user.press("ia").await;
    for renewals in 0..3 {
        pass(&mut user, &stage, 275).await;
        assert_eq!(operations(&user).len(), 1 + renewals, "no renewal without typing");
        user.ahead = jiff::SignedDuration::from_secs(if renewals % 2 == 0 { 7 } else { 0 });
        user.press("bc").await;
        assert_eq!(operations(&user).len(), 2 + renewals);
    }
    let grant = user.room.my_grant().unwrap();
    assert_eq!(grant.expires_at, grant.max_until);
    pass(&mut user, &stage, 47).await;
    user.ahead = jiff::SignedDuration::from_secs(14);
    user.press("d").await;
    assert_eq!(operations(&user).len(), 4);
}

#[tokio::test]
async fn presence_is_sent_for_typing_a_post_and_not_for_every_key() {
    let (mut user, stage) = Scene::Empty.open().await;
    user.press("2sTask<esc>i<left>").await;
    assert_eq!(user.asked, []);
    user.press("Hello").await;
    assert_eq!(user.asked.len(), 1);
    assert_eq!(stage.dev.read::<RoomRead>("").await.composing[0].participant_id, stage.me.id);
    user.ahead = jiff::SignedDuration::from_secs(21);
    user.press("!").await;
    assert_eq!(user.asked.len(), 2);
}

#[tokio::test]
async fn quitting_gives_up_a_turn_taken_here_and_no_other() {
    let (mut user, stage) = Scene::Turns.open().await;
    user.press("t<ctrl-y>").await;
    user.press("qq").await;
    user.sees("Quitting gives up your speaking turn");
    assert!(own_request(&stage).await.is_some());
    user.press("<ctrl-c>").await;
    assert_eq!(own_request(&stage).await, None);

    // Someone else on the same seat asks next.
    let mut user = User::at(&stage.me).await;
    for keys in ["t<ctrl-y>"; 2] {
        user.press(keys).await;
    }
    queue(&stage.me).await;
    user.catch_up(&stage.me).await;
    user.press("qq").await;
    assert_eq!(operations(&user), ["request", "release"]);
}

#[tokio::test]
async fn quitting_gives_up_a_request_whose_answer_was_lost() {
    let (mut user, stage) = Scene::Turns.open().await;
    let _reads = user.proxy.hold("GET ?since=");
    user.proxy.once("WRITE", Fault::DropAfter);
    user.keys("t<ctrl-y>");
    user.see("Outcome unknown").await;
    user.keys("<ctrl-c>");
    user.until("the release", |user| operations(user).len() == 3).await;
    while own_request(&stage).await.is_some() {}
}

#[tokio::test]
async fn a_lost_request_that_landed_does_not_lend_its_id_to_the_next() {
    let (mut user, _stage) = Scene::Turns.open().await;
    user.proxy.once("WRITE", Fault::DropAfter);
    user.press("t<ctrl-y>").await;
    user.press("iHello<enter>").await;
    user.press("t<ctrl-y>").await;
    user.sees("✓ Done: asked for the turn");
}

#[tokio::test]
async fn a_release_that_meets_its_grant_in_mid_call_is_repeated_once_with_the_epoch() {
    let (mut user, stage) = Scene::Turns.open().await;
    let held = queue(&stage.dev).await;
    user.press("t<ctrl-y>").await;
    let gate = user.proxy.hold("WRITE");
    user.keys("t<ctrl-y>");
    operate(&stage.dev, "release", &held, Some("1")).await.ok();
    gate.send_replace(true);
    user.see("✓ Done: gave up the turn").await;
    let epochs: Vec<_> =
        user.proxy.writes().iter().map(|seen| seen.body["epoch"].clone()).collect();
    assert_eq!(epochs, [Value::Null, Value::Null, "2".into()]);
    assert_eq!(own_request(&stage).await, None);
}

#[tokio::test]
async fn quitting_says_who_is_left_waiting() {
    let (mut user, _stage) = Scene::InReview.open().await;
    user.press("qq").await;
    assert!(matches!(user.others.pop(), Some(Effect::Quit)));
    let farewell = user.app.farewell(&[]);
    assert!(farewell[0].ends_with("Left waiting: dev."), "{farewell:?}");
}
