//! Pairs the units of two versions: those that stayed in order, and those that moved.

use std::ops::Range;
use std::time::Instant;

use super::links::{self, Link};
use super::units::Units;
use super::{Pair, Ranges, Role, Side, Version, sequence, words};

/// Less ink than this is more likely a coincidence than a move. A whole paragraph needs a quarter of it.
const SHORTEST_MOVE: usize = 16;
/// The percentage of their words that units share, if one is taken for an edit of the other.
const ALIKE: usize = 45;
/// Up to this many pairs of units in one gap are tried for their likeness.
const FEW_PAIRS: usize = 400;
/// Units that share phrases stop gathering at this much ink, which bounds the cost of their detail.
const LARGEST_GROUP: usize = 8000;

pub(super) struct Alignment {
    /// The pieces of related units, ascending on both sides.
    pub related: Vec<Ranges>,
    pub moves: Vec<Moved>,
    /// From this new piece on, the deadline cut the search short.
    pub coarse_from: Option<usize>,
}

pub(super) struct Moved {
    pub pieces: Ranges,
    pub related: Vec<Ranges>,
}

/// How a unit has been accounted for.
#[derive(Clone, Copy, PartialEq)]
enum Claim {
    None,
    InOrder,
    /// It has a link that is out of order, and may turn out to have moved.
    OutOfOrder,
    Moved,
}

struct Aligner<'a> {
    versions: &'a Pair<Version>,
    units: &'a Pair<Units>,
    ids: Pair<Vec<u32>>,
    claims: Pair<Vec<Claim>>,
    deadline: Option<Instant>,
    coarse_from: Option<usize>,
}

pub(super) fn align(
    versions: &Pair<Version>,
    units: &Pair<Units>,
    deadline: Option<Instant>,
) -> Alignment {
    let inks = |side: Side| (0..units[side].len()).map(move |unit| units[side].ink(unit));
    let ids = sequence::numbered(Pair::from_fn(inks));
    let links = links::find(units, &ids);
    let places: Vec<_> = links.iter().map(|link| (link.units.new, link.weight)).collect();
    let (in_order, out_of_order): (Vec<_>, Vec<_>) =
        links.into_iter().zip(sequence::heaviest_chain(&places)).partition(|(_, kept)| *kept);
    let [in_order, out_of_order] = [in_order, out_of_order]
        .map(|links| links.into_iter().map(|(link, _)| link).collect::<Vec<_>>());

    let claims = Pair::from_fn(|side| vec![Claim::None; units[side].len()]);
    let mut aligner = Aligner { versions, units, ids, claims, deadline, coarse_from: None };
    let groups = aligner.groups(&in_order);
    for group in groups.iter() {
        aligner.claim(group, Claim::InOrder);
    }
    let moves = aligner.moves(out_of_order);
    let related = aligner.pair_up(&Pair::from_fn(|side| 0..units[side].len()), &groups);
    Alignment { related, moves, coarse_from: aligner.coarse_from }
}

fn alone(units: Pair<usize>) -> Ranges {
    Pair::from_fn(|side| units[side]..units[side] + 1)
}

