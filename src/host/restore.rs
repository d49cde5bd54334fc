//! Putting a backup in the place of a host's data, or of one room. Nothing is thrown away.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, bail, ensure};
use serde::Serialize;

use super::{
    backup::{Damaged, back_up},
    database::{self, Database},
    files,
    folder::{Folder, Occupant},
    stamp,
};

#[derive(Serialize)]
pub struct Restored {
    pub rooms: usize,
    /// Rooms that were damaged in the backup already.
    pub damaged: Vec<Damaged>,
    /// The folder that holds the data as it was, if there was any.
    pub earlier: Option<PathBuf>,
}

/// A host that started by itself is stopped for it. One that the user runs is theirs to stop.
pub fn restore(folder: &Folder, backup: &Path, room: Option<&str>) -> anyhow::Result<Restored> {
    let data = folder.path();
    let is_the_file = backup.is_file() && backup.ends_with(database::FILE);
    let backup = if is_the_file { backup.parent().unwrap_or(backup) } else { backup };
    ensure!(
        backup.join(database::FILE).is_file(),
        "{} is not a backup: give the folder that holds its {}",
        backup.display(),
        database::FILE
    );

    // The backup is copied and read through before anything is touched.
    files::create_folder(data)?;
    let staged = tempfile::tempdir_in(data)?;
    let mut found = back_up(backup, staged.path())?;
    let copy = Database::open(Some(staged.path()))?;
    if let Some(room) = room {
        if let Some(Damaged { damage, .. }) = found.damaged.iter().find(|it| it.room == room) {
            bail!("that room is damaged in this backup too ({damage}): try an earlier one");
        }
        ensure!(database::slugs(&copy.reader()?)?.contains(room), "this backup has no such room");
        found.rooms = 1;
        found.damaged.clear();
    }

    let control = folder.control()?;
    match control.occupant() {
        Occupant::Host(host) if host.background => _ = control.stop_for_now()?,
        Occupant::Nobody => {}
        _ => bail!("the host is running: stop it first, with Ctrl-C or `roomwatch serve --stop`"),
    }
    let moment = jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S%.3f");
    let earlier = data.join(format!("before-restore-{moment}"));
    match room {
        Some(room) => replace_room(data, &copy, room, &earlier)?,
        None => {
            drop(copy);
            replace_all(data, staged.path(), &earlier)?;
        }
    }
    let earlier = Some(earlier).filter(|it| it.exists());
    Ok(Restored { rooms: found.rooms, damaged: found.damaged, earlier })
}

fn replace_all(data: &Path, staged: &Path, earlier: &Path) -> anyhow::Result<()> {
    for name in [database::FILE, database::LOG, database::LOG_INDEX, stamp::FILE] {
        if data.join(name).exists() {
            files::create_folder(earlier)?;
            fs::rename(data.join(name), earlier.join(name))?;
        }
    }
    fs::rename(staged.join(database::FILE), data.join(database::FILE))
        .with_context(|| format!("the earlier data is in {}", earlier.display()))
}

fn replace_room(data: &Path, copy: &Database, room: &str, earlier: &Path) -> anyhow::Result<()> {
    ensure!(data.join(database::FILE).is_file(), "there is no host's data yet: leave out --room");
    let mut live = Database::open(Some(data))?;
    ensure!(
        live.signing_seed()? == copy.signing_seed()?,
        "that backup is of another host, whose receipts this one's key would not match"
    );
    back_up(data, earlier)?;
    live.replace_room(room, copy).context("cannot write the room")
}
