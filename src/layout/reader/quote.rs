//! Choosing the lines that a comment is about.

use std::ops::Range;

use super::Reader;
use super::rows::{On, Spot};
use super::stretches::Shape;
use crate::diff::Side;

/// Lines of one version, for a comment to cite.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Quote {
    pub old_side: bool,
    /// Lines of the text, from 1. In a patch, these are not their numbers in the file.
    pub first: usize,
    pub last: usize,
    /// The exact text without its last line ending; of a very long line, the part at the cursor.
    pub text: String,
}

impl Reader {
    /// Starts a range of lines at the cursor, or drops the one there is.
    pub fn toggle_range(&mut self) {
        self.settle();
        self.range_start = self.range_start.xor(Some(self.cursor));
    }

    pub fn has_range(&self) -> bool {
        self.range_start.is_some()
    }

    /// Returns whether there was one.
    pub fn drop_range(&mut self) -> bool {
        self.range_start.take().is_some()
    }

    /// The lines in the range, or the one under the cursor. `None` on a fold.
    pub fn quote(&self) -> Option<Quote> {
        let (side, bytes) = self.selection()?;
        let version = self.comparison.version(side);
        let text = &version.text()[bytes.clone()];
        Some(Quote {
            old_side: side == Side::Old,
            first: version.line_at(bytes.start),
            last: version.line_at(bytes.end - 1),
            text: text.strip_suffix("\r\n").or(text.strip_suffix('\n')).unwrap_or(text).to_owned(),
        })
    }

    /// The line of the new text that the cursor is on, or that follows the removed text there.
    pub fn line_in_new_text(&self) -> usize {
        self.comparison.version(Side::New).line_at(self.in_new_text(self.cursor))
    }

    /// Whole pieces: the new version's, unless both ends are on removed text.
    pub(super) fn selection(&self) -> Option<(Side, Range<usize>)> {
        let sheet = self.sheet();
        let row = |spot| sheet.down_from(sheet.locate(spot)?).next();
        let ends = [row(self.range_start.unwrap_or(self.cursor))?, row(self.cursor)?];
        let stretch = |end: usize| &self.stretches[ends[end].at.stretch];
        if ends[0].at == ends[1].at && stretch(0).shape == Shape::Fold {
            return None;
        }
        let side = ends[0].spot.side.max(ends[1].spot.side);
        let version = self.comparison.version(side);
        let [a, b] = [0, 1].map(|end| {
            let spot = ends[end].spot;
            let stretch = stretch(end);
            match spot.piece(&self.comparison) {
                // An end on removed text stands just before the new text that replaced it.
                _ if spot.side != side => stretch.pieces.start..stretch.pieces.start,
                _ if stretch.shape == Shape::Rendered => stretch.pieces.clone(),
                piece => piece..piece + 1,
            }
        });
        Some((side, version.bytes(&(a.start.min(b.start)..a.end.max(b.end)))))
    }

    /// With a range open, moves its end by one line of the text, however that is wrapped.
    pub(super) fn line_beside_cursor(&self, forward: bool) -> Option<Spot> {
        let side = self.cursor.side;
        let piece = self.cursor.piece(&self.comparison);
        let version = self.comparison.version(side);
        let next = piece
            .checked_add_signed(if forward { 1 } else { -1 })
            .filter(|&next| next < version.piece_count())?;
        let spot = Spot::at(side, version.start(next));
        let shown = self.sheet().down_from(self.sheet().locate(spot)?).next()?;
        let is_there = side == Side::New
            || shown.spot.on == On::Text && shown.part(side).is_some_and(|it| !it.bytes.is_empty());
        (is_there && self.view != super::View::Rendered).then_some(spot)
    }
}
