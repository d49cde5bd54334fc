//! Rules about who is there at all.

use jiff::{SignedDuration, Timestamp};

use super::{
    Rule,
    inquiry::{Inquiry, Stall},
    thresholds::Time,
    ways::ways,
};
use crate::{
    protocol::*,
    room::{Room, Subject, Task},
    text,
};

pub(super) const LISTENING: Time = Time::minutes("listening", 2);
pub(super) const ABSENCE: Time = Time::minutes("absence", 8);
pub(super) const JOIN: Time = Time::minutes("join", 15);
pub(super) const IDLE: Time = Time::minutes("idle", 3);
pub(super) const SILENCE: Time = Time::minutes("silence", 20);

/// How long an agent that is waiting may take between one call and the next.
const BETWEEN_POLLS: SignedDuration = SignedDuration::from_secs(45);

/// The host goes on waiting for someone whom it would refuse.
pub(super) fn observer_owes(q: &mut Inquiry) {
    for owed in q.owed.clone() {
        let Some(id) = owed.member().filter(|id| q.is_observer(id)) else { continue };
        let (task, what) = (owed.task, q.room.describe_task(&owed.task));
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

/// An agent that is thinking makes no calls either, so one that has read what it owes gets longer.
pub(super) fn not_listening(q: &mut Inquiry) {
    for (id, task) in q.answerable() {
        if matches!(task, Task::Speak(_))
            || q.room.people.is_me(id)
            || q.is_composing(id)
            || q.has_raised(Rule::NotListening, id)
        {
            continue;
        }
        let Some(log) = q.call_log() else { return };
        let Some(silent) = log.silent_since(id) else { continue };
        // Under GRP 0.1, only the history says when a vote opened.
        let opens =
            |it: &&Entry| matches!(it.kind, EntryKind::DecisionOpened | EntryKind::ChoosingStarted);
        let Some(asked) = task.since().or_else(|| Some(q.recent_entries().find(opens)?.at)) else {
            q.cannot_judge("when a vote opened has not been read");
            continue;
        };
        let knows = log.last(id, |kind| !kind.is_wait()).is_some_and(|call| call.ended() >= asked);
        let patience = if knows { ABSENCE } else { LISTENING };
        let since = silent.max(asked);
        if log.as_of.duration_since(since) < q.patience(patience) {
            continue;
        }
        let debts: Vec<_> = q.debts(id).iter().map(|it| q.room.describe_task(it)).collect();
        let (thing, owes) = match &debts[..] {
            [_] if let Task::Finish(action) = task => {
                (format!("\"{}\"", action.title), String::new())
            }
            [only] => (only.clone(), String::new()),
            all => (text::count(all.len(), "thing"), format!("It owes {}. ", text::list(all))),
        };
        let last = log.last(id, |_| true).map_or_else(
            || "No call of its own is logged".to_owned(),
            |call| format!("Its last call ({}) was {}", call.operation, q.ago(call.ended())),
        );
        let unread = if knows { "" } else { " It has not read the room since this fell due." };
        let is_its = |it: &Invite| {
            Some(&*it.label) == q.room.people.given_name(id) && it.status == "pending"
        };
        let state = match q.room.people.invites.iter().any(is_its) {
            true => "has yet to use its new invite",
            false => "is not listening",
        };
        q.raise(Stall {
            blocker: Some(id),
            subject: task.subject(),
            summary: format!("{} holding up {thing} and {state}", q.is(id)),
            thing,
            since: Some(since),
            evidence: format!("{owes}{last}, and it has no long poll or stream open.{unread}"),
            remedy: "Unless it is only busy, its process has to be started again or replaced. A message waits until it reads.".to_owned(),
            ways: q.ways_round(id, task),
        });
    }
}

/// Each waits for the others to move. The operator may be a person, who need not be there.
pub(super) fn all_waiting(q: &mut Inquiry) {
    let room = q.room;
    if !q.owed.is_empty() || room.open_decisions().next().is_some() || !q.raised.is_empty() {
        return;
    }
    let Some(moved) = last_movement(room, q.now).filter(|at| q.is_overdue(*at, IDLE)) else {
        return;
    };
    let Some(log) = q.call_log() else { return };
    let waits = |id: &&ParticipantId| {
        log.covers(id)
            && log.silent_since(id).is_none_or(|silent| {
                log.last(id, |kind| !kind.is_write()).is_some()
                    && log.as_of.duration_since(silent) < BETWEEN_POLLS
                    && log.calls(id).iter().any(|call| call.operation.is_wait() || call.count > 1)
            })
    };
    let others = room.people.participants().map(|it| &it.id).filter(|id| !room.people.is_me(id));
    let (waiting, away): (Vec<_>, Vec<_>) = others.partition(waits);
    let tried = waiting.iter().filter_map(|id| Some(log.last(id, CallKind::is_write)?.at));
    let since = tried.fold(moved, Ord::max);
    if waiting.is_empty()
        || away.iter().any(|id| room.operator() != Some(id))
        || !q.is_overdue(since, IDLE)
    {
        return;
    }
    let last_said = q.recent_entries().find_map(|entry| entry.said.as_deref()).unwrap_or_default();
    let my_name = room.people.me().and_then(|me| room.people.given_name(me));
    let (summary, first) = match my_name.is_some_and(|name| last_said.contains(&format!("@{name}")))
    {
        true => (
            "everybody is waiting, and the last message addresses you",
            q.say("answer it".into(), None),
        ),
        false => (
            "everybody is waiting, and nobody owes anything",
            q.ask_the_room("who moves next", None),
        ),
    };
    q.raise(Stall {
        blocker: None,
        subject: Subject::Room,
        thing: "the room".to_owned(),
        summary: summary.to_owned(),
        since: Some(since),
        evidence: format!(
            "{} only listened for {}. No review, vote, report or action is open.",
            match waiting[..] {
                [only] => q.has(only),
                [.., _, _, _, _, _] => format!("All {} agents have", waiting.len()),
                _ => format!("{} have", room.people.all_called(waiting)),
            },
            text::age(q.now.duration_since(since).as_secs())
        ),
        remedy: "Nothing will wake them until someone speaks or starts work. If the work is done, the room can be closed.".to_owned(),
        ways: ways([first, q.start_work(), q.close()]),
    });
}

/// The last message, or change to the work.
fn last_movement(room: &Room, now: Timestamp) -> Option<Timestamp> {
    let entry = room.history.iter().next_back().map(|logged| logged.entry.at);
    let joins = room.people.participants().filter_map(|member| member.joined_at);
    let composing = room.composing_now(now).map(|_| now);
    room.work_changed_at().into_iter().chain(entry).chain(joins).chain(composing).max()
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

/// The last resort, for open work whose standstill no other rule explains.
pub(super) fn silent_room(q: &mut Inquiry) {
    let room = q.room;
    let explains = |subject: &Subject, action: &Action| match subject {
        Subject::Action(id) | Subject::Round(id, _) => *id == action.id,
        Subject::Decision(seq) => {
            room.completion_decision(action).is_some_and(|it| it.decision.seq == *seq)
        }
        _ => false,
    };
    let Some(since) = last_movement(room, q.now).filter(|at| q.is_overdue(*at, SILENCE)) else {
        return;
    };
    let unexplained =
        |action: &&Action| !q.raised.iter().any(|it| explains(&it.finding.subject, action));
    let what = match room.open_actions().filter(unexplained).collect::<Vec<_>>()[..] {
        [] => return,
        [only] => format!("\"{}\" is", only.title),
        ref several => format!("{} actions are", several.len()),
    };
    q.raise(Stall {
        blocker: None,
        subject: Subject::Room,
        thing: "the room".to_owned(),
        summary: format!("{what} open and the room is silent"),
        since: Some(since),
        evidence: format!(
            "The last message or change to the work was {}. Whether anyone is working outside the room is not known.",
            q.ago(since)
        ),
        remedy: "Only those who hold the work can say how it stands.".to_owned(),
        ways: ways([q.ask_the_room("how things stand", None)]),
    });
}
