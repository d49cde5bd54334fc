//! Work events and results, put into words.

use serde_json::Value;

use super::Room;
use crate::protocol::*;

/// An event that names nobody and nothing is worth little, so a run of them shares one line,
/// with a count for each of their kinds.
pub(super) fn fold_bare_events(events: Vec<Entry>) -> Vec<Entry> {
    let bare = |event: &Entry| event.who.is_none() && event.rest.is_empty();
    let runs =
        events.chunk_by(|a, b| bare(a) && bare(b) && a.seq.0.checked_add(1) == Some(b.seq.0));
    let fold = |run: &[Entry]| {
        let mut last = run.last()?.clone();
        if run.len() > 1 {
            last.kind = EntryKind::SeveralEvents;
            for event in run {
                let count = last.rest.entry(event.kind.to_string()).or_default();
                *count = (count.as_u64().unwrap_or(0) + 1).into();
            }
        }
        Some(last)
    };
    runs.filter_map(fold).collect()
}

impl Room {
    /// One sentence for an entry that is not a message. It says only what the entry says: on a
    /// host whose events are bare, that is "someone completed an action".
    pub fn narrate(&self, entry: &Entry) -> String {
        let text = |field| entry.text(field).unwrap_or_default();
        let action = entry.action_id().map(|id| format!("\"{}\"", self.action_title(&id)));
        let action = action.unwrap_or_else(|| "an action".to_owned());
        let version = entry.text("revision_id").map(VersionId::new);
        let attached = || self.action(&entry.action_id()?)?.target_artifact_id.clone();
        let artifact = match (entry.artifact_id().or_else(attached), version) {
            (Some(id), Some(version)) => self.version_label(&id, &version),
            (Some(id), None) => self.artifact_name(&id),
            (None, _) => "an artifact".to_owned(),
        };
        let deed = match &entry.kind {
            EntryKind::SeveralEvents => {
                let counts = entry
                    .rest
                    .iter()
                    .map(|(kind, count)| format!("{} ×{count}", kind.replace('_', " ")));
                return counts.collect::<Vec<_>>().join(", ");
            }
            EntryKind::ActionCreated => format!("started {action}"),
            EntryKind::ActionClaimed => format!("took {action}"),
            EntryKind::ActionTakenOver => format!("took over {action}"),
            EntryKind::ActionHandedOff => match entry.text("to") {
                Some(to) => format!("handed {action} to {to}"),
                None if entry.rest.get("to_group") == Some(&Value::Bool(true)) => {
                    format!("offered {action} to the group")
                }
                None => format!("handed off {action}"),
            },
            EntryKind::ActionParticipantStarted => format!("began their part of {action}"),
            EntryKind::ActionParticipantCompleted => format!("reported on {action}"),
            EntryKind::ActionCompletionProposed => format!("proposed completing {action}"),
            EntryKind::ActionLeaseRenewed => format!("renewed the lease on {action}"),
            EntryKind::ActionReviewNoteAdded => format!("added a note to the review of {action}"),
            EntryKind::ArtifactClaimRenewed => format!("renewed the claim on {artifact}"),
            EntryKind::RoomSettingsUpdated => "changed the room's settings".to_owned(),
            EntryKind::ActionResumed => format!("resumed {action}"),
            EntryKind::ActionCompleted => return format!("{action} completed"),
            EntryKind::ActionFailed => return format!("{action} failed"),
            EntryKind::ActionCancelled => format!("cancelled {action}"),
            EntryKind::ActionReviewRequested => format!("asked for a review of {artifact}"),
            EntryKind::ActionReviewChangesRequested => {
                return format!("{action} went back to its editor for changes");
            }
            EntryKind::ArtifactCreated => format!("created {artifact}"),
            EntryKind::ArtifactClaimed => format!("claimed {artifact}"),
            EntryKind::ArtifactClaimReleased => format!("released {artifact}"),
            EntryKind::ArtifactRevisionPublished => format!("published {artifact}"),
            EntryKind::ArtifactReviewed => match text("disposition") {
                "approve" => format!("approved {artifact}"),
                "changes_requested" => format!("requested changes to {artifact}"),
                _ => format!("reviewed {artifact}"),
            },
            EntryKind::DecisionOpened => format!("asked: {}", text("question")),
            EntryKind::DecisionRevised => format!("reworded the question: {}", text("question")),
            EntryKind::OptionProposed => {
                format!("proposed: {}", crate::text::opening(text("option")))
            }
            EntryKind::ChoosingStarted => return "choosing began".to_owned(),
            EntryKind::ChoiceSubmitted => match (entry.rest.get("option"), entry.text("choice")) {
                (Some(Value::Number(number)), _) => format!("chose option {number}"),
                (_, Some(choice)) => format!("chose {}", crate::text::opening(choice)),
                _ => "voted".to_owned(),
            },
            EntryKind::Abstained => "abstained".to_owned(),
            EntryKind::DecisionResolved => {
                return format!(
                    "decision ended: {} → {}",
                    text("question"),
                    crate::text::opening(entry.text("winner").unwrap_or("no winner"))
                );
            }
            EntryKind::ParticipantReseated => {
                format!("ended the token of {}", text("name"))
            }
            EntryKind::Joined if entry.rest.contains_key("reseated") => {
                "is now a new process, in the same seat".to_owned()
            }
            EntryKind::Joined => format!("joined as {}", entry.text("role").unwrap_or("a member")),
            EntryKind::RoleUpdated => format!("is now {}", text("role")),
            EntryKind::InviteCreated if entry.rest.contains_key("reseated") => {
                format!("invited a new process to the seat of {}", text("name"))
            }
            EntryKind::InviteCreated => return format!("{} was invited", text("name")),
            other if other.as_str() == "invite_revoked" && !text("name").is_empty() => {
                return format!("an invite for {} was withdrawn", text("name"));
            }
            EntryKind::RoomConcluded => {
                return format!("the room concluded. {}", text("closing_statement"));
            }
            other => {
                let known = entry.action_id().map(|_| format!(" on {action}")).unwrap_or_default();
                let who = entry.who.as_ref().map(|who| format!("{who}: ")).unwrap_or_default();
                return format!("{who}{}{known}", other.as_str().replace('_', " "));
            }
        };
        let who = entry.who.as_deref().or(entry.text("from"));
        format!("{} {deed}", who.map_or_else(|| "someone".to_owned(), |who| self.author(who)))
    }

    /// A name from an entry, marked where it could be more than one person's.
    pub fn author(&self, name: &str) -> String {
        match self.people.is_ambiguous(name) {
            true => format!("{name} (ambiguous name)"),
            false => name.to_owned(),
        }
    }

    pub fn describe_result(&self, result: &ActionResult) -> String {
        match result {
            ActionResult::Text { reference } => reference.clone(),
            ActionResult::ArtifactRevision { reference, note } => {
                let label = self.version_label(&reference.artifact_id, &reference.revision_id);
                let note = note.as_ref().map(|note| format!(": {note}")).unwrap_or_default();
                format!("{label}, sha256 {}{note}", reference.sha256)
            }
            ActionResult::Other(value) => value.to_string(),
        }
    }

    /// How an action completes, in two or three words.
    pub fn completion_rule(action: &Action) -> &str {
        match &action.completion {
            Completion::Holder => "holder reports",
            Completion::Group if action.completes_by_review() => "exact review",
            Completion::Group => "group agrees",
            Completion::All => "everyone reports",
            Completion::Other(word) => word,
        }
    }
}
