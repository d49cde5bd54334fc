//! The log of an agent's tool calls: what kind each was, when, and how it ended. It holds no
//! argument and no result, and so no credential. Times are by this machine's clock.

use std::{collections::BTreeMap, fs::File, path::PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{
    AgentSeat, FileLock,
    agent_seats::{is_locked, lock},
    lines,
};
use crate::protocol::*;

/// Past this, only the last [`CALLS_KEPT`] lines stay, which take less.
const LOG_BYTES: u64 = 64 << 10;
const CODE_BYTES: usize = 64;

/// A later line with the same `id` replaces it, as the end of a wait does its start.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AgentCall {
    id: CallCursor,
    operation: CallKind,
    status: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    code: Option<String>,
    at: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    until: Option<Timestamp>,
}

impl AgentCall {
    pub fn begin(operation: CallKind) -> Self {
        let at = Timestamp::now();
        let id = CallCursor(at.as_microsecond().unsigned_abs());
        Self { id, operation, status: None, code: None, at, until: None }
    }

    /// With no status, the caller did not stay for the answer, or the host gave none.
    pub fn end(self, status: Option<u16>, code: Option<&str>) -> Self {
        let code = code.map(|code| code[..code.floor_char_boundary(CODE_BYTES)].to_owned());
        Self { status, code, until: Some(Timestamp::now()), ..self }
    }
}

impl AgentSeat {
    /// The file that changes whenever [`Self::calls`] does, and when a wait begins or ends.
    pub fn calls_path(&self) -> PathBuf {
        self.folder().join("calls.jsonl")
    }

    pub fn log_call(&self, call: AgentCall) -> anyhow::Result<()> {
        let path = self.calls_path();
        let _held = lock(&path.with_extension("lock"), File::lock)?;
        if lines::append(&path, &[call])? > LOG_BYTES {
            let calls = self.saved_calls();
            lines::replace(&path, &calls[calls.len().saturating_sub(CALLS_KEPT)..])?;
        }
        Ok(())
    }

    /// Says that a wait is open, for as long as the lock is kept and its process lives.
    pub fn log_wait(&self, call: AgentCall) -> anyhow::Result<FileLock> {
        let waiting = lock(&self.folder().join("waiting.lock"), File::lock_shared)?;
        self.log_call(call)?;
        Ok(waiting)
    }

    /// Oldest first, with each run of like reads or waits as one. `None` if no tool has been called.
    pub fn calls(&self) -> Option<Vec<LoggedCall>> {
        let mut calls = Vec::<LoggedCall>::new();
        for saved in self.saved_calls().into_iter().filter(|call| call.until.is_some()) {
            let AgentCall { id, operation, status, code, at, until } = saved;
            let continues = |last: &&mut LoggedCall| {
                last.operation == operation && last.status == status && status == Some(200)
            };
            if let Some(last) = calls.last_mut().filter(continues).filter(|_| !operation.is_write())
            {
                last.count += 1;
                last.until = until;
            } else {
                let code = code.map(Into::into);
                calls.push(LoggedCall { id, operation, status, code, at, until, count: 1 });
            }
        }
        calls.drain(..calls.len().saturating_sub(CALLS_KEPT));
        self.calls_path().exists().then_some(calls)
    }

    pub fn listening(&self) -> Option<Listening> {
        if !is_locked(&self.folder().join("waiting.lock")) {
            return None;
        }
        let open = self.saved_calls().into_iter().rfind(|call| call.until.is_none())?;
        Some(Listening { on: CallKind::Wait, since: open.at })
    }

    fn saved_calls(&self) -> Vec<AgentCall> {
        let (calls, _) = lines::read::<AgentCall>(&self.calls_path(), 0).unwrap_or_default();
        let by_id: BTreeMap<_, _> = calls.into_iter().map(|call| (call.id, call)).collect();
        by_id.into_values().collect()
    }
}
