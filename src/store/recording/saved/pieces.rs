//! A recording's bytes, in pieces that can each be searched alone. One line can hold thousands of
//! entries, so a piece ends with a line or with an entry, and never inside a string.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom},
    ops::Range,
    sync::LazyLock,
};

use memchr::{memmem, memrchr};
use regex::bytes::Regex;

/// Small enough to be searched while it is still in the processor's cache.
pub(super) const PIECE: usize = 64 << 10;
/// It cannot be part of a JSON string, whose quotes are escaped.
const NEXT_ENTRY: &[u8] = br#"},{"seq":"#;

pub struct Piece<'a> {
    /// Where it is in the file.
    pub start: u64,
    pub bytes: &'a [u8],
    /// The host was restored from a backup here, and the room is saved again from its start.
    pub undoes_the_earlier: bool,
    file: &'a File,
}

impl Piece<'_> {
    pub fn range(&self) -> Range<u64> {
        self.start..self.start + self.bytes.len() as u64
    }

    /// The whole line that has the byte at this place in the file, and where that line ends.
    pub fn line_at(&self, place: u64) -> io::Result<(Vec<u8>, u64)> {
        let mut file = self.file;
        let mut start = place;
        let mut line = Vec::new();
        while start > 0 {
            let before = start.saturating_sub(PIECE as u64);
            line.resize((start - before) as usize, 0);
            fill_from(file, before, &mut line)?;
            if let Some(at) = memrchr(b'\n', &line) {
                start = before + at as u64 + 1;
                break;
            }
            start = before;
        }
        line.clear();
        file.seek(SeekFrom::Start(start))?;
        let length = BufReader::with_capacity(PIECE, file).read_until(b'\n', &mut line)?;
        Ok((line, start + length as u64))
    }
}

/// Some neighbours that [`read`] has given before, and that no later piece has undone.
pub(super) fn read_again<'a>(
    file: &'a File,
    range: Range<u64>,
    buffer: &'a mut Vec<u8>,
) -> io::Result<Piece<'a>> {
    let length = (range.end - range.start) as usize;
    buffer.resize(length.max(buffer.len()), 0);
    let bytes = &mut buffer[..length];
    fill_from(file, range.start, bytes)?;
    Ok(Piece { start: range.start, bytes, undoes_the_earlier: false, file })
}

/// `range` must start where a piece can. What its writer has not finished is left out.
pub(super) fn read(
    mut file: &File,
    range: Range<u64>,
    usual_size: usize,
    buffer: &mut Vec<u8>,
    mut take: impl FnMut(Piece) -> io::Result<()>,
) -> io::Result<()> {
    let next_entry = memmem::FinderRev::new(NEXT_ENTRY);
    let mut start = range.start;
    let mut filled = 0;
    loop {
        if buffer.len() < filled + usual_size {
            buffer.resize(filled + usual_size, 0);
        }
        let position = start + filled as u64;
        file.seek(SeekFrom::Start(position))?;
        let count =
            file.take(range.end - position).read(&mut buffer[filled..filled + usual_size])?;
        let fresh = &buffer[filled..filled + count];
        let entries = next_entry.rfind(fresh).map(|at| at + "},".len());
        let rest = entries.unwrap_or(0);
        let lines = memrchr(b'\n', &fresh[rest..]).map(|at| rest + at + 1);
        let is_last = position + count as u64 == range.end;
        let end = if is_last { Some(count) } else { lines.or(entries) }.map(|end| filled + end);
        filled += count;
        if let Some(end) = end {
            let new_past = start_of_new_past(&buffer[..end]);
            let skipped = new_past.unwrap_or(0);
            take(Piece {
                start: start + skipped as u64,
                bytes: &buffer[skipped..end],
                undoes_the_earlier: new_past.is_some(),
                file,
            })?;
            buffer.copy_within(end..filled, 0);
            start += end as u64;
            filled -= end;
        }
        if is_last || count == 0 {
            return Ok(());
        }
    }
}

pub(super) fn fill_from(mut file: &File, start: u64, bytes: &mut [u8]) -> io::Result<()> {
    file.seek(SeekFrom::Start(start))?;
    file.read_exact(bytes)
}

fn start_of_new_past(bytes: &[u8]) -> Option<usize> {
    static LINE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?m-u)^\{"at":"[^"]*","update":"past_changed""#).expect("a fixed pattern")
    });
    // Few rooms have one, and this spares the others the making of the pattern.
    memmem::find(bytes, b"past_changed")?;
    LINE.find_iter(bytes).last().map(|found| found.start())
}
