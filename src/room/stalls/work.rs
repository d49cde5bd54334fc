//! Rules about who holds an action, and for how long.

use super::{
    Fix,
    inquiry::{Inquiry, Stall},
};
use crate::{protocol::*, room::Subject};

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
        fix: None,
    }
}

/// The official client never renews a lease, so an ended one counts only while its holder is quiet.
pub(super) fn lease_ended(q: &mut Inquiry) {
    for action in q.room.open_actions().filter(|action| action.status == ActionStatus::InProgress) {
        let (Some(holder), Some(ended)) = (&action.holder_id, action.lease_expires_at) else {
            continue;
        };
        let since = ended.max(action.updated_at);
        if !q.has_waited(since, q.limits.lease) {
            continue;
        }
        // Only the holder can publish to an attached artifact.
        let document = action.target_artifact_id.as_ref().and_then(|id| q.room.artifacts.get(id));
        let edited = document.map(|document| document.artifact.updated_at);
        let since = [q.last_deed(holder), edited].into_iter().flatten().fold(since, Ord::max);
        if !q.has_waited(since, q.limits.lease) {
            continue;
        }
        if !q.sees_back(q.limits.lease) {
            q.cannot_judge(
                "a lease has ended, and its holder may have spoken before the messages looked at",
            );
            continue;
        }
        let who = q.called(holder);
        q.raise(Stall {
            summary: format!("{} gone quiet while holding \"{}\"", q.has(holder), action.title),
            evidence: format!("The lease ended {}.{}", q.ago(ended), q.signs_of(holder)),
            remedy: format!(
                "It stays with {who} until it is finished or handed on. Any other participant can take it over, giving a reason."
            ),
            fix: Some(if q.room.people.is_me(holder) { finishing(action) } else { Fix::TakeOver }),
            ..on(action, Some(holder), since)
        });
    }
}

/// The holder's way forward.
fn finishing(action: &Action) -> Fix {
    let reviewed = action.completion == Completion::Group && action.target_artifact_id.is_some();
    if reviewed { Fix::Publish } else { Fix::Complete }
}

pub(super) fn untaken_offer(q: &mut Inquiry) {
    for action in
        q.room.open_actions().filter(|action| action.available && action.holder_id.is_none())
    {
        let since = action.holder_changed_at.unwrap_or(action.created_at);
        if action.mode == Mode::All || !q.has_waited(since, q.limits.offer) {
            continue;
        }
        let by = action.previous_holder_id.as_ref().unwrap_or(&action.created_by);
        q.raise(Stall {
            summary: format!("\"{}\" is on offer and nobody has taken it", action.title),
            evidence: format!("Offered by {} {}.", q.called(by), q.ago(since)),
            remedy: format!(
                "Any participant can take it, or {} can cancel it.",
                q.cancellers(action)
            ),
            fix: Some(Fix::Claim),
            ..on(action, None, since)
        });
    }
}

pub(super) fn missing_report(q: &mut Inquiry) {
    for action in q.room.open_actions() {
        if !q.has_waited(action.created_at, q.limits.reports) {
            continue;
        }
        let Progress { completed, required } = action.progress;
        for id in action.unreported() {
            let (who, title) = (q.called(id), &action.title);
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
                remedy: format!(
                    "Only {who} can make that report. Failing that, {} can cancel the action.",
                    q.cancellers(action)
                ),
                fix: q.mine_or_say(id, Fix::Complete),
                ..on(action, Some(id), action.created_at)
            });
        }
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
                remedy: format!(
                    "A deadline ends nothing: the work can still be finished, or {} can cancel it.",
                    q.cancellers(action)
                ),
                fix: way_out(q, action, blocker),
                ..on(action, blocker, deadline)
            });
        }
    }
}

pub(super) fn open_amendment(q: &mut Inquiry) {
    let room = q.room;
    for result in &room.results {
        let Some(id) = &result.open_successor_action_id else { continue };
        let Some(action) = room.open_actions().find(|action| action.id == *id) else {
            q.cannot_judge("the host names an open amendment that has not been read");
            continue;
        };
        let edited = room.artifacts.get(&result.artifact_id).map(|it| it.artifact.updated_at);
        let since = edited.map_or(action.updated_at, |at| at.max(action.updated_at));
        if !q.has_waited(since, q.limits.rework) {
            continue;
        }
        for blocker in blockers(q, action) {
            q.raise(Stall {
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
                remedy: format!("It must pass review, or {} can cancel it.", q.cancellers(action)),
                fix: way_out(q, action, blocker),
                ..on(action, blocker, since)
            });
        }
    }
}

/// Whose move it is, or one `None` if it is nobody's.
fn blockers<'a>(q: &Inquiry<'a>, action: &'a Action) -> Vec<Option<&'a ParticipantId>> {
    let awaited = q.awaited(action);
    if awaited.is_empty() { vec![None] } else { awaited.into_iter().map(Some).collect() }
}

fn waits_for(q: &Inquiry, blocker: Option<&ParticipantId>) -> String {
    blocker.map(|id| format!(", and it waits for {}", q.called(id))).unwrap_or_default()
}

fn way_out(q: &Inquiry, action: &Action, blocker: Option<&ParticipantId>) -> Option<Fix> {
    let mine = blocker.is_some_and(|id| q.room.people.is_me(id));
    Some(match action.status {
        ActionStatus::InProgress if mine => finishing(action),
        _ if q.may_cancel(action) => Fix::Cancel,
        _ if mine => return None,
        _ => Fix::Say,
    })
}
