//! However the app ends or steps aside, the terminal is as it was found.

use std::{io::Read, time::Duration};

use portable_pty::{PtySize, native_pty_system};
use roomwatch::{app::Setup, client::Client, terminal};
use tokio::signal::unix::{SignalKind, signal};

use super::*;
use crate::support::pty::Output;

/// The alternate screen, bracketed paste, focus reports, and the mouse with its encoding.
const MODES: [u16; 5] = [1049, 2004, 1004, 1000, 1006];

impl Window {
    #[track_caller]
    fn is_taken(&mut self) -> &mut Self {
        self.until("every mode set", |output| MODES.iter().all(|mode| is_set(output, *mode)));
        assert!(!self.is_cooked());
        self
    }

    #[track_caller]
    fn is_restored(&mut self) -> &mut Self {
        let restored = |output: &Output| {
            !MODES.iter().any(|mode| is_set(output, *mode)) && !output.parser.screen().hide_cursor()
        };
        self.until("every mode reset", restored);
        assert!(self.is_cooked());
        let count = |code| self.transcript().matches(code).count();
        assert_eq!(count("\x1b[22;0t"), count("\x1b[23;0t"), "titles saved and given back");
        self
    }
}

fn without_rooms() -> Window {
    let mut app = User::new().run(&[], SMALL);
    app.sees("Try the demo").is_taken();
    app
}

#[test]
fn after_quitting() {
    for key in [QUIT, CTRL_C] {
        let mut app = without_rooms();
        assert_eq!(app.press(key).status(), 0);
        app.is_restored();
    }
}

#[test]
fn after_a_signal() {
    for signal in [Signal::TERM, Signal::INT, Signal::HUP, Signal::QUIT] {
        let mut app = without_rooms();
        assert_eq!(app.signal(signal).status(), 0, "{signal:?}");
        app.is_restored();
    }
}

#[test]
fn after_going_on_from_the_list_to_the_demo() {
    let mut app = without_rooms();
    app.press(ENTER).sees("You owe a review").is_taken().press("7").sees("way out");
    assert_eq!(app.press(QUIT).status(), 0);
    app.is_restored();
}

#[test]
fn while_suspended() {
    let script = r#""$0"; echo in the shell; read line; fg; echo "ended with $?""#;
    let user = User::new();
    let mut app = user.start(user.command("sh", &["-mc", script, ROOMWATCH]), SMALL);
    app.sees("Try the demo").press(CTRL_Z).sees("in the shell").is_restored();
    app.press(ENTER).sees("Try the demo").is_taken();
    app.press("?").sees("Anywhere").press("q").press(QUIT).sees("ended with 0").is_restored();
}

#[test]
fn the_screen_is_taken_again_after_being_stopped_from_outside() {
    let script = r#"sh -c 'echo $$ > pid; exec "$0"' "$0"; stty sane; echo in the shell; fg"#;
    let user = User::new();
    let mut app = user.start(user.command("sh", &["-mc", script, ROOMWATCH]), SMALL);
    app.sees("Try the demo");
    let pid = std::fs::read_to_string(user.path("pid")).unwrap().trim().parse().unwrap();
    rustix::process::kill_process(rustix::process::Pid::from_raw(pid).unwrap(), Signal::STOP)
        .unwrap();
    app.receives("in the shell").sees_no("in the shell").sees("Try the demo").is_taken();
    assert_eq!(app.press(QUIT).status(), 0);
}

fn editing(me: &Caller, script: &str) -> Window {
    let user = User::new().with("EDITOR", "sh 'my editor'");
    user.save("my editor", script);
    let mut app = user.watch(me, SMALL);
    app.press("i").press("before").press(OPEN_EDITOR).sees("the editor has: before").is_restored();
    app
}

#[tokio::test(flavor = "multi_thread")]
async fn the_editor_has_the_terminal_and_gets_every_key() {
    let [me, ..] = room(json!({})).await;
    let mut app = editing(&me, r#"echo "the editor has: $(cat "$1")"; cat >> "$1""#);
    let lines: Vec<_> = (1..=20).map(|number| format!(" q{number}")).collect();
    for line in &lines {
        app.press(line).press(ENTER).sees(line);
    }
    app.press(CTRL_D).sees("enter send").is_taken().press(ENTER).sees("Done");
    assert_eq!(text(&said(&me).await[0]).trim_end(), format!("before{}", lines.join("\n")));
}

#[tokio::test(flavor = "multi_thread")]
async fn interrupting_the_editor_ends_only_the_editor() {
    let [me, ..] = room(json!({})).await;
    for key in [CTRL_C, CTRL_BACKSLASH] {
        let mut app = editing(&me, r#"ulimit -c 0; echo "the editor has: $(cat "$1")"; read line"#);
        app.press(key).sees("the text is as it was").is_taken();
        app.press(" and after").sees("before and after");
    }
}

/// The test runs itself in a pty, where it starts the app beside a task that panics when told to.
#[tokio::test(flavor = "multi_thread")]
async fn after_a_panic() {
    if std::env::var_os("IN_THE_PTY").is_some() {
        let mut cue = signal(SignalKind::user_defined1()).unwrap();
        tokio::spawn(async move { cue.recv().await.map(|()| panic!("a task fell over")) });
        let setup = Setup::default();
        let client = Client::new(&[]);
        let others = Vec::new();
        let problems = Vec::new();
        let launch = terminal::Launch {
            setup,
            client,
            store: None,
            first: None,
            others,
            problems,
            troubles: None,
        };
        terminal::run(launch).await.unwrap();
        return;
    }
    let user = User::new().with("IN_THE_PTY", "1");
    let tests = std::env::current_exe().unwrap();
    let args = ["terminal::modes::after_a_panic", "--exact", "--nocapture"];
    let mut app = user.start(user.command(tests.to_str().unwrap(), &args), SMALL);
    assert_eq!(app.sees("Try the demo").is_taken().signal(Signal::USR1).status(), 2);
    app.is_restored().sees("a task fell over");
}

#[tokio::test(flavor = "multi_thread")]
async fn the_app_ends_when_its_terminal_goes_away() {
    // With a review owed, there is also a farewell that can no longer be printed.
    let ([me, ..], _) = owing_a_review().await;
    for sends_sighup in [true, false] {
        let user = User::new().with("GRP_TOKEN", &me.token);
        let mut command = user.command(ROOMWATCH, &[&me.url()]);
        command.set_controlling_tty(sends_sighup);
        let pty = native_pty_system().openpty(PtySize::default()).unwrap();
        let mut child = pty.slave.spawn_command(command).unwrap();
        let mut reader = pty.master.try_clone_reader().unwrap();
        let mut seen = Vec::new();
        drop(pty);
        while !String::from_utf8_lossy(&seen).contains("approved") {
            reader.by_ref().take(1).read_to_end(&mut seen).ok().filter(|count| *count > 0).unwrap();
        }
        drop(reader);
        assert!(eventually(|| child.try_wait().unwrap()).await.success());
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn nothing_is_written_while_nothing_changes() {
    let [me, dev, _] = room(json!({})).await;
    dev.say("All quiet").await;
    let mut app = User::new().watch(&me, WIDE);
    app.sees("All quiet");
    // The last of the first reads may still be on its way, but a redraw on each tick never ends.
    let stays_silent = |_| {
        let written = app.look(|output| output.bytes.len());
        app.within(Duration::from_millis(2200), |output| output.bytes.len() > written).is_none()
    };
    assert!((0..8).any(stays_silent));
}
