//! Reading what an external version names, from a clone that is already here.

mod base;
mod comparing;
mod delivering;
mod listing;
mod repository;

use std::path::{Path, PathBuf};

pub use self::comparing::{Against, Listings};
use self::repository::{LARGEST_FILE, Object, Repository, output, output_id};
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
        let (mut repository, commit, ()) = self.holder(reference, |_| ())?;
        let too_large = format!("{path} is over the limit of {} MiB", LARGEST_FILE >> 20);
        file_in(&mut repository, &commit.id, inside(path))?
            .bytes
            .ok_or(Unread::Unavailable(too_large))
    }

    /// The first clone that has a reference's commit, the commit, and what `also` found there meanwhile.
    fn holder<T: Send>(
        &self,
        reference: &ExternalReference,
        also: impl Fn(&Path) -> T + Sync,
    ) -> Result<(Repository, Object, T), Unread> {
        let ExternalReference { uri, provider_revision, .. } = reference;
        let no_hash = "the reference does not give a commit's full hash";
        let id =
            ObjectId::parse(provider_revision).ok_or(Unread::Unavailable(no_hash.to_owned()))?;
        let named = self.0.iter().filter(|(url, _)| repository(url) == repository(uri));
        let named: Vec<_> = named.map(|(_, folder)| super::in_home(folder)).collect();
        for folder in named.iter().map(PathBuf::as_path).chain([Path::new(".")]) {
            let mut repository = Repository::at(folder);
            let (object, found) = at_once(|| repository.object(id.as_str()), || also(folder));
            // In a clone with longer hashes, this one could be taken for the start of another.
            if let Some(commit) = object?.filter(|it| it.kind == "commit" && it.id == id) {
                return Ok((repository, commit, found));
            }
        }
        let named = named.first().map(PathBuf::as_path);
        Err(Unread::Unfetched(how_to_fetch(named, uri, id.as_str())?))
    }

    /// The commit that a branch, a tag or any other revision names in the clone at `folder`.
    pub fn commit_named(folder: &Path, revision: &str) -> anyhow::Result<ObjectId> {
        let failed = |unread: Unread| anyhow::anyhow!("{unread}");
        let commit = format!("{revision}^{{commit}}");
        let arguments = ["rev-parse", "--verify", "--quiet", "--end-of-options", &commit];
        match output_id(folder, &arguments).map_err(failed)? {
            Some(id) => Ok(id),
            None if is_clone(folder).map_err(failed)? => {
                anyhow::bail!("this clone has no commit called \"{revision}\"")
            }
            None => anyhow::bail!("this folder is not in a git clone, so run the command in one"),
        }
    }
}

/// Each run of git takes a few milliseconds, so those that do not depend on each other overlap.
fn at_once<A, B: Send>(first: impl FnOnce() -> A, second: impl FnOnce() -> B + Send) -> (A, B) {
    std::thread::scope(|scope| {
        let second = scope.spawn(second);
        (first(), second.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

fn is_clone(folder: &Path) -> Result<bool, Unread> {
    Ok(output(folder, &["rev-parse", "--git-dir"])?.is_some())
}

/// A path from the top of the repository.
fn inside(path: &str) -> &str {
    path.trim_start_matches("./").trim_start_matches('/')
}

fn file_in(repository: &mut Repository, commit: &ObjectId, path: &str) -> Result<Object, Unread> {
    let absent = Unread::Refuted(format!("commit {} has no file {path}", commit.short()));
    if path.contains('\0') || path.split('/').any(|part| matches!(part, "" | "." | "..")) {
        return Err(absent);
    }
    let not_downloaded = Unread::Unavailable(format!(
        "this partial clone has the commit, and has not downloaded {path}"
    ));
    let arguments = ["ls-tree", "-z", "--full-tree", commit.as_str(), "--", path];
    let listing = output(repository.folder(), &arguments)?.ok_or(not_downloaded.clone())?;
    let listing = String::from_utf8_lossy(&listing);
    let [_, "blob", blob] = listing.split([' ', '\t']).take(3).collect::<Vec<_>>()[..] else {
        return Err(absent);
    };
    repository.object(blob)?.ok_or(not_downloaded)
}

fn how_to_fetch(named: Option<&Path>, uri: &str, commit: &str) -> Result<String, Unread> {
    let folder = named.unwrap_or(Path::new("."));
    let place = folder.to_string_lossy();
    if !is_clone(folder)? {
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
