//! Appending to a recording only what is new.

use std::{
    collections::{HashMap, HashSet},
    fs::{File, OpenOptions, TryLockError},
    io::Write,
    mem::{Discriminant, discriminant},
    path::{Path, PathBuf},
};

use anyhow::{Context, bail, ensure};
use jiff::Timestamp;

use super::{FORMAT, Header, Lines};
use crate::{
    client::{scrub, scrub_fields},
    protocol::*,
    room::{Recorded, Room, Update},
};

pub struct Recorder {
    file: File,
    path: PathBuf,
    secrets: Vec<Secret>,
    held: Held,
    /// The last read that found nothing new. It is written only if the watch ends there.
    quiet_until: Option<Timestamp>,
}

/// What the file already says.
#[derive(Default)]
struct Held {
    /// The last room read, less its entries, if that read was complete.
    standing: Option<RoomRead>,
    /// The hash of the last side read of each thing.
    side_reads: HashMap<(Discriminant<Update>, String), Sha256>,
    versions: HashSet<(ArtifactId, Pick)>,
    /// Whether the last thing said is that watching stopped, and if so whether a read failed.
    gap: Option<bool>,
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
        let secrets = secrets.iter().filter_map(as_in_json).collect();
        let open = || {
            let mut options = OpenOptions::new();
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
            let file = options.read(true).append(true).create(true).open(path)?;
            ensure!(file.metadata()?.is_file(), "it is not an ordinary file");
            match file.try_lock() {
                Err(TryLockError::WouldBlock) => bail!("another roomwatch is recording to it"),
                result => result?,
            }
            let (path, held) = (path.to_owned(), Held::default());
            let mut recorder = Self { file, path, secrets, held, quiet_until: None };
            let room = match recorder.file.metadata()?.len() {
                0 => recorder.begin(address, me)?,
                _ => recorder.catch_up(address)?,
            };
            #[cfg(unix)]
            recorder.file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
            Ok((recorder, room))
        };
        open().with_context(|| format!("cannot record to {}", path.display()))
    }

    fn begin(&mut self, address: &Address, me: Option<ParticipantId>) -> anyhow::Result<Room> {
        let header = Header { roomwatch_recording: FORMAT, room: address.to_string(), me };
        self.write_line(serde_json::to_string(&header)?)?;
        Ok(Room::new(address.clone(), header.me))
    }

    fn catch_up(&mut self, address: &Address) -> anyhow::Result<Room> {
        let mut lines = Lines::new(&self.file);
        let mut room = lines.header()?;
        ensure!(room.address == *address, "it is a recording of another room, {}", room.address);
        while let Some(record) = lines.record()? {
            self.held.note(&record)?;
            record.apply_to(&mut room);
        }
        // Half a line can be of no use, and would spoil the next.
        if lines.cut_off {
            self.file.set_len(self.file.metadata()?.len() - lines.line.len() as u64)?;
        } else if lines.unterminated {
            self.file.write_all(b"\n")?;
        }
        if let Some(last) = room.link.last_read {
            self.record(last, Update::Interrupted(None))?;
            room.apply(last, Update::Interrupted(None));
        }
        Ok(room)
    }

    pub fn holds(&self, artifact: &ArtifactId, pick: &Pick) -> bool {
        self.held.versions.contains(&(artifact.clone(), pick.clone()))
    }

    pub fn record(&mut self, at: Timestamp, mut update: Update) -> anyhow::Result<()> {
        let mut same_work = false;
        match &mut update {
            Update::Delta { read, complete } => {
                let (now, before) = (standing(read), self.held.standing.as_ref());
                let nothing_new =
                    *complete && read.new == Lenient::default() && before == Some(&now);
                same_work =
                    !nothing_new && before.is_some_and(|before| has_same_work(before, &now));
                if same_work {
                    (read.actions, read.artifacts) = (None, None);
                }
                self.quiet_until = (nothing_new && self.held.gap.is_none()).then_some(at);
                match self.quiet_until {
                    Some(_) => return Ok(()),
                    None if nothing_new => update = Update::Unchanged,
                    None => {}
                }
            }
            Update::Interrupted(why) if self.held.gap >= Some(why.is_some()) => return Ok(()),
            Update::Interrupted(_) | Update::Opened(_) => self.write_quiet_time()?,
            _ => {}
        }
        let record = Recorded { at, update, same_work };
        if self.held.note(&record)? {
            self.write_line(serde_json::to_string(&record)?)?;
        }
        Ok(())
    }

    /// Notes until when the room was watched, and waits for the disk.
    pub fn finish(mut self) -> anyhow::Result<()> {
        self.write_quiet_time()?;
        self.file.sync_all().with_context(|| format!("cannot write {}", self.path.display()))
    }

    fn write_quiet_time(&mut self) -> anyhow::Result<()> {
        self.quiet_until.take().map_or(Ok(()), |at| self.record(at, Update::Unchanged))
    }

    fn write_line(&mut self, line: String) -> anyhow::Result<()> {
        // The fields that a host adds to an entry or an action could hold anything.
        let line = scrub_fields(&scrub(&line, &self.secrets)).into_owned() + "\n";
        let written = self.file.write_all(line.as_bytes());
        written.with_context(|| format!("cannot write {}", self.path.display()))
    }
}

