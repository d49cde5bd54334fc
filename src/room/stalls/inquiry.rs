//! What every rule works with: the room, the clock, and the signs of life that the wire gives.

use std::{cell::OnceCell, collections::HashMap};

use jiff::{SignedDuration, Timestamp};

use super::{
    Finding, Rule, Thresholds, Unjudged, Way,
    thresholds::{Count, Time},
};
use crate::{
    protocol::*,
    room::{CallLog, KnownAction, Matter, Owed, Request, Room, Subject, Task, Tenure, Wait},
    text,
};

/// How far back to look for signs of life, so that a long history costs no more than a short one.
const RECENT_ENTRIES: usize = 2_000;

pub(super) struct Inquiry<'a> {
    pub room: &'a Room,
    pub now: Timestamp,
    pub limits: &'a Thresholds,
    /// Stands in for every rule's patience.
    after: Option<SignedDuration>,
    pub owed: Vec<Owed<'a>>,
    /// The waits on each member, and those that are only in words.
    waits_on: HashMap<&'a ParticipantId, Vec<Wait<'a>>>,
    in_words: Vec<Wait<'a>>,
    /// The rule being judged.
    pub rule: Rule,
    pub raised: Vec<Raised>,
    pub unjudged: Vec<Unjudged>,
    deeds: OnceCell<HashMap<&'a ParticipantId, Timestamp>>,
    last_messages: OnceCell<HashMap<&'a str, &'a Entry>>,
    tenures: OnceCell<Vec<Tenure<'a>>>,
}

pub(super) struct Raised {
    pub blocker: Option<ParticipantId>,
    pub thing: String,
    pub finding: Finding,
}

/// What a rule has to say. See [`Finding`].
pub(super) struct Stall<'a> {
    pub blocker: Option<&'a ParticipantId>,
    pub subject: Subject,
    /// What is held up, to follow "is holding up".
    pub thing: String,
    pub summary: String,
    pub since: Option<Timestamp>,
    pub evidence: String,
    pub remedy: String,
    pub ways: Vec<Way>,
}

impl<'a> Inquiry<'a> {
    pub fn new(
        room: &'a Room,
        now: Timestamp,
        limits: &'a Thresholds,
        after: Option<SignedDuration>,
    ) -> Self {
        let waits = room.waits();
        let mut waits_on = HashMap::<_, Vec<_>>::new();
        for wait in &waits {
            if let Some(id) = wait.member() {
                waits_on.entry(id).or_default().push(*wait);
            }
        }
        Self {
            room,
            now,
            limits,
            after,
            owed: room.owed(),
            waits_on,
            in_words: waits.into_iter().filter(|wait| wait.request().is_some()).collect(),
            rule: Rule::ALL[0],
            raised: Vec::new(),
            unjudged: Vec::new(),
            deeds: OnceCell::new(),
            last_messages: OnceCell::new(),
            tenures: OnceCell::new(),
        }
    }

    pub fn raise(&mut self, stall: Stall) {
        let began = stall.since;
        self.add(stall, began);
    }

    /// For a stall whose `since` moves on with each message or call. It is the same trouble as before,
    /// unless the reader has spoken or the blocker has got work done since `start`.
    pub fn raise_lasting(&mut self, stall: Stall, start: Option<Timestamp>) {
        let my_message = self.room.people.me().and_then(|me| self.last_message(me));
        let worked = stall.blocker.and_then(|id| self.room.deeds_in_work().get(id));
        let breaks = [start, my_message.map(|entry| entry.at), worked.copied()];
        let began = breaks.into_iter().filter(|at| *at <= stall.since).max().flatten();
        self.add(stall, began);
    }

    fn add(&mut self, stall: Stall, began: Option<Timestamp>) {
        let Stall { blocker, subject, thing, summary, since, evidence, remedy, ways } = stall;
        let rule = self.rule;
        let quotes = Vec::new();
        let finding =
            Finding { rule, subject, summary, since, began, evidence, quotes, remedy, ways };
        self.raised.push(Raised { blocker: blocker.cloned(), thing, finding });
    }

    /// Whether an earlier rule has said why this participant cannot get on.
    pub fn is_explained(&self, id: &ParticipantId) -> bool {
        self.raised.iter().any(|it| it.finding.rule.is_cause() && it.blocker.as_ref() == Some(id))
    }

