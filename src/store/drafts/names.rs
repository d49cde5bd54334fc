//! What a draft and its fields are stored under. These names are in users' files, so they never
//! change, whatever the screen calls them.

use serde::{Deserialize, Serialize};

use crate::protocol::*;

/// The form that a draft belongs to, with what that form is about.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    Say,
    Nudge(Option<ParticipantId>),
    CreateRoom,
    Invite,
    /// By the setting's name on the wire.
    Setting(String),
    Role,
    CloseRoom,
    Seek,
    StartAction,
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
    /// What a ballot gives to the option of this number, from 1.
    Weight(usize),
}
