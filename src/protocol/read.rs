//! The three room reads, and events.

use std::{collections::BTreeMap, sync::Arc};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{ids::open_enum, *};

open_enum!(Role { Participant = "participant", Observer = "observer" });
open_enum!(Stance { Agree = "agree", Disagree = "disagree", Clarify = "clarify", Extend = "extend" });

/// The plain read, or a delta: the two share all but a few fields.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RoomRead {
    pub status: String,
    pub you: Option<You>,
    pub role: Option<Role>,
    pub current_through: Option<Seq>,
    pub page: Option<Page>,
    /// The list of decisions has it too, and counts it if it cannot be read.
    #[serde(default, deserialize_with = "lenient::or_none")]
    pub decision: Option<Decision>,

    pub state_revision: Option<Counter>,
    pub actions: Option<Lenient<Action>>,
    pub artifacts: Option<Lenient<Artifact>>,
    #[serde(default, skip_serializing_if = "Lenient::is_nothing")]
    pub composing: Lenient<Composing>,
    #[serde(default, skip_serializing_if = "Lenient::is_nothing")]
    pub authoritative_results: Lenient<AuthoritativeResult>,
    /// The tag of those, where it was asked for.
    #[serde(default, skip_serializing)]
    pub roomwatch_results: Option<Sha256>,
    pub speaking_turn: Option<SpeakingTurn>,
    /// Present only in the phased experiment, which is outside 0.2.
    pub foreground: Option<Value>,
    /// Where it was asked for. It is an update of its own, and so is never written out with this.
    #[serde(default, skip_serializing, deserialize_with = "lenient::or_none")]
    pub roomwatch_calls: Option<Box<CallsPage>>,

    /// Deltas only.
    #[serde(default, skip_serializing_if = "Lenient::is_nothing")]
    pub new: Lenient<Entry>,
    /// How many messages the room holds, which roomwatch's own host adds to a complete delta.
    pub roomwatch_messages: Option<usize>,
    /// Never from a host. If present, the three lists hold only what is new or has changed.
    pub since_last_read: Option<ListChanges>,
    /// Present only when the reader owes a choice.
    pub your_status: Option<String>,

    /// This and the rest: plain reads only.
    pub about: Option<String>,
    /// Only when there are several.
    #[serde(default, skip_serializing_if = "Lenient::is_nothing")]
    pub decisions_open: Lenient<OpenDecision>,
    #[serde(default, skip_serializing_if = "Lenient::is_nothing")]
    pub discussion: Lenient<Said>,
    pub discussion_earlier: Option<usize>,
    pub roster: Option<Roster>,
    #[serde(default, skip_serializing_if = "Lenient::is_nothing")]
    pub choices: Lenient<Choice>,
    #[serde(default, skip_serializing_if = "Lenient::is_nothing")]
    pub abstentions: Lenient<Abstention>,
}

/// What a read's lists say beyond their changed items.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ListChanges {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub actions_left: Vec<ActionId>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub artifacts_left: Vec<ArtifactId>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub results_left: Vec<ArtifactId>,
    /// How long the whole lists were.
    pub actions: usize,
    pub artifacts: usize,
}

impl RoomRead {
    /// How many messages the room held at this plain read.
    pub fn discussion_total(&self) -> usize {
        let shown = self.discussion.len() + self.discussion.unreadable;
        let counted = self.page.as_ref().and_then(|page| page.content);
        counted.map_or(shown.saturating_add(self.discussion_earlier.unwrap_or(0)), |content| {
            content.discussion_total
        })
    }

    /// Where to read on from, if this delta from `since` was not the last page.
    /// A 0.1 host has no `page`: there, read on until the cursor stops moving.
    pub fn next_since(&self, since: Seq) -> Option<Seq> {
        match &self.page {
            Some(page) if page.complete => None,
            Some(page) => Some(page.next_since.unwrap_or(since)),
            None => self.current_through.filter(|through| *through > since),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OpenDecision {
    pub seq: DecisionNumber,
    #[serde(default)]
    pub needs_you: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct You {
    pub participant_id: ParticipantId,
    pub name: String,
    pub role: Role,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Page {
    pub complete: bool,
    pub next_since: Option<Seq>,
    /// The room's newest event.
    pub room_event: Option<Seq>,
    pub content: Option<PageContent>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PageContent {
    pub discussion_total: usize,
}

/// One line of a room's history. People are named, not identified.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub seq: Seq,
    #[serde(rename = "type")]
    pub kind: EntryKind,
    pub at: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub who: Option<Arc<str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub said: Option<Box<str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stance: Option<Stance>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub about_action_id: Option<ActionId>,
    /// The fields of every other type, most of them unpublished.
    #[serde(flatten)]
    pub rest: BTreeMap<String, Value>,
}

impl Entry {
    pub fn is_message(&self) -> bool {
        self.kind == EntryKind::Discussion
    }

    pub fn text(&self, field: &str) -> Option<&str> {
        self.rest.get(field)?.as_str()
    }

    pub fn action_id(&self) -> Option<ActionId> {
        self.about_action_id.clone().or_else(|| self.text("action_id").map(ActionId::new))
    }

    pub fn artifact_id(&self) -> Option<ArtifactId> {
        self.text("artifact_id").map(ArtifactId::new)
    }
}

/// A message in the tail of a plain read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Said {
    pub who: Arc<str>,
    pub said: Box<str>,
    pub at: Timestamp,
    pub stance: Option<Stance>,
    pub about_action_id: Option<ActionId>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Roster {
    pub joined: Vec<Named>,
    /// Invited participants who have not joined.
    pub waiting_for: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Named {
    pub name: String,
}

/// A ballot on the open decision, where the room shows them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    pub who: String,
    /// The option's number, from 1.
    pub option: Option<usize>,
    pub choice: Option<Value>,
    pub rationale: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Abstention {
    pub who: String,
    pub reason: String,
}

/// `GET ?include=full`, without its discussion.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FullRead {
    pub config: RoomConfig,
    pub created_at: Option<Timestamp>,
    pub closing_statement: Option<String>,
    #[serde(default)]
    pub participants: Lenient<Participant>,
    #[serde(default)]
    pub invites: Lenient<Invite>,
    #[serde(default)]
    pub decisions: Lenient<Decision>,
}

/// The discussion of a full read, parsed only to repair a history.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FullDiscussion {
    pub current_through: Option<Seq>,
    #[serde(default)]
    pub discussion: Lenient<Posted>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Posted {
    pub participant_id: ParticipantId,
    pub body: Box<str>,
    pub stance: Option<Stance>,
    pub posted_at: Timestamp,
    pub about_action_id: Option<ActionId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Participant {
    pub id: ParticipantId,
    pub display_name: Option<String>,
    pub role: Role,
    pub joined_at: Option<Timestamp>,
    /// Null means not known: it needs the room's `read_receipts`.
    pub last_seen_at: Option<Timestamp>,
}

/// An invite as the roster lists it, without its code or token.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Invite {
    pub label: String,
    pub role: Role,
    pub status: String,
    pub expected: bool,
    pub created_at: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub id: String,
    pub seq: Seq,
    pub event_type: String,
    pub occurred_at: Timestamp,
    pub decision_id: Option<DecisionId>,
    #[serde(default)]
    pub data: BTreeMap<String, Value>,
}

/// `GET events`.
#[derive(Clone, Debug, Deserialize)]
pub struct EventList {
    #[serde(default)]
    pub events: Lenient<Event>,
}
