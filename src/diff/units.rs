//! The units of a version: what is paired, moved and re-wrapped as one.

use std::ops::Range;

use super::Version;

/// In a paragraph of more ink than this, each piece is a unit.
const LARGE_PARAGRAPH: usize = 1500;

pub(super) struct Units {
    /// The text without its white space.
    ink: Vec<u8>,
    /// Where each piece starts in the ink, and then where the last ends.
    starts: Vec<u32>,
    /// The pieces of each unit. Blank lines are in none.
    pieces: Vec<Range<u32>>,
}

impl Units {
    pub fn of(version: &Version) -> Units {
        let text = version.text().as_bytes();
        let count = version.piece_count();
        let mut ink = vec![0; text.len()];
        let mut starts = Vec::with_capacity(count + 1);
        let mut length = 0;
        for piece in 0..count {
            starts.push(length as u32);
            for &byte in &text[version.start(piece)..version.start(piece + 1)] {
                ink[length] = byte;
                length += usize::from(byte > b' ');
            }
        }
        starts.push(length as u32);
        ink.truncate(length);

        let mut pieces = Vec::new();
        let mut first = 0;
        for end in (1..=count).filter(|&piece| !version.carries_on(piece)) {
            let is_inked = |run: &Range<u32>| starts[run.start as usize] < starts[run.end as usize];
            let whole = first as u32..end as u32;
            match (starts[end] - starts[first]) as usize {
                0 => {}
                1..=LARGE_PARAGRAPH => pieces.push(whole),
                _ => pieces.extend(whole.map(|piece| piece..piece + 1).filter(is_inked)),
            }
            first = end;
        }
        Units { ink, starts, pieces }
    }

    pub fn len(&self) -> usize {
        self.pieces.len()
    }

    /// The pieces of a run of one or more units.
    pub fn pieces(&self, units: &Range<usize>) -> Range<usize> {
        self.pieces[units.start].start as usize..self.pieces[units.end - 1].end as usize
    }

    pub fn ink(&self, unit: usize) -> &[u8] {
        let Range { start, end } = self.pieces[unit];
        self.ink_of(&(start as usize..end as usize))
    }

    pub fn ink_of(&self, pieces: &Range<usize>) -> &[u8] {
        &self.ink[self.starts[pieces.start] as usize..self.starts[pieces.end] as usize]
    }

    /// The ink just before and just after the start of a piece.
    pub fn around(&self, piece: usize, length: usize) -> [&[u8]; 2] {
        let (before, after) = self.ink.split_at(self.starts[piece] as usize);
        [&before[before.len().saturating_sub(length)..], &after[..length.min(after.len())]]
    }
}
