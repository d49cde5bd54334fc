//! Pairs edited pieces with what they became, by the phrases that they still share.

use std::ops::Range;

use super::version::scramble;
use super::{HashMap, Pair, Side, Version};

const PHRASE: usize = 24;
/// A group stops growing at this many bytes, which bounds the cost of marking its words.
const LARGEST_GROUP: usize = 4000;

/// Groups of old and new pieces that share phrases, ascending on both sides.
pub(super) fn related(
    versions: &Pair<Version>,
    gap: &Pair<Range<usize>>,
    is_free: impl Fn(Side, usize) -> bool,
) -> Vec<Pair<Range<usize>>> {
    let mut groups: Vec<Pair<Range<usize>>> = Vec::new();
    for anchor in longest_ascending(&shared_phrases(versions, gap, is_free)) {
        match groups.last_mut() {
            Some(group) if Side::BOTH.iter().any(|&side| anchor[side] < group[side].end) => {
                let grown = Pair::from_fn(|side| group[side].start..anchor[side] + 1);
                if Side::BOTH
                    .iter()
                    .all(|&side| versions[side].bytes(&grown[side]).len() <= LARGEST_GROUP)
                {
                    *group = grown;
                }
            }
            _ => groups.push(Pair::from_fn(|side| anchor[side]..anchor[side] + 1)),
        }
    }
    groups
}

/// The old and new piece of each sampled phrase that occurs once on each side, in the old order.
fn shared_phrases(
    versions: &Pair<Version>,
    gap: &Pair<Range<usize>>,
    is_free: impl Fn(Side, usize) -> bool,
) -> Vec<Pair<usize>> {
    let sample = |side: Side, found: &mut dyn FnMut(u64, u32)| {
        for piece in gap[side].clone().filter(|&piece| is_free(side, piece)) {
            for phrase in versions[side].piece(piece).as_bytes().array_windows::<PHRASE>() {
                let (parts, _) = phrase.as_chunks();
                // One phrase in sixteen, picked by its content so that both sides pick the same.
                if scramble(parts[0]) >> 60 == 0 {
                    let mix = |hash: u64, part: &[u8; 8]| hash.rotate_left(23) ^ scramble(*part);
                    found(parts.iter().fold(0, mix), piece as u32);
                }
            }
        }
    };
    let expected = versions.old.bytes(&gap.old).len() / 16;
    // A collision of hashes can only pair two pieces oddly: the comparison stays exact.
    let mut places = HashMap::with_capacity_and_hasher(expected, Default::default());
    let mut found: Vec<Pair<(u32, u32)>> = Vec::with_capacity(expected);
    sample(Side::Old, &mut |phrase, piece| {
        let index = *places.entry(phrase).or_insert(found.len());
        match found.get_mut(index) {
            Some(seen) => seen.old.1 += 1,
            None => found.push(Pair { old: (piece, 1), new: (0, 0) }),
        }
    });
    sample(Side::New, &mut |phrase, piece| {
        if let Some(&index) = places.get(&phrase) {
            found[index].new = (piece, found[index].new.1 + 1);
        }
    });
    let once_each = found.iter().filter(|seen| (seen.old.1, seen.new.1) == (1, 1));
    once_each.map(|seen| Pair::from_fn(|side| seen[side].0 as usize)).collect()
}

/// The longest subsequence in which the new pieces never go backwards.
fn longest_ascending(anchors: &[Pair<usize>]) -> Vec<Pair<usize>> {
    let mut ends: Vec<usize> = Vec::new();
    let mut before = Vec::with_capacity(anchors.len());
    for (index, anchor) in anchors.iter().enumerate() {
        let length = ends.partition_point(|&end| anchors[end].new <= anchor.new);
        before.push(length.checked_sub(1).map(|shorter| ends[shorter]));
        match ends.get_mut(length) {
            Some(end) => *end = index,
            None => ends.push(index),
        }
    }
    let backwards = std::iter::successors(ends.last().copied(), |&index| before[index]);
    let mut chain: Vec<_> = backwards.map(|index| anchors[index]).collect();
    chain.reverse();
    chain
}
