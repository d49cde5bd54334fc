//! The things that a follower can learn, and how each changes a [`Room`].

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Listing, Room, Want, decisions::Options};
use crate::protocol::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Update {
    Discovered(Support),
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
    Full(Box<FullRead>),
    Repair(FullDiscussion),
    Decisions(Lenient<Decision>),
    Receipts(receipt::Verdict),
    /// A page of the call log, unless the host withholds it from this seat.
    Calls(Option<Box<CallsPage>>),
    Action(Box<ActionRead>),
    Rounds(Box<ReviewHistory>),
    Artifact(Box<ArtifactRead>),
    /// What the host answered to the reader's own write.
    Answered(Box<Answered>),
    /// Action ids remembered from an earlier run.
    Remembered(Vec<ActionId>),
    /// Reading stopped for a while, with the reason if a read failed.
    Interrupted(Option<String>),
}

impl Room {
    /// `at` is the host's time when the update was learned.
    pub fn apply(&mut self, at: Timestamp, update: Update) {
        match update {
            Update::Discovered(support) => self.support = Some(support),
            Update::Opened(read) => {
                let fresh = Self::new(self.address.clone(), self.people.me().cloned());
                *self = Self {
                    name: self.name.take(),
                    support: self.support.take(),
                    link: self.link.clone(),
                    keeps_all_contents: self.keeps_all_contents,
                    ..fresh
                };
                self.history.open(&read);
                self.take_snapshot(&read);
                self.leads.open(&read, at);
                self.take_working_set(*read, at, true);
            }
            Update::Delta { mut read, complete } => {
                let entries = std::mem::take(&mut read.new);
                let newest = entries.iter().map(|entry| entry.seq).max();
                let through = read.current_through.or(newest).unwrap_or_default();
                self.leads.follow_delta(&entries, self.history.cursor, through);
                self.notice_silent_change(&read, through, entries.unreadable > 0, at);
                let people = &self.people;
                self.journal.note_speech(|holder| {
                    let by_holder = |entry: &Entry| {
                        entry.who.as_deref().and_then(|name| people.id_of(name)) == Some(holder)
                    };
                    entries.iter().any(|entry| entry.kind.is_speech() && by_holder(entry))
                });
                self.history.extend(entries, through);
                let owes_a_choice = read.your_status.is_some();
                self.take_working_set(*read, at, complete);
                self.flag_only_decision(owes_a_choice);
            }
            Update::Unchanged => {
                self.take_turn(self.turn.clone(), at);
                self.note_read(at);
            }
            Update::Snapshot(read) => {
                self.history.count(&read);
                self.leads.recounted(read.state_revision.clone(), at);
                self.take_snapshot(&read);
            }
            Update::Backfill { entries, next } => {
                let from = self.history.backfilled.unwrap_or_default();
                let through = next.unwrap_or(self.history.opened_at).min(self.history.opened_at);
                self.leads.follow_backfill(&entries, from, through);
                self.history.backfill(entries, next);
            }
            Update::Events { entries, through } => {
                let entries = self.leads.follow_events(entries, through, self.history.opened_at);
                self.history.insert_all(super::narrate::fold_bare_events(entries));
            }
            Update::Full(full) => {
                Arc::make_mut(&mut self.people)
                    .learn_from_full(full.participants.items, full.invites.items);
                (self.config, self.created_at) = (Some(Arc::new(full.config)), full.created_at);
                self.take_decisions(full.decisions);
            }
            Update::Repair(full) => {
                self.leads.repaired_at = Some(self.history.counted_through());
                self.history.offer_repair(full);
            }
            Update::Decisions(decisions) => self.take_decisions(decisions),
            Update::Calls(page) => self.calls.take(page),
            Update::Receipts(verdict) => self.verdict = Some(Arc::new(verdict)),
            Update::Action(read) => {
                self.leads.suspect_action(read.superseded_by.as_ref().map(|next| &next.action_id));
                if let Some(work) = self.find_action(read.action) {
                    work.successor = read.superseded_by;
                }
            }
            Update::Rounds(history) => self.take_rounds(*history),
            Update::Artifact(read) => self.keep_artifact(*read),
            Update::Answered(answer) => self.take_answer(*answer, at),
            Update::Remembered(ids) => {
                ids.iter().for_each(|id| self.leads.suspect_action(Some(id)))
            }
            Update::Interrupted(why) => {
                self.link.trouble = why.map(Arc::from);
                self.journal.note_gap();
            }
        }
        self.history.repair(&self.people);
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
        let failed = |want| self.failures.contains_key(&want);
        let counting = self.leads.unexplained && !failed(Want::Snapshot);
        let tried = self.leads.repaired_at == Some(self.history.counted_through())
            && !self.history.is_repair_waiting();
        let repairing = self.history.shortfall() > 0 && !tried && !failed(Want::Repair);
        if !counting && !repairing {
            self.fence = self.offered_fence.clone();
        }
    }

