//! A note of what a recording lacks of its room's past, which spares a search the decoding of it.

use std::{
    fs,
    io::{self, Write},
    ops::RangeInclusive,
    path::Path,
};

use serde::{Deserialize, Serialize};

use super::files::RECORDING;
use crate::{
    room::{Missing, Room},
    store::files::{self, private_options},
};

const FILE: &str = "coverage.json";

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Coverage {
    pub missing: Option<Missing>,
    /// The room has at least this many versions with a text.
    pub versions: usize,
}

#[derive(Serialize, Deserialize)]
struct Note {
    /// It holds only while the recording has one of these lengths. A shorter one has been cut.
    lengths: RangeInclusive<u64>,
    coverage: Coverage,
}

impl Coverage {
    pub fn of(room: &Room) -> Self {
        Self { missing: room.missing(), versions: room.version_count() }
    }

    pub(super) fn noted_in(folder: &Path) -> Option<Self> {
        Note::read(folder).map(|note| note.coverage)
    }

    /// For the recording's writer, who will note any change. It is not written for every message.
    pub(super) fn note_from(mut self, length: u64, folder: &Path) -> io::Result<()> {
        if let Some(Note { lengths, coverage: noted }) = Note::read(folder) {
            let is_recent = length <= lengths.start() + lengths.start() / 16;
            let is_same = self.missing == noted.missing && self.versions <= noted.versions;
            if is_recent && is_same && *lengths.end() == u64::MAX {
                return Ok(());
            }
            // A room that was opened from its brief has left some on the shelf.
            self.versions = self.versions.max(noted.versions);
        }
        let note = Note { lengths: length..=u64::MAX, coverage: self };
        note.write(private_options().create(true).truncate(true), folder)
    }

    /// For a reader, who knows only what it has read, and so replaces no writer's note.
    pub(super) fn note_at(self, length: u64, folder: &Path) -> io::Result<()> {
        let note = Note { lengths: length..=length, coverage: self };
        note.write(private_options().create_new(true), folder)
    }

    pub(super) fn withdraw(folder: &Path) -> anyhow::Result<()> {
        files::remove(&folder.join(FILE))
    }
}

impl Note {
    fn read(folder: &Path) -> Option<Self> {
        let note: Self = serde_json::from_slice(&fs::read(folder.join(FILE)).ok()?).ok()?;
        note.lengths.contains(&fs::metadata(folder.join(RECORDING)).ok()?.len()).then_some(note)
    }

    fn write(&self, options: &fs::OpenOptions, folder: &Path) -> io::Result<()> {
        options.open(folder.join(FILE))?.write_all(&serde_json::to_vec(self)?)
    }
}
