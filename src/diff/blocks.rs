//! Turns an alignment into blocks that cover both versions, each edit beside what it replaced.

use std::ops::Range;

use super::align::Alignment;
use super::units::Units;
use super::{HashMap, Pair, Ranges, Side, Version, sequence};

/// Neighbouring edits are one change up to this many bytes a side, and unrelated text is
/// paired off in slices of about this size.
pub(super) const ONE_CHANGE: usize = 1000;
/// Re-wrapped lines are kept together until both sides end a line at one word, or reach this size.
const LARGEST_REWRAP: usize = 64 * 1024;
/// This much equal ink shows that both sides are at the same word.
const IN_STEP: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Same,
    /// Different only in white space that means nothing: wrapping, or padding.
    Cosmetic,
    /// Added, removed or replaced.
    Changed,
    /// Holds no text. It marks the place on this side where its move starts.
    Marker(Side),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    pub kind: Kind,
    /// Blocks are in the new order, and only those of a move are out of the old one.
    pub pieces: Ranges,
    /// The move that it is part of.
    pub moved: Option<usize>,
}

impl Block {
    /// A move's text and the blank line after it are neighbours on the new side only.
    fn is_followed_by(&self, next: &Block) -> bool {
        self.moved == next.moved
            && Side::BOTH.iter().all(|&side| self.pieces[side].end == next.pieces[side].start)
    }
}

/// Text that stands elsewhere now, with or without edits.
#[derive(Clone, Debug)]
pub struct Move {
    pub pieces: Ranges,
    /// The block that marks it on each side.
    pub markers: Pair<usize>,
}

pub(super) fn build(
    versions: &Pair<Version>,
    units: &Pair<Units>,
    alignment: &Alignment,
) -> Vec<Block> {
    let starts = Pair::from_fn(|side| {
        alignment.moves.iter().zip(0..).map(|(it, index)| (it.pieces[side].start, index)).collect()
    });
    let mut builder = Builder {
        versions,
        units,
        alignment,
        starts,
        blocks: Vec::new(),
        at: Pair::default(),
        moved: None,
        last_is_related: false,
    };
    builder.cover(&alignment.related, Pair::from_fn(|side| versions[side].piece_count()));

    let mut blocks = Vec::with_capacity(builder.blocks.len());
    let mut rest = &builder.blocks[..];
    while let Some((block, count)) = builder.rejoined(rest) {
        blocks.push(block);
        rest = &rest[count..];
    }
    blocks
}

struct Builder<'a> {
    versions: &'a Pair<Version>,
    units: &'a Pair<Units>,
    alignment: &'a Alignment,
    /// The move that starts at a piece.
    starts: Pair<HashMap<usize, usize>>,
    blocks: Vec<Block>,
    /// The first pieces that are not yet in a block.
    at: Pair<usize>,
    /// The move that is being covered.
    moved: Option<usize>,
    last_is_related: bool,
}