impl Aligner<'_> {
    /// Ascending links as runs of units. Links that share a unit are one run, as after a split.
    fn groups(&self, links: &[Link]) -> Vec<Ranges> {
        let mut groups: Vec<Ranges> = Vec::with_capacity(links.len());
        for &Link { units, .. } in links {
            match groups.last_mut() {
                Some(group) if units.old < group.old.end || units.new < group.new.end => {
                    let grown = Pair::from_fn(|side| group[side].start..units[side] + 1);
                    if Side::BOTH.iter().all(|&side| self.ink(side, &grown[side]) <= LARGEST_GROUP)
                    {
                        *group = grown;
                    }
                }
                _ => groups.push(alone(units)),
            }
        }
        groups
    }

    fn moves(&mut self, mut out_of_order: Vec<Link>) -> Vec<Moved> {
        out_of_order.retain(|link| self.all_are(&alone(link.units), &[Claim::None]));
        for link in out_of_order.iter() {
            self.claim(&alone(link.units), Claim::OutOfOrder);
        }
        let follows = |a: &Link, b: &Link| {
            let between =
                Pair::from_fn(|side| (a.units[side] + 1).min(b.units[side])..b.units[side]);
            a.units.new <= b.units.new && self.all_are(&between, &[Claim::None])
        };
        let runs: Vec<&[Link]> = out_of_order.chunk_by(follows).collect();

        let mut moves = Vec::new();
        for run in runs {
            let first = run[0].units;
            let last = run[run.len() - 1].units;
            let mut units = Pair::from_fn(|side| first[side]..last[side] + 1);
            let is_exact = run.iter().any(|link| link.is_exact);
            if !self.all_are(&units, &[Claim::None, Claim::OutOfOrder])
                || !is_exact && self.likeness(&units) < ALIKE
            {
                continue;
            }
            self.widen(&mut units, is_exact);
            let role = self.versions.new.role(self.first_piece(Side::New, units.new.start));
            let is_whole = is_exact && matches!(role, Role::Heading | Role::Opening | Role::Row);
            if self.ink(Side::New, &units.new)
                >= if is_whole { SHORTEST_MOVE / 4 } else { SHORTEST_MOVE }
            {
                let related = self.pair_up(&units, &self.groups(run));
                self.claim(&units, Claim::Moved);
                moves.push(Moved { pieces: self.pieces(&units), related });
            }
        }
        moves
    }

    /// Takes in the neighbours that went along with a move, such as a heading or a closing fence.
    fn widen(&self, units: &mut Ranges, is_exact: bool) {
        let is_free = |side: Side, unit: usize| self.claims[side].get(unit) == Some(&Claim::None);
        let went_along = |next: Pair<usize>| {
            Side::BOTH.iter().all(|&side| is_free(side, next[side]))
                && (self.ids.old[next.old] == self.ids.new[next.new]
                    || self.likeness(&alone(next)) >= ALIKE)
        };
        // A re-wrapped paragraph's first or last line may be too short to have a link.
        for side in Side::BOTH.into_iter().filter(|_| !is_exact) {
            let carries_on =
                |unit| self.versions[side].role(self.first_piece(side, unit)) == Role::Wrapped;
            let Range { start, end } = units[side];
            units[side].start -=
                usize::from(carries_on(start) && is_free(side, start.wrapping_sub(1)));
            units[side].end += usize::from(is_free(side, end) && carries_on(end));
        }
        // Across a blank line, a table or a code block goes along whole or not at all.
        let after_blank = |at: Pair<usize>| {
            Side::BOTH.iter().all(|&side| {
                at[side] == 0
                    || at[side] == self.units[side].len()
                    || self.versions[side].sets_apart(self.first_piece(side, at[side]) - 1)
            })
        };
        for forward in [false, true] {
            let mut edge =
                Pair::from_fn(|side| if forward { units[side].end } else { units[side].start });
            let mut last_whole = None;
            loop {
                last_whole = Some(edge).filter(|&edge| after_blank(edge)).or(last_whole);
                let next = Pair::from_fn(|side| edge[side].wrapping_sub(usize::from(!forward)));
                if !went_along(next) {
                    break;
                }
                edge = Pair::from_fn(|side| next[side] + usize::from(forward));
            }
            for side in Side::BOTH {
                *(if forward { &mut units[side].end } else { &mut units[side].start }) =
                    last_whole.unwrap_or(edge)[side];
            }
        }
    }

    /// The pieces of `groups`, and of whatever can be paired between them.
    fn pair_up(&mut self, within: &Ranges, groups: &[Ranges]) -> Vec<Ranges> {
        let mut related = Vec::new();
        let mut at = Pair::from_fn(|side| within[side].start);
        for group in groups {
            self.cross_gap(&Pair::from_fn(|side| at[side]..group[side].start), &mut related);
            related.push(self.pieces(group));
            at = Pair::from_fn(|side| group[side].end);
        }
        self.cross_gap(&Pair::from_fn(|side| at[side]..within[side].end), &mut related);
        related
    }

    /// Pairs equal units that occur more than once, and then those that are alike.
    fn cross_gap(&mut self, gap: &Ranges, related: &mut Vec<Ranges>) {
        if gap.old.is_empty() || gap.new.is_empty() {
            return;
        }
        let free: Pair<Vec<usize>> = Pair::from_fn(|side| {
            gap[side].clone().filter(|&unit| self.claims[side][unit] != Claim::Moved).collect()
        });
        let ids: Pair<Vec<u32>> =
            Pair::from_fn(|side| free[side].iter().map(|&unit| self.ids[side][unit]).collect());
        let common = sequence::common(Pair { old: &ids.old, new: &ids.new }, self.deadline);
        let coarse_from = common.coarse_from.map(|at| self.first_piece(Side::New, free.new[at]));
        self.coarse_from = self.coarse_from.into_iter().chain(coarse_from).min();

        let mut at: Pair<usize> = Pair::default();
        for equal in common.pairs {
            self.pair_alike(Pair::from_fn(|side| &free[side][at[side]..equal[side]]), related);
            related.push(self.pieces(&alone(Pair::from_fn(|side| free[side][equal[side]]))));
            at = Pair::from_fn(|side| equal[side] + 1);
        }
        self.pair_alike(Pair::from_fn(|side| &free[side][at[side]..]), related);
    }

    /// Pairs the two units that are most alike, then those before them and those after.
    fn pair_alike(&self, units: Pair<&[usize]>, related: &mut Vec<Ranges>) {
        let mut pair = |at: Pair<usize>| {
            related.push(self.pieces(&alone(Pair::from_fn(|side| units[side][at[side]]))))
        };
        let pairs = units.old.len() * units.new.len();
        let are_rows = |side: Side| {
            units[side]
                .iter()
                .all(|&unit| self.versions[side].role(self.first_piece(side, unit)) == Role::Row)
        };
        if pairs == 0 || pairs > FEW_PAIRS {
            if units.old.len() == units.new.len() && Side::BOTH.into_iter().all(are_rows) {
                for at in 0..units.old.len() {
                    pair(Pair { old: at, new: at });
                }
            }
            return;
        }
        let words: Pair<Vec<_>> = Pair::from_fn(|side| {
            units[side]
                .iter()
                .map(|&unit| words::sorted(self.text(side, &(unit..unit + 1))))
                .collect()
        });
        let likeness = |at: Pair<usize>| {
            words::likeness(Pair { old: &words.old[at.old], new: &words.new[at.new] })
        };
        let mut found = Vec::new();
        let mut gaps = vec![Pair::from_fn(|side| 0..units[side].len())];
        while let Some(gap) = gaps.pop() {
            let all =
                gap.old.clone().flat_map(|old| gap.new.clone().map(move |new| Pair { old, new }));
            let best = all
                .map(|at| (likeness(at), at))
                .filter(|it| it.0 >= ALIKE)
                .min_by_key(|it| 100 - it.0);
            if let Some((_, at)) = best {
                found.push(at);
                gaps.push(Pair::from_fn(|side| gap[side].start..at[side]));
                gaps.push(Pair::from_fn(|side| at[side] + 1..gap[side].end));
            } else if gap.old.len() == gap.new.len() && Side::BOTH.into_iter().all(are_rows) {
                found.extend(gap.old.zip(gap.new).map(|(old, new)| Pair { old, new }));
            }
        }
        found.sort_unstable_by_key(|at| at.old);
        found.into_iter().for_each(pair);
    }

    fn likeness(&self, units: &Ranges) -> usize {
        let words = Pair::from_fn(|side| words::sorted(self.text(side, &units[side])));
        words::likeness(Pair { old: &words.old, new: &words.new })
    }

    fn claim(&mut self, units: &Ranges, claim: Claim) {
        for side in Side::BOTH {
            self.claims[side][units[side].clone()].fill(claim);
        }
    }

    fn all_are(&self, units: &Ranges, claims: &[Claim]) -> bool {
        Side::BOTH.iter().all(|&side| {
            self.claims[side][units[side].clone()].iter().all(|it| claims.contains(it))
        })
    }

    fn pieces(&self, units: &Ranges) -> Ranges {
        Pair::from_fn(|side| self.units[side].pieces(&units[side]))
    }

    fn first_piece(&self, side: Side, unit: usize) -> usize {
        self.units[side].pieces(&(unit..unit + 1)).start
    }

    fn text(&self, side: Side, units: &Range<usize>) -> &str {
        self.versions[side].slice(&self.units[side].pieces(units))
    }

    fn ink(&self, side: Side, units: &Range<usize>) -> usize {
        self.units[side].ink_of(&self.units[side].pieces(units)).len()
    }
}
