//! Private, versioned JSON files that are replaced whole or not at all.

use std::{
    fs,
    io::{self, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, bail};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

/// That of every file whose format has never changed.
const FORMAT: u32 = 1;
const FILE_LIMIT: usize = 16 << 20;

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    format: u32,
    #[serde(flatten)]
    value: T,
}

/// A file's exact text. Anything past `limit` bytes is refused without being read.
pub fn read_text(path: &Path, limit: usize) -> anyhow::Result<String> {
    let mut bytes = Vec::with_capacity(4096);
    let read =
        fs::File::open(path).and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes));
    read.with_context(|| format!("cannot read {}", path.display()))?;
    if bytes.len() > limit {
        bail!("{} is over the limit of {limit} bytes", path.display());
    }
    String::from_utf8(bytes).with_context(|| format!("{} is not UTF-8 text", path.display()))
}

/// `None` if there is no such file.
pub(super) fn read_json<T: DeserializeOwned>(path: &Path) -> anyhow::Result<Option<T>> {
    path.exists().then(|| parse(path, &read_text(path, FILE_LIMIT)?)).transpose()
}

/// It is no error if there is no such file.
pub(super) fn remove(path: &Path) -> anyhow::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(()),
        result => result.with_context(|| format!("cannot remove {}", path.display())),
    }
}

fn parse<T: DeserializeOwned>(path: &Path, text: &str) -> anyhow::Result<T> {
    // serde's own message may quote a value, and these files hold tokens.
    serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| {
        anyhow::anyhow!(
            "{} cannot be read at line {}, column {}",
            path.display(),
            error.line(),
            error.column()
        )
    })
}

#[derive(Deserialize)]
struct Nothing {}

/// `None` if the file does not say, or cannot be read.
pub(super) fn format_of(path: &Path) -> Option<u32> {
    Some(read_json::<Versioned<Nothing>>(path).ok()??.format)
}

pub(super) fn load<T: DeserializeOwned>(path: &Path) -> anyhow::Result<Option<T>> {
    load_format(path, FORMAT)
}

pub(super) fn load_format<T: DeserializeOwned>(
    path: &Path,
    known: u32,
) -> anyhow::Result<Option<T>> {
    if !path.exists() {
        return Ok(None);
    }
    let text = read_text(path, FILE_LIMIT)?;
    let Versioned::<Nothing> { format, .. } = parse(path, &text)?;
    if format != known {
        bail!("{} has format {format}, and this roomwatch reads format {known}", path.display());
    }
    Ok(Some(parse::<Versioned<T>>(path, &text)?.value))
}

/// Returns the folder that `path` is in.
pub(super) fn make_folder_for(path: &Path) -> io::Result<&Path> {
    let folder = path.parent().unwrap_or(path);
    make_private_folder(folder, true).map(|()| folder)
}

/// A room that has been forgotten does not get its folder back by this.
pub(super) fn make_folder_if_its_parent_exists(folder: &Path) -> io::Result<()> {
    if folder.is_dir() { Ok(()) } else { make_private_folder(folder, false) }
}

fn make_private_folder(folder: &Path, with_parents: bool) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(with_parents).create(folder)
}

/// For writing a file that only its owner may read.
pub(super) fn private_options() -> fs::OpenOptions {
    let mut options = fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true);
    options
}

pub(super) fn save(path: &Path, value: &impl Serialize) -> anyhow::Result<()> {
    save_format(path, FORMAT, value)
}

/// A temporary file is made with mode 0600, and keeps it when it is renamed.
pub(super) fn save_format(path: &Path, format: u32, value: &impl Serialize) -> anyhow::Result<()> {
    let write = || -> io::Result<()> {
        let file = tempfile::NamedTempFile::new_in(make_folder_for(path)?)?;
        fs::write(&file, serde_json::to_vec_pretty(&Versioned { format, value })?)?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Edits a file that every window changes, one at a time.
pub(super) fn change<F, T>(path: &Path, edit: impl FnOnce(&mut F) -> T) -> anyhow::Result<T>
where
    F: Clone + Default + PartialEq + Serialize + DeserializeOwned,
{
    change_or(path, F::default(), edit)
}

/// Like [`change`], starting from `blank` where there is no file.
pub(super) fn change_or<F, T>(
    path: &Path,
    blank: F,
    edit: impl FnOnce(&mut F) -> T,
) -> anyhow::Result<T>
where
    F: Clone + PartialEq + Serialize + DeserializeOwned,
{
    // A file is replaced whole, so the lock is on another beside it.
    let lock = || {
        make_folder_for(path)?;
        let lock = private_options().create(true).open(path.with_extension("lock"))?;
        lock.lock().map(|()| lock)
    };
    let _held = lock().with_context(|| format!("cannot write {}", path.display()))?;
    let before = match load(path) {
        Ok(saved) => saved.unwrap_or(blank),
        Err(why) => {
            fs::rename(path, path.with_extension("unreadable")).context(why)?;
            blank
        }
    };
    let mut after = before.clone();
    let result = edit(&mut after);
    if after != before {
        save(path, &after)?;
    }
    Ok(result)
}

/// The JSON files of a folder, in order; none if there is no such folder.
pub(super) fn list(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut paths: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|ending| ending == "json")).collect();
    paths.sort();
    paths
}

pub(super) fn checksum_of(bytes: &[u8]) -> u32 {
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    crc.sum()
}
