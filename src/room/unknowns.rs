//! What could not be found out about a room.

use super::{Room, Want};
use crate::{protocol::*, text};

impl Room {
    /// A sentence for each way in which this account may be incomplete.
    pub fn unknowns(&self) -> Vec<String> {
        let unreadable = self.unreadable_actions
            + self.unreadable_artifacts
            + self.unreadable_decisions
            + self.history.unreadable;
        let general = [
            self.may_lack_work()
                .then(|| "Finished work may be missing: no host lists it.".to_owned()),
            (self.actions_at_cap || self.artifacts_at_cap).then(|| {
                format!(
                    "The host lists {} actions or artifacts at most, and the list is full.",
                    limit::WORKING_SET
                )
            }),
            self.history.trimmed.then(|| "The oldest work events were left out.".to_owned()),
            Some(self.history.shortfall()).filter(|count| *count > 0).map(|count| {
                format!(
                    "The host counts {} that it did not deliver.",
                    text::count(count, "message")
                )
            }),
            (unreadable > 0).then(|| {
                format!("{} from the host could not be read.", text::count(unreadable, "item"))
            }),
        ];
        let unknown = self.actions.values().filter(|work| work.is_unknown());
        let endings =
            unknown.map(|work| format!("How \"{}\" ended is not known.", work.action.title));
        let failures = self
            .failures
            .iter()
            .map(|(want, why)| format!("Could not read {}: {why}", self.wanted(want)));
        general.into_iter().flatten().chain(endings).chain(failures).collect()
    }

    fn wanted(&self, want: &Want) -> String {
        match want {
            Want::Version(id, Pick::Number(number)) => {
                format!("v{number} of {}", self.artifact_name(id))
            }
            Want::Version(id, Pick::Id(_)) => format!("a version of {}", self.artifact_name(id)),
            Want::Rounds(id) => format!("the reviews of \"{}\"", self.action_title(id)),
            Want::Action(id) => self.action_title(id),
            Want::Artifact(id) => self.artifact_name(id),
            Want::Discovery => "the host's discovery document".to_owned(),
            Want::Snapshot | Want::Full => "the members and settings".to_owned(),
            Want::Backfill | Want::Events | Want::Repair => "the history".to_owned(),
            Want::Decisions | Want::Receipts => "the decisions".to_owned(),
        }
    }
}
