//! A room's marks, and what has been told of it: files that every window changes, one at a time.

use std::path::PathBuf;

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
        files::change(&self.marks_path(address), |saved: &mut Marks| {
            saved.merge(marks);
            saved.clone()
        })
    }

    pub fn change_told<T>(
        &self,
        address: &Address,
        edit: impl FnOnce(&mut Told) -> T,
    ) -> anyhow::Result<T> {
        files::change(&self.room_folder(address).join("told.json"), edit)
    }
}
