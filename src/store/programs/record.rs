//! `program.json`: what a runner has done for one agent, and what it still has to do.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::protocol::Sha256;

/// All times are this machine's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ProgramRecord {
    /// A run has begun, and no runner has seen it end.
    pub running: bool,
    /// When the last run began or ended.
    pub since: Timestamp,
    /// The status of the last run, if it ended by itself.
    pub exit: Option<i32>,
    pub hold: Option<Hold>,
    /// A run that is due whatever the room wants.
    pub due: Option<Cause>,
    /// When each run of the last hour began.
    pub starts: Vec<Timestamp>,
    /// How many runs in a row have failed.
    pub failures: u32,
    /// The duties that it has been started for, each with the number of runs that left it undone.
    pub duties: BTreeMap<DutyKey, u32>,
    /// How many messages the room had when the last run began.
    pub messages_heard: usize,
    /// Stands for the program, with the arguments, folder and instructions that the user gave it.
    pub setup: Option<Sha256>,
    pub conversation: Option<Conversation>,
}

/// Why no run is started, until the user restarts the agent.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Hold {
    Stopped,
    Paused,
    RunsUsedUp { per_hour: u32 },
    Failing,
    DutyUndone,
}

/// Why a run is started.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    Beginning,
    Restarted,
    /// The last run failed, or was cut short.
    Unfinished,
    Duty,
    Addressed,
    PersonSpoke,
    /// Much was said while it had no runner.
    Away,
}

/// Tells one duty from all others, those that came before it on the same work included.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct DutyKey(pub String);

/// The id by which a program resumes its earlier conversation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Conversation {
    Claude(String),
    Codex(String),
}

/// What any window may ask of the runner.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Order {
    /// End the run, and start no other.
    Stop,
    /// Let the run finish, and start no other.
    Pause,
    /// End the run, lift any hold, and start a new one.
    Restart,
}

impl Hold {
    /// Why the runner paused the agent, as a clause. `None` if the user did.
    pub fn reason(self) -> Option<String> {
        match self {
            Self::Stopped | Self::Paused => None,
            Self::RunsUsedUp { per_hour } => {
                let runs = crate::text::count(per_hour as usize, "run");
                Some(format!("it reached its limit of {runs} an hour"))
            }
            Self::Failing => Some("it failed three times in a row".to_owned()),
            Self::DutyUndone => Some("it ended three times without doing what it owes".to_owned()),
        }
    }
}
