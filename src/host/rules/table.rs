//! A room's rows of one kind: in order of arrival, found by key, and tracked for saving.

use std::{
    collections::{BTreeSet, HashMap},
    hash::Hash,
    sync::Arc,
};

use anyhow::{Context, ensure};
use serde::{Serialize, de::DeserializeOwned};

pub trait Row: Serialize + DeserializeOwned {
    /// Its name in the database.
    const KIND: &str;
    type Key: Hash + Eq;

    fn key(&self) -> Self::Key;

    /// Whether it belongs to the subset that reads and rules go through, such as open decisions.
    /// That subset is indexed, so that the cost of a call does not grow with the room's age.
    fn is_listed(&self) -> bool {
        false
    }

    /// Gives up its long part for saving. From then on that is read from the store when needed.
    fn take_body(&mut self) -> Option<Arc<str>> {
        None
    }
}

/// One row as it is stored.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub kind: std::borrow::Cow<'static, str>,
    pub position: usize,
    pub json: String,
    pub body: Option<Arc<str>>,
}

impl Record {
    pub fn of(kind: &'static str, position: usize, row: &impl Serialize) -> Self {
        let json = serde_json::to_string(row).expect("every map in a row has string keys");
        Self { kind: kind.into(), position, json, body: None }
    }
}

pub struct Table<R: Row> {
    rows: Vec<R>,
    positions: HashMap<R::Key, usize>,
    listed: BTreeSet<usize>,
    unsaved: BTreeSet<usize>,
}

impl<R: Row> Default for Table<R> {
    fn default() -> Self {
        let (listed, unsaved) = Default::default();
        Self { rows: Vec::new(), positions: HashMap::new(), listed, unsaved }
    }
}

impl<R: Row> Table<R> {
    pub fn get(&self, key: &R::Key) -> Option<&R> {
        self.rows.get(*self.positions.get(key)?)
    }

    pub fn position(&self, key: &R::Key) -> Option<usize> {
        self.positions.get(key).copied()
    }

    pub fn all(&self) -> &[R] {
        &self.rows
    }

    /// The rows after the first `count`.
    pub fn after(&self, count: u64) -> &[R] {
        usize::try_from(count).ok().and_then(|count| self.rows.get(count..)).unwrap_or_default()
    }

    pub fn listed(&self) -> impl DoubleEndedIterator<Item = &R> + ExactSizeIterator {
        self.listed.iter().map(|position| &self.rows[*position])
    }

    /// Adds the row, or replaces the one with its key. It is the only way to change a table, so a
    /// rule that works on a copy and puts it last leaves nothing behind when it refuses.
    pub fn put(&mut self, row: R) {
        let position = *self.positions.entry(row.key()).or_insert(self.rows.len());
        if row.is_listed() {
            self.listed.insert(position);
        } else {
            self.listed.remove(&position);
        }
        self.unsaved.insert(position);
        match self.rows.get_mut(position) {
            Some(old) => *old = row,
            None => self.rows.push(row),
        }
    }
}

/// What saving and loading need of a table, whatever its rows.
pub trait Stored {
    fn kind(&self) -> &'static str;
    fn drain_unsaved(&mut self, records: &mut Vec<Record>);
    fn count(&self) -> usize;
    /// Rows must come in order of position, with none left out: the next new row would take the
    /// place of one that is stored.
    fn load(&mut self, record: &Record) -> anyhow::Result<()>;
}

impl<R: Row> Stored for Table<R> {
    fn kind(&self) -> &'static str {
        R::KIND
    }

    fn drain_unsaved(&mut self, records: &mut Vec<Record>) {
        for at in std::mem::take(&mut self.unsaved) {
            let row = &mut self.rows[at];
            records.push(Record { body: row.take_body(), ..Record::of(R::KIND, at, row) });
        }
    }

    fn count(&self) -> usize {
        self.rows.len()
    }

    fn load(&mut self, record: &Record) -> anyhow::Result<()> {
        let kind = R::KIND;
        let next = self.rows.len();
        ensure!(record.position == next, "{kind} row {next} is missing");
        let row = serde_json::from_str(&record.json);
        self.put(row.with_context(|| format!("{kind} row {next} cannot be read"))?);
        ensure!(self.rows.len() > next, "{kind} row {next} repeats an earlier one");
        self.unsaved.clear();
        Ok(())
    }
}
