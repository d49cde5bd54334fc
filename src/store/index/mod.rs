//! The texts of a log, kept beside it in a form that is quick to search. A log is a file of lines that
//! is only added to: a saved room's recording, or its list of versions.
//!
//! The index is a folder of segments, each for one stretch of the log. It only ever spares work: a
//! stretch that has no sound segment is read from the log. So any program may add or remove one at
//! any time, with no lock.

mod filter;
mod piece;
mod segment;
#[cfg(test)]
mod tests;

use std::{
    cmp::Reverse,
    fs::{self, File},
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom},
    ops::Range,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

pub use self::piece::{Packer, Piece, PieceTaker, VersionMark};
use self::segment::{Segment, SegmentWriter};
use super::files;
use crate::text::Gram;

const FOLDER: &str = "index";
/// The [`Stretch::weight`] at which a segment ends, which bounds the time and memory to make one.
pub(super) const FULL: u64 = 8 << 20;
/// A segment is joined to those after it unless it is this many times their weight.
const GROWTH: u64 = 4;
/// A search that had to read more than this from the log does well to index it.
const WORTH_INDEXING: u64 = 64 << 10;

pub struct Index {
    pub(super) log: PathBuf,
    pub(super) read_line: Box<ReadLine>,
}

/// Gives a line's texts to the packer.
type ReadLine = dyn Fn(&[u8], &mut Packer) -> Result<(), Damaged>;

pub(super) struct Damaged;

/// Whole lines of a log.
#[derive(Serialize, Deserialize)]
struct Stretch {
    bytes: Range<u64>,
    /// The work of reading them: their bytes, and those of their texts.
    weight: u64,
    /// Nothing in an earlier stretch counts.
    starts_over: bool,
    versions: Vec<VersionMark>,
    damaged_lines: usize,
}

#[derive(Debug, Default)]
pub struct Searched {
    pub versions: Vec<VersionMark>,
    pub damaged_lines: usize,
    /// [`Index::update`] would make the next search quicker.
    pub is_behind: bool,
}

impl Index {
    /// Gives `taker` every piece that may have all these grams, in order, and perhaps some twice.
    /// `buffer` is only kept between rooms, to spare making it again.
    pub fn search(
        &self,
        grams: &[Gram],
        buffer: &mut Vec<u8>,
        taker: &mut dyn PieceTaker,
    ) -> io::Result<Searched> {
        let log = File::open(&self.log)?;
        let mut searched = Searched::default();
        let mut reach = 0;
        for segment in self.segments(&log) {
            if segment.search(grams, buffer, taker).is_err() {
                fs::remove_file(&segment.path).ok();
                break;
            }
            searched.add(&segment.head.stretch);
            reach = segment.head.stretch.bytes.end;
        }
        let rest = self.read(&log, reach..u64::MAX, u64::MAX, taker)?;
        searched.add(&rest);
        Ok(Searched { is_behind: rest.weight > WORTH_INDEXING, ..searched })
    }

    /// Indexes the log to its end, if that is more than `leeway` bytes away. Without an index a
    /// search is only slower, so this may fail unseen.
    pub fn update(&self, leeway: u64) {
        self.try_update(leeway).ok();
    }

    fn try_update(&self, leeway: u64) -> io::Result<()> {
        let log = File::open(&self.log)?;
        let length = log.metadata()?.len();
        let mut segments = self.segments(&log);
        if length.saturating_sub(reach_of(&segments)) <= leeway {
            return Ok(());
        }
        files::make_folder_if_its_parent_exists(&self.folder())?;
        while let Some(segment) = self.make(&log, reach_of(&segments)..length, FULL)? {
            segments.push(segment);
        }
        let stretches: Vec<_> = segments.iter().map(|it| &it.head.stretch).collect();
        if let [first, .., last] = last_to_join(&stretches) {
            let bytes = first.bytes.start..last.bytes.end;
            segments.retain(|it| it.head.stretch.bytes.end <= bytes.start);
            segments.extend(self.make(&log, bytes, u64::MAX)?);
        }
        for entry in fs::read_dir(self.folder())? {
            let path = entry?.path();
            if segments.iter().all(|segment| segment.path != path) {
                fs::remove_file(path).ok();
            }
        }
        Ok(())
    }

