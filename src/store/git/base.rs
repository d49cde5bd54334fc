//! Choosing what a commit is compared with.

use git2::Oid;

use super::repository::{Repository, id_of, if_found, oid_of};
use crate::change::{CommitBase, ObjectId};
use crate::room::Unread;

const REMOTE: &str = "refs/remotes/origin/";
const LOCAL: &str = "refs/heads/";
/// For a clone that does not say which branch is the default.
const USUAL_NAMES: [&str; 3] = ["main", "master", "trunk"];

impl Repository {
    /// Where a commit leaves the default branch. One that is on the local branch may still leave
    /// the remote's.
    pub fn fork(&self, commit: &ObjectId) -> Result<Option<CommitBase>, Unread> {
        let Some((name, tips)) = self.default_branch() else { return Ok(None) };
        let commit = oid_of(commit)?;
        for count in (1..=tips.len()).rev() {
            let fork = if_found(self.0.merge_base_many(&[&[commit], &tips[..count]].concat()))?;
            if let Some(fork) = fork.filter(|fork| *fork != commit) {
                let remote = if count < tips.len() { "origin/" } else { "" };
                return Ok(Some(CommitBase::Branch(format!("{remote}{name}"), id_of(fork))));
            }
        }
        Ok(None)
    }

    /// Its name, and the remote's tip and then the local one, as far as they exist.
    fn default_branch(&self) -> Option<(String, Vec<Oid>)> {
        let head = self.0.find_reference(&format!("{REMOTE}HEAD")).ok();
        let stated = head.as_ref().and_then(|it| it.symbolic_target().ok()??.strip_prefix(REMOTE));
        stated.into_iter().chain(USUAL_NAMES).find_map(|name| {
            let tip = |place| self.0.refname_to_id(&format!("{place}{name}")).ok();
            let tips: Vec<_> = [REMOTE, LOCAL].into_iter().filter_map(tip).collect();
            (!tips.is_empty()).then(|| (name.to_owned(), tips))
        })
    }

    /// The first parent, which a shallow clone may lack.
    pub fn parent(&self, commit: &ObjectId) -> Result<CommitBase, Unread> {
        let parent = self.commit(commit)?.parent(0).ok();
        Ok(parent.map_or(CommitBase::Nothing, |it| CommitBase::Parent(id_of(it.id()))))
    }
}
