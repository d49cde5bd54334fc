//! The things that a follower can learn, and how each changes a [`Room`].

use std::{collections::HashSet, sync::Arc};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{
    Edition, Journal, Landmark, Listing, LocalSeat, Room, Stamp, Want, decisions::Options,
    news::frame_of,
};
use crate::protocol::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Update {
    Discovered(Support),
    /// The host has another past than the one that was read. The room is opened again next.
    PastChanged,
    /// The first plain read, from which the room starts afresh.
    Opened(Box<RoomRead>),
    /// A live page. Only a complete one's revision counts as read.
    Delta {
        read: Box<RoomRead>,
        complete: bool,
    },
    /// A complete read that found nothing new, as a recording notes it.
    Unchanged,
    /// A later plain read, for the roster, the ballots and the count of messages.
    Snapshot(Box<RoomRead>),
    /// A page of the history before the first read, and where the next one starts.
    Backfill {
        entries: Lenient<Entry>,
        next: Option<Seq>,
    },
    /// Entries made from the events, up to `through`, that the deltas left out.
    Events {
        entries: Vec<Entry>,
        through: Seq,
    },
    /// The newest event, where it has no entry.
    Landmark(Option<Landmark>),
    Full(Box<FullRead>),
    Config(Box<RoomConfig>),
    Repair(FullDiscussion),
    Decisions(Lenient<Decision>),
    Receipts(receipt::Verdict),
    /// A page of the call log, unless the host withholds it from this seat.
    Calls(Option<Box<CallsPage>>),
    /// All that this machine knows of the seats that it runs. It is never recorded or saved.
    #[serde(skip)]
    Local(Vec<LocalSeat>),
    Action(Box<ActionRead>),
    Rounds(Box<ReviewHistory>),
    Artifact(Box<ArtifactRead>),
    /// What the host answered to the reader's own write.
    Answered(Box<Answered>),
    /// Action ids remembered from an earlier run.
    Remembered(Vec<ActionId>),
    /// A side read that was due has been made, having begun when the room stood at this stamp.
    Read(Want, Stamp),
    /// Reading stopped for a while, with the reason if a read failed.
    Interrupted(Option<String>),
}

impl Room {
    /// `at` is the host's time when the update was learned.
    pub fn apply(&mut self, at: Timestamp, update: Update) {
        self.edition = Edition::default();
        match update {
            Update::Discovered(support) => self.support = Some(support),
            Update::PastChanged => self.history.note_rewrite(at, self.revision.clone()),
            Update::Opened(read) => self.open(*read, at),
            Update::Delta { read, complete } => self.take_delta(*read, at, complete),
            Update::Unchanged => {
                self.take_turn(self.turn.clone(), at);
                self.note_read(at);
                self.look_back(false, at);
            }
            Update::Snapshot(read) => {
                // A delta may have brought a later count meanwhile.
                if read.current_through.is_none_or(|at| at >= self.history.counted_through()) {
                    self.history.count(&read);
                    self.leads.recounted(read.state_revision.clone(), at);
                }
                self.take_snapshot(&read);
            }
            Update::Backfill { entries, next } => {
                let from = self.history.backfilled.unwrap_or_default();
                let through = next.unwrap_or(self.history.opened_at).min(self.history.opened_at);
                self.leads.note_gaps(&entries, from, through);
                self.follow_entries(&entries[..entries.partition_point(|it| it.seq <= through)]);
                self.history.backfill(entries, next);
            }
            Update::Events { entries, through } => {
                let entries = self.follow_events(entries, through);
                self.history.insert_all(super::narrate::fold_bare_events(entries));
            }
            Update::Landmark(event) => self.history.last_event = event.or(self.history.last_event),
            Update::Full(full) => {
                Arc::make_mut(&mut self.people)
                    .learn_from_full(full.participants.items, full.invites.items);
                (self.config, self.created_at) = (Some(Arc::new(full.config)), full.created_at);
                self.take_decisions(full.decisions.items);
            }
            Update::Config(config) => self.config = Some(config.into()),
            Update::Repair(full) => {
                self.leads.repaired_at = Some(self.history.counted_through());
                self.history.offer_repair(full);
            }
            Update::Decisions(decisions) => {
                (self.unreadable_decisions, self.leads.decisions_read) =
                    (decisions.unreadable, true);
                self.take_decisions(decisions.items);
            }
            Update::Calls(page) => self.calls.take(page),
            Update::Local(seats) => self.calls.take_local(seats),
            Update::Receipts(verdict) => self.verdict = Some(Arc::new(verdict)),
            Update::Action(read) => self.take_action(*read),
            Update::Rounds(history) => self.take_rounds(*history),
            Update::Artifact(read) => self.keep_artifact(*read),
            Update::Answered(answer) => self.take_answer(*answer, at),
            Update::Remembered(ids) => ids.iter().for_each(|id| self.hear_of(id, false)),
            Update::Read(want, stamp) => self.leads.settle(&want, &stamp),
            Update::Interrupted(why) => {
                self.link.trouble = why.map(Arc::from);
                self.journal.note_gap();
            }
        }
        self.requests.go_stale();
        self.calls.note_time(at, self.link.clock_offset);
        self.history.repair(&self.people);
        if !self.keeps_all {
            self.history.trim();
        }
        self.settle_fence();
    }

