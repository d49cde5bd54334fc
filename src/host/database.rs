//! The SQLite file: every room's rows, the signing key, and the port that the seats know.

use std::{
    collections::{BTreeSet, HashMap},
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, ensure};
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, TransactionBehavior, params};

use super::{
    backup::copy_rows,
    files::{Lock, create_folder, open_private},
    migration,
    rules::{RETRY, Record},
    secrets, stamp,
};

pub const FILE: &str = "host.sqlite3";
pub const LOG: &str = "host.sqlite3-wal";
pub const LOG_INDEX: &str = "host.sqlite3-shm";
/// Held by the one `serve` that may write. SQLite's own lock would shut `backup` out too.
pub const LOCK: &str = "host.lock";
pub const SCHEMA_VERSION: i64 = 2;
/// Version 1, which `migration` takes on from.
const FIRST_SCHEMA: &str = "
    CREATE TABLE signing_key (seed BLOB NOT NULL);
    CREATE TABLE records (
        room TEXT NOT NULL,
        kind TEXT NOT NULL,
        position INTEGER NOT NULL,
        json TEXT NOT NULL,
        PRIMARY KEY (room, kind, position)
    );";

/// What one call did to one room.
pub enum Change {
    Save(String, Vec<Record>),
    /// Drops the answers that were kept for retries, up to this position.
    Forget(String, usize),
    Delete(String),
}

pub struct Database {
    connection: Connection,
    /// What a second connection opens.
    location: PathBuf,
    /// The last that is known to be in the file itself. A database in memory has none.
    stamp: Option<i32>,
    _lock: Option<Lock>,
}

impl Database {
    /// In `directory`, or else in memory. No other host can open it for as long as this is open.
    pub fn open(directory: Option<&Path>) -> anyhow::Result<Self> {
        let Some(directory) = directory else {
            return Self::prepare(format!("file:/{}?vfs=memdb", secrets::slug()).into(), None);
        };
        let path = std::path::absolute(directory.join(FILE))?;
        let context = || format!("cannot open {}", path.display());
        let lock = create_folder(directory).and_then(|()| Lock::try_take(&directory.join(LOCK)));
        let in_use = || anyhow::anyhow!("another roomwatch serve is using {}", directory.display());
        let lock = lock.with_context(context)?.ok_or_else(in_use)?;
        stamp::check(directory)?;
        // SQLite gives its log the same mode.
        open_private(&path).with_context(context)?;
        // Each run counts from a number of its own.
        _ = std::fs::remove_file(directory.join(stamp::FILE));
        let opened = Self::prepare(path.clone(), Some(lock));
        let code =
            |error: &anyhow::Error| error.downcast_ref::<rusqlite::Error>()?.sqlite_error_code();
        if opened.as_ref().err().and_then(code) == Some(ErrorCode::DatabaseBusy) {
            return Err(in_use());
        }
        opened.with_context(context)
    }

    fn prepare(location: PathBuf, lock: Option<Lock>) -> anyhow::Result<Self> {
        let mut connection = Connection::open(&location)?;
        connection.busy_timeout(Duration::from_secs(5))?;
        let version: i64 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
        ensure!(
            version <= SCHEMA_VERSION,
            "its schema is version {version}, from a newer roomwatch; \
             this one reads version {SCHEMA_VERSION}"
        );
        connection.pragma_update(None, "journal_mode", "WAL")?;
        connection.pragma_update(None, "synchronous", "FULL")?;
        // On macOS, a plain fsync leaves the data in the drive's cache.
        connection.pragma_update(None, "fullfsync", true)?;
        connection.pragma_update(None, "secure_delete", "ON")?;
        // Or else the log would keep the size of the largest burst for as long as the host runs.
        connection.pragma_update(None, "journal_size_limit", 16 << 20)?;
        let setup = connection.transaction_with_behavior(TransactionBehavior::Exclusive)?;
        if version == 0 {
            setup.execute_batch(FIRST_SCHEMA)?;
            setup.execute("INSERT INTO signing_key VALUES (?1)", [secrets::random::<32>()])?;
        }
        if version < SCHEMA_VERSION {
            migration::to_version_2(&setup).context("cannot migrate it")?;
            setup.pragma_update(None, "user_version", SCHEMA_VERSION)?;
        }
        setup.commit()?;
        let stamp = lock.is_some().then(|| i32::from_be_bytes(secrets::random()));
        let mut database = Self { connection, location, stamp, _lock: lock };
        if stamp.is_some() {
            database.fold_log()?;
        }
        Ok(database)
    }

    /// A connection whose reads do not wait for this one's syncs.
    pub fn reader(&self) -> rusqlite::Result<Connection> {
        Connection::open(&self.location)
    }

    pub fn signing_seed(&self) -> rusqlite::Result<[u8; 32]> {
        self.connection.query_row("SELECT seed FROM signing_key", [], |row| row.get(0))
    }

    pub fn port(&self) -> rusqlite::Result<Option<u16>> {
        port(&self.connection)
    }

