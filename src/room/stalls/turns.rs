//! Rules about the speaking turn. Without a call log, most rest on what was watched.

use std::collections::BTreeSet;

use jiff::SignedDuration;

use super::{
    inquiry::{Inquiry, Stall},
    reviews::REVIEW,
    thresholds::{Count, Time},
    votes::{self, VOTE_CLOSING},
    ways::ways,
};
use crate::{
    protocol::*,
    room::{Subject, Task, Tenure},
    text,
};

pub(super) const FLOOR: Time = Time("floor", SignedDuration::from_secs(45));
pub(super) const UNUSED_GRANTS: Count = Count("unused_grants", 2);

/// How long turns that went unused are held against their holder.
const REMEMBERED: SignedDuration = SignedDuration::from_mins(5);

fn present<'a>(q: &Inquiry<'a>) -> Option<(&'a TurnHolder, Tenure<'a>)> {
    let grant = q.room.turn.as_ref()?.holder.as_ref()?;
    let lasts = |it: &&Tenure| it.until.is_none() && *it.holder == grant.participant_id;
    Some((grant, q.tenures().iter().rfind(lasts)?.clone()))
}

fn on_floor<'a>(tenure: &Tenure<'a>) -> Stall<'a> {
    Stall {
        blocker: Some(tenure.holder),
        subject: Subject::Turn,
        thing: "the floor".to_owned(),
        summary: String::new(),
        since: Some(tenure.from),
        evidence: String::new(),
        remedy: String::new(),
        ways: Vec::new(),
    }
}

/// A holder who has read the room in its turn is taken to be writing. The reader's app reads anyway.
fn is_writing(q: &Inquiry, tenure: &Tenure) -> bool {
    !q.room.people.is_me(tenure.holder) && q.has_read_since(tenure.holder, tenure.from)
}

pub(super) fn idle_floor(q: &mut Inquiry) {
    let Some((grant, tenure)) = present(q).filter(|(_, tenure)| !tenure.used) else { return };
    let holder = tenure.holder;
    if q.is_composing(holder) || is_writing(q, &tenure) {
        return;
    }
    if !q.is_overdue(tenure.from, FLOOR) {
        if !tenure.start_known {
            q.cannot_judge(
                "a turn has no grant time, and this one began before the room was watched",
            );
        }
        return;
    }
    let began = if tenure.start_known { "Granted" } else { "Already held" };
    q.raise(Stall {
        summary: format!("{} the floor, with nothing said", q.has(holder)),
        evidence: format!(
            "{began} {}; no post since, and no sign of composing.",
            q.ago(tenure.from)
        ),
        remedy: format!(
            "Only {} can give it up. It lapses {}, or {} if it is renewed.",
            q.called(holder),
            q.ahead(grant.expires_at),
            q.ahead(grant.max_until)
        ),
        ways: q.ways_round(holder, Task::Speak(grant)),
        ..on_floor(&tenure)
    });
}

pub(super) fn unused_grants(q: &mut Inquiry) {
    if q.room.turn.is_none() {
        return;
    }
    let mut ended = q.tenures().to_vec();
    ended.retain(|tenure| tenure.until.is_some() || tenure.used);
    let is_recent = |it: &&Tenure| !q.has_waited(it.until.unwrap_or(q.now), REMEMBERED);
    let holders: BTreeSet<_> = ended.iter().filter(is_recent).map(|it| it.holder).collect();
    for holder in holders {
        let people = &q.room.people;
        let name = people.given_name(holder);
        // By watching, a post is told from its author's name.
        if q.room.calls.host_log().is_none() && name.is_none_or(|name| people.is_ambiguous(name)) {
            continue;
        }
        // A turn that was too short to be seen may have been used.
        let spoke = q.recent_entries().find(|it| it.kind.is_speech() && it.who.as_deref() == name);
        // The reader knows of a turn that they gave up themselves.
        let wasted = |it: &&Tenure| {
            !it.used
                && (it.lapsed || !people.is_me(holder))
                && spoke.is_none_or(|entry| entry.at <= it.from)
        };
        let theirs = ended.iter().rev().filter(|tenure| tenure.holder == holder);
        let run: Vec<_> = theirs.take_while(wasted).collect();
        let Some(first) = run.last().filter(|_| q.is_too_many(run.len(), UNUSED_GRANTS)) else {
            continue;
        };
        let how = match run.iter().filter(|tenure| tenure.lapsed).count() {
            0 => "Each ended before its lease did".to_owned(),
            lapsed if lapsed == run.len() => "Each ran to the end of its lease".to_owned(),
            lapsed => format!("{lapsed} ran to the end of the lease and the rest ended early"),
        };
        let turns = text::count(run.len(), "turn");
        let nudge = format!(
            "your last {turns} ended with no post. Ask for a turn only when you have something to say. {}",
            super::nudge::how_to_speak(q.room, holder)
        );
        let stall = Stall {
            summary: format!("{} had {turns} in a row with no post", q.has(holder)),
            evidence: format!("{how}.{}", q.signs_of(holder)),
            remedy: format!(
                "Whoever queues behind it waits for nothing. Whoever runs {} can check what it does with a grant.",
                people.name(holder)
            ),
            ways: ways([q.nudge(holder, &nudge), q.switch_turns()]),
            ..on_floor(first)
        };
        q.raise_lasting(stall, None);
    }
    let needed = q.limits.count(UNUSED_GRANTS);
    let enough = q.patience(FLOOR).saturating_mul(needed.try_into().unwrap_or(i32::MAX));
    let watched = q.room.journal.observed.front().is_some_and(|it| q.has_waited(it.from, enough));
    if q.room.calls.host_log().is_none() && !watched && ended.len() < needed {
        q.cannot_judge(
            "the host gives no record of past turns, and the room has not been watched for long",
        );
    }
}

