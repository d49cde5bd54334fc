//! The actions of a room, listed by the host or found by their ids.

use std::sync::Arc;

use super::Room;
use crate::protocol::*;

/// Finished actions kept; the oldest go first.
pub(super) const FINISHED_LIMIT: usize = 500;

#[derive(Clone, Debug)]
pub struct KnownAction {
    pub action: Action,
    pub listing: Listing,
    pub successor: Option<Successor>,
    pub reviews: Option<Arc<ReviewHistory>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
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

    /// The actions that the host says are unfinished.
    pub fn open_actions(&self) -> impl Iterator<Item = &Action> {
        self.actions.values().filter(|work| work.is_open()).map(|work| &work.action)
    }

    /// Unfinished work oldest first, then finished work newest first.
    pub fn actions_in_order(&self) -> Vec<&KnownAction> {
        let mut all: Vec<&KnownAction> = self.actions.values().map(Arc::as_ref).collect();
        all.sort_by_key(|work| {
            let Action { status, created_at, completed_at, updated_at, .. } = &work.action;
            let ended = completed_at.unwrap_or(*updated_at);
            (status.is_finished().then_some(std::cmp::Reverse(ended)), *created_at)
        });
        all
    }

    /// The latest action that follows on from this one.
    pub fn successor_of(&self, id: &ActionId) -> Option<&ActionId> {
        let known = self.actions.values().map(|work| &work.action);
        let follows = known.filter(|action| action.supersedes_action_id.as_ref() == Some(id));
        let named = || Some(&self.actions.get(id)?.successor.as_ref()?.action_id);
        follows.max_by_key(|action| action.created_at).map(|action| &action.id).or_else(named)
    }

    /// The unfinished action that an artifact is attached to.
    pub fn action_on(&self, artifact: &ArtifactId) -> Option<&Action> {
        self.open_actions().find(|action| action.target_artifact_id.as_ref() == Some(artifact))
    }

    pub(super) fn list_actions(&mut self, listed: Vec<Action>) {
        for (id, work) in &mut self.actions {
            if work.listing == Listing::Listed && !listed.iter().any(|action| action.id == *id) {
                Arc::make_mut(work).listing = Listing::Left;
            }
        }
        for action in listed {
            self.keep_action(action, Listing::Listed);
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
        self.actions.get_mut(&id).map(Arc::make_mut)
    }

    pub(super) fn keep_action(&mut self, action: Action, listing: Listing) {
        let known = self.actions.get(&action.id);
        if known.is_some_and(|work| work.action == action && work.listing == listing) {
            return;
        }
        let (successor, reviews) =
            known.map(|work| (work.successor.clone(), work.reviews.clone())).unwrap_or_default();
        self.leads.follow_action(&action, &self.people);
        self.journal.note_action(&action);
        self.actions.insert(
            action.id.clone(),
            Arc::new(KnownAction { action, listing, successor, reviews }),
        );
        if self.actions.len() > FINISHED_LIMIT + limit::WORKING_SET {
            let finished = self.actions.values().filter(|work| work.action.status.is_finished());
            if let Some(oldest) = finished.min_by_key(|work| work.action.updated_at).cloned() {
                self.actions.remove(&oldest.action.id);
                self.leads.forget(&oldest.action.id);
            }
        }
    }

    /// Whether there may be finished work that is not here. No host lists it, so this is false
    /// only when every action was seen to start.
    pub fn may_lack_work(&self) -> bool {
        self.has_work() && (!self.history.is_whole() || self.leads.may_have_missed())
    }
}
