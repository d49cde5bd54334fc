//! The local host's log, on stderr. A reader who stops reading loses lines, and holds up no call.

use std::{
    io::{self, Write},
    sync::{Arc, Mutex, PoisonError},
    thread,
    time::Duration,
};

use tracing::Level;
use tracing_subscriber::{filter::Targets, fmt, prelude::*};

const BACKLOG_BYTES: usize = 1 << 20;
const BEAT: Duration = Duration::from_millis(100);

/// The lines that have yet to be written. Dropping it writes them.
pub struct Log(Backlog);

#[derive(Clone, Default)]
struct Backlog(Arc<Mutex<Vec<u8>>>);

impl Log {
    /// Only the host's own lines are let through: a library's may quote a request.
    pub fn start(verbose: bool) -> io::Result<Self> {
        let backlog = Backlog::default();
        let (filled, drained) = (backlog.clone(), backlog.clone());
        let level = if verbose { Level::DEBUG } else { Level::INFO };
        let lines = fmt::layer().with_target(false).with_writer(move || filled.clone());
        let own = Targets::new().with_target("roomwatch::host", level);
        tracing_subscriber::registry()
            .with(lines)
            .with(own)
            .try_init()
            .map_err(io::Error::other)?;
        thread::Builder::new().name("host-log".into()).spawn(move || {
            loop {
                thread::sleep(BEAT);
                _ = drained.clone().flush();
            }
        })?;
        Ok(Self(backlog))
    }
}

impl Drop for Log {
    fn drop(&mut self) {
        let (mut backlog, (done, wait)) = (self.0.clone(), std::sync::mpsc::channel());
        thread::spawn(move || done.send(backlog.flush()));
        _ = wait.recv_timeout(BEAT * 5);
    }
}

impl Write for Backlog {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let mut lines = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if lines.len() < BACKLOG_BYTES {
            lines.extend_from_slice(line);
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let mut stderr = io::stderr().lock();
        let lines = std::mem::take(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner));
        stderr.write_all(&lines)
    }
}
