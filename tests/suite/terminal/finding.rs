//! Finding one's way: the tabs, the palette, and what a key that does nothing says.

use super::*;

#[tokio::test(flavor = "multi_thread")]
async fn the_tabs_are_those_of_what_the_room_has_and_every_key_still_works() {
    let [me, dev, _] = room(json!({})).await;
    let mut app = User::new().watch(&me, WIDE);
    app.sees("1 Conversation  2 Actions  8 Timeline  0 Inbox").sees_no("GRP 0.2");
    app.press("9").sees("8 Timeline  9 Wire  0 Inbox").press("1").sees_no("9 Wire");
    dev.ask(&["yes", "no"]).await;
    app.sees("2 Actions  6 Decisions(1)");
}

#[tokio::test(flavor = "multi_thread")]
async fn in_the_inbox_a_rooms_tabs_and_forms_name_it() {
    let [me, ..] = room(json!({})).await;
    let mut app = User::new().watch(&me, WIDE);
    app.press("0").sees(&format!("│ {}: 1 Conversation", me.slug())).sees("1 room");
    app.press("I").sees(&format!("┏ {} · Invite", me.slug()));
    app.press(ESC).press("s").sees("┏ Create a room");
}

#[tokio::test(flavor = "multi_thread")]
async fn the_palette_finds_by_intent_and_rooms_by_name_and_nothing_loosely() {
    let [me, ..] = room(json!({})).await;
    let mut app = User::new().watch(&me, WIDE);
    app.press(":").press("reply").sees("▌Write a message").sees_no("Play or pause").press(ESC);
    app.press(":").press("stop the task").sees("▌Cancel the action").sees_no("Go to the start");
    app.sees("select an action first; 2 lists them").press(ESC);
    app.press("0").sees("┏ 0 Inbox").press(":").press(&me.slug()[..8]).sees("▌Open the room");
    app.press(ENTER).sees("┏ 1 Conversation");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_key_that_does_nothing_names_the_one_that_would_work() {
    let ([me, ..], _) = owing_a_review().await;
    let mut app = User::new().watch(&me, WIDE);
    app.sees("You owe a review").press("h").sees("`h` does nothing here. It works in 2 Actions");
    app.press("3").press("a").sees("Open the text first, with enter.");
}
