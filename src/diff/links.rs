//! Finds what each unit became, wherever it now stands and however it is wrapped.

use super::units::Units;
use super::version::scramble;
use super::{HashMap, Pair, Side};

/// Up to this much ink, every short phrase is looked up; beyond it, a sample of longer ones.
const LITTLE_INK: usize = 24 * 1024;
/// Related units share this percentage of the telling phrases of the one that has fewer.
const LEAST_SHARED: usize = 25;

/// Evidence that an old unit and a new one are the same text.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub units: Pair<usize>,
    /// About how much ink they share.
    pub weight: usize,
    pub is_exact: bool,
}

/// Every link, in the old order. `ids` are equal for units of equal ink.
pub(super) fn find(units: &Pair<Units>, ids: &Pair<Vec<u32>>) -> Vec<Link> {
    let kinds = ids.old.iter().chain(&ids.new).max().map_or(0, |&id| id as usize + 1);
    let mut seen = vec![Pair::<Sighting>::default(); kinds];
    for side in Side::BOTH {
        for (&id, unit) in ids[side].iter().zip(0..) {
            seen[id as usize][side].add(unit);
        }
    }
    let exact = |seen: &Pair<Sighting>| {
        let pair = Pair { old: seen.old.only()?, new: seen.new.only()? };
        Some(Link { units: pair, weight: units.new.ink(pair.new).len(), is_exact: true })
    };
    let mut links: Vec<_> = seen.iter().filter_map(exact).collect();

    // What occurs more often on its own side may have been edited in one of its places.
    let edited = Pair::from_fn(|side| {
        let counts = ids[side].iter().map(|&id| &seen[id as usize]).enumerate();
        let edited = counts.filter(|(_, seen)| seen[side].times > seen[side.other()].times);
        edited.map(|(unit, _)| unit).collect::<Vec<_>>()
    });
    if !edited.old.is_empty() && !edited.new.is_empty() {
        links.extend(by_phrases(units, &edited));
    }
    links.sort_unstable_by_key(|link| (link.units.old, link.units.new));
    links
}

#[derive(Clone, Copy, Default)]
struct Sighting {
    unit: u32,
    times: u32,
}

impl Sighting {
    fn add(&mut self, unit: u32) {
        *self = Sighting { unit, times: self.times + 1 };
    }

    fn only(self) -> Option<usize> {
        (self.times == 1).then_some(self.unit as usize)
    }
}

/// Links by phrases that occur once on each side.
fn by_phrases(units: &Pair<Units>, edited: &Pair<Vec<usize>>) -> Vec<Link> {
    let ink_of =
        |side: Side| edited[side].iter().map(|&unit| units[side].ink(unit).len()).sum::<usize>();
    let ink = ink_of(Side::Old) + ink_of(Side::New);
    let (length, rarity) = if ink <= LITTLE_INK { (12, 0) } else { (20, 4) };

    // A collision of hashes can only pair two units oddly: the comparison stays exact.
    let mut phrases: HashMap<u64, Pair<Sighting>> =
        HashMap::with_capacity_and_hasher(ink >> rarity, Default::default());
    for side in Side::BOTH {
        for &unit in &edited[side] {
            let ink = units[side].ink(unit);
            // Picked by how they start, so that both sides pick the same.
            for (at, start) in
                ink[..ink.len().saturating_sub(length - 8)].array_windows().enumerate()
            {
                if scramble(*start) <= u64::MAX >> rarity {
                    let part =
                        |from: usize| ink[at + from..].first_chunk().map_or(0, |it| scramble(*it));
                    let hash = part(0)
                        ^ part(length / 2 - 4).rotate_left(21)
                        ^ part(length - 8).rotate_left(42);
                    phrases.entry(hash).or_default()[side].add(unit as u32);
                }
            }
        }
    }

    let mut telling = Pair::from_fn(|side| vec![0; units[side].len()]);
    let mut shared: HashMap<(usize, usize), usize> = HashMap::default();
    for seen in phrases.values() {
        for side in Side::BOTH {
            if let Some(unit) = seen[side].only() {
                telling[side][unit] += 1;
            }
        }
        if let Some(pair) = seen.old.only().zip(seen.new.only()) {
            *shared.entry(pair).or_default() += 1;
        }
    }
    let link = |((old, new), count): ((usize, usize), usize)| {
        (count * 100 >= telling.old[old].min(telling.new[new]) * LEAST_SHARED).then_some(Link {
            units: Pair { old, new },
            weight: count << rarity,
            is_exact: false,
        })
    };
    shared.into_iter().filter_map(link).collect()
}
