//! The decisions of a room.

use std::sync::Arc;

use super::Room;
use crate::protocol::*;

#[derive(Clone, Debug)]
pub struct Poll {
    pub decision: Decision,
    /// Only what the host shows: empty where ballots are hidden.
    pub choices: Vec<Choice>,
    pub abstentions: Vec<Abstention>,
}

impl Poll {
    /// Whether the host says that the reader may vote and has not.
    pub fn awaits_me(&self) -> bool {
        let caller = self.decision.response_state.as_ref().map(|state| state.caller);
        self.decision.status == DecisionStatus::Voting
            && caller
                .is_some_and(|caller| caller.eligible && caller.may_submit && !caller.responded)
    }

    /// How it ended, in a sentence.
    pub fn outcome(&self) -> Option<String> {
        let Decision { status, agreement, resolved_winner, resolved_outcome, .. } = &self.decision;
        if *status != DecisionStatus::Resolved {
            return None;
        }
        Some(match (resolved_winner, resolved_outcome.as_deref()) {
            (_, Some("canceled")) => "It was cancelled, so nothing was decided.".to_owned(),
            (Some(winner), _) if *agreement => format!("Everyone accepted \"{winner}\"."),
            (Some(winner), Some("plurality_pass")) => {
                format!("\"{winner}\" had the most support, though no majority.")
            }
            (Some(winner), _) => format!("\"{winner}\" was chosen."),
            (None, Some("no_quorum")) => "Too few answered, so nothing was decided.".to_owned(),
            (None, _) if *agreement => "Not everyone accepted, so nothing was agreed.".to_owned(),
            (None, Some("tied")) => "It was a tie, so nothing was decided.".to_owned(),
            (None, Some("no_pass" | "rejected")) => {
                "No option passed, so nothing was decided.".to_owned()
            }
            (None, Some(other)) => format!("It ended as \"{other}\", with no winner."),
            (None, None) => "It ended, and the host names no winner.".to_owned(),
        })
    }
}

impl Room {
    pub fn open_decisions(&self) -> impl Iterator<Item = &Poll> {
        self.decisions.values().map(Arc::as_ref).filter(|poll| poll.decision.is_open())
    }

    /// Open ones oldest first, then the rest newest first.
    pub fn decisions_in_order(&self) -> Vec<&Poll> {
        let ended =
            self.decisions.values().rev().map(Arc::as_ref).filter(|poll| !poll.decision.is_open());
        self.open_decisions().chain(ended).collect()
    }

    /// The agreement decision that would complete an action.
    pub fn completion_poll(&self, action: &Action) -> Option<&Poll> {
        self.open_decisions().find(|Poll { decision, .. }| {
            decision
                .action_completion
                .as_ref()
                .is_some_and(|completion| completion.action_id == action.id)
                || (decision.id.is_some() && decision.id == action.completion_decision_id)
        })
    }

    /// Each form of a decision leaves out fields that another has, so they are merged.
    pub(super) fn keep_decision(&mut self, mut decision: Decision) -> &mut Poll {
        let poll = self.decisions.entry(decision.seq).or_insert_with(|| {
            Arc::new(Poll {
                decision: decision.clone(),
                choices: Vec::new(),
                abstentions: Vec::new(),
            })
        });
        let poll = Arc::make_mut(poll);
        let known = &mut poll.decision;
        // An ending is final, so a slower read cannot open it again.
        if known.status != DecisionStatus::Resolved || decision.status == DecisionStatus::Resolved {
            decision.id = decision.id.or(known.id.take());
            decision.context = decision.context.or(known.context.take());
            decision.action_completion =
                decision.action_completion.or(known.action_completion.take());
            if decision.is_open() {
                decision.response_state = decision.response_state.or(known.response_state.take());
                decision.choices_cast = decision.choices_cast.or(known.choices_cast);
                decision.eligible_voters = decision.eligible_voters.or(known.eligible_voters);
            } else {
                // Ballots seen while it was open may have been changed before the end.
                poll.choices.clear();
                poll.abstentions.clear();
            }
            *known = decision;
        }
        poll
    }
}
