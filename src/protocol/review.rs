//! Exact review: rounds, dispositions and notes.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{ids::open_enum, *};

open_enum!(RoundState {
    Pending = "pending",
    Approved = "approved",
    ChangesRequested = "changes_requested",
});
open_enum!(Disposition {
    Comment = "comment",
    Approve = "approve",
    ChangesRequested = "changes_requested",
});
open_enum!(NoteKind { Late = "late", Correction = "correction" });

/// The latest round, as its action carries it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReviewState {
    pub state: RoundState,
    pub artifact_revision_id: VersionId,
    pub requested_by_id: ParticipantId,
    pub requested_at: Timestamp,
    pub required_participant_ids: Vec<ParticipantId>,
    pub responded_participant_ids: Vec<ParticipantId>,
}

impl ReviewState {
    pub fn missing(&self) -> impl Iterator<Item = &ParticipantId> {
        let required = self.required_participant_ids.iter();
        required.filter(|id| !self.responded_participant_ids.contains(id))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Review {
    pub id: ReviewId,
    pub revision: Counter,
    pub artifact_revision_id: VersionId,
    pub reviewer_id: ParticipantId,
    pub disposition: Disposition,
    pub body: Option<String>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    /// Only in a round's history, like `corrections`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reviewer_name: Option<String>,
    #[serde(default)]
    pub corrections: Vec<ReviewNote>,
}

/// A late note or a correction. Neither changes a disposition.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReviewNote {
    pub id: ReviewId,
    pub action_id: ActionId,
    pub artifact_revision_id: VersionId,
    pub reviewer_id: ParticipantId,
    pub kind: NoteKind,
    pub corrects_review_id: Option<ReviewId>,
    pub body: String,
    pub created_at: Timestamp,
}

/// `GET actions/{id}?reviews=1`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReviewHistory {
    pub action: Action,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub review_presentation: Option<Presentation>,
    /// Oldest first.
    pub rounds: Vec<Round>,
    /// Never from a host. This many rounds, known already, are left out before the first.
    pub rounds_before: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Round {
    /// The event that requested it, which is its identity.
    pub event: Seq,
    pub artifact: Artifact,
    pub revision: VersionHead,
    pub reviews: Vec<Review>,
    pub notes: Vec<ReviewNote>,
}

impl Round {
    pub fn review_by(&self, reviewer: &ParticipantId) -> Option<&Review> {
        self.reviews.iter().find(|review| review.reviewer_id == *reviewer)
    }

    pub fn objections(&self) -> impl Iterator<Item = &Review> {
        self.reviews.iter().filter(|review| review.disposition == Disposition::ChangesRequested)
    }
}

/// The last requested round, relative to the reader.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Presentation {
    pub current: VersionPointer,
    pub round: usize,
    pub roster: Vec<Reviewer>,
    pub checkpoint: Option<Checkpoint>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reviewer {
    pub participant_id: ParticipantId,
    pub display_name: String,
    pub responded: bool,
}

/// The host's stock-taking at rounds 3, 5, 8 and 13.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint {
    pub threshold: usize,
    pub elapsed_seconds: i64,
    pub current_round: usize,
    pub total_rounds: usize,
    pub artifact_bytes: Option<u64>,
    pub growth_bytes: Option<i64>,
    pub changed_block_count: Option<usize>,
    pub prior_round: Option<RoundTally>,
    pub outstanding_participant_ids: Vec<ParticipantId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RoundTally {
    pub approvals: usize,
    pub changes_requested: usize,
}