    fn folder(&self) -> PathBuf {
        self.log.with_file_name(FOLDER)
    }

    /// The sound ones that follow each other from the start of the log.
    fn segments(&self, log: &File) -> Vec<Segment> {
        let entries = fs::read_dir(self.folder()).into_iter().flatten().flatten();
        let mut named: Vec<_> = entries
            .filter_map(|it| Some((bytes_named(it.file_name().to_str()?)?, it.path())))
            .collect();
        named.sort_by_key(|(bytes, _)| (bytes.start, Reverse(bytes.end)));
        let mut segments = Vec::new();
        for (bytes, path) in named {
            if bytes.start == reach_of(&segments)
                && let Some(segment) = Segment::open(path, log)
                && segment.head.stretch.bytes == bytes
            {
                segments.push(segment);
            }
        }
        segments
    }

    /// `None` if there is no whole line in these bytes.
    fn make(&self, log: &File, bytes: Range<u64>, enough: u64) -> io::Result<Option<Segment>> {
        if bytes.is_empty() {
            return Ok(None);
        }
        let mut writer = SegmentWriter::new_in(&self.folder())?;
        let stretch = self.read(log, bytes, enough, &mut writer)?;
        let path = self.folder().join(format!("{}-{}", stretch.bytes.start, stretch.bytes.end));
        (!stretch.bytes.is_empty()).then(|| writer.finish(path, stretch, log)).transpose()
    }

    /// Reads lines until their weight is `enough`. One that its writer has not finished is left.
    fn read(
        &self,
        mut log: &File,
        bytes: Range<u64>,
        enough: u64,
        taker: &mut dyn PieceTaker,
    ) -> io::Result<Stretch> {
        log.seek(SeekFrom::Start(bytes.start))?;
        let mut reader = BufReader::with_capacity(32 << 10, log.take(bytes.end - bytes.start));
        let mut packer = Packer::new(taker);
        let mut damaged_lines = 0;
        let mut line = Vec::new();
        let mut length = 0;
        while length + packer.given < enough {
            line.clear();
            reader.read_until(b'\n', &mut line)?;
            if !line.ends_with(b"\n") {
                break;
            }
            damaged_lines += usize::from((self.read_line)(&line, &mut packer).is_err());
            length += line.len() as u64;
        }
        Ok(Stretch {
            bytes: bytes.start..bytes.start + length,
            weight: length + packer.given,
            starts_over: packer.has_started_over,
            versions: packer.finish()?,
            damaged_lines,
        })
    }
}

impl Searched {
    fn add(&mut self, stretch: &Stretch) {
        if stretch.starts_over {
            *self = Self::default();
        }
        self.versions.extend(&stretch.versions);
        self.damaged_lines = self.damaged_lines.saturating_add(stretch.damaged_lines);
    }
}

/// For a log in this folder that is about to be replaced.
pub(super) fn remove_from(folder: &Path) {
    fs::remove_dir_all(folder.join(FOLDER)).ok();
}

fn reach_of(segments: &[Segment]) -> u64 {
    segments.last().map_or(0, |last| last.head.stretch.bytes.end)
}

/// Joining keeps the segments few, and each line is read again only a few times for it.
fn last_to_join<'a, 'b>(stretches: &'a [&'b Stretch]) -> &'a [&'b Stretch] {
    let mut later = 0_u64;
    let is_apart = |stretch: &&Stretch| {
        let together = later.saturating_add(stretch.weight);
        let is_apart = later > 0 && (together > FULL || stretch.weight / GROWTH >= later);
        later = together;
        is_apart
    };
    &stretches[stretches.iter().rposition(is_apart).map_or(0, |last_apart| last_apart + 1)..]
}

fn bytes_named(name: &str) -> Option<Range<u64>> {
    let (start, end) = name.split_once('-')?;
    Some(start.parse().ok()?..end.parse().ok()?)
}
