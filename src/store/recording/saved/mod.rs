//! A saved room on disk, which any number of programs read and one at a time adds to.
//!
//! Whoever last read the recording to its end and added a line is its writer, until the file is found
//! to end elsewhere. Two leases say who may become the writer: one for a program that follows the
//! whole history, and while that is free, one for any other.

mod changing;
mod coverage;
mod files;
mod lease;
mod searching;

use std::{io, path::PathBuf, sync::Arc};

use anyhow::{Context, ensure};
use jiff::{SignedDuration, Timestamp};

pub use self::coverage::Coverage;
use self::{
    changing::Changing,
    files::{End, Files, RECORDING, Reading, needs_the_whole},
    lease::Lease,
    searching::index_of,
};
use super::{Header, Saved, read_recording, writing::Writing};
use crate::{
    client::{Archive, Seat, SeatSource},
    protocol::*,
    room::{Replay, Room, Update},
    store::{Store, files::make_folder_for},
};

const FRONT: &str = "front.lock";
const BACK: &str = "back.lock";
/// Past this, or twice the room as it stood if that is more, the steps so far are folded into one.
const FOLD_AT: u64 = 64 << 20;
/// A room that is larger than this even then is not kept.
const STANDING_LIMIT: usize = 128 << 20;
/// How much may follow the brief before that is written again: at rest, and while reads go on.
const UNBRIEFED: (u64, u64) = (32 << 10, 8 << 20);
/// How much may follow what has been indexed, at rest. Each search has to decode that much.
const UNINDEXED: u64 = 16 << 10;
/// How often a quiet room notes that it is still being watched.
const QUIET_NOTE: SignedDuration = SignedDuration::from_mins(5);

impl Store {
    /// Where a saved seat's room is kept. No other seat's room is.
    pub fn archive(&self, seat: &Seat) -> Option<Box<dyn Archive>> {
        (seat.source == SeatSource::Saved).then(|| Box::new(self.saved_room(seat, FOLD_AT)) as _)
    }

    /// An archive that folds its steps into one at a size of the caller's choosing.
    pub fn saved_room(&self, seat: &Seat, fold_at: u64) -> impl Archive + 'static {
        let header = Header::of(&seat.address, seat.participant.clone());
        SavedRoom {
            files: Files { folder: self.room_folder(&seat.address), header },
            address: seat.address.clone(),
            seat_file: self.seat_path(&seat.address),
            writing: Writing::new(&seat.secrets(), true),
            fold_at,
            lock: None,
            pen: None,
            trouble: None,
            set_aside: None,
        }
    }

    /// The whole room as it was last saved, with no lock taken and nothing changed.
    pub fn read_saved_room(&self, seat: &Seat) -> anyhow::Result<Option<Room>> {
        let header = Header::of(&seat.address, seat.participant.clone());
        let mut unread = header.unread_room()?.keeping_all();
        unread.name.clone_from(&seat.name);
        let files = Files { folder: self.room_folder(&seat.address), header };
        Ok(files.read(&unread, true)?.map(|reading| reading.room).filter(Room::is_loaded))
    }

    pub fn recording_path(&self, address: &Address) -> PathBuf {
        self.room_folder(address).join(RECORDING)
    }

    /// All that has been seen of a saved room.
    pub fn replay_of(&self, address: &Address) -> anyhow::Result<Replay> {
        let path = self.recording_path(address);
        ensure!(
            path.exists(),
            "nothing is kept of {address}: a room is kept once it has been opened from a saved seat, unless keep_rooms is false"
        );
        let name = self.seat(address).ok().flatten().and_then(|seat| seat.name);
        Ok(read_recording(&path)?.named(name))
    }
}

struct SavedRoom {
    files: Files,
    address: Address,
    seat_file: PathBuf,
    writing: Writing,
    fold_at: u64,
    /// The lock that lets it become the writer, and whether that is the front one.
    lock: Option<(Lease, bool)>,
    /// Present while it is the writer.
    pen: Option<Pen>,
    /// Why it has given up writing.
    trouble: Option<String>,
    /// Where a damaged recording has been put.
    set_aside: Option<PathBuf>,
}

struct Pen {
    saved: Saved,
    end: End,
    /// How far the brief reaches, and how long it is.
    brief: (u64, u64),
    /// What follows the brief cannot be applied to it.
    brief_is_spent: bool,
    /// How far the index is known to reach.
    indexed: u64,
    written_at: Timestamp,
}

