//! What only watching can tell: who held what, and when the room was being observed.

use imbl::Vector;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::protocol::*;

/// Records kept of each kind.
const LIMIT: usize = 5_000;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Period {
    pub from: Timestamp,
    pub until: Timestamp,
}

/// One holding of the speaking turn. The wire has no grant time, so `seen` is when it was
/// first and last seen held.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grant {
    pub holder: TurnHolder,
    pub seen: Period,
    /// The grant began while the room was being watched, so `seen.from` is about its start.
    pub start_seen: bool,
    /// When it was first seen to be over.
    pub ended: Option<Timestamp>,
    /// Whether its holder said, asked or proposed something by the time it ended.
    pub used: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Holding {
    pub action: ActionId,
    pub holder: ParticipantId,
    pub from: Timestamp,
    pub until: Option<Timestamp>,
}

#[derive(Clone, Debug, Default)]
pub struct Journal {
    /// These three are oldest first.
    pub grants: Vector<Grant>,
    pub holdings: Vector<Holding>,
    pub observed: Vector<Period>,
    pub(super) watching: bool,
}

impl Journal {
    pub(super) fn of_turns(journal: Self) -> Self {
        Self { holdings: Vector::new(), ..journal }
    }

    pub(super) fn note_read(&mut self, at: Timestamp) {
        match self.observed.back_mut() {
            Some(period) if self.watching => period.until = at,
            _ => push(&mut self.observed, Period { from: at, until: at }),
        }
        self.watching = true;
    }

    pub(super) fn note_gap(&mut self) {
        self.watching = false;
    }

    /// Marks the open grant as used if `spoke` says so of its holder.
    pub(super) fn note_speech(&mut self, spoke: impl FnOnce(&ParticipantId) -> bool) {
        let open = self.grants.back().filter(|grant| grant.ended.is_none() && !grant.used);
        if open.is_some_and(|grant| spoke(&grant.holder.participant_id))
            && let Some(grant) = self.grants.back_mut()
        {
            grant.used = true;
        }
    }

    pub(super) fn note_turn(&mut self, holder: Option<&TurnHolder>, at: Timestamp) {
        let mut fresh = holder;
        if self.grants.back().is_some_and(|grant| grant.ended.is_none())
            && let Some(grant) = self.grants.back_mut()
        {
            let same = |now: &mut &TurnHolder| {
                now.request_id == grant.holder.request_id && now.epoch == grant.holder.epoch
            };
            match fresh.take_if(same) {
                Some(holder) => (grant.holder, grant.seen.until) = (holder.clone(), at),
                None => grant.ended = Some(at),
            }
        }
        if let Some(holder) = fresh.cloned() {
            let seen = Period { from: at, until: at };
            let grant = Grant { holder, seen, start_seen: self.watching, ended: None, used: false };
            push(&mut self.grants, grant);
        }
    }

    pub(super) fn keep_last(&mut self, count: usize) {
        self.grants = self.grants.skip(self.grants.len().saturating_sub(count));
        self.holdings = self.holdings.skip(self.holdings.len().saturating_sub(count));
        self.observed = self.observed.skip(self.observed.len().saturating_sub(count));
    }

    /// `before` is the action as it was last known.
    pub(super) fn note_action(&mut self, action: &Action, before: Option<&Action>) {
        let ended =
            action.status.is_finished().then(|| action.completed_at.unwrap_or(action.updated_at));
        let changed = action.holder_changed_at.unwrap_or(action.created_at);
        let was_held = before.is_some_and(|it| it.holder_id.is_some() && !it.status.is_finished());
        let is_open = |held: &Holding| held.action == action.id && held.until.is_none();
        let open = was_held.then(|| self.holdings.iter().rposition(is_open)).flatten();
        let same =
            open.is_some_and(|at| Some(&self.holdings[at].holder) == action.holder_id.as_ref());
        if let Some(at) = open.filter(|_| !same || ended.is_some()) {
            let held = &mut self.holdings[at];
            held.until = Some(ended.unwrap_or(changed.max(action.updated_at)).max(held.from));
        }
        // Old work that is found late must not push out what was watched.
        let has_room =
            self.holdings.len() < LIMIT && before.is_none_or(|it| !it.status.is_finished());
        if let Some(holder) =
            action.holder_id.clone().filter(|_| !same && (ended.is_none() || has_room))
        {
            let holding =
                Holding { action: action.id.clone(), holder, from: changed, until: ended };
            push(&mut self.holdings, holding);
        }
    }
}

fn push<T: Clone>(records: &mut Vector<T>, record: T) {
    if records.len() == LIMIT {
        records.pop_front();
    }
    records.push_back(record);
}
