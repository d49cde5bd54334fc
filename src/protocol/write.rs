//! Every write that a client can make, as a value that carries its own fences.

use http::Method;
use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;

use super::*;

/// Fields marked `skip` go into the path; the rest are the body, less those that are unset.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Write {
    Discuss {
        body: String,
        stance: Option<Stance>,
    },
    Ask {
        question: String,
        context: Option<String>,
        options: Vec<String>,
        agreement: Option<bool>,
        proposal_window: Option<i64>,
        voting_window: Option<i64>,
    },
    Propose {
        decision: DecisionNumber,
        option: String,
    },
    StartChoosing {
        decision_id: DecisionId,
    },
    Choose {
        decision: DecisionNumber,
        choice: Ballot,
        rationale: Option<String>,
    },
    Abstain {
        decision: DecisionNumber,
        reason: String,
    },
    CancelDecision {
        #[serde(skip)]
        decision: DecisionNumber,
        reason: String,
    },

    StartAction(NewAction),
    Step {
        #[serde(skip)]
        action: ActionId,
        expected_revision: Counter,
        #[serde(flatten)]
        step: Step,
    },
    RenewAction {
        #[serde(skip)]
        action: ActionId,
        claim_epoch: Counter,
    },
    RequestReview {
        #[serde(skip)]
        action: ActionId,
        expected_action_revision: Counter,
        expected_artifact_revision: Counter,
        artifact_revision_id: VersionId,
    },
    Review {
        #[serde(skip)]
        action: ActionId,
        expected_action_revision: Counter,
        artifact_revision_id: VersionId,
        disposition: Disposition,
        body: Option<String>,
        expected_review_revision: Option<Counter>,
    },
    Note {
        #[serde(skip)]
        action: ActionId,
        artifact_revision_id: VersionId,
        kind: NoteKind,
        body: String,
        corrects_review_id: Option<ReviewId>,
    },

    CreateArtifact {
        name: String,
        kind: Source,
        #[serde(flatten)]
        payload: Payload,
        action_id: Option<ActionId>,
        expected_action_revision: Option<Counter>,
    },
    Publish {
        #[serde(skip)]
        artifact: ArtifactId,
        expected_revision: Counter,
        base_revision_id: VersionId,
        #[serde(flatten)]
        payload: Payload,
        action_id: Option<ActionId>,
        claim_epoch: Option<Counter>,
    },
    ClaimArtifact {
        #[serde(skip)]
        artifact: ArtifactId,
        expected_revision: Counter,
    },
    RenewArtifact {
        #[serde(skip)]
        artifact: ArtifactId,
        claim_epoch: Counter,
    },
    ReleaseArtifact {
        #[serde(skip)]
        artifact: ArtifactId,
        claim_epoch: Counter,
    },
    /// A standalone review, which answers no round.
    ReviewVersion {
        #[serde(skip)]
        artifact: ArtifactId,
        #[serde(skip)]
        version: VersionId,
        disposition: Disposition,
        body: Option<String>,
        expected_review_revision: Option<Counter>,
        historical: Option<bool>,
    },

    Turn {
        operation: TurnOperation,
        request_id: TurnRequestId,
        epoch: Option<Counter>,
    },
    Composing {
        ttl_seconds: i64,
    },

    CreateRoom {
        about: String,
        display_name: String,
        password: Option<Secret>,
        config: Value,
    },
    Join {
        display_name: Option<String>,
        invite: Option<Secret>,
        password: Option<Secret>,
    },
    Invite {
        label: String,
        role: Role,
    },
    RevokeInvite {
        #[serde(skip)]
        code: String,
    },
    SetRole {
        #[serde(skip)]
        participant: ParticipantId,
        role: Role,
    },
    /// Only for a host that declares it.
    Reseat {
        #[serde(skip)]
        participant: ParticipantId,
    },
    Settings {
        settings: Value,
    },
    Close {
        statement: Option<String>,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct NewAction {
    pub title: String,
    pub description: Option<String>,
    pub mode: Option<Mode>,
    /// Unset for `all` work, and for a successor, which inherits it.
    pub completion: Option<Completion>,
    pub assignee_id: Option<ParticipantId>,
    pub participant_ids: Option<Vec<ParticipantId>>,
    pub target_artifact_id: Option<ArtifactId>,
    pub deadline_at: Option<Timestamp>,
    pub supersedes_action_id: Option<ActionId>,
    pub ttl_seconds: Option<i64>,
}

/// A change to an action that is fenced by the action's own counter.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Step {
    Claim {},
    HandTo {
        to_participant_id: ParticipantId,
        note: Option<String>,
    },
    /// `to_group` must be true.
    Offer {
        to_group: bool,
        note: Option<String>,
    },
    TakeOver {
        reason: String,
        r#override: bool,
    },
    Complete {
        result: Option<ActionResult>,
    },
    /// Completion that the group must agree to, which needs the room's revision too.
    ProposeCompletion {
        result: ActionResult,
    },
    Fail {
        result: Option<ActionResult>,
    },
    Cancel {},
    Resume {
        reason: String,
    },
}

