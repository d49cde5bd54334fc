//! Hints, picked up from everything read, of what else there is to read.

use std::collections::{BTreeSet, VecDeque};

use imbl::{OrdMap, OrdSet};
use jiff::{SignedDuration, Timestamp};

use super::{Focus, Listing, Room, Stamp, Want, actions::FINISHED_LIMIT};
use crate::protocol::*;

const GAP_LIMIT: usize = 10_000;
/// How long a changing room goes without having its messages counted.
const RECOUNT: SignedDuration = SignedDuration::from_secs(60);
/// The time allowed for each unlisted action, when all have to be read again.
const SWEEP_EACH: SignedDuration = SignedDuration::from_millis(500);
/// An action and its artifact may each be due.
const DUE_LIMIT: usize = 2 * FINISHED_LIMIT;

#[derive(Clone, Debug, Default)]
pub(super) struct Leads {
    /// What is out of date, each with the state of the room that last made it so.
    pub due: OrdMap<Want, Stamp>,
    /// The state of the last live read.
    pub now: Stamp,
    pub strangers: BTreeSet<ParticipantId>,
    /// Runs of events that had no entry in a delta, as (after, through).
    pub gaps: OrdSet<(Seq, Seq)>,
    pub decisions_read: bool,
    pub decisions_checked: Option<Counter>,
    /// The revision at which the messages were last counted, and when.
    pub counted: Option<(Option<Counter>, Timestamp)>,
    /// The revision moved with no event to account for it.
    pub unexplained: bool,
    pub repaired_at: Option<Seq>,
    /// An action began, or may have, whose id is not known.
    pub missed_action: bool,
    /// Finished work has been let go to bound memory.
    pub trimmed: bool,
    /// When work last changed, or may have, with nothing to say which.
    pub unplaced: Option<Stamp>,
    /// The last such change that the unlisted actions were read again for, and when.
    pub swept: Option<(Stamp, Timestamp)>,
    /// Whose contents are kept, oldest first.
    pub contents: VecDeque<ArtifactId>,
}

impl Leads {
    pub fn may_have_missed_work(&self) -> bool {
        self.missed_action || self.trimmed || !self.gaps.is_empty()
    }

    pub fn raise(&mut self, want: Want) {
        self.due.insert(want, self.now.clone());
    }

    /// A read that began at `stamp` has ended. What went out of date meanwhile is still due.
    pub fn settle(&mut self, want: &Want, stamp: &Stamp) {
        if self.due.get(want) == Some(stamp) {
            self.due.remove(want);
        }
    }

    pub fn recount_if_due(&mut self, unexplained: bool, at: Timestamp) -> bool {
        let Some((counted, when)) = &mut self.counted else { return false };
        let due = *counted != self.now.1 && (unexplained || at.duration_since(*when) > RECOUNT);
        if due {
            (*when, self.unexplained) = (at, self.unexplained || unexplained);
            self.raise(Want::Snapshot);
        }
        due
    }

    pub fn recounted(&mut self, revision: Option<Counter>, at: Timestamp) {
        (self.counted, self.unexplained) = (Some((revision, at)), false);
    }

    pub fn void_count(&mut self) {
        for (revision, _) in self.counted.iter_mut() {
            *revision = None;
        }
    }

    /// The open decision is not the one known, though no entry said so.
    pub fn decisions_moved(&mut self) {
        if self.decisions_checked != self.now.1 {
            self.decisions_checked.clone_from(&self.now.1);
            self.raise(Want::Decisions);
            self.raise(Want::Snapshot);
        }
    }

    pub fn note_gaps(&mut self, entries: &[Entry], mut after: Seq, through: Seq) {
        for entry in entries.iter().filter(|entry| entry.seq <= through) {
            if entry.seq.0 > after.0.saturating_add(1) {
                self.gaps.insert((after, Seq(entry.seq.0 - 1)));
            }
            after = after.max(entry.seq);
        }
        if through > after {
            self.gaps.insert((after, through));
        }
        // Off screen, or where events cannot be read, no gap is ever closed.
        while self.gaps.len() > GAP_LIMIT {
            self.gaps.remove_min();
            self.missed_action = true;
        }
    }

