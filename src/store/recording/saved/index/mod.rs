//! Which pieces of a recording a search need not read.
//!
//! The index only ever spares work. What it does not reach is read in full, and so is everything if
//! it is damaged, is of another format, or was made from other bytes.

mod stored;
#[cfg(test)]
mod tests;

use std::{collections::BTreeSet, fs::File, io, ops::Range, path::Path};

use self::stored::Stored;
use super::{
    files::RECORDING,
    pieces::{self, PIECE, Piece},
};
use crate::text::{Gram, GramReader};

const INDEX: &str = "room.index";
const INDEXED_PIECE: usize = 16 << 10;

/// For eight pieces in a row: a byte for each gram, with a bit for each piece that has it.
type Shelf = [u8; Gram::COUNT];

#[derive(Default)]
struct Index {
    pieces: Vec<Range<u64>>,
    shelves: Vec<Shelf>,
}

/// Gives `take` every piece of the recording that may have all these grams.
pub fn search(
    folder: &Path,
    grams: &BTreeSet<Gram>,
    buffer: &mut Vec<u8>,
    mut take: impl FnMut(Piece) -> io::Result<()>,
) -> io::Result<()> {
    let recording = File::open(folder.join(RECORDING))?;
    let index = Stored::open(&folder.join(INDEX), &recording);
    let (likely, reach) =
        index.and_then(|it| Some((likely(&it, grams)?, it.reach()))).unwrap_or_default();
    for range in likely {
        take(pieces::read_again(&recording, range, buffer)?)?;
    }
    pieces::read(&recording, reach..u64::MAX, PIECE, buffer, take)
}

/// Neighbours are joined, to be read at once.
fn likely(index: &Stored, grams: &BTreeSet<Gram>) -> Option<Vec<Range<u64>>> {
    let mut have_all = vec![u8::MAX; index.shelf_count()];
    for gram in grams {
        for (have_all, have_this) in have_all.iter_mut().zip(index.column(*gram)?) {
            *have_all &= have_this;
        }
    }
    let mut ranges = Vec::<Range<u64>>::new();
    for (number, piece) in index.pieces.iter().enumerate() {
        match ranges.last_mut() {
            _ if have_all[number / 8] & (1 << (number % 8)) == 0 => {}
            Some(last) if last.end == piece.start && piece.end - last.start <= PIECE as u64 => {
                last.end = piece.end;
            }
            _ => ranges.push(piece.clone()),
        }
    }
    Some(ranges)
}

/// The index is written whole, so the larger it is, the more is left to gather first.
pub fn is_due(reach: u64, length: u64) -> bool {
    length.saturating_sub(reach) > (reach / 16).max(256 << 10)
}

/// Brings it up to `length`, where a line ends, if that is due. Returns how far it then reaches.
pub fn extend(folder: &Path, recording: &File, length: u64) -> io::Result<u64> {
    let path = folder.join(INDEX);
    let stored = Stored::open(&path, recording);
    let reach = stored.as_ref().map_or(0, Stored::reach);
    if !is_due(reach, length) {
        return Ok(reach);
    }
    let mut index = stored.and_then(Stored::whole).unwrap_or_default();
    let mut grams = GramReader::default();
    let unreached = reach_of(&index.pieces)..length;
    pieces::read(recording, unreached, INDEXED_PIECE, &mut Vec::new(), |piece| {
        index.add(&piece, &mut grams);
        Ok(())
    })?;
    stored::write(&index, &path, recording)?;
    Ok(reach_of(&index.pieces))
}

fn reach_of(pieces: &[Range<u64>]) -> u64 {
    pieces.last().map_or(0, |last| last.end)
}

impl Index {
    fn add(&mut self, piece: &Piece, grams: &mut GramReader) {
        if piece.undoes_the_earlier {
            *self = Self::default();
        }
        let number = self.pieces.len();
        self.pieces.push(piece.range());
        self.shelves.resize(number / 8 + 1, [0; Gram::COUNT]);
        let shelf = &mut self.shelves[number / 8];
        let text = String::from_utf8_lossy(piece.bytes);
        grams.read(&text, |gram| shelf[gram.number()] |= 1 << (number % 8));
    }
}
