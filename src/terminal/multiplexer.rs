//! tmux, which by default tells a program nothing of focus, and passes on neither its
//! notifications nor its clipboard. Its own commands reach the terminal outside.

use std::{io, process::Stdio};

use tokio::{io::AsyncWriteExt, process::Command};

use crate::{app::Between, child};

fn is_terminal(kind: &str) -> bool {
    std::env::var("TERM").is_ok_and(|term| term.starts_with(kind))
}

pub fn between() -> Between {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    match is_set("TMUX") {
        true => Between::Tmux,
        false if is_terminal("tmux") || is_terminal("screen") || is_set("ZELLIJ") => {
            Between::Multiplexer
        }
        false => Between::Nothing,
    }
}

/// Wrapped for a tmux at the near end of ssh, whose `allow-passthrough` then decides.
pub fn passed_through(sequence: String) -> String {
    match is_terminal("tmux") {
        true => format!("\x1bPtmux;{}\x1b\\", sequence.replace('\x1b', "\x1b\x1b")),
        false => sequence,
    }
}

/// Into a tmux buffer, and from there to the terminal's clipboard.
pub async fn copy(text: String) -> io::Result<()> {
    let mut child = tmux(&["load-buffer", "-w", "-"]).stdin(Stdio::piped()).spawn()?;
    if let Some(mut input) = child.stdin.take() {
        input.write_all(text.as_bytes()).await?;
    }
    printed(child.wait_with_output().await?).map(drop)
}

/// The devices of the terminals that show this session.
pub async fn terminals() -> io::Result<Vec<String>> {
    let pane = std::env::var("TMUX_PANE").unwrap_or_default();
    let clients = tmux(&["list-clients", "-F", "#{client_tty}", "-t", &pane]).output().await?;
    Ok(printed(clients)?.lines().filter(|path| !path.is_empty()).map(str::to_owned).collect())
}

/// Past tmux, whose passthrough is off by default and does nothing for a window out of sight.
pub fn send_outside(terminals: &[String], sequence: &str) -> io::Result<()> {
    terminals.iter().try_for_each(|terminal| {
        let mut terminal = std::fs::OpenOptions::new().append(true).open(terminal)?;
        io::Write::write_all(&mut terminal, sequence.as_bytes())
    })
}

fn tmux(arguments: &[&str]) -> Command {
    let mut command = Command::from(child::command("tmux"));
    command.args(arguments).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn printed(output: std::process::Output) -> io::Result<String> {
    let text = |bytes| String::from_utf8_lossy(bytes).trim().to_owned();
    match output.status.success() {
        true => Ok(text(&output.stdout)),
        false => Err(io::Error::other(text(&output.stderr))),
    }
}
