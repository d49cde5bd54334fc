//! Two versions, compared.

use std::ops::Range;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::blocks::ONE_CHANGE;
use super::layout::Layout;
use super::{Block, Detail, Format, Kind, Move, Pair, Ranges, Role, Side, Version};
use crate::text::count_hidden;

/// The detail of a block of more bytes than this is too slow to work out while drawing.
const LARGE_BLOCK: usize = 16 * 1024;
/// With a budget below this, someone is waiting for the first screen.
pub const UNHURRIED: Duration = Duration::from_millis(50);

/// An exact comparison: every byte of both versions is in exactly one block.
#[derive(Debug)]
pub struct Comparison {
    versions: Pair<Version>,
    format: Format,
    has_old: bool,
    /// It is of parts of two texts, so its lines do not have their real numbers.
    pub(super) is_in_parts: bool,
    blocks: Vec<Block>,
    /// The blocks that hold old text, in its order.
    in_old_order: Vec<usize>,
    moves: Vec<Move>,
    /// The blocks of each edit or move: where a reader stops.
    changes: Vec<Range<usize>>,
    /// The blocks of each place where only wrapping or padding differs.
    cosmetic: Vec<Range<usize>>,
    details: Vec<OnceLock<Box<Detail>>>,
    coarse_from: Option<usize>,
    hidden: usize,
}

impl Comparison {
    /// Like [`Comparison::of`], for prose.
    pub fn new(old: Option<Arc<str>>, new: Arc<str>, budget: Duration) -> Comparison {
        Comparison::of(Format::Prose, old, new, budget)
    }

    /// Compares `new` with `old`, or holds `new` alone. The search for shared lines stops when
    /// most of `budget` is spent, and the result is then [coarse](Comparison::coarse_from).
    pub fn of(
        format: Format,
        old: Option<Arc<str>>,
        new: Arc<str>,
        budget: Duration,
    ) -> Comparison {
        let deadline = deadline_for(budget);
        let has_old = old.is_some();
        let (format, versions) = read(format, Pair { old: old.unwrap_or_default(), new });
        let layout = if !has_old {
            Layout::alone(&versions)
        } else if budget < UNHURRIED {
            Layout::of_first_screen(&versions, deadline)
        } else {
            Layout::of(&versions, deadline)
        };
        Comparison::assemble(versions, format, has_old, layout)
    }

    /// Compares exactly two texts that are made of these parts, each of whole lines, such as the
    /// hunks of a patch. Nothing is paired across parts.
    pub fn in_parts(parts: &[Pair<&str>], budget: Duration) -> Comparison {
        let deadline = deadline_for(budget);
        let exactly = |text: &str| Version::new(text.into(), Format::Exact);
        let mut layout = Layout::default();
        for part in parts {
            layout.append(Layout::of(&Pair::from_fn(|side| exactly(part[side])), deadline));
        }
        let whole = |side: Side| parts.iter().map(|part| part[side]).collect::<String>();
        let versions = Pair::from_fn(|side| exactly(&whole(side)));
        // A part that ends in mid-line has run into the next.
        if layout.end != Pair::from_fn(|side| versions[side].piece_count()) {
            layout = Layout::of(&versions, deadline);
        }
        Comparison {
            is_in_parts: true,
            ..Comparison::assemble(versions, Format::Exact, true, layout)
        }
    }

    fn assemble(versions: Pair<Version>, format: Format, has_old: bool, layout: Layout) -> Self {
        let Layout { blocks, moves, coarse_from, .. } = layout;
        let mut in_old_order: Vec<_> =
            (0..blocks.len()).filter(|&block| !blocks[block].pieces.old.is_empty()).collect();
        in_old_order.sort_by_key(|&block| blocks[block].pieces.old.start);
        let mut comparison = Comparison {
            details: blocks.iter().map(|_| OnceLock::new()).collect(),
            hidden: count_hidden(versions.new.text()),
            changes: Vec::new(),
            cosmetic: Vec::new(),
            versions,
            format,
            has_old,
            is_in_parts: false,
            blocks,
            in_old_order,
            moves,
            coarse_from,
        };
        for block in 0..comparison.blocks.len() {
            comparison.take_stock(block);
        }
        comparison
    }

    /// Counts a block into the moves, changes and cosmetic places.
    fn take_stock(&mut self, index: usize) {
        let Block { kind, moved, .. } = self.blocks[index];
        let size = |first: usize, side: Side| {
            (first..=index).map(|block| self.bytes(block, side).len()).sum::<usize>()
        };
        let is_one_with = |change: &Range<usize>| {
            let first = &self.blocks[change.start];
            first.moved == moved
                && (change.end == index || first.kind == Kind::Marker(Side::New))
                && Side::BOTH.iter().all(|&side| size(change.start, side) <= 2 * ONE_CHANGE)
        };
        match (kind, moved) {
            (Kind::Marker(side), Some(moved)) => {
                self.moves[moved].markers[side] = index;
                self.changes.extend((side == Side::New).then_some(index..index + 1));
            }
            (Kind::Changed, _)
                if self.is_stretched_rule(index) && self.table_changes_after(index) => {}
            (Kind::Changed, _) => {
                if Side::BOTH.iter().any(|&side| size(index, side) > LARGE_BLOCK) {
                    self.detail(index);
                }
                let joins = self.changes.last().is_some_and(is_one_with);
                extend(&mut self.changes, index, joins);
            }
            (Kind::Cosmetic, _) if !self.sets_off_move(index) => {
                let joins = self.cosmetic.last().is_some_and(|last| last.end == index);
                extend(&mut self.cosmetic, index, joins);
            }
            _ => {}
        }
    }

