//! Finds the pieces that two versions share: those that stayed in order, and those that moved.

use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, capture_diff_slices_deadline};

use super::{HashMap, Pair, Side, Version};

/// Up to this many candidate pieces are aligned in full, whatever the deadline.
const TRIVIAL: usize = 400;
/// About what each candidate costs before and after the search, where no deadline is checked.
const OVERHEAD: Duration = Duration::from_nanos(30);
/// Fewer bytes than this are more likely a coincidence than a move.
const SHORTEST_MOVE: usize = 20;

pub(super) struct Alignment {
    /// Pieces that are the same in both, ascending on both sides. Blank ones are left out.
    pub kept: Vec<Pair<usize>>,
    /// For each piece that moved, its place on the other side.
    pub moved: Pair<HashMap<usize, usize>>,
    /// The deadline cut the search short, so some shared pieces were missed.
    pub coarse: bool,
}

pub(super) fn align(versions: &Pair<Version>, deadline: Option<Instant>) -> Alignment {
    let (ids, sides) = identify(versions);
    // Blank lines would tie unrelated paragraphs together, and a piece on one side cannot match.
    let is_candidate = |id: u32| sides[id as usize] == Pair { old: true, new: true };
    let candidates = Pair::from_fn(|side| {
        ids[side].iter().copied().filter(|&id| is_candidate(id)).collect::<Vec<_>>()
    });
    let count = candidates.old.len() + candidates.new.len();
    let deadline = deadline.filter(|_| count > TRIVIAL);
    let deadline =
        deadline.map(|deadline| deadline.checked_sub(OVERHEAD * count as u32).unwrap_or(deadline));
    let is_late = || deadline.is_some_and(|deadline| Instant::now() >= deadline);
    let ops = match is_late() {
        true => Vec::new(),
        false => capture_diff_slices_deadline(
            Algorithm::Myers,
            &candidates.old,
            &candidates.new,
            deadline,
        ),
    };
    let coarse = is_late();

    let mut pieces = Pair::from_fn(|side| {
        let pieces = ids[side].iter().enumerate().filter(|(_, id)| is_candidate(**id));
        pieces.map(|(piece, _)| piece)
    });
    let mut kept = Vec::new();
    for op in ops {
        let old = pieces.old.by_ref().take(op.old_range().len());
        let new = pieces.new.by_ref().take(op.new_range().len());
        match op {
            DiffOp::Equal { .. } => kept.extend(old.zip(new).map(|(old, new)| Pair { old, new })),
            _ => old.chain(new).for_each(drop),
        }
    }
    let moved = if coarse { Pair::default() } else { find_moves(versions, &ids, &kept) };
    Alignment { kept, moved, coarse }
}

/// Numbers the pieces so that equal ones are equal, and notes the sides on which each number
/// stands for more than white space.
fn identify(versions: &Pair<Version>) -> (Pair<Vec<u32>>, Vec<Pair<bool>>) {
    let mut known = HashMap::default();
    let mut sides = Vec::new();
    let ids = Pair::from_fn(|side| {
        let version = &versions[side];
        let identify = |piece| {
            let id = *known.entry(version.piece(piece)).or_insert_with(|| {
                sides.push(Pair::default());
                sides.len() - 1
            });
            let is_on_side: &mut bool = &mut sides[id][side];
            *is_on_side = *is_on_side || !version.is_blank(piece);
            id as u32
        };
        (0..version.piece_count()).map(identify).collect()
    });
    (ids, sides)
}

/// Pairs runs of removed pieces with equal runs of added ones.
fn find_moves(
    versions: &Pair<Version>,
    ids: &Pair<Vec<u32>>,
    kept: &[Pair<usize>],
) -> Pair<HashMap<usize, usize>> {
    let mut free = Pair::from_fn(|side| vec![true; ids[side].len()]);
    for (pair, side) in kept.iter().flat_map(|pair| Side::BOTH.map(|side| (pair, side))) {
        free[side][pair[side]] = false;
    }
    let added: HashMap<u32, usize> = (0..ids.new.len())
        .rev()
        .filter(|&piece| free.new[piece])
        .map(|piece| (ids.new[piece], piece))
        .collect();
    let mut moved: Pair<HashMap<usize, usize>> = Pair::default();
    for from in (0..ids.old.len()).filter(|&piece| !versions.old.is_blank(piece)) {
        let Some(&to) = added.get(&ids.old[from]) else { continue };
        let pairs = (from..ids.old.len()).zip(to..ids.new.len());
        let run = pairs.take_while(|&(old, new)| {
            free.old[old] && free.new[new] && ids.old[old] == ids.new[new]
        });
        let Some((last, _)) = run.filter(|&(old, _)| !versions.old.is_blank(old)).last() else {
            continue;
        };
        if versions.old.bytes(&(from..last + 1)).len() >= SHORTEST_MOVE {
            for (old, new) in (from..=last).zip(to..) {
                (free.old[old], free.new[new]) = (false, false);
                moved.old.insert(old, new);
                moved.new.insert(new, old);
            }
        }
    }
    moved
}
