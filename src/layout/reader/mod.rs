//! The document reader: a comparison, a view of it, and a cursor.
//!
//! Nothing is laid out ahead of time. The cursor is a place in the text, and each frame wraps
//! only the pieces around it, so the cost does not depend on the size of the document.

mod gutter;
mod motion;
mod outline;
mod quote;
mod rows;
mod search;
mod seen;
mod source;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use crate::diff::{Comparison, Kind, Pair, Side};
use crate::text::{Line, Needle};
use gutter::{Columns, Marks};
pub use motion::Motion;
use outline::Outline;
pub use quote::Quote;
use rows::{Content, Row, Sheet, Spot};
use seen::Seen;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum View {
    #[default]
    Unified,
    /// Drawn as unified where there is no room for two columns.
    SideBySide,
    /// The new text, unfolded, with its changes marked and what was removed noted below each.
    Full,
}

impl View {
    #[must_use]
    pub fn next(self) -> View {
        match self {
            View::Unified => View::SideBySide,
            View::SideBySide => View::Full,
            View::Full => View::Unified,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            View::Unified => "unified",
            View::SideBySide => "side by side",
            View::Full => "full text",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Reader {
    comparison: Arc<Comparison>,
    view: View,
    /// Whether unchanged text is unfolded, but for the blocks in `toggled`.
    unfolded: bool,
    toggled: BTreeSet<usize>,
    cursor: Spot,
    /// The screen row on which the cursor would like to be.
    cursor_row: usize,
    /// Until the user moves, each lay-out frames the first change for its size.
    opening: bool,
    range_start: Option<Spot>,
    needle: Option<Needle>,
    /// The match that `find` last went to.
    hit: Option<Spot>,
    /// Bytes of each side.
    commented: Pair<Vec<Range<usize>>>,
    seen: Pair<Seen>,
    width: usize,
    height: usize,
    shows_cursor: bool,
}

impl Reader {
    /// Opens on the first change with context folded, or on the full text if there is no old one.
    pub fn new(comparison: Arc<Comparison>) -> Reader {
        Reader {
            view: if comparison.has_old() { View::Unified } else { View::Full },
            unfolded: comparison.change_count() == 0,
            comparison,
            toggled: BTreeSet::new(),
            cursor: Spot::at(Side::New, 0),
            cursor_row: 0,
            opening: true,
            range_start: None,
            needle: None,
            hit: None,
            commented: Pair::default(),
            seen: Pair::default(),
            width: 80,
            height: 24,
            shows_cursor: true,
        }
    }

    /// Takes a finer comparison of the same two texts, keeping the position and what was seen.
    /// With other texts it starts afresh, since nothing of them has been seen.
    pub fn refine(&mut self, comparison: Arc<Comparison>) {
        let is_same =
            |side| comparison.version(side).text() == self.comparison.version(side).text();
        if !Side::BOTH.into_iter().all(is_same) || comparison.has_old() != self.comparison.has_old()
        {
            return *self = Reader::new(comparison);
        }
        let before = std::mem::replace(&mut self.comparison, comparison);
        let same_block = |&block: &usize| {
            self.comparison.block_at(Side::New, before.blocks()[block].pieces.new.start)
        };
        self.toggled = self.toggled.iter().map(same_block).collect();
        if !self.opening {
            self.reveal(self.cursor);
        }
    }

    pub fn comparison(&self) -> &Arc<Comparison> {
        &self.comparison
    }

    pub fn view(&self) -> View {
        self.view
    }

    /// A text with no old version has only the full view.
    pub fn set_view(&mut self, view: View) {
        if self.comparison.has_old() {
            self.view = view;
        }
    }

    /// Folds or unfolds the unchanged text at the cursor; on a change, the text on both sides.
    pub fn toggle_fold(&mut self) {
        self.settle();
        let Some(at) = self.sheet().locate(self.cursor) else { return };
        let blocks = self.comparison.blocks();
        let is_same =
            |block: &usize| blocks.get(*block).is_some_and(|block| block.kind == Kind::Same);
        let around = if is_same(&at.block) {
            vec![at.block]
        } else {
            vec![at.block.wrapping_sub(1), at.block + 1]
        };
        let around: Vec<_> = around.into_iter().filter(is_same).collect();
        let unfold = around.iter().any(|&block| self.sheet().outline.folded(block).is_some());
        around.into_iter().for_each(|block| self.set_unfolded(block, unfold));
    }

    pub fn toggle_all_folds(&mut self) {
        self.unfolded = !self.unfolded;
        self.toggled.clear();
    }

    /// The rows on screen: at most `height`, each at most `width` wide. They count as seen.
    pub fn lay_out(&mut self, width: u16, height: u16, cursor: bool) -> Vec<Line> {
        (self.width, self.height, self.shows_cursor) = (width.into(), height.into(), cursor);
        if self.opening {
            self.frame_first_change();
        }
        let sheet = self.sheet();
        let rows = self.screen();
        let here = sheet.locate(self.cursor).filter(|_| cursor);
        let range = here.zip(self.range_start.and_then(|start| sheet.locate(start)));
        let draw = |row: &Row| {
            let marks = Marks {
                cursor: Some(row.at) == here,
                in_range: range.is_some_and(|(a, b)| (a.min(b)..=a.max(b)).contains(&row.at)),
                commented: &self.commented,
            };
            sheet.columns.draw(&self.comparison, row, &marks).truncated(width.into())
        };
        let lines = rows.iter().map(draw).collect();
        // One cell cannot show a wide character.
        if sheet.columns.text > 1 {
            rows.iter().for_each(|row| self.record_seen(row));
        }
        lines
    }

    /// How many changes have not yet been wholly on screen.
    pub fn unseen_changes(&self) -> usize {
        self.comparison.changes().iter().filter(|&&block| !self.has_seen(block)).count()
    }

    /// How many lines of the new text have not yet been wholly on screen.
    pub fn unseen_lines(&self) -> usize {
        let version = self.comparison.version(Side::New);
        version.line_count() - self.seen.new.whole_lines(version)
    }

    /// Such as `change 2 of 5 · 40%`. The percentage is of the new text, down to the last row shown.
    pub fn position(&self) -> String {
        let (sheet, version) = (self.sheet(), self.comparison.version(Side::New));
        let (Some(at), Some(bottom)) = (sheet.locate(self.cursor), self.screen().pop()) else {
            return "empty".into();
        };
        let percent = match sheet.down_from(bottom.at).nth(1) {
            None => 100,
            Some(below) => {
                (self.in_new_text(below.spot) * 100 / version.text().len().max(1)).min(99)
            }
        };
        let changes = self.comparison.changes();
        let place = if !self.comparison.has_old() {
            format!(
                "line {} of {}",
                version.line(version.piece_at(self.cursor.byte)),
                version.line_count()
            )
        } else if changes.is_empty() {
            "no changes".to_owned()
        } else {
            format!(
                "change {} of {}",
                changes.partition_point(|&block| block <= at.block).max(1),
                changes.len()
            )
        };
        format!("{place} · {percent}%")
    }

    fn sheet(&self) -> Sheet<'_> {
        let columns = Columns::new(&self.comparison, self.view, self.width);
        let outline = Outline {
            comparison: &self.comparison,
            view: columns.view,
            unfolded: self.unfolded,
            toggled: &self.toggled,
        };
        Sheet { outline, columns, needle: self.needle.as_ref() }
    }

    /// The rows around the cursor that fill the screen.
    fn screen(&self) -> Vec<Row> {
        let sheet = self.sheet();
        let Some(at) = sheet.locate(self.cursor).filter(|_| self.height > 0) else {
            return Vec::new();
        };
        let mut earlier = sheet.up_from(at).skip(1);
        let mut above: Vec<Row> =
            earlier.by_ref().take(self.cursor_row.min(self.height - 1)).collect();
        let below: Vec<Row> = sheet.down_from(at).take(self.height - above.len()).collect();
        above.extend(earlier.take(self.height - above.len() - below.len()));
        above.into_iter().rev().chain(below).collect()
    }

    /// Where a place on either side falls in the new text.
    fn in_new_text(&self, spot: Spot) -> usize {
        match spot.side {
            Side::New => spot.byte,
            Side::Old => self.comparison.bytes(spot.block(&self.comparison), Side::New).start,
        }
    }

    fn set_unfolded(&mut self, block: usize, unfolded: bool) {
        if unfolded == self.unfolded {
            self.toggled.remove(&block);
        } else {
            self.toggled.insert(block);
        }
    }

    /// Unfolds the text that hides a place, if any does.
    fn reveal(&mut self, spot: Spot) {
        let sheet = self.sheet();
        let row = sheet.locate(spot).and_then(|at| sheet.down_from(at).next());
        if let Some(Row { at, content: Content::Fold(_), .. }) = row {
            self.set_unfolded(at.block, true);
        }
    }

    fn record_seen(&mut self, row: &Row) {
        for side in Side::BOTH {
            if let Some(bytes) = row.shows(side) {
                self.seen[side].add(bytes);
            }
        }
        // Where words were only added, the full view has no note, and the new text holds all the old.
        let outline = self.sheet().outline;
        if outline.is_summarised(row.at.block) && outline.note(row.at.block).is_empty() {
            self.seen.old.add(self.comparison.bytes(row.at.block, Side::Old));
        }
    }

    fn has_seen(&self, block: usize) -> bool {
        Side::BOTH.iter().all(|&side| self.seen[side].covers(&self.comparison.bytes(block, side)))
    }
}