impl SavedRoom {
    fn try_claim(&mut self, in_front: bool) -> io::Result<bool> {
        // Whoever takes a lease away takes the pen too, so only then can it have been lost.
        let has_pen = self.pen.is_some();
        self.lock.take_if(|(lease, front)| *front != in_front || (!has_pen && lease.is_lost()));
        if self.lock.is_none() && self.seat_file.exists() {
            make_folder_for(&self.files.folder.join(RECORDING))?;
            let lock = Lease::take(self.files.folder.join(if in_front { FRONT } else { BACK }))?;
            self.lock = lock.map(|lock| (lock, in_front));
        }
        Ok(self.pen.is_none() && self.may_write()?)
    }

    fn may_write(&self) -> io::Result<bool> {
        Ok(match &self.lock {
            Some(_) if !self.seat_file.exists() => false,
            Some((_, in_front)) => *in_front || Lease::is_free(&self.files.folder.join(FRONT))?,
            None => false,
        })
    }

    fn is_overgrown(&self, saved: &Saved, length: u64) -> bool {
        length > self.fold_at.max(2 * saved.standing.unwrap_or(0))
    }

    /// Becomes the writer, and gives the room as the file then leaves it. Most of the file has been
    /// read before, so that no other program waits long for the lock.
    fn take_pen(
        &mut self,
        read: anyhow::Result<Option<Reading>>,
        unread: &Room,
    ) -> anyhow::Result<Option<Room>> {
        let Some(mut changing) = Changing::start(&self.files)? else {
            self.pen = None;
            return Ok(read.ok().flatten().map(|reading| reading.room));
        };
        let goes_on = self.pen.take().is_some_and(|pen| Some(pen.end) == changing.end());
        let rest = |mut it: Reading| {
            (self.files.still_holds(&it) && it.read_on().unwrap_or(false)).then_some(it)
        };
        let read = read.ok().flatten().and_then(rest).map(|reading| Ok(Some(reading)));
        let mut reading = match read.unwrap_or_else(|| self.files.read(unread, true)) {
            Ok(reading) => reading,
            Err(_) => {
                self.set_aside = Some(self.files.set_aside()?);
                None
            }
        };
        if let Some(reading) = &mut reading {
            changing.trim(reading.position()?)?;
        }
        let length = changing.end().map_or(0, |end| end.length);
        if reading
            .as_ref()
            .is_some_and(|it| self.is_overgrown(&it.saved, length) && it.room.history.is_shelved())
        {
            reading = self.files.read(unread, true).unwrap_or(None);
        }
        let (saved, briefed, mut room) = match reading {
            Some(Reading { saved, room, .. }) if self.is_overgrown(&saved, length) => {
                let standing = self.writing.line(&room.saved_state())?;
                if standing.len() > STANDING_LIMIT {
                    changing.begin(&self.files, None)?;
                    self.trouble = Some("it is over the limit of 128 MiB".to_owned());
                    return Ok(Some(room));
                }
                (changing.begin(&self.files, Some(&standing))?, 0, room)
            }
            Some(Reading { saved, room, briefed, .. }) => (saved, briefed, room),
            None => (changing.begin(&self.files, None)?, 0, unread.clone()),
        };
        // This line also tells the last writer that it no longer is.
        if !goes_on || !room.is_loaded() {
            self.writing.start_over();
            let at = room.link.last_read.unwrap_or_else(Timestamp::now);
            self.writing.add(at, &Update::Interrupted(None))?;
            room.apply(at, Update::Interrupted(None));
            changing.append(&std::mem::take(&mut self.writing.ready))?;
        }
        let end = changing.end().context("it has gone")?;
        let brief = (briefed, 0);
        let written_at = Timestamp::now();
        self.pen = Some(Pen { saved, end, brief, brief_is_spent: false, indexed: 0, written_at });
        Ok(Some(room))
    }

