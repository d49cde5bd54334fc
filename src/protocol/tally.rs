//! Counting single-choice ballots. The host seals with this, and a verifier replays with it.

use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::Digest;

use super::Mechanism;

/// The mechanisms that `Rule` can count.
pub const MECHANISMS: [Mechanism; 3] =
    [Mechanism::SimpleMajority, Mechanism::Supermajority, Mechanism::Plurality];

/// Shares such as two thirds lose their last digit in JSON.
const ROUNDING: f64 = 1e-9;

/// The parameters of a count, under the names that a receipt signs them with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    pub options: Vec<String>,
    /// The share of the electorate that must respond.
    pub quorum: f64,
    /// The share of the ballots that a winner needs.
    pub pass_threshold: f64,
    #[serde(default)]
    pub pass_threshold_comparison: Comparison,
    pub tie_break: TieBreak,
    #[serde(default)]
    pub plurality_fallthrough: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Comparison {
    #[default]
    Inclusive,
    Strict,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TieBreak {
    NoPass,
    FirstListed,
    RandomSeeded,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Turnout {
    /// Ballots for each option, in the options' order.
    pub counts: Vec<usize>,
    pub abstained: usize,
    pub eligible: usize,
}

/// A winner is an index into the options.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Passed(usize),
    /// Short of the threshold, but ahead.
    Led(usize),
    Rejected,
    Tied,
    NoQuorum,
}

impl Turnout {
    pub fn cast(&self) -> usize {
        self.counts.iter().sum()
    }

    pub fn responded(&self) -> usize {
        self.cast() + self.abstained
    }

    pub fn leaders(&self) -> Vec<usize> {
        let top = self.counts.iter().max().filter(|top| **top > 0);
        let counts = self.counts.iter().enumerate();
        counts.filter(|(_, count)| Some(*count) == top).map(|(index, _)| index).collect()
    }
}

impl Outcome {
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

impl Rule {
    /// The rule of one of `MECHANISMS`.
    pub fn of(mechanism: &Mechanism, options: Vec<String>, quorum: f64) -> Self {
        let plurality = *mechanism == Mechanism::Plurality;
        let (pass_threshold, pass_threshold_comparison) = match mechanism {
            Mechanism::Supermajority => (2.0 / 3.0, Comparison::Inclusive),
            _ => (0.5, Comparison::Strict),
        };
        Self {
            options,
            quorum,
            pass_threshold,
            pass_threshold_comparison,
            tie_break: if plurality { TieBreak::RandomSeeded } else { TieBreak::NoPass },
            plurality_fallthrough: plurality,
        }
    }

    /// The rule of an agreement: everyone accepts the same option.
    pub fn unanimity(options: Vec<String>) -> Self {
        Self { pass_threshold: 1.0, ..Self::of(&Mechanism::Supermajority, options, 1.0) }
    }

    /// `seed` is the decision's id, which breaks a tie where the rule says so.
    pub fn count(&self, turnout: &Turnout, seed: &str) -> Outcome {
        if turnout.eligible == 0
            || share(turnout.responded(), turnout.eligible) + ROUNDING < self.quorum
        {
            return Outcome::NoQuorum;
        }
        let top = turnout.counts.iter().copied().max().unwrap_or(0);
        let passes = self.passes(top, turnout.cast());
        match (self.pick(&turnout.leaders(), seed), passes) {
            (Some(winner), true) => Outcome::Passed(winner),
            (None, true) => Outcome::Tied,
            (Some(winner), false) if self.plurality_fallthrough => Outcome::Led(winner),
            (_, false) => Outcome::Rejected,
        }
    }

    /// Whether no answer from those who are still silent could change the winner.
    pub fn is_locked(&self, turnout: &Turnout, seed: &str) -> bool {
        let silent = turnout.eligible.saturating_sub(turnout.responded());
        if silent == 0 {
            return turnout.eligible > 0;
        }
        let Some(winner) = self.count(turnout, seed).winner() else { return false };
        let lead = turnout.counts.get(winner).copied().unwrap_or(0);
        let others = turnout.counts.iter().enumerate().filter(|(index, _)| *index != winner);
        let runner_up = others.map(|(_, count)| *count).max().unwrap_or(0);
        lead > runner_up + silent
            && (self.plurality_fallthrough || self.passes(lead, turnout.cast() + silent))
    }

    fn passes(&self, count: usize, cast: usize) -> bool {
        let margin = share(count, cast) - self.pass_threshold;
        count > 0
            && match self.pass_threshold_comparison {
                Comparison::Inclusive => margin > -ROUNDING,
                Comparison::Strict => margin > ROUNDING,
            }
    }

    fn pick(&self, leaders: &[usize], seed: &str) -> Option<usize> {
        let place = match (leaders.len(), self.tie_break) {
            (0 | 1, _) | (_, TieBreak::FirstListed) => 0,
            (_, TieBreak::NoPass) => return None,
            (tied, TieBreak::RandomSeeded) => {
                let ties: Vec<_> = leaders.iter().filter_map(|at| self.options.get(*at)).collect();
                let field = json!({ "options": self.options, "ties": ties });
                let field = serde_json_canonicalizer::to_vec(&field).ok()?;
                let digest = sha2::Sha256::new().chain_update(seed).chain_update(field).finalize();
                u32::from_be_bytes(*digest.first_chunk()?) as usize % tied
            }
        };
        leaders.get(place).copied()
    }
}

pub fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}

#[cfg(test)]
mod tests {
    use super::{Mechanism::*, Outcome::*, *};

    fn rule(mechanism: Mechanism) -> Rule {
        Rule::of(&mechanism, ["a", "b", "c"].map(String::from).into(), 0.5)
    }

    fn turnout(counts: [usize; 3], abstained: usize, eligible: usize) -> Turnout {
        Turnout { counts: counts.into(), abstained, eligible }
    }

    #[test]
    fn each_mechanism_draws_its_line_where_the_specification_does() {
        for (mechanism, counts, abstained, expected) in [
            (SimpleMajority, [3, 2, 0], 0, Passed(0)),
            (SimpleMajority, [3, 2, 1], 0, Rejected),
            (SimpleMajority, [2, 0, 0], 0, NoQuorum),
            (SimpleMajority, [0, 1, 0], 2, Passed(1)),
            (SimpleMajority, [0, 0, 0], 6, Rejected),
            (Supermajority, [4, 2, 0], 0, Passed(0)),
            (Supermajority, [3, 2, 0], 0, Rejected),
            (Plurality, [1, 2, 3], 0, Led(2)),
        ] {
            let outcome = rule(mechanism.clone()).count(&turnout(counts, abstained, 6), "seed");
            assert_eq!(outcome, expected, "{mechanism} {counts:?}");
        }
    }

    #[test]
    fn a_plurality_tie_goes_to_a_leader_that_the_seed_picks() {
        let tied = turnout([2, 0, 2], 0, 4);
        let pick = |seed: u8| rule(Plurality).count(&tied, &seed.to_string()).winner();
        let winners: std::collections::BTreeSet<_> = (0..20).map(pick).collect();
        assert_eq!(winners, [Some(0), Some(2)].into());
    }

    #[test]
    fn a_locked_winner_survives_whatever_the_silent_do() {
        let triples = |most: usize| {
            let all = (0..216).map(|n| [n % 6, n / 6 % 6, n / 36]);
            all.filter(move |counts| counts.iter().sum::<usize>() <= most)
        };
        for rule in MECHANISMS.map(rule) {
            let locked = |counts: &_| rule.is_locked(&turnout(*counts, 0, 5), "seed");
            assert!(locked(&[4, 0, 0]));
            for now in triples(5).filter(locked) {
                let winner = |counts| rule.count(&turnout(counts, 0, 5), "seed").winner();
                for late in triples(5 - now.iter().sum::<usize>()) {
                    assert_eq!(winner([0, 1, 2].map(|at| now[at] + late[at])), winner(now));
                }
            }
        }
    }
}
