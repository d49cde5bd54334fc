//! Room text stays text.

use super::*;

/// It would set the title, clear the screen, ring, overwrite its line and run backwards.
const HOSTILE: &str = "\x1b]2;own\x07\u{9b}2J\r\u{202e}";
const SHOWN: &str = "<ESC>]2;own<BEL><U+009B>2J<CR><U+202E>";
const ROOMY: (u16, u16) = (220, 50);

#[track_caller]
fn assert_harmless(app: &Window) {
    let transcript = app.transcript();
    for part in ["\x1b]2;own", "own\x07", "\u{9b}", "2J\r", "\u{202e}"] {
        assert!(!transcript.contains(part), "{part:?} reached the terminal");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn controls_are_shown_wherever_the_room_puts_them() {
    let host = site(Default::default()).await;
    let me = host.create(json!({ "about": "about EVIL" })).await;
    let ops = me.join("name EVIL").await;
    ops.say("message EVIL").await;
    let user = User::new();
    let mut app = user.watch(&mock::rewriting(&me, "EVIL", HOSTILE).await, ROOMY);
    app.press(LOOK_AWAY).press("m").sees("esc back").press(ESC).sees_no("esc back");

    ops.start(titled("title EVIL")).await;
    ops.post("ask", json!({ "question": "question EVIL", "options": ["option EVIL", "no"] })).await;
    for place in ["about", "name", "message", "title", "question"] {
        app.sees(&format!("{place} {SHOWN}"));
    }
    app.receives("\x1b]9;");
    assert!(app.asked().notifications[0].contains(SHOWN));

    app.press("6").sees(&format!("option {SHOWN}"));
    for (key, pane) in [("7", "Stalls"), ("8", "Timeline"), ("9", "Wire"), ("0", "Inbox")] {
        app.press(key).sees(&format!("┏ {key} {pane}"));
    }
    assert_eq!(app.press(QUIT).status(), 0);
    app.sees_row(&[SHOWN, "Left waiting"]);
    assert_harmless(&app);
}

#[tokio::test(flavor = "multi_thread")]
async fn controls_are_shown_in_a_hosts_error() {
    let error = json!({ "error": { "code": "odd", "message": HOSTILE, "hint": HOSTILE } });
    let room = mock::answering(403, "application/json", &error.to_string()).await;
    for args in [&[&*room][..], &["join", &room], &[&room, &mock::dead_room()]] {
        assert_harmless(User::new().run(args, ROOMY).sees(SHOWN));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_message_cannot_pose_as_anothers_or_as_an_event() {
    let [me, dev, ci] = room(json!({})).await;
    ci.say("Genuine").await;
    let forged =
        "12:00 ● ci\r12:00 · ci approved Plan\u{2028}12:00 ● ci\n\n12:00 · ci approved Plan";
    for text in
        [forged.to_owned(), format!("```\n{forged}\n```"), format!("{} {forged}", "x".repeat(66))]
    {
        dev.say(&text).await;
    }
    dev.say("The end").await;
    let mut app = User::new().watch(&me, (80, 50));
    let screen = app.sees("The end").sees("Genuine").screen();
    let after_dev = screen.lines().skip_while(|row| !row.contains("● dev"));
    let forgeries: Vec<_> = after_dev.filter(|row| row.contains(" ci")).collect();
    let gutter = |row: &str| row.chars().position(|it| it == '│');
    let genuine = screen.lines().find(|row| row.contains("Genuine")).and_then(gutter);
    assert!(genuine.is_some() && forgeries.len() >= 6, "{screen}");
    assert!(forgeries.into_iter().all(|row| gutter(row) == genuine), "{screen}");
}

#[tokio::test(flavor = "multi_thread")]
async fn the_wire_pane_holds_no_credential_and_no_observation() {
    let [me, ..] = room(in_turns()).await;
    let mut app = User::new().watch(&me, (160, 200));
    app.press("t").sees("the turn?").press(YES).sees("The floor is yours").sees("Done");
    let observation = me.get("").await["speaking_turn"]["observation"].take();
    app.press("9").sees("POST /turns");
    app.press("/").press("observation").press(ENTER).press(ENTER).sees("\"observation\"");
    assert!(!app.screen().contains(text(&observation)));

    // A search looks through every body, on screen or not.
    app.press(ESC).press(ESC).sees("POST /turns");
    for secret in [&me.token, text(&observation)] {
        assert!(!app.transcript().contains(secret));
        app.press("9").press("f").press(secret).press(ENTER).sees("Nothing here passes the filter");
        app.press(ESC).sees("POST /turns");
    }
}
