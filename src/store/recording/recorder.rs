//! A recording in a file that the user names.

use std::{
    fs::{File, TryLockError},
    io::{Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, bail, ensure};
use jiff::Timestamp;

use super::{FORMAT, Header, Lines, writing::Writing};
use crate::{
    protocol::*,
    room::{Room, Update},
    store::files,
};

pub struct Recorder {
    file: File,
    path: PathBuf,
    writing: Writing,
    /// The room as the file leaves it.
    room: Room,
    versions: std::collections::HashSet<(ArtifactId, Pick)>,
}

impl Recorder {
    /// Also returns the room as the file leaves it, to follow on from. Should one of `secrets` turn
    /// up in the room's own text, it is left out.
    pub fn open(
        path: &Path,
        address: &Address,
        me: Option<ParticipantId>,
        secrets: Vec<Secret>,
    ) -> anyhow::Result<(Self, Room)> {
        let open = || {
            // Not for appending: on Windows such a handle cannot shorten the file, and the lock
            // keeps out any other.
            let file = files::private_options().read(true).create(true).open(path)?;
            ensure!(file.metadata()?.is_file(), "it is not an ordinary file");
            match file.try_lock() {
                Err(TryLockError::WouldBlock) => bail!("another roomwatch is recording to it"),
                result => result?,
            }
            let header = Header::of(address, me);
            let writing = Writing::new(&secrets, false);
            let path = path.to_owned();
            let room = header.unread_room()?;
            let mut recorder = Self { file, path, writing, room, versions: Default::default() };
            match recorder.file.metadata()?.len() {
                0 => recorder.file.write_all(header.line()?.as_bytes())?,
                _ => recorder.catch_up(address)?,
            }
            #[cfg(unix)]
            recorder.file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
            let room = recorder.room.clone();
            Ok((recorder, room))
        };
        open().with_context(|| format!("cannot record to {}", path.display()))
    }

    fn catch_up(&mut self, address: &Address) -> anyhow::Result<()> {
        let mut lines = Lines::new(self.file.try_clone()?);
        let header = lines.header()?;
        let first_line = lines.line.clone();
        self.room = header.unread_room()?;
        ensure!(
            self.room.address == *address,
            "it is a recording of another room, {}",
            header.room
        );
        ensure!(header.saved.is_none(), "it is a saved room, which roomwatch keeps by itself");
        while let Some(record) = lines.record()? {
            self.is_new(&record.update);
            record.apply_to(&mut self.room);
        }
        // Half a line can be of no use, and would spoil the next.
        if lines.cut_off {
            self.file.set_len(self.file.metadata()?.len() - lines.line.len() as u64)?;
        }
        self.file.seek(SeekFrom::End(0))?;
        if !lines.cut_off && lines.unterminated {
            self.file.write_all(b"\n")?;
        }
        if header.roomwatch_recording != FORMAT {
            self.raise_format(&first_line)?;
        }
        self.room.link.last_read.map_or(Ok(()), |last| self.record(last, Update::Interrupted(None)))
    }

    /// Every line of an earlier format is one of this format too, so only the number changes.
    fn raise_format(&self, first_line: &[u8]) -> anyhow::Result<()> {
        let key = b"roomwatch_recording";
        let after = first_line.windows(key.len()).position(|it| it == key).unwrap_or_default();
        let digit = first_line[after..].iter().position(u8::is_ascii_digit).context("no format")?;
        let mut file = &self.file;
        file.seek(SeekFrom::Start((after + digit) as u64))?;
        write!(file, "{FORMAT}")?;
        file.seek(SeekFrom::End(0))?;
        Ok(())
    }

    pub fn holds(&self, artifact: &ArtifactId, pick: &Pick) -> bool {
        self.versions.contains(&(artifact.clone(), pick.clone()))
    }

    /// The room lets the content of old versions go, but the file needs each only once.
    fn is_new(&mut self, update: &Update) -> bool {
        let Update::Artifact(read) = update else { return true };
        let Some(Version { head, .. }) = &read.revision else { return true };
        self.versions.insert((read.artifact.id.clone(), Pick::Number(head.ordinal)));
        self.versions.insert((read.artifact.id.clone(), Pick::Id(head.id.clone())))
    }

    pub fn record(&mut self, at: Timestamp, update: Update) -> anyhow::Result<()> {
        let Some(update) = self.room.news(update).filter(|it| self.is_new(it)) else {
            return Ok(());
        };
        self.writing.add(at, &update)?;
        self.room.apply(at, update);
        self.write()
    }

    /// Notes until when the room was watched, and waits for the disk.
    pub fn finish(mut self) -> anyhow::Result<()> {
        self.writing.add_quiet_time()?;
        self.write()?;
        self.file.sync_all().with_context(|| format!("cannot write {}", self.path.display()))
    }

    fn write(&mut self) -> anyhow::Result<()> {
        let written = self.file.write_all(std::mem::take(&mut self.writing.ready).as_bytes());
        written.with_context(|| format!("cannot write {}", self.path.display()))
    }
}
