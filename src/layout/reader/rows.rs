//! Wrapped rows, made on demand, walking up or down from any place.
//!
//! A stretch has *items*, such as a piece or a caption, and an item has rows.

use std::ops::Range;

use super::gutter::{Columns, Sign};
use super::source::{self, Part, Piece};
use super::stretches::{Shape, Stretch};
use super::{Reader, View, rendered};
use crate::diff::{Comparison, Kind, Pair, Side};
use crate::text::{Line, Tone, count};
use crate::threads::ThreadId;

/// A place in the text. It means the same at every width and in every view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Spot {
    pub side: Side,
    pub byte: usize,
    pub on: On,
    /// Rows further down that start at the same byte, as a caption's and a wrapped mark's do.
    pub extra: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum On {
    Text,
    /// The caption of the change that holds the byte.
    Caption,
    /// The marker of the move that starts at the byte.
    Marker,
    Remark(ThreadId),
}

impl Spot {
    pub fn at(side: Side, byte: usize) -> Spot {
        Spot { side, byte, on: On::Text, extra: 0 }
    }

    pub fn piece(self, comparison: &Comparison) -> usize {
        comparison.version(self.side).piece_at(self.byte)
    }

    pub fn block(self, comparison: &Comparison) -> usize {
        let block = comparison.block_at(self.side, self.piece(comparison));
        let moved = comparison.blocks().get(block).and_then(|block| block.moved);
        moved
            .filter(|_| self.on == On::Marker)
            .map_or(block, |moved| comparison.moves()[moved].markers[self.side])
    }
}

/// A row's address in one lay-out. Addresses ascend down the page.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct At {
    pub stretch: usize,
    pub item: usize,
    pub row: usize,
}

pub(super) struct Row {
    pub at: At,
    pub spot: Spot,
    pub content: Content,
}

pub(super) enum Content {
    Text(Pair<Option<Part>>),
    /// A fold, a caption, a marker or a remark.
    Aside(Line),
}

impl Row {
    pub fn part(&self, side: Side) -> Option<&Part> {
        if let Content::Text(parts) = &self.content { parts[side].as_ref() } else { None }
    }
}

/// The whole document as it would be laid out.
#[derive(Clone, Copy)]
pub(super) struct Sheet<'a> {
    pub reader: &'a Reader,
    pub columns: Columns,
}

type Contents = Vec<(Spot, Content)>;