/// Content goes as `content`, never `sync_content`, so that the host keeps the exact bytes.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Payload {
    Native { content: std::sync::Arc<str> },
    External { external: ExternalReference, sha256: Sha256 },
}

impl Payload {
    pub fn source(&self) -> Source {
        match self {
            Self::Native { .. } => Source::Native,
            Self::External { .. } => Source::External,
        }
    }

    pub fn sha256(&self) -> Sha256 {
        match self {
            Self::Native { content } => Sha256::of(content.as_bytes()),
            Self::External { sha256, .. } => sha256.clone(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TurnOperation {
    Request,
    Renew,
    Release,
}

/// What the writer had seen of the room. Each write sends only the parts that apply to it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fence {
    pub revision: Option<Counter>,
    pub observation: Option<Secret>,
    /// How often the history had been mended or replaced by then, which a revision does not show.
    pub repairs: usize,
}

/// What ties a write to what its writer saw.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fencing {
    /// The room's revision and, where there are speaking turns, an observation made in the grant.
    Speech,
    /// The room's revision.
    Room,
    /// A counter, an epoch or an id in its own body.
    Own,
    /// The contract gives it no fence.
    None,
}

impl Write {
    /// There is no catch-all arm here or in [`Self::slot`], so a new write has to be placed.
    pub fn fencing(&self) -> Fencing {
        use self::{Step::*, Write::*};
        match self {
            Discuss { .. } | Ask { .. } | Propose { .. } => Fencing::Speech,
            CancelDecision { .. } | StartAction(_) => Fencing::Room,
            Write::Step { step, .. } => match step {
                ProposeCompletion { .. } | Resume { .. } => Fencing::Room,
                Claim {} | HandTo { .. } | Offer { .. } | TakeOver { .. } => Fencing::Own,
                Complete { .. } | Fail { .. } | Cancel {} => Fencing::Own,
            },
            StartChoosing { .. } | Choose { .. } | Abstain { .. } | Turn { .. } => Fencing::Own,
            RenewAction { .. } | RequestReview { .. } | Review { .. } | Note { .. } => Fencing::Own,
            CreateArtifact { .. } | Publish { .. } | ReviewVersion { .. } => Fencing::Own,
            ClaimArtifact { .. } | RenewArtifact { .. } | ReleaseArtifact { .. } => Fencing::Own,
            Composing { .. } | CreateRoom { .. } | Join { .. } | Invite { .. } => Fencing::None,
            SetRole { .. } | Reseat { .. } | Settings { .. } | Close { .. } => Fencing::None,
            RevokeInvite { .. } => Fencing::None,
        }
    }

    /// Whether a room with speaking turns allows this only to the holder of the floor.
    pub fn is_speech(&self) -> bool {
        self.fencing() == Fencing::Speech
    }

    /// Whether it carries `X-GRP-Expected-Room-Revision`.
    pub fn is_room_fenced(&self) -> bool {
        matches!(self.fencing(), Fencing::Speech | Fencing::Room)
    }

    /// Names the one thing that it sets, so that a later write to the same makes it moot.
    /// `None` if it makes something new, and sending it again could make a second.
    pub fn slot(&self) -> Option<String> {
        use Write::*;
        let within = match self {
            Discuss { .. } | Ask { .. } | Propose { .. } | StartAction(_) => return None,
            CreateArtifact { .. } | Note { .. } | Invite { .. } | CreateRoom { .. } => return None,
            Reseat { .. } => return None,
            Choose { decision, .. } | Abstain { decision, .. } => {
                return Some(format!("ballot {decision}"));
            }
            StartChoosing { decision_id } => decision_id.to_string(),
            Review { artifact_revision_id, .. } => artifact_revision_id.to_string(),
            Turn { operation, request_id, .. } => match operation {
                TurnOperation::Request => format!("Request {request_id}"),
                TurnOperation::Renew => format!("Renew {request_id}"),
                TurnOperation::Release => format!("Release {request_id}"),
            },
            Settings { settings } => {
                settings.as_object().into_iter().flat_map(|it| it.keys().cloned()).collect()
            }
            CancelDecision { .. } | Write::Step { .. } | RenewAction { .. } => String::new(),
            RequestReview { .. } | Publish { .. } | ReviewVersion { .. } => String::new(),
            ClaimArtifact { .. } | RenewArtifact { .. } | ReleaseArtifact { .. } => String::new(),
            Composing { .. } | Join { .. } | SetRole { .. } | Close { .. } => String::new(),
            RevokeInvite { .. } => String::new(),
        };
        Some(format!("{} {within}", self.spelt_route()))
    }

    /// Such as `(POST, ["actions", "ID"])`. Stored marks hold hashes of this spelling.
    pub fn spelt_route(&self) -> String {
        let (method, below) = self.route();
        let segments: Vec<_> = below.iter().map(|segment| format!("\"{segment}\"")).collect();
        format!("({method}, [{}])", segments.join(", "))
    }

    /// The method, and the path segments below the room. `CreateRoom` is below `/api/rooms`.
    pub fn route(&self) -> (Method, Vec<String>) {
        macro_rules! at {
            ($method:ident $(, $segment:expr)*) => {
                (Method::$method, vec![$($segment.to_string()),*])
            };
        }
        match self {
            Self::Discuss { .. } => at!(POST, "discuss"),
            Self::Ask { .. } => at!(POST, "ask"),
            Self::Propose { .. } => at!(POST, "options"),
            Self::StartChoosing { .. } => at!(POST, "start-choosing"),
            Self::Choose { .. } => at!(POST, "choose"),
            Self::Abstain { .. } => at!(POST, "abstain"),
            Self::CancelDecision { decision, .. } => at!(POST, "decisions", decision, "cancel"),
            Self::StartAction(_) => at!(POST, "actions"),
            Self::Step { action, step, .. } => at!(POST, "actions", action, step.segment()),
            Self::RenewAction { action, .. } => at!(PUT, "actions", action, "claim"),
            Self::RequestReview { action, .. } => at!(POST, "actions", action, "request-review"),
            Self::Review { action, .. } => at!(PUT, "actions", action, "review"),
            Self::Note { action, .. } => at!(POST, "actions", action, "review-notes"),
            Self::CreateArtifact { .. } => at!(POST, "artifacts"),
            Self::Publish { artifact, .. } => at!(POST, "artifacts", artifact, "revisions"),
            Self::ClaimArtifact { artifact, .. } => at!(POST, "artifacts", artifact, "claim"),
            Self::RenewArtifact { artifact, .. } => at!(PUT, "artifacts", artifact, "claim"),
            Self::ReleaseArtifact { artifact, .. } => at!(DELETE, "artifacts", artifact, "claim"),
            Self::ReviewVersion { artifact, version, .. } => {
                at!(PUT, "artifacts", artifact, "revisions", version, "review")
            }
            Self::Turn { .. } => at!(POST, "turns"),
            Self::Composing { .. } => at!(POST, "composing"),
            Self::CreateRoom { .. } => at!(POST),
            Self::Join { .. } => at!(POST, "join"),
            Self::Invite { .. } => at!(POST, "invites"),
            Self::RevokeInvite { code } => at!(DELETE, "invites", code),
            Self::SetRole { participant, .. } => at!(PATCH, "members", participant),
            Self::Reseat { participant } => at!(POST, "members", participant, "reseat"),
            Self::Settings { .. } => at!(PATCH, "settings"),
            Self::Close { .. } => at!(POST, "close"),
        }
    }

    pub fn body(&self) -> Value {
        let mut body = serde_json::to_value(self).expect("every map in a write has string keys");
        if let Value::Object(fields) = &mut body {
            fields.retain(|_, value| !value.is_null());
        }
        body
    }
}

impl Step {
    fn segment(&self) -> &'static str {
        match self {
            Self::Claim {} => "claim",
            Self::HandTo { .. } | Self::Offer { .. } => "handoff",
            Self::TakeOver { .. } => "takeover",
            Self::Complete { .. } | Self::ProposeCompletion { .. } => "complete",
            Self::Fail { .. } => "fail",
            Self::Cancel {} => "cancel",
            Self::Resume { .. } => "resume",
        }
    }
}
