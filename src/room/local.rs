//! What this machine knows of the seats that it runs, which no host can say. It is never stored.

use jiff::{SignedDuration, Timestamp};

use super::Room;
use crate::{protocol::*, text};

/// An update gives the times by this machine's clock, and a room gives them by the host's.
#[derive(Clone, Debug, PartialEq)]
pub struct LocalSeat {
    pub id: ParticipantId,
    pub program: Option<Program>,
    /// The agent's calls to its tools, oldest first, if the seat keeps a log of them.
    pub calls: Option<Vec<LoggedCall>>,
    pub listening: Option<Listening>,
}

/// The program that works in an agent's seat.
#[derive(Clone, Debug, PartialEq)]
pub struct Program {
    pub state: ProgramState,
    pub since: Timestamp,
    /// The status of its last run, if that ended by itself.
    pub exit: Option<i32>,
    /// It is running, and will not be started again after that.
    pub pauses_next: bool,
    /// The end of its output, with the runner's own lines among it.
    pub last_lines: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ProgramState {
    Running,
    /// A runner will start it when the room needs it.
    Idle,
    /// It has ended, and no runner will start it.
    Exited,
    Paused(Pause),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Pause {
    ByUser,
    /// The user has ended its run, too.
    Stopped,
    /// With the reason as a clause, such as "it failed three times".
    Runner(String),
}

impl LocalSeat {
    pub(super) fn shifted(mut self, offset: SignedDuration) -> Self {
        let shift = |at: &mut Timestamp| *at = at.checked_add(offset).unwrap_or(*at);
        if let Some(program) = &mut self.program {
            shift(&mut program.since);
        }
        if let Some(listening) = &mut self.listening {
            shift(&mut listening.since);
        }
        for call in self.calls.iter_mut().flatten() {
            shift(&mut call.at);
            if let Some(until) = &mut call.until {
                shift(until);
            }
        }
        self
    }
}

impl Program {
    /// What the runner's own lines in the output begin with.
    pub const RUNNERS_MARK: &str = "── ";

    /// The last lines that the program itself printed, oldest first.
    pub fn last_words(&self, most: usize) -> Vec<&str> {
        let is_its_own = |line: &&str| !line.is_empty() && !line.starts_with(Self::RUNNERS_MARK);
        let lines = self.last_lines.iter().rev().map(|line| line.trim());
        let mut words: Vec<_> = lines.filter(is_its_own).take(most).collect();
        words.reverse();
        words
    }

    pub fn word(&self) -> &'static str {
        match self.state {
            ProgramState::Running => "working",
            ProgramState::Idle => "idle",
            ProgramState::Exited => "exited",
            ProgramState::Paused(Pause::Stopped) => "stopped",
            ProgramState::Paused(_) => "paused",
        }
    }

    /// Such as "working for 12m" or "exited with status 1".
    pub fn describe(&self, now: Timestamp) -> String {
        match (&self.state, self.exit) {
            (ProgramState::Exited, None) => "exited".to_owned(),
            (ProgramState::Exited, Some(status)) | (ProgramState::Idle, Some(status @ 1..)) => {
                format!("exited with status {status}")
            }
            _ => {
                let age = text::age(now.duration_since(self.since).as_secs());
                let then = if self.pauses_next { ", then paused" } else { "" };
                format!("{} for {age}{then}", self.word())
            }
        }
    }
}

impl Room {
    pub fn local_seats(&self) -> &[LocalSeat] {
        self.calls.local_seats()
    }

    /// Whether the seat is worked from this machine, through roomwatch's own tools.
    pub fn is_local(&self, id: &ParticipantId) -> bool {
        self.local_seats().iter().any(|seat| seat.id == *id)
    }

    pub fn program(&self, id: &ParticipantId) -> Option<&Program> {
        self.local_seats().iter().find(|seat| seat.id == *id)?.program.as_ref()
    }
}
