//! What a host answers to a write.

use serde::{Deserialize, Serialize};

use super::*;

/// Every kind of answer in one: each write fills in the few fields that concern it.
/// The secrets are never written out, so no recording or log can hold them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Answered {
    pub ok: Option<bool>,
    pub state_revision: Option<Counter>,
    pub action: Option<Action>,
    pub artifact: Option<Artifact>,
    #[serde(alias = "current_revision")]
    pub revision: Option<Version>,
    pub review: Option<Review>,
    pub review_note: Option<ReviewNote>,
    pub speaking_turn: Option<SpeakingTurn>,
    pub composing: Option<Composing>,
    /// False when a proposed option was not taken, with `reason`.
    pub accepted: Option<bool>,
    pub reason: Option<String>,
    pub slug: Option<String>,
    pub participant_id: Option<ParticipantId>,
    pub role: Option<Role>,
    /// With an invite, where other machines reach roomwatch's own host, if it is shared.
    #[serde(default, skip_serializing, deserialize_with = "lenient::or_none")]
    pub roomwatch_public_url: Option<Origin>,
    pub config: Option<serde_json::Value>,
    #[serde(skip_serializing, alias = "creator_token")]
    pub participant_token: Option<Secret>,
    #[serde(skip_serializing)]
    pub invite_token: Option<Secret>,
}

impl Answered {
    /// Whether this has what the contract promises for `write`. A 200 without it proves nothing.
    pub fn answers(&self, write: &Write) -> bool {
        use Write::*;
        match write {
            Discuss { .. }
            | Ask { .. }
            | StartChoosing { .. }
            | Choose { .. }
            | Abstain { .. }
            | CancelDecision { .. }
            | Close { .. } => self.ok == Some(true),
            Propose { .. } => self.accepted.is_some(),
            StartAction(_)
            | Step { .. }
            | RenewAction { .. }
            | RequestReview { .. }
            | Review { .. } => self.action.is_some(),
            Note { .. } => self.review_note.is_some(),
            CreateArtifact { .. }
            | Publish { .. }
            | ClaimArtifact { .. }
            | RenewArtifact { .. }
            | ReleaseArtifact { .. } => self.artifact.is_some(),
            ReviewVersion { .. } => self.review.is_some(),
            Turn { .. } => self.speaking_turn.is_some(),
            Composing { .. } => self.composing.is_some(),
            CreateRoom { .. } => self.slug.is_some() && self.participant_token.is_some(),
            Join { .. } => self.participant_id.is_some(),
            Invite { .. } | Reseat { .. } => self.invite_token.is_some(),
            SetRole { .. } | RevokeInvite { .. } => self.slug.is_some(),
            // A host may pass over a setting that it does not know.
            Settings { settings } => self.config.as_ref().is_some_and(|config| {
                settings.as_object().into_iter().flatten().all(|(key, value)| config[key] == *value)
            }),
        }
    }
}
