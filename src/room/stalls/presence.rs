//! Rules about who is there at all.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::{
    activity::ABSENCE,
    inquiry::{Inquiry, Stall},
    thresholds::Time,
    ways::ways,
};
use crate::{
    protocol::*,
    room::{Matter, Pause, ProgramState, Purpose, Subject, Task, Wait},
    text,
};

pub(super) const LISTENING: Time = Time::minutes("listening", 5);
pub(super) const JOIN: Time = Time::minutes("join", 15);

/// One that the user paused matters only while something waits for it.
pub(super) fn agent_paused(q: &mut Inquiry) {
    for seat in q.room.local_seats() {
        let id = &seat.id;
        let Some(program) = &seat.program else { continue };
        let ProgramState::Paused(pause) = &program.state else { continue };
        let waits: Vec<_> = q.waits_on(id).map(|wait| q.describe(&wait)).collect();
        let summary = match pause {
            Pause::Runner(why) => format!("{} paused, because {why}", q.is(id)),
            _ if waits.is_empty() => continue,
            _ => format!("{} {}, as you asked", q.is(id), program.word()),
        };
        q.raise(Stall {
            blocker: Some(id),
            subject: Subject::Person(id.clone()),
            thing: "the room".to_owned(),
            summary,
            since: Some(program.since),
            evidence: match waits.is_empty() {
                true => "Nothing is waiting for it yet.".to_owned(),
                false => format!("The room waits for it: {}.", text::list(&waits)),
            },
            remedy: "Its program does not run until you restart it, in the agents view.".to_owned(),
            ways: std::iter::once(q.restart(id))
                .chain(q.debts(id).into_iter().flat_map(|task| q.ways_without(id, task)))
                .collect(),
        });
    }
}

/// The host goes on waiting for someone whom it would refuse.
pub(super) fn observer_owes(q: &mut Inquiry) {
    for owed in q.owed.clone() {
        let Some(id) = owed.member().filter(|id| q.is_observer(id)) else { continue };
        let task = owed.task;
        let what = q.room.describe_task(&owed.task);
        let name = q.room.people.given_name(id);
        let changed = q
            .recent_entries()
            .find(|entry| entry.kind == EntryKind::RoleUpdated && entry.who.as_deref() == name);
        let since = changed.map(|entry| entry.at).max(task.since());
        let mut ways = ways([q.restore_role(id)]);
        ways.extend(q.ways_without(id, task));
        q.raise(Stall {
            blocker: Some(id),
            subject: task.subject(),
            summary: format!("{} an observer now, yet the room waits for {what}", q.is(id)),
            thing: what,
            since,
            evidence: format!(
                "The host still counts on {}, and an observer's seat cannot write.",
                q.called(id)
            ),
            remedy: "No answer can come from that seat until it takes part again.".to_owned(),
            ways,
        });
    }
}

/// Something waits for an agent that is neither working nor listening.
pub(super) fn not_listening(q: &mut Inquiry) {
    let asked = q.waits_in_words().filter_map(|wait| wait.member());
    let awaited: BTreeSet<_> = q.owed.iter().filter_map(|it| it.member()).chain(asked).collect();
    for id in awaited {
        let is_paused = q.program(id).is_some_and(|it| matches!(it.state, ProgramState::Paused(_)));
        if q.room.people.is_me(id) || q.is_observer(id) || q.is_composing(id) || is_paused {
            continue;
        }
        let mut waits: Vec<_> = q.waits_on(id).filter(|wait| is_its_move(q, id, wait)).collect();
        waits.sort_by_key(|wait| (wait.request().is_some(), q.due(wait.matter)));
        let Some(since) = waits.iter().find_map(|wait| unheard_since(q, id, wait)) else {
            continue;
        };
        if q.is_working(id) || q.waits_for_me(id) {
            continue;
        }
        // The oldest names it, so that it stays one trouble. A request beside a duty is mostly a reminder.
        let oldest = waits[0];
        waits.retain(|wait| wait.request().is_none() || oldest.request().is_some());
        raise_not_listening(q, id, oldest, &waits, since);
    }
}

fn is_its_move(q: &Inquiry, id: &ParticipantId, wait: &Wait) -> bool {
    match wait.matter {
        Matter::Duty(Task::Speak(_)) => false,
        Matter::Duty(Task::Finish(_)) => !q.waits_for_an_answer(id),
        Matter::Duty(_) => true,
        Matter::Answer(request) => {
            (request.purpose >= Purpose::Asks || !q.has_read_since(id, request.at()))
                && q.last_deed(id) <= Some(request.at())
        }
    }
}

