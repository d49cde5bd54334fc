//! The app in a pty, and what its process costs.

use std::{
    ops::{Deref, DerefMut},
    path::Path,
    time::{Duration, Instant},
};

use portable_pty::CommandBuilder;
use roomwatch::client::RoomClient;
use tempfile::TempDir;

use crate::{
    pty::{Output, Pty},
    rooms::{BINARY, LAST_WORD, token},
};

pub const WIDE: (u16, u16) = (140, 40);
pub const SMALL: (u16, u16) = (80, 24);

const END_OF_UPDATE: &[u8] = b"\x1b[?2026l";

pub struct Watcher {
    pty: Pty,
    pub launched: Instant,
    _home: Option<TempDir>,
}

impl Watcher {
    pub fn start(arguments: &[String], token: &str, size: (u16, u16)) -> Self {
        let home = tempfile::tempdir().expect("a temporary folder");
        let mut watcher = Self::at_home(home.path(), arguments, token, size);
        watcher._home = Some(home);
        watcher
    }

    pub fn at_home(home: &Path, arguments: &[String], token: &str, size: (u16, u16)) -> Self {
        let mut command = CommandBuilder::new(BINARY);
        command.env_clear();
        command.env("HOME", home);
        command.env("PATH", std::env::var_os("PATH").unwrap_or_default());
        command.env("COLORTERM", "truecolor");
        command.env("GRP_TOKEN", token);
        command.args(arguments);
        let launched = Instant::now();
        Self { pty: Pty::spawn(command, size), launched, _home: None }
    }

    pub fn on(room: &RoomClient, size: (u16, u16)) -> Self {
        Self::start(&[room.seat.address.to_string()], token(room), size)
    }

    /// When a filled room's whole history was there.
    pub fn whole(&self) -> Instant {
        self.see(LAST_WORD);
        self.until("the whole history", |output| !output.text().contains("earlier messages"))
    }

    /// From doing something to the last byte of the frame that answers it.
    pub fn frame(&mut self, act: impl FnOnce(&mut Pty)) -> Duration {
        let before = self.look(|output| output.bytes.len());
        let started = Instant::now();
        act(&mut self.pty);
        self.until("a frame", |output| output.bytes[before..].ends_with(END_OF_UPDATE)) - started
    }

    pub fn key(&mut self, key: &str) -> Duration {
        self.frame(|pty| pty.send(key))
    }

    /// The same, where other frames come too, such as those that only bring colours. One of those
    /// would pass for the answer, and the next two keys could then undo each other and draw nothing.
    pub fn key_that_shows(&mut self, key: &str) -> Duration {
        let before = self.screen();
        let started = Instant::now();
        self.pty.send(key);
        let has_changed = |it: &Output| it.bytes.ends_with(END_OF_UPDATE) && it.text() != before;
        self.until("other text", has_changed) - started
    }

    pub fn megabytes(&self) -> (f64, f64) {
        megabytes(self.child.process_id().unwrap_or_default())
    }

    /// Its percentage of a core, over this long.
    pub async fn share(&self, time: Duration) -> f64 {
        let before = self.busy();
        tokio::time::sleep(time).await;
        self.busy().saturating_sub(before).as_secs_f64() / time.as_secs_f64() * 100.0
    }

    /// The processor time of all its threads.
    pub fn busy(&self) -> Duration {
        let threads = std::fs::read_dir(format!(
            "/proc/{}/task",
            self.child.process_id().unwrap_or_default()
        ));
        let nanoseconds = threads.into_iter().flatten().flatten().filter_map(|thread| {
            std::fs::read_to_string(thread.path().join("schedstat"))
                .ok()?
                .split(' ')
                .next()?
                .parse::<u64>()
                .ok()
        });
        Duration::from_nanos(nanoseconds.sum())
    }
}

/// A process's resident memory now, and at its peak. It needs Linux.
pub fn megabytes(process: u32) -> (f64, f64) {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap_or_default();
    let field = |name| {
        let kibibytes = status.lines().find_map(|line| {
            line.strip_prefix(name)?.split_whitespace().next()?.parse::<f64>().ok()
        });
        kibibytes.unwrap_or(f64::NAN) * 1024.0 / 1e6
    };
    (field("VmRSS:"), field("VmHWM:"))
}

impl Deref for Watcher {
    type Target = Pty;

    fn deref(&self) -> &Pty {
        &self.pty
    }
}

impl DerefMut for Watcher {
    fn deref_mut(&mut self) -> &mut Pty {
        &mut self.pty
    }
}
