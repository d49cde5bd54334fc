//! Copying the database, room by room, so that damage to one does not stop the copy of the rest.

use std::{path::Path, sync::Arc};

use anyhow::{Context, ensure};
use rusqlite::{Connection, OpenFlags, Params, params_from_iter};
use serde::Serialize;

use super::{
    database::{FILE, SCHEMA_VERSION, records, slugs},
    files::create_folder,
    offline,
    rules::Room,
    stamp,
};

#[derive(Default, Serialize)]
pub struct Backup {
    /// How many were copied whole and sound.
    pub rooms: usize,
    pub damaged: Vec<Damaged>,
}

#[derive(Serialize)]
pub struct Damaged {
    pub room: String,
    pub damage: String,
    /// Whether its rows could be read, and so are in the copy as they were.
    pub copied: bool,
}

/// Copies the database in `data` to the folder `target`, as it is at one moment, whether or not a
/// host is using it.
pub fn back_up(data: &Path, target: &Path) -> anyhow::Result<Backup> {
    let source = std::path::absolute(data.join(FILE))?;
    let copy = target.join(FILE);
    ensure!(source.is_file(), "there is no host's data in {}", data.display());
    ensure!(!copy.exists(), "{} exists already, and a backup replaces nothing", copy.display());
    stamp::check(data)?;
    let copied = || {
        let mut from = Connection::open_with_flags(&source, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        create_folder(target)?;
        let partial = tempfile::NamedTempFile::new_in(std::path::absolute(target)?)?;
        let backup = copy_all(&*from.transaction()?, Connection::open(partial.path())?)?;
        partial.as_file().sync_all()?;
        partial.persist_noclobber(&copy)?;
        anyhow::Ok(backup)
    };
    copied().with_context(|| format!("cannot copy {} to {}", source.display(), copy.display()))
}

fn copy_all(from: &Connection, mut to: Connection) -> anyhow::Result<Backup> {
    let version: i64 = from.pragma_query_value(None, "user_version", |row| row.get(0))?;
    ensure!(version <= SCHEMA_VERSION, "its schema is version {version}, from a newer roomwatch");
    ensure!(version > 0, "it is not a roomwatch host's database");
    let mut to = to.transaction()?;
    to.pragma_update(None, "user_version", version)?;
    let mut tables = from.prepare("SELECT name, sql FROM sqlite_schema WHERE type = 'table'")?;
    for table in tables.query_map([], |row| <(String, String)>::try_from(row))? {
        let (name, definition) = table?;
        to.execute_batch(&definition)?;
        if name != "records" {
            copy_rows(from, &to, &name, "", [])??;
        }
    }

    let mut backup = Backup::default();
    let charter = Arc::new(offline::charter(Box::new(|_, _, _| None)));
    for room in slugs(from)? {
        let part = to.savepoint()?;
        let read = copy_rows(from, &part, "records", "WHERE room = ?1", [&room])?;
        let copied = read.is_ok();
        if copied {
            part.commit()?;
        }
        let sound = read.map_err(anyhow::Error::from).and_then(|()| {
            // The rows of an older version can be judged only once they are migrated.
            match version == SCHEMA_VERSION {
                true => Room::restore(charter.clone(), &room, &records(from, &room)?).map(drop),
                false => Ok(()),
            }
        });
        match sound {
            Ok(()) => backup.rooms += 1,
            Err(error) => backup.damaged.push(Damaged { room, damage: error.to_string(), copied }),
        }
    }
    to.commit()?;
    Ok(backup)
}

/// The outer error is the copy's, and the inner one the source's.
pub(super) fn copy_rows(
    from: &Connection,
    to: &Connection,
    table: &str,
    filter: &str,
    values: impl Params,
) -> rusqlite::Result<rusqlite::Result<()>> {
    let mut select = from.prepare(&format!("SELECT * FROM {table} {filter}"))?;
    let columns = select.column_count();
    let marks = vec!["?"; columns].join(", ");
    let mut insert = to.prepare(&format!("INSERT INTO {table} VALUES ({marks})"))?;
    let mut rows = select.query(values)?;
    loop {
        let row = match rows.next() {
            Ok(Some(row)) => row,
            ended => return Ok(ended.map(drop)),
        };
        let cells = (0..columns).map(|at| row.get_ref(at));
        insert.execute(params_from_iter(cells.collect::<rusqlite::Result<Vec<_>>>()?))?;
    }
}
