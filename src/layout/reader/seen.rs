//! What has been on screen. It is kept as bytes, which outlast any change of width, view or diff.

use std::collections::BTreeSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::rows::{On, Row, Spot};
use super::{Reader, View};
use crate::diff::{Kind, Pair, Ranges, Side, Version};
use crate::threads::ThreadId;

/// What one frame showed, or all of them together.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Shown {
    old: Seen,
    new: Seen,
    /// Where in the new text each move starts whose marker was shown.
    moves: BTreeSet<usize>,
    remarks: BTreeSet<ThreadId>,
}

/// Enough to go on reading the same two texts another day.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bookmark {
    view: View,
    shows_cosmetic: bool,
    unfolded: bool,
    toggled: BTreeSet<usize>,
    /// Of the new text.
    byte: usize,
    /// Of the screen.
    row: usize,
    seen: Shown,
}

impl Shown {
    pub(super) fn of<'a>(rows: impl Iterator<Item = &'a Row>) -> Shown {
        let mut shown = Shown::default();
        for row in rows {
            row.part(Side::Old).into_iter().for_each(|part| shown.old.add(part.bytes.clone()));
            if let Some(part) = row.part(Side::New) {
                shown.new.add(part.bytes.clone());
                part.removed.iter().for_each(|bytes| shown.old.add(bytes.clone()));
            }
            match row.spot {
                Spot { on: On::Marker, side: Side::New, byte, .. } => _ = shown.moves.insert(byte),
                Spot { on: On::Remark(id), extra: 0, .. } => _ = shown.remarks.insert(id),
                _ => {}
            }
        }
        shown
    }

    fn side(&self, side: Side) -> &Seen {
        Pair { old: &self.old, new: &self.new }[side]
    }
}

impl Reader {
    /// Takes what a frame of this reader showed as seen.
    pub(super) fn record(&mut self, shown: Shown) {
        let length = |side| self.comparison.version(side).text().len();
        for (seen, more, length) in [
            (&mut self.seen.old, shown.old, length(Side::Old)),
            (&mut self.seen.new, shown.new, length(Side::New)),
        ] {
            more.0.into_iter().for_each(|bytes| seen.add(bytes.start..bytes.end.min(length)));
        }
        self.seen.moves.extend(shown.moves);
        self.seen.remarks.extend(shown.remarks);
    }

    /// `None` until the user has moved.
    pub fn bookmark(&self) -> Option<Bookmark> {
        (!self.opening).then(|| Bookmark {
            view: self.view,
            shows_cosmetic: self.shows_cosmetic,
            unfolded: self.unfolded,
            toggled: self.toggled.clone(),
            byte: self.in_new_text(self.cursor),
            row: self.cursor_row,
            seen: self.seen.clone(),
        })
    }

    /// The caller vouches that the bookmark is of the same two texts.
    pub fn resume(&mut self, bookmark: Bookmark) {
        (self.shows_cosmetic, self.unfolded, self.toggled) =
            (bookmark.shows_cosmetic, bookmark.unfolded, bookmark.toggled);
        self.set_view(bookmark.view);
        self.record(bookmark.seen);
        let byte = self.comparison.version(Side::New).text().floor_char_boundary(bookmark.byte);
        (self.cursor, self.cursor_row, self.opening) =
            (Spot::at(Side::New, byte), bookmark.row, false);
    }

    /// How many changes have not yet been wholly on screen.
    pub fn unseen_changes(&self) -> usize {
        self.comparison.changes().iter().filter(|change| !self.has_seen(change)).count()
    }

    /// How many lines of the new text have not yet been wholly on screen.
    pub fn unseen_lines(&self) -> usize {
        let version = self.comparison.version(Side::New);
        version.line_count() - self.seen.new.whole_lines(version)
    }

    pub fn has_shown_remark(&self, id: ThreadId) -> bool {
        self.seen.remarks.contains(&id)
    }

    pub(super) fn has_seen(&self, blocks: &Range<usize>) -> bool {
        let covers = |bytes: &Ranges| {
            Side::BOTH.iter().all(|&side| self.seen.side(side).covers(&bytes[side]))
        };
        blocks.clone().all(|block| {
            let bytes = Pair::from_fn(|side| self.comparison.bytes(block, side));
            // Asked first, so that no detail is worked out for what was never drawn.
            let was_drawn =
                || Side::BOTH.iter().any(|&side| self.seen.side(side).touches(&bytes[side]));
            let edits_seen = |edits: &Vec<Ranges>| edits.iter().all(covers);
            match self.comparison.blocks()[block].kind {
                Kind::Marker(Side::New) => self.seen.moves.contains(&bytes.new.start),
                Kind::Changed => {
                    covers(&bytes)
                        || was_drawn()
                            && self.comparison.detail(block).edits.as_ref().is_some_and(edits_seen)
                }
                _ => true,
            }
        })
    }
}

/// Ascending ranges that do not touch.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Seen(Vec<Range<usize>>);

impl Seen {
    fn add(&mut self, bytes: Range<usize>) {
        if bytes.is_empty() {
            return;
        }
        let first = self.0.partition_point(|seen| seen.end < bytes.start);
        let after = self.0.partition_point(|seen| seen.start <= bytes.end);
        let joined =
            self.0[first..after].iter().fold(bytes, |a, b| a.start.min(b.start)..a.end.max(b.end));
        self.0.splice(first..after, [joined]);
    }

    fn touches(&self, bytes: &Range<usize>) -> bool {
        self.0
            .get(self.0.partition_point(|seen| seen.end <= bytes.start))
            .is_some_and(|seen| seen.start < bytes.end)
    }

    fn covers(&self, bytes: &Range<usize>) -> bool {
        let holder = self.0.get(self.0.partition_point(|seen| seen.end < bytes.end));
        bytes.is_empty() || holder.is_some_and(|seen| seen.start <= bytes.start)
    }

    fn whole_lines(&self, version: &Version) -> usize {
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
