//! What is typed is kept: through split keys, two windows, a kill, and a disk that takes nothing.

use std::{thread::sleep, time::Duration};

use super::*;
use crate::support::proxy::Proxy;

async fn is_saved(user: &User, text: &str) {
    eventually(|| user.files_with(text).into_iter().find(|file| file.extension().is_some())).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_split_escape_sequence_is_one_key() {
    let ([me, ..], _) = owing_a_review().await;
    let mut app = User::new().watch(&me, WIDE);
    app.sees("You owe a review").press("3").press(ENTER).sees("a approve");
    app.press("c").press("bd").sees("2/32000");
    for (rest, typed) in [("[D", "c"), ("OH", "a"), ("[4~", "e"), ("[<0;5;5M", "f")] {
        app.press("\x1b");
        sleep(Duration::from_millis(5));
        app.send(rest);
        app.press(typed);
    }
    app.sees_row(&["Comment", "abcdef"]).press("\x1b").sees_no("abcdef").sees("a approve");
}

#[tokio::test(flavor = "multi_thread")]
async fn two_windows_keep_their_own_drafts_and_share_their_comments() {
    let ([me, ..], _) = owing_a_review().await;
    let user = User::new();
    let mut first = user.watch(&me, WIDE);
    first.press("i").press("Half a thought").sees("Half a thought").press(ESC);
    is_saved(&user, "Half a thought").await;
    let mut second = user.watch(&me, WIDE);
    second.press("i").press("Hello").press(ENTER).sees("Done");
    assert_eq!(said(&me).await, json!(["Hello"]));

    for (window, comment) in [(&mut first, "From the first"), (&mut second, "From the second")] {
        window.sees("You owe a review").press("3").press(ENTER).sees("a approve");
        window.press("c").press(comment).press(ENTER).sees_no("Comment on");
        is_saved(&user, &format!("\\n{comment}")).await;
    }
    first.signal(Signal::KILL).status();
    let mut third = user.watch(&me, WIDE);
    third.press("i").sees("Half a thought").press(ESC).press("3").press(ENTER).sees("a approve");
    third.press("a").sees("│ From the first").sees("│ From the second");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_post_is_marked_on_disk_before_it_leaves() {
    let [me, ..] = room(json!({})).await;
    let user = User::new();
    let proxy = Proxy::before(&me.origin).await;
    let mut behind = me.clone();
    behind.origin = proxy.origin.clone();
    let _gate = proxy.hold("WRITE");
    let mut app = user.watch(&behind, SMALL);
    app.press("i").press("Hello").press(ENTER);
    while proxy.writes().is_empty() {
        tokio::task::yield_now().await;
    }
    app.signal(Signal::KILL).status();
    user.watch(&behind, SMALL).press("i").sees("Hello").press(ENTER).sees("You sent this before");
    assert_eq!(proxy.writes().len(), 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn quitting_prints_what_could_not_be_saved() {
    let [me, ..] = room(json!({})).await;
    let user = User::new();
    std::fs::create_dir_all(user.path(".local/state/roomwatch")).unwrap();
    std::fs::write(user.path(".local/state/roomwatch/windows"), "in the way").unwrap();
    let mut app = user.watch(&me, SMALL);
    app.press("i").press("Precious words").sees("Not saved");
    assert_eq!(app.press(CTRL_C).status(), 0);
    app.sees("saved nowhere").sees("Message: Precious words");
}
