//! Rules about decisions.

use super::{
    inquiry::{Inquiry, Stall},
    thresholds::Time,
    ways::ways,
};
use crate::{
    protocol::*,
    room::{Subject, Task},
};

/// How near its end a vote must be, and so no wait that `--after` could stand in for.
pub(super) const VOTE_CLOSING: Time = Time::minutes("vote_closing", 10);
pub(super) const ACCEPTANCE: Time = Time::minutes("acceptance", 2);

fn outstanding<'a>(q: &Inquiry<'a>, decision: &Decision) -> Vec<&'a ParticipantId> {
    q.owed_on(&Subject::Decision(decision.seq)).into_iter().map(|(id, _)| id).collect()
}

/// Whether a vote is near its end. A short one is so only in its second half.
pub(super) fn is_closing(q: &Inquiry, decision: &Decision) -> bool {
    let left = decision.voting_ends_at.duration_since(q.now);
    let opened = decision.response_state.as_ref().map(|state| state.choosing_opens_at);
    decision.status == DecisionStatus::Voting
        && left <= q.limits.time(VOTE_CLOSING)
        && opened.is_none_or(|opened| q.has_waited(opened, left))
}

pub(super) fn missing_vote(q: &mut Inquiry) {
    for decision in q.room.open_decisions().map(|known| &known.decision) {
        if !is_closing(q, decision) {
            continue;
        }
        let state = decision.response_state.as_ref();
        let counted = state.map(|state| (state.responded.len(), state.eligible_count));
        let Some((cast, eligible)) =
            counted.or(decision.choices_cast.zip(decision.eligible_voters))
        else {
            q.cannot_judge("the host does not say how many have voted");
            continue;
        };
        let mut blockers: Vec<_> = outstanding(q, decision).into_iter().map(Some).collect();
        if blockers.is_empty() && cast < eligible {
            blockers.push(None);
        }
        let quorum = match state.map(|state| state.quorum) {
            Some(Quorum { met: false, required }) => format!(", short of the quorum of {required}"),
            _ => String::new(),
        };
        let question = &decision.question;
        let closes = q.ahead(decision.voting_ends_at);
        blockers.retain(|id| id.is_none_or(|id| !q.is_working(id) && !q.waits_for_me(id)));
        for blocker in blockers {
            let signs =
                blocker.map_or_else(|| " Who has not is not known.".into(), |id| q.signs_of(id));
            q.raise(Stall {
                blocker,
                subject: Subject::Decision(decision.seq),
                thing: format!("the vote on \"{question}\""),
                summary: match blocker {
                    Some(id) => format!("the room is waiting for {} to vote on \"{question}\"", q.called(id)),
                    None => format!("votes are missing on \"{question}\""),
                },
                since: state.map(|state| state.choosing_opens_at),
                evidence: format!("It closes {closes}; {cast} of {eligible} have answered{quorum}.{signs}"),
                remedy: format!(
                    "A vote or an abstention from {} needs no speaking turn. The decision closes on time without it.",
                    blocker.map_or_else(|| "the others".to_owned(), |id| q.called(id))
                ),
                ways: match blocker {
                    Some(id) => q.ways_round(id, Task::Vote(decision)),
                    None => ways([q.ask_the_room("to vote", Some(Task::Vote(decision)))]),
                },
            });
        }
    }
}

/// Proposing a completion does not accept it, which agents often miss.
pub(super) fn unaccepted_completion(q: &mut Inquiry) {
    for action in q.room.open_actions().filter(|it| it.status == ActionStatus::AwaitingCompletion) {
        let (Some(proposer), Some(since)) =
            (&action.completion_proposed_by_id, action.completion_proposed_at)
        else {
            continue;
        };
        let decision = q.room.completion_decision(action).map(|known| &known.decision);
        let Some(decision) = decision.filter(|decision| decision.response_state.is_some()) else {
            q.cannot_judge("the host does not say who has accepted a proposed completion");
            continue;
        };
        if !outstanding(q, decision).contains(&proposer) || !q.is_late(proposer, since, ACCEPTANCE)
        {
            continue;
        }
        let who = q.called(proposer);
        let title = &action.title;
        q.raise(Stall {
            blocker: Some(proposer),
            subject: Subject::Decision(decision.seq),
            thing: format!("the completion of \"{title}\""),
            summary: format!(
                "{} proposed completing \"{title}\", but not accepted it",
                q.has(proposer)
            ),
            since: Some(since),
            evidence: format!(
                "Proposed {}, and proposing is not accepting. The decision closes {}.{}",
                q.ago(since),
                q.ahead(decision.voting_ends_at),
                q.signs_of(proposer)
            ),
            remedy: format!("Only {who} can give that acceptance, or withdraw the proposal."),
            ways: q.ways_round(proposer, Task::Vote(decision)),
        });
    }
}
