//! Counting a receipt's signed ballots again.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;
use serde_json::Value;

use super::Fault;
use crate::protocol::{
    Mechanism,
    tally::{MECHANISMS, Rule, Turnout},
};

/// Whether the outcome in a receipt's `grp` claim was reproduced. A receipt that hides its ballots,
/// uses another mechanism or leaves out its rule cannot be replayed, which is no fault.
pub(super) fn replay(claim: &Value) -> Result<bool, Fault> {
    let (parameters, outcome) = (&claim["mechanism"]["parameters"], &claim["outcome"]);
    let kind = Mechanism::deserialize(&claim["mechanism"]["kind"]);
    let options = Vec::<String>::deserialize(&parameters["options"]);
    let number = |name: &str| usize::deserialize(&outcome["diagnostics"][name]).ok();
    let (Ok(kind), Ok(options), Some(votes), Some(cast), Some(eligible)) =
        (kind, options, claim["votes"].as_array(), number("cast_votes"), number("eligible_voters"))
    else {
        return Ok(false);
    };
    let hidden = votes.is_empty() && cast > 0;
    let weighted = votes.iter().any(|vote| vote.get("weight").is_some_and(|weight| weight != 1));
    if hidden || weighted || !MECHANISMS.contains(&kind) || outcome["status"] == "canceled" {
        return Ok(false);
    }

    let abstained = claim["abstentions"].as_array().map(Vec::len);
    let counts = recount(&options, votes).ok_or(Fault::Tally)?;
    let turnout = Turnout { counts, abstained: abstained.unwrap_or(0), eligible };
    let signed = |option: &String| outcome["tallies"][option].as_u64().unwrap_or(0);
    let winner = outcome["winning_option"].as_str();
    let name = |index: usize| options.get(index).map(String::as_str);
    let adds_up = turnout.cast() == cast
        && cast <= eligible
        && options.iter().zip(&turnout.counts).all(|(option, n)| signed(option) == *n as u64)
        && (winner.is_none() || turnout.leaders().into_iter().any(|at| name(at) == winner));
    if !adds_up {
        return Err(Fault::Tally);
    }

    let rule = match Rule::deserialize(parameters) {
        _ if parameters["agreement"] == true => Rule::unanimity(options.clone()),
        // Abstentions count towards the quorum, so it cannot be judged without them.
        Ok(rule) if abstained.is_some() => rule,
        _ => return Ok(false),
    };
    let replayed = rule.count(&turnout, claim["decision_id"].as_str().unwrap_or_default());
    let agrees =
        outcome["status"] == replayed.status() && winner == replayed.winner().and_then(name);
    if agrees { Ok(true) } else { Err(Fault::Tally) }
}

/// None if someone voted twice, or for something that was not on offer.
fn recount(options: &[String], votes: &[Value]) -> Option<Vec<usize>> {
    let mut counts: HashMap<&str, usize> = options.iter().map(|option| (&**option, 0)).collect();
    let mut voters = HashSet::new();
    for vote in votes {
        voters.insert(vote["agent_id"].as_str()?).then_some(())?;
        *counts.get_mut(vote["choice"].as_str()?)? += 1;
    }
    options.iter().map(|option| counts.get(&**option).copied()).collect()
}