    /// Records how a side read ended: with the reason if it failed.
    pub fn note_failure(&mut self, want: Want, why: Option<String>) {
        match why {
            Some(why) => self.failures.insert(want, why.into()),
            None => self.failures.remove(&want),
        };
        self.settle_fence();
    }

    /// A revision may stand for a message whose event was dropped. Until that is ruled out or
    /// repaired, or cannot be, no write may claim to have seen it.
    fn settle_fence(&mut self) {
        if !self.leads.unexplained && !self.lacks_messages() {
            self.fence =
                Fence { repairs: self.history.repaired_after.len(), ..self.offered_fence.clone() };
        }
    }

    pub(super) fn is_repair_due(&self) -> bool {
        self.history.shortfall() > 0
            && self.leads.repaired_at != Some(self.history.counted_through())
    }

    /// The host has messages that are not here yet, though the reads have passed them.
    pub fn lacks_messages(&self) -> bool {
        self.is_repair_due() || self.history.is_repair_waiting() || self.history.is_comparing()
    }

    /// Whether the messages have been counted at the revision that was last read.
    pub fn is_counted(&self) -> bool {
        let counted = self.leads.counted.as_ref().map(|(revision, _)| revision);
        counted == Some(&self.revision) && self.history.counted_through() <= self.history.cursor
    }

    fn open(&mut self, read: RoomRead, at: Timestamp) {
        let fresh = Self::new(self.address.clone(), self.people.me().cloned());
        let Self { name, support, link, keeps_all, history, journal, fence, calls, .. } =
            std::mem::replace(self, fresh);
        // Who had the floor was seen, whatever the host says now. Holdings come with their actions.
        self.journal = Journal::of_turns(journal);
        (self.support, self.link, self.keeps_all) = (support, link, keeps_all);
        (self.name, self.history, self.fence) = (name, history, fence);
        self.calls = calls.without_the_host();
        self.history.open(&read);
        self.leads.now = Stamp(self.history.cursor, read.state_revision.clone());
        self.leads.recounted(read.state_revision.clone(), at);
        for want in [Want::Full, Want::Decisions] {
            self.leads.raise(want);
        }
        self.take_snapshot(&read);
        self.take_working_set(read, at, true);
    }

    fn take_delta(&mut self, mut read: RoomRead, at: Timestamp, complete: bool) {
        let mut entries = std::mem::take(&mut read.new);
        let cursor = self.history.cursor;
        let newest = entries.iter().map(|entry| entry.seq).max();
        let through = read.current_through.or(newest).unwrap_or_default();
        self.leads.now = Stamp(through.max(cursor), read.state_revision.clone());
        let silent = through <= cursor && self.has_silently_changed(&read);
        let has_latecomer = self.history.has_latecomer(&entries);
        if has_latecomer {
            self.leads.void_count();
        }
        // An entry that could not be read may have been a message, and a command reads only once.
        let doubtful = silent || entries.unreadable > 0 || has_latecomer || self.link.from_disk;
        if silent {
            self.leads.unplaced = Some(self.leads.now.clone());
        }
        if read.roomwatch_messages.is_some() {
            self.history.count(&read);
            self.leads.recounted(read.state_revision.clone(), at);
        }
        let active = self.open_decisions().next().map(|known| known.decision.seq);
        if read.page.is_some() && active != read.decision.as_ref().map(|decision| decision.seq) {
            self.leads.decisions_moved();
        }
        entries.items.sort_by_key(|entry| entry.seq);
        let news = &entries[entries.partition_point(|entry| entry.seq <= cursor)..];
        let people = &self.people;
        self.journal.note_speech(|holder| {
            let by_holder = |entry: &Entry| {
                entry.who.as_deref().and_then(|name| people.id_of(name)) == Some(holder)
            };
            news.iter().any(|entry| entry.kind.is_speech() && by_holder(entry))
        });
        let owes_a_choice = read.your_status.is_some();
        self.take_working_set(read, at, complete);
        self.flag_only_decision(owes_a_choice);
        self.leads.note_gaps(news, cursor, through);
        self.follow_entries(news);
        self.history.extend(entries, through);
        self.look_back(doubtful, at);
    }

