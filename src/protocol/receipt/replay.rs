//! Counting a receipt's signed ballots again.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::{Deserialize, de::IgnoredAny};
use serde_json::Value;

use super::Fault;
use crate::protocol::{
    Ballot, Mechanism,
    tally::{Decided, MOST_OPTIONS, Marks, Method, ROUNDING, Rule, Spoiled, Tally, Turnout, Vote},
};

/// The part of a receipt's `grp` claim that a count depends on.
#[derive(Deserialize)]
struct Claim {
    decision_id: String,
    mechanism: SignedMechanism,
    votes: Vec<SignedVote>,
    /// The specification wants abstentions signed, but names no key for them, so they may be elsewhere.
    abstentions: Option<Vec<IgnoredAny>>,
    outcome: SignedOutcome,
}

#[derive(Deserialize)]
struct SignedMechanism {
    kind: Mechanism,
    parameters: Value,
}

#[derive(Deserialize)]
struct SignedVote {
    agent_id: String,
    choice: Value,
    weight: Option<f64>,
}

#[derive(Deserialize)]
struct SignedOutcome {
    status: String,
    winning_option: Option<String>,
    tallies: BTreeMap<String, f64>,
    diagnostics: Diagnostics,
}

#[derive(Deserialize)]
struct Diagnostics {
    cast_votes: u32,
    eligible_voters: u32,
}

const FAILURES: [&str; 4] = ["rejected", "tied", "no_quorum", "canceled"];

fn unless(holds: bool, fault: Fault) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err(fault) }
}

/// Whether it signs abstentions in any form, at any depth that is not an option's or a ballot's.
fn mentions_abstentions(part: &Value) -> bool {
    let mut fields = part.as_object().into_iter().flatten();
    fields.any(|(key, value)| match key.as_str() {
        "mechanism" | "tallies" => false,
        key if key.contains("abst") || key.contains("participating") => !value.is_null(),
        _ => mentions_abstentions(value),
    })
}

/// Whether the outcome in a receipt's `grp` claim was reproduced. It is no fault that it cannot be
/// known: the ballots are hidden, the mechanism is unknown, nothing was counted, or the quorum or
/// the abstentions are not signed in a known form. Whatever can be known of such a receipt must still hold.
pub(super) fn replay(claim: &Value) -> Result<bool, Fault> {
    let mentioned = mentions_abstentions(claim);
    let claim = Claim::deserialize(claim).map_err(|_| Fault::Malformed)?;
    let SignedMechanism { kind, parameters } = &claim.mechanism;
    let options = Vec::<String>::deserialize(&parameters["options"]);
    let options = options.map_err(|_| Fault::Malformed)?;
    let places: HashMap<_, _> = options.iter().map(String::as_str).zip(0..).collect();
    unless(places.len() == options.len() && options.len() <= MOST_OPTIONS, Fault::Malformed)?;
    let agreement = Option::<bool>::deserialize(&parameters["agreement"]);
    let agreement = agreement.map_err(|_| Fault::Malformed)? == Some(true);
    claim.check_sense(&places)?;
    if claim.outcome.status == "canceled" {
        return Ok(false);
    }
    let rule = match kind {
        _ if agreement => claim.unanimity(&options)?,
        Mechanism::Other(_) => return Ok(false),
        _ => Rule::of(kind, &options, 0.0).as_signed(parameters).ok_or(Fault::Malformed)?,
    };

    claim.check_majority(&options)?;
    let (rule, quorum_known) = claim.settle_quorum(rule, mentioned && !agreement)?;
    let turnout = claim.turnout();
    if claim.votes.is_empty() && turnout.cast > 0 {
        return claim.check_totals(&rule, agreement).map(|()| false);
    }
    let counted = claim.counted(&rule, &places)?;
    let votes: Vec<_> = counted.iter().map(|(marks, by)| Vote { marks, weight: *by }).collect();
    let Tally { outcome, scores } = rule.count(&votes, turnout, &claim.decision_id);
    let mut both = scores.iter().zip(claim.scores(&options));
    let adds_up = both.all(|(ours, signed)| (ours.unwrap_or(0.0) - signed).abs() < ROUNDING);
    let agrees = votes.len() == turnout.cast && adds_up && claim.says(outcome, &options);
    unless(agrees, Fault::Tally).map(|()| quorum_known)
}

impl Claim {
    fn turnout(&self) -> Turnout {
        let Diagnostics { cast_votes, eligible_voters } = self.outcome.diagnostics;
        let abstained = self.abstentions.as_ref().map_or(0, Vec::len);
        Turnout { cast: cast_votes as usize, abstained, eligible: eligible_voters as usize }
    }

    fn scores(&self, options: &[String]) -> Vec<f64> {
        options.iter().map(|it| self.outcome.tallies.get(it).copied().unwrap_or(0.0)).collect()
    }

    fn says(&self, outcome: Decided, options: &[String]) -> bool {
        self.outcome.status == outcome.status()
            && self.outcome.winning_option.as_ref() == outcome.winner().map(|at| &options[at])
    }

