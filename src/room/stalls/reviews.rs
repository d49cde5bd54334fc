//! Rules about exact review.

use super::{
    inquiry::{Inquiry, Stall},
    thresholds::{Count, Time},
    ways::ways,
};
use crate::{
    protocol::*,
    room::{KnownAction, RoundView, Subject, Task},
    text,
};

pub(super) const REVIEW: Time = Time::minutes("review", 10);
pub(super) const OBJECTION: Time = Time::minutes("objection", 10);
pub(super) const REWORK: Time = Time::minutes("rework", 15);
pub(super) const ROUNDS: Count = Count("rounds", 4);

fn reviews_owed<'a>(q: &Inquiry<'a>) -> Vec<(&'a ParticipantId, RoundView<'a>, &'a ReviewState)> {
    let review = |(id, task)| match task {
        Task::Review(round) => Some((id, round, round.state?)),
        _ => None,
    };
    q.answerable().into_iter().filter_map(review).collect()
}

pub(super) fn missing_reviewer(q: &mut Inquiry) {
    for (id, round, state) in reviews_owed(q) {
        if !q.is_late(id, state.requested_at, REVIEW) {
            continue;
        }
        let label = q.room.round_label(&round);
        let required = state.required_participant_ids.len();
        let who = q.called(id);
        let answered = required - state.missing().count();
        q.raise(Stall {
            blocker: Some(id),
            subject: round.subject(),
            thing: format!("the review of {label}"),
            summary: format!(
                "{} waiting for {who} to review {label}",
                q.is(&state.requested_by_id)
            ),
            since: Some(state.requested_at),
            evidence: format!(
                "Asked {}; {answered} of {required} have answered.{}",
                q.ago(state.requested_at),
                q.signs_of(id)
            ),
            remedy: format!("Only {who} can answer: a round has no timer and no waiver."),
            ways: q.ways_round(id, Task::Review(round)),
        });
    }
}

/// A change request ends no round: the editor waits for answers that cannot pass it.
pub(super) fn round_cannot_pass(q: &mut Inquiry) {
    for (id, round, state) in reviews_owed(q) {
        let Some(record) = round.round() else {
            q.cannot_judge("the answers of an open round have not been read");
            continue;
        };
        let first = record.objections().map(|review| review.updated_at).min();
        let Some(since) = first.filter(|at| round.cannot_pass() && q.is_late(id, *at, OBJECTION))
        else {
            continue;
        };
        let label = q.room.round_label(&round);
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
            ways: q.ways_round(id, Task::Review(round)),
        });
    }
}

pub(super) fn no_new_version(q: &mut Inquiry) {
    for (editor, task) in q.answerable() {
        let Task::Finish(action) = task else { continue };
        let sent_back = |state: &&ReviewState| state.state == RoundState::ChangesRequested;
        let (Some(state), Some(work)) =
            (action.review.as_ref().filter(sent_back), q.room.actions.get(&action.id))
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
            || !q.is_late(editor, since, REWORK)
        {
            continue;
        }
        let name = &document.artifact.name;
        let who = q.called(editor);
        let by = match round.objectors() {
            objectors if objectors.is_empty() => String::new(),
            objectors => format!(" by {}", q.room.people.all_called(objectors)),
        };
        q.raise(Stall {
            blocker: Some(editor),
            subject: Subject::Action(action.id.clone()),
            thing: format!("the next version of {name}"),
            summary: format!(
                "the reviewers are waiting for {who} to publish a new version of {name}"
            ),
            since: Some(since),
            evidence: format!(
                "{} was sent back{by} {}, and is still the newest.{}",
                q.room.round_label(&round),
                q.ago(ended),
                q.signs_of(editor)
            ),
            remedy: format!("It takes a new version from {who}, and another round."),
            ways: q.ways_round(editor, task),
        });
    }
}

pub(super) fn review_spiral(q: &mut Inquiry) {
    for work in q.open_work().filter(|work| work.action.review.is_some()) {
        if work.reviews.is_none() {
            q.cannot_judge("the earlier rounds of a review have not been read");
        }
        let rounds = work.rounds();
        let enough = q.is_too_many(rounds.len(), ROUNDS);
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
            remedy: "It ends when the reviewers agree on what is in scope.".to_owned(),
            ways: ways([q.ask_the_room("to settle what is in scope", None), q.cancel(action)]),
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
        (Some((from, to)), _) if from == to => format!("The text is still {to} bytes long."),
        (Some((from, to)), _) => format!("The text went from {from} to {to} bytes."),
        (None, Some((bytes, growth))) => {
            format!("The host counts {bytes} bytes, and a growth of {growth:+}.")
        }
        (None, None) => "How much the text has grown is not known.".to_owned(),
    }
}
