//! Reading the file that an external version names, from a clone that is already here.
//!
//! Only plumbing is run, which starts no hook or filter, and git is forbidden to fetch.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use crate::protocol::{ExternalReference, Sha256, Version};
use crate::room::{KnownVersion, Unread};

const LARGEST_FILE: u64 = 4 << 20;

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
        let (stated, hash) = (&known.version.head.sha256, Sha256::of(&bytes));
        let computed =
            if hash.as_str().eq_ignore_ascii_case(stated.as_str()) { stated.clone() } else { hash };
        let version = Version {
            content: String::from_utf8(bytes).ok().map(Into::into),
            ..known.version.clone()
        };
        KnownVersion { version, computed: Some(computed), ..known.clone() }
    }

    fn file(&self, reference: &ExternalReference) -> Result<Vec<u8>, Unread> {
        let ExternalReference { uri, provider_revision: commit, path, .. } = reference;
        let unavailable = |why: &str| Unread::Unavailable(why.to_owned());
        if !matches!(commit.len(), 40 | 64) || !commit.bytes().all(|byte| byte.is_ascii_hexdigit())
        {
            return Err(unavailable("the reference does not give a commit's full hash"));
        }
        let path = path.as_deref().ok_or_else(|| unavailable("the reference names no file"))?;
        let named = self.0.iter().filter(|(url, _)| repository(url) == repository(uri));
        let named: Vec<_> = named.map(|(_, folder)| super::in_home(folder)).collect();
        for folder in named.iter().map(PathBuf::as_path).chain([Path::new(".")]) {
            if git(folder, &["cat-file", "-t", commit])?.is_some_and(|kind| kind == b"commit\n") {
                return file_at(folder, commit, path);
            }
        }
        Err(Unread::Unfetched(how_to_fetch(named.first().map(PathBuf::as_path), uri, commit)?))
    }
}

fn file_at(folder: &Path, commit: &str, path: &str) -> Result<Vec<u8>, Unread> {
    let inside = path.trim_start_matches("./").trim_start_matches('/');
    let is_plain =
        !inside.contains('\0') && inside.split('/').all(|part| !matches!(part, "" | "." | ".."));
    let listing = match is_plain {
        true => git(folder, &["ls-tree", "-z", "--full-tree", commit, "--", inside])?,
        false => Some(Vec::new()),
    };
    let not_downloaded = || {
        Unread::Unavailable(format!(
            "this partial clone has the commit, and has not downloaded {path}"
        ))
    };
    let listing = String::from_utf8_lossy(&listing.ok_or_else(not_downloaded)?).into_owned();
    let [_, "blob", blob] = listing.split([' ', '\t']).take(3).collect::<Vec<_>>()[..] else {
        return Err(Unread::Refuted(format!("commit {} has no file {path}", &commit[..8])));
    };
    match git(folder, &["cat-file", "blob", blob])?.ok_or_else(not_downloaded)? {
        bytes if bytes.len() as u64 > LARGEST_FILE => Err(Unread::Unavailable(format!(
            "{path} is over the limit of {} MiB",
            LARGEST_FILE >> 20
        ))),
        bytes => Ok(bytes),
    }
}

fn how_to_fetch(named: Option<&Path>, uri: &str, commit: &str) -> Result<String, Unread> {
    let folder = named.unwrap_or(Path::new("."));
    let place = folder.to_string_lossy();
    if git(folder, &["rev-parse", "--git-dir"])?.is_none() {
        return Err(Unread::Unavailable(match named {
            Some(_) => format!("{place}, which the configuration names for this repository, is not a clone"),
            None => "no clone is at hand: start roomwatch in one, or name one under [clones] in config.toml".to_owned(), }));
    }
    // The user may paste this, so the room's URL must not be able to say anything else.
    let is_web = uri.starts_with("https://") && uri.bytes().all(|byte| byte.is_ascii_graphic());
    let words = ["git"].into_iter().chain(named.into_iter().flat_map(|_| ["-C", &place]));
    let command =
        shlex::try_join(words.chain(["fetch", if is_web { uri } else { "origin" }, commit]));
    Ok(command.unwrap_or_default())
}

/// What git prints, up to one byte over the limit, or `None` if it fails.
fn git(folder: &Path, arguments: &[&str]) -> Result<Option<Vec<u8>>, Unread> {
    let mut command = crate::child::command("git");
    command
        .arg("-C")
        .arg(folder)
        .args(["--no-replace-objects", "--literal-pathspecs"])
        .args(arguments);
    // A partial clone would fetch what it lacks. The second of these stops a git too old for the first.
    command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "none").env_remove("GIT_DIR");
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut run = || {
        let (mut child, mut output) = (command.spawn()?, Vec::new());
        child
            .stdout
            .take()
            .map(|stdout| stdout.take(LARGEST_FILE + 1).read_to_end(&mut output))
            .transpose()?;
        let is_whole = child.wait()?.success();
        std::io::Result::Ok((is_whole || output.len() as u64 > LARGEST_FILE).then_some(output))
    };
    run().map_err(|error| Unread::Unavailable(format!("git could not be run: {error}")))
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
