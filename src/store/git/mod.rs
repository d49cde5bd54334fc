//! Reading what an external version names, from a clone that is already here.

mod base;
mod comparing;
mod delivering;
mod listing;
mod renames;
mod repository;
mod trees;

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};

pub use self::comparing::{Against, Listings};
use self::repository::{Repository, id_of};
use crate::change::ObjectId;
use crate::protocol::{ExternalReference, Sha256, Version};
use crate::room::{KnownVersion, Unread};

const NO_CLONE: &str =
    "no clone is at hand: start roomwatch in one, or name one under [clones] in config.toml";

/// The clone that the configuration names for each repository's URL.
#[derive(Clone, Debug, Default)]
pub struct Clones(pub Vec<(String, PathBuf)>);

impl Version {
    /// The path of the file that it is, or else the name of its artifact.
    pub fn file_name<'a>(&'a self, artifact: &'a str) -> &'a str {
        self.external.as_ref().and_then(|external| external.path.as_deref()).unwrap_or(artifact)
    }
}

impl Clones {
    /// An external version with the file's text, if it is text, and the hash that its bytes really have.
    pub fn read(&self, known: &KnownVersion) -> KnownVersion {
        let Some(reference) = &known.version.external else { return known.clone() };
        let bytes = match self.file(reference) {
            Ok(bytes) => bytes,
            Err(unread) => return KnownVersion { unread: Some(unread), ..known.clone() },
        };
        let stated = &known.version.head.sha256;
        let hash = Sha256::of(&bytes);
        let computed =
            if hash.as_str().eq_ignore_ascii_case(stated.as_str()) { stated.clone() } else { hash };
        let version = Version {
            content: String::from_utf8(bytes).ok().map(Into::into),
            ..known.version.clone()
        };
        KnownVersion { version, computed: Some(computed), ..known.clone() }
    }

    fn file(&self, reference: &ExternalReference) -> Result<Vec<u8>, Unread> {
        let whole = "it names a whole commit and no one file; `roomwatch diff` prints its change";
        let path = reference.path.as_deref().ok_or(Unread::Unavailable(whole.to_owned()))?;
        let (repository, commit) = self.holder(reference)?;
        let blob = repository.file(&commit, inside(path))?;
        repository
            .bytes(&blob)
            .map_err(|why| Unread::Unavailable(format!("{path} is not shown: {why}")))
    }

    /// The first clone that has a reference's commit, and the commit.
    fn holder(&self, reference: &ExternalReference) -> Result<(Repository, ObjectId), Unread> {
        let ExternalReference { uri, provider_revision, .. } = reference;
        let no_hash = "the reference does not give a commit's full hash";
        let id =
            ObjectId::parse(provider_revision).ok_or(Unread::Unavailable(no_hash.to_owned()))?;
        let named = self.0.iter().filter(|(url, _)| repository(url) == repository(uri));
        let named: Vec<_> = named.map(|(_, folder)| super::in_home(folder)).collect();
        for folder in named.iter().map(PathBuf::as_path).chain([Path::new(".")]) {
            if let Ok(Some(repository)) = Repository::at(folder)
                && repository.has_commit(&id)
            {
                return Ok((repository, id));
            }
        }
        let named = named.first().map(PathBuf::as_path);
        Err(Unread::Unfetched(how_to_fetch(named, uri, id.as_str())?))
    }

    /// The commit that a branch, a tag or any other revision names in the clone at `folder`.
    pub fn commit_named(folder: &Path, revision: &str) -> anyhow::Result<ObjectId> {
        let repository = clone_at(folder)?;
        let commit = repository.0.revparse_single(revision).and_then(|it| it.peel_to_commit());
        let commit =
            commit.map_err(|_| anyhow!("this clone has no commit called \"{revision}\""))?;
        Ok(id_of(commit.id()))
    }
}

fn clone_at(folder: &Path) -> anyhow::Result<Repository> {
    let repository = Repository::at(folder).map_err(|unread| anyhow!("{unread}"))?;
    repository.context("this folder is not in a git clone, so run the command in one")
}

/// A path from the top of the repository.
fn inside(path: &str) -> &str {
    path.trim_start_matches("./").trim_start_matches('/')
}

fn how_to_fetch(named: Option<&Path>, uri: &str, commit: &str) -> Result<String, Unread> {
    let folder = named.unwrap_or(Path::new("."));
    let place = folder.to_string_lossy();
    if Repository::at(folder)?.is_none() {
        return Err(Unread::Unavailable(match named {
            Some(_) => {
                format!(
                    "{place}, which the configuration names for this repository, is not a clone"
                )
            }
            None => NO_CLONE.to_owned(),
        }));
    }
    // The user may paste this, so the room's URL must not be able to say anything else.
    let is_web = uri.starts_with("https://") && uri.bytes().all(|byte| byte.is_ascii_graphic());
    let words = ["git"].into_iter().chain(named.into_iter().flat_map(|_| ["-C", &place]));
    let command =
        shlex::try_join(words.chain(["fetch", if is_web { uri } else { "origin" }, commit]));
    Ok(command.unwrap_or_default())
}

/// A repository's URL without what does not tell one from another.
fn repository(url: &str) -> String {
    let url = url.trim().to_lowercase();
    let place = url.split_once("://").map_or(url.as_str(), |(_, place)| place);
    let place = place
        .split_once('@')
        .filter(|(user, _)| !user.contains('/'))
        .map_or(place, |(_, place)| place);
    place.trim_end_matches('/').trim_end_matches(".git").replacen(':', "/", 1)
}
