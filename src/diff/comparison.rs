//! Two versions, compared.

use std::ops::Range;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::align::align;
use super::{Block, Kind, Pair, Side, Version, blocks, names, words};
use crate::text::count_hidden;

/// The detail of a block of more bytes than this is too slow to work out while drawing.
const LARGE_BLOCK: usize = 16 * 1024;

/// An exact comparison: every byte of both versions is in exactly one block.
#[derive(Debug)]
pub struct Comparison {
    versions: Pair<Version>,
    has_old: bool,
    blocks: Vec<Block>,
    /// The blocks that are not the same on both sides, in order.
    changes: Vec<usize>,
    details: Vec<OnceLock<Box<Detail>>>,
    coarse: bool,
    hidden: usize,
}

/// What differs within one change.
#[derive(Debug, Default)]
pub struct Detail {
    /// The bytes of each version that differ, or `None` if the sides have too little in common.
    pub edits: Option<Vec<Pair<Range<usize>>>>,
    /// The differences that are hard to see, in words.
    pub names: Vec<String>,
    /// Whether one of them is in the line endings.
    pub line_endings: bool,
}

impl Comparison {
    /// Compares `new` with `old`, or holds `new` alone. The search for shared lines stops when
    /// most of `budget` is spent, and the result is then [coarse](Comparison::is_coarse).
    pub fn new(old: Option<Arc<str>>, new: Arc<str>, budget: Duration) -> Comparison {
        let deadline = Instant::now().checked_add(budget / 4 * 3);
        let has_old = old.is_some();
        let versions =
            Pair { old: Version::in_pieces(old.unwrap_or_default()), new: Version::in_pieces(new) };
        let (blocks, coarse) = if has_old {
            let alignment = align(&versions, deadline);
            (blocks::build(&versions, &alignment), alignment.coarse)
        } else {
            let whole = Block {
                kind: Kind::Same,
                pieces: Pair::from_fn(|side| 0..versions[side].piece_count()),
            };
            (Some(whole).filter(|whole| !whole.pieces.new.is_empty()).into_iter().collect(), false)
        };
        let changes = (0..blocks.len()).filter(|&block| blocks[block].kind != Kind::Same).collect();
        let details = blocks.iter().map(|_| OnceLock::new()).collect();
        let hidden = count_hidden(versions.new.text());
        let comparison = Comparison { versions, has_old, blocks, changes, details, coarse, hidden };
        for &block in &comparison.changes {
            if Side::BOTH.iter().any(|&side| comparison.bytes(block, side).len() > LARGE_BLOCK) {
                comparison.detail(block);
            }
        }
        comparison
    }

    /// Whether the budget ran out, so that some unchanged lines are shown as changed.
    pub fn is_coarse(&self) -> bool {
        self.coarse
    }

    pub fn change_count(&self) -> usize {
        self.changes.len()
    }

    /// How many hidden characters the new text holds.
    pub fn hidden_count(&self) -> usize {
        self.hidden
    }

    pub fn has_old(&self) -> bool {
        self.has_old
    }

    /// A side's text. With no old version, that side is empty.
    pub fn version(&self, side: Side) -> &Version {
        &self.versions[side]
    }

    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    /// The indices of the blocks that are changes, in order.
    pub fn changes(&self) -> &[usize] {
        &self.changes
    }

    /// The block that holds a piece; past the end, the last.
    pub fn block_at(&self, side: Side, piece: usize) -> usize {
        let after = self.blocks.partition_point(|block| block.pieces[side].end <= piece);
        after.min(self.blocks.len().saturating_sub(1))
    }

    pub fn bytes(&self, block: usize, side: Side) -> Range<usize> {
        self.versions[side].bytes(&self.blocks[block].pieces[side])
    }

    /// Worked out when first asked for, and empty unless the block is [`Kind::Changed`].
    pub fn detail(&self, block: usize) -> &Detail {
        self.details[block].get_or_init(|| match self.blocks[block].kind {
            Kind::Changed => Box::new(self.examine(&Pair::from_fn(|side| self.bytes(block, side)))),
            _ => Box::default(),
        })
    }

    fn examine(&self, change: &Pair<Range<usize>>) -> Detail {
        let texts = Pair::from_fn(|side| self.versions[side].text());
        let parts = Pair::from_fn(|side| &texts[side][change[side].clone()]);
        let in_text = |edit: Pair<Range<usize>>| {
            Pair::from_fn(|side| {
                change[side].start + edit[side].start..change[side].start + edit[side].end
            })
        };
        let is_replacement = !parts.old.is_empty() && !parts.new.is_empty();
        let edits = is_replacement.then(|| words::edits(parts)).flatten();
        let edits: Option<Vec<_>> = edits.map(|edits| edits.into_iter().map(in_text).collect());

        let mut names = Vec::from_iter(names::line_endings(texts, change));
        let line_endings = !names.is_empty();
        // What was hard to see in words that are now gone altogether is beside the point.
        let is_removal = parts.new.is_empty() && !parts.old.trim().is_empty();
        let stretches =
            edits.as_deref().unwrap_or(if is_removal { &[] } else { std::slice::from_ref(change) });
        for name in stretches
            .iter()
            .flat_map(|edit| names::in_edit(texts, edit))
            .chain(names::final_newline(texts, change))
        {
            if !names.iter().any(|other| other == name) {
                names.push(name.to_owned());
            }
        }
        let edits =
            edits.map(|edits| edits.iter().map(|edit| words::tightened(texts, edit)).collect());
        Detail { edits, names, line_endings }
    }
}
