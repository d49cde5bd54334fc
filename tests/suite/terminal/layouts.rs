//! Keys on a keyboard whose layout is not Latin.

use super::*;

const ASK_FOR_POSITIONS: &str = "\x1b[>29u";
const STOP_ASKING: &str = "\x1b[<u";
/// As the kitty keyboard protocol reports them on a Russian layout.
const AT_I: &str = "\x1b[1096::105;;1096u";
const AT_J: &str = "\x1b[1086::106;;1086u";

#[tokio::test(flavor = "multi_thread")]
async fn the_cause_is_named_and_keys_work_by_position_where_the_terminal_tells_it() {
    let [me, ..] = room(json!({})).await;
    let mut app = User::new().watch(&me, SMALL);
    assert!(!app.transcript().contains(ASK_FOR_POSITIONS));
    app.press("ш").sees("Switch your keyboard layout").receives(ASK_FOR_POSITIONS);
    app.press(AT_I).sees("Message").receives(STOP_ASKING);
    app.press(AT_J).press("к").press(ENTER).sees("✓ Done");
    assert_eq!(said(&me).await, json!(["ок"]));

    assert_eq!(app.press(CTRL_C).status(), 0);
    app.until("every request taken back", |output| {
        let sent = String::from_utf8_lossy(&output.bytes);
        sent.rfind(STOP_ASKING) > sent.rfind(ASK_FOR_POSITIONS)
    });
}

#[tokio::test(flavor = "multi_thread")]
async fn a_paste_with_no_marks_round_it_sends_nothing() {
    let [me, ..] = room(json!({})).await;
    let mut app = User::new().watch(&me, SMALL);
    app.press("import os\rimport sys\r").sees("import sys");
    assert_eq!(app.press(CTRL_C).status(), 0);
    assert_eq!(said(&me).await, json!([]));
}