    pub fn waits_on(&self, id: &ParticipantId) -> impl Iterator<Item = Wait<'a>> {
        self.waits_on.get(id).into_iter().flatten().copied()
    }

    pub fn waits_in_words(&self) -> impl Iterator<Item = Wait<'a>> {
        self.in_words.iter().copied()
    }

    /// Such as "a review of Release plan v2", or "an answer to lead".
    pub fn describe(&self, wait: &Wait) -> String {
        match (wait.matter, wait.waiter) {
            (Matter::Duty(task), _) => self.room.describe_task(&task),
            (Matter::Answer(_), Some(waiter)) => format!("an answer to {}", self.called(waiter)),
            (Matter::Answer(_), None) => "an answer".to_owned(),
        }
    }

    pub fn quote_request(&self, request: &Request) -> String {
        let author = self.room.author(request.author().unwrap_or("someone"));
        format!("{author} wrote {}: \"{}\"", self.ago(request.at()), request.excerpt())
    }

    /// Among the recent entries. A name that two share has none.
    pub fn last_message(&self, id: &ParticipantId) -> Option<&'a Entry> {
        let people = &self.room.people;
        let name = people.given_name(id).filter(|name| !people.is_ambiguous(name))?;
        let last_messages = self.last_messages.get_or_init(|| {
            let mut last = HashMap::new();
            for entry in self.recent_entries().filter(|entry| entry.is_message()) {
                last.entry(entry.who.as_deref().unwrap_or_default()).or_insert(entry);
            }
            last
        });
        last_messages.get(name).copied()
    }

    /// Whether an earlier rule has laid something at this participant's door.
    pub fn has_raised(&self, rule: Rule, id: &ParticipantId) -> bool {
        self.raised.iter().any(|it| it.finding.rule == rule && it.blocker.as_ref() == Some(id))
    }

    /// How long something may wait.
    pub fn patience(&self, threshold: Time) -> SignedDuration {
        self.after.unwrap_or_else(|| self.limits.time(threshold))
    }

    pub fn is_overdue(&self, since: Timestamp, threshold: Time) -> bool {
        self.has_waited(since, self.patience(threshold))
    }

    pub fn is_too_many(&self, count: usize, threshold: Count) -> bool {
        count >= self.limits.count(threshold)
    }

    /// The call log, for a rule that can say nothing without it.
    pub fn call_log(&mut self) -> Option<&'a CallLog> {
        if let Some(why) = self.room.lack_of_calls() {
            self.cannot_judge(why);
        }
        self.room.calls.log()
    }

    pub fn tenures(&self) -> &[Tenure<'a>] {
        self.tenures.get_or_init(|| self.room.tenures())
    }

    pub fn cannot_judge(&mut self, why: &str) {
        if self.unjudged.iter().all(|other| other.rule != self.rule) {
            self.unjudged.push(Unjudged { rule: self.rule, why: why.to_owned() });
        }
    }

    pub fn open_work(&self) -> impl Iterator<Item = &'a KnownAction> + use<'a> {
        self.room.open_work()
    }

    pub fn has_waited(&self, since: Timestamp, limit: SignedDuration) -> bool {
        self.now.duration_since(since) >= limit
    }

    pub fn ago(&self, at: Timestamp) -> String {
        format!("{} ago", text::age(self.now.duration_since(at).as_secs()))
    }

    pub fn ahead(&self, at: Timestamp) -> String {
        format!("in {}", text::age(at.duration_since(self.now).as_secs()))
    }

    pub fn called(&self, id: &ParticipantId) -> String {
        self.room.people.called(id)
    }

    /// "docs-agent is", or "you are".
    pub fn is(&self, id: &ParticipantId) -> String {
        format!("{} {}", self.called(id), if self.room.people.is_me(id) { "are" } else { "is" })
    }

    /// "docs-agent has", or "you have".
    pub fn has(&self, id: &ParticipantId) -> String {
        format!("{} {}", self.called(id), if self.room.people.is_me(id) { "have" } else { "has" })
    }

    pub fn is_composing(&self, id: &ParticipantId) -> bool {
        self.room.composing_now(self.now).any(|signal| signal.participant_id == *id)
    }

    /// When a participant last did something that is certainly theirs. Reading is not doing.
    pub fn last_deed(&self, id: &ParticipantId) -> Option<Timestamp> {
        match self.is_composing(id) {
            true => Some(self.now),
            false => self.deeds.get_or_init(|| deeds(self.room)).get(id).copied(),
        }
    }

    /// Newest first.
    pub fn recent_entries(&self) -> impl Iterator<Item = &'a Entry> + use<'a> {
        self.room.history.iter().rev().take(RECENT_ENTRIES).map(|logged| &*logged.entry)
    }

    /// Whether [`Self::last_deed`] has looked at every message of the last `period`.
    pub fn sees_back(&self, period: SignedDuration) -> bool {
        let history = &self.room.history;
        let oldest = history.get(history.len().saturating_sub(RECENT_ENTRIES));
        let all_here = history.is_whole() || history.len() >= history.message_count();
        (all_here && history.len() <= RECENT_ENTRIES)
            || oldest.is_some_and(|oldest| self.has_waited(oldest.entry.at, period))
    }

    /// A sentence on whether a participant is still around.
    pub fn signs_of(&self, id: &ParticipantId) -> String {
        let people = &self.room.people;
        let name = people.name(id);
        let deed = match self.last_deed(id) {
            _ if people.is_me(id) => return String::new(),
            _ if self.is_composing(id) => return format!(" {name} is composing."),
            Some(at) => format!("{name} last acted {}", self.ago(at)),
            None => format!("When {name} last acted is not known"),
        };
        if let Some(log) = self.room.calls.log_of(id) {
            let read = log.last(id, CallKind::is_read).map_or_else(
                || "no read of theirs is logged".to_owned(),
                |call| format!("they last read the room {}", self.ago(call.ended())),
            );
            let listening = if log.listening(id).is_some() { "listening" } else { "not listening" };
            return format!(" {deed}; {read}, and they are {listening}.");
        }
        match people.member(id).and_then(|member| member.last_seen_at) {
            Some(at) => format!(" {deed}; they are known to have read the room {}.", self.ago(at)),
            None => format!(" {deed}; whether they are reading is not known."),
        }
    }

    /// Whether they were seen to read the room after this moment. A tool's wait ends in a read.
    pub fn has_read_since(&self, id: &ParticipantId, at: Timestamp) -> bool {
        let reads: fn(&CallKind) -> bool = match self.room.is_local(id) {
            true => |kind| !kind.is_write(),
            false => CallKind::is_read,
        };
        let read = self.room.calls.log().and_then(|log| log.last(id, reads));
        read.is_some_and(|call| call.ended() >= at)
    }

    /// What one participant owes, most pressing first.
    pub fn debts(&self, id: &ParticipantId) -> Vec<Task<'a>> {
        let task =
            |wait: Wait<'a>| if let Matter::Duty(task) = wait.matter { Some(task) } else { None };
        self.waits_on(id).filter_map(task).collect()
    }

    /// What is owed on one subject, by each member who owes it.
    pub fn owed_on(&self, subject: &Subject) -> Vec<(&'a ParticipantId, Task<'a>)> {
        let on_it = self.owed.iter().filter(|owed| owed.task.subject() == *subject);
        on_it.filter_map(|owed| Some((owed.member()?, owed.task))).collect()
    }

    /// What is owed by members who could give it. An observer's debts have a rule of their own.
    pub fn answerable(&self) -> Vec<(&'a ParticipantId, Task<'a>)> {
        let owed = self.owed.iter().filter_map(|owed| Some((owed.member()?, owed.task)));
        owed.filter(|(id, _)| !self.is_observer(id)).collect()
    }

    pub fn is_observer(&self, id: &ParticipantId) -> bool {
        let people = &self.room.people;
        let role = if people.is_me(id) { people.my_role() } else { None };
        role.or(people.member(id).map(|member| &member.role)) == Some(&Role::Observer)
    }
}

fn deeds(room: &Room) -> HashMap<&ParticipantId, Timestamp> {
    let mut by_name = HashMap::new();
    for logged in room.history.iter().rev().take(RECENT_ENTRIES) {
        // These name a member for what its runner, its reviewers or the operator did.
        let is_deed = !matches!(
            logged.entry.kind,
            EntryKind::ActionLeaseRenewed
                | EntryKind::ActionCompleted
                | EntryKind::ActionReviewChangesRequested
                | EntryKind::RoleUpdated
        );
        if let Some(who) = logged.entry.who.as_deref().filter(|_| is_deed) {
            by_name.entry(who).or_insert(logged.entry.at);
        }
    }
    let mut deeds: HashMap<_, _> =
        by_name.into_iter().filter_map(|(name, at)| Some((room.people.id_of(name)?, at))).collect();
    for (id, at) in room.deeds_in_work() {
        deeds.entry(id).and_modify(|last| *last = (*at).max(*last)).or_insert(*at);
    }
    deeds
}
