//! What a view shows of each block, and in which order, before anything is wrapped.

use std::collections::BTreeSet;
use std::ops::Range;

use super::View;
use crate::diff::{Comparison, Kind, Pair, Side};
use crate::text::{Line, Tone, Wash};

/// Context is this many pieces, or fewer once they make up `CONTEXT_BYTES`.
const CONTEXT: usize = 3;
const CONTEXT_BYTES: usize = 240;
/// The full view quotes removed words up to this many bytes; beyond it, it shows the old lines.
const LONGEST_SUMMARY: usize = 200;

pub(super) enum Item {
    /// A piece from one side, or from both on the same rows.
    Text(Pair<Option<usize>>),
    /// These pieces of the new text are folded away.
    Fold(Range<usize>),
    /// What there is to say about the change above, which may be nothing.
    Note,
}

#[derive(Clone, Copy)]
pub(super) struct Outline<'a> {
    pub comparison: &'a Comparison,
    pub view: View,
    pub unfolded: bool,
    pub toggled: &'a BTreeSet<usize>,
}

impl Outline<'_> {
    pub fn item_count(&self, block: usize) -> usize {
        let shown = self.shown(block);
        match self.comparison.blocks()[block].kind {
            Kind::Same => shown.new.len() - self.folded(block).map_or(0, |folded| folded.len() - 1),
            _ if self.view == View::SideBySide => shown.old.len().max(shown.new.len()) + 1,
            _ => shown.old.len() + shown.new.len() + 1,
        }
    }

    pub fn item(&self, block: usize, index: usize) -> Item {
        let shown = self.shown(block);
        let across = |index| Pair::from_fn(|side| shown[side].clone().nth(index));
        let pieces = match (self.comparison.blocks()[block].kind, self.folded(block)) {
            (_, Some(folded)) if shown.new.start + index == folded.start => {
                return Item::Fold(folded);
            }
            (_, Some(folded)) if shown.new.start + index > folded.start => {
                across(index + folded.len() - 1)
            }
            (Kind::Same, _) => across(index),
            _ if self.view == View::SideBySide => across(index),
            _ if index < shown.old.len() => Pair { new: None, ..across(index) },
            _ => Pair { old: None, ..across(index - shown.old.len()) },
        };
        if pieces == Pair::default() { Item::Note } else { Item::Text(pieces) }
    }

    /// The item of a block that shows one of its pieces, or stands for it.
    pub fn item_of(&self, block: usize, side: Side, piece: usize) -> usize {
        let (shown, whole) = (self.shown(block), &self.comparison.blocks()[block]);
        let index = piece.saturating_sub(whole.pieces[side].start);
        match (whole.kind, self.folded(block)) {
            (_, Some(folded)) => {
                index - (shown.new.start + index).saturating_sub(folded.start).min(folded.len() - 1)
            }
            (Kind::Same, _) => index,
            _ if shown[side].is_empty() => 0,
            _ if side == Side::Old || self.view == View::SideBySide => index,
            _ => shown.old.len() + index,
        }
    }

    /// The new pieces that a block has folded away.
    pub fn folded(&self, block: usize) -> Option<Range<usize>> {
        let blocks = self.comparison.blocks();
        let is_open = self.view == View::Full || self.unfolded != self.toggled.contains(&block);
        if is_open || blocks[block].kind != Kind::Same {
            return None;
        }
        let pieces = blocks[block].pieces.new.clone();
        let before = if block == 0 { 0 } else { self.context(pieces.clone()) };
        let after = if block + 1 == blocks.len() { 0 } else { self.context(pieces.clone().rev()) };
        Some(pieces.start + before..pieces.end - after).filter(|folded| folded.len() > 1)
    }

    fn context(&self, pieces: impl Iterator<Item = usize>) -> usize {
        let mut bytes = 0;
        let is_wanted = |piece: &usize| {
            let is_wanted = bytes < CONTEXT_BYTES;
            bytes += self.comparison.version(Side::New).piece(*piece).len();
            is_wanted
        };
        pieces.take(CONTEXT).take_while(is_wanted).count()
    }

    /// The pieces of a block that get rows of their own.
    fn shown(&self, block: usize) -> Pair<Range<usize>> {
        let pieces = self.comparison.blocks()[block].pieces.clone();
        if self.is_summarised(block) { Pair { old: 0..0, ..pieces } } else { pieces }
    }

    /// Whether the note stands in for the old side of a change, as it does in the full view.
    pub fn is_summarised(&self, block: usize) -> bool {
        self.view == View::Full
            && match self.comparison.blocks()[block].kind {
                Kind::Same => false,
                Kind::Moved { .. } => true,
                Kind::Changed => {
                    self.comparison.detail(block).edits.is_some()
                        && self.removed_words(block).map(|words| words.len() + 3).sum::<usize>()
                            <= LONGEST_SUMMARY
                }
            }
    }

    fn removed_words(&self, block: usize) -> impl Iterator<Item = &str> {
        let text = self.comparison.version(Side::Old).text();
        let edits = self.comparison.detail(block).edits.iter().flatten();
        edits.map(|edit| text[edit.old.clone()].trim()).filter(|words| !words.is_empty())
    }

    /// The lines of a change's note.
    pub fn note(&self, block: usize) -> Vec<Line> {
        let start = |tone| Line::of("↳ ", tone).hanging(2);
        if let Kind::Moved { side, counterpart } = self.comparison.blocks()[block].kind {
            let line = self.comparison.version(side.other()).line(counterpart);
            let words = match side {
                Side::New => format!("moved from old line {line}"),
                Side::Old if self.view == View::Full => {
                    format!("text from here moved to line {line}")
                }
                Side::Old => format!("moved to line {line}"),
            };
            return vec![start(Tone::Moved).with(words, Tone::Moved)];
        }
        let mut lines = Vec::new();
        if self.is_summarised(block) {
            let quote = |line: Option<Line>, words: &str| {
                let before = line.map_or_else(
                    || start(Tone::Removed).with("removed: ", Tone::Removed),
                    |line| line.with(" … ", Tone::Faint),
                );
                let words = Line::new()
                    .with_verbatim(words.lines().collect::<Vec<_>>().join(" "), Tone::Plain);
                Some(before.join(words.washed(Wash::RemovedWord)))
            };
            lines.extend(self.removed_words(block).fold(None, quote));
        }
        let names = &self.comparison.detail(block).names;
        if !names.is_empty() {
            lines.push(start(Tone::Warn).with(names.join(" · "), Tone::Warn));
        }
        lines
    }
}
