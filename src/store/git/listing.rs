//! The files that a commit changes. They are listed first, and read as far as they are wanted.

use std::sync::{Mutex, PoisonError};

use git2::Sort;

use super::renames;
use super::repository::{Repository, oid_of, over_the_limit};
use crate::change::*;
use crate::diff::Pair;
use crate::room::Unread;

/// The most that is read of one change, in bytes.
const LARGEST_CHANGE: usize = 128 << 20;

pub struct Listing {
    repository: Mutex<Repository>,
    pub commit: Commit,
    pub entries: Vec<Entry>,
    message: Vec<u8>,
}

impl Listing {
    /// `named` is the file that the version names, which is listed first even if it is unchanged.
    pub fn of(
        repository: Repository,
        commit: Commit,
        named: Option<&str>,
    ) -> Result<Listing, Unread> {
        let mut entries = entries(&repository, &commit)?;
        let message = message(&repository, &commit)?;
        if let Some(path) = named {
            match entries.iter().position(|entry| *entry.header.path == *path) {
                Some(at) => entries[..=at].rotate_right(1),
                None => {
                    let blob = repository.file(&commit.id, path)?;
                    let header = Header { path: path.into(), ..Header::default() };
                    let blobs = Pair::from_fn(|_| Some(blob.clone()));
                    entries.insert(0, Entry { header, blobs });
                }
            }
        }
        Ok(Listing { repository: repository.into(), commit, entries, message })
    }

    /// A file that is not wanted is left [pending](Withheld::Pending).
    pub fn read(&self, is_wanted: &dyn Fn(&str) -> bool) -> Change {
        let repository = self.repository.lock().unwrap_or_else(PoisonError::into_inner);
        let mut total = 0;
        let mut blob = |id: &ObjectId| {
            if total > LARGEST_CHANGE {
                return Err(Withheld::Unreadable(over_the_limit(
                    "the whole change",
                    LARGEST_CHANGE,
                )));
            }
            let bytes = repository.bytes(id).map_err(Withheld::Unreadable)?;
            total += bytes.len();
            Ok(bytes)
        };
        let file = |entry: &Entry| match is_wanted(&entry.header.path) {
            true => entry.file(&mut blob),
            false => entry.file(|_| Err(Withheld::Pending)),
        };
        let files = self.entries.iter().map(file).collect();
        Change::of_commit(self.commit.clone(), files, &self.message)
    }
}

fn entries(repository: &Repository, commit: &Commit) -> Result<Vec<Entry>, Unread> {
    let root = |id| repository.commit(id).map(|it| it.tree_id());
    let base = commit.base.id();
    let roots = Pair { old: base.map(root).transpose()?, new: Some(root(&commit.id)?) };
    let mut entries = repository.differing(roots)?;
    if let Some(base) = base {
        renames::pair_up(&mut entries, repository.0.path(), Pair { old: base, new: &commit.id });
    }
    Ok(entries)
}

/// Of each commit since the base, oldest first. Ids and dates are left out: a rebase changes them.
fn message(repository: &Repository, commit: &Commit) -> Result<Vec<u8>, Unread> {
    let mut since = repository.0.revwalk()?;
    since.set_sorting(Sort::REVERSE)?;
    since.push(oid_of(&commit.id)?)?;
    if let Some(base) = commit.base.id() {
        since.hide(oid_of(base)?)?;
    }
    let mut messages = Vec::new();
    for id in since {
        let commit = repository.0.find_commit(id?)?;
        let author = commit.author();
        let words = commit.message_raw_bytes();
        messages.push(
            [words, b"\nAuthor: ", author.name_bytes(), b" <", author.email_bytes(), b">\n"]
                .concat(),
        );
    }
    Ok(messages.join(&b'\n'))
}
