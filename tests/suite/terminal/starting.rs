//! What stops the app from starting gets one clear message, on a terminal left as it was.

use super::*;
use crate::support::binary::{Home, Ran, roomwatch, run};

#[track_caller]
fn refuses(user: &User, room: &str, words: &[&str]) -> String {
    let mut app = user.run(&[room], (400, 10));
    assert_eq!(app.status(), 2, "{}", app.screen());
    app.sees_row(words);
    let said = app.screen();
    let lines = said.lines().filter(|line| !line.is_empty() && !line.contains("connecting to"));
    assert_eq!(lines.count(), 1, "{said}");
    assert!(!app.transcript().contains('\x1b'), "{:?}", app.transcript());
    said
}

#[test]
fn a_bad_url() {
    let user = User::new();
    refuses(&user, "nowhere", &["neither a URL nor a saved room"]);
    refuses(&user, "ftp://127.0.0.1/r/a", &["must start with https://"]);
    let said = refuses(&user, "http://127.0.0.1/?token=t_secret", &["names no room"]);
    assert!(!said.contains("t_secret"));
}

#[test]
fn an_unreachable_host() {
    refuses(&User::new(), &mock::dead_room(), &["cannot reach", "127.0.0.1"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_wrong_token_or_none() {
    let [me, ..] = room(json!({})).await;
    let said = refuses(&User::new().with("GRP_TOKEN", "t_wrong"), &me.url(), &["token"]);
    assert!(!said.contains("t_wrong"));
    refuses(&User::new(), &me.url(), &["roomwatch join"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_html_page() {
    for status in [200, 404, 502] {
        let room = mock::answering(status, "text/html", "<html><h1>Oops</h1></html>").await;
        let said = refuses(&User::new(), &room, &[&format!("HTTP {status}"), "JSON"]);
        assert!(!said.contains("<h1>"));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn an_unknown_version() {
    let room = mock::answering(200, "application/json", r#"{"protocol_version":"7.3"}"#).await;
    refuses(&User::new(), &room, &["7.3", "0.1 and 0.2"]);
}

#[test]
fn a_mistake_in_the_configuration() {
    let mistaken = |settings| User::new().configured(settings);
    let file = "roomwatch/config.toml";
    refuses(&mistaken("mouse = true\ntheem = \"dark\""), "demo", &[file, "line 2", "`theme`"]);
    refuses(&mistaken("\n[keys]\naprove = \"A\""), "demo", &[file, "line 3", "`approve`"]);
    refuses(&mistaken("[keys]\napprove = \"r\""), "demo", &[file, "line 2", "request-changes"]);
}

async fn piped(args: &[&str]) -> Ran {
    let home = Home::new();
    let mut command = roomwatch(&home.path(""));
    command.args(args);
    Ran::of(command).await
}

#[tokio::test]
async fn no_terminal() {
    for args in [&[][..], &["demo"]] {
        let said = piped(args).await.failed(2);
        assert!(said.contains("needs a terminal") && said.lines().count() == 1, "{said}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_seat_that_another_has_taken() {
    let [creator, ..] = room(json!({})).await;
    let invite = creator.post("invites", json!({ "label": "supervisor" })).await;
    let join = || creator.join_with(json!({ "invite": invite["invite_token"] }));
    let first = join().await;
    let user = User::new().with("GRP_TOKEN", &first.token);
    let mut app = user.watch(&first, WIDE);

    let second = join().await;
    creator.say("a doorbell").await;
    app.sees("Not live").sees("replaced").sees_no("● live");
    refuses(&user, &first.url(), &["Someone joined this seat again"]);
    run(&second, &["status"]).await.ok();
}

#[tokio::test]
async fn version_completions_and_manual_page() {
    assert_eq!(
        piped(&["--version"]).await.ok(),
        concat!("roomwatch ", env!("CARGO_PKG_VERSION"), "\n")
    );
    for shell in ["bash", "zsh", "fish"] {
        let script = piped(&["completions", shell]).await.ok();
        assert!(script.contains("replay") && script.contains("read-only"), "{shell}");
    }
    let page = piped(&["man"]).await.ok();
    for part in [".TH roomwatch 1", ".SH \"JOIN\"", "from\\-grp", "Exit status"] {
        assert!(page.contains(part), "{part}");
    }
    assert!(piped(&["demo", "--help"]).await.ok().contains("vanished-holder"));
}
