//! The app on a room that it has kept on disk.

use roomwatch::store::Store;

use super::*;
use crate::support::{
    proxy::{Fault, Proxy},
    user::seat_of,
};

async fn seated(user: &User, caller: &Caller) -> Proxy {
    let proxy = Proxy::before(&caller.origin).await;
    let store = Store::of_home(&user.path(""));
    store.save_seat(&seat_of(caller, &proxy.origin)).unwrap();
    proxy
}

#[tokio::test(flavor = "multi_thread")]
async fn a_saved_copy_does_not_vouch_that_no_review_is_owed() {
    let [me, dev, _] = room(json!({})).await;
    let user = User::new();
    let proxy = seated(&user, &me).await;
    dev.say("Said long ago").await;
    user.run(&[me.slug()], SMALL).sees("Nothing needs you").press("J").sees("You owe no other");
    dev.submit(&dev.draft("Revert the tag.").await).await.ok();

    let host = proxy.hold("GET");
    let mut app = user.run(&[me.slug()], SMALL);
    app.sees("Said long ago").press("J").sees("No other review is known");
    host.send_replace(true);
    app.sees("You owe a review").sees_no("No other review").press("J").sees("a approve");
}

#[tokio::test(flavor = "multi_thread")]
async fn it_is_shown_before_the_host_answers_and_replays_with_no_recording_made() {
    let ([me, dev, _], _) = owing_a_review().await;
    dev.say("Said long ago").await;
    let user = User::new();
    let proxy = seated(&user, &me).await;
    user.run(&[me.slug()], WIDE).sees("● live").sees("Said long ago").sees("Revert the tag.");
    dev.say("Said since").await;

    let host = proxy.hold("GET");
    let mut app = user.run(&[me.slug()], WIDE);
    app.sees("not live yet").sees("Said long ago").sees_no("Said since");
    host.send_replace(true);
    app.sees("● live").sees("Said since");
    drop(app);
    assert_eq!(user.run(&["rename", me.slug(), "launch"], WIDE).status(), 0);
    user.run(&["replay", "launch"], WIDE)
        .sees(" launch · ")
        .sees("step 1 of")
        .sees("Said long ago")
        .sees_no("Said since");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_changed_past_is_told() {
    let [me, dev, _] = room(json!({})).await;
    let user = User::new();
    let proxy = seated(&user, &me).await;
    let mut app = user.run(&[me.slug()], WIDE);
    app.sees("● live");
    dev.say("Ship it").await;
    app.sees("Ship it");
    let other_words = |read: &mut serde_json::Value| {
        *read = read.to_string().replace("Ship it", "Hold on").parse().unwrap();
    };
    proxy.always("GET /api/", Fault::rewrite(other_words));
    dev.say("Later").await;
    app.sees("past has changed").sees("lost 1 message").sees("Hold on").sees_no("Ship it");
}

#[tokio::test(flavor = "multi_thread")]
async fn nothing_of_the_talk_is_kept_when_that_is_turned_off() {
    let [me, dev, _] = room(json!({})).await;
    let user = User::new().configured("keep_rooms = false");
    dev.say("Off the record").await;
    let _proxy = seated(&user, &me).await;
    user.run(&[me.slug()], WIDE).sees("● live").sees("Off the record");
    assert!(user.files_with("Off the record").is_empty());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_changed_past_that_a_command_noticed_is_told_and_leaves_its_messages_unread() {
    let [me, dev, _] = room(json!({})).await;
    let user = User::new();
    dev.say("Ship it").await;
    let proxy = seated(&user, &me).await;
    let mut app = user.run(&[me.slug()], WIDE);
    app.sees("● live").sees("Ship it").press(QUIT).status();
    let other_words = |read: &mut serde_json::Value| {
        *read = read.to_string().replace("Ship it", "Hold on").parse().unwrap();
    };
    proxy.always("GET /api/", Fault::rewrite(other_words));
    user.run(&["inbox"], WIDE).sees("past has changed").status();
    user.run(&[], WIDE).sees("past has changed").sees("1 unread");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_search_does_not_speak_for_a_history_that_could_not_be_read() {
    let [me, dev, _] = room(json!({})).await;
    let user = User::new();
    for number in 0..25 {
        dev.say(&format!("Message {number}.")).await;
    }
    let proxy = seated(&user, &me).await;
    proxy.always("GET ?since=0", Fault::refusal(503, "state.snapshot_busy"));
    let mut app = user.run(&[me.slug()], WIDE);
    app.sees("Could not read the history").press("/").press("Message 1.").press(ENTER);
    app.sees("Nothing matches in what has been read so far");
}
