//! One side of a file: all of it, or the parts that a patch shows.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, capture_diff_slices_deadline};

use crate::diff::{Pair, Ranges};

/// After this, edits are still exact, only larger than they need be.
const BUDGET: Duration = Duration::from_secs(2);
/// Stands for the number of a hunk's header, which is no line of the file.
pub(super) const HEADER: usize = 0;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Text {
    pub content: Arc<str>,
    /// The number in the real file of each line of `content`. `None` if it is the whole file.
    numbers: Option<Arc<[usize]>>,
}

impl Text {
    pub fn whole(content: Arc<str>) -> Text {
        Text { content, numbers: None }
    }

    pub fn is_whole(&self) -> bool {
        self.numbers.is_none()
    }

    /// The number in the real file of a line of the content. Both count from 1.
    pub fn number(&self, line: usize) -> Option<usize> {
        let Some(numbers) = &self.numbers else { return Some(line) };
        numbers.get(line.checked_sub(1)?).copied().filter(|&number| number != HEADER)
    }

    /// The line of the content that has this number in the real file, if it is there.
    pub fn line_numbered(&self, number: usize) -> Option<usize> {
        let Some(numbers) = &self.numbers else { return Some(number) };
        numbers.iter().position(|&it| it == number && it != HEADER).map(|at| at + 1)
    }

    /// `None` for a whole file.
    pub fn highest_number(&self) -> Option<usize> {
        self.numbers.as_ref()?.iter().copied().max()
    }

    /// The content, cut before each hunk's header. Both sides of a file have as many parts.
    pub fn parts(&self) -> Vec<&str> {
        let lines = self.lines();
        let mut rest = &*self.content;
        let take = |part: Range<usize>| {
            let length = lines[part].iter().map(|line| line.len()).sum();
            let (taken, after) = rest.split_at(length);
            rest = after;
            taken
        };
        self.part_lines(lines.len()).into_iter().map(take).collect()
    }

    pub(super) fn lines(&self) -> Vec<&str> {
        self.content.split_inclusive('\n').collect()
    }

    /// Lines are counted from 0 here.
    pub(super) fn is_header(&self, line: usize) -> bool {
        self.numbers.as_ref().is_some_and(|numbers| numbers.get(line) == Some(&HEADER))
    }

    pub(super) fn part_lines(&self, count: usize) -> Vec<Range<usize>> {
        let headers = (0..count).filter(|&line| self.is_header(line));
        let bounds: Vec<_> = [0].into_iter().chain(headers).chain([count]).collect();
        bounds.windows(2).map(|pair| pair[0]..pair[1]).collect()
    }
}

/// Gathers the lines of a [`Text`] that is not a whole file.
#[derive(Default)]
pub(super) struct Excerpt {
    content: String,
    numbers: Vec<usize>,
}

impl Excerpt {
    pub fn push(&mut self, number: usize, line: &str) {
        if line.is_empty() {
            return;
        }
        if self.has_ended() {
            self.content.push('\n');
        }
        self.content += line;
        self.numbers.push(number);
    }

    /// Whether the last line has no line ending.
    pub fn has_ended(&self) -> bool {
        !self.content.is_empty() && !self.content.ends_with('\n')
    }

    pub fn content(&self) -> &str {
        &self.content
    }

    pub fn finish(self) -> Text {
        Text { content: self.content.into(), numbers: Some(self.numbers.into()) }
    }
}

/// The lines, from 0, of each place where two lists of lines differ.
pub(super) fn differences(lines: Pair<&[&str]>) -> Vec<Ranges> {
    let deadline = Some(Instant::now() + BUDGET);
    let mut found: Vec<Ranges> = Vec::new();
    let mut at: Pair<usize> = Pair::default();
    let mut follows_edit = false;
    for op in capture_diff_slices_deadline(Algorithm::Myers, lines.old, lines.new, deadline) {
        let end = Pair { old: at.old + op.old_range().len(), new: at.new + op.new_range().len() };
        let is_edit = !matches!(op, DiffOp::Equal { .. });
        if is_edit {
            let joined = found.pop_if(|_| follows_edit);
            let start = joined.map_or(at, |last| Pair::from_fn(|side| last[side].start));
            found.push(Pair::from_fn(|side| start[side]..end[side]));
        }
        follows_edit = is_edit;
        at = end;
    }
    found
}

/// For each part of a file, its lines and the edits within it.
pub(super) fn edits_by_part(texts: Pair<&Text>) -> Vec<(Ranges, Vec<Ranges>)> {
    let lines = Pair::from_fn(|side| texts[side].lines());
    let parts = Pair::from_fn(|side| texts[side].part_lines(lines[side].len()));
    let of_part = |(old, new): (Range<usize>, Range<usize>)| {
        let part = Pair { old, new };
        let within = differences(Pair::from_fn(|side| &lines[side][part[side].clone()]));
        let shifted = |edit: Ranges| {
            Pair::from_fn(|side| {
                part[side].start + edit[side].start..part[side].start + edit[side].end
            })
        };
        let edits = within.into_iter().map(shifted).collect();
        (part, edits)
    };
    parts.old.into_iter().zip(parts.new).map(of_part).collect()
}

pub(super) fn edits(texts: Pair<&Text>) -> Vec<Ranges> {
    edits_by_part(texts).into_iter().flat_map(|(_, edits)| edits).collect()
}
