//! The files through which a runner and any number of windows share an agent's program.
//!
//! Only the holder of `runner.lock` writes the record and the output. `running.lock` is held for
//! exactly as long as a run's processes can be alive, so no reader has to trust a process id.

mod invited;
mod output;
mod record;
mod watching;

use std::{
    fs::{self, File, TryLockError},
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::Context;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use self::{
    output::OutputLog,
    record::{Cause, Conversation, DutyKey, Hold, Order, ProgramRecord},
    watching::LocalSeatWatch,
};
use super::{AgentSeat, files};
use crate::room::{Pause, Program, ProgramState};

/// How much of the output a window is given.
const LINES_SHOWN: usize = 500;
/// A window that looks at a lock holds it for an instant, so a lock is tried more than once.
const LOCK_TRIES: u32 = 4;
const BETWEEN_TRIES: Duration = Duration::from_millis(3);

#[derive(Clone, Debug)]
pub struct ProgramFiles {
    folder: PathBuf,
}

/// An order that has been left for the runner, which removes the file once it has obeyed.
pub struct OrderFile(PathBuf);

#[derive(Serialize, Deserialize)]
struct SavedOrder {
    order: Order,
}

impl AgentSeat {
    pub fn program(&self) -> ProgramFiles {
        ProgramFiles { folder: self.folder().join("program") }
    }
}

impl ProgramFiles {
    fn record_path(&self) -> PathBuf {
        self.folder.join("program.json")
    }

    pub fn output_path(&self) -> PathBuf {
        self.folder.join("output.log")
    }

    pub fn record(&self) -> anyhow::Result<Option<ProgramRecord>> {
        files::load(&self.record_path())
    }

    pub fn save(&self, record: &ProgramRecord) -> anyhow::Result<()> {
        files::save(&self.record_path(), record)
    }

    pub fn open_output(&self) -> anyhow::Result<OutputLog> {
        let path = self.output_path();
        OutputLog::open(path.clone()).with_context(|| format!("cannot write {}", path.display()))
    }

    /// The lock that makes its holder this agent's runner, unless another process has it.
    pub fn lock_runner(&self) -> anyhow::Result<Option<File>> {
        try_lock(&self.folder.join("runner.lock"))
    }

    /// The lock for one run, unless the processes of an earlier one are still being ended.
    pub fn lock_run(&self) -> anyhow::Result<Option<File>> {
        try_lock(&self.folder.join("running.lock"))
    }

    pub fn has_runner(&self) -> bool {
        is_locked(&self.folder.join("runner.lock"))
    }

    pub fn is_running(&self) -> bool {
        is_locked(&self.folder.join("running.lock"))
    }

    /// False once the room has been forgotten.
    pub fn exists(&self) -> bool {
        self.folder.exists()
    }

    /// The program as any window shows it, if it has ever had a runner.
    pub fn read(&self) -> Option<Program> {
        let record = self.record().ok()??;
        let state = match record.hold {
            _ if record.running && self.is_running() => ProgramState::Running,
            None if self.has_runner() => ProgramState::Idle,
            None => ProgramState::Exited,
            Some(Hold::Stopped) => ProgramState::Paused(Pause::Stopped),
            Some(hold) => ProgramState::Paused(hold.reason().map_or(Pause::ByUser, Pause::Runner)),
        };
        let last_lines = output::last_lines(&self.output_path(), LINES_SHOWN);
        let pauses_next = state == ProgramState::Running && record.hold.is_some();
        Some(Program { state, pauses_next, since: record.since, exit: record.exit, last_lines })
    }

    pub fn leave_order(&self, order: Order) -> anyhow::Result<OrderFile> {
        let name = format!("{:020}-{}.json", Timestamp::now().as_nanosecond(), std::process::id());
        let path = self.folder.join("orders").join(name);
        files::save(&path, &SavedOrder { order })?;
        Ok(OrderFile(path))
    }

    /// The orders that wait, oldest first. A file that cannot be read has none.
    pub fn orders(&self) -> Vec<(OrderFile, Option<Order>)> {
        let mut orders = Vec::new();
        for path in files::list(&self.folder.join("orders")) {
            let saved = files::load::<SavedOrder>(&path).ok().flatten();
            orders.push((OrderFile(path), saved.map(|saved| saved.order)));
        }
        orders
    }
}

impl OrderFile {
    pub fn is_waiting(&self) -> bool {
        self.0.exists()
    }

    pub fn remove(self) {
        fs::remove_file(self.0).ok();
    }
}

fn try_lock(path: &Path) -> anyhow::Result<Option<File>> {
    let attempt = || {
        files::make_folder_for(path)?;
        let file = files::private_options().read(true).create(true).open(path)?;
        for _ in 0..LOCK_TRIES {
            match file.try_lock() {
                Ok(()) => return Ok(Some(file)),
                Err(TryLockError::WouldBlock) => std::thread::sleep(BETWEEN_TRIES),
                Err(TryLockError::Error(error)) => return Err(error),
            }
        }
        Ok(None)
    };
    attempt().with_context(|| format!("cannot lock {}", path.display()))
}

fn is_locked(path: &Path) -> bool {
    let is_held = |file: File| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock));
    File::open(path).is_ok_and(is_held)
}