    /// `garbled`: an entry could not be read, and may have been a message.
    fn notice_silent_change(
        &mut self,
        read: &RoomRead,
        through: Seq,
        garbled: bool,
        at: Timestamp,
    ) {
        fn places(turn: Option<&SpeakingTurn>) -> impl PartialEq {
            turn.map(|turn| (&turn.holder, &turn.own, &turn.roomwatch_queue))
        }
        let unexplained = read.state_revision != self.revision
            && through <= self.history.cursor
            && places(read.speaking_turn.as_ref()) == places(self.turn.as_ref());
        self.leads.recount_if_due(read.state_revision.as_ref(), unexplained || garbled, at);
        let active = self.open_decisions().next().map(|known| known.decision.seq);
        if read.page.is_some() && active != read.decision.as_ref().map(|decision| decision.seq) {
            self.leads.decisions_moved_to(read.state_revision.as_ref());
        }
    }

    fn take_snapshot(&mut self, read: &RoomRead) {
        self.about.clone_from(&read.about);
        Arc::make_mut(&mut self.people).roster = read.roster.clone().unwrap_or_default();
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
        Arc::make_mut(&mut self.people).learn_from_read(&read);
        self.concluded = read.status == "concluded";
        self.phased = read.foreground.is_some();
        self.lists_work = read.actions.is_some();
        let (actions, artifacts) =
            (read.actions.unwrap_or_default(), read.artifacts.unwrap_or_default());
        self.unreadable_actions = actions.unreadable;
        self.unreadable_artifacts = artifacts.unreadable + read.authoritative_results.unreadable;
        self.actions_at_cap = actions.len() + actions.unreadable >= limit::WORKING_SET;
        self.artifacts_at_cap = artifacts.len() + artifacts.unreadable >= limit::WORKING_SET;
        self.list_actions(actions.items);
        self.list_artifacts(artifacts.items);
        self.results = read.authoritative_results.items;
        self.leads.follow_results(&self.results);
        self.composing = read.composing.items;
        if let Some(decision) = read.decision {
            self.keep_decision(decision, Options::Clipped);
        }
        let observation = read.speaking_turn.as_ref().and_then(|turn| turn.observation.clone());
        self.take_turn(read.speaking_turn, at);
        if complete {
            self.revision.clone_from(&read.state_revision);
            self.offered_fence = Fence { revision: read.state_revision, observation };
            self.note_read(at);
        }
    }

    fn note_read(&mut self, at: Timestamp) {
        (self.link.last_read, self.link.trouble) = (Some(at), None);
        self.journal.note_read(at);
    }

    fn take_decisions(&mut self, decisions: Lenient<Decision>) {
        self.unreadable_decisions = decisions.unreadable;
        for decision in decisions.items {
            self.leads.follow_decision(&decision);
            self.keep_decision(decision, Options::Whole);
        }
    }

    fn take_turn(&mut self, turn: Option<SpeakingTurn>, at: Timestamp) {
        let holder = turn.as_ref().and_then(|turn| turn.holder.as_ref());
        self.leads.meet(holder.map(|holder| &holder.participant_id), &self.people);
        self.journal.note_turn(holder, at);
        self.turn = turn;
    }

    fn take_rounds(&mut self, history: ReviewHistory) {
        let people = Arc::make_mut(&mut self.people);
        for reviewer in history.review_presentation.iter().flat_map(|shown| &shown.roster) {
            people.learn(&reviewer.participant_id, Some(&reviewer.display_name));
        }
        for round in &history.rounds {
            self.find_artifact(round.artifact.clone()).learn(&round.revision);
        }
        if let Some(work) = self.find_action(history.action.clone()) {
            work.reviews = Some(Arc::new(history));
        }
    }

    /// Shows what came back at once. The fence stays: only a room read moves that.
    fn take_answer(&mut self, answer: Answered, at: Timestamp) {
        if let Some(action) = answer.action {
            let known = self.actions.get(&action.id);
            let newer =
                |known: &Action| known.updated_at > action.updated_at || known.status.is_finished();
            if !known.is_some_and(|work| newer(&work.action)) {
                let listing =
                    if action.status.is_finished() { Listing::ReadById } else { Listing::Listed };
                self.keep_action(action, listing);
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
        // A finished grant is left to the next read, which also tells whether it was used.
        if answer.speaking_turn.as_ref().is_some_and(|turn| turn.own.is_some()) {
            self.take_turn(answer.speaking_turn, at);
        } else if let (Some(turn), Some(_)) = (&mut self.turn, answer.speaking_turn) {
            turn.own = None;
        }
    }
}
