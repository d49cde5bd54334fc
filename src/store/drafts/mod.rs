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
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tempfile::NamedTempFile;

pub use self::names::{FieldId, Purpose};
use super::{Store, file_name, files};
use crate::{
    protocol::*,
    writes::{DraftId, Mark},
};

/// Where a draft of 0.1.0 holds the idempotency key and the digest of its unanswered write.
const INLINE_MARK: &str = "(unanswered)";

/// What a draft is for, such as `say` or `review/<version id>`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct DraftKey(pub String);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    /// Its file's name.
    #[serde(skip, default = "DraftId::fresh")]
    pub id: DraftId,
    pub key: DraftKey,
    /// The text of each field, by its label.
    pub fields: BTreeMap<String, String>,
    /// It is finished, and belongs to every window, as a line comment does.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub shared: bool,
}

/// What belongs to no running window.
#[derive(Clone, Debug, Default)]
pub struct Unsent {
    pub drafts: Vec<Draft>,
    pub marks: Vec<Mark>,
}

#[derive(Serialize, Deserialize)]
struct Owned<T> {
    #[serde(flatten)]
    item: T,
    #[serde(skip_serializing_if = "Option::is_none")]
    window: Option<String>,
}

#[derive(Deserialize)]
struct Anything {}

impl Store {
    /// What is wrong with each file that cannot be read goes into `problems`.
    pub fn unsent(&self, address: &Address, problems: &mut Vec<String>) -> Unsent {
        let folder = self.room_folder(address);
        let marks = self.free(&folder.join("unanswered"), problems);
        let mut unsent =
            Unsent { marks: marks.into_iter().map(|(_, mark)| mark).collect(), drafts: Vec::new() };
        for (name, draft) in self.free::<Draft>(&folder.join("drafts"), problems) {
            // These hold no words, and are read as progress instead.
            if draft.key.0.starts_with("progress/") {
                continue;
            }
            let mut draft = Draft { id: DraftId(name), ..draft };
            unsent.marks.extend(self.move_mark_out(address, &mut draft));
            unsent.drafts.push(draft);
        }
        unsent
    }

    fn move_mark_out(&self, address: &Address, draft: &mut Draft) -> Option<Mark> {
        let inline = draft.fields.remove(INLINE_MARK)?;
        let (key, digest) = inline.split_once(' ')?;
        let (key, digest) = (IdempotencyKey::new(key), Sha256::new(digest));
        let mark = Mark { key, digest, slot: None, drafts: vec![draft.id.clone()] };
        // If either fails, the file is as it was, and this is done again next time.
        let free = |path, item| files::save(path, &Owned { item, window: None });
        let (mark_path, draft_path) =
            (self.mark_path(address, &mark.key), self.draft_path(address, &draft.id));
        let (kept, rest) = (serde_json::to_value(&mark).ok()?, serde_json::to_value(&*draft).ok()?);
        _ = free(&mark_path, kept).and_then(|()| free(&draft_path, rest));
        Some(mark)
    }

    fn free<T: DeserializeOwned>(
        &self,
        folder: &Path,
        problems: &mut Vec<String>,
    ) -> Vec<(String, T)> {
        let read = |path: PathBuf| {
            let owned = files::load::<Owned<T>>(&path);
            let owned = owned.map_err(|error| problems.push(format!("{error:#}"))).ok()??;
            let name = path.file_stem()?.to_str()?.to_owned();
            (!owned.window.is_some_and(|window| self.is_running(&window)))
                .then_some((name, owned.item))
        };
        files::list(folder).into_iter().filter_map(read).collect()
    }

    pub(super) fn draft_path(&self, address: &Address, id: &DraftId) -> PathBuf {
        self.room_folder(address).join("drafts").join(format!("{}.json", id.0))
    }

    pub(super) fn mark_path(&self, address: &Address, key: &IdempotencyKey) -> PathBuf {
        self.room_folder(address).join("unanswered").join(file_name(key.as_str()) + ".json")
    }

    /// Saves this window's `item`, or with none removes it. Where another window took the file
    /// first, this one's goes beside it.
    pub(super) fn keep_own(
        &self,
        path: &Path,
        item: Option<&impl Serialize>,
        shared: bool,
    ) -> anyhow::Result<()> {
        let me = self.window()?;
        let owner = files::load::<Owned<Anything>>(path).ok().flatten().and_then(|it| it.window);
        let beside = path.with_extension(format!("{me}.json"));
        let taken = beside.exists() || owner.is_some_and(|it| it != me && self.is_running(&it));
        let path = if taken { &beside } else { path };
        match item {
            Some(item) => {
                files::save(path, &Owned { item, window: (!shared).then(|| me.to_owned()) })
            }
            None if path.exists() => {
                fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))
            }
            None => Ok(()),
        }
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
