//! Choosing what a commit is compared with.

use std::path::Path;

use super::repository::{Object, Repository, output, output_id};
use crate::change::{CommitBase, ObjectId};
use crate::room::Unread;

const REMOTE: &str = "refs/remotes/origin/";
const LOCAL: &str = "refs/heads/";
/// For a clone that does not say which branch is the default.
const USUAL_NAMES: [&str; 3] = ["main", "master", "trunk"];

pub struct DefaultBranch {
    name: String,
    /// The remote's and then the local one, as far as they exist.
    tips: Vec<String>,
}

impl DefaultBranch {
    pub fn of(folder: &Path) -> Result<Option<DefaultBranch>, Unread> {
        let head = format!("{REMOTE}HEAD");
        let mut patterns = vec![head.clone(), LOCAL.to_owned()];
        patterns.extend(USUAL_NAMES.map(|name| format!("{REMOTE}{name}")));
        let mut arguments = vec!["for-each-ref", "--format=%(refname) %(symref)"];
        arguments.extend(patterns.iter().map(String::as_str));
        let listing = output(folder, &arguments)?.unwrap_or_default();
        let listing = String::from_utf8_lossy(&listing);
        let refs: Vec<_> = listing.lines().filter_map(|line| line.split_once(' ')).collect();

        let exists = |tip: &String| refs.iter().any(|(name, target)| name == tip || target == tip);
        let stated = refs.iter().find(|it| it.0 == head).and_then(|it| it.1.strip_prefix(REMOTE));
        let branch = |name: &str| {
            let tips = [REMOTE, LOCAL].map(|place| format!("{place}{name}"));
            DefaultBranch { name: name.to_owned(), tips: tips.into_iter().filter(exists).collect() }
        };
        Ok(stated.into_iter().chain(USUAL_NAMES).map(branch).find(|it| !it.tips.is_empty()))
    }

    /// Where a commit leaves it. One that is on the local branch may still leave the remote's.
    pub fn fork(&self, folder: &Path, commit: &ObjectId) -> Result<Option<CommitBase>, Unread> {
        for count in (1..=self.tips.len()).rev() {
            let mut arguments = vec!["merge-base", commit.as_str()];
            arguments.extend(self.tips[..count].iter().map(String::as_str));
            if let Some(fork) = output_id(folder, &arguments)?.filter(|fork| fork != commit) {
                let remote = if count < self.tips.len() { "origin/" } else { "" };
                return Ok(Some(CommitBase::Branch(format!("{remote}{}", self.name), fork)));
            }
        }
        Ok(None)
    }
}

/// The first parent, which a shallow clone may lack.
pub fn parent(repository: &mut Repository, commit: &Object) -> Result<CommitBase, Unread> {
    let text = String::from_utf8_lossy(commit.bytes.as_deref().unwrap_or_default());
    let named = text.lines().nth(1).and_then(|line| line.strip_prefix("parent "));
    let Some(id) = named.and_then(ObjectId::parse) else { return Ok(CommitBase::Nothing) };
    Ok(repository.object(id.as_str())?.map_or(CommitBase::Nothing, |it| CommitBase::Parent(it.id)))
}
