//! Which grams each piece of a segment may have: a Bloom filter with a column of bits for every few
//! kilobytes of a piece. It is stored by rows, so a search reads only the rows of its own grams.

use std::ops::Range;

use crate::text::{Gram, GramReader};

const ROWS: usize = 1 << 13;
/// This much talk sets under half of a column's bits.
const COLUMN_BYTES: u32 = 4 << 10;
const ROWS_IN_BLOCK: usize = 16;

/// Each segment has a hash of its own, so a rare gram shares a common one's row in only a few.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub struct Multiplier(u64);

/// Where a gram's bit is, for any piece.
#[derive(Clone, Copy)]
pub struct Slot {
    row: usize,
    /// How far across a piece's columns, as a fraction of 2^32.
    across: u32,
}

/// Eight neighbouring columns, as a byte for each row.
type Shelf = [u8; ROWS];

pub struct Filter {
    pub multiplier: Multiplier,
    grams: GramReader,
    columns: usize,
    shelves: Vec<Shelf>,
}

/// The columns of a piece of this length, if `before` columns are taken.
pub fn columns_of(length: u32, before: usize) -> Range<usize> {
    before..before + length.div_ceil(COLUMN_BYTES).max(1) as usize
}

pub fn block_length(columns: usize) -> usize {
    columns.div_ceil(8) * ROWS_IN_BLOCK
}

impl Multiplier {
    pub fn slot(self, gram: Gram) -> Slot {
        let half_mixed = u64::from(gram.number()).wrapping_mul(self.0);
        let hash = (half_mixed ^ half_mixed >> 32).wrapping_mul(self.0);
        let below_the_row = u64::BITS - ROWS.ilog2();
        Slot {
            row: (hash >> below_the_row) as usize,
            across: (hash >> (below_the_row - 32)) as u32,
        }
    }
}

impl Slot {
    pub fn block(self) -> usize {
        self.row / ROWS_IN_BLOCK
    }

    pub fn is_set(self, block: &[u8], columns: &Range<usize>) -> bool {
        let column = self.column(columns);
        block[column / 8 * ROWS_IN_BLOCK + self.row % ROWS_IN_BLOCK] & (1 << (column % 8)) != 0
    }

    fn column(self, columns: &Range<usize>) -> usize {
        columns.start
            + ((u64::from(self.across) * (columns.end - columns.start) as u64) >> 32) as usize
    }
}

impl Filter {
    pub fn new() -> Self {
        let multiplier = Multiplier(fastrand::u64(..) | 1);
        Self { multiplier, grams: GramReader::default(), columns: 0, shelves: Vec::new() }
    }

    /// `length` is that of the piece as it is stored.
    pub fn add(&mut self, texts: &str, length: u32) {
        let columns = columns_of(length, self.columns);
        self.columns = columns.end;
        self.shelves.resize(columns.end.div_ceil(8), [0; ROWS]);
        let multiplier = self.multiplier;
        let shelves = &mut self.shelves[..];
        self.grams.read(texts, |gram| {
            let slot = multiplier.slot(gram);
            let column = slot.column(&columns);
            shelves[column / 8][slot.row] |= 1 << (column % 8);
        });
    }

    /// Each has a few rows of every shelf.
    pub fn blocks(&self) -> impl Iterator<Item = Vec<u8>> {
        (0..ROWS).step_by(ROWS_IN_BLOCK).map(|first| {
            let rows = self.shelves.iter().map(|shelf| &shelf[first..first + ROWS_IN_BLOCK]);
            rows.collect::<Vec<_>>().concat()
        })
    }
}
