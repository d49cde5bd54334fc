//! Which side reads a room needs, besides its deltas.
//!
//! Each [`Want`] comes with a [`Stamp`] of the state that calls for it. A follower reads it when
//! the stamp differs from the one that it last read it at, and so never loops.

use std::collections::{BTreeSet, VecDeque};

use imbl::OrdSet;
use jiff::{SignedDuration, Timestamp};

use super::{Listing, People, Room, actions::FINISHED_LIMIT};
use crate::protocol::*;

const GAP_LIMIT: usize = 10_000;
/// How long a changing room goes without having its messages counted.
const RECOUNT: SignedDuration = SignedDuration::from_secs(60);

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Want {
    Discovery,
    Version(ArtifactId, Pick),
    Rounds(ActionId),
    Snapshot,
    Backfill,
    Full,
    Decisions,
    Action(ActionId),
    Artifact(ArtifactId),
    Events,
    Repair,
    Receipts,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stamp(u64, [Option<Counter>; 3]);

/// What the user is looking at, which decides how much is worth reading.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Focus {
    /// Read often, and follow the stream.
    pub on_screen: bool,
    /// Read the whole history, and the finished work that it leads to.
    pub history: bool,
    pub receipts: bool,
    /// A write is being prepared, so a message whose event was dropped has to be found now.
    pub writing: bool,
    pub action: Option<ActionId>,
    pub versions: Vec<(ArtifactId, Pick)>,
}

/// Hints, picked up from everything read, of what else there is to read.
#[derive(Clone, Debug, Default)]
pub(super) struct Leads {
    actions: OrdSet<ActionId>,
    artifacts: OrdSet<ArtifactId>,
    strangers: BTreeSet<ParticipantId>,
    /// Runs of events that had no entry in a delta, as (after, through).
    gaps: OrdSet<(Seq, Seq)>,
    roster_changes: u64,
    decision_changes: u64,
    decisions_checked: Option<Counter>,
    recounts: u64,
    counted: Option<(Option<Counter>, Timestamp)>,
    /// The revision moved with no event to account for it.
    pub unexplained: bool,

    pub repaired_at: Option<Seq>,
    /// An action began, or may have, whose id is not known.
    missed_action: bool,
    /// Whose contents are kept, oldest first.
    pub contents: VecDeque<ArtifactId>,
}

impl Leads {
    pub fn open(&mut self, read: &RoomRead, at: Timestamp) {
        self.counted = Some((read.state_revision.clone(), at));
    }

    pub fn recount_if_due(&mut self, revision: Option<&Counter>, unexplained: bool, at: Timestamp) {
        let Some((counted, when)) = &mut self.counted else { return };
        if counted.as_ref() != revision && (unexplained || at.duration_since(*when) > RECOUNT) {
            *when = at;
            self.recounts += 1;
            self.unexplained |= unexplained;
        }
    }

    pub fn recounted(&mut self, revision: Option<Counter>, at: Timestamp) {
        (self.counted, self.unexplained) = (Some((revision, at)), false);
    }

    /// The open decision is not the one known, though no entry said so.
    pub fn decisions_moved_to(&mut self, revision: Option<&Counter>) {
        if self.decisions_checked.as_ref() != revision {
            self.decisions_checked = revision.cloned();
            self.decision_changes += 1;
        }
    }

    pub fn follow_delta(&mut self, entries: &[Entry], after: Seq, through: Seq) {
        self.follow_backfill(entries, after, through);
        entries.iter().for_each(|entry| self.follow_news(entry));
    }

    pub fn follow_backfill(&mut self, entries: &[Entry], mut after: Seq, through: Seq) {
        for entry in entries.iter().filter(|entry| entry.seq <= through) {
            self.follow_entry(entry);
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

    /// Closes the gaps up to `through`, and returns the entries that are worth a line.
    pub fn follow_events(
        &mut self,
        mut entries: Vec<Entry>,
        through: Seq,
        opened_at: Seq,
    ) -> Vec<Entry> {
        let in_gap =
            |seq| self.gaps.range(..(seq, Seq(0))).next_back().is_some_and(|gap| seq <= gap.1);
        entries.retain(|entry| in_gap(entry.seq));
        for entry in &entries {
            self.follow_entry(entry);
            if entry.seq > opened_at {
                self.follow_news(entry);
            }
        }
        while self.gaps.get_min().is_some_and(|gap| gap.0 < through) {
            if let Some((_, end)) = self.gaps.remove_min().filter(|gap| gap.1 > through) {
                self.gaps.insert((through, end));
            }
        }
        entries.retain(|entry| entry.kind.is_about_work());
        entries
    }

    fn follow_entry(&mut self, entry: &Entry) {
        let action = entry.action_id();
        self.missed_action |= entry.kind == EntryKind::ActionCreated && action.is_none();
        self.suspect_action(action.as_ref());
        self.artifacts
            .extend(entry.artifact_id().filter(|_| self.artifacts.len() < FINISHED_LIMIT));
    }

    fn follow_news(&mut self, entry: &Entry) {
        self.roster_changes += u64::from(entry.kind.is_about_members());
        self.recounts += u64::from(entry.kind == EntryKind::DiscussionPosted);
        self.decision_changes += u64::from(entry.kind.is_about_decisions());
    }

    pub fn follow_action(&mut self, action: &Action, people: &People) {
        self.actions.insert(action.id.clone());
        self.suspect_action(action.supersedes_action_id.as_ref());
        self.artifacts.extend(action.target_artifact_id.clone());
        let reviewers = action.review.iter().flat_map(|review| &review.required_participant_ids);
        let members = action.participants.iter().map(|part| &part.participant_id);
        self.meet(reviewers.chain(members).chain(&action.holder_id), people);
    }

    pub fn follow_decision(&mut self, decision: &Decision) {
        self.suspect_action(
            decision.action_completion.as_ref().map(|completion| &completion.action_id),
        );
    }

    pub fn follow_results(&mut self, results: &[AuthoritativeResult]) {
        for result in results {
            self.suspect_action(Some(&result.action_id));
            self.artifacts.insert(result.artifact_id.clone());
        }
    }

    pub fn suspect_action(&mut self, id: Option<&ActionId>) {
        match id.filter(|id| !self.actions.contains(*id)) {
            Some(id) if self.actions.len() < FINISHED_LIMIT => {
                drop(self.actions.insert(id.clone()))
            }
            Some(_) => self.missed_action = true,
            None => {}
        }
    }

    pub fn forget_artifact(&mut self, id: &ArtifactId) {
        self.artifacts.remove(id);
    }

    pub fn forget(&mut self, id: &ActionId) {
        self.actions.remove(id);
        self.missed_action = true;
    }

    /// An id that the full read did not name calls for another.
    pub fn meet<'a>(&mut self, ids: impl IntoIterator<Item = &'a ParticipantId>, people: &People) {
        let unknown =
            |id: &&ParticipantId| !people.members.is_empty() && people.member(id).is_none();
        self.strangers.extend(ids.into_iter().filter(unknown).cloned());
    }

    pub fn may_have_missed(&self) -> bool {
        self.missed_action || !self.gaps.is_empty()
    }
}

impl Room {
    /// The event after which the deltas first left something out.
    pub fn first_gap(&self) -> Option<Seq> {
        self.leads.gaps.get_min().map(|gap| gap.0)
    }

