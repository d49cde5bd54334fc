//! The two ways to count rankings: instant runoff, and Schulze's strongest paths.

use serde_json::json;

use super::{Decided, Marks, Rule, Tally, TieBreak, Vote};

fn ranking<'a>(vote: &Vote<'a>) -> &'a [usize] {
    if let Marks::Several(ranking) = vote.marks { ranking } else { &[] }
}

impl Rule<'_> {
    pub(super) fn run_off(&self, votes: &[Vote], seed: &str) -> Tally {
        let mut remaining: Vec<_> = (0..self.options.len()).collect();
        loop {
            let mut scores = vec![None; self.options.len()];
            for option in remaining.iter() {
                scores[*option] = Some(0.0);
            }
            for vote in votes {
                let stands = |option: &&usize| scores.get(**option).is_some_and(Option::is_some);
                if let Some(first) = ranking(vote).iter().find(stands) {
                    scores[*first] = scores[*first].map(|score| score + vote.weight);
                }
            }
            let total: f64 = scores.iter().flatten().sum();
            let majority = scores.iter().position(|it| it.is_some_and(|it| it > total / 2.0));
            if majority.is_some() || total == 0.0 {
                let winner = majority.or_else(|| self.pick_unranked(remaining, seed));
                return Tally { outcome: winner.map_or(Decided::Tied, Decided::Passed), scores };
            }
            let fewest = scores.iter().flatten().copied().fold(f64::INFINITY, f64::min);
            let last = remaining.iter().copied().filter(|at| scores[*at] == Some(fewest));
            match self.eliminate(last.collect(), &remaining, seed) {
                Some(out) => remaining.retain(|option| *option != out),
                None => return Tally { outcome: Decided::Tied, scores },
            }
        }
    }

    fn eliminate(&self, last: Vec<usize>, remaining: &[usize], seed: &str) -> Option<usize> {
        match (last.len(), self.tie_break) {
            (1, _) | (_, TieBreak::FirstListed) => last.last().copied(),
            (_, TieBreak::NoPass) => None,
            (_, TieBreak::RandomSeeded) => self.draw(last, seed, |tied| {
                let round = self.options.len() - remaining.len();
                json!({ "round": round, "remaining": self.names(remaining), "tied": tied })
            }),
        }
    }

    /// For when no ballot ranks any option that is left.
    fn pick_unranked(&self, remaining: Vec<usize>, seed: &str) -> Option<usize> {
        match self.tie_break {
            TieBreak::NoPass => None,
            TieBreak::FirstListed => remaining.first().copied(),
            TieBreak::RandomSeeded => {
                self.draw(remaining, seed, |names| json!({ "exhausted": true, "remaining": names }))
            }
        }
    }
}

/// For each option, how many it beats less how many beat it.
pub(super) fn beatpath_scores(options: usize, votes: &[Vote]) -> Vec<f64> {
    let mut preferred = vec![vec![0.0; options]; options];
    for vote in votes {
        let mut below = vec![true; options];
        for &option in ranking(vote).iter().filter(|option| **option < options) {
            below[option] = false;
            let beaten = preferred[option].iter_mut().zip(&below).filter(|(_, below)| **below);
            for (count, _) in beaten {
                *count += vote.weight;
            }
        }
    }
    let won = |a: usize, b: usize| Some(preferred[a][b]).filter(|count| *count > preferred[b][a]);
    let row = |a| (0..options).map(|b| won(a, b).unwrap_or(0.0)).collect();
    let mut paths: Vec<Vec<f64>> = (0..options).map(row).collect();
    for via in 0..options {
        let onward = paths[via].clone();
        for from in paths.iter_mut().filter(|from| from[via] > 0.0) {
            let first = from[via];
            for (path, on) in from.iter_mut().zip(&onward) {
                *path = path.max(first.min(*on));
            }
        }
    }
    let result = |a: usize, b: usize| paths[a][b].total_cmp(&paths[b][a]) as i32;
    (0..options).map(|a| (0..options).map(|b| result(a, b)).sum::<i32>().into()).collect()
}
