//! A clone, read in this process. No hook, filter or diff driver is started, and nothing is fetched.

use std::path::Path;

use git2::{ErrorCode, ObjectFormat, ObjectType, Oid, RepositoryOpenFlags};

use crate::change::ObjectId;
use crate::room::Unread;

const LARGEST_FILE: usize = 4 << 20;

pub struct Repository(pub git2::Repository);

impl From<git2::Error> for Unread {
    fn from(error: git2::Error) -> Unread {
        Unread::Unavailable(format!("the clone cannot be read: {}", error.message()))
    }
}

pub fn id_of(oid: Oid) -> ObjectId {
    ObjectId::of(oid.as_bytes())
}

pub fn oid_of(id: &ObjectId) -> Result<Oid, git2::Error> {
    let is_long = id.as_str().len() == 64;
    Oid::from_str_ext(id.as_str(), if is_long { ObjectFormat::Sha256 } else { ObjectFormat::Sha1 })
}

/// Takes what is not there for `None`, and keeps every other failure.
pub fn if_found<T>(result: Result<T, git2::Error>) -> Result<Option<T>, git2::Error> {
    match result {
        Err(error) if error.code() == ErrorCode::NotFound => Ok(None),
        result => result.map(Some),
    }
}

impl Repository {
    /// The clone that a folder is in, if it is in one.
    pub fn at(folder: &Path) -> Result<Option<Repository>, Unread> {
        let no_ceilings: [&Path; 0] = [];
        let opened = git2::Repository::open_ext(folder, RepositoryOpenFlags::empty(), no_ceilings);
        Ok(if_found(opened)?.map(Repository))
    }

    pub fn has_commit(&self, id: &ObjectId) -> bool {
        oid_of(id).and_then(|oid| self.0.find_commit(oid)).is_ok()
    }

    pub fn commit(&self, id: &ObjectId) -> Result<git2::Commit<'_>, git2::Error> {
        self.0.find_commit(oid_of(id)?)
    }

    /// The exact bytes of a blob or a commit, or why they are not to be had.
    pub fn bytes(&self, id: &ObjectId) -> Result<Vec<u8>, String> {
        let lacking = |_| {
            "the clone lacks it; in a partial clone, `git diff` of this change downloads it"
                .to_owned()
        };
        let objects = self.0.odb().map_err(lacking)?;
        let oid = oid_of(id).map_err(lacking)?;
        if objects.read_header(oid).map_err(lacking)?.0 > LARGEST_FILE {
            return Err(over_the_limit("it", LARGEST_FILE));
        }
        Ok(objects.read(oid).map_err(lacking)?.data().to_vec())
    }

    /// The blob at a path of a commit.
    pub fn file(&self, commit: &ObjectId, path: &str) -> Result<ObjectId, Unread> {
        let absent = || Unread::Refuted(format!("commit {} has no file {path}", commit.short()));
        let mut found = (self.commit(commit)?.tree_id(), Some(ObjectType::Tree));
        for name in path.split('/') {
            let (folder, Some(ObjectType::Tree)) = found else { return Err(absent()) };
            let tree = self.0.find_tree(folder)?;
            let entry = tree.get_name(name).ok_or_else(absent)?;
            found = (entry.id(), entry.kind());
        }
        let (blob, Some(ObjectType::Blob)) = found else { return Err(absent()) };
        Ok(id_of(blob))
    }
}

pub fn over_the_limit(what: &str, bytes: usize) -> String {
    format!("{what} is over the limit of {} MiB", bytes >> 20)
}
