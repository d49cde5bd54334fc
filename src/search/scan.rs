//! Scanning a saved room's recording. Its bytes are searched as they are, and only what lies around
//! a match is decoded: one entry if the match is in one, and otherwise its line.

use std::{borrow::Cow, io};

use jiff::Timestamp;
use memchr::memmem;
use serde::Deserialize;

use super::hit::Hits;
use crate::{
    protocol::*,
    room::{Recorded, Room, SavedState},
    store::{Piece, Store},
};

/// It cannot be part of a JSON string, whose quotes are escaped.
const ENTRY_START: &[u8] = br#"{"seq":"#;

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

pub(super) fn saved_room(
    store: &Store,
    address: &Address,
    buffer: &mut Vec<u8>,
    hits: &mut Hits,
) -> io::Result<()> {
    let query = hits.query;
    let mut decoded_until = 0;
    store.search_saved_room(address, &query.grams, buffer, |piece| {
        if piece.undoes_the_earlier {
            *hits = Hits::new(query);
        }
        for place in take_entries(&piece, hits) {
            if place >= decoded_until {
                let (line, end) = piece.line_at(place)?;
                decode(&line, address, hits);
                decoded_until = end;
            }
        }
        Ok(())
    })
}

/// Returns the places in the file of the matches that are in no entry.
fn take_entries(piece: &Piece, hits: &mut Hits) -> Vec<u64> {
    let pattern = &hits.query.in_json_file;
    let bytes = piece.bytes;
    let mut others = Vec::new();
    let mut done = 0;
    while let Some(at) = pattern.find_at(bytes, done).map(|found| found.start()) {
        let start = memmem::rfind(&bytes[done..at], ENTRY_START).map(|start| done + start);
        let end = start.and_then(|start| Some(start + entry(&bytes[start..], hits)?));
        let end = end.filter(|end| *end > at);
        if end.is_none() {
            others.push(piece.start + at as u64);
        }
        done = end.unwrap_or(at + 1);
    }
    others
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