    /// What must hold under any mechanism.
    fn check_sense(&self, places: &HashMap<&str, usize>) -> Result<(), Fault> {
        let SignedOutcome { status, winning_option, tallies, .. } = &self.outcome;
        let completed = status == "completed";
        let well_formed = |vote: &SignedVote| {
            !vote.agent_id.is_empty() && vote.weight.is_none_or(|it| it >= 1.0 && it.fract() == 0.0)
        };
        unless(completed || FAILURES.contains(&status.as_str()), Fault::Malformed)?;
        unless(self.votes.iter().all(well_formed), Fault::Malformed)?;
        let voters: HashSet<_> = self.votes.iter().map(|vote| &vote.agent_id).collect();
        let turnout = self.turnout();
        let sensible = completed == winning_option.is_some()
            && tallies.keys().chain(winning_option).all(|it| places.contains_key(it.as_str()))
            && voters.len() == self.votes.len()
            && turnout.responded().max(voters.len()) <= turnout.eligible;
        unless(sensible, Fault::Tally)
    }

    /// A receipt may sign a stricter rule than its mechanism's, but no winner comes of a weaker one.
    fn check_majority(&self, options: &[String]) -> Result<(), Fault> {
        let SignedOutcome { winning_option: Some(winner), tallies, .. } = &self.outcome else {
            return Ok(());
        };
        let own = Rule::of(&self.mechanism.kind, options, 0.0).method.threshold();
        let score = tallies.get(winner).copied().unwrap_or(0.0);
        let holds = own.is_none_or(|own| own.fallthrough || own.is_met(score, self.turnout().cast));
        unless(holds, Fault::Threshold)
    }

    /// An agreement must sign the whole rule of unanimity, and give everyone one voice.
    fn unanimity<'a>(&self, options: &'a [String]) -> Result<Rule<'a>, Fault> {
        let SignedMechanism { kind, parameters } = &self.mechanism;
        let rule = Rule::unanimity(options);
        let required =
            ["ballot_mode", "quorum", "pass_threshold", "tie_break", "plurality_fallthrough"];
        let unanimous = matches!(kind, Mechanism::SimpleMajority | Mechanism::Supermajority)
            && required.iter().all(|key| !parameters[key].is_null())
            && rule.as_signed(parameters) == Some(rule)
            && self.turnout().abstained == 0
            && self.votes.iter().all(|vote| vote.weight.is_none_or(|weight| weight == 1.0));
        unless(unanimous, Fault::Agreement)?;
        unless(!options.is_empty(), Fault::Malformed)?;
        unless(self.outcome.tallies.len() == options.len(), Fault::Tally).map(|()| rule)
    }

    /// The rule to count by, and whether its quorum is known. Where it is not, the receipt's own
    /// word on the quorum is taken, so that the rest can be checked.
    fn settle_quorum<'a>(
        &self,
        rule: Rule<'a>,
        may_abstain: bool,
    ) -> Result<(Rule<'a>, bool), Fault> {
        let turnout = self.turnout();
        let is_signed = !self.mechanism.parameters["quorum"].is_null();
        if self.outcome.status != "no_quorum" {
            let unknown = !rule.has_quorum(turnout);
            unless(!unknown || (may_abstain && self.abstentions.is_none()), Fault::Quorum)?;
            return Ok((if unknown { Rule { quorum: 0.0, ..rule } } else { rule }, !unknown));
        }
        let rule = if is_signed { rule } else { Rule { quorum: 1.0, ..rule } };
        unless(!rule.has_quorum(turnout), Fault::Tally).map(|()| (rule, is_signed))
    }

    /// The ballots that count, with their weights.
    fn counted(
        &self,
        rule: &Rule,
        places: &HashMap<&str, usize>,
    ) -> Result<Vec<(Marks, f64)>, Fault> {
        let mut counted = Vec::new();
        for SignedVote { choice, weight, .. } in &self.votes {
            // The published form of a choice is a string, so a list or a map may come as JSON text.
            let text = choice.as_str().filter(|text| !places.contains_key(text));
            let inner = text.and_then(|text| serde_json::from_str(text).ok());
            let inner = inner.filter(|ballot| !matches!(ballot, Ballot::One(_)));
            let ballot = inner.or_else(|| Ballot::deserialize(choice).ok());
            match rule.read(&ballot.ok_or(Fault::Malformed)?, |name| places.get(name).copied()) {
                Ok(marks) => counted.push((marks, weight.unwrap_or(1.0))),
                Err(Spoiled::Shape | Spoiled::UnknownOption) => return Err(Fault::Tally),
                Err(Spoiled::Repeated | Spoiled::Blank | Spoiled::OutOfRange) => {}
            }
        }
        Ok(counted)
    }

    /// With the ballots hidden, the outcome must still follow from the signed totals.
    fn check_totals(&self, rule: &Rule, agreement: bool) -> Result<(), Fault> {
        let scores = self.scores(rule.options);
        let turnout = self.turnout();
        let total = scores.iter().sum::<f64>();
        let cast = turnout.cast as f64;
        let possible = match rule.method {
            Method::Pairwise => true,
            _ if scores.iter().any(|score| *score < 0.0) => false,
            // Only hidden weights can make more of a total than there were ballots.
            Method::Single(_) => total == cast || (total > cast && !agreement),
            _ => true,
        };
        let outcome = match rule.method {
            _ if !rule.has_quorum(turnout) => Decided::NoQuorum,
            Method::Runoff => {
                let majority = scores.iter().position(|score| *score > total / 2.0);
                majority.map_or(Decided::Tied, Decided::Passed)
            }
            _ => rule.decide(&scores, turnout.cast, &self.decision_id),
        };
        unless(possible && self.says(outcome, rule.options), Fault::Tally)
    }
}
