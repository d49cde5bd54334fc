//! Recordings: a header line, then a line of JSON for each thing that was learned.

mod recorder;

use std::{
    fs::File,
    io::{BufRead, BufReader, Read},
    path::Path,
};

use anyhow::{Context, bail};
use serde::{Deserialize, Serialize};

pub use self::recorder::Recorder;
use crate::{
    protocol::*,
    room::{Recorded, Replay, Room},
};

const FORMAT: u32 = 1;
const HEADER_LIMIT: u64 = 8 << 10;
/// A line holds one response, which may have 128 MiB.
const LINE_LIMIT: u64 = 129 << 20;

#[derive(Serialize, Deserialize)]
struct Header {
    roomwatch_recording: u32,
    room: String,
    /// The seat, for hosts whose reads do not say.
    me: Option<ParticipantId>,
}

pub fn read_recording(path: &Path) -> anyhow::Result<Replay> {
    let read = || {
        let mut lines = Lines::new(File::open(path)?);
        let room = lines.header()?;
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
}

impl<R: Read> Lines<R> {
    fn new(source: R) -> Self {
        Self {
            reader: BufReader::new(source),
            line: Vec::new(),
            number: 0,
            cut_off: false,
            unterminated: false,
        }
    }

    fn advance(&mut self, limit: u64) -> std::io::Result<usize> {
        self.line.clear();
        self.number += 1;
        let length = self.reader.by_ref().take(limit).read_until(b'\n', &mut self.line)?;
        self.unterminated |= self.line.last().is_some_and(|last| *last != b'\n');
        Ok(length)
    }

    /// The recorded room, with nothing known of it yet.
    fn header(&mut self) -> anyhow::Result<Room> {
        self.advance(HEADER_LIMIT)?;
        let line = self.line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.line);
        let header: serde_json::Value = serde_json::from_slice(line).unwrap_or_default();
        match header["roomwatch_recording"].as_u64() {
            None => bail!("it is not a roomwatch recording"),
            Some(format) if format != u64::from(FORMAT) => {
                bail!("it has format {format}, and this roomwatch reads format {FORMAT}")
            }
            Some(_) => {}
        }
        let header: Header = serde_json::from_value(header).context("its first line is damaged")?;
        let (address, _) = Address::parse(&header.room).context("its first line names no room")?;
        Ok(Room::new(address, header.me))
    }

    /// `None` at the end, which may come in mid-line.
    fn record(&mut self) -> anyhow::Result<Option<Recorded>> {
        loop {
            match self.advance(LINE_LIMIT)? as u64 {
                0 => return Ok(None),
                LINE_LIMIT => bail!("line {} is over the limit of 129 MiB", self.number),
                _ if self.line.trim_ascii().is_empty() => continue,
                _ => {}
            }
            return match serde_json::from_slice(&self.line) {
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
