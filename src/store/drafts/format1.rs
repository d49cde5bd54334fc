//! Drafts of format 1, which named each form, field and option by its words on screen at the time.

use std::{collections::BTreeMap, path::Path};

use anyhow::Context;
use serde::{Deserialize, Serialize};

use super::{Draft, FieldId, OptionNumber, Purpose, id_of};
use crate::{
    protocol::*,
    store::{Store, files},
    writes::Mark,
};

/// Where a draft of 0.1.0 holds the idempotency key and the digest of its unanswered write.
const INLINE_MARK: &str = "(unanswered)";

#[derive(Serialize, Deserialize)]
struct OldDraft {
    key: String,
    fields: BTreeMap<String, String>,
    #[serde(default)]
    shared: bool,
}

impl Store {
    /// The file stays in its format until the draft is next saved. A mark in it goes into `marks`.
    pub(super) fn read_format_1(
        &self,
        address: &Address,
        path: &Path,
        marks: &mut Vec<Mark>,
    ) -> anyhow::Result<Option<Draft>> {
        let old = files::load::<OldDraft>(path)?;
        // These hold no words, and are read as progress instead.
        let Some(mut old) = old.filter(|old| !old.key.starts_with("progress/")) else {
            return Ok(None);
        };
        marks.extend(self.move_mark_out(address, path, &mut old));
        let unknown = || format!("{} is a draft of no form that roomwatch knows", path.display());
        let purpose = Purpose::of_format_1(&old.key).with_context(unknown)?;
        let mut fields = BTreeMap::new();
        for (label, text) in old.fields {
            let field = FieldId::of_format_1(&label).with_context(unknown)?;
            fields.insert(field, option_id(field, &text).map_or(text, str::to_owned));
        }
        Ok(Some(Draft { id: id_of(path), purpose, fields, shared: old.shared }))
    }

    fn move_mark_out(&self, address: &Address, path: &Path, old: &mut OldDraft) -> Option<Mark> {
        let inline = old.fields.remove(INLINE_MARK)?;
        let (key, digest) = inline.split_once(' ')?;
        let mark = Mark {
            key: IdempotencyKey::new(key),
            digest: Sha256::new(digest),
            slot: None,
            drafts: vec![id_of(path)],
        };
        // If either fails, the file is as it was, and this is done again next time.
        _ = files::save(&self.mark_path(address, &mark.key), &mark)
            .and_then(|()| files::save(path, old));
        Some(mark)
    }
}

fn option_id(field: FieldId, words: &str) -> Option<&'static str> {
    match (field, words) {
        (FieldId::To, "the group") => Some("(group)"),
        (FieldId::Completion, "the group agrees") => Some("group"),
        (FieldId::PassesBy, "everyone accepting") => Some("agreement"),
        (FieldId::Kind, "git reference") => Some("external"),
        (FieldId::Verdict, "request changes") => Some("changes_requested"),
        _ => None,
    }
}

impl Purpose {
    fn of_format_1(key: &str) -> Option<Self> {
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
            "review" => review(about)?,
            "correction" => Self::Correction(ReviewId::new(about)),
            _ => return None,
        })
    }
}

fn review(about: &str) -> Option<Purpose> {
    let (version, part) = about.split_once('/').unwrap_or((about, ""));
    let version = VersionId::new(version);
    if let Some(id) = part.trim_start_matches("comments/").strip_prefix("editing ") {
        let comment = serde_json::from_value(u64::from_str_radix(id, 16).ok()?.into()).ok()?;
        return Some(Purpose::EditedComment { version, comment });
    }
    Some(match part {
        "" => Purpose::Response(version),
        "comments" => Purpose::LineComment(version),
        place => {
            let suggested = place.strip_prefix("suggestion on ");
            Purpose::UnfinishedComment {
                version,
                place: suggested.unwrap_or(place).to_owned(),
                is_suggestion: suggested.is_some(),
            }
        }
    })
}

impl FieldId {
    fn of_format_1(label: &str) -> Option<Self> {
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
            option => Self::Weight(OptionNumber(option.split_once(". ")?.0.parse().ok()?)),
        })
    }
}
