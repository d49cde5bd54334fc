//! Counting ballots under the eight mechanisms. The host seals with this, and a verifier replays
//! with it, so both must agree with every other implementation down to the way a tie is drawn.

mod draw;
mod marks;
mod ranked;
mod rule;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

pub use self::{
    marks::{Marks, Spoiled},
    rule::{Comparison, Method, Rule, Threshold, TieBreak},
};
use super::Mechanism;

pub const MECHANISMS: [Mechanism; 8] = [
    Mechanism::SimpleMajority,
    Mechanism::Supermajority,
    Mechanism::Plurality,
    Mechanism::Approval,
    Mechanism::RankedChoice,
    Mechanism::RankedPairwise,
    Mechanism::ScoreVote,
    Mechanism::QuadraticVote,
];

/// The most options that any room may allow.
pub const MOST_OPTIONS: usize = 500;

/// Shares such as two thirds lose their last digit in JSON.
pub const ROUNDING: f64 = 1e-9;

/// A ballot that counts.
#[derive(Clone, Copy)]
pub struct Vote<'a> {
    pub marks: &'a Marks,
    pub weight: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Turnout {
    pub cast: usize,
    pub abstained: usize,
    pub eligible: usize,
}

/// A winner is an index into the options.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Decided {
    Passed(usize),
    /// Short of the threshold, but ahead.
    Led(usize),
    Rejected,
    Tied,
    NoQuorum,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Tally {
    pub outcome: Decided,
    /// In the options' order. One that a runoff eliminated has none.
    pub scores: Vec<Option<f64>>,
}

impl Turnout {
    pub fn responded(self) -> usize {
        self.cast + self.abstained
    }
}

impl Decided {
    pub fn winner(self) -> Option<usize> {
        match self {
            Self::Passed(winner) | Self::Led(winner) => Some(winner),
            _ => None,
        }
    }

    /// The word in a room read.
    pub fn word(self) -> &'static str {
        match self {
            Self::Passed(_) => "pass",
            Self::Led(_) => "plurality_pass",
            Self::Rejected | Self::NoQuorum => "no_pass",
            Self::Tied => "tied",
        }
    }

    /// The word in a receipt.
    pub fn status(self) -> &'static str {
        match self {
            Self::Passed(_) | Self::Led(_) => "completed",
            Self::Rejected => "rejected",
            Self::Tied => "tied",
            Self::NoQuorum => "no_quorum",
        }
    }
}

impl Rule<'_> {
    pub fn has_quorum(&self, turnout: Turnout) -> bool {
        turnout.eligible > 0
            && share(turnout.responded(), turnout.eligible) + ROUNDING >= self.quorum
    }

    /// `seed` is the decision's id, which breaks a tie where the rule says so.
    pub fn count(&self, votes: &[Vote], turnout: Turnout, seed: &str) -> Tally {
        let tally = |outcome, scores: Vec<f64>| Tally {
            outcome,
            scores: scores.into_iter().map(Some).collect(),
        };
        if !self.has_quorum(turnout) {
            let shown = if self.method.threshold().is_some() { votes } else { &[] };
            return tally(Decided::NoQuorum, self.sums(shown));
        }
        let scores = match self.method {
            Method::Runoff => return self.run_off(votes, seed),
            Method::Pairwise => ranked::beatpath_scores(self.options.len(), votes),
            _ => self.sums(votes),
        };
        tally(self.decide(&scores, turnout.cast, seed), scores)
    }

    /// What these final scores come to, once the quorum is met.
    pub fn decide(&self, scores: &[f64], cast: usize, seed: &str) -> Decided {
        let top = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let leaders = (0..scores.len()).filter(|at| scores[*at] == top).collect();
        let pick = || self.break_tie(leaders, seed);
        match self.method {
            Method::Single(threshold) | Method::Approval(threshold)
                if !threshold.is_met(top, cast) =>
            {
                let leads = threshold.fallthrough && top > 0.0;
                leads.then(pick).flatten().map_or(Decided::Rejected, Decided::Led)
            }
            Method::Score { .. } | Method::Quadratic { .. } if top <= 0.0 => Decided::Rejected,
            _ => pick().map_or(Decided::Tied, Decided::Passed),
        }
    }

    /// Whether no answer from those who are still silent could change the winner.
    pub fn is_locked(&self, votes: &[Vote], turnout: Turnout) -> bool {
        let silent = turnout.eligible.saturating_sub(turnout.responded());
        if silent == 0 {
            return turnout.eligible > 0;
        }
        let swing = match self.method {
            Method::Single(_) | Method::Approval(_) => 1.0,
            Method::Score { least, most } => most - least,
            Method::Quadratic { credits } => credits.sqrt(),
            Method::Runoff | Method::Pairwise => return false,
        };
        let mut scores = self.sums(votes);
        scores.sort_by(|a, b| b.total_cmp(a));
        let [lead, runner_up] = [0, 1].map(|at| scores.get(at).copied().unwrap_or(0.0));
        let passes = |it: Threshold| it.fallthrough || it.is_met(lead, turnout.cast + silent);
        self.has_quorum(turnout)
            && lead - runner_up > silent as f64 * swing + ROUNDING
            && self.method.threshold().is_none_or(passes)
    }

    /// Each option's total, added in the order of the votes: a tie is an equality of floats.
    fn sums(&self, votes: &[Vote]) -> Vec<f64> {
        let mut sums = vec![0.0; self.options.len()];
        for Vote { marks, weight } in votes {
            let unmarked = if let Method::Score { least, .. } = self.method { least } else { 0.0 };
            let mut given = vec![unmarked; sums.len()];
            for (option, points) in marks.points() {
                let Some(given) = given.get_mut(option) else { continue };
                *given = match self.method {
                    Method::Quadratic { .. } => points.floor().sqrt(),
                    _ => points,
                };
            }
            for (sum, given) in sums.iter_mut().zip(given) {
                *sum += given * weight;
            }
        }
        sums
    }
}

pub fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}

/// A number as JavaScript writes it, with no fraction on a whole one.
pub fn number(value: f64) -> serde_json::Number {
    let fractional = serde_json::Number::from_f64(value).filter(|_| value.fract() != 0.0);
    fractional.unwrap_or_else(|| (value as i64).into())
}
