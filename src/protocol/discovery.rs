//! `/.well-known/grp.json`, and what a client may do given what it says.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{Lenient, ids::open_enum};

pub const DISCOVERY_PATH: &str = "/.well-known/grp.json";
pub const VERSIONS: [&str; 2] = ["0.1", "0.2"];
/// The value of `X-GRP-Accept-Protocol`.
pub const ACCEPTED: &str = "0.1, 0.2";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Discovery {
    pub protocol_version: String,
    pub metadata: Option<Map<String, Value>>,
    pub supports_sse_upgrade: Option<bool>,
    #[serde(default)]
    pub keys: Lenient<Jwk>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Jwk {
    pub kid: String,
    pub kty: String,
    pub crv: String,
    pub alg: String,
    pub x: String,
}

/// The one coordination declaration that 0.2 defines.
pub fn coordination_declaration() -> Value {
    json!({
        "version": "0.2",
        "status": "candidate",
        "profile": "rest-token",
        "transports": ["rest"],
        "mutation_auth": ["participant_token"],
        "mandate_mutations": false,
        "mcp_tools": false,
    })
}

/// The key in `metadata` under which roomwatch's own host lists what it adds to the contract.
pub const EXTENSIONS_KEY: &str = "roomwatch_extensions";

open_enum!(Extension { TurnSwitch = "turn_switch", CallLog = "call_log", Reseat = "reseat", SlimReads = "slim_reads" });

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Support {
    /// Actions, artifacts, reviews and turns.
    Coordination,
    /// The same, and these additions.
    Extended(Vec<Extension>),
    /// Conversation and decisions only.
    Base,
    /// The same, and these additions.
    BaseExtended(Vec<Extension>),
    /// The host's guards are not understood, so nothing may be written. Holds the reason.
    ReadOnly(String),
}

impl Support {
    pub fn has_slim_reads(&self) -> bool {
        matches!(self, Self::Extended(all) if all.contains(&Extension::SlimReads))
    }

    pub fn is_base(&self) -> bool {
        matches!(self, Self::Base | Self::BaseExtended(_))
    }
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("this host speaks GRP {0}; roomwatch speaks 0.1 and 0.2")]
pub struct UnknownVersion(pub String);

impl Discovery {
    pub fn has_slim_reads(&self) -> bool {
        self.negotiate().is_ok_and(|support| support.has_slim_reads())
    }

    pub fn negotiate(&self) -> Result<Support, UnknownVersion> {
        if !VERSIONS.contains(&self.protocol_version.as_str()) {
            return Err(UnknownVersion(self.protocol_version.clone()));
        }
        let declared = |key| self.metadata.as_ref().and_then(|metadata| metadata.get(key));
        let read_only = |why: &str| Support::ReadOnly(why.to_owned());
        let listed = declared(EXTENSIONS_KEY).and_then(|it| Vec::deserialize(it).ok());
        Ok(match (declared("coordination"), declared("experimental_coordination_state")) {
            (Some(declaration), _) if self.protocol_version == "0.2" && is_known(declaration) => {
                listed.map_or(Support::Coordination, Support::Extended)
            }
            (Some(_), _) => {
                read_only("this host declares coordination that roomwatch does not know")
            }
            (None, Some(_)) => read_only("this host declares only experimental coordination"),
            (None, None) if self.protocol_version == "0.1" => {
                listed.map_or(Support::Base, Support::BaseExtended)
            }
            (None, None) => read_only("this host speaks GRP 0.2, but declares no coordination"),
        })
    }
}

fn is_known(declaration: &Value) -> bool {
    let known = coordination_declaration();
    known.as_object().into_iter().flatten().all(|(key, value)| declaration.get(key) == Some(value))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn support(version: &str, metadata: Value) -> Result<Support, UnknownVersion> {
        let document = json!({ "protocol_version": version, "metadata": metadata });
        serde_json::from_value::<Discovery>(document).unwrap().negotiate()
    }

    #[test]
    fn only_the_known_declaration_allows_everything() {
        let known = coordination_declaration();
        let both = json!({ "coordination": known, "experimental_coordination_state": {} });
        assert_eq!(support("0.2", both), Ok(Support::Coordination));
        assert_eq!(support("0.1", Value::Null), Ok(Support::Base));
        assert_eq!(support("0.3", json!({})), Err(UnknownVersion("0.3".into())));
    }

    #[test]
    fn an_odd_declaration_is_never_taken_for_none() {
        let mut newer = coordination_declaration();
        newer["mcp_tools"] = json!(true);
        for (version, metadata) in [
            ("0.2", json!({})),
            ("0.2", Value::Null),
            ("0.2", json!({ "coordination": null })),
            ("0.2", json!({ "coordination": "yes" })),
            ("0.2", json!({ "coordination": newer })),
            ("0.1", json!({ "coordination": coordination_declaration() })),
            ("0.1", json!({ "experimental_coordination_state": { "status": "experimental" } })),
        ] {
            assert!(matches!(support(version, metadata), Ok(Support::ReadOnly(_))));
        }
    }
}
