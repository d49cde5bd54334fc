//! The blocks of a comparison: of two whole texts, of their parts one by one, or of their openings.

use std::time::Instant;

use super::align::align;
use super::blocks::{self, ONE_CHANGE};
use super::units::Units;
use super::{Block, Kind, Move, Pair, Ranges, Side, Version, spacing};

/// What is compared finely of a text that starts rewritten, past what is the same: some screens.
const OPENING: usize = 6 * 1024;
/// With less than this after the opening, the whole is compared at once.
const WORTH_PUTTING_OFF: usize = 32 * 1024;
/// So many snippets of so many bytes, from each side's opening, are looked for in the other side.
const PROBES: usize = 6;
const PROBE: usize = 28;
/// Changes that take this many rows fill a first screen, each with some rows of text round it.
const FIRST_ROWS: usize = 36;
const ROWS_ROUND_A_CHANGE: usize = 6;

#[derive(Default)]
pub(super) struct Layout {
    pub blocks: Vec<Block>,
    pub moves: Vec<Move>,
    pub coarse_from: Option<usize>,
    /// The first pieces that are not yet in a block.
    pub end: Pair<usize>,
}

impl Layout {
    /// Of a new text with nothing to compare it with.
    pub fn alone(versions: &Pair<Version>) -> Layout {
        let mut layout = Layout::default();
        layout.add(Kind::Same, Pair::from_fn(|side| versions[side].piece_count()));
        layout
    }

    pub fn of(versions: &Pair<Version>, deadline: Option<Instant>) -> Layout {
        let mut layout = Layout::unfolded(versions, deadline);
        fold(&mut layout.blocks, versions);
        layout
    }

    /// For a reader who is waiting. What lies past the first screen of a long text that was
    /// rewritten or wrapped anew is left coarse, and so is shown as changed.
    pub fn of_first_screen(versions: &Pair<Version>, deadline: Option<Instant>) -> Layout {
        if let Some(layout) = Layout::of_opening(versions, deadline) {
            return layout;
        }
        let mut layout = Layout::unfolded(versions, deadline);
        let mut rest = &mut layout.blocks[..];
        let mut rows = 0;
        while rows < FIRST_ROWS
            && let Some(next) = rest.split_off_mut(..1)
        {
            fold(next, versions);
            if let [Block { kind: Kind::Changed, pieces, .. }] = next {
                rows += pieces.old.len().max(pieces.new.len()) + ROWS_ROUND_A_CHANGE;
            }
        }
        let changed = rest.iter().filter(|block| block.kind == Kind::Changed);
        let size: usize = changed.map(|block| versions.new.bytes(&block.pieces.new).len()).sum();
        // It is the proof that a text is prose that takes the time, and code needs none.
        if size < WORTH_PUTTING_OFF || !versions.new.is_document() {
            fold(rest, versions);
        } else {
            let first = rest[0].pieces.new.start;
            layout.coarse_from = Some(layout.coarse_from.map_or(first, |from| from.min(first)));
        }
        layout
    }

    /// With every difference of white space still a change.
    fn unfolded(versions: &Pair<Version>, deadline: Option<Instant>) -> Layout {
        let units = Pair::from_fn(|side| Units::of(&versions[side]));
        let alignment = align(versions, &units, deadline);
        let blocks = blocks::build(versions, &units, &alignment);
        let moves = alignment.moves.into_iter();
        Layout {
            blocks,
            moves: moves.map(|it| Move { pieces: it.pieces, markers: Pair::default() }).collect(),
            coarse_from: alignment.coarse_from,
            end: Pair::from_fn(|side| versions[side].piece_count()),
        }
    }

    /// A long text whose opening was rewritten needs only that compared for its first screen. The
    /// rest is paired off coarsely. `None` for any other.
    pub fn of_opening(versions: &Pair<Version>, deadline: Option<Instant>) -> Option<Layout> {
        let ends = rewritten_opening(versions)?;
        let mut layout =
            Layout::of(&Pair::from_fn(|side| versions[side].opening(ends[side])), deadline);
        let first_coarse = layout.end.new;
        layout.coarse_from.get_or_insert(first_coarse);
        let last = Pair::from_fn(|side| versions[side].piece_count());
        while layout.end != last {
            let end = Pair::from_fn(|side| {
                let reach = versions[side].start(layout.end[side]) + ONE_CHANGE;
                last[side].min(versions[side].piece_at(reach) + 1)
            });
            let texts = Pair::from_fn(|side| versions[side].slice(&(layout.end[side]..end[side])));
            layout.add(if texts.old == texts.new { Kind::Same } else { Kind::Changed }, end);
        }
        Some(layout)
    }

    /// Adds the layout of the text that comes next on both sides.
    pub fn append(&mut self, next: Layout) {
        let start = self.end;
        let shifted = |pieces: &Ranges| {
            Pair::from_fn(|side| start[side] + pieces[side].start..start[side] + pieces[side].end)
        };
        let earlier_moves = self.moves.len();
        for block in next.blocks {
            let moved = block.moved.map(|index| earlier_moves + index);
            self.blocks.push(Block { kind: block.kind, pieces: shifted(&block.pieces), moved });
        }
        for moved in next.moves {
            self.moves.push(Move { pieces: shifted(&moved.pieces), ..moved });
        }
        self.coarse_from = self.coarse_from.or(next.coarse_from.map(|piece| start.new + piece));
        self.end = Pair::from_fn(|side| start[side] + next.end[side]);
    }

    fn add(&mut self, kind: Kind, end: Pair<usize>) {
        if end != self.end {
            let pieces = Pair::from_fn(|side| self.end[side]..end[side]);
            self.blocks.push(Block { kind, pieces, moved: None });
            self.end = end;
        }
    }
}

fn fold(blocks: &mut [Block], versions: &Pair<Version>) {
    for block in blocks.iter_mut().filter(|block| block.kind == Kind::Changed) {
        let bytes = Pair::from_fn(|side| versions[side].bytes(&block.pieces[side]));
        if spacing::only(versions, &bytes).is_some() {
            block.kind = Kind::Cosmetic;
        }
    }
}

/// The piece at which each side's opening ends, if nothing of either is found in the other text.
fn rewritten_opening(versions: &Pair<Version>) -> Option<Pair<usize>> {
    let texts = Pair::from_fn(|side| versions[side].text().as_bytes());
    let chunks = texts.old.chunks(PROBE).zip(texts.new.chunks(PROBE));
    let same = PROBE * chunks.take_while(|(old, new)| old == new).count();
    if texts.old.len().min(texts.new.len()) < same + OPENING + WORTH_PUTTING_OFF {
        return None;
    }
    for side in Side::BOTH {
        // The first half of the opening is what has to be right.
        let snippets = texts[side][same + PROBE..same + OPENING / 2].windows(PROBE);
        for snippet in snippets.step_by(OPENING / 2 / PROBES) {
            if memchr::memmem::find(texts[side.other()], snippet).is_some() {
                return None;
            }
        }
    }
    Some(Pair::from_fn(|side| versions[side].piece_at(same + OPENING) + 1))
}
