//! How a subject is named to scripts, and what it is a part of.

use serde_json::{Value, json};

use super::Subject;

impl Subject {
    /// An action's round is that action.
    pub fn whole(&self) -> Self {
        match self {
            Self::Round(action, _) => Self::Action(action.clone()),
            other => other.clone(),
        }
    }

    pub fn to_json(&self) -> Value {
        match self {
            Self::Entry(key) => json!({ "kind": "entry", "seq": key.0 }),
            Self::Action(id) => json!({ "kind": "action", "action_id": id }),
            Self::Round(id, version) => {
                json!({ "kind": "round", "action_id": id, "version_id": version })
            }
            Self::Artifact(id) => json!({ "kind": "artifact", "artifact_id": id }),
            Self::Decision(number) => json!({ "kind": "decision", "number": number }),
            Self::Person(id) => json!({ "kind": "person", "participant_id": id }),
            Self::Turn => json!({ "kind": "turn" }),
            Self::Room => json!({ "kind": "room" }),
        }
    }
}