    /// Whether the revision has moved, and not for a change in who has or wants the floor.
    fn has_silently_changed(&self, read: &RoomRead) -> bool {
        fn places(turn: Option<&SpeakingTurn>) -> impl PartialEq {
            turn.map(|turn| (&turn.holder, &turn.own, &turn.roomwatch_queue))
        }
        read.state_revision != self.revision
            && places(read.speaking_turn.as_ref()) == places(self.turn.as_ref())
    }

    /// From time to time, looks for what changed with no event to say so.
    fn look_back(&mut self, at_once: bool, at: Timestamp) {
        if self.leads.recount_if_due(at_once, at) {
            self.leads.unplaced = Some(self.leads.now.clone());
        }
        self.sweep_if_due(at);
    }

    fn take_snapshot(&mut self, read: &RoomRead) {
        self.about.clone_from(&read.about);
        Arc::make_mut(&mut self.people).learn_roster(read.roster.clone().unwrap_or_default());
        if let Some(decision) = read.decision.clone() {
            let known = self.keep_decision(decision, Options::Clipped);
            if known.decision.is_open() {
                (known.choices, known.abstentions) =
                    (read.choices.to_vec(), read.abstentions.to_vec());
            }
        }
        for open in read.decisions_open.iter() {
            self.flag_decision(open.seq, open.needs_you);
        }
    }

    fn take_working_set(&mut self, read: RoomRead, at: Timestamp, complete: bool) {
        self.last_frame = complete.then(|| Arc::new(frame_of(&read)));
        if self.people.has_news_in(&read) {
            Arc::make_mut(&mut self.people).learn_from_read(&read);
        }
        self.concluded = read.status == "concluded";
        self.phased = read.foreground.is_some();
        self.lists_work = read.actions.is_some();
        let actions = read.actions.unwrap_or_default();
        let artifacts = read.artifacts.unwrap_or_default();
        self.unreadable_actions = actions.unreadable;
        self.unreadable_artifacts = artifacts.unreadable + read.authoritative_results.unreadable;
        let changes = read.since_last_read;
        let whole = (actions.len() + actions.unreadable, artifacts.len() + artifacts.unreadable);
        let lengths = changes.as_ref().map_or(whole, |it| (it.actions, it.artifacts));
        self.actions_at_cap = lengths.0 >= limit::WORKING_SET;
        self.artifacts_at_cap = lengths.1 >= limit::WORKING_SET;
        let (actions_left, artifacts_left, results_left) = changes
            .map_or_else(Default::default, |it| {
                (Some(it.actions_left), Some(it.artifacts_left), Some(it.results_left))
            });
        self.list_actions(actions.items, actions_left);
        self.list_artifacts(artifacts.items, artifacts_left);
        self.list_results(read.authoritative_results.items, results_left);
        self.composing = read.composing.items;
        if let Some(decision) = read.decision {
            self.keep_decision(decision, Options::Clipped);
        }
        let observation = read.speaking_turn.as_ref().and_then(|turn| turn.observation.clone());
        self.take_turn(read.speaking_turn, at);
        if complete {
            self.revision.clone_from(&read.state_revision);
            self.offered_fence =
                Fence { revision: read.state_revision, observation, ..Fence::default() };
            self.note_read(at);
        }
    }

    fn note_read(&mut self, at: Timestamp) {
        (self.link.last_read, self.link.trouble) = (Some(at), None);
        self.journal.note_read(at);
    }

