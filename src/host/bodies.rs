//! The long part of a record, such as a version's text. It stays on disk until a call needs it.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use rusqlite::{Connection, params};

use super::{database::Change, lock};

/// A room, a kind and a position.
type BodyKey = (String, String, usize);

pub struct Bodies {
    /// Those that are on their way to the disk.
    unsaved: Mutex<HashMap<BodyKey, Arc<str>>>,
    reader: Mutex<Option<Connection>>,
}

fn bodies_in(change: &Change) -> Vec<(BodyKey, Arc<str>)> {
    let Change::Save(room, records) = change else { return Vec::new() };
    let long = records.iter().filter_map(|record| Some((record, record.body.clone()?)));
    long.map(|(it, body)| ((room.clone(), it.kind.to_string(), it.position), body)).collect()
}

impl Bodies {
    pub fn new(reader: Connection) -> Self {
        Self { unsaved: Mutex::default(), reader: Mutex::new(Some(reader)) }
    }

    pub fn hold(&self, change: &Change) {
        lock(&self.unsaved).extend(bodies_in(change));
    }

    pub fn release(&self, saved: &[Change]) {
        let places: Vec<_> = saved.iter().flat_map(bodies_in).collect();
        let mut unsaved = lock(&self.unsaved);
        for (place, _) in places.iter() {
            _ = unsaved.remove(place);
        }
    }

    pub fn fetch(&self, room: &str, kind: &str, position: usize) -> Option<Arc<str>> {
        let held = lock(&self.unsaved).get(&(room.into(), kind.into(), position)).cloned();
        held.or_else(|| {
            let sql = "SELECT body FROM records WHERE room = ?1 AND kind = ?2 AND position = ?3";
            let place = params![room, kind, position as i64];
            let read = lock(&self.reader).as_ref()?.query_row(sql, place, |row| row.get(0));
            read.inspect_err(|error| tracing::error!(room, kind, position, %error, "cannot read"))
                .ok()
        })
    }

    pub fn close(&self) {
        *lock(&self.reader) = None;
    }
}
