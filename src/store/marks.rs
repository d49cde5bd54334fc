//! A room's marks, and what has been told of it: files that every window changes, one at a time.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::Context;
use serde::{Serialize, de::DeserializeOwned};

use super::{Store, files};
use crate::{
    inbox::{Look, Marks, Told},
    protocol::Address,
    room::EntryKey,
};

impl Store {
    pub(super) fn marks_path(&self, address: &Address) -> PathBuf {
        self.room_folder(address).join("marks.json")
    }

    pub fn marks(&self, address: &Address) -> anyhow::Result<Marks> {
        let mut marks: Marks = files::load(&self.marks_path(address))?.unwrap_or_default();
        if marks.read.is_none() {
            marks.merge(&self.marks_in_memory(address).unwrap_or_default());
        }
        Ok(marks)
    }

    /// A room's memory may hold one mark of how far it was read, made when the file was written.
    fn marks_in_memory(&self, address: &Address) -> Option<Marks> {
        #[derive(serde::Deserialize)]
        struct Memory {
            read: Option<ReadMark>,
        }
        #[derive(serde::Deserialize)]
        struct ReadMark {
            through: EntryKey,
            messages: usize,
        }
        let path = self.room_folder(address).join("memory.json");
        let ReadMark { through, messages } = files::load::<Memory>(&path).ok()??.read?;
        let at = path.metadata().ok()?.modified().ok()?.try_into().ok()?;
        Some(Marks::caught_up(messages, Look { at, through: through.0 }))
    }

    /// Adds to what is saved, and returns the sum.
    pub fn merge_marks(&self, address: &Address, marks: &Marks) -> anyhow::Result<Marks> {
        change(&self.marks_path(address), |saved: &mut Marks| {
            saved.merge(marks);
            saved.clone()
        })
    }

    pub fn change_told<T>(
        &self,
        address: &Address,
        edit: impl FnOnce(&mut Told) -> T,
    ) -> anyhow::Result<T> {
        change(&self.room_folder(address).join("told.json"), edit)
    }
}

/// A file is replaced whole, so the lock is on another beside it.
fn change<F, T>(path: &Path, edit: impl FnOnce(&mut F) -> T) -> anyhow::Result<T>
where
    F: Clone + Default + PartialEq + Serialize + DeserializeOwned,
{
    let lock = || {
        files::make_folder_for(path)?;
        let lock = files::private_options().create(true).open(path.with_extension("lock"))?;
        lock.lock().map(|()| lock)
    };
    let _held = lock().with_context(|| format!("cannot write {}", path.display()))?;
    let before: F = match files::load(path) {
        Ok(saved) => saved.unwrap_or_default(),
        Err(why) => {
            fs::rename(path, path.with_extension("unreadable")).context(why)?;
            F::default()
        }
    };
    let mut after = before.clone();
    let result = edit(&mut after);
    if after != before {
        files::save(path, &after)?;
    }
    Ok(result)
}
