//! `output.log`: the end of what an agent's program has printed.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use crate::store::files;

/// A file that would grow past this is cut to its newer half.
const FILE_LIMIT: usize = 256 * 1024;
const LINE_LIMIT: usize = 4000;

pub struct OutputLog {
    path: PathBuf,
    file: File,
    length: usize,
}

impl OutputLog {
    pub(super) fn open(path: PathBuf) -> io::Result<Self> {
        let file = files::private_options().append(true).create(true).open(&path)?;
        let length = usize::try_from(file.metadata()?.len()).unwrap_or(FILE_LIMIT);
        Ok(Self { path, file, length })
    }

    /// The caller has taken every credential out of `line`, since a cut could leave half of one.
    pub fn add(&mut self, line: &str) -> io::Result<()> {
        let kept = &line[..line.floor_char_boundary(LINE_LIMIT)];
        let dots = if kept.len() < line.len() { "…" } else { "" };
        let line = format!("{kept}{dots}\n");
        if self.length + line.len() > FILE_LIMIT {
            self.drop_older_half()?;
        }
        self.length += line.len();
        self.file.write_all(line.as_bytes())
    }

    fn drop_older_half(&mut self) -> io::Result<()> {
        let bytes = fs::read(&self.path)?;
        let newer = &bytes[bytes.len().saturating_sub(FILE_LIMIT / 2)..];
        let line_start = memchr::memchr(b'\n', newer).map_or(0, |at| at + 1);
        let mut shorter = tempfile::NamedTempFile::new_in(files::make_folder_for(&self.path)?)?;
        shorter.write_all(&newer[line_start..])?;
        shorter.persist(&self.path)?;
        *self = Self::open(self.path.clone())?;
        Ok(())
    }
}

/// Oldest first.
pub(super) fn last_lines(path: &Path, most: usize) -> Vec<String> {
    let bytes = fs::read(path).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    let mut lines: Vec<_> = text.lines().rev().take(most).map(str::to_owned).collect();
    lines.reverse();
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_file_stays_bounded_and_keeps_the_newest_lines_whole() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("output.log");
        let mut log = OutputLog::open(path.clone()).unwrap();
        for number in 0..3000 {
            log.add(&format!("{number:0>300}")).unwrap();
        }
        log.add(&"é".repeat(LINE_LIMIT)).unwrap();

        assert!(fs::read(&path).unwrap().len() <= FILE_LIMIT);
        let mut lines = last_lines(&path, usize::MAX);
        assert_eq!(lines.pop().unwrap(), "é".repeat(LINE_LIMIT / 2) + "…");
        assert!(lines.last().unwrap().ends_with("2999"));
        assert!(lines.iter().all(|line| line.len() == 300));
    }
}