    /// Closes the gaps up to `through`, and returns the entries that were in them.
    fn close_gaps(&mut self, mut entries: Vec<Entry>, through: Seq) -> Vec<Entry> {
        let in_gap =
            |seq| self.gaps.range(..(seq, Seq(0))).next_back().is_some_and(|gap| seq <= gap.1);
        entries.retain(|entry| in_gap(entry.seq));
        while self.gaps.get_min().is_some_and(|gap| gap.0 < through) {
            if let Some((_, end)) = self.gaps.remove_min().filter(|gap| gap.1 > through) {
                self.gaps.insert((through, end));
            }
        }
        entries
    }
}

impl Room {
    /// Takes in entries that are not in the deltas, and returns those that are worth a line.
    pub(super) fn follow_events(&mut self, entries: Vec<Entry>, through: Seq) -> Vec<Entry> {
        let mut entries = self.leads.close_gaps(entries, through);
        self.follow_entries(&entries);
        entries.retain(|entry| entry.kind.is_about_work());
        entries
    }

    /// What came after the first read is news. What came before only leads to things not yet known.
    pub(super) fn follow_entries(&mut self, entries: &[Entry]) {
        for entry in entries {
            let action = entry.action_id();
            let artifact = entry.artifact_id();
            let kind = &entry.kind;
            let is_news = entry.seq > self.history.opened_at;
            self.leads.missed_action |= *kind == EntryKind::ActionCreated && action.is_none();
            if is_news && kind.is_about_work() && action.is_none() && artifact.is_none() {
                self.leads.unplaced = Some(self.leads.now.clone());
            }
            let changed = is_news && !entry.is_message();
            let stamp = if is_news { self.leads.now.clone() } else { Stamp(entry.seq, None) };
            if let Some(id) = action.filter(|id| changed || !self.actions.contains_key(id)) {
                self.suspect_action(id, *kind == EntryKind::ActionReviewRequested, stamp.clone());
            }
            let unlisted =
                |id: &ArtifactId| self.artifacts.get(id).is_none_or(|it| changed && !it.listed);
            if let Some(id) = artifact.filter(unlisted) {
                self.leads.due.insert(Want::Artifact(id), stamp);
            }
            if is_news {
                self.follow_news(kind);
            }
        }
        self.bound_leads();
    }

    fn follow_news(&mut self, kind: &EntryKind) {
        // Every delta tells how the oldest open decision stands, so a ballot on a lone one is known.
        let is_known = matches!(kind, EntryKind::ChoiceSubmitted | EntryKind::Abstained) && {
            let mut open = self.open_decisions();
            open.next().is_some_and(|it| it.decision.response_state.is_some())
                && open.next().is_none()
        };
        let members = kind.is_about_members();
        let decisions = kind.is_about_decisions();
        let wants = [
            (Want::Snapshot, members || decisions || *kind == EntryKind::DiscussionPosted),
            (Want::Full, members),
            (Want::Decisions, decisions && !is_known),
        ];
        for (want, _) in wants.into_iter().filter(|(_, due)| *due) {
            self.leads.raise(want);
        }
    }

    /// One read tells of an action: that of its rounds if it has any, since that holds the action too.
    pub(super) fn suspect_action(&mut self, id: ActionId, reviewed: bool, stamp: Stamp) {
        let known = self.actions.get(&id);
        let due = &mut self.leads.due;
        let alone = Want::Action(id.clone());
        let rounds = Want::Rounds(id);
        let reviewed = known.map_or(reviewed, |known| known.action.review.is_some());
        if reviewed || due.contains_key(&rounds) {
            due.remove(&alone);
            due.insert(rounds, stamp);
        } else if known.is_none_or(|known| known.listing != Listing::Listed) {
            due.insert(alone, stamp);
        }
    }

