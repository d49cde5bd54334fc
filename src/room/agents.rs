//! Each member as an agent: what it is doing now, what it owes, and how it has been getting on.

use std::collections::HashMap;

use jiff::{SignedDuration, Timestamp};

use super::{
    Addressee, Answer, LinkState, Logged, Manner, Program, ProgramState, Room, Streak, Task,
};
use crate::{protocol::*, text};

/// Shares and times are of this many of the room's last entries.
const RECENT_ENTRIES: usize = 500;
/// How long after a call an agent is still taken to be in the middle of things.
const BUSY: SignedDuration = SignedDuration::from_secs(20);

#[derive(Clone, Debug)]
pub struct Agent<'a> {
    pub member: &'a Participant,
    pub doing: Doing<'a>,
    pub owes: Vec<Task<'a>>,
    /// Its share of the recent messages, and of the time that the floor was held, in percent.
    pub talk: Option<usize>,
    pub floor: Option<usize>,
    /// The median time that it took over a review, a report, a vote or a message to it.
    pub answers_in: Option<SignedDuration>,
}

#[derive(Clone, Debug)]
pub enum Doing<'a> {
    /// This machine runs its program, or did.
    Program(&'a Program),
    Refused(Streak<'a>),
    Composing(Timestamp),
    HoldingFloor,
    Queued,
    Reading,
    Acting(&'a CallKind),
    Waiting(&'a Listening),
    BetweenPolls,
    Holding(&'a Action, Option<Timestamp>),
    Silent(Timestamp),
    /// There is no call log. It was last seen to act then, if ever.
    NotKnown(Option<Timestamp>),
}

impl Doing<'_> {
    pub fn word(&self) -> &'static str {
        match self {
            Self::Program(program) => program.word(),
            Self::Refused(_) => "refused",
            Self::Composing(_) => "composing",
            Self::HoldingFloor | Self::Holding(..) => "holding",
            Self::Queued => "queued",
            Self::Reading => "reading",
            Self::Acting(_) => "acting",
            Self::Waiting(_) | Self::BetweenPolls => "waiting",
            Self::Silent(_) => "silent",
            Self::NotKnown(_) => "not known",
        }
    }

    pub fn since(&self) -> Option<Timestamp> {
        match self {
            Self::Program(program) => Some(program.since),
            Self::Refused(streak) => Some(streak.since),
            Self::Composing(since) | Self::Silent(since) => Some(*since),
            Self::Waiting(listening) => Some(listening.since),
            _ => None,
        }
    }

    /// Such as "refused 12 times" or "silent for 14m".
    pub fn describe(&self, now: Timestamp) -> String {
        let age = |at: &Timestamp| text::age(now.duration_since(*at).as_secs());
        match self {
            Self::Program(program) => program.describe(now),
            Self::Refused(Streak { count: 1, .. }) => "refused once".to_owned(),
            Self::Refused(streak) => format!("refused {} times", streak.count),
            Self::Composing(since) => format!("composing for {}", age(since)),
            Self::HoldingFloor => "holding the floor".to_owned(),
            Self::Queued => "queued to speak".to_owned(),
            Self::Reading => "reading".to_owned(),
            Self::Acting(kind) => format!("just did: {}", kind.as_str().replace('_', " ")),
            Self::Waiting(it) if it.on == CallKind::Stream => "watching the room".to_owned(),
            Self::Waiting(_) => "waiting for news".to_owned(),
            Self::BetweenPolls => "waiting, between polls".to_owned(),
            Self::Holding(_, None) => "holding work".to_owned(),
            Self::Holding(_, Some(since)) => format!("holding, silent for {}", age(since)),
            Self::Silent(since) => format!("silent for {}", age(since)),
            Self::NotKnown(Some(at)) => format!("last acted {} ago", age(at)),
            Self::NotKnown(None) => "not known".to_owned(),
        }
    }
}

/// What the recent past says of one member.
#[derive(Default)]
struct Record {
    messages: usize,
    floor: i64,
    last_acted: Option<Timestamp>,
    addressed: Option<Timestamp>,
    answers: Vec<SignedDuration>,
}

impl Room {
    /// The moment that what is known speaks of: a stale room's last read.
    pub fn known_at(&self, now: Timestamp) -> Timestamp {
        if let LinkState::Stale { since } = self.link_state(now) { since } else { now }
    }

    /// In joining order.
    pub fn agents(&self, now: Timestamp) -> Vec<Agent<'_>> {
        let now = self.known_at(now);
        let mut records = self.records(now);
        let messages: usize = records.values().map(|record| record.messages).sum();
        let floor: i64 = records.values().map(|record| record.floor).sum();
        let mut debts = HashMap::<_, Vec<_>>::new();
        for owed in self.owed() {
            debts.entry(owed.member()).or_default().push(owed.task);
        }
        let members = self.people.members.iter();
        let agents = members.map(|member| {
            let mut record = records.remove(&member.id).unwrap_or_default();
            let owes = debts.remove(&Some(&member.id)).unwrap_or_default();
            let name = self.people.given_name(&member.id);
            let has_own_name = name.is_some_and(|name| !self.people.is_ambiguous(name));
            record.answers.sort();
            Agent {
                member,
                doing: self.doing(member, &owes, record.last_acted, now),
                owes,
                talk: (record.messages * 100 + messages / 2)
                    .checked_div(messages)
                    .filter(|_| has_own_name),
                floor: (record.floor * 100 + floor / 2)
                    .checked_div(floor)
                    .and_then(|it| it.try_into().ok()),
                answers_in: record.answers.get(record.answers.len() / 2).copied(),
            }
        });
        agents.collect()
    }

    fn doing<'a>(
        &'a self,
        member: &'a Participant,
        owes: &[Task<'a>],
        last_acted: Option<Timestamp>,
        now: Timestamp,
    ) -> Doing<'a> {
        let id = &member.id;
        let log = self.calls.log_of(id);
        let is_recent = |at: Timestamp| log.is_some_and(|log| log.as_of.duration_since(at) < BUSY);
        let last_write =
            log.and_then(|log| log.last(id, |it| it.is_write() && *it != CallKind::Composing));
        let streak = log.and_then(|log| log.streaks(id).into_iter().next()).filter(|streak| {
            (is_recent(streak.last.at)
                || (streak.count > 1 && log.is_some_and(|it| it.listening(id).is_none())))
                && last_write.is_none_or(|write| write.id <= streak.last.id)
        });
        let is_queued = self.turn.as_ref().is_some_and(|turn| {
            turn.roomwatch_queue.iter().flatten().any(|queued| queued.participant_id == *id)
                || (self.people.is_me(id) && turn.own_queued().is_some())
        });
        let held =
            owes.iter().find_map(|it| if let Task::Finish(it) = it { Some(*it) } else { None });
        let last =
            log.and_then(|log| log.last(id, |_| true)).filter(|call| is_recent(call.ended()));
        let silent = log.and_then(|log| {
            let since = log.silent_since(id)?;
            Some(log.last(id, |_| true).map_or(since, LoggedCall::ended))
        });

        let program = self.program(id).filter(|program| match program.state {
            ProgramState::Running => streak.as_ref().is_none_or(|streak| streak.count == 1),
            // It has since been connected by hand.
            ProgramState::Exited => log.is_none_or(|log| {
                let is_later =
                    |call: &LoggedCall| call.ended().duration_since(program.since) > BUSY;
                log.listening(id).is_none() && !log.last(id, |_| true).is_some_and(is_later)
            }),
            ProgramState::Idle | ProgramState::Paused(_) => true,
        });

        if let Some(program) = program {
            Doing::Program(program)
        } else if let Some(signal) =
            self.composing_now(now).find(|it| it.participant_id == *id && streak.is_none())
        {
            Doing::Composing(signal.started_at)
        } else if let Some(streak) = streak {
            Doing::Refused(streak)
        } else if owes.iter().any(|task| matches!(task, Task::Speak(_))) {
            Doing::HoldingFloor
        } else if is_queued {
            Doing::Queued
        } else if let Some(action) = held {
            Doing::Holding(action, silent.filter(|_| last.is_none()))
        } else if let Some(listening) = log.and_then(|log| log.listening(id)) {
            Doing::Waiting(listening)
        } else if let Some(call) = last.filter(|call| call.status.is_some()) {
            match &call.operation {
                kind if kind.is_wait() => Doing::BetweenPolls,
                kind if kind.is_read() => Doing::Reading,
                kind => Doing::Acting(kind),
            }
        } else {
            silent.map_or(Doing::NotKnown(last_acted), Doing::Silent)
        }
    }

    fn records(&self, now: Timestamp) -> HashMap<&ParticipantId, Record> {
        let members = self.people.members.iter();
        let mut ids = HashMap::new();
        for (name, id) in members.filter_map(|it| Some((it.display_name.as_deref()?, &it.id))) {
            ids.entry(name).and_modify(|shared| *shared = None).or_insert(Some(id));
        }
        let id_of = |name: &str| ids.get(name).copied().flatten();
        let mut records = HashMap::<_, Record>::new();
        let mut addressed = HashMap::<_, Vec<_>>::new();
        for request in &self.requests().all {
            if let Some(Addressee::Member(name)) = &request.to
                && request.manner > Manner::Doubtful
            {
                addressed.entry(request.message.key).or_default().extend(id_of(name));
            }
        }
        let mut opened = None;
        let first = self.history.len().saturating_sub(RECENT_ENTRIES);
        for Logged { key, entry } in
            (first..self.history.len()).filter_map(|at| self.history.get(at))
        {
            if matches!(entry.kind, EntryKind::DecisionOpened | EntryKind::ChoosingStarted) {
                opened = Some(entry.at);
            }
            let author = entry.who.as_deref().and_then(id_of);
            for id in addressed.remove(key).unwrap_or_default() {
                records.entry(id).or_default().addressed.get_or_insert(entry.at);
            }
            let Some(record) = author.map(|id| records.entry(id).or_default()) else { continue };
            let asked = match entry.kind {
                EntryKind::RoleUpdated => continue,
                EntryKind::ChoiceSubmitted | EntryKind::Abstained => opened,
                _ if entry.is_message() => record.addressed.take(),
                _ => None,
            };
            record.last_acted = Some(entry.at);
            record.messages += usize::from(entry.is_message());
            record.answers.extend(asked.map(|asked| entry.at.duration_since(asked)));
        }
        let mut tenures = self.tenures();
        // One turn, caught in the middle, is no measure of a share.
        tenures.retain(|tenure| tenure.start_known);
        for tenure in tenures {
            let held = tenure.within(tenure.from, now).as_millis();
            records.entry(tenure.holder).or_default().floor += i64::try_from(held).unwrap_or(0);
        }
        let since = self.history.get(first).filter(|_| first > 0).map(|logged| logged.entry.at);
        let mut answered = |id, asked: Timestamp, at: Timestamp| {
            let record: &mut Record = records.entry(id).or_default();
            record.last_acted = record.last_acted.max(Some(at));
            // Whoever asks for a review approves in the same moment.
            record.answers.extend((at > asked).then(|| at.duration_since(asked)));
        };
        for known in self.actions.values().filter(|it| Some(it.action.updated_at) >= since) {
            for part in &known.action.participants {
                if let Some(at) = part.completed_at {
                    answered(&part.participant_id, known.action.created_at, at);
                }
            }
            for round in known.rounds() {
                let Some(asked) = self.round_opened_at(&round) else { continue };
                let requester = round.state.map(|state| &state.requested_by_id);
                for (id, answer) in round.answers() {
                    if let Answer::Given(review) = answer {
                        let at = review.created_at;
                        answered(id, if Some(id) == requester { at } else { asked }, at);
                    }
                }
            }
        }
        records
    }

    /// What the view of agents cannot say here, in a sentence.
    pub fn unknown_of_agents(&self) -> Option<String> {
        let floor =
            if self.turn.is_some() { " The floor is counted only while watched." } else { "" };
        let why = self.lack_of_calls()?;
        Some(format!("Who is waiting, reading or being refused is not known: {why}.{floor}"))
    }
}
