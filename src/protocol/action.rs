//! Actions: work with a holder, a state and a completion rule.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{ids::open_enum, *};

open_enum!(ActionStatus {
    Open = "open",
    InProgress = "in_progress",
    InReview = "in_review",
    AwaitingDecision = "awaiting_decision",
    AwaitingCompletion = "awaiting_completion",
    Completed = "completed",
    Failed = "failed",
    Cancelled = "cancelled",
});
open_enum!(Mode { Single = "single", Handoff = "handoff", All = "all" });
open_enum!(Completion { Holder = "holder", Group = "group", All = "all" });
open_enum!(PartStatus {
    Pending = "pending",
    Working = "working",
    Completed = "completed",
    Failed = "failed",
});

impl ActionStatus {
    pub fn is_finished(&self) -> bool {
        matches!(self, Self::Completed | Self::Failed | Self::Cancelled)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Action {
    pub id: ActionId,
    pub revision: Counter,
    pub title: String,
    pub description: Option<String>,
    pub created_by: ParticipantId,
    pub assignee_id: Option<ParticipantId>,
    pub holder_id: Option<ParticipantId>,
    pub previous_holder_id: Option<ParticipantId>,
    pub target_artifact_id: Option<ArtifactId>,
    pub handoff_note: Option<String>,
    pub holder_changed_at: Option<Timestamp>,
    pub recovery_reason: Option<String>,
    pub recovery_override: bool,
    pub status: ActionStatus,
    pub deadline_at: Option<Timestamp>,
    pub mode: Mode,
    pub completion: Completion,
    pub available: bool,
    pub participants: Vec<Part>,
    pub progress: Progress,
    pub holder_epoch: Counter,
    pub lease_expires_at: Option<Timestamp>,
    pub recoverable: bool,
    pub result: Option<ActionResult>,
    pub completion_decision_id: Option<DecisionId>,
    pub completion_proposed_by_id: Option<ParticipantId>,
    pub completion_proposed_at: Option<Timestamp>,
    pub review: Option<ReviewState>,
    pub supersedes_action_id: Option<ActionId>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub completed_at: Option<Timestamp>,
    #[serde(flatten)]
    pub unknown: BTreeMap<String, Value>,
}

impl Action {
    /// The round that is waiting for answers now, if there is one.
    pub fn open_round(&self) -> Option<&ReviewState> {
        let pending = |review: &&ReviewState| review.state == RoundState::Pending;
        self.review.as_ref().filter(pending).filter(|_| self.status == ActionStatus::InReview)
    }

    pub fn is_on_offer(&self) -> bool {
        self.holder_id.is_none() && (self.available || self.status == ActionStatus::Open)
    }

    pub fn completes_by_review(&self) -> bool {
        self.completion == Completion::Group && self.target_artifact_id.is_some()
    }

    /// The members of `all` work who have not reported.
    pub fn unreported(&self) -> impl Iterator<Item = &ParticipantId> {
        let owes = |part: &&Part| matches!(part.status, PartStatus::Pending | PartStatus::Working);
        self.participants.iter().filter(owes).map(|part| &part.participant_id)
    }
}

/// One member's share of `all` work.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Part {
    pub participant_id: ParticipantId,
    pub status: PartStatus,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub started_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub completed_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<ActionResult>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub completed: usize,
    pub required: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ActionResult {
    Text {
        reference: String,
    },
    ArtifactRevision {
        reference: VersionReference,
        #[serde(skip_serializing_if = "Option::is_none")]
        note: Option<String>,
    },
    #[serde(untagged)]
    Other(Value),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VersionReference {
    pub artifact_id: ArtifactId,
    pub revision_id: VersionId,
    pub sha256: Sha256,
}

/// The newest version of one deliverable that passed exact review.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AuthoritativeResult {
    pub action_id: ActionId,
    pub artifact_id: ArtifactId,
    pub revision_id: VersionId,
    pub sha256: Sha256,
    pub completed_at: Option<Timestamp>,
    pub open_successor_action_id: Option<ActionId>,
}

/// `GET actions/{id}`, and the answer to a write on an action.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ActionRead {
    pub action: Action,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub superseded_by: Option<Successor>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Successor {
    pub action_id: ActionId,
    pub status: ActionStatus,
}
