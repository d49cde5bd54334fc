//! Editing keys as a terminal sends them, `$EDITOR`, and notices that stop being true.

use super::*;
use crate::support::work::operate;

const UP: &str = "\x1b[A";
const DOWN: &str = "\x1b[B";

#[tokio::test(flavor = "multi_thread")]
async fn a_shells_keys_edit_a_message() {
    let [me, ..] = room(json!({})).await;
    let mut app = User::new().watch(&me, SMALL);
    app.press("i").sees("Message");
    // Ctrl-U, Backspace, Ctrl-A, Ctrl-E, Ctrl-W, Alt-B and Ctrl-_.
    app.press("wrong words\x15middle👨‍👩‍👧\x7f\x01first \x05 last gone\x17\x1bb最 \x0b\x1f");
    app.sees("first middle 最 last").press(ENTER).sees("✓ Done");
    assert_eq!(said(&me).await, json!(["first middle 最 last "]));
}

#[tokio::test(flavor = "multi_thread")]
async fn the_arrows_move_through_a_wrapped_message_and_stay_in_it() {
    let [me, ..] = room(json!({})).await;
    let mut app = User::new().watch(&me, SMALL);
    let words = format!("{} {}", "a".repeat(60), "b".repeat(10));
    app.press("i").sees("Message").paste(&words).sees("bbbbbbbbbb");
    app.press(UP).press(UP).press("X").sees(&format!("Message  {}Xa", "a".repeat(10)));
    app.press(DOWN).press(DOWN).press(" but").sees("bbbbbbbbbb but");
}

#[tokio::test(flavor = "multi_thread")]
async fn the_editors_setting_is_the_start_of_a_shell_command() {
    let [me, ..] = room(json!({})).await;
    for (editor, shown) in [
        (r#"WORD=edited sh ~/"my editor" "$TZ""#, "edited in UTC"),
        ("rm", "The editor removed its file"),
        ("no-such-editor --wait", "Cannot run the editor `no-such-editor --wait`"),
    ] {
        let user = User::new().with("EDITOR", editor);
        user.save("my editor", r#"echo "$WORD in $1" > "$2""#);
        user.watch(&me, SMALL).press("i").sees("Message").press(OPEN_EDITOR).sees(shown);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_notice_goes_when_it_stops_being_true() {
    let [me, dev, ci] = room(in_turns()).await;
    let held = queue(&dev).await;
    let next = queue(&ci).await;
    let _ = queue(&me).await;
    let mut app = User::new().watch(&me, WIDE);
    app.press("i").sees("Message").press(ENTER).sees("cannot be left empty");
    app.press("Ready").sees_no("cannot be left empty");
    app.press(ENTER).sees("Not sent yet: you are 2nd in the queue");
    operate(&dev, "release", &held, Some("1")).await.ok();
    app.sees("Not sent yet: you are 1st in the queue");
    operate(&ci, "release", &next, Some("2")).await.ok();
    app.sees("the floor is yours, ").sees_no("Not sent yet");
}
