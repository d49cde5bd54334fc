//! What two sequences have in common, in order.

use std::hash::Hash;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, capture_diff_slices_deadline};

use super::{HashMap, Pair, Side};

/// This many items of each side are aligned whatever the deadline: they are the first screen.
const HEAD: usize = 200;
/// Of this many, it is always quick to learn whether the sides share any.
const FEW: usize = 16_000;
/// About what each item costs before and after the search, where no deadline is checked.
const OVERHEAD: Duration = Duration::from_nanos(60);

#[derive(Default)]
pub(super) struct Common {
    /// Places of equal items, ascending on both sides.
    pub pairs: Vec<Pair<usize>>,
    /// From this new item on, the deadline cut the search short.
    pub coarse_from: Option<usize>,
}

/// Numbers items so that equal ones are equal, since numbers compare much faster.
pub(super) fn numbered<T: Hash + Eq>(mut items: Pair<impl Iterator<Item = T>>) -> Pair<Vec<u32>> {
    let mut known = HashMap::default();
    let mut number = |item| {
        let next = known.len() as u32;
        *known.entry(item).or_insert(next)
    };
    Pair::from_fn(|side| items[side].by_ref().map(&mut number).collect())
}

pub(super) fn common(ids: Pair<&[u32]>, deadline: Option<Instant>) -> Common {
    let count = ids.old.len() + ids.new.len();
    if ids.old.is_empty() || ids.new.is_empty() {
        return Common::default();
    }
    if count <= 2 * HEAD {
        // A search is at its slowest where it finds nothing.
        let shares = ids.old.iter().any(|id| ids.new.contains(id));
        let pairs = if shares { search(ids, None) } else { Vec::new() };
        return Common { pairs, coarse_from: None };
    }
    let deadline = deadline.map(|at| at.checked_sub(OVERHEAD * count as u32).unwrap_or(at));
    let is_late = || deadline.is_some_and(|deadline| Instant::now() >= deadline);
    if count <= FEW || !is_late() {
        let (pairs, searched) = search_shared(ids, deadline);
        if !searched || !is_late() {
            return Common { pairs, coarse_from: None };
        }
    }
    let head = Pair::from_fn(|side| &ids[side][..HEAD.min(ids[side].len())]);
    let pairs = search(head, None);
    Common { coarse_from: Some(pairs.last().map_or(0, |last| last.new)), pairs }
}

/// Leaves out first what only one side has. Says whether enough was left to take any time.
fn search_shared(ids: Pair<&[u32]>, deadline: Option<Instant>) -> (Vec<Pair<usize>>, bool) {
    let highest = ids.old.iter().chain(ids.new).max().map_or(0, |&id| id as usize);
    let mut sides = vec![Pair::default(); highest + 1];
    for side in Side::BOTH {
        for &id in ids[side].iter() {
            sides[id as usize][side] = true;
        }
    }
    let (mut places, mut shared): (Pair<Vec<usize>>, Pair<Vec<u32>>) = Default::default();
    for side in Side::BOTH {
        let is_shared = |(_, id): &(usize, u32)| sides[*id as usize][side.other()];
        (places[side], shared[side]) =
            ids[side].iter().copied().enumerate().filter(is_shared).unzip();
    }
    let is_long = shared.old.len() + shared.new.len() > 2 * HEAD;
    let pairs = search(Pair { old: &shared.old, new: &shared.new }, deadline.filter(|_| is_long));
    let placed = |pair: Pair<usize>| Pair::from_fn(|side| places[side][pair[side]]);
    (pairs.into_iter().map(placed).collect(), is_long)
}

fn search(ids: Pair<&[u32]>, deadline: Option<Instant>) -> Vec<Pair<usize>> {
    let ops = capture_diff_slices_deadline(Algorithm::Myers, ids.old, ids.new, deadline);
    let equal = ops.iter().filter(|op| matches!(op, DiffOp::Equal { .. }));
    equal
        .flat_map(|op| op.old_range().zip(op.new_range()))
        .map(|(old, new)| Pair { old, new })
        .collect()
}

/// Which of these (place, weight) to keep, so that places never go back and the most weight stays.
pub(super) fn heaviest_chain(items: &[(usize, usize)]) -> Vec<bool> {
    if items.is_sorted_by_key(|item| item.0) {
        return vec![true; items.len()];
    }
    // A Fenwick tree: the weight and the last item of the best chain that ends by each place.
    let places = items.iter().map(|item| item.0 + 1).max().unwrap_or(0);
    let mut tree: Vec<(usize, Option<usize>)> = vec![(0, None); places + 1];
    let mut before = Vec::with_capacity(items.len());
    let mut best = (0, None);
    for (index, &(place, weight)) in items.iter().enumerate() {
        let mut node = place + 1;
        let mut prior = (0, None);
        while node > 0 {
            prior = prior.max(tree[node]);
            node &= node - 1;
        }
        before.push(prior.1);
        let chain = (prior.0 + weight, Some(index));
        best = best.max(chain);
        node = place + 1;
        while node <= places {
            tree[node] = tree[node].max(chain);
            node += node & node.wrapping_neg();
        }
    }
    let mut kept = vec![false; items.len()];
    for index in std::iter::successors(best.1, |&index| before[index]) {
        kept[index] = true;
    }
    kept
}
