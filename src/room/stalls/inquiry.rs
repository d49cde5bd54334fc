//! What every rule works with: the room, the clock, and the signs of life that the wire gives.

use std::{cell::OnceCell, collections::HashMap};

use jiff::{SignedDuration, Timestamp};

use super::{Finding, Fix, Rule, Unjudged};
use crate::{
    config::Thresholds,
    protocol::*,
    room::{Act, KnownAction, Owed, Room, Subject, cancellers},
    text,
};

/// How far back to look for signs of life, so that a long history costs no more than a short one.
const RECENT_ENTRIES: usize = 2_000;

pub(super) struct Inquiry<'a> {
    pub room: &'a Room,
    pub now: Timestamp,
    pub limits: &'a Thresholds,
    /// The rule being judged.
    pub rule: Rule,
    pub raised: Vec<Raised>,
    pub unjudged: Vec<Unjudged>,
    deeds: OnceCell<HashMap<&'a ParticipantId, Timestamp>>,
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
    pub fix: Option<Fix>,
}

impl<'a> Inquiry<'a> {
    pub fn new(room: &'a Room, now: Timestamp, limits: &'a Thresholds) -> Self {
        let (rule, deeds) = (Rule::MissingReviewer, OnceCell::new());
        Self { room, now, limits, rule, raised: Vec::new(), unjudged: Vec::new(), deeds }
    }

    pub fn raise(&mut self, stall: Stall) {
        let Stall { blocker, subject, thing, summary, since, evidence, remedy, fix } = stall;
        let fix =
            fix.filter(|_| self.room.people.me().is_some() && self.room.write_block().is_none());
        let finding = Finding { rule: self.rule, subject, summary, since, evidence, remedy, fix };
        self.raised.push(Raised { blocker: blocker.cloned(), thing, finding });
    }

    pub fn cannot_judge(&mut self, why: &str) {
        if self.unjudged.iter().all(|other| other.rule != self.rule) {
            self.unjudged.push(Unjudged { rule: self.rule, why: why.to_owned() });
        }
    }

    pub fn open_work(&self) -> impl Iterator<Item = &'a KnownAction> + use<'a> {
        self.room.actions.values().map(AsRef::as_ref).filter(|work: &&KnownAction| work.is_open())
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

    /// `mine` if it is the reader who is waited for. Anyone else can only be asked.
    pub fn mine_or_say(&self, id: &ParticipantId, mine: Fix) -> Option<Fix> {
        Some(if self.room.people.is_me(id) { mine } else { Fix::Say })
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
        match people.member(id).and_then(|member| member.last_seen_at) {
            Some(at) => format!(" {deed}; they last read the room {}.", self.ago(at)),
            None => format!(" {deed}; whether they are reading is not known."),
        }
    }

    /// Whose move it is on an open action.
    pub fn awaited(&self, action: &'a Action) -> Vec<&'a ParticipantId> {
        let known = self.room.actions.get(&action.id);
        known.map(|known| self.room.awaited_on(known)).unwrap_or_default()
    }

    /// Those who have not voted, as far as the host identifies them.
    pub fn outstanding(&self, decision: &'a Decision) -> Vec<&'a ParticipantId> {
        let known = self.room.decisions.get(&decision.seq);
        let owed = known.map(|known| self.room.votes_owed(known)).unwrap_or_default();
        owed.iter().filter_map(Owed::member).collect()
    }

    /// "docs-agent or you": those whom the contract lets cancel an action.
    pub fn cancellers(&self, action: &Action) -> String {
        let names: Vec<_> = cancellers(action).into_iter().map(|id| self.called(id)).collect();
        names.join(" or ")
    }

    pub fn may_cancel(&self, action: &Action) -> bool {
        self.room.should_offer(Act::Cancel(action))
    }
}

fn deeds(room: &Room) -> HashMap<&ParticipantId, Timestamp> {
    let mut by_name = HashMap::new();
    for logged in room.history.iter().rev().take(RECENT_ENTRIES) {
        if let Some(who) = logged.entry.who.as_deref() {
            by_name.entry(who).or_insert(logged.entry.at);
        }
    }
    let mut deeds: HashMap<_, _> =
        by_name.into_iter().filter_map(|(name, at)| Some((room.people.id_of(name)?, at))).collect();
    let mut note = |id, at: Timestamp| {
        deeds.entry(id).and_modify(|last| *last = at.max(*last)).or_insert(at);
    };
    for document in room.artifacts.values() {
        if let Some(head) = document.newest() {
            note(&head.authored_by, head.created_at);
        }
        for review in &document.artifact.review_status.current {
            note(&review.reviewer_id, review.updated_at);
        }
    }
    for action in room.actions.values().map(|work| &work.action) {
        note(&action.created_by, action.created_at);
        if let Some(round) = &action.review {
            note(&round.requested_by_id, round.requested_at);
        }
        for part in &action.participants {
            if let Some(at) = part.completed_at {
                note(&part.participant_id, at);
            }
        }
    }
    deeds
}
