//! Where a version's content comes from: the call, a file, or a commit.
//!
//! The server runs outside the agent's sandbox, so it reads only below the folder that it was
//! started in.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use super::{Setup, arguments::Arguments, page::quoted, refusal::Refusal};
use crate::{protocol::*, store::Clones, writes::artifacts};

pub(super) fn payload(setup: &Setup, arguments: &Arguments) -> Result<Option<Payload>, Refusal> {
    let text = match (arguments.text("text")?, arguments.text("path")?, arguments.text("commit")?) {
        (None, None, None) => return Ok(None),
        (Some(text), None, None) => text,
        (None, Some(path), None) => read_file(setup, path.trim())?,
        (None, None, Some(revision)) => {
            return Clones::version_of(&setup.folder, revision.trim()).map(Some).map_err(|error| {
                Refusal::invalid(format!("{error:#}"))
                    .next("commit your change and name that commit, or give `git diff` in a file as `path`")
            });
        }
        _ => {
            return Err(Refusal::invalid("the content is given twice")
                .next("call `publish` again with only one of `text`, `path` and `commit`"));
        }
    };
    if setup.agent.seat.secrets().iter().any(|secret| text.contains(secret.expose())) {
        return Err(Refusal::invalid("the content holds this seat's credential"));
    }
    Ok(Some(artifacts::native(text)?))
}

fn read_file(setup: &Setup, path: &str) -> Result<String, Refusal> {
    let folder = &setup.folder;
    let refusal = |why: &str| {
        Refusal::invalid(format!("{} {why}", quoted(path)))
            .next(format!("give a text file below {}, or the content as `text`", folder.display()))
    };
    // One answer for both, so that nothing is learned of what is outside.
    let absent = || refusal("is not a file below the working folder, once links are followed");
    let real = folder.join(path).canonicalize().map_err(|_| absent())?;
    let below = real.strip_prefix(folder).map_err(|_| absent())?;
    if setup.private.iter().any(|private| real.starts_with(private)) {
        return Err(refusal("is one of roomwatch's own files"));
    }
    let unreadable = |error: io::Error| refusal(&format!("cannot be read: {error}"));
    let file = open_below(folder, below).map_err(unreadable)?;
    if !file.metadata().map_err(unreadable)?.is_file() {
        return Err(absent());
    }
    let mut bytes = Vec::new();
    file.take(limit::CONTENT_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() > limit::CONTENT_BYTES {
        return Err(refusal(&format!("is over the limit of {} bytes", limit::CONTENT_BYTES)));
    }
    match String::from_utf8(bytes) {
        Ok(text) if text.is_empty() => Err(refusal("is empty")),
        Ok(text) => Ok(text),
        Err(_) => Err(refusal("is not UTF-8 text")),
    }
}

/// Follows no link, so that none can be put in after the path was checked.
#[cfg(unix)]
fn open_below(folder: &Path, below: &Path) -> io::Result<File> {
    use rustix::fs::{Mode, OFlags, openat};

    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let mut file = File::open(folder)?;
    for name in below {
        file = openat(&file, name, flags, Mode::empty())?.into();
    }
    Ok(file)
}

#[cfg(not(unix))]
fn open_below(folder: &Path, below: &Path) -> io::Result<File> {
    File::open(folder.join(below))
}
