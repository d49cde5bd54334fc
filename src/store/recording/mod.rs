//! Recordings: a header line, then a line of JSON for each thing that was learned. A saved room is
//! one too, which roomwatch makes by itself.

mod recorder;
mod saved;
pub(super) mod writing;

use std::{
    fs::File,
    io::{BufRead, BufReader, Read},
    path::Path,
};

use anyhow::{Context, bail};
use serde::{Deserialize, Serialize};

pub use self::{recorder::Recorder, saved::Coverage};
use crate::{
    protocol::*,
    room::{Recorded, Replay, Room, SavedState},
};

const FORMAT: u32 = 2;
const HEADER_LIMIT: u64 = 8 << 10;
/// A line holds one response, which may have 128 MiB.
const LINE_LIMIT: u64 = 129 << 20;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Header {
    roomwatch_recording: u32,
    room: String,
    /// The seat, for hosts whose reads do not say.
    me: Option<ParticipantId>,
    /// Only in a saved room.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    saved: Option<Saved>,
}

/// In a saved room each line after the first ends with a checksum.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Saved {
    /// Tells this file from the one that it replaced.
    id: u64,
    /// The length of the second line, if that is a [`SavedState`], from which the rest goes on.
    standing: Option<u64>,
    /// In a brief: how many bytes of the room's file it stands for.
    through: Option<u64>,
}

impl Header {
    fn of(address: &Address, me: Option<ParticipantId>) -> Self {
        Self { roomwatch_recording: FORMAT, room: address.to_string(), me, saved: None }
    }

    fn line(&self) -> serde_json::Result<String> {
        Ok(serde_json::to_string(self)? + "\n")
    }

    fn unread_room(&self) -> anyhow::Result<Room> {
        let (address, _) = Address::parse(&self.room).context("its first line names no room")?;
        Ok(Room::new(address, self.me.clone()))
    }
}

pub fn read_recording(path: &Path) -> anyhow::Result<Replay> {
    let read = || {
        let mut lines = Lines::new(File::open(path)?);
        let header = lines.header()?;
        let room = lines.start(&header, header.unread_room()?)?;
        let records =
            std::iter::from_fn(|| lines.record().transpose()).collect::<anyhow::Result<_>>()?;
        Replay::new(room, records, lines.cut_off)
            .context("it ends before the first read of the room")
    };
    read().with_context(|| format!("cannot replay {}", path.display()))
}

struct Lines<R> {
    reader: BufReader<R>,
    line: Vec<u8>,
    number: usize,
    cut_off: bool,
    /// The last line read had no line end.
    unterminated: bool,
    checksums: bool,
}

impl<R: Read> Lines<R> {
    fn new(source: R) -> Self {
        Self {
            reader: BufReader::with_capacity(64 << 10, source),
            line: Vec::new(),
            number: 0,
            cut_off: false,
            unterminated: false,
            checksums: false,
        }
    }

    fn advance(&mut self, limit: u64) -> std::io::Result<usize> {
        self.line.clear();
        self.number += 1;
        let length = self.reader.by_ref().take(limit).read_until(b'\n', &mut self.line)?;
        self.unterminated |= self.line.last().is_some_and(|last| *last != b'\n');
        Ok(length)
    }

    fn header(&mut self) -> anyhow::Result<Header> {
        self.advance(HEADER_LIMIT)?;
        let line = self.line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.line);
        let header: serde_json::Value = serde_json::from_slice(line).unwrap_or_default();
        match header["roomwatch_recording"].as_u64() {
            None => bail!("it is not a roomwatch recording"),
            Some(format) if !(1..=u64::from(FORMAT)).contains(&format) => {
                bail!("it has format {format}, and this roomwatch reads formats 1 to {FORMAT}")
            }
            Some(_) => {}
        }
        let header: Header = serde_json::from_value(header).context("its first line is damaged")?;
        self.checksums = header.saved.is_some();
        Ok(header)
    }

    /// The room before the first update.
    fn start(&mut self, header: &Header, unread: Room) -> anyhow::Result<Room> {
        if header.saved.as_ref().is_none_or(|saved| saved.standing.is_none()) {
            return Ok(unread);
        }
        Ok(unread.restored(self.next::<SavedState>()?.context("its second line is cut off")?))
    }

    /// `None` at the end, which may come in mid-line.
    fn record(&mut self) -> anyhow::Result<Option<Recorded>> {
        self.next()
    }

    fn next<T: serde::de::DeserializeOwned>(&mut self) -> anyhow::Result<Option<T>> {
        loop {
            match self.advance(LINE_LIMIT)? as u64 {
                0 => return Ok(None),
                LINE_LIMIT => bail!("line {} is over the limit of 129 MiB", self.number),
                _ if self.line.trim_ascii().is_empty() => continue,
                _ => {}
            }
            return match serde_json::from_slice(&self.line) {
                Ok(_) if self.checksums && !writing::has_its_checksum(&self.line) => {
                    bail!("line {} is damaged", self.number)
                }
                Ok(record) => Ok(Some(record)),
                Err(_) if self.unterminated => {
                    self.cut_off = true;
                    Ok(None)
                }
                Err(error) => bail!("line {} is damaged at column {}", self.number, error.column()),
            };
        }
    }
}
