//! The names in a draft of format 1, which were the words on screen at the time.

use super::{FieldId, Purpose};
use crate::protocol::*;

impl Purpose {
    pub fn of_format_1(key: &str) -> Option<Self> {
        let (form, about) = key.split_once('/').unwrap_or((key, ""));
        let action = ActionId::new(about);
        let decision = |text: &str| text.parse().ok().map(DecisionNumber);
        let named = Some(about).filter(|about| !about.is_empty());
        Some(match form {
            "say" | "stray" => Self::Say,
            "nudge" => Self::Nudge(named.map(ParticipantId::new)),
            "create-room" => Self::CreateRoom,
            "invite" => Self::Invite,
            "setting" => Self::Setting(about.to_owned()),
            "role" => Self::Role,
            "close" => Self::CloseRoom,
            "seek" => Self::Seek,
            "start" => Self::StartAction,
            "amend" => Self::Amend(action),
            "Hand off" => Self::HandOff(action),
            "Take over" => Self::TakeOver(action),
            "Override the lease on" => Self::OverrideLease(action),
            "Complete" | "Report on" | "Propose completing" => Self::Complete(action),
            "Fail" => Self::Fail(action),
            "Resume" => Self::Resume(action),
            "ask" => Self::Ask,
            "propose" => Self::Propose(decision(about)?),
            "cancel" => Self::CancelDecision(decision(about)?),
            "abstain" => Self::Abstain(decision(about)?),
            "choose" => {
                let (number, option) = about.split_once('/').unwrap_or((about, ""));
                Self::Ballot { decision: decision(number)?, begun_at: option.parse().ok() }
            }
            "create" => Self::CreateArtifact(named.map(ActionId::new)),
            "publish" => Self::Publish(ArtifactId::new(about)),
            "review" => review(about),
            "correction" => Self::Correction(ReviewId::new(about)),
            _ => return None,
        })
    }
}

fn review(about: &str) -> Purpose {
    match about.split_once('/') {
        None => Purpose::Response(VersionId::new(about)),
        Some((version, "comments")) => Purpose::LineComment(VersionId::new(version)),
        Some((version, place)) => {
            let suggested = place.strip_prefix("suggestion on ");
            Purpose::UnfinishedComment {
                version: VersionId::new(version),
                place: suggested.unwrap_or(place).to_owned(),
                is_suggestion: suggested.is_some(),
            }
        }
    }
}

impl FieldId {
    pub fn of_format_1(label: &str) -> Option<Self> {
        Some(match label {
            "About" => Self::About,
            "Agents" => Self::Agents,
            "Artifact" => Self::Artifact,
            "(base)" => Self::BegunFrom,
            "Choice" => Self::Choice,
            "Choose for" => Self::ChooseFor,
            "Collect options for" => Self::CollectFor,
            "Comment" => Self::Comment,
            "Commit" => Self::Commit,
            "Completes when" => Self::Completion,
            "Context" => Self::Context,
            "Correction" => Self::Correction,
            "Deadline" => Self::Deadline,
            "Description" => Self::Description,
            "File" => Self::File,
            "Holder" => Self::Holder,
            "Host" => Self::Host,
            "Kind" => Self::Kind,
            "Member" => Self::Member,
            "Members" => Self::Members,
            "Message" => Self::Message,
            "Mode" => Self::Mode,
            "Your name" => Self::MyName,
            "Name" => Self::Name,
            "Note" => Self::Note,
            "Option" => Self::Option,
            "Options" => Self::Options,
            "Passes by" => Self::PassesBy,
            "Path" => Self::Path,
            "Question" => Self::Question,
            "Rationale" => Self::Rationale,
            "Reason" => Self::Reason,
            "Replace with" => Self::Replacement,
            "Repository" => Self::Repository,
            "Response" => Self::Response,
            "Result" => Self::Result,
            "Role" => Self::Role,
            "SHA-256" => Self::Sha256,
            "Stance" => Self::Stance,
            "Statement" => Self::Statement,
            "Text" => Self::Text,
            "Title" => Self::Title,
            "To" => Self::To,
            "Speaking turns" => Self::Turns,
            "Value" => Self::Value,
            "Verdict" => Self::Verdict,
            option => Self::Weight(option.split_once(". ")?.0.parse().ok()?),
        })
    }
}
