//! The decisions of a room.

use std::sync::Arc;

use super::Room;
use crate::protocol::*;

#[derive(Clone, Debug)]
pub struct KnownDecision {
    pub decision: Decision,
    /// Only what the host shows: empty where ballots are hidden.
    pub choices: Vec<Choice>,
    pub abstentions: Vec<Abstention>,
    /// Whether the reader owes a choice, on a host that gives no `response_state`.
    pub(super) flagged: Option<bool>,
    /// How many of the options, from the first, are known not to be clipped.
    pub(super) whole_options: usize,
}

/// Plain reads and deltas clip a decision's options, at a length that is not published.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Options {
    Whole,
    Clipped,
}

impl KnownDecision {
    pub fn has_whole_options(&self) -> bool {
        self.whole_options >= self.decision.options.len()
    }

    /// How it ended, in a sentence.
    pub fn outcome(&self) -> Option<String> {
        let Decision { status, agreement, resolved_winner, resolved_outcome, .. } = &self.decision;
        if *status != DecisionStatus::Resolved {
            return None;
        }
        Some(
            match (
                resolved_winner.as_deref().map(crate::text::opening),
                resolved_outcome.as_deref(),
            ) {
                (_, Some("canceled")) => "It was cancelled, so nothing was decided.".to_owned(),
                (Some(winner), _) if *agreement => format!("Everyone accepted \"{winner}\"."),
                (Some(winner), Some("plurality_pass")) => {
                    format!("\"{winner}\" had the most support, though no majority.")
                }
                (Some(winner), _) => format!("\"{winner}\" was chosen."),
                (None, Some("no_quorum")) => "Too few answered, so nothing was decided.".to_owned(),
                (None, _) if *agreement => {
                    "Not everyone accepted, so nothing was agreed.".to_owned()
                }
                (None, Some("tied")) => "It was a tie, so nothing was decided.".to_owned(),
                (None, Some("no_pass" | "rejected")) => {
                    "No option passed, so nothing was decided.".to_owned()
                }
                (None, Some(other)) => format!("It ended as \"{other}\", with no winner."),
                (None, None) => "It ended, and the host names no winner.".to_owned(),
            },
        )
    }
}

impl Room {
    pub fn open_decisions(&self) -> impl Iterator<Item = &KnownDecision> {
        self.decisions.values().map(Arc::as_ref).filter(|known| known.decision.is_open())
    }

    /// Open ones oldest first, then the rest newest first.
    pub fn decisions_in_order(&self) -> Vec<&KnownDecision> {
        let ended = self
            .decisions
            .values()
            .rev()
            .map(Arc::as_ref)
            .filter(|known| !known.decision.is_open());
        self.open_decisions().chain(ended).collect()
    }

    /// The agreement decision that would complete an action.
    pub fn completion_decision(&self, action: &Action) -> Option<&KnownDecision> {
        self.open_decisions().find(|KnownDecision { decision, .. }| {
            decision
                .action_completion
                .as_ref()
                .is_some_and(|completion| completion.action_id == action.id)
                || (decision.id.is_some() && decision.id == action.completion_decision_id)
        })
    }

    /// Each form of a decision leaves out fields that another has, so they are merged.
    pub(super) fn keep_decision(
        &mut self,
        mut decision: Decision,
        options: Options,
    ) -> &mut KnownDecision {
        self.work_changes();
        let known = self.decisions.entry(decision.seq).or_insert_with(|| {
            Arc::new(KnownDecision {
                decision: decision.clone(),
                choices: Vec::new(),
                abstentions: Vec::new(),
                flagged: None,
                whole_options: 0,
            })
        });
        let known = Arc::make_mut(known);
        let before = &mut known.decision;
        // An ending is final, so a slower read cannot open it again.
        if before.status == DecisionStatus::Resolved && decision.status != before.status {
            return known;
        }
        // Options are only ever added, so each is taken from the read that had it best.
        let kept = if options == Options::Whole { 0 } else { known.whole_options };
        if options == Options::Whole {
            known.whole_options = known.whole_options.max(decision.options.len());
        }
        for (at, option) in std::mem::take(&mut before.options).into_iter().enumerate() {
            match decision.options.get_mut(at) {
                Some(clipped) if at < kept => *clipped = option,
                Some(_) => {}
                None => decision.options.push(option),
            }
        }
        decision.id = decision.id.or(before.id.take());
        decision.context = decision.context.or(before.context.take());
        decision.action_completion = decision.action_completion.or(before.action_completion.take());
        if decision.is_open() {
            decision.response_state = decision.response_state.or(before.response_state.take());
            decision.choices_cast = decision.choices_cast.or(before.choices_cast);
            decision.eligible_voters = decision.eligible_voters.or(before.eligible_voters);
        } else {
            // Ballots seen while it was open may have been changed before the end.
            known.choices.clear();
            known.abstentions.clear();
        }
        known.decision = decision;
        known
    }

    pub(super) fn flag_decision(&mut self, number: DecisionNumber, needs_me: bool) {
        let differs = |known: &&mut Arc<KnownDecision>| known.flagged != Some(needs_me);
        if let Some(known) = self.decisions.get_mut(&number).filter(differs) {
            Arc::make_mut(known).flagged = Some(needs_me);
        }
    }

    /// A delta's `your_status` names no decision, so it speaks only when one is open.
    pub(super) fn flag_only_decision(&mut self, needs_me: bool) {
        let open: Vec<_> = self.open_decisions().map(|known| known.decision.seq).collect();
        if let [only] = open[..] {
            self.flag_decision(only, needs_me);
        }
    }
}
