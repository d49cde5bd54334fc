//! The parameters of a count: each mechanism's own, and as a receipt signs them.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Mechanism, ROUNDING};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rule<'a> {
    pub options: &'a [String],
    /// The share of the electorate that must respond.
    pub quorum: f64,
    pub tie_break: TieBreak,
    pub method: Method,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    Single(Threshold),
    Approval(Threshold),
    Runoff,
    Pairwise,
    Score { least: f64, most: f64 },
    Quadratic { credits: f64 },
}

/// The share of the ballots that a winner needs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Threshold {
    pub share: f64,
    pub comparison: Comparison,
    /// Whether the leader wins even without it.
    pub fallthrough: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Comparison {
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

/// A receipt need sign none of these, and then the mechanism's own apply.
#[derive(Deserialize)]
struct Signed {
    quorum: Option<f64>,
    tie_break: Option<TieBreak>,
    ballot_mode: Option<String>,
    pass_threshold: Option<f64>,
    pass_threshold_comparison: Option<Comparison>,
    plurality_fallthrough: Option<bool>,
    min_score: Option<f64>,
    max_score: Option<f64>,
    credits_per_voter: Option<u16>,
}

impl Threshold {
    pub fn is_met(self, score: f64, cast: usize) -> bool {
        let margin = score / cast.max(1) as f64 - self.share;
        score > 0.0
            && match self.comparison {
                Comparison::Inclusive => margin > -ROUNDING,
                Comparison::Strict => margin > ROUNDING,
            }
    }
}

impl Method {
    pub fn threshold(mut self) -> Option<Threshold> {
        self.threshold_mut().copied()
    }

    fn threshold_mut(&mut self) -> Option<&mut Threshold> {
        match self {
            Self::Single(threshold) | Self::Approval(threshold) => Some(threshold),
            _ => None,
        }
    }

    fn ballot_mode(self) -> Option<&'static str> {
        match self {
            Self::Single(_) => Some("single_choice"),
            Self::Approval(_) => Some("approval"),
            _ => None,
        }
    }
}

impl<'a> Rule<'a> {
    /// The rule that the specification gives one of `MECHANISMS`.
    pub fn of(mechanism: &Mechanism, options: &'a [String], quorum: f64) -> Self {
        let half = Threshold { share: 0.5, comparison: Comparison::Strict, fallthrough: false };
        let lead = Threshold { fallthrough: true, ..half };
        let method = match mechanism {
            Mechanism::SimpleMajority | Mechanism::Other(_) => Method::Single(half),
            Mechanism::Supermajority => Method::Single(Threshold {
                share: 2.0 / 3.0,
                comparison: Comparison::Inclusive,
                ..half
            }),
            Mechanism::Plurality => Method::Single(lead),
            Mechanism::Approval => Method::Approval(lead),
            Mechanism::RankedChoice => Method::Runoff,
            Mechanism::RankedPairwise => Method::Pairwise,
            Mechanism::ScoreVote => Method::Score { least: 0.0, most: 5.0 },
            Mechanism::QuadraticVote => Method::Quadratic { credits: 9.0 },
        };
        let is_majority = method.threshold().is_some_and(|threshold| !threshold.fallthrough);
        let tie_break = if is_majority { TieBreak::NoPass } else { TieBreak::RandomSeeded };
        Self { options, quorum, tie_break, method }
    }

    /// The rule of an agreement: everyone accepts the same option.
    pub fn unanimity(options: &'a [String]) -> Self {
        Self::of(&Mechanism::SimpleMajority, options, 1.0).needing(1.0)
    }

    /// With at least this share as its threshold, if it has one.
    pub fn needing(mut self, share: f64) -> Self {
        if let Some(threshold) = self.method.threshold_mut() {
            (threshold.share, threshold.comparison) = (share, Comparison::Inclusive);
        }
        self
    }

    /// With what a receipt's `parameters` say in place of its own. None if they make no sense.
    pub fn as_signed(mut self, parameters: &Value) -> Option<Self> {
        let signed = Signed::deserialize(parameters).ok()?;
        self = signed.pass_threshold.map_or(self, |share| self.needing(share));
        self.quorum = signed.quorum.unwrap_or(self.quorum);
        self.tie_break = signed.tie_break.unwrap_or(self.tie_break);
        let is_share = |value| (0.0..=1.0).contains(&value);
        let sound = match &mut self.method {
            Method::Single(it) | Method::Approval(it) => {
                it.comparison = signed.pass_threshold_comparison.unwrap_or(it.comparison);
                it.fallthrough = signed.plurality_fallthrough.unwrap_or(it.fallthrough);
                is_share(it.share)
            }
            Method::Score { least, most } => {
                *least = signed.min_score.unwrap_or(*least);
                *most = signed.max_score.unwrap_or(*most);
                (0.0..*most).contains(least)
            }
            Method::Quadratic { credits } => {
                *credits = signed.credits_per_voter.map_or(*credits, f64::from);
                (1.0..=1000.0).contains(credits)
            }
            Method::Runoff | Method::Pairwise => true,
        };
        let modes = signed.ballot_mode.as_deref().zip(self.method.ballot_mode());
        (sound && is_share(self.quorum) && modes.is_none_or(|(signed, own)| signed == own))
            .then_some(self)
    }

    /// What a receipt signs of it, besides the options.
    pub fn parameters(&self) -> Value {
        let mut parameters = match self.method {
            Method::Single(threshold) | Method::Approval(threshold) => json!({
                "ballot_mode": self.method.ballot_mode(),
                "pass_threshold": threshold.share,
                "pass_threshold_comparison": threshold.comparison,
                "plurality_fallthrough": threshold.fallthrough,
            }),
            Method::Score { least, most } => json!({ "min_score": least, "max_score": most }),
            Method::Quadratic { credits } => json!({ "credits_per_voter": credits }),
            Method::Runoff | Method::Pairwise => json!({}),
        };
        parameters["quorum"] = json!(self.quorum);
        parameters["tie_break"] = json!(self.tie_break);
        parameters
    }
}
