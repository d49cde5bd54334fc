//! The document reader: a comparison, a view of it, and a cursor.
//!
//! Nothing is wrapped ahead of time. The cursor is a place in the text, and each frame wraps
//! only the pieces around it, so the cost does not depend on the size of the document.

mod colours;
mod gutter;
mod motion;
mod outline;
mod quote;
mod remarks;
mod rendered;
mod rows;
mod search;
mod seen;
mod source;
mod stretches;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use crate::change::Text;
use crate::diff::{Comparison, Format, Pair, Side};
use crate::store::{ByteSet, Seen};
use crate::text::{Line, Needle};
pub use colours::Colours;
pub use gutter::Origins;
use gutter::{Columns, Marks};
pub use motion::Motion;
pub use outline::Heading;
pub use quote::Quote;
pub use remarks::Remark;
use rows::{Row, Sheet, Spot};
use stretches::{Shape, Stretch};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum View {
    /// The new text, with what was removed set into it.
    #[default]
    Inline,
    /// Drawn as unified where there is no room for two columns.
    SideBySide,
    Unified,
    /// Like `Inline`, with nothing folded.
    Full,
    Rendered,
}

impl View {
    #[must_use]
    pub fn next(self) -> View {
        match self {
            View::Inline => View::SideBySide,
            View::SideBySide => View::Unified,
            View::Unified => View::Full,
            View::Full => View::Rendered,
            View::Rendered => View::Inline,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            View::Inline => "inline",
            View::SideBySide => "side by side",
            View::Unified => "unified",
            View::Full => "full text",
            View::Rendered => "rendered",
        }
    }
}

/// Cheap to clone, since each frame is drawn from a copy.
#[derive(Clone, Debug)]
pub struct Reader {
    comparison: Arc<Comparison>,
    view: View,
    /// Whether the user has asked for a comparison in which no change of wrapping is folded.
    wants_exact: bool,
    /// Whether unchanged text is unfolded, but for the runs of it that hold a piece in `toggled`.
    unfolded: bool,
    toggled: BTreeSet<usize>,
    remarks: Arc<[Remark]>,
    /// What the fields above come to. [`Reader::arrange`] keeps them so.
    stretches: Arc<[Stretch]>,

    /// They give the lines their numbers, where a patch shows only parts of a file.
    texts: Pair<Text>,
    /// Without colour, changed words stand in brackets.
    has_colour: bool,
    colours: Option<Arc<Colours>>,
    origins: Option<Origins>,
    cursor: Spot,
    /// The screen row on which the cursor would like to be.
    cursor_row: usize,
    /// Until the user moves, each fitting frames the first change for its size.
    opening: bool,
    range_start: Option<Spot>,
    needle: Option<Needle>,
    /// The match that `find` last went to.
    hit: Option<Spot>,
    seen: Seen,
    /// Whether all of the new text is to be read, and not only what changed.
    owes_text: bool,
    read: Pair<ByteSet>,
    width: usize,
    height: usize,
    shows_cursor: bool,
}

impl Reader {
    /// Opens on the first change with context folded, or on the full text if there is no old one.
    pub fn new(comparison: Arc<Comparison>) -> Reader {
        Reader::numbered(comparison, Pair::default())
    }

    /// Like [`Reader::new`], with the lines numbered as in these texts.
    pub fn numbered(comparison: Arc<Comparison>, texts: Pair<Text>) -> Reader {
        let mut reader = Reader {
            view: if comparison.has_old() { View::Inline } else { View::Full },
            wants_exact: false,
            owes_text: !comparison.has_old(),
            unfolded: comparison.change_count() == 0,
            comparison,
            toggled: BTreeSet::new(),
            remarks: Arc::default(),
            stretches: Arc::default(),
            texts,
            has_colour: false,
            colours: None,
            origins: None,
            cursor: Spot::at(Side::New, 0),
            cursor_row: 0,
            opening: true,
            range_start: None,
            needle: None,
            hit: None,
            seen: Seen::default(),
            read: Pair::default(),
            width: 80,
            height: 24,
            shows_cursor: true,
        };
        reader.arrange();
        reader
    }

    /// Takes another comparison of the same two texts, keeping the position and what was seen.
    /// With other texts it starts afresh, since nothing of them has been seen.
    pub fn refine(&mut self, comparison: Arc<Comparison>) {
        let is_same =
            |side| comparison.version(side).text() == self.comparison.version(side).text();
        if !Side::BOTH.into_iter().all(is_same) || comparison.has_old() != self.comparison.has_old()
        {
            return *self = Reader::new(comparison);
        }
        self.comparison = comparison;
        self.carry_all_read();
        self.set_view(self.view);
        if !self.opening {
            self.reveal(self.cursor);
        }
    }

    pub fn comparison(&self) -> &Arc<Comparison> {
        &self.comparison
    }

    /// Of its last lay-out.
    pub fn width(&self) -> usize {
        self.width
    }

    pub fn view(&self) -> View {
        self.view
    }

    /// Takes this view, or the first after it that the text has.
    pub fn set_view(&mut self, mut view: View) {
        let suits = |view| match view {
            View::Full => true,
            View::Rendered => self.comparison.format() == Format::Prose,
            _ => self.comparison.has_old(),
        };
        while !suits(view) {
            view = view.next();
        }
        self.view = view;
        self.arrange();
    }

