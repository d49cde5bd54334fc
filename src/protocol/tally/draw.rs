//! Breaking ties. A seeded draw hashes the tied options, so their order decides who wins.

use serde_json::{Value, json};
use sha2::Digest;

use super::{Rule, TieBreak};

impl Rule<'_> {
    /// The winner among `leaders`, which are in the options' order.
    pub(super) fn break_tie(&self, leaders: Vec<usize>, seed: &str) -> Option<usize> {
        match (leaders.len(), self.tie_break) {
            (0 | 1, _) | (_, TieBreak::FirstListed) => leaders.first().copied(),
            (_, TieBreak::NoPass) => None,
            (_, TieBreak::RandomSeeded) => {
                self.draw(leaders, seed, |ties| json!({ "options": self.options, "ties": ties }))
            }
        }
    }

    /// One of `tied`. `field` is what is hashed with the seed, given their names.
    pub(super) fn draw(
        &self,
        mut tied: Vec<usize>,
        seed: &str,
        field: impl FnOnce(Vec<&str>) -> Value,
    ) -> Option<usize> {
        tied.sort_by_key(|at| self.options.get(*at).map(|option| key_order(option)));
        let field = serde_json_canonicalizer::to_vec(&field(self.names(&tied))).ok()?;
        let digest = sha2::Sha256::new().chain_update(seed).chain_update(field).finalize();
        let drawn = u32::from_be_bytes(*digest.first_chunk()?) as usize;
        tied.get(drawn.checked_rem(tied.len())?).copied()
    }

    pub(super) fn names(&self, options: &[usize]) -> Vec<&str> {
        options.iter().filter_map(|at| self.options.get(*at)).map(String::as_str).collect()
    }
}

/// The reference engine lists tied options as the keys of a JavaScript object: those that spell an
/// array index come first, by value, and the rest stay in order.
fn key_order(option: &str) -> u32 {
    option.parse().ok().filter(|index: &u32| index.to_string() == option).unwrap_or(u32::MAX)
}
