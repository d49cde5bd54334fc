//! Rules about waits that no duty records: for an answer, or for anything at all.

use std::collections::HashSet;

use jiff::Timestamp;

use super::{
    activity::ABSENCE,
    inquiry::{Inquiry, Stall},
    presence::LISTENING,
    thresholds::Time,
    ways::ways,
};
use crate::{
    protocol::*,
    room::{Program, ProgramState, Purpose, Request, Subject, Wait, Who},
    text,
};

pub(super) const IDLE: Time = Time::minutes("idle", 3);
pub(super) const SILENCE: Time = Time::minutes("silence", 20);

pub(super) fn unanswered_request(q: &mut Inquiry) {
    let mut raised = HashSet::new();
    for wait in q.waits_in_words().collect::<Vec<_>>() {
        let (Some(waiter), Some(on), Some(request)) = (wait.waiter, wait.member(), wait.request())
        else {
            continue;
        };
        if !raised.contains(&(waiter, on)) && request_to_member(q, waiter, on, request) {
            raised.insert((waiter, on));
        }
    }
    let to_nobody = q.waits_in_words().filter(|wait| wait.on == Who::Anyone).last();
    if let Some(wait) = to_nobody {
        request_to_nobody(q, wait);
    }
}

/// Returns whether it was raised.
fn request_to_member(
    q: &mut Inquiry,
    waiter: &ParticipantId,
    on: &ParticipantId,
    request: &Request,
) -> bool {
    let asked = request.at();
    if !q.is_overdue(asked, LISTENING) || q.is_explained(on) || q.is_observer(on) {
        return false;
    }
    let is_on_me = q.room.people.is_me(on);
    let is_mutual = request.purpose == Purpose::Waits && says_it_waits_for(q, on, waiter);
    let is_watched = q.room.calls.log_of(on).is_some() || q.program(on).is_some();
    let is_late = if is_on_me {
        true
    } else if is_mutual {
        !(q.program(on).is_some() && q.is_known_to_work(on))
    } else {
        // What only tells needs no answer once it has been read, and a vote or a review may be one.
        let has_run = |it: &Program| it.state == ProgramState::Idle && it.since > asked;
        let has_heard = q.has_read_since(on, asked) || q.program(on).is_some_and(has_run);
        let is_settled =
            (request.purpose < Purpose::Asks && has_heard) || q.last_deed(on) > Some(asked);
        !is_settled && q.is_late(on, asked, if is_watched { LISTENING } else { ABSENCE })
    };
    if !is_late {
        return false;
    }
    let debts: Vec<_> = q.debts(waiter).iter().map(|it| q.room.describe_task(it)).collect();
    let meanwhile = match debts.is_empty() || q.room.people.is_me(waiter) {
        true => String::new(),
        false => format!(" Meanwhile {} owes {}.", q.called(waiter), text::list(&debts)),
    };
    let answer =
        q.say("answer it".into(), Some(format!("@{} ", request.author().unwrap_or_default())));
    q.raise(Stall {
        blocker: Some(on),
        subject: match is_on_me {
            true => Subject::Entry(request.message.key),
            false => Subject::Person(on.clone()),
        },
        thing: format!("an answer to {}", q.called(waiter)),
        summary: match is_mutual {
            true => format!("{} and {} are waiting for each other", q.called(waiter), q.called(on)),
            false => format!("{} waiting for an answer from {}", q.is(waiter), q.called(on)),
        },
        since: Some(asked),
        evidence: format!("{}{meanwhile}{}", q.quote_request(request), q.signs_of(on)),
        remedy: match is_mutual {
            true => "One of them has to be told to go first.".to_owned(),
            false => "Nothing in the room records this wait, so nothing ends it but an answer."
                .to_owned(),
        },
        ways: if is_on_me { ways([answer]) } else { ways([q.remind(on, waiter), q.reseat(on)]) },
    });
    true
}

/// Whether its last message says so. The other's later message may have been no answer to it.
fn says_it_waits_for(q: &Inquiry, id: &ParticipantId, other: &ParticipantId) -> bool {
    let people = &q.room.people;
    let Some(other) = people.given_name(other) else { return false };
    let last_deed = q.last_deed(id);
    q.room.requests().all.iter().rev().any(|it| {
        it.purpose == Purpose::Waits
            && it.is_for(other)
            && it.author() == people.given_name(id)
            && last_deed <= Some(it.at())
    })
}

