//! The SQLite file: every room's rows, and the signing key.

use std::{collections::BTreeMap, fs, io, path::Path, time::Duration};

use anyhow::{Context, bail, ensure};
use rusqlite::{Connection, ErrorCode, params};

use super::{rules::Record, secrets};

pub const FILE: &str = "host.sqlite3";
const SCHEMA_VERSION: i64 = 1;
const SCHEMA: &str = "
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
    Delete(String),
}

pub struct Database(Connection);

impl Database {
    /// In `directory`, or else in memory. The file stays locked for as long as this is open.
    pub fn open(directory: Option<&Path>) -> anyhow::Result<Self> {
        let Some(directory) = directory else {
            return Self::prepare(Connection::open_in_memory()?);
        };
        let path = directory.join(FILE);
        let opened = create_private(directory, &path)
            .map_err(anyhow::Error::from)
            .and_then(|()| Self::prepare(Connection::open(&path)?));
        let code =
            |error: &anyhow::Error| error.downcast_ref::<rusqlite::Error>()?.sqlite_error_code();
        if opened.as_ref().err().and_then(code) == Some(ErrorCode::DatabaseBusy) {
            bail!("another roomwatch serve is using {}", directory.display());
        }
        opened.with_context(|| format!("cannot open {}", path.display()))
    }

    fn prepare(mut connection: Connection) -> anyhow::Result<Self> {
        connection.busy_timeout(Duration::ZERO)?;
        connection.pragma_update(None, "locking_mode", "EXCLUSIVE")?;
        let version: i64 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
        ensure!(
            version <= SCHEMA_VERSION,
            "its schema is version {version}, from a newer roomwatch; \
             this one reads version {SCHEMA_VERSION}"
        );
        connection.pragma_update(None, "journal_mode", "WAL")?;
        connection.pragma_update(None, "synchronous", "FULL")?;
        connection.pragma_update(None, "secure_delete", "ON")?;
        let setup =
            connection.transaction_with_behavior(rusqlite::TransactionBehavior::Exclusive)?;
        if version == 0 {
            setup.execute_batch(SCHEMA)?;
            setup.execute("INSERT INTO signing_key VALUES (?1)", [secrets::random::<32>()])?;
            setup.pragma_update(None, "user_version", SCHEMA_VERSION)?;
        }
        setup.commit()?;
        Ok(Self(connection))
    }

    pub fn signing_seed(&self) -> rusqlite::Result<[u8; 32]> {
        self.0.query_row("SELECT seed FROM signing_key", [], |row| row.get(0))
    }

    /// Each room's records, by slug.
    pub fn rooms(&self) -> rusqlite::Result<BTreeMap<String, Vec<Record>>> {
        let sql = "SELECT room, kind, position, json FROM records ORDER BY room, kind, position";
        let mut statement = self.0.prepare(sql)?;
        let mut rows = statement.query([])?;
        let mut rooms = BTreeMap::<_, Vec<_>>::new();
        while let Some(row) = rows.next()? {
            let (kind, position): (String, u32) = (row.get(1)?, row.get(2)?);
            let record =
                Record { kind: kind.into(), position: position as usize, json: row.get(3)? };
            rooms.entry(row.get(0)?).or_default().push(record);
        }
        Ok(rooms)
    }

    /// All of the changes or none, on disk by the time that this returns.
    pub fn commit(&mut self, changes: &[Change]) -> rusqlite::Result<()> {
        let transaction = self.0.transaction()?;
        let mut save = transaction.prepare_cached(
            "INSERT INTO records VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET json = ?4",
        )?;
        for change in changes {
            match change {
                Change::Save(room, records) => {
                    for Record { kind, position, json } in records {
                        save.execute(params![room, kind, *position as i64, json])?;
                    }
                }
                Change::Delete(room) => {
                    transaction.execute("DELETE FROM records WHERE room = ?1", [room])?;
                }
            }
        }
        drop(save);
        transaction.commit()
    }
}

/// Makes the file for its owner alone, if it is new. SQLite gives its log the same mode.
fn create_private(directory: &Path, path: &Path) -> io::Result<()> {
    let (mut folder, mut file) = (fs::DirBuilder::new(), fs::OpenOptions::new());
    #[cfg(unix)]
    {
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        std::os::unix::fs::OpenOptionsExt::mode(&mut file, 0o600);
    }
    folder.recursive(true).create(directory)?;
    match file.write(true).create_new(true).open(path) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
        _ => Ok(()),
    }
}
