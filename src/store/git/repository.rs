//! Running git in a clone. Only plumbing is run, which starts no hook, filter or diff driver, and
//! git is forbidden to fetch.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use crate::change::ObjectId;
use crate::room::Unread;

pub const LARGEST_FILE: usize = 4 << 20;
const LARGEST_OUTPUT: u64 = 64 << 20;

pub struct Repository {
    folder: PathBuf,
    /// One process gives every object, since starting one takes longer than reading a file.
    objects: Option<Objects>,
}

struct Objects {
    child: Child,
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
}

pub struct Object {
    pub id: ObjectId,
    pub kind: String,
    /// `None` if there are more than [`LARGEST_FILE`].
    pub bytes: Option<Vec<u8>>,
}

fn could_not_run(error: io::Error) -> Unread {
    Unread::Unavailable(format!("git could not be run: {error}"))
}

fn git(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = crate::child::command("git");
    command.arg("-C").arg(folder);
    command.args(["--no-replace-objects", "--literal-pathspecs", "-c", "core.fsmonitor="]);
    command.args(arguments);
    // A partial clone would fetch what it lacks. The second of these stops a git too old for the first.
    command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "none").env_remove("GIT_DIR");
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    command
}

/// What git prints, or `None` if it fails.
pub fn output(folder: &Path, arguments: &[&str]) -> Result<Option<Vec<u8>>, Unread> {
    let mut child = git(folder, arguments).spawn().map_err(could_not_run)?;
    let mut printed = Vec::new();
    if let Some(stdout) = child.stdout.take() {
        stdout.take(LARGEST_OUTPUT + 1).read_to_end(&mut printed).map_err(could_not_run)?;
    }
    let status = child.wait().map_err(could_not_run)?;
    if printed.len() as u64 > LARGEST_OUTPUT {
        let limit = LARGEST_OUTPUT >> 20;
        return Err(Unread::Unavailable(format!("git's answer is over the limit of {limit} MiB")));
    }
    Ok(status.success().then_some(printed))
}

/// The object that git prints the id of, if it does.
pub fn output_id(folder: &Path, arguments: &[&str]) -> Result<Option<ObjectId>, Unread> {
    let printed = output(folder, arguments)?.unwrap_or_default();
    Ok(ObjectId::parse(String::from_utf8_lossy(&printed).trim()))
}

impl Repository {
    pub fn at(folder: &Path) -> Repository {
        Repository { folder: folder.to_owned(), objects: None }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// `None` if the clone does not have it, or if this is no clone.
    pub fn object(&mut self, name: &str) -> Result<Option<Object>, Unread> {
        let mut objects = match self.objects.take() {
            Some(objects) => objects,
            None => Objects::start(&self.folder).map_err(could_not_run)?,
        };
        let Ok(object) = objects.read(name) else { return Ok(None) };
        // It is quicker to start another process than to read past a very large object.
        if object.as_ref().is_none_or(|object| object.bytes.is_some()) {
            self.objects = Some(objects);
        }
        Ok(object)
    }
}

impl Objects {
    fn start(folder: &Path) -> io::Result<Objects> {
        let mut child = git(folder, &["cat-file", "--batch"]).stdin(Stdio::piped()).spawn()?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (requests, answers) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Objects { child, requests, answers: BufReader::new(answers) })
    }

    fn read(&mut self, name: &str) -> io::Result<Option<Object>> {
        self.requests.write_all(format!("{name}\n").as_bytes())?;
        let mut header = String::new();
        if self.answers.read_line(&mut header)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let [id, kind, size] = header.split_whitespace().collect::<Vec<_>>()[..] else {
            return Ok(None);
        };
        let (Some(id), Ok(size)) = (ObjectId::parse(id), size.parse::<usize>()) else {
            return Ok(None);
        };
        let mut object = Object { id, kind: kind.to_owned(), bytes: None };
        if size <= LARGEST_FILE {
            let mut bytes = vec![0; size + 1];
            self.answers.read_exact(&mut bytes)?;
            bytes.pop();
            object.bytes = Some(bytes);
        }
        Ok(Some(object))
    }
}

impl Drop for Objects {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
