//! All that a room has to tell an agent, as items. Messages come from its history. Work and
//! decisions come from their state, since a host need not say who did what in its events.
//!
//! An item's identity is stored, so its form must not change.

use super::{
    names,
    page::{Item, member, quoted},
};
use crate::{
    protocol::*,
    room::{EntryKey, KnownAction, KnownDecision, Logged, Rewrite, Room, RoundView},
    store::{Given, ItemId},
};

#[derive(Clone, Copy)]
pub(super) struct News<'a> {
    pub room: &'a Room,
    pub given: &'a Given,
    pub place: GivenSoFar,
}

/// The start of the history that is known to have been given, so that it is not gone through again.
#[derive(Clone, Copy, Default)]
pub(super) struct GivenSoFar {
    entries: usize,
    last: Option<EntryKey>,
    rewrite: Option<Rewrite>,
}

/// Stands for a message that this seat knows it has posted.
pub(super) fn own_message(body: &str) -> ItemId {
    ItemId::of(format_args!("posted {}", body.trim()))
}

impl<'a> News<'a> {
    pub fn all(self) -> impl Iterator<Item = Item<'a>> {
        let work = self.room.actions_in_order().into_iter().rev();
        let decisions = self.room.decisions.values();
        self.conversation()
            .chain(work.flat_map(move |known| self.unless_told(known)))
            .chain(self.drafts())
            .chain(decisions.flat_map(move |known| self.decision_news(known)))
            .chain(self.duties())
            .filter(move |item| !self.given.has(item.id))
    }

    /// Those of `items` that say something, and have not been given whole.
    pub fn unread(self, items: impl IntoIterator<Item = Item<'a>>) -> Vec<Item<'static>> {
        let items = items.into_iter().filter(|item| !item.is_silent() && !self.given.has(item.id));
        items.map(Item::into_owned).collect()
    }

    pub fn has_unread_message(self) -> bool {
        self.after_place().any(|logged| logged.entry.is_message() && self.entry(logged).is_some())
    }

    /// The place, moved past all that has been given.
    pub fn advanced(self) -> GivenSoFar {
        let history = &self.room.history;
        let passed = self.after_place().take_while(|logged| self.entry(logged).is_none()).count();
        let entries = self.start() + passed;
        let last = entries.checked_sub(1).and_then(|at| history.get(at)).map(|logged| logged.key);
        GivenSoFar { entries, last, rewrite: history.rewrite }
    }

    /// A repair or a restore may have put something before the place.
    fn start(self) -> usize {
        let GivenSoFar { entries, last, rewrite } = self.place;
        let history = &self.room.history;
        let there = entries.checked_sub(1).and_then(|at| history.get(at)).map(|logged| logged.key);
        if there == last && history.rewrite == rewrite { entries } else { 0 }
    }

    fn after_place(self) -> impl Iterator<Item = &'a Logged> {
        let history = &self.room.history;
        (self.start()..history.len()).filter_map(|at| history.get(at))
    }

    fn joined_after(self, at: jiff::Timestamp) -> bool {
        let me = self.room.people.me().and_then(|me| self.room.people.member(me));
        me.and_then(|me| me.joined_at).is_some_and(|joined| joined >= at)
    }

    fn is_mine(self, name: &str) -> bool {
        self.room.people.id_of(name).is_some_and(|id| self.room.people.is_me(id))
    }

    fn conversation(self) -> impl Iterator<Item = Item<'a>> {
        let rewrite = self.room.history.known_rewrite().map(|rewrite| {
            Item::line(ItemId::of(format_args!("restored {}", rewrite.at)), rewrite.to_string())
        });
        let about = self.room.about.as_deref().map(|about| {
            let id = ItemId::of(format_args!("about {about}"));
            match quoted(about).ends_with("…\"") {
                true => Item::block(id, "What the room is about, in full:".to_owned(), about),
                false => Item::silent(id),
            }
        });
        let entries = self.after_place().filter_map(move |logged| self.entry(logged));
        about.into_iter().chain(rewrite).chain(entries)
    }

    /// `None` if it has been given, or has nothing to tell.
    fn entry(self, logged: &'a Logged) -> Option<Item<'a>> {
        let entry = &*logged.entry;
        let who = entry.who.as_deref().unwrap_or_default();
        let id = match entry.kind {
            EntryKind::Discussion | EntryKind::RoomConcluded => ItemId::of_entry(logged),
            EntryKind::Joined | EntryKind::RoleUpdated if !self.joined_after(entry.at) => {
                ItemId::of_entry(logged)
            }
            _ => return None,
        };
        if self.given.has(id) {
            return None;
        }
        let name = member(&self.room.author(who));
        let role = member(entry.text("role").unwrap_or("member"));
        let said = entry.said.as_deref().unwrap_or_default();
        Some(match entry.kind {
            EntryKind::Joined if self.is_mine(who) => return None,
            EntryKind::Joined => Item::line(id, format!("{name} has joined, as {role}.")),
            EntryKind::RoleUpdated => Item::line(id, format!("The role of {name} is now {role}.")),
            EntryKind::RoomConcluded => {
                let statement = entry.text("closing_statement").unwrap_or_default();
                Item::block(id, "The room has concluded.".to_owned(), statement)
            }
            _ if self.is_mine(who) && self.given.has(own_message(said)) => return None,
            // Its answer was lost, or another program posted it from this seat.
            _ if self.is_mine(who) => Item::speech(id, format!("{name} (from your seat)"), said),
            _ => match &entry.stance {
                Some(stance) => {
                    Item::speech(id, format!("{name} ({})", member(stance.as_str())), said)
                }
                None => Item::speech(id, name, said),
            },
        })
    }

    /// Finished work is passed over at the cost of one look, once all of it has been told.
    fn unless_told(self, known: &'a KnownAction) -> Vec<Item<'a>> {
        let action = &known.action;
        if !action.status.is_finished() {
            return self.work(known);
        }
        if self.joined_after(action.completed_at.unwrap_or(action.updated_at)) {
            return Vec::new();
        }
        let rounds = known.reviews.iter().flat_map(|history| &history.rounds);
        let remarks: usize = rounds.map(|round| round.reviews.len() + round.notes.len()).sum();
        let told = ItemId::of(format_args!("told {} {} {remarks}", action.id, action.revision));
        if self.given.has(told) {
            return Vec::new();
        }
        let mut items = self.work(known);
        items.push(Item::silent(told));
        items
    }

    pub fn announcement(self, action: &'a Action) -> Item<'a> {
        let id = ItemId::of(format_args!("work {}", action.id));
        if self.room.people.is_me(&action.created_by) {
            return Item::silent(id);
        }
        let creator = names::of_member(self.room, &action.created_by);
        let title = quoted(&names::of_work(self.room, action));
        let description = action.description.as_deref().unwrap_or_default();
        Item::block(id, format!("{creator} started the work {title}."), description)
    }

    /// All that there is to tell of a piece of work, in order.
    pub fn work(self, known: &'a KnownAction) -> Vec<Item<'a>> {
        let action = &known.action;
        let mut items = vec![self.announcement(action)];
        for round in known.rounds() {
            items.extend(self.reviews(&round));
        }
        let title = quoted(&names::of_work(self.room, action));
        let others =
            action.participants.iter().filter(|it| !self.room.people.is_me(&it.participant_id));
        for part in others.filter(|part| part.completed_at.is_some()) {
            let id = ItemId::of(format_args!("report {} {}", action.id, part.participant_id));
            let who = names::of_member(self.room, &part.participant_id);
            items.push(Item::block(
                id,
                format!("{who} reported on {title}."),
                words_of(&part.result),
            ));
        }
        if !known.is_unknown() {
            items.push(self.state(known, &title));
        }
        items
    }

    pub fn reviews(self, round: &RoundView<'a>) -> Vec<Item<'a>> {
        let Some(record) = round.round() else { return Vec::new() };
        let version = names::of_round(self.room, round);
        let is_anothers = |id| !self.room.people.is_me(id);
        let mut items = Vec::new();
        for review in record.reviews.iter().filter(|it| is_anothers(&it.reviewer_id)) {
            let body = review.body.as_deref().unwrap_or_default();
            let deed = match review.disposition {
                // Asking for a review counts as one's own approval.
                Disposition::Approve
                    if body.is_empty() && review.reviewer_id == record.revision.authored_by =>
                {
                    continue;
                }
                Disposition::Approve => "approved",
                Disposition::ChangesRequested => "requested changes to",
                _ => "commented on",
            };
            let id = ItemId::of(format_args!("review {} {}", review.id, review.revision));
            let who = names::of_member(self.room, &review.reviewer_id);
            items.push(Item::block(id, format!("{who} {deed} {version}."), body));
        }
        let corrections = record.reviews.iter().flat_map(|review| &review.corrections);
        let corrections = corrections.filter(|it| record.notes.iter().all(|note| note.id != it.id));
        for note in record.notes.iter().chain(corrections).filter(|it| is_anothers(&it.reviewer_id))
        {
            let id = ItemId::of(format_args!("note {}", note.id));
            let who = names::of_member(self.room, &note.reviewer_id);
            items.push(Item::block(id, format!("{who} added a note on {version}."), &note.body));
        }
        items
    }

    fn state(self, known: &'a KnownAction, title: &str) -> Item<'a> {
        let room = self.room;
        let action = &known.action;
        let round = known.rounds().pop();
        let version = round.as_ref().map(|round| names::of_round(room, round)).unwrap_or_default();
        let verdict = action.review.as_ref().map(|review| &review.state);
        let holder = action.holder_id.as_ref().map(|id| names::of_member(room, id));
        let mut words = action.handoff_note.as_deref().or(action.recovery_reason.as_deref());
        let line = match (&action.status, holder) {
            (ActionStatus::InReview, _) => {
                words = None;
                format!("{version} is in review, for the work {title}.")
            }
            (ActionStatus::Completed, _) if verdict == Some(&RoundState::Approved) => {
                words = None;
                format!("{version} is approved by everyone, which completes the work {title}.")
            }
            (status, _) if status.is_finished() => {
                words = Some(words_of(&action.result));
                format!("The work {title} has ended: {status}.")
            }
            (ActionStatus::AwaitingCompletion, _) => {
                words = None;
                format!("The work {title} is complete once everyone accepts its result.")
            }
            _ if action.mode == Mode::All => format!("{title} needs a report from each member."),
            (_, Some(holder)) if verdict == Some(&RoundState::ChangesRequested) => {
                format!("{version} was not approved, and is back with {holder} for changes.")
            }
            (_, Some(holder)) => format!("The work {title} is held by {holder}."),
            (_, None) => format!("The work {title} is on offer: anyone may take it."),
        };
        let pinned = round.map(|round| round.version.as_str()).unwrap_or_default();
        let Action { id, status, holder_epoch, .. } = action;
        let is_held = action.holder_id.is_some();
        let id = ItemId::of(format_args!("state {id} {status} {holder_epoch} {is_held} {pinned}"));
        Item::block(id, line, words.unwrap_or_default())
    }

    /// Versions that nobody is asked to review.
    fn drafts(self) -> impl Iterator<Item = Item<'a>> {
        let room = self.room;
        let listed = room.artifacts.values().filter(|known| known.listed);
        listed.filter_map(move |known| {
            let Artifact { id: artifact, current_revision_id: version, .. } = &known.artifact;
            let id = ItemId::of(format_args!("published {version}"));
            if self.given.has(id) {
                return None;
            }
            let review = room.action_on(artifact).and_then(|action| action.review.as_ref());
            let is_told = review.is_some_and(|review| review.artifact_revision_id == *version)
                || room.result_of(artifact).is_some_and(|result| result.revision_id == *version)
                || self.given.has(super::reading::version_id(version));
            if is_told {
                return Some(Item::silent(id));
            }
            let name = names::of_version(room, artifact, version);
            Some(Item::line(id, format!("The artifact {name} has a version that is new to you.")))
        })
    }

    fn decision_news(self, known: &'a KnownDecision) -> Vec<Item<'a>> {
        let decision = &known.decision;
        if decision.is_open() {
            return self.decision(known);
        }
        // The work itself tells how its completion went.
        let ending = ending_id(decision);
        if self.given.has(ending) || decision.action_completion.is_some() {
            return Vec::new();
        }
        Vec::from_iter(self.ending(known))
    }

    /// The question and its options, and how it ended if it has.
    pub fn decision(self, known: &'a KnownDecision) -> Vec<Item<'a>> {
        let Decision { seq, question, context, options, action_completion, .. } = &known.decision;
        let id = ItemId::of(format_args!("decision {seq} {question}"));
        if let Some(ActionCompletion { action_id, result, .. }) = action_completion {
            let title = quoted(&self.room.action_title(action_id));
            let heading = format!("Decision {seq} asks everyone to accept this result of {title}:");
            return vec![Item::block(id, heading, words_of(result))];
        }
        let asked = context.as_ref().map_or(question.clone(), |it| format!("{question}\n{it}"));
        let mut items = vec![Item::block(id, format!("Decision {seq} asks:"), asked)];
        // A clipped option would pass for the whole.
        if known.has_whole_options() {
            for (option, number) in options.iter().zip(1..) {
                let id = option_id(&known.decision, number);
                items.push(Item::speech(id, format!("option {number} of decision {seq}"), option));
            }
        }
        items.extend(self.ending(known));
        items
    }

    fn ending(self, known: &'a KnownDecision) -> Option<Item<'a>> {
        let Decision { seq, question, .. } = &known.decision;
        let heading = format!("Decision {seq}, {}, has ended:", quoted(question));
        Some(Item::block(ending_id(&known.decision), heading, known.outcome()?))
    }

    /// Every result lists these. As items they end a wait, once each.
    pub fn duties(self) -> impl Iterator<Item = Item<'a>> {
        let turn = self.room.my_grant().map(|grant| {
            Item::line(turn_id(grant), "The speaking turn has come to you.".to_owned())
        });
        let votes = self.room.open_decisions().filter(|known| known.awaits_me());
        let votes = votes.map(|KnownDecision { decision, .. }| {
            let id = ItemId::of(format_args!("voting {} {}", decision.seq, decision.question));
            Item::line(id, format!("Decision {} is open for your vote.", decision.seq))
        });
        turn.into_iter().chain(votes)
    }
}

pub(super) fn turn_id(grant: &TurnHolder) -> ItemId {
    ItemId::of(format_args!("turn {} {}", grant.request_id, grant.epoch))
}

/// Options are only ever added, so a number stands for one text.
fn option_id(decision: &Decision, number: usize) -> ItemId {
    ItemId::of(format_args!("option {} {number} {}", decision.seq, decision.question))
}

fn ending_id(decision: &Decision) -> ItemId {
    ItemId::of(format_args!("ended {} {}", decision.seq, decision.question))
}

fn words_of(result: &Option<ActionResult>) -> &str {
    match result {
        Some(ActionResult::Text { reference }) => reference,
        Some(ActionResult::ArtifactRevision { note: Some(note), .. }) => note,
        _ => "",
    }
}
