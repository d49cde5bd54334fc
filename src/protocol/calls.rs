//! The call log, which only roomwatch's own host keeps: what each seat has lately asked of it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{ids::open_enum, *};

/// The query parameter that asks a room read for a page of it, and the field that holds that.
pub const CALLS: &str = "roomwatch_calls";
/// The most calls, and speaking turns, that are kept of one seat.
pub const CALLS_KEPT: usize = 256;
pub const TURNS_KEPT: usize = 32;

open_enum!(CallKind {
    Read = "read",
    ReadAction = "read_action",
    ReadArtifact = "read_artifact",
    ReadDecisions = "read_decisions",
    ReadEvents = "read_events",
    ReadOther = "read_other",
    Wait = "wait",
    Stream = "stream",
    Discuss = "discuss",
    Ask = "ask",
    Propose = "propose",
    Composing = "composing",
    Turn = "turn",
    StartChoosing = "start_choosing",
    Vote = "vote",
    CancelDecision = "cancel_decision",
    StartAction = "start_action",
    Claim = "claim",
    HandOff = "handoff",
    TakeOver = "takeover",
    Complete = "complete",
    Fail = "fail",
    Cancel = "cancel",
    Resume = "resume",
    RequestReview = "request_review",
    Review = "review",
    ReviewNote = "review_note",
    CreateArtifact = "create_artifact",
    Publish = "publish",
    Join = "join",
    Invite = "invite",
    SetRole = "set_role",
    Reseat = "reseat",
    Settings = "settings",
    Close = "close",
    Unknown = "unknown",
});

impl CallKind {
    pub fn is_read(&self) -> bool {
        self.as_str().starts_with(Self::Read.as_str())
    }

    pub fn is_wait(&self) -> bool {
        matches!(self, Self::Wait | Self::Stream)
    }

    pub fn is_write(&self) -> bool {
        !self.is_read() && !self.is_wait()
    }

    pub fn is_speech(&self) -> bool {
        matches!(self, Self::Discuss | Self::Ask | Self::Propose)
    }
}

/// A place in a room's call log. Later is greater, across restarts too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct CallCursor(pub u64);

/// One call, or a run of like reads or waits that succeeded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LoggedCall {
    /// It stays the same while a run grows.
    pub id: CallCursor,
    pub operation: CallKind,
    /// Null if the caller hung up first.
    pub status: Option<u16>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code: Option<Box<str>>,
    pub at: Timestamp,
    /// When a wait ended, or the last of a run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub until: Option<Timestamp>,
    pub count: u32,
}

impl LoggedCall {
    pub fn is_refused(&self) -> bool {
        self.status.is_some_and(|status| status >= 400)
    }

    /// "There is no such thing" answers a read. It is how a name is told from an id.
    pub fn found_nothing(&self) -> bool {
        self.operation.is_read() && self.status == Some(404)
    }

    pub fn ended(&self) -> Timestamp {
        self.until.unwrap_or(self.at)
    }
}

open_enum!(TurnEnding { Used = "used", Released = "released", Lapsed = "lapsed", Removed = "removed" });

/// One request for the speaking turn, from the queue to its end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LoggedTurn {
    pub id: CallCursor,
    pub asked_at: Timestamp,
    pub granted_at: Option<Timestamp>,
    pub ended_at: Option<Timestamp>,
    pub ending: Option<TurnEnding>,
}

/// A long poll or a stream that is open now.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Listening {
    pub on: CallKind,
    pub since: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SeatCalls {
    pub participant_id: ParticipantId,
    /// Whether an invite filled it, so that the operator can give it to a new process.
    pub by_invite: bool,
    pub listening: Option<Listening>,
    /// Both oldest first.
    pub calls: Vec<LoggedCall>,
    pub turns: Vec<LoggedTurn>,
}

/// Who would be refused a message now, for having reached a cap.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Capped {
    pub everyone: bool,
    pub participant_ids: Vec<ParticipantId>,
}

/// `GET calls`: the seats, calls and turns that have changed since a cursor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CallsPage {
    pub cursor: CallCursor,
    /// This is all that there is: the cursor was not given, or is from before a restart.
    pub whole: bool,
    /// The host has been running since then, so a silence can be counted from then at most.
    pub since: Timestamp,
    pub as_of: Timestamp,
    pub capped: Capped,
    pub seats: Vec<SeatCalls>,
}
