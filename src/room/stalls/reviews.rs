//! Rules about exact review.

use super::{
    Fix,
    inquiry::{Inquiry, Stall},
};
use crate::{
    protocol::*,
    room::{KnownAction, RoundView, Subject},
    text,
};

fn open_rounds<'a>(q: &Inquiry<'a>) -> Vec<(RoundView<'a>, &'a ReviewState)> {
    q.open_work().filter_map(|work| Some((work.open_round()?, work.action.open_round()?))).collect()
}

pub(super) fn missing_reviewer(q: &mut Inquiry) {
    for (round, state) in open_rounds(q) {
        if !q.has_waited(state.requested_at, q.limits.review) {
            continue;
        }
        let (label, required) = (q.room.round_label(&round), state.required_participant_ids.len());
        let answered = required - state.missing().count();
        for id in state.missing() {
            let who = q.called(id);
            q.raise(Stall {
                blocker: Some(id),
                subject: round.subject(),
                thing: format!("the review of {label}"),
                summary: format!("{} waiting for {who} to review {label}", q.is(&state.requested_by_id)),
                since: Some(state.requested_at),
                evidence: format!(
                    "Asked {}; {answered} of {required} have answered.{}",
                    q.ago(state.requested_at),
                    q.signs_of(id)
                ),
                remedy: format!(
                    "Only {who} can answer: a round has no timer and no waiver. Failing that, {} can cancel the action, which abandons the work.",
                    q.cancellers(&round.work.action)
                ),
                fix: q.mine_or_say(id, Fix::Review),
            });
        }
    }
}

/// A change request ends no round: the editor waits for answers that cannot pass it.
pub(super) fn round_cannot_pass(q: &mut Inquiry) {
    for (round, state) in open_rounds(q) {
        let Some(record) = round.round() else {
            q.cannot_judge("the answers of an open round have not been read");
            continue;
        };
        let first = record.objections().map(|review| review.updated_at).min();
        let Some(since) =
            first.filter(|at| round.cannot_pass() && q.has_waited(*at, q.limits.objection))
        else {
            continue;
        };
        let label = q.room.round_label(&round);
        for id in state.missing() {
            let who = q.called(id);
            q.raise(Stall {
                blocker: Some(id),
                subject: round.subject(),
                thing: format!("the review of {label}"),
                summary: format!("the review of {label} cannot pass, yet it waits for {who}"),
                since: Some(since),
                evidence: format!(
                    "{} requested changes {}, and a round ends only when all have answered.",
                    q.room.people.all_called(round.objectors()),
                    q.ago(since)
                ),
                remedy: format!(
                    "Any answer from {who} will do. Until all are in, {} cannot publish a new version.",
                    q.called(&state.requested_by_id)
                ),
                fix: q.mine_or_say(id, Fix::Review),
            });
        }
    }
}

pub(super) fn no_new_version(q: &mut Inquiry) {
    for work in q.open_work() {
        let action = &work.action;
        let sent_back = |state: &&ReviewState| state.state == RoundState::ChangesRequested;
        let (Some(state), Some(editor), ActionStatus::InProgress) =
            (action.review.as_ref().filter(sent_back), &action.holder_id, &action.status)
        else {
            continue;
        };
        let Some(document) =
            action.target_artifact_id.as_ref().and_then(|id| q.room.artifacts.get(id))
        else {
            q.cannot_judge("the artifact that was sent back has not been read");
            continue;
        };
        let Some(round) = work.rounds().pop() else { continue };
        let answers = round.round().into_iter().flat_map(|record| &record.reviews);
        let ended = answers.map(|review| review.updated_at).max().unwrap_or(action.updated_at);
        let since = action.holder_changed_at.map_or(ended, |changed| changed.max(ended));
        if document.artifact.current_revision_id != state.artifact_revision_id
            || !q.has_waited(since, q.limits.rework)
        {
            continue;
        }
        let (name, who) = (&document.artifact.name, q.called(editor));
        let by = match round.objectors() {
            objectors if objectors.is_empty() => String::new(),
            objectors => format!(" by {}", q.room.people.all_called(objectors)),
        };
        q.raise(Stall {
            blocker: Some(editor),
            subject: Subject::Action(action.id.clone()),
            thing: format!("the next version of {name}"),
            summary: format!("the reviewers are waiting for {who} to publish a new version of {name}"),
            since: Some(since),
            evidence: format!(
                "{} was sent back{by} {}, and is still the newest.{}",
                q.room.round_label(&round),
                q.ago(ended),
                q.signs_of(editor)
            ),
            remedy: format!(
                "It takes a new version from {who}, and another round. Any other participant can take the action over."
            ),
            fix: Some(if q.room.people.is_me(editor) { Fix::Publish } else { Fix::TakeOver }),
        });
    }
}

pub(super) fn review_spiral(q: &mut Inquiry) {
    for work in q.open_work().filter(|work| work.action.review.is_some()) {
        if work.reviews.is_none() {
            q.cannot_judge("the earlier rounds of a review have not been read");
        }
        let rounds = work.rounds();
        let enough = rounds.len() >= q.limits.rounds as usize;
        let (Some(first), Some(last), true) = (rounds.first(), rounds.last(), enough) else {
            continue;
        };
        let mut objectors: Vec<_> = rounds.iter().flat_map(RoundView::objectors).collect();
        objectors.sort();
        objectors.dedup();
        let action = &work.action;
        let published = || Some(first.round()?.revision.created_at);
        q.raise(Stall {
            blocker: None,
            subject: Subject::Action(action.id.clone()),
            thing: format!("\"{}\"", action.title),
            summary: format!("the review of \"{}\" is going round in circles", action.title),
            since: q.room.round_opened_at(first).or_else(published),
            evidence: format!(
                "{} so far, with changes requested by {}. {}",
                text::count(rounds.len(), "round"),
                if objectors.is_empty() {
                    "nobody yet".to_owned()
                } else {
                    q.room.people.all_called(objectors)
                },
                growth(q, work, first, last)
            ),
            remedy: format!(
                "Anyone can ask the room to settle what is in scope, or {} can cancel the action.",
                q.cancellers(action)
            ),
            fix: Some(Fix::Say),
        });
    }
}

fn growth(q: &Inquiry, work: &KnownAction, first: &RoundView, last: &RoundView) -> String {
    let size = |round: &RoundView| {
        let document = q.room.artifacts.get(work.action.target_artifact_id.as_ref()?)?;
        Some(document.content(&Pick::Id(round.version.clone()))?.version.content.as_ref()?.len())
    };
    let counted = last.checkpoint().and_then(|point| point.artifact_bytes.zip(point.growth_bytes));
    match (size(first).zip(size(last)), counted) {
        (Some((from, to)), _) => format!("The text went from {from} to {to} bytes."),
        (None, Some((bytes, growth))) => {
            format!("The host counts {bytes} bytes, and a growth of {growth:+}.")
        }
        (None, None) => "How much the text has grown is not known.".to_owned(),
    }
}
