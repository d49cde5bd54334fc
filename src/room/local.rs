//! What this machine knows of the seats that it runs, which no host can say. It is never stored.

use jiff::Timestamp;

use super::Room;
use crate::protocol::*;

/// Times are the host's.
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
    /// The end of its output.
    pub last_lines: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ProgramState {
    Running,
    /// A runner will start it when the room needs it.
    Idle,
    /// It has ended, with this status, and no runner will start it.
    Exited(Option<i32>),
    Paused(Pause),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Pause {
    ByUser,
    /// With the reason as a clause, such as "it failed three times".
    Runner(String),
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