    fn write(&mut self, room: Option<&Room>) -> anyhow::Result<()> {
        let Some(mut pen) = self.pen.take() else { return Ok(()) };
        if room.is_none() || Timestamp::now().duration_since(pen.written_at).abs() > QUIET_NOTE {
            self.writing.add_quiet_time()?;
        }
        let lines = std::mem::take(&mut self.writing.ready);
        let unbriefed = (pen.end.length + lines.len() as u64).saturating_sub(pen.brief.0);
        let to_brief = room.filter(|room| match room.link.settled {
            true => pen.brief_is_spent || unbriefed > UNBRIEFED.0.max(pen.brief.1 / 2),
            false => room.is_loaded() && unbriefed > UNBRIEFED.1,
        });
        let is_at_rest = room.is_none_or(|room| room.link.settled);
        let unindexed = (pen.end.length + lines.len() as u64).saturating_sub(pen.indexed);
        let to_index = is_at_rest && unindexed > UNINDEXED;
        if !lines.is_empty() || to_brief.is_some() || to_index {
            // The room may have been forgotten, folder and all.
            let changing = if self.files.exist() { Changing::start(&self.files)? } else { None };
            let Some(mut changing) = changing.filter(|it| it.end() == Some(pen.end)) else {
                return Ok(());
            };
            changing.append(&lines)?;
            (pen.end, pen.written_at) = (changing.end().context("it has gone")?, Timestamp::now());
            if let Some(room) = room {
                self.note_coverage(room, pen.end.length)?;
            }
            if let Some(room) = to_brief {
                let through = pen.end.length;
                let length = self.files.write_brief(
                    &pen.saved,
                    through,
                    &self.writing,
                    &room.saved_brief(),
                )?;
                (pen.brief, pen.brief_is_spent) = ((through, length), false);
            }
            drop(changing);
            if to_index {
                index_of(&self.files.folder, &self.address).update(UNINDEXED);
                pen.indexed = pen.end.length;
            }
        }
        // Taking the pen again is what folds it.
        self.pen = (!self.is_overgrown(&pen.saved, pen.end.length)).then_some(pen);
        Ok(())
    }

    fn note_coverage(&self, room: &Room, length: u64) -> anyhow::Result<()> {
        // The recording may still have what the room has let go, and only reading it can tell.
        if room.is_trimmed() {
            return Coverage::withdraw(&self.files.folder);
        }
        Ok(Coverage::of(room).note_from(length, &self.files.folder)?)
    }

    fn note<T>(&mut self, result: anyhow::Result<T>) -> Option<T> {
        let give_up = |error| {
            (self.pen, self.lock) = (None, None);
            self.trouble = Some(format!("{}: {error:#}", self.files.folder.display()));
        };
        result.map_err(give_up).ok()
    }
}

impl Archive for SavedRoom {
    fn claim(&mut self, in_front: bool) -> bool {
        let claimed = self.trouble.is_none().then(|| self.try_claim(in_front)).transpose();
        self.note(claimed.map_err(Into::into)).flatten() == Some(true)
    }

    fn recall(&mut self, unread: Room, whole: bool) -> Option<Room> {
        let read = self.files.read(&unread, whole);
        let mut room = if self.trouble.is_none()
            && (self.pen.is_some() || self.may_write().unwrap_or(false))
        {
            let taken = self.take_pen(read, &unread);
            self.note(taken).unwrap_or_else(|| Some(self.files.read(&unread, whole).ok()??.room))?
        } else {
            read.ok()??.room
        };
        // Why an earlier run could not read the room is no news of the host now.
        room.link.trouble = None;
        if self.pen.is_none() {
            room.apply(room.link.last_read?, Update::Interrupted(None));
        }
        room.is_loaded().then_some(room)
    }

    fn add(&mut self, at: Timestamp, update: &Update) {
        let Some(pen) = &mut self.pen else { return };
        pen.brief_is_spent |= needs_the_whole(update);
        // Without the credential its hash would not match, so such a version is read again instead.
        if let Update::Artifact(read) = update
            && let Some(content) = read.revision.as_ref().and_then(|it| it.content.as_ref())
            && self.writing.holds_secret(content)
        {
            return;
        }
        let added = self.writing.add(at, update);
        self.note(added.map_err(Into::into));
    }

    fn store(&mut self, room: &Room) {
        let written = self.write(Some(room));
        self.note(written);
    }

    fn trouble(&self) -> Option<Arc<str>> {
        let unkept = self.trouble.as_ref().map(|why| format!("it is not kept on disk: {why}"));
        let damaged = self.set_aside.as_ref().map(|path| {
            format!("its copy on disk was damaged, and is set aside as {}", path.display())
        });
        unkept.or(damaged).map(Arc::from)
    }
}

impl Drop for SavedRoom {
    fn drop(&mut self) {
        self.write(None).ok();
    }
}
