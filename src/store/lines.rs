//! Private files of JSON lines that are only added to, so that a change costs one small write.
//!
//! They are not flushed to the disk: what they hold is as safe as the memory of the program that
//! it is about.

use std::{
    fs::File,
    io::{Read, Seek, SeekFrom, Write},
    path::Path,
};

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::files;

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Header {
    format: u32,
}

/// The whole lines after byte `from`, and where they end. A line that a crash tore is passed over.
pub(super) fn read<T: DeserializeOwned>(path: &Path, from: u64) -> anyhow::Result<(Vec<T>, u64)> {
    if !path.exists() {
        return Ok((Vec::new(), from));
    }
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|mut file| {
        file.seek(SeekFrom::Start(from))?;
        file.read_to_end(&mut bytes)
    });
    read.with_context(|| format!("cannot read {}", path.display()))?;
    let whole = memchr::memrchr(b'\n', &bytes).map_or(0, |at| at + 1);
    let mut lines = bytes[..whole].split(|byte| *byte == b'\n').peekable();
    let header = lines.peek().and_then(|line| serde_json::from_slice(line).ok());
    if let Some(Header { format }) = header {
        ensure!(
            format == FORMAT,
            "{} has format {format}, and this roomwatch reads format {FORMAT}",
            path.display()
        );
    }
    let items = lines.filter_map(|line| serde_json::from_slice(line).ok());
    Ok((items.collect(), from + whole as u64))
}

/// Returns the file's new length. The caller holds a lock that keeps other writers out.
pub(super) fn append<T: Serialize>(path: &Path, items: &[T]) -> anyhow::Result<u64> {
    let write = || -> std::io::Result<u64> {
        files::make_folder_for(path)?;
        let mut file = files::private_options().read(true).append(true).create(true).open(path)?;
        let length = file.metadata()?.len();
        let mut text = Vec::new();
        if length == 0 {
            add_line(&mut text, &Header { format: FORMAT })?;
        } else if !ends_a_line(&mut file)? {
            text.push(b'\n');
        }
        for item in items {
            add_line(&mut text, item)?;
        }
        file.write_all(&text)?;
        Ok(length + text.len() as u64)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Replaces the file, so that a reader has either all of the old one or all of the new.
pub(super) fn replace<T: Serialize>(path: &Path, items: &[T]) -> anyhow::Result<()> {
    let fresh = tempfile::NamedTempFile::new_in(files::make_folder_for(path)?)?;
    append(fresh.path(), items)?;
    fresh.persist(path).with_context(|| format!("cannot write {}", path.display()))?;
    Ok(())
}

fn add_line(text: &mut Vec<u8>, item: &impl Serialize) -> std::io::Result<()> {
    serde_json::to_writer(&mut *text, item)?;
    text.push(b'\n');
    Ok(())
}

fn ends_a_line(file: &mut File) -> std::io::Result<bool> {
    let mut last = [0];
    file.seek(SeekFrom::End(-1))?;
    file.read_exact(&mut last)?;
    Ok(last == *b"\n")
}