    /// An id that may be of an action that is not known.
    pub(super) fn hear_of(&mut self, id: &ActionId, reviewed: bool) {
        let due = |want: fn(ActionId) -> Want| self.leads.due.contains_key(&want(id.clone()));
        if !self.actions.contains_key(id) && !due(Want::Rounds) && (reviewed || !due(Want::Action))
        {
            self.suspect_action(id.clone(), reviewed, Stamp::default());
        }
    }

    pub(super) fn follow_action(&mut self, action: &Action) {
        if let Some(id) = &action.supersedes_action_id {
            self.hear_of(id, false);
        }
        if let Some(id) =
            action.target_artifact_id.as_ref().filter(|id| !self.artifacts.contains_key(*id))
        {
            self.leads.due.entry(Want::Artifact(id.clone())).or_default();
        }
        let reviewers = action.review.iter().flat_map(|review| &review.required_participant_ids);
        let members = action.participants.iter().map(|part| &part.participant_id);
        self.meet(reviewers.chain(members).chain(&action.holder_id));
    }

    /// An id that the full read did not name calls for another.
    pub(super) fn meet<'a>(&mut self, ids: impl IntoIterator<Item = &'a ParticipantId>) {
        for id in ids.into_iter().filter(|_| !self.people.members.is_empty()) {
            if self.people.member(id).is_none() && self.leads.strangers.insert(id.clone()) {
                self.leads.raise(Want::Full);
            }
        }
    }

    /// Where a host does not say which work changed, the open actions that it does not list are all
    /// read again, at a pace that does not grow with their number.
    pub(super) fn sweep_if_due(&mut self, at: Timestamp) {
        let Some(change) = self.leads.unplaced.clone().filter(|_| self.actions_at_cap) else {
            return;
        };
        let unlisted = self.open_work().filter(|it| it.listing != Listing::Listed);
        let unlisted: Vec<_> = unlisted.map(|it| it.action.id.clone()).collect();
        let rest = SWEEP_EACH * i32::try_from(unlisted.len()).unwrap_or(i32::MAX);
        let is_due = |(last, when): &(Stamp, Timestamp)| {
            *last != change && at.duration_since(*when).abs() >= rest
        };
        if self.leads.swept.as_ref().is_none_or(is_due) {
            for id in unlisted {
                self.suspect_action(id, false, change.clone());
            }
            self.leads.swept = Some((change, at));
        }
    }

    pub(super) fn is_swept(&self) -> bool {
        self.leads.unplaced.as_ref() == self.leads.swept.as_ref().map(|(change, _)| change)
    }

    /// The last change of work that nothing placed. What is on screen is read again when this moves.
    pub fn unplaced_change(&self) -> Option<&Stamp> {
        self.leads.unplaced.as_ref()
    }

    /// Has the action and the artifact on screen read again.
    pub fn doubt(&mut self, focus: &Focus) {
        if let Some(id) = focus.action.clone() {
            self.suspect_action(id, false, self.leads.now.clone());
        }
        let unlisted = |id: &&ArtifactId| self.artifacts.get(*id).is_some_and(|it| !it.listed);
        if let Some(id) = focus.versions.first().map(|(id, _)| id).filter(unlisted) {
            self.leads.raise(Want::Artifact(id.clone()));
        }
    }

    /// Past the limit the leads that were mentioned longest ago go, a batch at a time.
    fn bound_leads(&mut self) {
        if self.keeps_all || self.leads.due.len() <= DUE_LIMIT + DUE_LIMIT / 4 {
            return;
        }
        let mut all: Vec<_> = std::mem::take(&mut self.leads.due).into_iter().collect();
        all.sort_by_key(|(want, stamp)| (want.is_of_work(), std::cmp::Reverse(stamp.0)));
        self.leads.due = all.into_iter().take(DUE_LIMIT).collect();
        self.leads.missed_action = true;
    }
}
