//! Drafts, and the marks of writes that have had no answer: a file each.
//!
//! A file names the window that it belongs to, and no other touches it while that window runs.

mod format1;
mod names;

use std::{
    collections::BTreeMap,
    fs::{self, File},
    path::{Path, PathBuf},
};

use anyhow::Context;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

pub use self::names::{FieldId, OptionNumber, Purpose};
use super::{Store, file_name, files};
use crate::{
    protocol::*,
    writes::{DraftId, Mark},
};

const DRAFT_FORMAT: u32 = 2;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    /// Its file's name.
    #[serde(skip, default = "DraftId::fresh")]
    pub id: DraftId,
    pub purpose: Purpose,
    /// What was typed in each field, or the options that were picked, a line each.
    pub fields: BTreeMap<FieldId, String>,
    /// It is finished, and belongs to every window, as a line comment does.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub shared: bool,
}

/// What belongs to no running window.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Unsent {
    pub drafts: Vec<Draft>,
    pub marks: Vec<Mark>,
}

#[derive(Serialize)]
struct Owned<T> {
    #[serde(flatten)]
    item: T,
    #[serde(skip_serializing_if = "Option::is_none")]
    window: Option<String>,
}

#[derive(Deserialize)]
struct Owner {
    window: Option<String>,
}

impl Store {
    /// What is wrong with each file that cannot be read goes into `problems`.
    pub fn unsent(&self, address: &Address, problems: &mut Vec<String>) -> Unsent {
        let folder = self.room_folder(address);
        let mut unsent = Unsent::default();
        for path in self.free_files(&folder.join("unanswered")) {
            match files::load::<Mark>(&path) {
                Ok(mark) => unsent.marks.extend(mark),
                Err(error) => problems.push(format!("{error:#}")),
            }
        }
        for path in self.free_files(&folder.join("drafts")) {
            let draft = match files::format_of(&path) {
                Some(1) => self.read_format_1(address, &path, &mut unsent.marks),
                _ => files::load_format(&path, DRAFT_FORMAT),
            };
            match draft {
                Ok(draft) => unsent.drafts.extend(draft.map(|it| Draft { id: id_of(&path), ..it })),
                Err(error) => problems.push(format!("{error:#}")),
            }
        }
        unsent
    }

    /// Those of running windows too.
    pub fn count_drafts(&self, address: &Address) -> usize {
        files::list(&self.room_folder(address).join("drafts")).len()
    }

    fn free_files(&self, folder: &Path) -> impl Iterator<Item = PathBuf> {
        let is_free = |path: &PathBuf| owner_of(path).is_none_or(|it| !self.is_running(&it));
        files::list(folder).into_iter().filter(is_free)
    }

    /// An empty draft is removed.
    pub(super) fn keep_draft(&self, path: &Path, draft: &Draft) -> anyhow::Result<()> {
        let path = self.own_path(path)?;
        if draft.fields.is_empty() {
            return files::remove(&path);
        }
        let window = Some(self.window()?.to_owned()).filter(|_| !draft.shared);
        files::save_format(&path, DRAFT_FORMAT, &Owned { item: draft, window })
    }

    /// With no mark, its write has been answered.
    pub(super) fn keep_mark(&self, path: &Path, mark: Option<&Mark>) -> anyhow::Result<()> {
        let path = self.own_path(path)?;
        let Some(item) = mark else { return files::remove(&path) };
        files::save(&path, &Owned { item, window: Some(self.window()?.to_owned()) })
    }

    pub(super) fn draft_path(&self, address: &Address, id: &DraftId) -> PathBuf {
        self.room_folder(address).join("drafts").join(format!("{}.json", id.0))
    }

    pub(super) fn mark_path(&self, address: &Address, key: &IdempotencyKey) -> PathBuf {
        self.room_folder(address).join("unanswered").join(file_name(key.as_str()) + ".json")
    }

    /// Where another window took the file first, this one's goes beside it.
    fn own_path(&self, path: &Path) -> anyhow::Result<PathBuf> {
        let me = self.window()?;
        let beside = path.with_extension(format!("{me}.json"));
        let is_anothers = owner_of(path).is_some_and(|it| it != me && self.is_running(&it));
        Ok(if is_anothers || beside.exists() { beside } else { path.to_owned() })
    }

    /// The name of a file that this process keeps locked, which ends with it however it ends.
    fn window(&self) -> anyhow::Result<&str> {
        if self.window.get().is_none() {
            let path = self.state.join("windows/lock");
            let lock = || -> std::io::Result<NamedTempFile> {
                let file = tempfile::Builder::new()
                    .prefix("w")
                    .tempfile_in(files::make_folder_for(&path)?)?;
                file.as_file().lock().map(|()| file)
            };
            _ = self
                .window
                .set(lock().with_context(|| format!("cannot write in {}", self.state.display()))?);
        }
        let name = self.window.get().and_then(|file| file.path().file_name()?.to_str());
        name.context("this window has no name")
    }

    fn is_running(&self, window: &str) -> bool {
        let path =
            self.state.join("windows").join(Path::new(window).file_name().unwrap_or_default());
        let running = File::open(&path).is_ok_and(|file| file.try_lock_shared().is_err());
        if !running {
            _ = fs::remove_file(path);
        }
        running
    }
}

fn owner_of(path: &Path) -> Option<String> {
    files::read_json::<Owner>(path).ok()??.window
}

fn id_of(path: &Path) -> DraftId {
    DraftId(path.file_stem().unwrap_or_default().to_string_lossy().into_owned())
}

#[cfg(test)]
mod tests;