    pub fn wants_exact(&self) -> bool {
        self.wants_exact
    }

    /// Whoever made the comparison then makes the other, and hands it to [`Reader::refine`].
    pub fn toggle_exact(&mut self) {
        self.wants_exact ^= true;
    }

    /// The number of a piece's line in its file. `None` for a hunk's header.
    fn number(&self, side: Side, piece: usize) -> Option<usize> {
        self.texts[side].number(self.comparison.version(side).line(piece))
    }

    fn highest_number(&self) -> usize {
        let highest = |side: Side| {
            self.texts[side].highest_number().unwrap_or(self.comparison.version(side).line_count())
        };
        highest(Side::Old).max(highest(Side::New))
    }

    pub fn set_has_colour(&mut self, has_colour: bool) {
        self.has_colour = has_colour;
    }

    pub fn set_colours(&mut self, colours: Arc<Colours>) {
        self.colours = Some(colours);
    }

    /// Sets the margin that says who wrote each line, or takes it away.
    pub fn set_origins(&mut self, origins: Option<Origins>) {
        self.origins = origins;
    }

    /// The rows on screen: at most `height`, each at most `width` wide. They count as seen.
    pub fn lay_out(&mut self, width: u16, height: u16, cursor: bool) -> Vec<Line> {
        (self.width, self.height, self.shows_cursor) = (width.into(), height.into(), cursor);
        if self.opening {
            self.frame_first_change();
        }
        let (lines, shown) = self.draw();
        self.record(&shown);
        lines
    }

    /// The rows on screen, and what they show.
    fn draw(&self) -> (Vec<Line>, Seen) {
        let sheet = self.sheet();
        let rows = self.screen();
        let here = sheet.locate(self.cursor).filter(|_| self.shows_cursor);
        let selected = self.range_start.and_then(|_| self.selection());
        let draw = |row: &Row| {
            let is_selected = |(side, bytes): &(Side, Range<usize>)| {
                row.part(*side).is_some_and(|part| bytes.contains(&part.bytes.start))
            };
            let marks = Marks {
                cursor: Some(row.at) == here,
                in_range: selected.as_ref().is_some_and(is_selected),
                remarked: row.part(Side::New).is_some_and(|part| self.is_remarked(&part.bytes)),
            };
            sheet.columns.draw(row, &marks, self.origins.as_ref()).truncated(self.width)
        };
        // One cell cannot show a wide character.
        let legible = rows.iter().filter(|_| sheet.columns.text > 1);
        (rows.iter().map(draw).collect(), seen::shown_by(legible))
    }

    /// Such as `change 2 of 5 · 40%`. The percentage is of the new text, down to the last row shown.
    pub fn position(&self) -> String {
        let sheet = self.sheet();
        let version = self.comparison.version(Side::New);
        let (Some(at), Some(bottom)) = (sheet.locate(self.cursor), self.screen().pop()) else {
            return "empty".into();
        };
        let below = sheet.down_from(bottom.at).nth(1).map(|below| self.in_new_text(below.spot));
        let percent =
            below.map_or(100, |below| (below * 100 / version.text().len().max(1)).min(99));
        let place = if !self.comparison.has_old() {
            let line = self.number(Side::New, version.piece_at(self.cursor.byte)).unwrap_or(1);
            format!("line {line} of {}", self.highest_number())
        } else if self.comparison.changes().is_empty() {
            if self.comparison.cosmetic().is_empty() { "no changes" } else { "no word changed" }
                .to_owned()
        } else {
            let block = self.stretches[at.stretch].block;
            let reached =
                self.comparison.changes().partition_point(|stop| stop.start <= block).max(1);
            let more = if self.comparison.is_coarse() { "+" } else { "" };
            let count = self.comparison.fine_change_count().max(reached);
            format!("change {reached} of {count}{more}")
        };
        format!("{place} · {percent}%")
    }

    /// Whether the screen reaches the part of a comparison that is still being refined.
    pub fn shows_coarse(&self) -> bool {
        let reaches = |from| {
            self.screen().last().is_some_and(|row| self.stretches[row.at.stretch].pieces.end > from)
        };
        self.comparison.coarse_from().is_some_and(reaches)
    }

    fn sheet(&self) -> Sheet<'_> {
        let margin = self.origins.as_ref().map_or(0, Origins::width);
        Sheet {
            reader: self,
            columns: Columns::new(self.highest_number(), self.view, self.width, margin),
        }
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

    /// Unfolds the text that hides a place, if any does.
    fn reveal(&mut self, spot: Spot) {
        let stretch = self.sheet().locate(spot).map(|at| &self.stretches[at.stretch]);
        if let Some(Stretch { shape: Shape::Fold, pieces, .. }) = stretch {
            self.set_unfolded(pieces.start, true);
        }
    }

    /// Puts the cursor at a place, without scrolling if it is in view.
    fn go_to(&mut self, spot: Spot) {
        self.settle();
        self.reveal(spot);
        self.cursor_row = self.row_on_screen(spot).unwrap_or(self.height / 3);
        self.cursor = spot;
    }
}