    pub fn set_port(&self, port: u16) -> rusqlite::Result<()> {
        self.connection.execute("REPLACE INTO address (rowid, port) VALUES (1, ?1)", [port])?;
        Ok(())
    }

    /// All of the changes or none, on disk by the time that this returns.
    pub fn commit(&mut self, changes: &[Change]) -> rusqlite::Result<()> {
        let transaction = self.connection.transaction()?;
        let mut save = transaction.prepare_cached(
            "INSERT INTO records VALUES (?1, ?2, ?3, ?4, ?5)
             ON CONFLICT DO UPDATE SET json = ?4, body = ?5",
        )?;
        // Every change to a room brings its head, and only the last of those need be written.
        let mut last = HashMap::with_capacity_and_hasher(
            changes.len() * 4,
            foldhash::fast::RandomState::default(),
        );
        for (order, change) in changes.iter().enumerate() {
            let Change::Save(room, records) = change else { continue };
            last.extend(records.iter().map(|it| ((room, &it.kind, it.position), order)));
        }
        for (order, change) in changes.iter().enumerate() {
            match change {
                Change::Save(room, records) => {
                    for Record { kind, position, json, body } in records {
                        if last[&(room, kind, *position)] == order {
                            save.execute(params![room, kind, *position as i64, json, body])?;
                        }
                    }
                }
                Change::Forget(room, last) => {
                    let sql =
                        "DELETE FROM records WHERE room = ?1 AND kind = ?2 AND position <= ?3";
                    transaction.execute(sql, params![room, RETRY, *last as i64])?;
                }
                Change::Delete(room) => {
                    transaction.execute("DELETE FROM records WHERE room = ?1", [room])?;
                }
            }
        }
        drop(save);
        transaction.commit()
    }

    /// Moves what the log holds into the file itself.
    pub fn fold_log(&mut self) -> anyhow::Result<()> {
        let (Some(last), Some(directory)) = (self.stamp, self.location.parent()) else {
            return Ok(());
        };
        let next = last.wrapping_add(1);
        self.connection.pragma_update(None, stamp::PRAGMA, next)?;
        let sql = "PRAGMA wal_checkpoint(PASSIVE)";
        let (_, logged, folded): (i64, i64, i64) =
            self.connection.query_row(sql, [], |row| row.try_into())?;
        if logged >= 0 && folded == logged {
            self.stamp = Some(next);
            stamp::save(directory, next)?;
        }
        Ok(())
    }

    /// Gives the room the rows that it has in `source`.
    pub fn replace_room(&mut self, slug: &str, source: &Self) -> anyhow::Result<()> {
        let change = self.connection.transaction()?;
        change.execute("DELETE FROM records WHERE room = ?1", [slug])?;
        copy_rows(&source.connection, &change, "records", "WHERE room = ?1", [slug])??;
        Ok(change.commit()?)
    }
}

pub fn slugs(connection: &Connection) -> rusqlite::Result<BTreeSet<String>> {
    let mut slugs = BTreeSet::new();
    let mut scan = |how: &str| {
        let mut statement =
            connection.prepare(&format!("SELECT DISTINCT room FROM records {how}"))?;
        let mut names = statement.query_map([], |row| Ok(row.get(0).ok()))?;
        names.try_for_each(|name| name.map(|name: Option<String>| slugs.extend(name)))
    };
    // The table names them all too, where a page of its index is damaged.
    scan("").or_else(|_| scan("NOT INDEXED")).map(|()| slugs)
}

/// A room's records, without their bodies.
pub fn records(connection: &Connection, slug: &str) -> rusqlite::Result<Vec<Record>> {
    let sql = "SELECT kind, position, json FROM records WHERE room = ?1 ORDER BY kind, position";
    let record = |row: &rusqlite::Row| {
        let (kind, position): (String, u32) = (row.get(0)?, row.get(1)?);
        let kind = kind.into();
        let position = position as usize;
        Ok(Record { kind, position, json: row.get(2)?, body: None })
    };
    connection.prepare_cached(sql)?.query_map([slug], record)?.collect()
}

/// A look at the file that changes nothing, whether or not a host is using it.
pub struct Peek(Connection);

impl Peek {
    pub fn at(directory: &Path) -> Option<Self> {
        Connection::open_with_flags(directory.join(FILE), OpenFlags::SQLITE_OPEN_READ_ONLY)
            .map(Self)
            .ok()
    }

    pub fn port(&self) -> Option<u16> {
        port(&self.0).ok()?
    }

    pub fn has_rooms(&self) -> bool {
        self.0.query_row("SELECT 1 FROM records LIMIT 1", [], |_| Ok(())).is_ok()
    }

    /// A file that cannot be read may have it, and the host can say what is wrong.
    pub fn has_room(&self, slug: &str) -> bool {
        let sql = "SELECT 1 FROM records WHERE room = ?1 LIMIT 1";
        self.0.query_row(sql, [slug], |_| Ok(())).optional() != Ok(None)
    }
}

fn port(connection: &Connection) -> rusqlite::Result<Option<u16>> {
    connection.query_row("SELECT port FROM address", [], |row| row.get(0)).optional()
}
