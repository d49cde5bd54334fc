//! Turns an alignment into blocks that cover both versions, each edit beside what it replaced.

use std::ops::Range;

use super::align::Alignment;
use super::{Pair, Side, Version, anchors};

/// Neighbouring edits are one change up to this many bytes a side, and unrelated text is
/// paired off in slices of about this size.
const ONE_CHANGE: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Same,
    /// Added, removed or replaced.
    Changed,
    /// Text on one side that stands unchanged at this piece of the other.
    Moved {
        side: Side,
        counterpart: usize,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    pub kind: Kind,
    pub pieces: Pair<Range<usize>>,
}

pub(super) fn build(versions: &Pair<Version>, alignment: &Alignment) -> Vec<Block> {
    let mut builder = Builder { versions, alignment, blocks: Vec::new(), at: Pair::default() };
    for &kept in &alignment.kept {
        builder.cross_gap(kept);
        builder.add(Kind::Same, Pair::from_fn(|side| kept[side] + 1));
    }
    builder.cross_gap(Pair::from_fn(|side| versions[side].piece_count()));
    builder.blocks
}

struct Builder<'a> {
    versions: &'a Pair<Version>,
    alignment: &'a Alignment,
    blocks: Vec<Block>,
    /// The first pieces that are not yet in a block.
    at: Pair<usize>,
}

impl Builder<'_> {
    /// Covers everything up to `end`, pairing first the pieces that are plainly related.
    fn cross_gap(&mut self, end: Pair<usize>) {
        self.add_same(end);
        let gap = Pair::from_fn(|side| self.at[side]..end[side]);
        if gap.old.len() * gap.new.len() > 1 && !self.alignment.coarse {
            for group in anchors::related(self.versions, &gap, |side, piece| {
                self.moved(side, piece).is_none()
            }) {
                self.pair_in_order(Pair::from_fn(|side| group[side].start));
                let end = Pair::from_fn(|side| group[side].end);
                self.add_same(end);
                self.add(Kind::Changed, end);
            }
        }
        self.pair_in_order(end);
    }

    /// Covers everything up to `end`, pairing paragraphs as they come.
    fn pair_in_order(&mut self, end: Pair<usize>) {
        self.add_same(end);
        let mut until = end;
        while self.has_both(until) && self.is_same(Pair::from_fn(|side| until[side] - 1)) {
            until = Pair::from_fn(|side| until[side] - 1);
        }
        while self.at != until {
            if !Side::BOTH.into_iter().any(|side| self.add_moved(side, until[side])) {
                self.add(Kind::Changed, self.next_change(until));
            }
            self.add_same(until);
        }
        self.add(Kind::Same, end);
    }

    fn next_change(&self, end: Pair<usize>) -> Pair<usize> {
        if self.alignment.coarse {
            let slice_end = |side: Side| {
                self.versions[side].piece_at(self.versions[side].start(self.at[side]) + ONE_CHANGE)
                    + 1
            };
            return Pair::from_fn(|side| slice_end(side).min(end[side]));
        }
        let is_blank =
            |side: Side| self.at[side] < end[side] && self.versions[side].is_blank(self.at[side]);
        if Side::BOTH.into_iter().any(is_blank) {
            return Pair::from_fn(|side| self.at[side] + usize::from(is_blank(side)));
        }
        let goes_on = |side: Side, piece: usize| {
            piece < end[side]
                && !self.versions[side].is_blank(piece)
                && self.moved(side, piece).is_none()
        };
        // Both sides advance together, so that a table whose every row changed stays in step.
        let mut next = self.at;
        while Side::BOTH.iter().all(|&side| self.size(side, self.at[side]..next[side]) < ONE_CHANGE)
        {
            let further = Pair::from_fn(|side| next[side] + usize::from(goes_on(side, next[side])));
            if further == std::mem::replace(&mut next, further) {
                break;
            }
        }
        next
    }

    fn add_same(&mut self, end: Pair<usize>) {
        while self.has_both(end) && self.is_same(self.at) {
            self.add(Kind::Same, Pair::from_fn(|side| self.at[side] + 1));
        }
    }

    /// Adds the moved run that comes next on a side, with the empty line that sets it off.
    fn add_moved(&mut self, side: Side, end: usize) -> bool {
        let start = self.at[side]
            + usize::from(self.at[side] < end && self.is_empty_line(side, self.at[side]));
        let Some(counterpart) = self.moved(side, start).filter(|_| start < end) else {
            return false;
        };
        let run = (start..end)
            .zip(counterpart..)
            .take_while(|&(piece, other)| self.moved(side, piece) == Some(other));
        let mut next = self.at;
        next[side] = start + run.count();
        self.add(Kind::Moved { side, counterpart }, next);
        true
    }

    fn add(&mut self, kind: Kind, end: Pair<usize>) {
        if end == self.at {
            return;
        }
        let block = Block { kind, pieces: Pair::from_fn(|side| self.at[side]..end[side]) };
        self.at = end;
        let merged = self.blocks.last().and_then(|last| self.merged_kind(last, &block));
        match (merged, self.blocks.last_mut()) {
            (Some(kind), Some(last)) => {
                *last = Block {
                    kind,
                    pieces: Pair::from_fn(|side| last.pieces[side].start..end[side]),
                };
            }
            _ => self.blocks.push(block),
        }
    }

    /// What two neighbouring blocks are as one, if they read as one.
    fn merged_kind(&self, first: &Block, second: &Block) -> Option<Kind> {
        let both = Pair::from_fn(|side| first.pieces[side].start..second.pieces[side].end);
        let is_padding = |side: Side| {
            both[side.other()].is_empty()
                && second.pieces[side].clone().all(|piece| self.is_empty_line(side, piece))
        };
        match (first.kind, second.kind) {
            (Kind::Same, Kind::Same) => Some(Kind::Same),
            (Kind::Changed, Kind::Changed) => {
                let is_small = Side::BOTH
                    .iter()
                    .all(|&side| self.size(side, both[side].clone()) <= ONE_CHANGE);
                // The parts of a long line are large enough as they are.
                let starts_line = Side::BOTH
                    .iter()
                    .any(|&side| self.versions[side].starts_line(second.pieces[side].start));
                (is_small && starts_line || both.old.is_empty() || both.new.is_empty())
                    .then_some(Kind::Changed)
            }
            (Kind::Moved { side, .. }, Kind::Changed) if is_padding(side) => Some(first.kind),
            _ => None,
        }
    }

    fn is_empty_line(&self, side: Side, piece: usize) -> bool {
        matches!(self.versions[side].piece(piece), "\n" | "\r\n")
    }

    fn has_both(&self, end: Pair<usize>) -> bool {
        self.at.old < end.old && self.at.new < end.new
    }

    fn is_same(&self, pieces: Pair<usize>) -> bool {
        self.versions.old.piece(pieces.old) == self.versions.new.piece(pieces.new)
            && Side::BOTH.iter().all(|&side| self.moved(side, pieces[side]).is_none())
    }

    fn moved(&self, side: Side, piece: usize) -> Option<usize> {
        self.alignment.moved[side].get(&piece).copied()
    }

    fn size(&self, side: Side, pieces: Range<usize>) -> usize {
        self.versions[side].bytes(&pieces).len()
    }
}
