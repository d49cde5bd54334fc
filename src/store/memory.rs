//! What is remembered of a room between runs: drafts, the reading mark, and action ids.

use std::{collections::BTreeMap, path::PathBuf};

use anyhow::Context;
use serde::{Deserialize, Serialize};

use super::{Store, file_name, files, room_file_name};
use crate::{protocol::*, room::EntryKey};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Memory {
    pub read: Option<ReadMark>,
    /// No host lists finished actions, so their ids are the only way back to them.
    pub actions: Vec<ActionId>,
}

/// How far the conversation has been read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ReadMark {
    pub through: EntryKey,
    pub messages: usize,
}

/// What a draft is for, such as `say` or `review/<version id>`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct DraftKey(pub String);

/// The text of each field of a form, by the field's label.
pub type Draft = BTreeMap<String, String>;

#[derive(Serialize, Deserialize)]
struct SavedDraft {
    key: DraftKey,
    fields: Draft,
}

#[derive(Debug, Default)]
pub struct Recalled {
    pub memory: Memory,
    pub drafts: BTreeMap<DraftKey, Draft>,
    /// What is wrong with each file that could not be read.  None is ever overwritten.
    pub problems: Vec<String>,
}

/// Something to keep. An empty draft is removed.
#[derive(Clone, Debug, PartialEq)]
pub enum Keep {
    Memory(Memory),
    Draft(DraftKey, Draft),
}

impl Store {
    pub(super) fn room_folder(&self, address: &Address) -> PathBuf {
        self.state.join("rooms").join(room_file_name(address))
    }

    pub fn recall(&self, address: &Address) -> Recalled {
        let (folder, mut recalled) = (self.room_folder(address), Recalled::default());
        match files::load(&folder.join("memory.json")) {
            Ok(memory) => recalled.memory = memory.unwrap_or_default(),
            Err(error) => recalled.problems.push(format!("{error:#}")),
        }
        for path in files::list(&folder.join("drafts")) {
            match files::load::<SavedDraft>(&path) {
                Ok(saved) => recalled.drafts.extend(saved.map(|saved| (saved.key, saved.fields))),
                Err(error) => recalled.problems.push(format!("{error:#}")),
            }
        }
        recalled
    }

    /// The file that `keep` replaces.
    pub fn path_of(&self, address: &Address, keep: &Keep) -> PathBuf {
        match keep {
            Keep::Memory(_) => self.room_folder(address).join("memory.json"),
            Keep::Draft(key, _) => {
                self.room_folder(address).join("drafts").join(file_name(&key.0) + ".json")
            }
        }
    }

    pub fn keep(&self, address: &Address, keep: Keep) -> anyhow::Result<()> {
        let path = self.path_of(address, &keep);
        let failed = || format!("cannot replace {}", path.display());
        let unreadable = match keep {
            Keep::Memory(_) => files::load::<Memory>(&path).is_err(),
            Keep::Draft(..) => files::load::<SavedDraft>(&path).is_err(),
        };
        // A file that cannot be read may still hold what cannot be had again.
        if unreadable {
            std::fs::rename(&path, path.with_extension("unreadable")).with_context(failed)?;
        }
        let (key, fields) = match keep {
            Keep::Memory(memory) => return files::save(&path, &memory),
            Keep::Draft(key, fields) => (key, fields),
        };
        match fields.is_empty() {
            true if path.exists() => std::fs::remove_file(&path).with_context(failed),
            true => Ok(()),
            false => files::save(&path, &SavedDraft { key, fields }),
        }
    }
}
