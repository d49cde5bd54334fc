//! What a draft and its fields are stored under. These names are in users' files, so they never
//! change, whatever the screen calls them.

use serde::{Deserialize, Serialize};

use crate::{protocol::*, threads::ThreadId};

/// The form that a draft belongs to, with what that form is about.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    Say,
    /// A message that answers the member of this name.
    Answer(String),
    StopAndTell(ParticipantId),
    Nudge(Option<ParticipantId>),
    CreateRoom,
    Invite,
    /// By the setting's name on the wire.
    Setting(String),
    Role,
    CloseRoom,
    Seek,
    StartAction,
    Delegate,
    Amend(ActionId),
    HandOff(ActionId),
    TakeOver(ActionId),
    OverrideLease(ActionId),
    Complete(ActionId),
    Fail(ActionId),
    Resume(ActionId),
    Ask,
    Propose(DecisionNumber),
    CancelDecision(DecisionNumber),
    Abstain(DecisionNumber),
    Ballot {
        decision: DecisionNumber,
        /// The number of the option that was being read, from 1.
        begun_at: Option<usize>,
    },
    CreateArtifact(Option<ActionId>),
    Publish(ArtifactId),
    Response(VersionId),
    /// A finished comment, which waits to be sent with the response.
    LineComment(VersionId),
    UnfinishedComment {
        version: VersionId,
        /// As a review cites it, such as `v2 lines 3-4`.
        place: String,
        is_suggestion: bool,
    },
    /// New words for a comment that has not been sent.
    EditedComment {
        version: VersionId,
        comment: ThreadId,
    },
    Correction(ReviewId),
}

/// A field of a form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FieldId {
    About,
    Agents,
    Artifact,
    /// The version that a new one was begun from. It is not shown.
    BegunFrom,
    Choice,
    ChooseFor,
    CollectFor,
    Comment,
    Commit,
    Completion,
    Context,
    Correction,
    Deadline,
    Description,
    File,
    Holder,
    Host,
    Kind,
    Member,
    Members,
    Message,
    Mode,
    MyName,
    Name,
    Note,
    Option,
    Options,
    PassesBy,
    Path,
    Question,
    Rationale,
    Reason,
    Replacement,
    Repository,
    Response,
    Result,
    Role,
    Sha256,
    Stance,
    Statement,
    Text,
    Title,
    To,
    Turns,
    Value,
    Verdict,
    DoneWhen,
    What,
    /// What a ballot gives to one option.
    #[serde(untagged)]
    Weight(OptionNumber),
}

/// From 1. It is stored as `option_1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct OptionNumber(pub usize);

impl From<OptionNumber> for String {
    fn from(OptionNumber(number): OptionNumber) -> Self {
        format!("option_{number}")
    }
}

impl TryFrom<String> for OptionNumber {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        let number = name.strip_prefix("option_").and_then(|number| number.parse().ok());
        number.map(Self).ok_or("no field has that name")
    }
}