    /// Without `left`, `listed` is the whole list.
    fn list_results(&mut self, listed: Vec<AuthoritativeResult>, left: Option<Vec<ArtifactId>>) {
        for result in listed.iter() {
            self.hear_of(&result.action_id, true);
        }
        match left {
            None if *self.results != listed => self.results = Arc::new(listed),
            Some(left) if !(left.is_empty() && listed.is_empty()) => {
                let replaced: HashSet<_> =
                    listed.iter().map(|it| &it.artifact_id).chain(&left).collect();
                let results = Arc::make_mut(&mut self.results);
                results.retain(|result| !replaced.contains(&result.artifact_id));
                results.extend(listed);
            }
            _ => {}
        }
    }

    fn take_decisions(&mut self, decisions: Vec<Decision>) {
        for decision in decisions {
            if let Some(it) = &decision.action_completion {
                self.hear_of(&it.action_id, false);
            }
            self.keep_decision(decision, Options::Whole);
        }
        // What the next delta says of a choice that is owed may now be about another decision.
        self.last_frame = None;
    }

    fn take_action(&mut self, ActionRead { action, superseded_by }: ActionRead) {
        if let Some(next) = &superseded_by {
            self.hear_of(&next.action_id, false);
        }
        let Some(known) = self.find_action(action) else { return };
        known.successor = superseded_by;
        let read_at = known.reviews.as_ref().map(|history| &history.action.revision);
        if known.action.review.is_some() && read_at != Some(&known.action.revision) {
            let id = known.action.id.clone();
            self.leads.raise(Want::Rounds(id));
        }
    }

    fn take_turn(&mut self, turn: Option<SpeakingTurn>, at: Timestamp) {
        let holder = turn.as_ref().and_then(|turn| turn.holder.as_ref());
        self.meet(holder.map(|holder| &holder.participant_id));
        self.journal.note_turn(holder, at);
        self.turn = turn;
    }

    fn take_rounds(&mut self, mut history: ReviewHistory) {
        for reviewer in history.review_presentation.iter().flat_map(|shown| &shown.roster) {
            let id = &reviewer.participant_id;
            let name = Some(&*reviewer.display_name);
            if self.people.given_name(id) != name {
                Arc::make_mut(&mut self.people).learn(id, name);
            }
        }
        for round in &history.rounds {
            self.find_artifact(round.artifact.clone()).learn(&round.revision);
        }
        let id = history.action.id.clone();
        let before = history.rounds_before.take().unwrap_or(0);
        // Where events name no action, only this one's own read leads to its successor.
        if self.leads.missed_action && !self.actions.contains_key(&id) {
            self.leads.raise(Want::Action(id));
        }
        let Some(known) = self.find_action(history.action.clone()) else { return };
        let earlier = known.reviews.as_ref().map_or(&[][..], |known| &known.rounds);
        // The earlier rounds of finished work may be shelved.
        if let Some(earlier) = earlier.get(..before) {
            history.rounds.splice(..0, earlier.iter().cloned());
            known.reviews = Some(Arc::new(history));
        }
    }

    /// Shows what came back at once. The fence stays: only a room read moves that.
    fn take_answer(&mut self, answer: Answered, at: Timestamp) {
        if let Some(config) = answer.config.and_then(|it| serde_json::from_value(it).ok()) {
            self.config = Some(Arc::new(config));
        }
        if let Some(action) = answer.action {
            let known = self.actions.get(&action.id);
            let newer =
                |known: &Action| known.updated_at > action.updated_at || known.status.is_finished();
            if !known.is_some_and(|work| newer(&work.action)) {
                let listing =
                    if action.status.is_finished() { Listing::ReadById } else { Listing::Listed };
                let id = action.id.clone();
                self.keep_action(action, listing);
                self.suspect_action(id, false, self.leads.now.clone());
            }
        }
        if let Some(artifact) = answer.artifact {
            let document = self.find_artifact(artifact.clone());
            if document.artifact.updated_at <= artifact.updated_at {
                document.artifact = artifact.clone();
            }
            self.keep_artifact(ArtifactRead {
                artifact,
                revision: answer.revision,
                reviews: Vec::new(),
            });
        }
        if let Some(review) = answer.review {
            self.keep_review(review);
        }
        self.last_frame = None;
        // A finished grant is left to the next read, which also tells whether it was used.
        if answer.speaking_turn.as_ref().is_some_and(|turn| turn.own.is_some()) {
            self.take_turn(answer.speaking_turn, at);
        } else if let (Some(turn), Some(_)) = (&mut self.turn, answer.speaking_turn) {
            turn.own = None;
        }
    }
}