/// Taking the floor briefly before answering is healthy, so the turn or the debt must be old.
pub(super) fn floor_while_owing(q: &mut Inquiry) {
    let Some((_, tenure)) = present(q) else { return };
    let holder = tenure.holder;
    let lingering = q.is_overdue(tenure.from, FLOOR) && !is_writing(q, &tenure);
    let mut debts = q.debts(holder);
    debts.retain(|task| matches!(task, Task::Review(_) | Task::Vote(_)));
    let is_old = |task: &Task| match task {
        Task::Vote(decision) => votes::is_closing(q, decision),
        _ => task.since().is_some_and(|asked| q.is_overdue(asked, REVIEW)),
    };
    let Some(first) = debts.iter().copied().find(|task| lingering || is_old(task)) else {
        if !debts.is_empty() && !tenure.start_known {
            q.cannot_judge("the holder owes an answer, but a turn has no grant time");
        }
        return;
    };
    let debts: Vec<_> = debts.iter().map(|task| q.room.describe_task(task)).collect();
    q.raise(Stall {
        summary: format!("{} the floor while owing {}", q.has(holder), text::list(&debts)),
        since: (tenure.start_known || lingering).then_some(tenure.from),
        evidence: "The host names the same participant as the holder and as yet to answer."
            .to_owned(),
        remedy: format!(
            "Reviews and votes need no turn, so {} can answer at once.",
            q.called(holder)
        ),
        ways: q.ways_round(holder, first),
        ..on_floor(&tenure)
    });
}

pub(super) fn closes_while_queued(q: &mut Inquiry) {
    let Some(turn) = &q.room.turn else { return };
    let (Some(own), Some(holder)) = (turn.own_queued(), &turn.holder) else { return };
    let ahead = own.queue_position.unwrap_or(1).saturating_sub(1);
    let others = q.patience(FLOOR).saturating_mul(ahead.try_into().unwrap_or(i32::MAX));
    let place = own.queue_position.map_or_else(|| "not known".to_owned(), text::ordinal);
    for known in q.room.open_decisions() {
        let Decision { seq, question, voting_ends_at: closes, .. } = &known.decision;
        if closes.duration_since(holder.max_until) > others
            || closes.duration_since(q.now) > q.limits.time(VOTE_CLOSING)
        {
            continue;
        }
        q.raise(Stall {
            blocker: None,
            subject: Subject::Decision(*seq),
            thing: format!("\"{question}\""),
            summary: format!("\"{question}\" may close before your turn comes"),
            since: None,
            evidence: format!(
                "It closes {}. Your place in the queue is {place}, and the present turn ends {} at the latest.",
                q.ahead(*closes),
                q.ahead(holder.max_until)
            ),
            remedy: "A turn pauses no deadline. You can vote without one, and give your reasons with the vote.".to_owned(),
            ways: ways([known.awaits_me().then(|| q.own_way(Task::Vote(&known.decision))).flatten()]),
        });
    }
}
