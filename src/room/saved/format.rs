//! The declared form of a saved room's state. Stored files hold these names, so none may change,
//! and a field that is added needs a default.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    protocol::*,
    room::{EntryKey, Grant, Holding, Landmark, Listing, Logged, Period, Rewrite, Stamp, Want},
};

/// A room as it stands, to be stored in place of the updates that made it.
#[derive(Serialize, Deserialize)]
pub struct SavedState {
    pub(super) last_read: Option<Timestamp>,
    pub(super) support: Option<Support>,
    pub(super) about: Option<String>,
    pub(super) concluded: bool,
    pub(super) phased: bool,
    pub(super) lists_work: bool,
    pub(super) revision: Option<Counter>,
    pub(super) config: Option<Arc<RoomConfig>>,
    pub(super) created_at: Option<Timestamp>,
    pub(super) people: SavedPeople,
    pub(super) history: SavedHistory,
    pub(super) actions: Vec<SavedAction>,
    pub(super) artifacts: Vec<SavedArtifact>,
    pub(super) results: Arc<Vec<AuthoritativeResult>>,
    pub(super) decisions: Vec<SavedDecision>,
    pub(super) turn: Option<SpeakingTurn>,
    pub(super) journal: SavedJournal,
    /// Actions, artifacts and decisions.
    pub(super) unreadable: (usize, usize, usize),
    /// Actions and artifacts.
    pub(super) at_cap: (bool, bool),
    pub(super) leads: SavedLeads,
}

#[derive(Serialize, Deserialize)]
pub(in crate::room) struct SavedPeople {
    pub me: Option<ParticipantId>,
    pub my_role: Option<Role>,
    pub members: Vec<Participant>,
    pub invites: Vec<Invite>,
    pub roster: Roster,
    pub names: BTreeMap<ParticipantId, String>,
}

#[derive(Serialize, Deserialize)]
pub(in crate::room) struct SavedHistory {
    pub entries: Vec<Logged>,
    pub cursor: Seq,
    pub opened_at: Seq,
    pub earlier: Vec<Logged>,
    pub backfilled: Option<Seq>,
    pub stand_ins: Arc<[EntryKey]>,
    pub messages: usize,
    pub quiet: usize,
    pub trimmed: bool,
    pub unreadable: usize,
    pub counted: (Seq, usize),
    pub repaired_after: Vec<EntryKey>,
    pub shelved: bool,
    pub anchor: Option<Arc<Entry>>,
    pub last_event: Option<Landmark>,
    pub rewrite: Option<Rewrite>,
    pub lost_revision: Option<Counter>,
}

#[derive(Serialize, Deserialize)]
pub(in crate::room) struct SavedAction {
    pub action: Action,
    pub listing: Listing,
    pub successor: Option<Successor>,
    pub reviews: Option<Arc<ReviewHistory>>,
}

#[derive(Serialize, Deserialize)]
pub(in crate::room) struct SavedArtifact {
    pub artifact: Artifact,
    pub listed: bool,
    pub heads: BTreeMap<Ordinal, VersionHead>,
}

#[derive(Serialize, Deserialize)]
pub(in crate::room) struct SavedDecision {
    pub decision: Decision,
    pub choices: Vec<Choice>,
    pub abstentions: Vec<Abstention>,
    pub flagged: Option<bool>,
    pub whole_options: usize,
}

#[derive(Serialize, Deserialize)]
pub(in crate::room) struct SavedJournal {
    pub grants: Vec<Grant>,
    pub holdings: Vec<Holding>,
    pub observed: Vec<Period>,
    pub watching: bool,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(in crate::room) struct SavedLeads {
    pub due: Vec<(Want, Stamp)>,
    pub now: Stamp,
    pub strangers: BTreeSet<ParticipantId>,
    pub gaps: Vec<(Seq, Seq)>,
    pub decisions_read: bool,
    pub decisions_checked: Option<Counter>,
    pub counted: Option<(Option<Counter>, Timestamp)>,
    pub unexplained: bool,
    pub repaired_at: Option<Seq>,
    pub missed_action: bool,
    pub trimmed: bool,
    pub unplaced: Option<Stamp>,
    pub swept: Option<(Stamp, Timestamp)>,
}
