//! What became of a passage of the old text.

use std::ops::Range;

use super::{Comparison, Kind, Pair, Ranges, Side};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Followed {
    /// Where it stands in the new text. If it is gone, what stands in its place, which may be nothing.
    pub bytes: Range<usize>,
    pub fate: Fate,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fate {
    /// It may have been moved or wrapped anew.
    Untouched,
    /// With each edit in words.
    Changed(Vec<String>),
    Gone,
}

impl Comparison {
    /// Follows some bytes of the old text into the new.
    pub fn follow(&self, passage: &Range<usize>) -> Followed {
        let old = self.version(Side::Old);
        let passage = without_margins(old.text(), passage.clone());
        let blocks = self.blocks_from_old(old.piece_at(passage.start));
        let blocks = blocks.take_while(|&block| {
            self.bytes(block, Side::Old).start < passage.end.max(passage.start + 1)
        });
        let (mut kept, mut edits, mut place, mut last): (Vec<Range<usize>>, Vec<Ranges>, _, _) =
            (Vec::new(), Vec::new(), None, None);
        for block in blocks {
            let bytes = Pair::from_fn(|side| self.bytes(block, side));
            place.get_or_insert(bytes.new.clone());
            // Whatever was put in between two blocks of the passage has no old text to be found by.
            let inserted = last.replace(block).map_or(0..0, |last: usize| last + 1..block);
            let is_insertion = |&block: &usize| {
                self.blocks()[block].kind == Kind::Changed
                    && self.bytes(block, Side::Old).is_empty()
            };
            edits.extend(
                inserted
                    .filter(is_insertion)
                    .map(|block| Pair::from_fn(|side| self.bytes(block, side))),
            );
            for same in self.same_within(block) {
                let from = same.old.start.max(passage.start);
                let to = same.old.end.min(passage.end);
                let shifted = |at: usize| at - same.old.start + same.new.start;
                if from < to
                    && (passage.len() == to - from || !old.text()[from..to].trim().is_empty())
                {
                    kept.push(shifted(from)..shifted(to));
                }
            }
            let touches = |edit: &&Ranges| match edit.old.is_empty() {
                true => (passage.start..=passage.end).contains(&edit.old.start),
                false => edit.old.start < passage.end && passage.start < edit.old.end,
            };
            let all = self.detail(block).edits.as_deref().unwrap_or(std::slice::from_ref(&bytes));
            edits.extend(
                all.iter().filter(touches).filter(|edit| !self.only_rewraps_quote(edit)).cloned(),
            );
        }

        let Some(first) = kept.first() else {
            let bytes = edits.first().map(|edit| edit.new.clone()).or(place).unwrap_or(0..0);
            let is_replaced = !bytes.is_empty()
                && self
                    .detail(self.block_at(Side::Old, old.piece_at(passage.start)))
                    .edits
                    .is_some();
            let fate = match () {
                () if edits.is_empty() => Fate::Untouched,
                () if is_replaced => {
                    Fate::Changed(edits.iter().map(|edit| self.in_words(edit)).collect())
                }
                () => Fate::Gone,
            };
            return Followed { bytes, fate };
        };
        let reach = kept.iter().chain(edits.iter().map(|edit| &edit.new));
        // A part that moved far away is not where the passage is.
        let near = reach.filter(|it| it.start.abs_diff(first.start) <= 2 * passage.len() + NEAR);
        let bytes =
            near.fold(first.clone(), |all, it| all.start.min(it.start)..all.end.max(it.end));
        let fate = match edits.is_empty() {
            true => Fate::Untouched,
            false => Fate::Changed(edits.iter().map(|edit| self.in_words(edit)).collect()),
        };
        Followed { bytes, fate }
    }

    /// The stretches of a block that have the same bytes on both sides.
    pub fn same_within(&self, block: usize) -> Vec<Ranges> {
        let detail = self.detail(block);
        let bytes = Pair::from_fn(|side| self.bytes(block, side));
        if detail.edits.is_none() || !self.has_old() {
            return Vec::new();
        }
        let end = Pair::from_fn(|side| bytes[side].end..bytes[side].end);
        let mut at = Pair::from_fn(|side| bytes[side].start);
        let up_to = |next: &Ranges| {
            let from = std::mem::replace(&mut at, Pair::from_fn(|side| next[side].end));
            Pair::from_fn(|side| from[side]..next[side].start)
        };
        detail
            .differences()
            .into_iter()
            .chain([&end])
            .map(up_to)
            .filter(|same| !same.old.is_empty())
            .collect()
    }
}

const NEAR: usize = 1000;

/// A passage without the line ending after it, unless that is all there is.
fn without_margins(text: &str, passage: Range<usize>) -> Range<usize> {
    match text[passage.clone()].trim_end_matches(['\r', '\n']).len() {
        0 => passage,
        length => passage.start..passage.start + length,
    }
}
