//! The files of a saved room: its recording, and a brief of that for a quick start.

use std::{
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom, Write},
    path::PathBuf,
    time::SystemTime,
};

use anyhow::{bail, ensure};

use super::{
    super::{FORMAT, Header, Lines, Saved, writing::Writing},
    Coverage,
};
use crate::{
    room::{Room, SavedState, Update},
    store::index,
};

pub const RECORDING: &str = "room.jsonl";
const BRIEF: &str = "brief.jsonl";
const DAMAGED: &str = "room.damaged";

pub struct Files {
    pub folder: PathBuf,
    /// That of a new file.
    pub header: Header,
}

/// How a recording ends. Any other writer changes it.
#[derive(Clone, Copy, PartialEq)]
pub struct End {
    pub length: u64,
    modified: SystemTime,
}

/// A recording that is being read.
pub struct Reading {
    lines: Lines<File>,
    pub saved: Saved,
    pub room: Room,
    /// How far the brief reaches, or zero.
    pub briefed: u64,
}

impl End {
    pub fn of(metadata: io::Result<fs::Metadata>) -> Option<End> {
        let metadata = metadata.ok()?;
        Some(End { length: metadata.len(), modified: metadata.modified().ok()? })
    }
}

impl Files {
    pub fn exist(&self) -> bool {
        self.folder.join(RECORDING).exists()
    }

    /// Reads as far as the recording goes. `None` if there is none that this seat can go on with.
    pub fn read(&self, unread: &Room, whole: bool) -> anyhow::Result<Option<Reading>> {
        let file = match File::open(self.folder.join(RECORDING)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            file => file?,
        };
        let length = file.metadata()?.len();
        let mut lines = Lines::new(file);
        let header = lines.header()?;
        let Some(saved) = header.saved.clone() else { bail!("it is not a saved room") };
        if (header.roomwatch_recording, &header.room, &header.me)
            != (FORMAT, &self.header.room, &self.header.me)
        {
            return Ok(None);
        }
        // A brief is only a short cut, so one that is of no use is passed over.
        let brief =
            self.read_brief(&saved, unread, whole).ok().filter(|(through, _)| *through <= length);
        let briefed = brief.as_ref().map_or(0, |(through, _)| *through);
        let room = match brief.and_then(|(_, room)| room) {
            Some(room) => lines.reader.seek(SeekFrom::Start(briefed)).map(|_| room)?,
            None => lines.start(&header, unread.clone())?,
        };
        let mut reading = Reading { lines, saved, room, briefed };
        match reading.read_on() {
            Ok(true) => Ok(Some(reading)),
            _ if !whole => self.read(unread, true),
            result => result.map(|_| None),
        }
    }

    fn read_brief(
        &self,
        of: &Saved,
        unread: &Room,
        whole: bool,
    ) -> anyhow::Result<(u64, Option<Room>)> {
        let mut lines = Lines::new(File::open(self.folder.join(BRIEF))?);
        let header = lines.header()?;
        let Some(Saved { id, through: Some(through), .. }) = header.saved else {
            bail!("no brief")
        };
        ensure!(id == of.id, "it is the brief of another file");
        Ok((through, (!whole).then(|| lines.start(&header, unread.clone())).transpose()?))
    }

    /// Whether the recording is still the file that is being read.
    pub fn still_holds(&self, reading: &Reading) -> bool {
        let header = File::open(self.folder.join(RECORDING)).map(|file| Lines::new(file).header());
        matches!(header, Ok(Ok(header)) if header.saved.as_ref() == Some(&reading.saved))
    }

    /// Puts a new recording in place, which starts from `standing` or from nothing.
    pub fn begin(&self, standing: Option<&str>) -> anyhow::Result<(Saved, File)> {
        let length = standing.map(|line| line.len() as u64);
        let saved = Saved { id: new_id(), standing: length, through: None };
        Coverage::withdraw(&self.folder)?;
        index::remove_from(&self.folder);
        let rest = standing.unwrap_or_default().as_bytes();
        Ok((saved.clone(), self.replace(RECORDING, &self.header_with(saved), rest)?))
    }

    /// Puts a copy of the recording in its place. Whoever has the old file open can then spoil nothing.
    pub fn move_to_a_copy(&self) -> anyhow::Result<()> {
        let mut lines = Lines::new(File::open(self.folder.join(RECORDING))?);
        let mut header = lines.header()?;
        header.saved = header.saved.map(|saved| Saved { id: new_id(), ..saved });
        self.replace(RECORDING, &header, lines.reader).map(drop)
    }

    /// Returns its length.
    pub fn write_brief(
        &self,
        of: &Saved,
        through: u64,
        writing: &Writing,
        brief: &SavedState,
    ) -> anyhow::Result<u64> {
        let line = writing.line(brief)?;
        let length = line.len() as u64;
        let saved = Saved { id: of.id, standing: Some(length), through: Some(through) };
        self.replace(BRIEF, &self.header_with(saved), line.as_bytes())?;
        Ok(length)
    }

    fn header_with(&self, saved: Saved) -> Header {
        Header { saved: Some(saved), ..self.header.clone() }
    }

    /// The disk is not waited for: all of this can be read again, and damage is noticed.
    fn replace(&self, name: &str, header: &Header, mut rest: impl Read) -> anyhow::Result<File> {
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        file.write_all(header.line()?.as_bytes())?;
        io::copy(&mut rest, &mut file)?;
        Ok(file.persist(self.folder.join(name))?)
    }

    pub fn set_aside(&self) -> io::Result<PathBuf> {
        let aside = self.folder.join(DAMAGED);
        fs::rename(self.folder.join(RECORDING), &aside).map(|()| aside)
    }
}

/// It fits a number of JSON.
fn new_id() -> u64 {
    fastrand::u64(..) >> 11
}

impl Reading {
    /// Where the whole lines that have been read end.
    pub fn position(&mut self) -> io::Result<u64> {
        self.lines.reader.stream_position()
    }

    /// Applies the whole lines that follow. False if one needs a part of the room that is shelved.
    pub fn read_on(&mut self) -> anyhow::Result<bool> {
        loop {
            let record = self.lines.record();
            // Its writer may be in the middle of it.
            if std::mem::take(&mut self.lines.unterminated) {
                self.lines.reader.seek_relative(-(self.lines.line.len() as i64))?;
                return Ok(true);
            }
            let Some(record) = record? else { return Ok(true) };
            if self.room.history.is_shelved() && needs_the_whole(&record.update) {
                return Ok(false);
            }
            record.apply_to(&mut self.room);
        }
    }
}

pub fn needs_the_whole(update: &Update) -> bool {
    matches!(update, Update::Backfill { .. } | Update::Repair(_))
}
