//! Wrapped rows, made on demand, walking up or down from any place.

use std::ops::Range;

use super::gutter::Columns;
use super::outline::{Item, Outline};
use super::source::{self, Part};
use crate::diff::{Comparison, Kind, Pair, Side};
use crate::text::{Line, Needle};

/// A place in the text. It means the same at every width and in every view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Spot {
    pub side: Side,
    pub byte: usize,
    /// On the note of the change that holds the byte.
    pub on_note: bool,
    /// Rows further down that start at the same byte, as a note's and a wrapped mark's do.
    pub extra: usize,
}

impl Spot {
    pub fn at(side: Side, byte: usize) -> Spot {
        Spot { side, byte, on_note: false, extra: 0 }
    }

    pub fn piece(self, comparison: &Comparison) -> usize {
        comparison.version(self.side).piece_at(self.byte)
    }

    pub fn block(self, comparison: &Comparison) -> usize {
        comparison.block_at(self.side, self.piece(comparison))
    }
}

/// A row's address in one lay-out. Addresses ascend down the page.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct At {
    pub block: usize,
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
    Fold(Range<usize>),
    /// A row of a note. Its last row shows the old bytes that the note stands in for.
    Note(Line, Option<Range<usize>>),
}

impl Row {
    /// The bytes of a side that the row puts before the user.
    pub fn shows(&self, side: Side) -> Option<Range<usize>> {
        match &self.content {
            Content::Text(parts) => parts[side].as_ref().map(|part| part.bytes.clone()),
            Content::Note(_, old) if side == Side::Old => old.clone(),
            _ => None,
        }
    }
}

/// The whole document as it would be laid out.
#[derive(Clone, Copy)]
pub(super) struct Sheet<'a> {
    pub outline: Outline<'a>,
    pub columns: Columns,
    pub needle: Option<&'a Needle>,
}

impl Sheet<'_> {
    /// The row that shows a place, or stands for it. `None` only if there is no text at all.
    pub fn locate(self, spot: Spot) -> Option<At> {
        let comparison = self.outline.comparison;
        let block = spot.block(comparison);
        comparison.blocks().get(block)?;
        let last = self.outline.item_count(block) - 1;
        let has_note = || {
            comparison.blocks()[block].kind != Kind::Same && !self.outline.note(block).is_empty()
        };
        let item = match spot.on_note && has_note() {
            true => last,
            false => self.outline.item_of(block, spot.side, spot.piece(comparison)).min(last),
        };
        let rows = self.rows(block, item);
        let start = |row: &Row| match &row.content {
            Content::Text(parts) => parts[spot.side].as_ref().map(|part| part.bytes.start),
            _ => Some(0),
        };
        let nearest = rows.iter().filter_map(start).filter(|&start| start <= spot.byte).max();
        let row = rows
            .iter()
            .filter(|row| nearest.is_some() && start(row) == nearest)
            .take(spot.extra + 1)
            .last();
        Some(row.map_or(At { block, item, row: 0 }, |row| row.at))
    }

    /// The row at an address, and all below it.
    pub fn down_from(self, at: At) -> impl Iterator<Item = Row> {
        let items = move |block| {
            let first = if block == at.block { at.item } else { 0 };
            (first..self.outline.item_count(block)).flat_map(move |item| self.rows(block, item))
        };
        (at.block..self.outline.comparison.blocks().len())
            .flat_map(items)
            .skip_while(move |row| row.at < at)
    }

    /// The row at an address, and all above it, nearest first.
    pub fn up_from(self, at: At) -> impl Iterator<Item = Row> {
        let items = move |block| {
            let end = if block == at.block { at.item + 1 } else { self.outline.item_count(block) };
            (0..end).rev().flat_map(move |item| self.rows(block, item).into_iter().rev())
        };
        let end = self.outline.comparison.blocks().len().min(at.block.saturating_add(1));
        (0..end).rev().flat_map(items).skip_while(move |row| row.at > at)
    }

    fn rows(self, block: usize, item: usize) -> Vec<Row> {
        let comparison = self.outline.comparison;
        let contents = match self.outline.item(block, item) {
            Item::Text(pieces) => self.text(block, pieces),
            Item::Note => self.note(block),
            Item::Fold(pieces) => {
                vec![(
                    Spot::at(Side::New, comparison.version(Side::New).start(pieces.start)),
                    Content::Fold(pieces),
                )]
            }
        };
        let rows = contents.into_iter().enumerate();
        rows.map(|(row, (spot, content))| Row { at: At { block, item, row }, spot, content })
            .collect()
    }

    fn text(self, block: usize, pieces: Pair<Option<usize>>) -> Vec<(Spot, Content)> {
        let comparison = self.outline.comparison;
        let wrap = |side| {
            let wrap = |piece| {
                source::wrap(comparison, block, side, piece, self.needle, self.columns.text)
            };
            pieces[side].map(wrap).unwrap_or_default()
        };
        let new = wrap(Side::New);
        let old = match pieces.old {
            Some(piece) if comparison.blocks()[block].kind == Kind::Same => {
                let (from, to) = (new[0].bytes.start, comparison.version(Side::Old).start(piece));
                let shifted = |bytes: &Range<usize>| bytes.start - from + to..bytes.end - from + to;
                new.iter()
                    .map(|part| Part { piece, bytes: shifted(&part.bytes), ..part.clone() })
                    .collect()
            }
            _ => wrap(Side::Old),
        };
        let mut parts = Pair { old: old.into_iter(), new: new.into_iter() };
        let rows = std::iter::from_fn(|| {
            let parts = Pair::from_fn(|side| parts[side].next());
            let side = if parts.new.is_some() { Side::New } else { Side::Old };
            let part = parts[side].as_ref()?;
            Some((
                Spot { extra: part.extra, ..Spot::at(side, part.bytes.start) },
                Content::Text(parts),
            ))
        });
        rows.collect()
    }

    fn note(self, block: usize) -> Vec<(Spot, Content)> {
        let comparison = self.outline.comparison;
        let side =
            if comparison.bytes(block, Side::New).is_empty() { Side::Old } else { Side::New };
        let byte = comparison.version(side).start(comparison.blocks()[block].pieces[side].end - 1);
        let mut lines = self.outline.note(block);
        if let Some(needle) = self.needle {
            lines = lines.iter().map(|line| line.highlighted(needle)).collect();
        }
        let lines: Vec<Line> = lines.iter().flat_map(|line| line.wrap(self.columns.note)).collect();
        let count = lines.len();
        let row = |(extra, line)| {
            let stands_in = extra + 1 == count && self.outline.is_summarised(block);
            let old = stands_in.then(|| comparison.bytes(block, Side::Old));
            (Spot { side, byte, on_note: true, extra }, Content::Note(line, old))
        };
        lines.into_iter().enumerate().map(row).collect()
    }
}
