//! A host's data folder, as other processes see it: who serves it, and how they are asked to stop.
//!
//! It rests on file locks, which end with their process. So a crash leaves nothing stale, and no
//! process is ever signalled by a number that may have passed to another.

use std::{
    fs,
    path::{Path, PathBuf},
    thread::sleep,
    time::{Duration, Instant, SystemTime},
};

use anyhow::{Context, bail, ensure};
use serde::{Deserialize, Serialize};

use super::{
    database,
    files::{self, Lock},
};

const RECORD: &str = "serving.json";
const RECORD_FORMAT: u32 = 1;
/// Held for as long as the record is true.
const SERVING: &str = "serving.lock";
/// Held by whoever is starting, stopping or restoring the host.
const CONTROL: &str = "control.lock";
/// Asks the host to stop, and stays to say when it was stopped on purpose.
const STOPPED: &str = "stopped";
const LOG: &str = "host.log";

const PATIENCE: Duration = Duration::from_secs(30);
const RETRY: Duration = Duration::from_millis(5);
/// How often a host looks whether it has been asked to stop.
const GLANCE: Duration = Duration::from_millis(200);

#[derive(Clone, Debug)]
pub struct Folder(PathBuf);

/// What a host says of itself once it listens.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    format: u32,
    pub pid: u32,
    pub port: u16,
    pub background: bool,
    /// Where this data was last served in the background, by this host or by an earlier one.
    pub background_port: Option<u16>,
    version: String,
    program: Option<Program>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Program {
    path: PathBuf,
    bytes: u64,
    modified: SystemTime,
}

pub enum Occupant {
    Nobody,
    Host(Record),
    /// A host that keeps no record, as those of 0.2.0 do not.
    Unrecorded,
}

/// The sole right to start or stop the folder's host.
pub struct Control {
    folder: Folder,
    _lock: Lock,
}

/// Tells other processes that this one serves the folder, until it is dropped.
pub struct Serving {
    _lock: Lock,
}

impl Program {
    fn at(path: PathBuf) -> Option<Self> {
        let file = fs::metadata(&path).ok()?;
        // JSON cannot hold any other path.
        path.to_str()?;
        Some(Self { path, bytes: file.len(), modified: file.modified().ok()? })
    }
}

impl Record {
    /// Whether this program is newer than the host, or the host's own file has been replaced.
    /// Two programs that are installed side by side thus never take turns at restarting it.
    pub fn is_outdated(&self) -> bool {
        let numbers = |version: &str| -> Vec<u32> {
            version.split('.').map_while(|part| part.parse().ok()).collect()
        };
        let was_replaced =
            |program: &Program| Program::at(program.path.clone()).as_ref() != Some(program);
        let order = numbers(&self.version).cmp(&numbers(env!("CARGO_PKG_VERSION")));
        order.is_lt() || order.is_eq() && self.program.as_ref().is_some_and(was_replaced)
    }
}