impl Sheet<'_> {
    /// The row that shows a place, or stands for it. `None` only if there is no text at all.
    pub fn locate(self, spot: Spot) -> Option<At> {
        let comparison = &self.reader.comparison;
        let stretches = &self.reader.stretches;
        let last = stretches.len().checked_sub(1)?;
        let block = spot.block(comparison);
        let piece = spot.piece(comparison);
        let own = stretches.partition_point(|stretch| stretch.block < block).min(last);
        let (stretch, item) = match &stretches[own] {
            Stretch { shape: Shape::Marker(_), block: it, .. } if *it == block => (own, 0),
            Stretch { shape: Shape::Change, block: it, .. } if *it == block => {
                let index =
                    piece.saturating_sub(comparison.blocks()[block].pieces[spot.side].start);
                let old_items = self.shown(block).old.len();
                let item = match spot.side {
                    _ if spot.on == On::Caption && comparison.caption(block).is_some() => {
                        usize::MAX
                    }
                    Side::Old if old_items == 0 => {
                        return self.locate(self.where_removed(block, spot.byte));
                    }
                    Side::New if self.columns.view != View::SideBySide => old_items + index,
                    _ => index,
                };
                (own, item.min(self.item_count(own) - 1))
            }
            _ if spot.side == Side::Old => {
                return self.locate(Spot::at(Side::New, self.reader.in_new_text(spot)));
            }
            _ => {
                let stretch =
                    stretches.partition_point(|stretch| stretch.pieces.end <= piece).min(last);
                let Stretch { shape, pieces, .. } = &stretches[stretch];
                (stretch, if *shape == Shape::Context { piece - pieces.start } else { 0 })
            }
        };
        let rows = self.rows(stretch, item);
        let on = if rows.iter().any(|row| row.spot.on == spot.on) { spot.on } else { On::Text };
        let start = |row: &Row| match &row.content {
            _ if row.spot.on != on => None,
            Content::Text(parts) => parts[spot.side].as_ref().map(|part| part.bytes.start),
            Content::Aside(_) => Some(0),
        };
        let nearest = rows.iter().filter_map(start).filter(|&start| start <= spot.byte).max();
        let row = rows
            .iter()
            .filter(|row| nearest.is_some() && start(row) == nearest)
            .take(spot.extra + 1)
            .last();
        Some(row.map_or(At { stretch, item, row: 0 }, |row| row.at))
    }

    /// Where in the new text a removed byte is shown, in a change that is drawn inline.
    fn where_removed(self, block: usize, byte: usize) -> Spot {
        let bytes = self.reader.comparison.bytes(block, Side::New);
        let mut edits = self.reader.comparison.detail(block).edits.iter().flatten();
        let at = edits.find(|edit| edit.old.end > byte).map_or(bytes.end, |edit| edit.new.start);
        Spot::at(Side::New, at.min(bytes.end - 1))
    }

    /// The row at an address, and all below it.
    pub fn down_from(self, at: At) -> impl Iterator<Item = Row> {
        let items = move |stretch| {
            let first = if stretch == at.stretch { at.item } else { 0 };
            (first..self.item_count(stretch)).flat_map(move |item| self.rows(stretch, item))
        };
        (at.stretch..self.reader.stretches.len()).flat_map(items).skip_while(move |row| row.at < at)
    }

    /// The row at an address, and all above it, nearest first.
    pub fn up_from(self, at: At) -> impl Iterator<Item = Row> {
        let items = move |stretch| {
            let end = if stretch == at.stretch { at.item + 1 } else { self.item_count(stretch) };
            (0..end).rev().flat_map(move |item| self.rows(stretch, item).into_iter().rev())
        };
        let end = self.reader.stretches.len().min(at.stretch.saturating_add(1));
        (0..end).rev().flat_map(items).skip_while(move |row| row.at > at)
    }

    /// Whether a change is drawn as its new text, with the removed words set into it.
    pub fn is_inline(self, block: usize) -> bool {
        matches!(self.columns.view, View::Inline | View::Full)
            && self.reader.comparison.detail(block).fits_inline
    }

    /// The pieces of a change that get rows of their own.
    fn shown(self, block: usize) -> Pair<Range<usize>> {
        let pieces = self.reader.comparison.blocks()[block].pieces.clone();
        if self.is_inline(block) { Pair { old: 0..0, ..pieces } } else { pieces }
    }

    /// A change's last item is its caption, which may have no rows.
    fn item_count(self, stretch: usize) -> usize {
        let Stretch { shape, block, pieces } = &self.reader.stretches[stretch];
        match shape {
            Shape::Context => pieces.len(),
            Shape::Change if self.columns.view == View::SideBySide => {
                pieces.len().max(self.shown(*block).old.len()) + 1
            }
            Shape::Change => self.shown(*block).old.len() + pieces.len() + 1,
            Shape::Fold | Shape::Marker(_) | Shape::Rendered => 1,
        }
    }

    fn rows(self, stretch: usize, item: usize) -> Vec<Row> {
        let Stretch { shape, block, pieces } = &self.reader.stretches[stretch];
        let one = |piece: Option<usize>| piece.map_or(0..0, |piece| piece..piece + 1);
        let (mut contents, above) = match shape {
            Shape::Context => (self.context(pieces.start + item), one(Some(pieces.start + item))),
            Shape::Fold => (self.fold(pieces), 0..0),
            Shape::Marker(side) => (self.marker(*block, *side), 0..0),
            Shape::Rendered => (rendered::rows(self, pieces), pieces.clone()),
            Shape::Change => {
                let shown = self.shown(*block);
                let skipped =
                    if self.columns.view == View::SideBySide { 0 } else { shown.old.len() };
                let new = item.checked_sub(skipped).and_then(|index| shown.new.clone().nth(index));
                match (Pair { old: shown.old.clone().nth(item), new }) {
                    Pair { old: None, new: None } => (self.caption(*block), 0..0),
                    pieces => (self.change(*block, pieces), one(new)),
                }
            }
        };
        contents.extend(self.remarks(&above));
        let rows = contents.into_iter().enumerate();
        rows.map(|(row, (spot, content))| Row { at: At { stretch, item, row }, spot, content })
            .collect()
    }

    fn context(self, piece: usize) -> Contents {
        let comparison = &self.reader.comparison;
        let block = comparison.block_at(Side::New, piece);
        let whole = &comparison.blocks()[block];
        let sign = match whole.kind {
            Kind::Changed => Sign::Edited,
            _ if comparison.sets_off_move(block) => Sign::Same,
            _ if whole.moved.is_some() => Sign::Moved,
            Kind::Cosmetic => Sign::Cosmetic,
            _ => Sign::Same,
        };
        let new = source::wrap(self, Piece { side: Side::New, piece, change: None, sign });
        let old_piece = whole.pieces.old.clone().nth(piece - whole.pieces.new.start);
        let number = old_piece
            .filter(|_| whole.kind == Kind::Same)
            .and_then(|piece| self.reader.number(Side::Old, piece));
        // The old side only repeats the new, so it shows no bytes of its own.
        let repeated = |part: &Part| Part {
            number: number.filter(|_| part.number.is_some()),
            bytes: 0..0,
            ..part.clone()
        };
        side_by_side(Pair { old: new.iter().map(repeated).collect(), new })
    }

    fn change(self, block: usize, pieces: Pair<Option<usize>>) -> Contents {
        let sign = |side| match side {
            _ if self.is_inline(block) => Sign::Edited,
            Side::Old => Sign::Removed,
            Side::New => Sign::Added,
        };
        let wrap = |side, piece| {
            source::wrap(self, Piece { side, piece, change: Some(block), sign: sign(side) })
        };
        side_by_side(Pair::from_fn(|side| {
            pieces[side].map(|piece| wrap(side, piece)).unwrap_or_default()
        }))
    }

    fn caption(self, block: usize) -> Contents {
        let comparison = &self.reader.comparison;
        let Some(caption) = comparison.caption(block) else { return Vec::new() };
        let whole = &comparison.blocks()[block];
        let side = if whole.pieces.new.is_empty() { Side::Old } else { Side::New };
        let byte = comparison.version(side).start(whole.pieces[side].end - 1);
        self.aside(
            Spot { on: On::Caption, ..Spot::at(side, byte) },
            Line::of(format!("↳ {caption}"), Tone::Warn),
        )
    }

    fn marker(self, block: usize, side: Side) -> Contents {
        let comparison = &self.reader.comparison;
        let moved = comparison.blocks()[block]
            .moved
            .map_or(0, |moved| comparison.moves()[moved].pieces[side].start);
        let version = comparison.version(side);
        let mut line =
            Line::of(format!("↷ {}", comparison.caption(block).unwrap_or_default()), Tone::Moved);
        if side == Side::Old {
            let start =
                Line::of(": ", Tone::Moved).with_verbatim(version.piece(moved).trim(), Tone::Muted);
            line = line.join(start).truncated(self.columns.aside);
        }
        self.aside(Spot { on: On::Marker, ..Spot::at(side, version.start(moved)) }, line)
    }

    /// Says how much is folded, and which section the text after the fold is in.
    fn fold(self, pieces: &Range<usize>) -> Contents {
        let comparison = &self.reader.comparison;
        let version = comparison.version(Side::New);
        let first = version.line(pieces.start);
        let last = version.line(pieces.end - 1);
        let [from, to] =
            [pieces.start, pieces.end - 1].map(|piece| comparison.block_at(Side::New, piece));
        let cosmetic = comparison.cosmetic();
        let places = cosmetic.partition_point(|it| it.start <= to)
            - cosmetic.partition_point(|it| it.end <= from);
        let what = match (last - first, places) {
            (0, _) => {
                format!("{} in line {first}", count(version.slice(pieces).len(), "unchanged byte"))
            }
            (more, 0) => count(more + 1, "unchanged line"),
            (more, _) => format!(
                "{}, only wrapping or padding changed in {}",
                count(more + 1, "line"),
                count(places, "place")
            ),
        };
        let mut line = Line::of(format!("▸ {what} "), Tone::Muted);
        let heading = pieces.clone().rev().find(|&piece| version.heading(piece).is_some());
        if let Some(heading) = heading.filter(|_| pieces.end < version.piece_count()) {
            line = line
                .with("┄┄ ", Tone::Border)
                .with_verbatim(version.piece(heading).trim_end(), Tone::Muted)
                .with(" ", Tone::Plain);
        }
        let rule = "┄".repeat(self.columns.aside.saturating_sub(line.width()));
        vec![(
            Spot::at(Side::New, version.start(pieces.start)),
            Content::Aside(line.with(rule, Tone::Border)),
        )]
    }

    /// The remarks that stand under these pieces.
    fn remarks(self, pieces: &Range<usize>) -> Contents {
        let version = self.reader.comparison.version(Side::New);
        let rows = |(piece, remark): (usize, &super::Remark)| {
            let spot =
                Spot { on: On::Remark(remark.id), ..Spot::at(Side::New, version.start(piece)) };
            asides(spot, remark.rows(self.columns.aside))
        };
        self.reader.remarks_after(pieces).flat_map(rows).collect()
    }

    pub fn aside(self, spot: Spot, line: Line) -> Contents {
        asides(spot, line.hanging(2).wrap(self.columns.aside))
    }
}

fn asides(spot: Spot, lines: Vec<Line>) -> Contents {
    lines
        .into_iter()
        .zip(0..)
        .map(|(line, extra)| (Spot { extra, ..spot }, Content::Aside(line)))
        .collect()
}

pub(super) fn side_by_side(parts: Pair<Vec<Part>>) -> Contents {
    let mut parts = Pair { old: parts.old.into_iter(), new: parts.new.into_iter() };
    let rows = std::iter::from_fn(|| {
        let parts = Pair::from_fn(|side| parts[side].next());
        let side = if parts.new.is_some() { Side::New } else { Side::Old };
        let part = parts[side].as_ref()?;
        Some((Spot { extra: part.extra, ..Spot::at(side, part.bytes.start) }, Content::Text(parts)))
    });
    rows.collect()
}
