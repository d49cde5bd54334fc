//! One file of an index, which never changes: pieces, the blocks of their filter, the [`Head`], and
//! the head's length. Each piece and block, and the head, ends in a checksum of itself and its place.

use std::{
    fs::File,
    io::{self, BufWriter, Read, Seek, SeekFrom, Write},
    ops::Range,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::{
    Piece, PieceTaker, Stretch,
    filter::{self, Filter, Multiplier},
};
use crate::{store::files::checksum_of, text::Gram};

/// Change it with the layout, the grams, or what counts as a text.
const FORMAT: u32 = 1;
const CHECKSUM: usize = size_of::<u32>();
/// So much of the end of its stretch shows whether the log is still the one that it was made from.
const SAMPLE: u64 = 256;
/// Small enough to be searched while it is still in the processor's cache.
const READ_AT_ONCE: u64 = 64 << 10;

#[derive(Serialize, Deserialize)]
pub struct Head {
    format: u32,
    pub stretch: Stretch,
    sample: u32,
    multiplier: Multiplier,
    first_piece: u64,
    piece_lengths: Vec<u32>,
}

pub struct Segment {
    pub path: PathBuf,
    pub head: Head,
    file: File,
}

/// Where a piece is in the file, and in the filter.
struct Spot {
    bytes: Range<u64>,
    columns: Range<usize>,
}

impl Segment {
    /// `None` for one that cannot be trusted.
    pub fn open(path: PathBuf, log: &File) -> Option<Self> {
        let mut file = File::open(&path).ok()?;
        let mut length = [0; 4];
        let end = file.seek(SeekFrom::End(-(length.len() as i64))).ok()?;
        file.read_exact(&mut length).ok()?;
        let start = end.checked_sub(u32::from_le_bytes(length).into())?;
        let mut buffer = Vec::new();
        let bytes = checked(read_at(&file, start..end, &mut buffer).ok()?, start).ok()?;
        let head: Head = postcard::from_bytes(bytes).ok()?;
        let is_sound = head.format == FORMAT && head.sample == sample(log, &head.stretch).ok()?;
        is_sound.then_some(Self { path, head, file })
    }

    /// Gives every piece that may have all these grams. It fails on meeting damage.
    pub fn search(
        &self,
        grams: &[Gram],
        buffer: &mut Vec<u8>,
        taker: &mut dyn PieceTaker,
    ) -> io::Result<()> {
        if self.head.stretch.starts_over {
            taker.start_over();
        }
        let likely = self.likely(grams, buffer)?;
        let mut rest = &likely[..];
        while let [first, ..] = rest {
            let start = first.bytes.start;
            let is_next = |[one, next]: &&[Spot; 2]| {
                one.bytes.end == next.bytes.start && next.bytes.end - start <= READ_AT_ONCE
            };
            let more = rest.array_windows().take_while(is_next).count();
            let mut bytes = read_at(&self.file, start..rest[more].bytes.end, buffer)?;
            for Spot { bytes: place, .. } in &rest[..=more] {
                let (piece, after) = bytes.split_at((place.end - place.start) as usize);
                let piece = postcard::take_from_bytes(checked(piece, place.start)?);
                let (notes, texts) = piece.map_err(io::Error::other)?;
                taker.take(Piece { texts, notes })?;
                bytes = after;
            }
            rest = &rest[more + 1..];
        }
        Ok(())
    }

    fn likely(&self, grams: &[Gram], buffer: &mut Vec<u8>) -> io::Result<Vec<Spot>> {
        let mut likely = Vec::with_capacity(self.head.piece_lengths.len());
        let mut end = self.head.first_piece;
        let mut column_count = 0;
        for &length in &self.head.piece_lengths {
            let columns = filter::columns_of(length, column_count);
            let bytes = end..end + u64::from(length);
            end = bytes.end;
            column_count = columns.end;
            likely.push(Spot { bytes, columns });
        }
        let stride = (filter::block_length(column_count) + CHECKSUM) as u64;
        for gram in grams {
            // The last few pieces are read sooner than they are ruled out.
            if likely.iter().take(3).map(|spot| spot.columns.len()).sum::<usize>() < 3 {
                break;
            }
            let slot = self.head.multiplier.slot(*gram);
            let start = end + slot.block() as u64 * stride;
            let block = checked(read_at(&self.file, start..start + stride, buffer)?, start)?;
            likely.retain(|spot| slot.is_set(block, &spot.columns));
        }
        Ok(likely)
    }
}

pub struct SegmentWriter {
    out: BufWriter<NamedTempFile>,
    written: u64,
    /// What was written before the last start over is never read.
    first_piece: u64,
    piece_lengths: Vec<u32>,
    filter: Filter,
}

impl SegmentWriter {
    pub fn new_in(folder: &Path) -> io::Result<Self> {
        Ok(Self {
            out: BufWriter::with_capacity(READ_AT_ONCE as usize, NamedTempFile::new_in(folder)?),
            written: 0,
            first_piece: 0,
            piece_lengths: Vec::new(),
            filter: Filter::new(),
        })
    }

    /// The disk is not waited for, since damage is noticed.
    pub fn finish(mut self, path: PathBuf, stretch: Stretch, log: &File) -> io::Result<Segment> {
        let filter = std::mem::replace(&mut self.filter, Filter::new());
        for block in filter.blocks() {
            self.write(&[&block])?;
        }
        let head = Head {
            format: FORMAT,
            sample: sample(log, &stretch)?,
            stretch,
            multiplier: filter.multiplier,
            first_piece: self.first_piece,
            piece_lengths: std::mem::take(&mut self.piece_lengths),
        };
        let length = self.write(&[&postcard::to_stdvec(&head).map_err(io::Error::other)?])?;
        self.out.write_all(&length.to_le_bytes())?;
        let file = self.out.into_inner()?.persist(&path)?;
        Ok(Segment { path, head, file })
    }

    /// Writes the parts and their checksum, and returns the length of it all.
    fn write(&mut self, parts: &[&[u8]]) -> io::Result<u32> {
        let mut bytes = parts.concat();
        bytes.extend(checksum_at(&bytes, self.written));
        self.out.write_all(&bytes)?;
        self.written += bytes.len() as u64;
        bytes.len().try_into().map_err(io::Error::other)
    }
}

impl PieceTaker for SegmentWriter {
    fn take(&mut self, Piece { texts, notes }: Piece) -> io::Result<()> {
        let notes = postcard::to_stdvec(notes).map_err(io::Error::other)?;
        let length = self.write(&[&notes, texts])?;
        self.piece_lengths.push(length);
        self.filter.add(str::from_utf8(texts).map_err(io::Error::other)?, length);
        Ok(())
    }

    fn start_over(&mut self) {
        self.first_piece = self.written;
        self.piece_lengths.clear();
        self.filter = Filter::new();
    }
}

fn checksum_at(bytes: &[u8], place: u64) -> [u8; CHECKSUM] {
    // Bytes that a crash has left as zeros do not pass, not even at the start of the file.
    (checksum_of(bytes) ^ !(place as u32)).to_le_bytes()
}

/// The bytes without their checksum, if that is right.
fn checked(bytes: &[u8], place: u64) -> io::Result<&[u8]> {
    match bytes.split_last_chunk() {
        Some((bytes, checksum)) if *checksum == checksum_at(bytes, place) => Ok(bytes),
        _ => Err(io::ErrorKind::InvalidData.into()),
    }
}

fn sample(log: &File, stretch: &Stretch) -> io::Result<u32> {
    let end = stretch.bytes.end;
    Ok(checksum_of(read_at(log, end.saturating_sub(SAMPLE)..end, &mut Vec::new())?))
}

fn read_at<'a>(
    mut file: &File,
    place: Range<u64>,
    buffer: &'a mut Vec<u8>,
) -> io::Result<&'a [u8]> {
    let length = (place.end - place.start) as usize;
    buffer.resize(length.max(buffer.len()), 0);
    file.seek(SeekFrom::Start(place.start))?;
    file.read_exact(&mut buffer[..length])?;
    Ok(&buffer[..length])
}
