//! Notifications and copies go the way that the terminal or the desktop takes, and claim no more.

use std::{fs, os::unix::fs::PermissionsExt};

use super::*;

/// A desktop on which each of these programs notes its arguments, its input and its environment.
fn with_programs(user: User, programs: &[&str]) -> User {
    for program in programs {
        let name = format!("bin/{program}");
        let script = format!(
            "#!/bin/sh\n{{ echo \"$@\"; cat; env; }} > ~/noting; mv ~/noting ~/{program}\n"
        );
        user.save(&name, &script);
        fs::set_permissions(user.path(&name), fs::Permissions::from_mode(0o755)).unwrap();
    }
    let path = format!("{}:/usr/bin:/bin", user.path("bin").display());
    user.with("PATH", &path).with("DISPLAY", "none")
}

#[tokio::test(flavor = "multi_thread")]
async fn a_desktop_notifies_and_copies_for_a_terminal_that_cannot_and_gets_no_token() {
    let [me, dev, _] = room(json!({})).await;
    dev.say("To copy").await;
    let user = with_programs(User::new().with("VTE_VERSION", "7600"), &["notify-send", "xclip"]);
    let mut app = user.watch(&me, SMALL);
    app.sees("To copy").press("Y").sees("Copied.");
    let copied = fs::read_to_string(user.path("xclip")).unwrap();
    assert!(copied.starts_with("-selection clipboard\nTo copy"), "{copied}");

    app.press(LOOK_AWAY).press("2").sees("┏ 2 Actions");
    dev.say("@all is <b>this</b> bold?").await;
    let shown = eventually(|| fs::read_to_string(user.path("notify-send")).ok()).await;
    assert!(shown.contains("is &lt;b>this&lt;/b> bold?"), "{shown}");
    assert!(!(copied + &shown).contains(&me.token));
    assert_eq!(app.asked().notifications, [""; 0]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_copy_that_cannot_arrive_is_not_called_one() {
    let [me, dev, _] = room(json!({})).await;
    dev.say("To copy").await;
    let mut app = User::new().with("VTE_VERSION", "7600").watch(&me, WIDE);
    app.sees("To copy").press("Y").sees("Not copied");
    assert!(!app.transcript().contains("\x1b]52"));

    let mut app = User::new().with("TERM", "screen").with("STY", "1.pts").watch(&me, WIDE);
    app.sees("To copy").press("Y").receives("\x1bP\x1b]52;c;VG8gY29weQ==\x07\x1b\\");
}

#[tokio::test(flavor = "multi_thread")]
async fn the_editor_gets_no_token() {
    let [me, ..] = room(json!({})).await;
    let user = User::new().with("EDITOR", "echo \"token: ${GRP_TOKEN:-none}\" >");
    let mut app = user.watch(&me, SMALL);
    app.press("i").press(OPEN_EDITOR).sees("token: none");
}