impl Folder {
    pub fn new(path: &Path) -> Self {
        Self(std::path::absolute(path).unwrap_or_else(|_| path.to_owned()))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn log(&self) -> PathBuf {
        self.0.join(LOG)
    }

    pub fn has_data(&self) -> bool {
        self.0.join(database::FILE).is_file()
    }

    /// Whether a host of any version has the database open.
    pub fn is_served(&self) -> bool {
        Lock::is_held(&self.0.join(database::LOCK))
    }

    /// Of the host that serves the folder, or of the last one that did.
    pub fn record(&self) -> Option<Record> {
        let record: Record = serde_json::from_slice(&fs::read(self.0.join(RECORD)).ok()?).ok()?;
        Some(record).filter(|record| record.format == RECORD_FORMAT)
    }

    /// When the host was stopped on purpose, if it has not been started since.
    pub fn stopped_at(&self) -> Option<SystemTime> {
        fs::metadata(self.0.join(STOPPED)).and_then(|file| file.modified()).ok()
    }

    pub fn mark_stopped(&self) -> std::io::Result<()> {
        files::replace(&self.0.join(STOPPED), b"")
    }

    /// Waits for whoever has it.
    pub fn control(&self) -> anyhow::Result<Control> {
        let began = Instant::now();
        loop {
            if let Some(control) = self.try_control()? {
                return Ok(control);
            }
            ensure!(
                began.elapsed() < PATIENCE,
                "another roomwatch is still starting, stopping or restoring the host in {}",
                self.0.display()
            );
            sleep(RETRY);
        }
    }

    pub fn try_control(&self) -> anyhow::Result<Option<Control>> {
        let lock = files::create_folder(&self.0)
            .and_then(|()| Lock::try_take(&self.0.join(CONTROL)))
            .with_context(|| format!("cannot open {}", self.0.display()))?;
        Ok(lock.map(|lock| Control { folder: self.clone(), _lock: lock }))
    }

    /// Is called once the host listens, while it or its starter has the control.
    pub fn announce(&self, port: u16, background: bool) -> anyhow::Result<Serving> {
        let earlier = self.record().and_then(|record| record.background_port);
        let record = Record {
            format: RECORD_FORMAT,
            pid: std::process::id(),
            port,
            background,
            background_port: if background { Some(port) } else { earlier },
            version: env!("CARGO_PKG_VERSION").to_owned(),
            program: std::env::current_exe().ok().and_then(Program::at),
        };
        let path = self.0.join(RECORD);
        let context = || format!("cannot write {}", path.display());
        files::replace(&path, &serde_json::to_vec_pretty(&record)?).with_context(context)?;
        if self.stopped_at().is_some() {
            fs::remove_file(self.0.join(STOPPED)).with_context(context)?;
        }
        Ok(Serving { _lock: Lock::take(&self.0.join(SERVING)).with_context(context)? })
    }

    /// Ends when this process is asked to stop. Nobody sees one in the background, so that one also
    /// ends when its folder has been removed or moved.
    pub async fn dismissal(&self, background: bool) {
        loop {
            tokio::time::sleep(GLANCE).await;
            let is_orphan = background && !Lock::is_held(&self.0.join(SERVING));
            if is_orphan || self.stopped_at().is_some() {
                return;
            }
        }
    }
}

impl Control {
    pub fn occupant(&self) -> Occupant {
        let Folder(path) = &self.folder;
        let record = self.folder.record().filter(|_| Lock::is_held(&path.join(SERVING)));
        match record {
            Some(record) => Occupant::Host(record),
            None if self.folder.is_served() => Occupant::Unrecorded,
            None => Occupant::Nobody,
        }
    }

    /// Returns once the database and the port are free, with whether a host was running.
    pub fn stop(&self) -> anyhow::Result<bool> {
        let pid = match self.occupant() {
            Occupant::Nobody => return Ok(false),
            Occupant::Host(record) => record.pid,
            Occupant::Unrecorded => terminate_holder(&self.folder.0.join(database::LOCK))?,
        };
        self.folder.mark_stopped().context("cannot ask the host to stop")?;
        let began = Instant::now();
        while !matches!(self.occupant(), Occupant::Nobody) {
            ensure!(began.elapsed() < PATIENCE, "the host, process {pid}, does not stop");
            sleep(RETRY);
        }
        Ok(true)
    }

    /// The same, for a host that is to be started again by whoever next needs it.
    pub fn stop_for_now(&self) -> anyhow::Result<bool> {
        let was_running = self.stop()?;
        if was_running {
            fs::remove_file(self.folder.0.join(STOPPED))?;
        }
        Ok(was_running)
    }
}

/// Only Linux tells which process holds a lock.
fn terminate_holder(lock: &Path) -> anyhow::Result<u32> {
    #[cfg(target_os = "linux")]
    if let Some(pid) = holder_of(lock) {
        use rustix::process::{Pid, Signal, kill_process};
        let process = Pid::from_raw(pid.try_into()?).context("the host has no process id")?;
        kill_process(process, Signal::TERM)?;
        return Ok(pid);
    }
    bail!(
        "{} is held by another version of roomwatch: stop that one with Ctrl-C where it runs",
        lock.display()
    )
}

#[cfg(target_os = "linux")]
fn holder_of(lock: &Path) -> Option<u32> {
    let lock = fs::canonicalize(lock).ok()?;
    let has_it_open = |pid: &u32| {
        let open = fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten();
        open.filter_map(|file| fs::read_link(file.path()).ok()).any(|path| path == lock)
    };
    // A line is like `1: FLOCK ADVISORY WRITE 4985 fe:00:10010733 0 EOF`.
    let locks = fs::read_to_string("/proc/locks").ok()?;
    let mut holders =
        locks.lines().filter_map(|line| match line.split_whitespace().collect::<Vec<_>>()[..] {
            [_, "FLOCK", _, "WRITE", pid, ..] => pid.parse().ok(),
            _ => None,
        });
    holders.find(has_it_open)
}
