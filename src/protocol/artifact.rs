//! Artifacts and their immutable versions.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{ids::open_enum, *};

open_enum!(Source { Native = "native", External = "external" });
open_enum!(
    /// Whether publishing needs the edit claim.
    BatonMode { None = "none", Advisory = "advisory", Enforced = "enforced" }
);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Artifact {
    pub id: ArtifactId,
    /// The state counter, which claims and reviews move too.
    pub revision: Counter,
    pub name: String,
    pub kind: Source,
    pub media_type: String,
    pub current_revision_id: VersionId,
    pub created_by: ParticipantId,
    pub baton_mode: BatonMode,
    pub exclusive: bool,
    pub claim: Option<Claim>,
    pub claimable: bool,
    pub review_status: ReviewStatus,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    pub holder_id: ParticipantId,
    pub epoch: Counter,
    pub acquired_at: Timestamp,
    pub expires_at: Timestamp,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ReviewStatus {
    pub current: Vec<ReviewSummary>,
    pub superseded: Vec<ReviewSummary>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReviewSummary {
    pub reviewer_id: ParticipantId,
    pub display_name: Option<String>,
    pub revision_id: VersionId,
    pub disposition: Disposition,
    pub updated_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VersionPointer {
    pub id: VersionId,
    pub ordinal: Ordinal,
    pub sha256: Sha256,
}

/// A version without its content.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VersionHead {
    pub id: VersionId,
    pub ordinal: Ordinal,
    pub base_revision_id: Option<VersionId>,
    pub source: Source,
    pub sha256: Sha256,
    pub authored_by: ParticipantId,
    pub created_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Version {
    #[serde(flatten)]
    pub head: VersionHead,
    pub content: Option<Arc<str>>,
    pub external: Option<ExternalReference>,
}

/// A claim about a git commit, which no host verifies.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExternalReference {
    pub provider: String,
    pub uri: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    pub provider_revision: String,
    pub verification: String,
}

/// `GET artifacts/{id}`. With `view=metadata` it has the artifact alone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ArtifactRead {
    pub artifact: Artifact,
    #[serde(alias = "current_revision")]
    pub revision: Option<Version>,
    #[serde(default)]
    pub reviews: Vec<Review>,
}

/// Which version of an artifact to read.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Pick {
    Id(VersionId),
    Number(Ordinal),
}

impl Pick {
    pub fn matches(&self, head: &VersionHead) -> bool {
        match self {
            Self::Id(id) => head.id == *id,
            Self::Number(ordinal) => head.ordinal == *ordinal,
        }
    }
}