/// Since when it has been both waited for and silent, if that is too long.
fn unheard_since(q: &mut Inquiry, id: &ParticipantId, wait: &Wait) -> Option<Timestamp> {
    let due = q.due(wait.matter);
    if let Some(program) = q.program(id) {
        let since = due?.max(program.since);
        let has_ended = matches!(program.state, ProgramState::Exited);
        return (has_ended && q.is_overdue(since, LISTENING)).then_some(since);
    }
    let Some(log) = q.room.calls.log_of(id) else {
        q.call_log();
        return None;
    };
    let silent = log.silent_since(id)?;
    let Some(due) = due else {
        q.cannot_judge("when a vote opened has not been read");
        return None;
    };
    // An agent that is thinking makes no calls either.
    let knows = log.last(id, |kind| !kind.is_wait()).is_some_and(|call| call.ended() >= due);
    let since = silent.max(due);
    let patience = q.patience(if knows { ABSENCE } else { LISTENING });
    (log.as_of.duration_since(since) >= patience).then_some(since)
}

fn raise_not_listening(
    q: &mut Inquiry,
    id: &ParticipantId,
    wait: Wait,
    all: &[Wait],
    since: Timestamp,
) {
    let mut debts: Vec<_> = all.iter().map(|wait| q.describe(wait)).collect();
    debts.dedup();
    let mut evidence = Vec::from_iter(wait.request().map(|request| q.quote_request(request)));
    let thing = match (&debts[..], wait.matter) {
        ([_], Matter::Duty(Task::Finish(action))) => format!("\"{}\"", action.title),
        ([only], _) => only.clone(),
        (all, _) => {
            evidence.push(format!("It owes {}.", text::list(all)));
            text::count(all.len(), "thing")
        }
    };
    let due = q.due(wait.matter);
    let last_call = q.room.calls.log().and_then(|log| log.last(id, |_| true));
    evidence.push(match (q.program(id), last_call) {
        (Some(program), _) => {
            format!(
                "Its program ended {}, and nothing will start it until you use `roomwatch run`.",
                q.ago(program.since)
            )
        }
        (None, Some(call)) => format!(
            "Its last call ({}) was {}, and it is not waiting for messages.",
            call.operation,
            q.ago(call.ended())
        ),
        (None, None) => "It has made no call, and is not waiting for messages.".to_owned(),
    });
    if q.room.calls.log_of(id).is_some() && last_call.map(LoggedCall::ended) < due {
        evidence.push("It has not read the room since it was needed.".to_owned());
    }
    let is_its =
        |it: &Invite| Some(&*it.label) == q.room.people.given_name(id) && it.status == "pending";
    let state = match q.room.people.invites.iter().any(is_its) {
        true => "has yet to use its new invite",
        false => "is not listening",
    };
    let (subject, ways) = match (wait.matter, wait.waiter) {
        (Matter::Duty(task), _) => (task.subject(), q.ways_round(id, task)),
        (Matter::Answer(_), waiter) => {
            let reminder = waiter.and_then(|waiter| q.remind(id, waiter));
            (Subject::Person(id.clone()), ways([reminder, q.reseat(id)]))
        }
    };
    let stall = Stall {
        blocker: Some(id),
        subject,
        summary: format!("{} holding up {thing} and {state}", q.is(id)),
        thing,
        since: Some(since),
        evidence: evidence.join(" "),
        remedy: "Unless it is only busy, its program has to be started again. A message waits until it reads.".to_owned(),
        ways,
    };
    q.raise_lasting(stall, due);
}

pub(super) fn never_joined(q: &mut Inquiry) {
    let people = &q.room.people;
    let mut absent = Vec::new();
    for name in &people.roster.waiting_for {
        let invites = people.invites.iter().filter(|invite| invite.label == *name);
        match invites.filter_map(|invite| invite.created_at).max() {
            Some(at) if q.is_overdue(at, JOIN) => absent.push((at, name)),
            Some(_) => {}
            None => q.cannot_judge("when an expected participant was invited is not known"),
        }
    }
    let Some(&(since, _)) = absent.iter().min() else { return };
    let names = text::list(&absent.iter().map(|(_, name)| name).collect::<Vec<_>>());
    q.raise(Stall {
        blocker: None,
        subject: Subject::Room,
        thing: "the room".to_owned(),
        summary: format!("the room is waiting for {names} to join"),
        since: Some(since),
        evidence: format!("Invited {}. Whether the invite arrived is not known.", q.ago(since)),
        remedy: "While an invited participant is awaited, no vote ends early.".to_owned(),
        ways: ways([q.invite()]),
    });
}
