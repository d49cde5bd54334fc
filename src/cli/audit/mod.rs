//! A record for an auditor: the folder that `export --to` writes, and `verify` checks with no host.
//!
//! Every path in it is fixed, or is a hash that was worked out here. No name in a room chooses one.

pub mod check;
pub mod write;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::protocol::*;

const FORMAT: u32 = 1;

/// A [`Record`].
const RECORD: &str = "record.json";
const ACCOUNT: &str = "account.md";
/// A list of [`ReviewHistory`].
const REVIEWS: &str = "reviews.json";
/// The host's answer to `GET outcome`, as it came.
const RECEIPTS: &str = "receipts.json";
/// [`Keys`].
const KEYS: &str = "keys.json";
/// The hash of every other file, as `sha256sum` writes them.
const SUMS: &str = "SHA256SUMS";
const APPROVED: &str = "approved";

/// Stored folders hold these names, so none may change.
#[derive(Serialize, Deserialize)]
struct Record {
    format: u32,
    room: String,
    name: String,
    /// By the host's clock.
    exported_at: Timestamp,
    approved: Vec<Approved>,
    /// For each round that passed and yet approves nothing, why not.
    not_approved: Vec<String>,
    /// What was wrong or missing when the room was read.
    gaps: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Approved {
    artifact_id: ArtifactId,
    name: String,
    version: Ordinal,
    version_id: VersionId,
    action_id: ActionId,
    sha256: Sha256,
    author: Person,
    approvers: Vec<Person>,
    /// Whether a later version has been approved in its place.
    superseded: bool,
    /// Only a version in git can have none.
    file: Option<String>,
    external: Option<ExternalReference>,
}

#[derive(Serialize, Deserialize)]
struct Person {
    id: ParticipantId,
    name: String,
}

#[derive(Serialize, Deserialize)]
struct Keys {
    keys: Vec<Jwk>,
}

fn approved_path(hash: &Sha256) -> String {
    format!("{APPROVED}/{hash}")
}
