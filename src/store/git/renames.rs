//! Which deleted file became which new one. That is a judgement of likeness, so git itself is asked,
//! and the desk agrees with `git diff`. Where git cannot say, both files are shown whole.

use std::collections::HashMap;
use std::path::Path;
use std::process::Stdio;
use std::sync::Arc;

use crate::change::{Entry, ObjectId, Status, spelt_out};
use crate::diff::Pair;

pub fn pair_up(entries: &mut Vec<Entry>, git_folder: &Path, commits: Pair<&ObjectId>) {
    let has = |status| entries.iter().any(|entry| entry.header.status == status);
    if !has(Status::Added) || !has(Status::Deleted) {
        return;
    }
    let origins = origins(git_folder, commits).unwrap_or_default();
    let is_deleted = |entry: &&Entry| entry.header.status == Status::Deleted;
    let by_path = |entry: &Entry| (entry.header.path.clone(), entry.clone());
    let mut deleted: HashMap<Arc<str>, _> =
        entries.iter().filter(is_deleted).map(by_path).collect();
    for entry in entries.iter_mut().filter(|entry| entry.header.status == Status::Added) {
        let origin = origins.get(&*entry.header.path);
        let Some(old) = origin.and_then(|path| deleted.remove(path.as_str())) else { continue };
        entry.header.status = Status::Renamed;
        entry.header.old_path = Some(old.header.path);
        entry.header.modes.old = old.header.modes.old;
        entry.blobs.old = old.blobs.old;
    }
    entries.retain(|entry| !is_deleted(&entry) || deleted.contains_key(&entry.header.path));
}

/// The old path of each new one. This command is plumbing, which starts no hook, filter or driver.
fn origins(git_folder: &Path, commits: Pair<&ObjectId>) -> Option<HashMap<String, String>> {
    let mut git = crate::child::command("git");
    git.env("GIT_DIR", git_folder).args(["--no-replace-objects", "-c", "core.fsmonitor="]);
    git.args(["diff-tree", "-r", "-z", "--name-status", "--find-renames", "--diff-filter=R"]);
    git.args([commits.old.as_str(), commits.new.as_str(), "--"]);
    // A partial clone would fetch what it lacks. The second of these stops a git too old for the first.
    git.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "none");
    let output = git.stdin(Stdio::null()).output().ok().filter(|it| it.status.success())?;
    let fields: Vec<_> = output.stdout.split(|&byte| byte == 0).collect();
    let (renames, _) = fields.as_chunks();
    Some(renames.iter().map(|[_status, old, new]| (spelt_out(new), spelt_out(old))).collect())
}