    /// Everything worth reading now, most urgent first.
    pub fn wants(&self, focus: &Focus) -> Vec<(Want, Stamp)> {
        let Self { leads, history, .. } = self;
        let at = |count: u64| Stamp(count, Default::default());
        let mut wants = Vec::new();
        for (artifact, pick) in focus.versions.iter().cloned() {
            let known = self.artifacts.get(&artifact);
            match known.and_then(|known| Some((&known.artifact, known.content(&pick)?))) {
                None => wants.push((Want::Version(artifact, pick), at(0))),
                // Only a read of the version brings the counter of a review given elsewhere.
                Some((now, read)) if self.own_review(now, &read.version.head.id).is_err() => {
                    let stamp = Stamp(0, [Some(now.revision.clone()), None, None]);
                    wants.push((Want::Version(artifact, pick), stamp));
                }
                Some(_) => {}
            }
        }
        for (id, work) in &self.actions {
            let action = &work.action;
            let watched = focus.action.as_ref() == Some(id);
            let room = |moves: bool| self.revision.clone().filter(|_| moves);
            if action.review.is_some() && (focus.history || work.is_open()) {
                // Changing an answer is sure to move the artifact's counter, but not the action's.
                let artifact = action.open_round().and(action.target_artifact_id.as_ref());
                let artifact =
                    artifact.and_then(|id| Some(self.artifacts.get(id)?.artifact.revision.clone()));
                let stamp = Stamp(0, [Some(action.revision.clone()), artifact, room(watched)]);
                wants.push((Want::Rounds(id.clone()), stamp));
            }
            if work.listing != Listing::Listed && (watched || !action.status.is_finished()) {
                wants.push((Want::Action(id.clone()), Stamp(0, [room(true), None, None])));
            }
        }
        let news = leads.roster_changes + leads.decision_changes + leads.recounts;
        if news > 0 || focus.writing {
            let revision = self.revision.clone().filter(|_| focus.writing);
            wants.push((Want::Snapshot, Stamp(news, [revision, None, None])));
        }
        wants.push((Want::Full, at(leads.roster_changes + leads.strangers.len() as u64)));
        // The full read lists them too, but can take long, so only a room off screen waits for it.
        if focus.on_screen || leads.decision_changes > 0 || self.failures.contains_key(&Want::Full)
        {
            let options: usize = self.decisions.values().map(|it| it.decision.options.len()).sum();
            let clipped = self.open_decisions().any(|known| !known.has_whole_options());
            let options = clipped.then(|| Counter::from(options as u64));
            wants.push((Want::Decisions, Stamp(leads.decision_changes, [options, None, None])));
        }
        if focus.history {
            wants.extend(history.backfilled.map(|from| (Want::Backfill, at(from.0))));
            let actions = leads.actions.iter().filter(|id| !self.actions.contains_key(id));
            wants.extend(actions.map(|id| (Want::Action(id.clone()), at(0))));
            let artifacts = leads.artifacts.iter().filter(|id| !self.artifacts.contains_key(id));
            wants.extend(artifacts.map(|id| (Want::Artifact(id.clone()), at(0))));
        }
        for (id, _) in
            self.artifacts.iter().filter(|(_, document)| !document.listed && focus.on_screen)
        {
            let watched = focus.versions.first().is_some_and(|(first, _)| first == id);
            wants.push((
                Want::Artifact(id.clone()),
                Stamp(0, [self.revision.clone().filter(|_| watched), None, None]),
            ));
        }
        if history.is_whole() {
            wants.extend(self.first_gap().map(|after| (Want::Events, at(after.0))));
            wants.extend(
                (history.shortfall() > 0).then(|| (Want::Repair, at(history.counted_through().0))),
            );
        }
        if focus.receipts {
            let sealed =
                self.decisions.len() - self.open_decisions().count() + usize::from(self.concluded);
            wants.push((Want::Receipts, at(sealed as u64)));
        }
        wants.sort_by(|a, b| a.0.cmp(&b.0));
        wants
    }
}
