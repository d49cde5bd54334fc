//! Scanning a saved room's recording. Its bytes are searched as they are, and only what lies around
//! a match is decoded: one entry if the match is in one, and otherwise its line.

use std::{
    borrow::Cow,
    io::{self, Read},
};

use jiff::Timestamp;
use memchr::{memchr, memmem, memrchr};
use serde::Deserialize;

use super::hit::Hits;
use crate::{
    protocol::*,
    room::{Recorded, Room, SavedState},
};

/// Small enough to be searched while it is still in the processor's cache.
const PIECE: usize = 128 << 10;
/// Neither can be part of a JSON string, whose quotes are escaped.
const ENTRY_START: &[u8] = br#"{"seq":"#;
const PAST_CHANGED: &[u8] = br#""update":"past_changed""#;

/// The part of an [`Entry`] that a search needs.
#[derive(Deserialize)]
struct Spoken<'a> {
    seq: Seq,
    #[serde(rename = "type")]
    kind: EntryKind,
    at: Timestamp,
    who: Option<Cow<'a, str>>,
    said: Option<Cow<'a, str>>,
}

/// `buffer` is only kept between files, to spare making it again.
pub(super) fn recording(
    mut file: impl Read,
    address: &Address,
    buffer: &mut Vec<u8>,
    hits: &mut Hits,
) -> io::Result<()> {
    let mut filled = 0;
    loop {
        if buffer.len() < filled + PIECE {
            buffer.resize(filled + PIECE, 0);
        }
        let piece = &mut buffer[filled..filled + PIECE];
        let count = file.read(piece)?;
        if count == 0 {
            // What is left is a line that its writer has not finished.
            return Ok(());
        }
        let lines_end = memrchr(b'\n', &piece[..count]).map(|last| filled + last + 1);
        filled += count;
        if let Some(end) = lines_end {
            lines(&buffer[..end], address, hits);
            buffer.copy_within(end..filled, 0);
            filled -= end;
        }
    }
}

fn lines(bytes: &[u8], address: &Address, hits: &mut Hits) {
    let pattern = &hits.query.in_json_file;
    let mut done = 0;
    while let Some(found) = pattern.find_at(bytes, done) {
        let start = memrchr(b'\n', &bytes[..found.start()]).map_or(0, |before| before + 1);
        let end =
            memchr(b'\n', &bytes[found.start()..]).map_or(bytes.len(), |it| found.start() + it);
        forget_a_past_that_is_gone(&bytes[done.min(start)..start], hits);
        line(&bytes[start..end], found.start() - start, address, hits);
        done = end;
    }
    forget_a_past_that_is_gone(&bytes[done..], hits);
}

/// After a host is restored from a backup, the room is saved again from its start.
fn forget_a_past_that_is_gone(bytes: &[u8], hits: &mut Hits) {
    if !hits.is_empty() && memmem::find(bytes, PAST_CHANGED).is_some() {
        *hits = Hits::new(hits.query);
    }
}

/// `first` is the offset of its first match.
fn line(line: &[u8], first: usize, address: &Address, hits: &mut Hits) {
    let pattern = &hits.query.in_json_file;
    let entry_start = memmem::FinderRev::new(ENTRY_START);
    let mut has_other_match = false;
    let mut done = 0;
    let mut next = Some(first);
    while let Some(at) = next {
        let start = entry_start.rfind(&line[done..at]).map(|start| done + start);
        let end = start.and_then(|start| Some(start + entry(&line[start..], hits)?));
        let end = end.filter(|end| *end > at);
        has_other_match |= end.is_none();
        done = end.unwrap_or(at + 1);
        next = pattern.find_at(line, done).map(|found| found.start());
    }
    if !has_other_match {
        return;
    }
    if let Ok(Recorded { update, .. }) = serde_json::from_slice(line) {
        hits.add_update(&update);
    } else if let Ok(state) = serde_json::from_slice::<SavedState>(line) {
        hits.add_room(&Room::new(address.clone(), None).restored(state));
    }
}

/// The length of the entry that `bytes` begin with, if they do.
fn entry(bytes: &[u8], hits: &mut Hits) -> Option<usize> {
    let mut values = serde_json::Deserializer::from_slice(bytes).into_iter::<Spoken>();
    let Spoken { seq, kind, at, who, said } = values.next()?.ok()?;
    if let Some(said) = said.filter(|_| kind == EntryKind::Discussion) {
        hits.add_message(Some(seq), at, who.as_deref(), &said);
    }
    Some(values.byte_offset())
}