fn request_to_nobody(q: &mut Inquiry, wait: Wait) {
    let (Some(waiter), Some(request)) = (wait.waiter, wait.request()) else { return };
    let Some(moved) = last_movement(q) else { return };
    let patience = if others(q).all(|id| q.is_listening(id)) { IDLE } else { SILENCE };
    // Others may go on saying that they are standing by.
    let quiet_since = match request.purpose {
        Purpose::Waits => q.room.progressed_at().map_or(request.at(), |at| at.max(request.at())),
        _ => moved,
    };
    if !q.is_overdue(quiet_since, patience) || !q.is_overdue(moved, IDLE) {
        return;
    }
    let is_at_work = |id: &ParticipantId| match id == waiter && request.purpose == Purpose::Waits {
        true => q.is_known_to_work(id),
        false => q.is_working(id),
    };
    if others(q).any(is_at_work) || is_told_otherwise(q, waiter, request) {
        return;
    }
    let answer = format!("@{} ", request.author().unwrap_or_default());
    let first = match q.room.people.is_me(waiter) {
        true => q.say("ask someone by name".into(), None),
        false => q.say("answer it".into(), Some(answer)),
    };
    let whose = match q.room.people.is_me(waiter) {
        true => "your request".to_owned(),
        false => format!("a request from {}", q.called(waiter)),
    };
    let stall = Stall {
        blocker: None,
        // One to all is among the reader's mentions.
        subject: match request.to.is_some() && !q.room.people.is_me(waiter) {
            true => Subject::Entry(request.message.key),
            false => Subject::Room,
        },
        thing: "the room".to_owned(),
        summary: format!("the room has gone quiet on {whose}: \"{}\"", request.excerpt()),
        since: Some(request.at()),
        evidence:
            "It asks nobody in particular, nobody has answered, and nobody is known to be working."
                .to_owned(),
        remedy: "Nothing will happen until someone answers.".to_owned(),
        ways: ways([first]),
    };
    // To ask again is nothing new, but to ask after merely standing by is.
    let progressed = q.room.progressed_at();
    let asks_too = |it: &&Request| {
        it.to == request.to && it.author() == request.author() && Some(it.at()) > progressed
    };
    let first_asked = q.room.requests().all.iter().find(asks_too).map(Request::at);
    q.raise_lasting(stall, first_asked.or(progressed));
}

/// Whether another finding quotes it, or it only says that its author waits for something that is known.
fn is_told_otherwise(q: &Inquiry, waiter: &ParticipantId, request: &Request) -> bool {
    let is_known =
        |wait: &Wait| wait.waiter == Some(waiter) && wait.member().is_some_and(|on| on != waiter);
    q.raised.iter().any(|it| it.blocker.as_ref() == Some(waiter))
        || (request.purpose == Purpose::Waits && q.room.waits().iter().any(is_known))
}

/// Each waits for the others to move. One that has left holds nothing up, nor does the operator,
/// who may be a person.
pub(super) fn all_waiting(q: &mut Inquiry) {
    let room = q.room;
    if !q.owed.is_empty() || room.open_decisions().next().is_some() || !q.raised.is_empty() {
        return;
    }
    let is_asked = |wait: Wait| wait.request().is_some_and(|it| it.purpose >= Purpose::Asks);
    let moved = last_movement(q).filter(|at| q.is_overdue(*at, IDLE));
    let Some(moved) = moved.filter(|_| !q.waits_in_words().any(is_asked)) else { return };
    let Some(log) = q.call_log() else { return };
    let (waiting, away): (Vec<_>, Vec<_>) = others(q).partition(|id| q.is_listening(id));
    let tried = waiting.iter().filter_map(|id| Some(log.last(id, CallKind::is_write)?.at));
    let since = tried.fold(moved, Ord::max);
    let has_left = |id: &&ParticipantId| match q.program(id) {
        Some(program) => program.state != ProgramState::Running,
        None => {
            let silent = log.silent_since(id).unwrap_or(moved);
            room.operator() == Some(id) || q.is_overdue(silent, ABSENCE)
        }
    };
    if waiting.is_empty() || !away.iter().all(has_left) || !q.is_overdue(since, IDLE) {
        return;
    }
    let stall = Stall {
        blocker: None,
        subject: Subject::Room,
        thing: "the room".to_owned(),
        summary: "everybody is waiting, and nobody owes anything".to_owned(),
        since: Some(since),
        evidence: format!(
            "{} only listened for {}. No review, vote, report or action is open.",
            match waiting[..] {
                [only] => q.has(only),
                [.., _, _, _, _, _] => format!("{} agents have", waiting.len()),
                _ => format!("{} have", room.people.all_called(waiting)),
            },
            text::age(q.now.duration_since(since).as_secs())
        ),
        remedy: "Nothing will wake them until someone speaks or starts work. If the work is done, the room can be closed.".to_owned(),
        ways: ways([q.ask_the_room("who moves next", None), q.start_work(), q.close()]),
    };
    q.raise_lasting(stall, room.progressed_at());
}

/// The participants besides the reader.
fn others<'a>(q: &Inquiry<'a>) -> impl Iterator<Item = &'a ParticipantId> + use<'a> {
    let people = &*q.room.people;
    people.participants().map(|member| &member.id).filter(move |id| !people.is_me(id))
}

/// The last message, or change to the work.
fn last_movement(q: &Inquiry) -> Option<Timestamp> {
    let entry = q.room.history.iter().next_back().map(|logged| logged.entry.at);
    let joins = q.room.people.participants().filter_map(|member| member.joined_at);
    let composing = q.room.composing_now(q.now).map(|_| q.now);
    q.room.work_changed_at().into_iter().chain(entry).chain(joins).chain(composing).max()
}
