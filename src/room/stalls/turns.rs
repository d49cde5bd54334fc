//! Rules about the speaking turn. The wire has no grant time, so most rest on what was watched.

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};

use super::{
    Fix,
    inquiry::{Inquiry, Stall},
    votes,
};
use crate::{
    protocol::*,
    room::{Grant, Subject},
    text,
};

/// The host's clock is known to a second.
const CLOCK_SLACK: SignedDuration = SignedDuration::from_secs(1);

fn current_grant<'a>(q: &Inquiry<'a>) -> Option<&'a Grant> {
    q.room.journal.grants.back().filter(|grant| grant.ended.is_none())
}

/// A turn is needed to say anything, so only its holder has a fix.
fn on_floor<'a>(q: &Inquiry, holder: &'a ParticipantId, since: Timestamp) -> Stall<'a> {
    Stall {
        blocker: Some(holder),
        subject: Subject::Turn,
        thing: "the floor".to_owned(),
        summary: String::new(),
        since: Some(since),
        evidence: String::new(),
        remedy: String::new(),
        fix: q.room.my_grant().filter(|_| q.room.people.is_me(holder)).map(|_| Fix::GiveUpTurn),
    }
}

pub(super) fn idle_floor(q: &mut Inquiry) {
    let Some(grant) = current_grant(q).filter(|grant| !grant.used) else { return };
    let TurnHolder { participant_id: holder, expires_at, max_until, .. } = &grant.holder;
    if q.is_composing(holder) {
        return;
    }
    if !q.has_waited(grant.seen.from, q.limits.floor) {
        if !grant.start_seen {
            q.cannot_judge(
                "a turn has no grant time, and this one began before the room was watched",
            );
        }
        return;
    }
    let began = if grant.start_seen { "Granted" } else { "Already held" };
    q.raise(Stall {
        summary: format!("{} the floor, with nothing said", q.has(holder)),
        evidence: format!(
            "{began} {}; no post since, and no sign of composing.",
            q.ago(grant.seen.from)
        ),
        remedy: format!(
            "Only {} can give it up. It lapses {}, or {} if it is renewed.",
            q.called(holder),
            q.ahead(*expires_at),
            q.ahead(*max_until)
        ),
        ..on_floor(q, holder, grant.seen.from)
    });
}

pub(super) fn unused_grants(q: &mut Inquiry) {
    let (journal, needed) = (&q.room.journal, q.limits.unused_grants.max(1) as usize);
    // An expiry looks like a release, unless it was watched to the end of its lease.
    let lapsed = |grant: &&Grant| {
        grant.ended.is_some_and(|ended| {
            !grant.used
                && grant.holder.expires_at.duration_since(ended) <= CLOCK_SLACK
                && journal
                    .observed
                    .iter()
                    .any(|it| it.from <= grant.seen.until && ended <= it.until)
        })
    };
    let ended = || journal.grants.iter().rev().filter(|grant| grant.ended.is_some() || grant.used);
    let recent =
        ended().take_while(|grant| !q.has_waited(grant.ended.unwrap_or(q.now), q.limits.silence));
    let holders: BTreeSet<_> = recent.map(|grant| &grant.holder.participant_id).collect();
    for holder in holders {
        let theirs = ended().filter(|grant| grant.holder.participant_id == *holder);
        let run: Vec<_> = theirs.take_while(lapsed).collect();
        let Some(first) = run.last().filter(|_| run.len() >= needed) else { continue };
        q.raise(Stall {
            summary: format!("{} let {} in a row lapse unused", q.has(holder), text::count(run.len(), "turn")),
            evidence: format!("Each ended with its lease, and with no post.{}", q.signs_of(holder)),
            remedy: format!(
                "The queue waits out every one. Whoever runs {} can check that it notices its grants.",
                q.room.people.name(holder)
            ),
            ..on_floor(q, holder, first.seen.from)
        });
    }
    let enough = q.limits.floor.saturating_mul(needed.try_into().unwrap_or(i32::MAX));
    let watched = journal.observed.front().is_some_and(|first| q.has_waited(first.from, enough));
    if q.room.turn.is_some() && !watched && ended().count() < needed {
        q.cannot_judge(
            "the host keeps no record of past turns, and the room has not been watched for long",
        );
    }
}

/// Taking the floor briefly before answering is healthy, so the turn or the debt must be old.
pub(super) fn floor_while_owing(q: &mut Inquiry) {
    let Some(grant) = current_grant(q) else { return };
    let holder = &grant.holder.participant_id;
    let lingering = q.has_waited(grant.seen.from, q.limits.floor);
    let mut debts = Vec::new();
    for round in q.open_work().filter_map(|work| work.open_round()) {
        if let Some(state) = round.state.filter(|_| round.missing().contains(&holder)) {
            let old = q.has_waited(state.requested_at, q.limits.review);
            debts.push((old, format!("a review of {}", q.room.round_label(&round))));
        }
    }
    for decision in q.room.open_decisions().map(|known| &known.decision) {
        if decision.status == DecisionStatus::Voting && q.outstanding(decision).contains(&holder) {
            debts.push((
                votes::is_closing(q, decision),
                format!("a vote on \"{}\"", decision.question),
            ));
        }
    }
    if !debts.iter().any(|(old, _)| *old || lingering) {
        if !debts.is_empty() && !grant.start_seen {
            q.cannot_judge("the holder owes an answer, but a turn has no grant time");
        }
        return;
    }
    let debts: Vec<_> = debts.into_iter().map(|(_, what)| what).collect();
    q.raise(Stall {
        summary: format!("{} the floor while owing {}", q.has(holder), text::list(&debts)),
        since: (grant.start_seen || lingering).then_some(grant.seen.from),
        evidence: "The host names the same participant as the holder and as yet to answer."
            .to_owned(),
        remedy: format!(
            "Reviews and votes need no turn, so {} can answer at once.",
            q.called(holder)
        ),
        ..on_floor(q, holder, grant.seen.from)
    });
}

pub(super) fn closes_while_queued(q: &mut Inquiry) {
    let Some(turn) = &q.room.turn else { return };
    let (Some(own), Some(holder)) = (turn.own_queued(), &turn.holder) else { return };
    let ahead = own.queue_position.unwrap_or(1).saturating_sub(1);
    let others = q.limits.floor.saturating_mul(ahead.try_into().unwrap_or(i32::MAX));
    let place = own.queue_position.map_or_else(|| "not known".to_owned(), text::ordinal);
    for known in q.room.open_decisions() {
        let Decision { seq, question, voting_ends_at: closes, .. } = &known.decision;
        if closes.duration_since(holder.max_until) > others
            || closes.duration_since(q.now) > q.limits.vote_closing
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
            fix: known.awaits_me().then_some(Fix::Vote),
        });
    }
}
