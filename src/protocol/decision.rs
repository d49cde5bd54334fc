//! Decisions, ballots and a room's configuration.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{ids::open_enum, *};

open_enum!(Mechanism {
    SimpleMajority = "simple_majority",
    Supermajority = "supermajority",
    Plurality = "plurality",
    Approval = "approval",
    RankedChoice = "ranked_choice",
    RankedPairwise = "ranked_pairwise",
    ScoreVote = "score_vote",
    QuadraticVote = "quadratic_vote",
});
open_enum!(DecisionStatus {
    Proposing = "proposing",
    Voting = "voting",
    Expired = "expired",
    Resolved = "resolved",
});
open_enum!(AuthorityKind {
    None = "none",
    Operator = "operator",
    Designated = "designated",
    AnyParticipant = "any_participant",
});

/// A decision as the list and the full read give it. The open one in a plain read or a delta has
/// no id, and calls its end `closes_at`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    pub id: Option<DecisionId>,
    pub seq: DecisionNumber,
    pub question: String,
    pub context: Option<String>,
    pub options: Vec<String>,
    pub status: DecisionStatus,
    #[serde(default)]
    pub agreement: bool,
    #[serde(alias = "closes_at")]
    pub voting_ends_at: Timestamp,
    pub choices_cast: Option<usize>,
    pub eligible_voters: Option<usize>,
    pub eligible_participant_ids: Option<Vec<ParticipantId>>,
    pub response_state: Option<ResponseState>,
    pub settling: Option<Settling>,
    pub action_completion: Option<ActionCompletion>,
    pub resolved_at: Option<Timestamp>,
    pub resolved_outcome: Option<String>,
    pub resolved_winner: Option<String>,
    pub receipt_hash: Option<String>,
}

impl Decision {
    pub fn is_open(&self) -> bool {
        matches!(self.status, DecisionStatus::Proposing | DecisionStatus::Voting)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ResponseState {
    pub eligible_count: usize,
    pub responded: Vec<String>,
    pub outstanding: Vec<String>,
    pub responded_participant_ids: Option<Vec<ParticipantId>>,
    pub outstanding_participant_ids: Option<Vec<ParticipantId>>,
    pub quorum: Quorum,
    pub threshold: BTreeMap<String, Value>,
    pub choosing_opens_at: Timestamp,
    pub caller: Caller,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quorum {
    pub required: usize,
    pub met: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Caller {
    pub eligible: bool,
    pub responded: bool,
    pub may_submit: bool,
    pub may_revise: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settling {
    pub presumptive: Option<String>,
}

/// The fixed result that an agreement decision would complete an action with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ActionCompletion {
    pub action_id: ActionId,
    pub action_revision: Option<Counter>,
    pub result: Option<ActionResult>,
}

/// `GET decisions`.
#[derive(Clone, Debug, Deserialize)]
pub struct DecisionList {
    #[serde(default)]
    pub decisions: Lenient<Decision>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Ballot {
    One(String),
    /// Every acceptable option, or a ranking with the best first.
    Several(Vec<String>),
    /// Scores, or whole credits.
    Weighted(BTreeMap<String, serde_json::Number>),
}

/// The settings that a client acts on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RoomConfig {
    pub mechanism: Option<Mechanism>,
    pub choice_visibility: Option<String>,
    pub creator_votes: Option<bool>,
    pub invite_authority: Option<Authority>,
    pub conclusion_authority: Option<Authority>,
    pub decision_opening_authority: Option<Authority>,
    pub option_proposal_authority: Option<Authority>,
    /// Those that are only shown.
    #[serde(flatten)]
    pub rest: BTreeMap<String, Value>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Authority {
    pub kind: AuthorityKind,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub participant_ids: Vec<ParticipantId>,
}
