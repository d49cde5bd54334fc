//! Work events and results, put into words.

use serde_json::Value;

use super::Room;
use crate::protocol::*;

/// The kind of entry that stands for a run of bare events, with a count for each of their kinds.
const SEVERAL: &str = "several_events";

/// An event that names nobody and nothing is worth little, so a run of them shares one line.
pub(super) fn fold_bare_events(events: Vec<Entry>) -> Vec<Entry> {
    let bare = |event: &Entry| event.who.is_none() && event.rest.is_empty();
    let runs =
        events.chunk_by(|a, b| bare(a) && bare(b) && a.seq.0.checked_add(1) == Some(b.seq.0));
    let fold = |run: &[Entry]| {
        let mut last = run.last()?.clone();
        if run.len() > 1 {
            last.kind = SEVERAL.into();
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
        let deed = match &*entry.kind {
            SEVERAL => {
                let counts = entry
                    .rest
                    .iter()
                    .map(|(kind, count)| format!("{} ×{count}", kind.replace('_', " ")));
                return counts.collect::<Vec<_>>().join(", ");
            }
            "action_created" => format!("started {action}"),
            "action_claimed" => format!("took {action}"),
            "action_taken_over" => format!("took over {action}"),
            "action_handed_off" => match entry.text("to") {
                Some(to) => format!("handed {action} to {to}"),
                None if entry.rest.get("to_group") == Some(&Value::Bool(true)) => {
                    format!("offered {action} to the group")
                }
                None => format!("handed off {action}"),
            },
            "action_participant_started" => format!("began their part of {action}"),
            "action_participant_completed" => format!("reported on {action}"),
            "action_completion_proposed" => format!("proposed completing {action}"),
            "action_lease_renewed" => format!("renewed the lease on {action}"),
            "action_review_note_added" => format!("added a note to the review of {action}"),
            "artifact_claim_renewed" => format!("renewed the claim on {artifact}"),
            "room_settings_updated" => "changed the room's settings".to_owned(),
            "action_resumed" => format!("resumed {action}"),
            "action_completed" => return format!("{action} completed"),
            "action_failed" => return format!("{action} failed"),
            "action_cancelled" => format!("cancelled {action}"),
            "action_review_requested" => format!("asked for a review of {artifact}"),
            "action_review_changes_requested" => {
                return format!("{action} went back to its editor for changes");
            }
            "artifact_created" => format!("created {artifact}"),
            "artifact_claimed" => format!("claimed {artifact}"),
            "artifact_claim_released" => format!("released {artifact}"),
            "artifact_revision_published" => format!("published {artifact}"),
            "artifact_reviewed" => match text("disposition") {
                "approve" => format!("approved {artifact}"),
                "changes_requested" => format!("requested changes to {artifact}"),
                _ => format!("reviewed {artifact}"),
            },
            "decision_opened" => format!("asked: {}", text("question")),
            "decision_revised" => format!("reworded the question: {}", text("question")),
            "option_proposed" => format!("proposed: {}", text("option")),
            "choosing_started" => return "choosing began".to_owned(),
            "choice_submitted" => match (entry.rest.get("option"), entry.text("choice")) {
                (Some(Value::Number(number)), _) => format!("chose option {number}"),
                (_, Some(choice)) => format!("chose {choice}"),
                _ => "voted".to_owned(),
            },
            "abstained" => "abstained".to_owned(),
            "decision_resolved" => {
                return format!(
                    "decision ended: {} → {}",
                    text("question"),
                    entry.text("winner").unwrap_or("no winner")
                );
            }
            "joined" => format!("joined as {}", entry.text("role").unwrap_or("a member")),
            "role_updated" => format!("is now {}", text("role")),
            "invite_created" => return format!("{} was invited", text("name")),
            "room_concluded" => {
                return format!("the room concluded. {}", text("closing_statement"));
            }
            other => {
                let known = entry.action_id().map(|_| format!(" on {action}")).unwrap_or_default();
                let who = entry.who.as_ref().map(|who| format!("{who}: ")).unwrap_or_default();
                return format!("{who}{}{known}", other.replace('_', " "));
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
            Completion::Group if action.target_artifact_id.is_some() => "exact review",
            Completion::Group => "group agrees",
            Completion::All => "everyone reports",
            Completion::Other(word) => word,
        }
    }
}
