//! Scanning a saved room's recording. Its bytes are searched as they are, and only what lies around
//! a match is decoded: one entry if the match is in one, and otherwise its line.

use std::{
    borrow::Cow,
    io::{self, Read, Seek, SeekFrom},
};

use jiff::Timestamp;
use memchr::{memchr_iter, memmem};
use serde::Deserialize;

use super::hit::Hits;
use crate::{
    protocol::*,
    room::{Recorded, Room, SavedState},
};

/// Small enough to be searched while it is still in the processor's cache.
const PIECE: usize = 64 << 10;
/// None of these can be part of a JSON string, whose quotes are escaped.
const ENTRY_START: &[u8] = br#"{"seq":"#;
const NEXT_ENTRY: &[u8] = br#"},{"seq":"#;
const PAST_CHANGED: &[u8] = br#""update":"past_changed""#;
/// A line that only names its update is shorter than this.
const BARE_LINE: u64 = 256;

/// The part of an [`Entry`] that a search needs.
#[derive(Deserialize)]
struct Spoken<'a> {
    seq: Seq,
    #[serde(rename = "type")]
    kind: EntryKind,
    at: Timestamp,
    who: Option<Cow<'a, str>>,
    said: Option<Cow<'a, str>>,
    closing_statement: Option<Cow<'a, str>>,
}

/// The line that is being scanned. One can hold thousands of entries, so it is taken in parts.
struct Line {
    start: u64,
    length: u64,
    /// It has a match that is in no entry.
    has_other_match: bool,
}

/// `buffer` is only kept between files, to spare making it again.
pub(super) fn recording(
    mut file: impl Read + Seek,
    address: &Address,
    buffer: &mut Vec<u8>,
    hits: &mut Hits,
) -> io::Result<()> {
    let next_entry = memmem::FinderRev::new(NEXT_ENTRY);
    let mut line = Line { start: 0, length: 0, has_other_match: false };
    let mut filled = 0;
    loop {
        if buffer.len() < filled + PIECE {
            buffer.resize(filled + PIECE, 0);
        }
        let count = file.read(&mut buffer[filled..filled + PIECE])?;
        if count == 0 {
            // What is left is of a line that its writer has not finished.
            return Ok(());
        }
        let fresh = filled..filled + count;
        let mut done = 0;
        for end in memchr_iter(b'\n', &buffer[fresh.clone()]).map(|at| fresh.start + at + 1) {
            let part = &buffer[done..end];
            line.take(part, hits);
            // After a host is restored from a backup, the room is saved again from its start.
            if line.length < BARE_LINE && memmem::find(part, PAST_CHANGED).is_some() {
                *hits = Hits::new(hits.query);
            } else if line.has_other_match {
                decode(&line.read_again(&mut file)?, address, hits);
            }
            line = Line { start: line.start + line.length, length: 0, has_other_match: false };
            done = end;
        }
        let unsearched = done.max(fresh.start);
        if let Some(at) = next_entry.rfind(&buffer[unsearched..fresh.end]) {
            let end = unsearched + at + "},".len();
            line.take(&buffer[done..end], hits);
            done = end;
        }
        if done > 0 {
            buffer.copy_within(done..fresh.end, 0);
        }
        filled = fresh.end - done;
    }
}

impl Line {
    /// `part` cuts no entry in two.
    fn take(&mut self, part: &[u8], hits: &mut Hits) {
        self.length += part.len() as u64;
        let pattern = &hits.query.in_json_file;
        let mut done = 0;
        while let Some(at) = pattern.find_at(part, done).map(|found| found.start()) {
            let start = memmem::rfind(&part[done..at], ENTRY_START).map(|start| done + start);
            let end = start.and_then(|start| Some(start + entry(&part[start..], hits)?));
            let end = end.filter(|end| *end > at);
            self.has_other_match |= end.is_none();
            done = end.unwrap_or(at + 1);
        }
    }

    fn read_again(&self, file: &mut (impl Read + Seek)) -> io::Result<Vec<u8>> {
        let resume = file.stream_position()?;
        let mut bytes = Vec::with_capacity(self.length as usize);
        file.seek(SeekFrom::Start(self.start))?;
        file.by_ref().take(self.length).read_to_end(&mut bytes)?;
        file.seek(SeekFrom::Start(resume))?;
        Ok(bytes)
    }
}

fn decode(line: &[u8], address: &Address, hits: &mut Hits) {
    if let Ok(Recorded { update, .. }) = serde_json::from_slice(line) {
        hits.add_update(&update);
    } else if let Ok(state) = serde_json::from_slice::<SavedState>(line) {
        hits.add_room(&Room::new(address.clone(), None).restored(state));
    }
}

/// The length of the entry that `bytes` begin with, if they do.
fn entry(bytes: &[u8], hits: &mut Hits) -> Option<usize> {
    let mut values = serde_json::Deserializer::from_slice(bytes).into_iter::<Spoken>();
    let Spoken { seq, kind, at, who, said, closing_statement } = values.next()?.ok()?;
    let said = said.filter(|_| kind == EntryKind::Discussion);
    if let Some(said) = said.or(closing_statement) {
        hits.add_message(Some(seq), at, who.as_deref(), &said);
    }
    Some(values.byte_offset())
}
