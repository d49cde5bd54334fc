//! Which bytes of a text have been on screen. Bytes outlast any change of width, view or diff.

use std::ops::Range;

use crate::diff::Version;

/// Ascending ranges that do not touch.
#[derive(Clone, Debug, Default)]
pub(super) struct Seen(Vec<Range<usize>>);

impl Seen {
    pub fn add(&mut self, bytes: Range<usize>) {
        if bytes.is_empty() {
            return;
        }
        let first = self.0.partition_point(|seen| seen.end < bytes.start);
        let after = self.0.partition_point(|seen| seen.start <= bytes.end);
        let joined =
            self.0[first..after].iter().fold(bytes, |a, b| a.start.min(b.start)..a.end.max(b.end));
        self.0.splice(first..after, [joined]);
    }

    pub fn covers(&self, bytes: &Range<usize>) -> bool {
        let holder = self.0.get(self.0.partition_point(|seen| seen.end < bytes.end));
        bytes.is_empty() || holder.is_some_and(|seen| seen.start <= bytes.start)
    }

    pub fn whole_lines(&self, version: &Version) -> usize {
        let text = version.text();
        let line_at = |byte| {
            if byte == text.len() {
                version.line_count() + 1
            } else {
                version.line(version.piece_at(byte))
            }
        };
        let whole = |seen: &Range<usize>| {
            let starts_midway = seen.start > 0 && text.as_bytes()[seen.start - 1] != b'\n';
            line_at(seen.end).saturating_sub(line_at(seen.start) + usize::from(starts_midway))
        };
        self.0.iter().map(whole).sum()
    }
}
