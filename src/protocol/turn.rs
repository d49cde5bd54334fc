//! Speaking turns and composing presence.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{ids::open_enum, *};

open_enum!(OwnStatus { Queued = "queued", Held = "held" });

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SpeakingTurn {
    pub revision: Counter,
    pub concluded: bool,
    pub holder: Option<TurnHolder>,
    pub own: Option<OwnRequest>,
    pub next_deadline_at: Option<Timestamp>,
    /// Proof of a read made during one's own grant. Never written out, so no recording holds it.
    #[serde(skip_serializing)]
    pub observation: Option<Secret>,
    /// The whole queue, which only roomwatch's own host tells.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub roomwatch_queue: Option<Vec<Queued>>,
}

impl SpeakingTurn {
    /// The grant, if it is the reader's own.
    pub fn own_grant(&self) -> Option<&TurnHolder> {
        let own = self.own.as_ref().filter(|own| own.status == OwnStatus::Held)?;
        self.holder.as_ref().filter(|holder| holder.request_id == own.request_id)
    }

    pub fn own_queued(&self) -> Option<&OwnRequest> {
        self.own.as_ref().filter(|own| own.status == OwnStatus::Queued)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TurnHolder {
    pub participant_id: ParticipantId,
    pub request_id: TurnRequestId,
    pub epoch: Counter,
    pub expires_at: Timestamp,
    pub max_until: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OwnRequest {
    pub request_id: TurnRequestId,
    pub status: OwnStatus,
    pub queue_position: Option<u64>,
    pub expires_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Queued {
    pub participant_id: ParticipantId,
    pub expires_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Composing {
    pub participant_id: ParticipantId,
    pub display_name: Option<String>,
    pub started_at: Timestamp,
    pub expires_at: Timestamp,
}

/// The answer to `POST turns` or `GET next-action`, as far as it concerns the turn.
#[derive(Clone, Debug, Deserialize)]
pub struct TurnAnswer {
    pub speaking_turn: Option<SpeakingTurn>,
}
