//! The index's file, laid out so that a search reads only the blocks of its own grams.
//!
//! The head has the format, the number of pieces, and each one's start and end. Each block that
//! follows has the bytes of 64 grams from every shelf. The head and each block end in a checksum.

use std::{
    fs::File,
    io::{self, BufWriter, Write},
    ops::Range,
    path::Path,
};

use super::{super::pieces::fill_from, Index, reach_of};
use crate::text::Gram;

const FORMAT: &[u8] = b"roomwatch index 1\n";
const GRAMS_IN_BLOCK: usize = 64;
const BLOCKS: usize = Gram::COUNT / GRAMS_IN_BLOCK;
/// How much of each end of the recording is in the head's checksum. The start has the recording's id.
const SAMPLE: u64 = 4096;

type Checksum = [u8; 4];

pub struct Stored {
    file: File,
    pub pieces: Vec<Range<u64>>,
    head_length: usize,
    head_checksum: Checksum,
}

impl Stored {
    /// Like all that follows, it gives `None` for what cannot be trusted.
    pub fn open(path: &Path, recording: &File) -> Option<Self> {
        let file = File::open(path).ok()?;
        let start = read_at(&file, 0, FORMAT.len() + 4).ok()?;
        let count = u32::from_le_bytes(start.strip_prefix(FORMAT)?.try_into().ok()?);
        let head_length = start.len() as u64 + 16 * u64::from(count) + size_of::<Checksum>() as u64;
        // A damaged count must not be given memory.
        if head_length > file.metadata().ok()?.len() {
            return None;
        }
        let head = read_at(&file, 0, head_length as usize).ok()?;
        let (rest, &head_checksum) = head.split_last_chunk()?;
        let (numbers, _) = rest[start.len()..].as_chunks();
        let (pairs, _) = numbers.as_chunks();
        let piece =
            |&[start, end]: &[[u8; 8]; 2]| u64::from_le_bytes(start)..u64::from_le_bytes(end);
        let pieces: Vec<_> = pairs.iter().map(piece).collect();
        let is_sound = checksum_of_head(rest, recording, reach_of(&pieces)).ok()? == head_checksum;
        is_sound.then_some(Self { file, pieces, head_length: head.len(), head_checksum })
    }

    pub fn reach(&self) -> u64 {
        reach_of(&self.pieces)
    }

    pub fn shelf_count(&self) -> usize {
        self.pieces.len().div_ceil(8)
    }

    /// A gram's byte on each shelf.
    pub fn column(&self, gram: Gram) -> Option<impl Iterator<Item = u8>> {
        let block = self.block(gram.number() / GRAMS_IN_BLOCK)?;
        Some(block.into_iter().skip(gram.number() % GRAMS_IN_BLOCK).step_by(GRAMS_IN_BLOCK))
    }

    pub fn whole(self) -> Option<Index> {
        let mut shelves = vec![[0; Gram::COUNT]; self.shelf_count()];
        for number in 0..BLOCKS {
            for (shelf, part) in shelves.iter_mut().zip(self.block(number)?.chunks(GRAMS_IN_BLOCK))
            {
                shelf[grams_of(number)].copy_from_slice(part);
            }
        }
        Some(Index { pieces: self.pieces, shelves })
    }

    fn block(&self, number: usize) -> Option<Vec<u8>> {
        let length = self.shelf_count() * GRAMS_IN_BLOCK;
        let stride = length + size_of::<Checksum>();
        let start = self.head_length + number * stride;
        let mut block = read_at(&self.file, start as u64, stride).ok()?;
        let checksum = block.split_off(length);
        (checksum == checksum_of_block(&block, number, self.head_checksum)).then_some(block)
    }
}

/// The disk is not waited for, since damage is noticed.
pub fn write(index: &Index, path: &Path, recording: &File) -> io::Result<()> {
    let mut head = [FORMAT, &(index.pieces.len() as u32).to_le_bytes()].concat();
    for piece in &index.pieces {
        head.extend(piece.start.to_le_bytes());
        head.extend(piece.end.to_le_bytes());
    }
    let head_checksum = checksum_of_head(&head, recording, reach_of(&index.pieces))?;
    let file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    let mut out = BufWriter::new(file);
    out.write_all(&head)?;
    out.write_all(&head_checksum)?;
    for number in 0..BLOCKS {
        let parts: Vec<_> = index.shelves.iter().map(|shelf| &shelf[grams_of(number)]).collect();
        let block = parts.concat();
        out.write_all(&block)?;
        out.write_all(&checksum_of_block(&block, number, head_checksum))?;
    }
    out.into_inner()?.persist(path)?;
    Ok(())
}

fn grams_of(block: usize) -> Range<usize> {
    block * GRAMS_IN_BLOCK..(block + 1) * GRAMS_IN_BLOCK
}

fn checksum_of_head(head: &[u8], recording: &File, reach: u64) -> io::Result<Checksum> {
    let length = SAMPLE.min(reach);
    let first = read_at(recording, 0, length as usize)?;
    let last = read_at(recording, reach - length, length as usize)?;
    Ok(checksum_of([head, &first, &last]))
}

fn checksum_of_block(block: &[u8], number: usize, of_head: Checksum) -> Checksum {
    checksum_of([&of_head, &(number as u32).to_le_bytes(), block])
}

fn checksum_of(parts: [&[u8]; 3]) -> Checksum {
    let mut crc = flate2::Crc::new();
    for part in parts {
        crc.update(part);
    }
    crc.sum().to_le_bytes()
}

fn read_at(file: &File, start: u64, length: usize) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; length];
    fill_from(file, start, &mut bytes)?;
    Ok(bytes)
}
