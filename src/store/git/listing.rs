//! The files that a commit changes. They are listed first, and read as far as they are wanted.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use super::repository::{LARGEST_FILE, Repository, output};
use crate::change::*;
use crate::diff::{Pair, Side};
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
        mut repository: Repository,
        commit: Commit,
        named: Option<&str>,
    ) -> Result<Listing, Unread> {
        let folder = repository.folder();
        let (entries, message) =
            super::at_once(|| entries(folder, &commit), || message(folder, &commit));
        let mut entries = entries?;
        if let Some(path) = named {
            match entries.iter().position(|entry| *entry.header.path == *path) {
                Some(at) => entries[..=at].rotate_right(1),
                None => {
                    let blob = super::file_in(&mut repository, &commit.id, path)?.id;
                    let header = Header { path: path.into(), ..Header::default() };
                    let blobs = Pair::from_fn(|_| Some(blob.clone()));
                    entries.insert(0, Entry { header, blobs });
                }
            }
        }
        Ok(Listing { repository: repository.into(), commit, entries, message: message? })
    }

    /// A file that is not wanted is left [pending](Withheld::Pending).
    pub fn read(&self, is_wanted: &dyn Fn(&str) -> bool) -> Change {
        let mut repository = self.repository.lock().unwrap_or_else(PoisonError::into_inner);
        let mut total = 0;
        let mut blob = |id: &ObjectId| {
            let over = |what: &str, limit: usize| {
                Withheld::Unreadable(format!("{what} is over the limit of {} MiB", limit >> 20))
            };
            if total > LARGEST_CHANGE {
                return Err(over("the whole change", LARGEST_CHANGE));
            }
            let object = repository.object(id.as_str()).ok().flatten();
            let object = object.ok_or(Withheld::Unreadable("the clone lacks it".to_owned()))?;
            let bytes = object.bytes.ok_or_else(|| over("it", LARGEST_FILE))?;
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

fn entries(folder: &Path, commit: &Commit) -> Result<Vec<Entry>, Unread> {
    // Renames are found by content, which a partial clone may not have.
    for renames in ["--find-renames", "--no-renames"] {
        let mut arguments = vec!["diff-tree", "-r", "-z", "--raw", renames];
        arguments.extend(["--no-abbrev", "--ignore-submodules=none"]);
        arguments.push(commit.base.id().map_or(empty_tree(&commit.id), ObjectId::as_str));
        arguments.extend([commit.id.as_str(), "--"]);
        if let Some(entries) = output(folder, &arguments)?.and_then(|raw| parse(&raw)) {
            return Ok(entries);
        }
    }
    let id = commit.id.short();
    Err(Unread::Unavailable(format!("git cannot list the files of commit {id} in this clone")))
}

/// Every repository has this tree, under the one hash or the other.
fn empty_tree(like: &ObjectId) -> &'static str {
    match like.as_str().len() {
        40 => "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
        _ => "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321",
    }
}

/// Git's raw form: `:old-mode new-mode old-id new-id status`, and then one path or two.
fn parse(raw: &[u8]) -> Option<Vec<Entry>> {
    let mut fields = raw.split(|&byte| byte == 0).filter(|it| !it.is_empty()).map(spelt_out);
    let mut entries = Vec::new();
    while let Some(line) = fields.next() {
        let words: Vec<_> = line.strip_prefix(':')?.split(' ').collect();
        let [old_mode, new_mode, old_id, new_id, status] = words[..] else { return None };
        let status = match status.chars().next()? {
            'A' => Status::Added,
            'D' => Status::Deleted,
            'R' => Status::Renamed,
            _ => Status::Edited,
        };
        let old_path = if status == Status::Renamed { fields.next().map(Arc::from) } else { None };
        let exists = Pair { old: status != Status::Added, new: status != Status::Deleted };
        let mode = |side: Side| Mode::parse(Pair { old: old_mode, new: new_mode }[side]);
        let blob = |side: Side| ObjectId::parse(Pair { old: old_id, new: new_id }[side]);
        let modes = Pair::from_fn(|side| mode(side).filter(|_| exists[side]));
        let blobs = Pair::from_fn(|side| blob(side).filter(|_| exists[side]));
        let header = Header { path: fields.next()?.into(), old_path, status, modes };
        entries.push(Entry { header, blobs });
    }
    Some(entries)
}

/// Of each commit since the base, oldest first. Ids and dates are left out: a rebase changes them.
fn message(folder: &Path, commit: &Commit) -> Result<Vec<u8>, Unread> {
    let not_base = commit.base.id().map(|base| format!("^{}", base.as_str()));
    let mut arguments = vec!["rev-list", "--reverse", "--format=%B%nAuthor: %an <%ae>%n%x00"];
    arguments.push(commit.id.as_str());
    arguments.extend(not_base.as_deref());
    arguments.push("--");
    let id = commit.id.short();
    let printed = output(folder, &arguments)?
        .ok_or(Unread::Unavailable(format!("git cannot read the message of commit {id}")))?;
    let mut messages = Vec::new();
    for record in printed.split(|&byte| byte == 0) {
        // Each starts with a line that gives its id.
        let after_id = record.trim_ascii_start().splitn(2, |&byte| byte == b'\n').nth(1);
        messages.extend(after_id);
    }
    Ok(messages.join(&b"\n"[..]))
}
