//! The actions of a room, listed by the host or found by their ids.

use std::{collections::HashSet, sync::Arc};

use serde::{Deserialize, Serialize};

use super::{Room, Want};
use crate::protocol::*;

/// Finished actions kept; the oldest go first.
pub(super) const FINISHED_LIMIT: usize = 5_000;
const TRIM_BATCH: usize = 256;

#[derive(Clone, Debug)]
pub struct KnownAction {
    pub action: Action,
    pub listing: Listing,
    pub successor: Option<Successor>,
    pub reviews: Option<Arc<ReviewHistory>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Listing {
    /// In the last room read.
    Listed,
    /// It left the list, which says nothing of how it ended.
    Left,
    /// Not listed, but read by its id.
    ReadById,
}

impl KnownAction {
    /// Whether `action` is only the last that was heard of it.
    pub fn is_unknown(&self) -> bool {
        self.listing == Listing::Left && !self.action.status.is_finished()
    }

    pub fn is_open(&self) -> bool {
        !self.is_unknown() && !self.action.status.is_finished()
    }

    /// Its state in a word or two.
    pub fn state(&self) -> String {
        match &self.action.status {
            _ if self.is_unknown() => "not known".to_owned(),
            ActionStatus::Open | ActionStatus::InProgress if self.action.available => {
                "on offer".to_owned()
            }
            ActionStatus::AwaitingCompletion => "awaiting consent".to_owned(),
            status => status.as_str().replace('_', " "),
        }
    }
}

impl Room {
    pub fn action(&self, id: &ActionId) -> Option<&Action> {
        self.actions.get(id).map(|work| &work.action)
    }

    pub fn action_title(&self, id: &ActionId) -> String {
        self.action(id)
            .map_or_else(|| format!("action {}", id.short()), |action| action.title.clone())
    }

    /// The unfinished action that an artifact is attached to.
    pub fn action_on(&self, artifact: &ArtifactId) -> Option<&Action> {
        self.open_actions().find(|action| action.target_artifact_id.as_ref() == Some(artifact))
    }

    /// Without `left`, `listed` is the whole list.
    pub(super) fn list_actions(&mut self, listed: Vec<Action>, left: Option<Vec<ActionId>>) {
        let left = left.unwrap_or_else(|| {
            let ids: HashSet<_> = listed.iter().map(|action| &action.id).collect();
            let gone = |it: &&Arc<KnownAction>| {
                it.listing == Listing::Listed && !ids.contains(&it.action.id)
            };
            self.actions.values().filter(gone).map(|it| it.action.id.clone()).collect()
        });
        for id in left {
            if let Some(known) = self.actions.get_mut(&id) {
                Arc::make_mut(known).listing = Listing::Left;
                self.work_changes();
                self.suspect_action(id, false, self.leads.now.clone());
            }
        }
        for action in listed {
            let id = action.id.clone();
            let known = self.action(&action.id);
            let moved = known.is_none_or(|known| known.revision != action.revision);
            self.keep_action(action, Listing::Listed);
            if moved {
                self.leads.due.remove(&Want::Action(id.clone()));
                self.suspect_action(id, false, self.leads.now.clone());
            }
        }
    }

    /// Takes an action from a side read. Counters have no order, so while the action is listed
    /// the room reads alone speak for it.
    pub(super) fn find_action(&mut self, action: Action) -> Option<&mut KnownAction> {
        let id = action.id.clone();
        match self.actions.get(&id) {
            Some(work) if work.listing == Listing::Listed || work.action.status.is_finished() => {}
            _ => self.keep_action(action, Listing::ReadById),
        }
        self.work_changes();
        self.actions.get_mut(&id).map(Arc::make_mut)
    }

    pub(super) fn keep_action(&mut self, action: Action, listing: Listing) {
        let known = self.actions.get(&action.id);
        if known.is_some_and(|work| work.action == action && work.listing == listing) {
            return;
        }
        let (successor, reviews) =
            known.map(|work| (work.successor.clone(), work.reviews.clone())).unwrap_or_default();
        self.journal.note_action(&action, known.map(|known| &known.action));
        self.follow_action(&action);
        self.actions.insert(
            action.id.clone(),
            Arc::new(KnownAction { action, listing, successor, reviews }),
        );
        self.work_changes();
        if !self.keeps_all && self.actions.len().is_multiple_of(TRIM_BATCH) {
            self.trim_actions();
        }
    }

    fn trim_actions(&mut self) {
        if self.actions.len() <= FINISHED_LIMIT {
            return;
        }
        let all = self.actions_in_order().into_iter().map(|known| &known.action);
        let oldest = all.filter(|action| action.status.is_finished()).skip(FINISHED_LIMIT);
        for id in oldest.map(|action| action.id.clone()).collect::<Vec<_>>() {
            self.actions.remove(&id);
            self.leads.trimmed = true;
        }
        self.work_changes();
    }

    /// Whether there may be finished work that is not here. No host lists it, so this is false
    /// only when every action was seen to start.
    pub fn may_lack_work(&self) -> bool {
        self.has_work() && (!self.history.is_whole() || self.leads.may_have_missed_work())
    }

    /// Whether finished work has been let go, to bound memory.
    pub fn is_trimmed(&self) -> bool {
        self.leads.trimmed
    }
}
