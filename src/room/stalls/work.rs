//! Rules about who holds an action, and for how long.

use super::{
    Way,
    activity::LEASE,
    inquiry::{Inquiry, Stall},
    reviews::REWORK,
    thresholds::Time,
    ways::ways,
};
use crate::{
    protocol::*,
    room::{Subject, Task},
};

pub(super) const OFFER: Time = Time::minutes("offer", 10);
pub(super) const REPORTS: Time = Time::minutes("reports", 15);

/// A stall on an action, of which only the subject is filled in.
fn on<'a>(
    action: &Action,
    blocker: Option<&'a ParticipantId>,
    since: jiff::Timestamp,
) -> Stall<'a> {
    Stall {
        blocker,
        subject: Subject::Action(action.id.clone()),
        thing: format!("\"{}\"", action.title),
        summary: String::new(),
        since: Some(since),
        evidence: String::new(),
        remedy: String::new(),
        ways: Vec::new(),
    }
}

/// The official client never renews a lease, so an ended one counts only once its holder has long been quiet.
pub(super) fn lease_ended(q: &mut Inquiry) {
    for (holder, task) in q.answerable() {
        let Task::Finish(action) = task else { continue };
        let since = q.quiet_since(holder, action);
        if !q.is_overdue(since, LEASE)
            || q.is_known_to_work(holder)
            || q.waits_for_an_answer(holder)
        {
            continue;
        }
        if !q.sees_back(q.patience(LEASE)) {
            q.cannot_judge(
                "a lease has ended, and its holder may have spoken before the messages looked at",
            );
            continue;
        }
        let who = q.called(holder);
        let ended = action.lease_expires_at.filter(|at| *at <= q.now);
        let lease = ended
            .map_or("It has no lease.".to_owned(), |at| format!("Its lease ended {}.", q.ago(at)));
        let stall = Stall {
            summary: format!("{} gone quiet while holding \"{}\"", q.has(holder), action.title),
            evidence: format!("{lease}{}", q.signs_of(holder)),
            remedy: format!("It stays with {who} until it is finished, handed on or taken over."),
            ways: q.ways_round(holder, task),
            ..on(action, Some(holder), since)
        };
        q.raise_lasting(stall, task.since());
    }
}

pub(super) fn untaken_offer(q: &mut Inquiry) {
    for owed in q.owed.clone() {
        let Task::Take(action) = owed.task else { continue };
        let since = action.holder_changed_at.unwrap_or(action.created_at);
        if !q.is_overdue(since, OFFER) {
            continue;
        }
        let by = action.previous_holder_id.as_ref().unwrap_or(&action.created_by);
        let ask = q.ask_the_room("who will take it", Some(owed.task));
        q.raise(Stall {
            summary: format!("\"{}\" is on offer and nobody has taken it", action.title),
            evidence: format!("Offered by {} {}.", q.called(by), q.ago(since)),
            remedy: "It stays on offer until someone takes it.".to_owned(),
            ways: ways([q.claim(action), ask, q.cancel(action)]),
            ..on(action, None, since)
        });
    }
}

pub(super) fn missing_report(q: &mut Inquiry) {
    for (id, task) in q.answerable() {
        let Task::Report(action) = task else { continue };
        if !q.is_late(id, action.created_at, REPORTS) {
            continue;
        }
        let Progress { completed, required } = action.progress;
        let who = q.called(id);
        let title = &action.title;
        q.raise(Stall {
            summary: format!(
                "{} waiting for {who} to report on \"{title}\"",
                q.is(&action.created_by)
            ),
            evidence: format!(
                "Asked {}; {completed} of {required} have reported.{}",
                q.ago(action.created_at),
                q.signs_of(id)
            ),
            remedy: format!("Only {who} can make that report."),
            ways: q.ways_round(id, task),
            ..on(action, Some(id), action.created_at)
        });
    }
}

pub(super) fn deadline_passed(q: &mut Inquiry) {
    for work in q.open_work() {
        let action = &work.action;
        let Some(deadline) = action.deadline_at.filter(|at| *at <= q.now) else { continue };
        for blocker in blockers(q, action) {
            q.raise(Stall {
                summary: format!(
                    "\"{}\" is past its deadline{}",
                    action.title,
                    waits_for(q, blocker)
                ),
                evidence: format!("It was due {}, and is still {}.", q.ago(deadline), work.state()),
                remedy: "A deadline ends nothing: the work can still be finished.".to_owned(),
                ways: ways_out(q, action, blocker),
                ..on(action, blocker, deadline)
            });
        }
    }
}

pub(super) fn open_amendment(q: &mut Inquiry) {
    let room = q.room;
    for result in room.results.iter() {
        let Some(id) = &result.open_successor_action_id else { continue };
        let Some(action) = room.open_actions().find(|action| action.id == *id) else {
            q.cannot_judge("the host names an open amendment that has not been read");
            continue;
        };
        let edited = room.artifacts.get(&result.artifact_id).map(|it| it.artifact.updated_at);
        let since = edited.map_or(action.updated_at, |at| at.max(action.updated_at));
        if !q.is_overdue(since, REWORK) {
            continue;
        }
        for blocker in blockers(q, action) {
            if blocker.is_some_and(|id| !q.is_late(id, since, REWORK)) {
                continue;
            }
            let stall = Stall {
                summary: format!(
                    "the room cannot close while the amendment \"{}\" is open{}",
                    action.title,
                    waits_for(q, blocker)
                ),
                evidence: format!(
                    "It last changed {}. Meanwhile {} stays authoritative.",
                    q.ago(since),
                    room.version_label(&result.artifact_id, &result.revision_id)
                ),
                remedy: "It must pass review, or be cancelled.".to_owned(),
                ways: ways_out(q, action, blocker),
                ..on(action, blocker, since)
            };
            q.raise_lasting(stall, Some(action.created_at));
        }
    }
}

/// Whose move it is, or one `None` if it is nobody's.
fn blockers<'a>(q: &Inquiry<'a>, action: &'a Action) -> Vec<Option<&'a ParticipantId>> {
    let known = q.room.actions.get(&action.id);
    let awaited = known.map(|known| q.room.awaited_on(known)).unwrap_or_default();
    if awaited.is_empty() { vec![None] } else { awaited.into_iter().map(Some).collect() }
}

fn waits_for(q: &Inquiry, blocker: Option<&ParticipantId>) -> String {
    blocker.map(|id| format!(", and it waits for {}", q.called(id))).unwrap_or_default()
}

fn ways_out(q: &Inquiry, action: &Action, blocker: Option<&ParticipantId>) -> Vec<Way> {
    let debt = blocker.and_then(|id| {
        let on_it = |task: &Task| task.action_id() == Some(&action.id);
        Some((id, q.debts(id).into_iter().find(on_it)?))
    });
    let mut ways = debt.map(|(id, task)| q.ways_round(id, task)).unwrap_or_default();
    ways.extend(q.cancel(action).filter(|cancel| !ways.contains(cancel)));
    ways
}
