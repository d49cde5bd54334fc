//! The local host's log, on stderr or in a file. A reader who stops reading loses lines, and holds up no call.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
    thread,
    time::Duration,
};

use tracing::Level;
use tracing_subscriber::{filter::Targets, fmt, prelude::*};

const BACKLOG_BYTES: usize = FILE_BYTES;
/// A full file becomes the one earlier file that is kept.
const FILE_BYTES: usize = 1 << 20;
const BEAT: Duration = Duration::from_millis(100);

/// The lines that have yet to be written. Dropping it writes them.
pub struct Log(Backlog);

#[derive(Clone)]
struct Backlog {
    lines: Arc<Mutex<Vec<u8>>>,
    /// With none, they go to stderr.
    file: Option<Arc<PathBuf>>,
}

impl Log {
    /// Only the host's own lines are let through: a library's may quote a request.
    pub fn start(verbose: bool, file: Option<PathBuf>) -> io::Result<Self> {
        let backlog = Backlog { lines: Arc::default(), file: file.map(Arc::new) };
        let filled = backlog.clone();
        let mut drained = backlog.clone();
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
                _ = drained.flush();
            }
        })?;
        Ok(Self(backlog))
    }
}

impl Drop for Log {
    fn drop(&mut self) {
        let mut backlog = self.0.clone();
        let (done, wait) = std::sync::mpsc::channel();
        thread::spawn(move || done.send(backlog.flush()));
        _ = wait.recv_timeout(BEAT * 5);
    }
}

impl Write for Backlog {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let mut lines = self.lines.lock().unwrap_or_else(PoisonError::into_inner);
        if lines.len() + line.len() <= BACKLOG_BYTES {
            lines.extend_from_slice(line);
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        // Its lock also keeps two writers of the file in order.
        let mut stderr = io::stderr().lock();
        let lines = std::mem::take(&mut *self.lines.lock().unwrap_or_else(PoisonError::into_inner));
        match &self.file {
            _ if lines.is_empty() => Ok(()),
            Some(file) => append(file, &lines),
            None => stderr.write_all(&lines),
        }
    }
}

fn append(path: &Path, lines: &[u8]) -> io::Result<()> {
    let bytes = fs::metadata(path).map_or(0, |file| file.len());
    if bytes + lines.len() as u64 > FILE_BYTES as u64 {
        fs::rename(path, path.with_extension("log.1"))?;
    }
    crate::host::open_private(path)?.write_all(lines)
}
