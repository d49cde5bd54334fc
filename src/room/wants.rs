//! Which side reads a room needs, besides its deltas.
//!
//! Each [`Want`] comes with a [`Stamp`] of the state that calls for it. A follower reads it once for
//! each stamp, and so never loops.

use std::{cmp::Reverse, collections::HashSet};

use serde::{Deserialize, Serialize};

use super::{Listing, Room};
use crate::protocol::*;

/// Most urgent first.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Want {
    Discovery,
    Version(ArtifactId, Pick),
    Snapshot,
    /// The settings alone, which a ballot needs and which come long before the end of a full read.
    Config,
    Decisions,
    Full,
    /// The call log so far. What follows comes with the deltas.
    Calls,
    Backfill,
    Events,
    Landmark,
    Repair,
    Receipts,
    Rounds(ActionId),
    Action(ActionId),
    Artifact(ArtifactId),
}

impl Want {
    /// There may be thousands of these.
    pub fn is_of_work(&self) -> bool {
        matches!(self, Self::Rounds(_) | Self::Action(_) | Self::Artifact(_))
    }

    fn action(&self) -> Option<&ActionId> {
        match self {
            Self::Rounds(id) | Self::Action(id) => Some(id),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Stamp(pub(super) Seq, pub(super) Option<Counter>);

/// What the user is looking at, which decides how much is worth reading.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Focus {
    /// Read often.
    pub on_screen: bool,
    /// Read the whole history, and the finished work that it leads to.
    pub history: bool,
    pub receipts: bool,
    /// The agents' calls are on screen, and no event rings for those.
    pub calls: bool,
    /// A write is being prepared, so the messages are counted ahead of it.
    pub writing: bool,
    pub action: Option<ActionId>,
    pub versions: Vec<(ArtifactId, Pick)>,
}

impl Room {
    /// The event after which the deltas first left something out.
    pub fn first_gap(&self) -> Option<Seq> {
        self.leads.gaps.get_min().map(|gap| gap.0)
    }

    /// The first decision that may still change, or that has not been read.
    pub fn first_unsettled_decision(&self) -> DecisionNumber {
        let settled = |number: &u64| {
            let known = self.decisions.get(&DecisionNumber(*number));
            known.is_some_and(|it| {
                it.decision.status == DecisionStatus::Resolved && it.decision.resolved_at.is_some()
            })
        };
        DecisionNumber((1..).take_while(settled).count() as u64 + 1)
    }

    /// Whether a read was called for by news, so that its end is to be noted with [`super::Update::Read`].
    pub fn is_due(&self, want: &Want) -> bool {
        self.leads.due.contains_key(want)
    }

    /// Whether it is of an action that only an earlier run speaks of, and no entry or result.
    pub fn is_only_remembered(&self, want: &Want) -> bool {
        matches!(want, Want::Action(id) if !self.actions.contains_key(id))
            && self.leads.due.get(want) == Some(&Stamp::default())
    }

    /// Whether what `focus` calls for needs the part of the room that was left on disk.
    pub fn needs_shelved(&self, focus: &Focus) -> bool {
        let history = &self.history;
        history.is_shelved()
            && (focus.history || self.wants_backfill(focus) || self.is_repair_due())
    }

    /// With the host's list full, the history is the only way to the other open actions.
    fn wants_backfill(&self, focus: &Focus) -> bool {
        let searching = focus.history || self.actions_at_cap || self.history.is_comparing();
        searching && self.history.backfilled.is_some()
    }

    /// The actions of which it is not known whether, or how, they are open.
    pub(super) fn unsure_actions(&self) -> impl Iterator<Item = &ActionId> {
        let approved: HashSet<_> = self.results.iter().map(|result| &result.action_id).collect();
        self.leads.due.keys().filter_map(Want::action).filter(move |id| {
            self.actions.get(*id).map_or(!approved.contains(id), |known| {
                known.listing != Listing::Listed && !known.action.status.is_finished()
            })
        })
    }

    /// Everything worth reading now, most urgent first.
    pub fn wants(&self, focus: &Focus) -> Vec<(Want, Stamp)> {
        let Self { leads, history, .. } = self;
        let at = |seq: Seq| Stamp(seq, None);
        let mut wants = self.due_wants(focus);
        for (artifact, pick) in focus.versions.iter().cloned() {
            let known = self.artifacts.get(&artifact);
            match known.and_then(|known| Some((&known.artifact, known.content(&pick)?))) {
                None => wants.push((Want::Version(artifact, pick), Stamp::default())),
                // Only a read of the version brings the counter of a review given elsewhere.
                Some((now, read)) if self.own_review(now, &read.version.head.id).is_err() => {
                    let stamp = Stamp(Seq(0), Some(now.revision.clone()));
                    wants.push((Want::Version(artifact, pick), stamp));
                }
                Some(_) => {}
            }
        }
        if !self.is_due(&Want::Decisions) && self.open_decisions().any(|it| !it.has_whole_options())
        {
            let options: usize = self.decisions.values().map(|it| it.decision.options.len()).sum();
            wants.push((Want::Decisions, Stamp(Seq(0), Some(Counter::from(options as u64)))));
        }
        if focus.writing && !self.is_counted() && !self.is_due(&Want::Snapshot) {
            wants.push((Want::Snapshot, leads.now.clone()));
        }
        if focus.on_screen && self.config.is_none() && self.open_decisions().next().is_some() {
            wants.push((Want::Config, Stamp::default()));
        }
        if self.wants_backfill(focus) {
            wants.extend(history.backfilled.map(|from| (Want::Backfill, at(from))));
        }
        if history.backfilled.is_none() {
            wants.extend(self.first_gap().map(|after| (Want::Events, at(after))));
            wants.extend(
                self.is_repair_due().then(|| (Want::Repair, at(history.counted_through()))),
            );
        }
        // The host that has slim reads gives an entry for all work.
        if history.lacks_landmark() && self.support.as_ref().is_some_and(|it| !it.has_slim_reads())
        {
            wants.push((Want::Landmark, at(history.cursor)));
        }
        if self.calls.is_unread() && self.calls_cursor().is_some() {
            wants.push((Want::Calls, Stamp::default()));
        }
        if focus.receipts {
            let sealed =
                self.decisions.len() - self.open_decisions().count() + usize::from(self.concluded);
            wants.push((Want::Receipts, at(Seq(sealed as u64))));
        }
        // Of the work: what is on screen, what is open, and then the newest.
        wants.sort_by_cached_key(|(want, stamp)| match want.action() {
            Some(id) if focus.action.as_ref() == Some(id) => (0, None, Reverse(stamp.0)),
            _ if !want.is_of_work() => (0, Some(want.clone()), Reverse(stamp.0)),
            Some(id) if self.actions.get(id).is_some_and(|it| !it.action.status.is_finished()) => {
                (1, None, Reverse(stamp.0))
            }
            _ => (2, None, Reverse(stamp.0)),
        });
        wants
    }

    fn due_wants(&self, focus: &Focus) -> Vec<(Want, Stamp)> {
        let beyond_cap: HashSet<_> = match self.actions_at_cap {
            true => self.unsure_actions().collect(),
            false => HashSet::new(),
        };
        // The history may yet say more of an action, such as that it has rounds to read with it.
        let is_ripe =
            |stamp: &Stamp| self.history.backfilled.is_none() || stamp.0 > self.history.opened_at;
        let mut wants = Vec::new();
        let mut seeking = false;
        for (want, stamp) in &self.leads.due {
            let wanted = match (want, want.action()) {
                (_, Some(id)) => match self.actions.get(id) {
                    Some(known) => focus.history || !known.action.status.is_finished(),
                    None => (focus.history || beyond_cap.contains(id)) && is_ripe(stamp),
                },
                // An action's rounds bring its artifact with them, and come first in this order.
                (Want::Artifact(id), _) => match self.artifacts.contains_key(id) {
                    true => focus.history || focus.on_screen,
                    false => focus.history && is_ripe(stamp) && !seeking,
                },
                _ => true,
            };
            if wanted {
                seeking |= matches!(want, Want::Rounds(_)) && !self.failures.contains_key(want);
                wants.push((want.clone(), stamp.clone()));
            }
        }
        // Only a read tells that a lease has run out, and the room's own leaves these out.
        let now = self.link.last_read;
        for known in self.actions.values().filter(|_| self.actions_at_cap && focus.on_screen) {
            let action = &known.action;
            let want = || Want::Action(known.action.id.clone());
            let lapsed = action.lease_expires_at.is_some() && action.lease_expires_at < now;
            if lapsed
                && !action.recoverable
                && known.listing == Listing::ReadById
                && !self.is_due(&want())
            {
                wants.push((want(), Stamp(Seq(0), Some(action.revision.clone()))));
            }
        }
        wants
    }
}
