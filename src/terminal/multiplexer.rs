//! tmux and GNU screen, which by default tell a program nothing of focus, and pass on neither its
//! notifications nor its clipboard.

use std::{io, process::Stdio};

use tokio::{io::AsyncWriteExt, process::Command};

use super::emulator::Emulator;
use crate::child;

/// screen drops a longer string, and its older versions hold 256 bytes.
const SCREEN_CHARACTERS: usize = 60;

/// What stands between the app and the terminal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Multiplexer {
    /// One whose commands can be run from here.
    Tmux,
    /// At the near end of ssh.
    FarTmux,
    Screen,
    NotKnown,
}

/// A terminal that shows this tmux session.
pub struct TmuxClient {
    device: String,
    pub emulator: Emulator,
}

impl Multiplexer {
    pub fn here() -> Option<Self> {
        let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
        let terminal = std::env::var("TERM").unwrap_or_default();
        match () {
            () if is_set("TMUX") => Some(Self::Tmux),
            () if is_set("STY") => Some(Self::Screen),
            () if terminal.starts_with("tmux") => Some(Self::FarTmux),
            // Both tmux and screen may call themselves that.
            () => (terminal.starts_with("screen") || is_set("ZELLIJ")).then_some(Self::NotKnown),
        }
    }
}

/// Wrapped for the terminal outside. For a tmux, its `allow-passthrough` then decides.
pub fn passed_through(multiplexer: Option<Multiplexer>, sequence: String) -> String {
    match multiplexer {
        Some(Multiplexer::FarTmux) => {
            format!("\x1bPtmux;{}\x1b\\", sequence.replace('\x1b', "\x1b\x1b"))
        }
        Some(Multiplexer::Screen) => {
            let characters: Vec<char> = sequence.chars().collect();
            let pieces = characters.chunks(SCREEN_CHARACTERS).map(String::from_iter);
            pieces.map(|piece| format!("\x1bP{piece}\x1b\\")).collect()
        }
        _ => sequence,
    }
}

/// Into a tmux buffer, and from there to the terminal's clipboard.
pub async fn copy_to_tmux(text: &str) -> io::Result<()> {
    let mut child = tmux(&["load-buffer", "-w", "-"]).stdin(Stdio::piped()).spawn()?;
    if let Some(mut input) = child.stdin.take() {
        input.write_all(text.as_bytes()).await?;
    }
    printed(child.wait_with_output().await?).map(drop)
}

pub async fn tmux_clients() -> io::Result<Vec<TmuxClient>> {
    let pane = std::env::var("TMUX_PANE").unwrap_or_default();
    let format = "#{client_tty} #{client_termtype} #{client_termname}";
    let clients = printed(tmux(&["list-clients", "-F", format, "-t", &pane]).output().await?)?;
    let client = |(device, names): (&str, &str)| TmuxClient {
        device: device.to_owned(),
        emulator: Emulator::named([names]),
    };
    let lines = clients.lines().filter_map(|line| line.split_once(' '));
    Ok(lines.filter(|(device, _)| device.starts_with("/dev/")).map(client).collect())
}

impl TmuxClient {
    /// Past tmux, whose passthrough is off by default and does nothing for a window out of sight.
    pub fn send(&self, sequence: &str) -> io::Result<()> {
        let mut terminal = std::fs::OpenOptions::new().append(true).open(&self.device)?;
        io::Write::write_all(&mut terminal, sequence.as_bytes())
    }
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
