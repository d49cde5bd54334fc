//! Getting around: keys, palette, search, filter, mouse and clipboard.

use base64::{Engine, prelude::BASE64_STANDARD};

use super::*;

async fn among_notes(user: User, size: (u16, u16)) -> (Window, Caller) {
    let ([me, dev, ci], _) = owing_a_review().await;
    take_notes(&dev, 1..=25).await;
    ci.say("The **last** word").await;
    let mut app = user.watch(&me, size);
    app.sees("The last word");
    (app, me)
}

#[tokio::test(flavor = "multi_thread")]
async fn a_rebound_key_works_and_shows_in_hints_help_and_palette() {
    let (mut app, _host) = among_notes(User::new().configured("[keys]\nsay = \"f2\""), WIDE).await;
    app.sees("f2 say").sees_no("i say");
    app.press("i").press("?").sees_row(&["f2", "Write a message"]).press(ESC);
    app.press(":").press("write a mess").sees_row(&["Write a message", "f2"]).press(ESC);
    app.press("\x1bOQ").sees("enter send");
}

#[tokio::test(flavor = "multi_thread")]
async fn the_palette_runs_a_command_or_says_why_it_cannot() {
    let (mut app, _host) = among_notes(User::new(), SMALL).await;
    app.press(":").press("ask for the speaking").sees("this room has no speaking turns").press(ESC);
    app.press(":").press("show timel").press(ENTER).sees("┏ 8 Timeline");
    app.press("?").press("/").press("suspend").press(ENTER).sees("ctrl-z");
}

#[tokio::test(flavor = "multi_thread")]
async fn search_finds_and_a_filter_counts_what_it_hides() {
    let (mut app, _host) = among_notes(User::new(), SMALL).await;
    app.sees_no("note 03").press("/").press("note 03").press(ENTER).sees_row(&["▌", "note 03"]);
    app.press(ESC).press("/").press("note 1").press(ENTER).sees_row(&["▌", "note 19"]);
    app.press("n").sees_row(&["▌", "note 18"]).press("N").sees_row(&["▌", "note 19"]).press(ESC);

    app.press("f").press("@ci is:message").press(ENTER).sees("hidden").sees("The last word");
    app.sees_no("note").press(ESC).sees("note 19").sees_no("hidden");
}

#[tokio::test(flavor = "multi_thread")]
async fn the_mouse_picks_tabs_panes_and_items_and_the_wheel_scrolls() {
    let (mut app, _host) = among_notes(User::new(), WIDE).await;
    app.sees("missing").point(CLICK, "missing").sees("┏ 3 Reviews");
    app.point(WHEEL_UP, "note 25").sees_no("The last word").sees("┏ 3 Reviews");
    app.point(WHEEL_DOWN, "note 22").sees("The last word");
    app.point(CLICK, "note 24").sees("┏ 1 Conversation").sees_row(&["▌", "note 24"]);
    app.point(CLICK, "8 Timeline").sees("┏ 8 Timeline");
}

#[tokio::test(flavor = "multi_thread")]
async fn copying_sends_the_source_to_the_clipboard() {
    let (mut app, _host) = among_notes(User::new(), SMALL).await;
    app.point(CLICK, "The last word").press("Y");
    app.receives(&format!("\x1b]52;c;{}", BASE64_STANDARD.encode("The **last** word")));
}

#[tokio::test(flavor = "multi_thread")]
async fn enter_on_the_timeline_goes_to_the_item() {
    let [me, dev, ci] = room(json!({})).await;
    dev.say("An early word").await;
    me.pass(600);
    take_notes(&ci, 1..=20).await;
    let mut app = User::new().watch(&me, SMALL);
    app.sees("note 20").sees_no("An early word");
    app.press("8").sees("▶ ci").press("k").sees("An early word");
    app.press(ENTER).sees("┏ 1 Conversation").sees_row(&["▌", "An early word"]);
}

#[test]
fn the_manuals_page_of_keys_is_the_command_table() {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/reference/keys.md");
    let page = roomwatch::app::commands::key_reference();
    if std::env::var_os("UPDATE_KEYS").is_some() {
        std::fs::write(file, &page).unwrap();
    }
    let kept = std::fs::read_to_string(file).unwrap();
    assert!(
        kept == page,
        "docs/reference/keys.md is out of date: run this test with UPDATE_KEYS=1"
    );
}