impl Held {
    /// Returns whether the record says anything new.
    fn note(&mut self, record: &Recorded) -> serde_json::Result<bool> {
        let thing = match &record.update {
            Update::Opened(read) => {
                *self = Self { standing: Some(standing(read)), ..Self::default() };
                return Ok(true);
            }
            Update::Delta { read, complete } => {
                let mut now = standing(read);
                if let Some(before) = self.standing.take().filter(|_| record.same_work) {
                    (now.actions, now.artifacts) = (before.actions, before.artifacts);
                }
                (self.standing, self.gap) = (complete.then_some(now), None);
                return Ok(true);
            }
            Update::Unchanged => {
                self.gap = None;
                return Ok(true);
            }
            Update::Interrupted(why) => {
                self.gap = Some(why.is_some());
                return Ok(true);
            }
            Update::Artifact(read) => match &read.revision {
                Some(Version { head, .. }) => {
                    self.versions.insert((read.artifact.id.clone(), Pick::Number(head.ordinal)));
                    return Ok(self
                        .versions
                        .insert((read.artifact.id.clone(), Pick::Id(head.id.clone()))));
                }
                None => read.artifact.id.to_string(),
            },
            Update::Action(read) => read.action.id.to_string(),
            Update::Rounds(read) => read.action.id.to_string(),
            _ => String::new(),
        };
        let hash = Sha256::of(serde_json::to_vec(&record.update)?);
        Ok(self.side_reads.insert((discriminant(&record.update), thing), hash.clone())
            != Some(hash))
    }
}

/// A secret as a line would hold it, unless it is so short that it could be part of the format.
fn as_in_json(secret: &Secret) -> Option<Secret> {
    let quoted = serde_json::to_string(secret).ok()?;
    let bare = quoted.strip_prefix('"')?.strip_suffix('"')?;
    (bare.len() >= 12).then(|| Secret::new(bare))
}

/// The part of a read that a plain read and a delta share.
fn standing(read: &RoomRead) -> RoomRead {
    let turn = read.speaking_turn.clone();
    RoomRead {
        status: read.status.clone(),
        you: read.you.clone(),
        role: read.role.clone(),
        current_through: read.current_through,
        decision: read.decision.clone(),
        state_revision: read.state_revision.clone(),
        actions: read.actions.clone(),
        artifacts: read.artifacts.clone(),
        composing: read.composing.clone(),
        authoritative_results: read.authoritative_results.clone(),
        speaking_turn: turn.map(|turn| SpeakingTurn { observation: None, ..turn }),
        foreground: read.foreground.clone(),
        ..RoomRead::default()
    }
}

/// Whether a replay can take the lists over from the read before, losing nothing.
fn has_same_work(before: &RoomRead, now: &RoomRead) -> bool {
    now.actions.as_ref().is_some_and(|list| list.unreadable == 0)
        && now.artifacts.as_ref().is_some_and(|list| list.unreadable == 0)
        && (&before.actions, &before.artifacts) == (&now.actions, &now.artifacts)
}