    fn table_changes_after(&self, block: usize) -> bool {
        let is_row = |block: &&Block| {
            Side::BOTH
                .iter()
                .any(|&side| self.versions[side].role(block.pieces[side].start) == Role::Row)
        };
        self.blocks[block + 1..].iter().take_while(is_row).any(|row| row.kind == Kind::Changed)
    }

    /// Whether a block is a blank line that came or went with a move.
    pub fn sets_off_move(&self, block: usize) -> bool {
        let Block { kind, pieces, moved } = &self.blocks[block];
        *kind == Kind::Cosmetic
            && moved.is_some()
            && (pieces.old.is_empty() || pieces.new.is_empty())
    }

    /// If the budget ran out, the new piece from which some unchanged lines are shown as changed.
    pub fn coarse_from(&self) -> Option<usize> {
        self.coarse_from
    }

    pub fn is_coarse(&self) -> bool {
        self.coarse_from.is_some()
    }

    pub fn change_count(&self) -> usize {
        self.changes.len()
    }

    /// How many changes come before the part that is coarse, where some may turn out to be none.
    pub fn fine_change_count(&self) -> usize {
        let from = self.coarse_from.unwrap_or(usize::MAX);
        self.changes.partition_point(|change| self.blocks[change.start].pieces.new.start < from)
    }

    /// How many hidden characters the new text holds.
    pub fn hidden_count(&self) -> usize {
        self.hidden
    }

    pub fn has_old(&self) -> bool {
        self.has_old
    }

    /// How it is laid out: as [`Format::Prose`] or as [`Format::Code`].
    pub fn format(&self) -> Format {
        if self.is_exact() { Format::Code } else { self.format }
    }

    /// Whether it was asked to fold nothing.
    pub fn is_exact(&self) -> bool {
        self.format == Format::Exact
    }

    /// In how many places a difference of wrapping or padding is no stop.
    pub fn folded_count(&self) -> usize {
        self.cosmetic.len()
    }

    /// A side's text. With no old version, that side is empty.
    pub fn version(&self, side: Side) -> &Version {
        &self.versions[side]
    }

    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    pub fn moves(&self) -> &[Move] {
        &self.moves
    }

    /// The blocks of each edit or move, in order.
    pub fn changes(&self) -> &[Range<usize>] {
        &self.changes
    }

    /// The blocks of each place where only wrapping or padding differs, in order.
    pub fn cosmetic(&self) -> &[Range<usize>] {
        &self.cosmetic
    }

    /// The block that holds a piece; past the end, the last.
    pub fn block_at(&self, side: Side, piece: usize) -> usize {
        let is_before = |block: &Block| block.pieces[side].end <= piece;
        let found = match side {
            Side::New => Some(self.blocks.partition_point(is_before)),
            Side::Old => self.blocks_from_old(piece).next(),
        };
        found.unwrap_or(usize::MAX).min(self.blocks.len().saturating_sub(1))
    }

    /// The block that holds an old piece, and those that hold the old text after it.
    pub(super) fn blocks_from_old(&self, piece: usize) -> impl Iterator<Item = usize> {
        let first =
            self.in_old_order.partition_point(|&block| self.blocks[block].pieces.old.end <= piece);
        self.in_old_order[first..].iter().copied()
    }

    pub fn bytes(&self, block: usize, side: Side) -> Range<usize> {
        self.versions[side].bytes(&self.blocks[block].pieces[side])
    }

    pub fn texts(&self, bytes: &Ranges) -> Pair<&str> {
        Pair::from_fn(|side| &self.versions[side].text()[bytes[side].clone()])
    }

    /// Worked out when first asked for.
    pub fn detail(&self, block: usize) -> &Detail {
        self.details[block].get_or_init(|| {
            Box::new(match self.blocks[block].kind {
                Kind::Changed => Detail::of_change(&self.versions, &self.blocks[block].pieces),
                Kind::Cosmetic => Detail::of_cosmetic(
                    &self.versions,
                    &Pair::from_fn(|side| self.bytes(block, side)),
                ),
                Kind::Same | Kind::Marker(_) => {
                    Detail { edits: Some(Vec::new()), ..Detail::default() }
                }
            })
        })
    }
}

fn deadline_for(budget: Duration) -> Option<Instant> {
    Instant::now().checked_add(budget / 4 * 3)
}

/// Both texts, in the layout that the format and the new text call for together.
fn read(format: Format, texts: Pair<Arc<str>>) -> (Format, Pair<Version>) {
    let read_as = |format, side: Side| Version::new(texts[side].clone(), format);
    if format == Format::Exact {
        return (format, Pair::from_fn(|side| read_as(format, side)));
    }
    if Format::is_declared_code(&texts.new) || Format::is_declared_code(&texts.old) {
        return (Format::Code, Pair::from_fn(|side| read_as(Format::Code, side)));
    }
    let new = read_as(Format::Prose, Side::New);
    match format == Format::Prose || new.is_document() {
        true => (Format::Prose, Pair { old: read_as(Format::Prose, Side::Old), new }),
        false => (format, Pair { old: read_as(format, Side::Old), new: new.into_code() }),
    }
}

fn extend(runs: &mut Vec<Range<usize>>, block: usize, joins: bool) {
    match runs.last_mut().filter(|_| joins) {
        Some(last) => last.end = block + 1,
        None => runs.push(block..block + 1),
    }
}
