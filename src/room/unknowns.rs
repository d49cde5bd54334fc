//! What could not be found out about a room.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{LinkState, Room, Want};
use crate::{protocol::*, text};

/// What a room lacks of its past.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Missing {
    Everything,
    Messages,
    Work,
    /// No read would bring it.
    LostWork,
}

impl Room {
    /// Why something that needs the reader could be out of sight. No all-clear is given meanwhile.
    pub fn partial_view(&self, now: Timestamp) -> Option<String> {
        let unreadable = self.unreadable_actions + self.unreadable_decisions;
        Some(match self.link_state(now) {
            LinkState::Concluded => return None,
            LinkState::Connecting | LinkState::Unreachable => {
                "the room has not been read".to_owned()
            }
            LinkState::Stale { .. } => "the room has not been read lately".to_owned(),
            _ if self.may_lack_open_work() => format!(
                "the host lists {} open actions at most, and there may be more",
                limit::WORKING_SET
            ),
            _ if unreadable > 0 => {
                format!("{} from the host could not be read", text::count(unreadable, "item"))
            }
            _ if !self.leads.decisions_read || self.failures.contains_key(&Want::Decisions) => {
                "the decisions have not been read".to_owned()
            }
            _ => return None,
        })
    }

    /// The host's list is full, and the history has not led to every action beyond it.
    pub fn may_lack_open_work(&self) -> bool {
        self.actions_at_cap
            && (self.history.backfilled.is_some()
                || self.history.unreadable > 0
                || self.leads.missed_action
                || !self.leads.gaps.is_empty()
                || !self.is_swept()
                || self.unsure_actions().next().is_some())
    }

    /// Whether the host has messages that have not been read. Those left on disk have been.
    pub fn has_unfetched_messages(&self) -> bool {
        self.history.backfilled.is_some() || self.history.shortfall() > 0
    }

    /// The same, for actions and their reviews.
    pub fn has_unfetched_work(&self) -> bool {
        let leads = &self.leads;
        let is_due = |want: &Want| matches!(want, Want::Rounds(_) | Want::Action(_));
        self.has_work() && (leads.may_have_missed_work() || leads.due.keys().any(is_due))
    }

    /// The gravest thing, if there are several.
    pub fn missing(&self) -> Option<Missing> {
        if !self.is_loaded() {
            Some(Missing::Everything)
        } else if self.has_unfetched_messages() {
            Some(Missing::Messages)
        } else if self.has_work() && (self.leads.missed_action || self.leads.trimmed) {
            Some(Missing::LostWork)
        } else {
            self.has_unfetched_work().then_some(Missing::Work)
        }
    }

    /// A sentence for each thing that the host has, and that is known not to be here.
    pub fn lacks(&self) -> Vec<String> {
        let unreadable = self.unreadable_actions
            + self.unreadable_artifacts
            + self.unreadable_decisions
            + self.history.unreadable;
        let shortfall = self.history.shortfall();
        let lacks = [
            (shortfall > 0).then(|| {
                let messages = text::count(shortfall, "message");
                format!("The host counts {messages} that it did not deliver.")
            }),
            (unreadable > 0).then(|| {
                format!("{} from the host could not be read.", text::count(unreadable, "item"))
            }),
            (self.may_lack_open_work() || (self.artifacts_at_cap && self.may_lack_work())).then(
                || {
                    format!(
                        "The host lists {} actions or artifacts at most, and the list is full.",
                        limit::WORKING_SET
                    )
                },
            ),
        ];
        let work = self.failures.keys().filter(|want| want.is_of_work());
        lacks.into_iter().flatten().chain(work.filter_map(|want| self.failure_of(want))).collect()
    }

    /// A sentence for each way in which this account may be incomplete.
    pub fn unknowns(&self) -> Vec<String> {
        let rewrite = self.history.rewrite;
        let general = [
            rewrite.map(|it| format!("{it} That was noticed at {}.", it.at.strftime("%F %T UTC"))),
            self.may_lack_work()
                .then(|| "Finished work may be missing: no host lists it.".to_owned()),
            self.history.trimmed.then(|| "The oldest work events were left out.".to_owned()),
        ];
        let unknown = self.actions.values().filter(|known| known.is_unknown());
        let endings =
            unknown.map(|known| format!("How \"{}\" ended is not known.", known.action.title));
        let failures = self
            .failures
            .keys()
            .filter(|want| !want.is_of_work())
            .filter_map(|want| self.failure_of(want));
        general.into_iter().flatten().chain(self.lacks()).chain(endings).chain(failures).collect()
    }

    /// What could not be read, and why.
    pub fn failure_of(&self, want: &Want) -> Option<String> {
        Some(format!("Could not read {}: {}", self.wanted(want), self.failures.get(want)?))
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
            Want::Snapshot | Want::Full | Want::Config => "the members and settings".to_owned(),
            Want::Backfill | Want::Events | Want::Landmark | Want::Repair => {
                "the history".to_owned()
            }
            Want::Calls => "the call log".to_owned(),
            Want::Decisions | Want::Receipts => "the decisions".to_owned(),
        }
    }
}
