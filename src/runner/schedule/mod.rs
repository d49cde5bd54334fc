//! When an agent's program is started, and when it is held back. No I/O.

#[cfg(test)]
mod tests;

use jiff::{SignedDuration, Timestamp};

use crate::{
    protocol::Sha256,
    store::{Cause, DutyKey, Hold, Order, ProgramRecord},
};

/// So many failures in a row, or runs that leave one duty undone, pause the agent.
const TRIES: u32 = 3;
const HOUR: SignedDuration = SignedDuration::from_hours(1);
/// The wait after a failure, times the number of failures so far.
const BACKOFF: SignedDuration = SignedDuration::from_secs(1);

/// What the room wants of one agent now.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Demand {
    /// What it alone can do, and can do now. Each starts it until it is done.
    pub duties: Vec<DutyKey>,
    /// What may be another's to do, or has to wait for another. Each starts it once.
    pub chances: Vec<DutyKey>,
    /// How many messages the room has.
    pub messages: usize,
    /// Why one of the messages since its last start calls for it.
    pub call: Option<Cause>,
}

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RunEnd {
    /// By itself. A signal counts as 128 and its number, as in a shell.
    Exited(i32),
    /// The runner ended it.
    CutShort,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Next {
    Start(Cause),
    /// A run is due, and the last one failed a moment ago.
    Wait,
    Rest,
}

#[derive(Debug)]
pub struct Schedule {
    pub record: ProgramRecord,
    runs_per_hour: u32,
}

impl Schedule {
    /// Goes on from what the last runner left. A program that is new, or that is set up in another
    /// way, begins afresh, though it has no more runs in this hour for that.
    pub fn resume(
        saved: Option<ProgramRecord>,
        setup: Sha256,
        runs_per_hour: u32,
        now: Timestamp,
    ) -> Self {
        let mut record = saved.unwrap_or(ProgramRecord { since: now, ..ProgramRecord::default() });
        if std::mem::take(&mut record.running) {
            record.due = Some(Cause::Unfinished);
        }
        if record.setup.as_ref() != Some(&setup) {
            record.setup = Some(setup);
            record.due = Some(Cause::Beginning);
            record.failures = 0;
            record.duties.clear();
            record.hold.take_if(|hold| matches!(hold, Hold::Failing | Hold::DutyUndone));
        }
        // The runs of the last hour are counted again, against this runner's limit.
        record.hold.take_if(|hold| matches!(hold, Hold::RunsUsedUp { .. }));
        Self { record, runs_per_hour }
    }

    /// What to do while no program runs. This pauses an agent that is needed and has no runs left.
    pub fn next(&mut self, demand: &Demand, now: Timestamp) -> Next {
        self.forget_what_is_over(demand);
        let Some(cause) = self.cause(demand).filter(|_| self.record.hold.is_none()) else {
            return Next::Rest;
        };
        let record = &mut self.record;
        record.starts.retain(|start| now.duration_since(*start) < HOUR);
        if record.starts.len() >= self.runs_per_hour as usize {
            record.hold = Some(Hold::RunsUsedUp { per_hour: self.runs_per_hour });
            record.since = now;
            return Next::Rest;
        }
        let backoff = BACKOFF * i32::try_from(record.failures).unwrap_or_default();
        if now.duration_since(record.since).abs() < backoff {
            Next::Wait
        } else {
            Next::Start(cause)
        }
    }

    fn cause(&self, demand: &Demand) -> Option<Cause> {
        let is_new = |key| !self.record.duties.contains_key(key);
        let owes = !demand.duties.is_empty() || demand.chances.iter().any(is_new);
        self.record.due.or(owes.then_some(Cause::Duty)).or(demand.call)
    }

    /// A host that was restored may have fewer messages than were heard.
    fn forget_what_is_over(&mut self, demand: &Demand) {
        let record = &mut self.record;
        record.duties.retain(|key, _| demand.duties.contains(key) || demand.chances.contains(key));
        record.messages_heard = record.messages_heard.min(demand.messages);
    }

    /// `demand` is from before the program started, so whatever comes later is still to be served.
    pub fn started(&mut self, demand: &Demand, now: Timestamp) {
        let record = &mut self.record;
        record.running = true;
        record.since = now;
        record.exit = None;
        record.due = None;
        record.starts.push(now);
        record.messages_heard = demand.messages;
        for key in demand.duties.iter().chain(&demand.chances) {
            record.duties.entry(key.clone()).or_default();
        }
    }

    pub fn ended(&mut self, end: RunEnd, now: Timestamp) {
        let record = &mut self.record;
        record.running = false;
        record.since = now;
        let RunEnd::Exited(status) = end else {
            record.due.get_or_insert(Cause::Unfinished);
            return;
        };
        record.exit = Some(status);
        if status == 0 {
            record.failures = 0;
            return;
        }
        record.failures += 1;
        record.due.get_or_insert(Cause::Unfinished);
        if record.failures >= TRIES {
            record.hold.get_or_insert(Hold::Failing);
        }
    }

    /// Counts what a run that succeeded has left undone. `demand` is from after it ended.
    pub fn judge(&mut self, demand: &Demand) {
        self.forget_what_is_over(demand);
        let record = &mut self.record;
        for key in &demand.duties {
            // A duty that arose during the run is not held against it.
            let Some(undone) = record.duties.get_mut(key) else { continue };
            *undone += 1;
            if *undone >= TRIES {
                record.hold.get_or_insert(Hold::DutyUndone);
            }
        }
    }

    /// Returns whether a run that is under way has to be ended.
    pub fn obey(&mut self, order: Order, now: Timestamp) -> bool {
        let record = &mut self.record;
        if !record.running {
            record.since = now;
        }
        match order {
            Order::Stop => record.hold = Some(Hold::Stopped),
            Order::Pause => record.hold = Some(Hold::Paused),
            Order::Restart => {
                if matches!(record.hold.take(), Some(Hold::RunsUsedUp { .. })) {
                    record.starts.clear();
                }
                record.due = Some(Cause::Restarted);
                record.failures = 0;
                record.duties.clear();
            }
        }
        order != Order::Pause
    }
}
