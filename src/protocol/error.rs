//! The error envelope.

use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ErrorEnvelope {
    pub error: WireError,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WireError {
    pub code: String,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub details: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request_id: Option<String>,
}

/// The few published codes that change what a client does.
pub mod code {
    pub const VERSION_UNSUPPORTED: &str = "protocol.version_unsupported";
    pub const TURN_FENCED: &str = "turn.fenced";
    pub const TOKEN_SUPERSEDED: &str = "participant.token_superseded";
    /// Only roomwatch's own host is known to use this one.
    pub const AT_MESSAGE_CAP: &str = "discussion.at_capacity";
    pub const JOIN_REQUIRED: &str = "room.join_required";
    pub const INVITE_REQUIRED: &str = "room.invite_required";
}
