//! A room to and from the form in which its state is stored.

pub(super) mod format;
mod parts;

use std::{collections::HashSet, sync::Arc};

pub use self::format::SavedState;
use super::{KnownAction, KnownArtifact, KnownDecision, Link, Listing, Room, Want};
use crate::protocol::*;

/// The newest holdings and grants, which is all that a stall rule looks at.
const BRIEF_JOURNAL: usize = 50;

impl Room {
    /// Everything but the content of versions, which is kept apart.
    pub fn saved_state(&self) -> SavedState {
        SavedState {
            last_read: self.link.last_read,
            support: self.support.clone(),
            about: self.about.clone(),
            concluded: self.concluded,
            phased: self.phased,
            lists_work: self.lists_work,
            revision: self.revision.clone(),
            config: self.config.clone(),
            created_at: self.created_at,
            people: self.people.as_ref().into(),
            history: (&self.history).into(),
            actions: self.actions.values().map(|it| it.as_ref().into()).collect(),
            artifacts: self.artifacts.values().map(|it| it.as_ref().into()).collect(),
            results: self.results.clone(),
            decisions: self.decisions.values().map(|it| it.as_ref().into()).collect(),
            turn: self.turn.clone(),
            journal: (&self.journal).into(),
            unreadable: (
                self.unreadable_actions,
                self.unreadable_artifacts,
                self.unreadable_decisions,
            ),
            at_cap: (self.actions_at_cap, self.artifacts_at_cap),
            leads: (&self.leads).into(),
        }
    }

    /// What a first frame and a room off screen need: the open work and the last entries. The rest
    /// counts as shelved.
    pub fn saved_brief(&self) -> SavedState {
        let mut brief = self.clone();
        brief.history.shelve();
        brief.journal.keep_last(BRIEF_JOURNAL);
        let is_current =
            |it: &KnownAction| it.listing == Listing::Listed || !it.action.status.is_finished();
        brief.actions = self.actions.clone().into_iter().filter(|(_, it)| is_current(it)).collect();
        let attached: HashSet<_> =
            brief.actions.values().filter_map(|it| it.action.target_artifact_id.clone()).collect();
        let artifacts = self.artifacts.clone().into_iter();
        brief.artifacts = artifacts.filter(|(id, it)| it.listed || attached.contains(id)).collect();
        brief.saved_state()
    }

    /// Only roomwatch's own host has an entry for every change to an artifact that it does not list.
    pub fn hears_of_every_artifact(&self) -> bool {
        self.support.as_ref().is_some_and(Support::has_slim_reads)
    }

    /// The artifacts of results that have not been read, or were left on the shelf.
    pub fn lacking_approved_artifacts(&self) -> Vec<ArtifactId> {
        let approved = self.results.iter().map(|result| &result.artifact_id);
        approved.filter(|id| !self.artifacts.contains_key(*id)).cloned().collect()
    }

    /// Takes those of them that are sure to be current from the whole saved room.
    pub fn take_approved_artifacts(&mut self, whole: &Self) {
        if !self.hears_of_every_artifact() || whole.history.cursor != self.history.cursor {
            return;
        }
        for AuthoritativeResult { artifact_id: id, .. } in self.results.iter() {
            let is_current = !whole.is_due(&Want::Artifact(id.clone()));
            if let Some(known) = whole.artifacts.get(id).filter(|_| is_current) {
                self.artifacts.entry(id.clone()).or_insert_with(|| known.clone());
            }
        }
        self.work_changes();
    }

    /// This room, of which nothing is known yet, as it stood.
    pub fn restored(self, saved: SavedState) -> Self {
        let fence = Fence {
            revision: saved.revision.clone(),
            observation: None,
            repairs: saved.history.repaired_after.len(),
        };
        let actions = saved.actions.into_iter().map(KnownAction::from);
        let artifacts = saved.artifacts.into_iter().map(KnownArtifact::from);
        let decisions = saved.decisions.into_iter().map(KnownDecision::from);
        let (unreadable_actions, unreadable_artifacts, unreadable_decisions) = saved.unreadable;
        let (actions_at_cap, artifacts_at_cap) = saved.at_cap;
        Self {
            link: Link { last_read: saved.last_read, ..Link::default() },
            support: saved.support,
            about: saved.about,
            concluded: saved.concluded,
            phased: saved.phased,
            lists_work: saved.lists_work,
            revision: saved.revision,
            offered_fence: fence.clone(),
            fence,
            config: saved.config,
            created_at: saved.created_at,
            people: Arc::new(saved.people.into()),
            history: saved.history.into(),
            actions: actions.map(|it| (it.action.id.clone(), Arc::new(it))).collect(),
            artifacts: artifacts.map(|it| (it.artifact.id.clone(), Arc::new(it))).collect(),
            results: saved.results,
            decisions: decisions.map(|it| (it.decision.seq, Arc::new(it))).collect(),
            turn: saved.turn,
            journal: saved.journal.into(),
            unreadable_actions,
            unreadable_artifacts,
            unreadable_decisions,
            actions_at_cap,
            artifacts_at_cap,
            leads: saved.leads.into(),
            ..self
        }
    }
}