impl Builder<'_> {
    fn cover(&mut self, related: &[Ranges], end: Pair<usize>) {
        for pieces in related {
            self.add_unrelated(Pair::from_fn(|side| pieces[side].start));
            self.add_related(pieces);
        }
        self.add_unrelated(end);
    }

    /// Covers a unit and what it became, keeping apart the lines that are as they were.
    fn add_related(&mut self, pieces: &Ranges) {
        let end = Pair::from_fn(|side| pieces[side].end);
        self.add_same(end, true);
        let until = self.before_same(end);
        let rest = Pair::from_fn(|side| self.at[side]..until[side]);
        if rest.old.len().min(rest.new.len()) > 1 && !self.has_same_ink(&rest) {
            let versions = self.versions;
            let lines =
                |side: Side| rest[side].clone().map(move |piece| versions[side].piece(piece));
            let ids = sequence::numbered(Pair::from_fn(lines));
            for same in sequence::common(Pair { old: &ids.old, new: &ids.new }, None).pairs {
                let same = Pair::from_fn(|side| rest[side].start + same[side]);
                self.add(Kind::Changed, same, true);
                self.add(Kind::Same, Pair::from_fn(|side| same[side] + 1), true);
            }
        }
        self.add(Kind::Changed, until, true);
        self.add(Kind::Same, end, true);
    }

    /// Covers everything up to `end`, pairing paragraphs as they come.
    fn add_unrelated(&mut self, end: Pair<usize>) {
        self.add_same(end, false);
        while self.at != end {
            if !Side::BOTH.into_iter().any(|side| self.add_move(side, end[side])) {
                self.add(Kind::Changed, self.next_change(end), false);
            }
            self.add_same(end, false);
        }
    }

    fn next_change(&self, end: Pair<usize>) -> Pair<usize> {
        let is_coarse = self.alignment.coarse_from.is_some_and(|from| self.at.new > from);
        if is_coarse && self.alignment.moves.is_empty() {
            let slice_end =
                |version: &Version, at| version.piece_at(version.start(at) + ONE_CHANGE) + 1;
            return Pair::from_fn(|side| {
                slice_end(&self.versions[side], self.at[side]).min(end[side])
            });
        }
        let is_blank =
            |side: Side| self.at[side] < end[side] && self.versions[side].is_blank(self.at[side]);
        if Side::BOTH.into_iter().any(is_blank) {
            return Pair::from_fn(|side| self.at[side] + usize::from(is_blank(side)));
        }
        let goes_on = |side: Side, piece: usize| {
            piece < end[side]
                && !self.versions[side].is_blank(piece)
                && self.move_at(side, piece).is_none()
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

    fn add_same(&mut self, end: Pair<usize>, is_related: bool) {
        let mut next = self.at;
        while next.old < end.old
            && next.new < end.new
            && self.is_same(next)
            && (is_related
                || Side::BOTH.iter().all(|&side| self.move_at(side, next[side]).is_none()))
        {
            next = Pair::from_fn(|side| next[side] + 1);
        }
        self.add(Kind::Same, next, is_related);
    }

    /// Where the equal pieces start that run up to `end`.
    fn before_same(&self, mut end: Pair<usize>) -> Pair<usize> {
        while self.at.old < end.old
            && self.at.new < end.new
            && self.is_same(Pair::from_fn(|side| end[side] - 1))
        {
            end = Pair::from_fn(|side| end[side] - 1);
        }
        end
    }

    /// Adds the move that comes next on a side, with the blank lines that only set it off.
    fn add_move(&mut self, side: Side, end: usize) -> bool {
        let version = &self.versions[side];
        let is_empty = |piece: usize| piece < end && matches!(version.piece(piece), "\n" | "\r\n");
        let start = self.at[side] + usize::from(is_empty(self.at[side]));
        let Some(index) = self.move_at(side, start).filter(|_| start < end) else { return false };
        let moved = &self.alignment.moves[index];
        let is_set_off = start > self.at[side];

        self.moved = Some(index);
        self.add_blank(side, start);
        let pieces = Pair::from_fn(|side| self.at[side]..self.at[side]);
        self.blocks.push(Block { kind: Kind::Marker(side), pieces, moved: self.moved });
        if side == Side::New {
            let resume = std::mem::replace(&mut self.at.old, moved.pieces.old.start);
            self.cover(&moved.related, Pair::from_fn(|side| moved.pieces[side].end));
            self.at.old = resume;
        }
        self.at[side] = moved.pieces[side].end;
        // Unless the other side has a blank line here too, it came and went with the move.
        let other = side.other();
        let is_matched = self.at[other] < self.versions[other].piece_count()
            && self.versions[other].is_blank(self.at[other]);
        self.add_blank(
            side,
            self.at[side] + usize::from(!is_set_off && !is_matched && is_empty(self.at[side])),
        );
        self.moved = None;
        true
    }

    fn add_blank(&mut self, side: Side, end: usize) {
        let mut next = self.at;
        next[side] = end;
        let is_idle = next == self.at || self.versions[side].is_document();
        self.add(if is_idle { Kind::Cosmetic } else { Kind::Changed }, next, false);
    }

    fn add(&mut self, kind: Kind, end: Pair<usize>, is_related: bool) {
        if end == self.at {
            return;
        }
        let block = Block {
            kind,
            pieces: Pair::from_fn(|side| self.at[side]..end[side]),
            moved: self.moved,
        };
        self.at = end;
        let joins =
            self.blocks.last().is_some_and(|last| self.read_as_one(last, &block, is_related));
        match self.blocks.last_mut().filter(|_| joins) {
            Some(last) => {
                for side in Side::BOTH {
                    last.pieces[side].end = end[side];
                }
                self.last_is_related |= is_related;
            }
            None => {
                self.blocks.push(block);
                self.last_is_related = is_related;
            }
        }
    }

    /// The first of these blocks, and how many it stands for: where lines were only joined or
    /// split, the words that one change loses are those that a neighbour gains.
    fn rejoined(&self, blocks: &[Block]) -> Option<(Block, usize)> {
        let first = blocks.first()?;
        let is_open = first.kind == Kind::Changed && !self.has_same_ink(&first.pieces);
        let near = blocks.array_windows().zip(2..).take(if is_open { 3 } else { 0 });
        let mut near = near.take_while(|([before, it], _)| {
            before.is_followed_by(it) && matches!(it.kind, Kind::Same | Kind::Changed)
        });
        let whole = near.find_map(|([_, last], count)| {
            let pieces = Pair::from_fn(|side| first.pieces[side].start..last.pieces[side].end);
            let differ =
                || self.versions.old.slice(&pieces.old) != self.versions.new.slice(&pieces.new);
            (self.size(Side::New, pieces.new.clone()) <= 2 * ONE_CHANGE
                && self.has_same_ink(&pieces)
                && differ())
            .then(|| (Block { pieces: pieces.clone(), ..first.clone() }, count))
        });
        whole.or_else(|| Some((first.clone(), 1)))
    }

    fn read_as_one(&self, first: &Block, second: &Block, is_related: bool) -> bool {
        if first.kind != second.kind || !first.is_followed_by(second) {
            return false;
        }
        if first.kind != Kind::Changed {
            return first.kind == Kind::Same;
        }
        let both = Pair::from_fn(|side| first.pieces[side].start..second.pieces[side].end);
        let size = |pieces: &Ranges| {
            self.size(Side::Old, pieces.old.clone()).max(self.size(Side::New, pieces.new.clone()))
        };
        let border = Pair::from_fn(|side| second.pieces[side].start);
        let on_a_side = |test: fn(&Version, usize) -> bool| {
            Side::BOTH.iter().any(|&side| test(&self.versions[side], border[side]))
        };
        if !self.last_is_related && !is_related {
            // The parts of a long line are large enough as they are.
            return size(&both) <= ONE_CHANGE && on_a_side(Version::starts_line)
                || both.old.is_empty()
                || both.new.is_empty();
        }
        if self.has_same_ink(&first.pieces) && self.has_same_ink(&second.pieces) {
            return size(&both) <= ONE_CHANGE;
        }
        let unrelated =
            [(first, self.last_is_related), (second, is_related)].into_iter().filter(|it| !it.1);
        on_a_side(Version::carries_on)
            && size(&both) <= LARGEST_REWRAP
            && unrelated.into_iter().all(|(block, _)| size(&block.pieces) < ONE_CHANGE)
            && self.is_torn(border)
    }

    /// Whether the words at a border between two blocks stand a little way from it on the other side.
    fn is_torn(&self, border: Pair<usize>) -> bool {
        let around = |side: Side, length| self.units[side].around(border[side], length);
        let words = Pair::from_fn(|side| around(side, IN_STEP));
        let is_near = |side: Side| {
            let near = around(side.other(), ONE_CHANGE).concat();
            let mut whole = words[side].iter().filter(|it| it.len() == IN_STEP);
            whole.any(|it| memchr::memmem::find(&near, it).is_some())
        };
        words.old[0] != words.new[0]
            && words.old[1] != words.new[1]
            && Side::BOTH.into_iter().any(is_near)
    }

    fn has_same_ink(&self, pieces: &Ranges) -> bool {
        self.units.old.ink_of(&pieces.old) == self.units.new.ink_of(&pieces.new)
    }

    fn is_same(&self, pieces: Pair<usize>) -> bool {
        self.versions.old.piece(pieces.old) == self.versions.new.piece(pieces.new)
    }

    fn move_at(&self, side: Side, piece: usize) -> Option<usize> {
        self.starts[side].get(&piece).copied().filter(|_| self.moved.is_none())
    }

    fn size(&self, side: Side, pieces: Range<usize>) -> usize {
        self.versions[side].bytes(&pieces).len()
    }
}
