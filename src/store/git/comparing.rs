//! A version's change beside an earlier version's, from wherever each is held.

use std::collections::{HashMap, HashSet};

use super::listing::Listing;
use super::{Clones, inside};
use crate::change::{Change, Commit, CommitBase, Compared, MOST_FILES};
use crate::room::{KnownVersion, Unread};

/// What a version is compared with.
#[derive(Clone, Copy)]
pub enum Against<'a> {
    /// A patch has its own. A commit's is where it leaves the default branch, or else its parent.
    ItsBase,
    Parent,
    Earlier(&'a KnownVersion),
}

enum Listed {
    Text(Change),
    Commit(Box<Listing>),
}

/// Two changes whose files are known, and have yet to be read.
pub struct Listings {
    now: Listed,
    earlier: Option<Listed>,
    /// Why the earlier version is left out, though it was asked for.
    trouble: Option<String>,
}

impl Clones {
    /// All that a version holds: a document, the files of a patch, or those that a commit changes.
    pub fn change(&self, known: &KnownVersion) -> Result<Change, Unread> {
        Ok(self.list(known, Against::ItsBase)?.whole().change)
    }

    /// The same, with what changed since an earlier version, if that can be told.
    pub fn compared(
        &self,
        known: &KnownVersion,
        earlier: Option<&KnownVersion>,
    ) -> Result<Compared, Unread> {
        Ok(self.list(known, earlier.map_or(Against::ItsBase, Against::Earlier))?.whole())
    }

    pub fn list(&self, known: &KnownVersion, against: Against) -> Result<Listings, Unread> {
        let Against::Earlier(earlier) = against else {
            let parent_only = matches!(against, Against::Parent);
            let now = self.listed(known, |fork| fork.filter(|_| !parent_only))?;
            return Ok(Listings { now, earlier: None, trouble: None });
        };
        let number = earlier.version.head.ordinal;
        let mut now = self.listed(known, |fork| fork)?;
        let alone = |now, why: String| Ok(Listings { now, earlier: None, trouble: Some(why) });
        let earlier = match self.listed(earlier, |fork| fork) {
            Ok(earlier) => earlier,
            Err(unread) => return alone(now, format!("v{number} cannot be read: {unread}")),
        };
        match (now.base(), earlier.base()) {
            (Some(CommitBase::Branch(..)), Some(CommitBase::Branch(..))) => {}
            (Some(CommitBase::Branch(name, _)), Some(_)) => {
                let why = format!("v{number} is already part of {name}");
                return alone(now, why);
            }
            // With no branch to go by, nothing can be put down to a rebase.
            (Some(_), Some(base)) => {
                let shared = CommitBase::Shared(base.clone().into());
                now = self.listed(known, |_| Some(shared))?;
            }
            _ => {}
        }
        Ok(Listings { now, earlier: Some(earlier), trouble: None })
    }

    /// `choose` is given where a commit leaves the default branch. With no choice, the base is its parent.
    fn listed(
        &self,
        known: &KnownVersion,
        choose: impl FnOnce(Option<CommitBase>) -> Option<CommitBase>,
    ) -> Result<Listed, Unread> {
        let Some(reference) = &known.version.external else {
            let missing = Unread::Refuted("the host sent no content".to_owned());
            return Ok(Listed::Text(Change::of_text(
                known.version.content.clone().ok_or(missing)?,
            )));
        };
        let (repository, id) = self.holder(reference)?;
        let fork = repository.fork(&id)?;
        let base = match choose(fork.clone()) {
            Some(base) => base,
            None => {
                let parent = repository.parent(&id)?;
                // A branch of one commit is whole either way.
                fork.filter(|fork| fork.id() == parent.id()).unwrap_or(parent)
            }
        };
        let named = reference.path.as_deref().map(inside);
        let listing = Listing::of(repository, Commit { id, base }, named)?;
        Ok(Listed::Commit(listing.into()))
    }
}

/// In words that can follow a colon.
impl std::fmt::Display for Unread {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Unread::Unfetched(command) => {
                write!(f, "the clone lacks its commit, which `{command}` brings")
            }
            Unread::Unavailable(why) | Unread::Refuted(why) => f.write_str(why),
        }
    }
}

impl Listed {
    fn listing(&self) -> Option<&Listing> {
        if let Listed::Commit(listing) = self { Some(listing) } else { None }
    }

    fn base(&self) -> Option<&CommitBase> {
        Some(&self.listing()?.commit.base)
    }

    fn read(&self, is_wanted: &dyn Fn(&str) -> bool) -> Change {
        match self {
            Listed::Text(change) => change.clone(),
            Listed::Commit(listing) => listing.read(is_wanted),
        }
    }
}

impl Listings {
    pub fn whole(&self) -> Compared {
        self.read(&|_| true)
    }

    /// Only the first file is read; or, against an earlier version, those that may differ from it.
    pub fn first_screen(&self) -> Compared {
        let entries = self.now.listing().map(|it| &it.entries[..]).unwrap_or_default();
        if entries.len() > MOST_FILES {
            return self.read(&|_| false);
        }
        let Some(earlier) = self.earlier.as_ref().and_then(Listed::listing) else {
            return self.read(&|path| entries.first().is_some_and(|it| *it.header.path == *path));
        };
        let blobs: HashMap<_, _> =
            earlier.entries.iter().map(|it| (&it.header.path, &it.blobs)).collect();
        let same = entries.iter().filter(|it| blobs.get(&it.header.path) == Some(&&it.blobs));
        let same: HashSet<&str> = same.map(|it| &*it.header.path).collect();
        self.read(&|path| !same.contains(path))
    }

    pub fn read(&self, is_wanted: &dyn Fn(&str) -> bool) -> Compared {
        let change = self.now.read(is_wanted);
        match &self.earlier {
            Some(earlier) => Compared::of(change, &earlier.read(is_wanted)),
            None => Compared { trouble: self.trouble.clone(), ..Compared::alone(change) },
        }
    }
}
