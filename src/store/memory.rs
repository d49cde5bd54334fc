//! What is remembered of a room between runs: drafts, the reading mark, and action ids.

use std::path::PathBuf;

use anyhow::Context;
use serde::{Deserialize, Serialize};

use super::{Draft, Progress, Store, Unsent, files, room_file_name};
use crate::{inbox::Marks, protocol::*, writes::Mark};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Memory {
    /// No host lists finished actions, so their ids are the only way back to them.
    pub actions: Vec<ActionId>,
}

#[derive(Debug, Default)]
pub struct Recalled {
    pub memory: Memory,
    pub marks: Marks,
    pub unsent: Unsent,
    pub progress: Vec<Progress>,
    /// What is wrong with each file that could not be read.  None is ever overwritten.
    pub problems: Vec<String>,
}

/// Something to keep. An empty draft is removed.
#[derive(Clone, Debug, PartialEq)]
pub enum Keep {
    Memory(Memory),
    Marks(Box<Marks>),
    Draft(Draft),
    Progress(Box<Progress>),
    Unanswered(Mark),
    Answered(IdempotencyKey),
}

impl Store {
    pub(super) fn room_folder(&self, address: &Address) -> PathBuf {
        self.state.join("rooms").join(room_file_name(address))
    }

    pub fn recall(&self, address: &Address) -> Recalled {
        let folder = self.room_folder(address);
        let mut recalled = Recalled::default();
        match files::load(&folder.join("memory.json")) {
            Ok(memory) => recalled.memory = memory.unwrap_or_default(),
            Err(error) => recalled.problems.push(format!("{error:#}")),
        }
        match self.marks(address) {
            Ok(marks) => recalled.marks = marks,
            Err(error) => recalled.problems.push(format!("{error:#}")),
        }
        recalled.unsent = self.unsent(address, &mut recalled.problems);
        recalled.progress = self.progress(address, &mut recalled.problems);
        recalled
    }

    /// The file that `keep` replaces.
    pub fn path_of(&self, address: &Address, keep: &Keep) -> PathBuf {
        match keep {
            Keep::Memory(_) => self.room_folder(address).join("memory.json"),
            Keep::Marks(_) => self.marks_path(address),
            Keep::Draft(draft) => self.draft_path(address, &draft.id),
            Keep::Progress(progress) => self.progress_path(address, &progress.artifact),
            Keep::Unanswered(Mark { key, .. }) | Keep::Answered(key) => {
                self.mark_path(address, key)
            }
        }
    }

    pub fn keep(&self, address: &Address, keep: &Keep) -> anyhow::Result<()> {
        let path = self.path_of(address, keep);
        match keep {
            Keep::Marks(marks) => self.merge_marks(address, marks).map(drop),
            Keep::Progress(progress) => self.merge_progress(address, progress),
            Keep::Memory(memory) => {
                // An older file holds the reading mark, which this moves among the marks.
                self.merge_marks(address, &self.marks(address).unwrap_or_default())?;
                // A file that cannot be read may still hold what cannot be had again.
                if files::load::<Memory>(&path).is_err() {
                    std::fs::rename(&path, path.with_extension("unreadable"))
                        .with_context(|| format!("cannot replace {}", path.display()))?;
                }
                files::save(&path, memory)
            }
            Keep::Draft(draft) => self.keep_draft(&path, draft),
            Keep::Unanswered(mark) => self.keep_mark(&path, Some(mark)),
            Keep::Answered(_) => self.keep_mark(&path, None),
        }
    }
}
