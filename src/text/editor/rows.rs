//! The text being typed as wrapped rows, and moving between them.

use unicode_segmentation::UnicodeSegmentation;

use super::{Editor, Last, keys::Reach};
use crate::text::{
    self, Line, Tone,
    hidden::{hidden, mark},
};

/// One line of the text, wrapped.
struct Wrapped<'a> {
    typed: &'a str,
    shown: String,
    /// Each with the offset in `shown` at which it starts.
    rows: Vec<(usize, Line)>,
    /// For each hidden character: the offset after it, and how much longer `shown` is up to there.
    growth: Vec<(usize, usize)>,
}

impl<'a> Wrapped<'a> {
    fn new(typed: &'a str, width: usize) -> Self {
        let (line, mut grown) = (Line::exact(typed, Tone::Plain), 0);
        let growth = hidden(typed).map(|(at, c)| {
            grown += mark(c).len() - c.len_utf8();
            (at + c.len_utf8(), grown)
        });
        // One column is kept for the cursor at the end of a full row.
        let rows = line.wrap_at(width.saturating_sub(1));
        Self { typed, shown: line.text(), rows, growth: growth.collect() }
    }

    fn row_of(&self, at: usize) -> usize {
        let shown = self.shown_offset(at);
        self.rows.partition_point(|(start, _)| *start <= shown).saturating_sub(1)
    }

    fn column_of(&self, at: usize) -> usize {
        text::width(&self.shown[self.rows[self.row_of(at)].0..self.shown_offset(at)])
    }

    fn shown_offset(&self, at: usize) -> usize {
        let before = self.growth.partition_point(|(end, _)| *end <= at);
        at + self.growth[..before].last().map_or(0, |(_, grown)| *grown)
    }

    /// The last place for the cursor that is not beyond a column of a row, or else the row's first.
    fn place(&self, row: usize, column: usize) -> usize {
        let places = self.typed.grapheme_indices(true).map(|(at, _)| at).chain([self.typed.len()]);
        let mut places = places.skip_while(|at| self.row_of(*at) < row);
        let first = places.next().unwrap_or(self.typed.len());
        let within = |at: &usize| self.row_of(*at) == row && self.column_of(*at) <= column;
        places.take_while(within).last().unwrap_or(first)
    }
}

impl Editor {
    /// At most `height` rows round the cursor, and the cursor's column and row among them.
    pub fn rows(&self, width: usize, height: usize) -> (Vec<Line>, (usize, usize)) {
        let (start, end) = (self.reach(Reach::LineStart), self.reach(Reach::LineEnd));
        let own = Wrapped::new(&self.text[start..end], width);
        let wrap = |line| Wrapped::new(line, width).rows;
        // Only the lines that could be among the rows are wrapped.
        let above: Vec<_> = self.text[..start].rsplit('\n').skip(1).take(height).collect();
        let below = self.text[end..].split('\n').skip(1).take(height);
        let mut rows: Vec<_> = above.into_iter().rev().flat_map(wrap).collect();
        let column = own.column_of(self.cursor - start).min(width.saturating_sub(1));
        let row = rows.len() + own.row_of(self.cursor - start);
        rows.extend(own.rows.into_iter().chain(below.flat_map(wrap)));
        let first = (row + height.div_ceil(2)).min(rows.len()).saturating_sub(height).min(row);
        let rows = rows.into_iter().skip(first).take(height).map(|(_, row)| row);
        (rows.collect(), (column, row - first))
    }

    pub(super) fn move_by_a_row(&mut self, down: bool, width: usize, last: Last) -> bool {
        let line_at = |at| {
            let (start, end) =
                (Reach::LineStart.from(&self.text, at), Reach::LineEnd.from(&self.text, at));
            (start, Wrapped::new(&self.text[start..end], width))
        };
        let (start, own) = line_at(self.cursor);
        let (at, end) = (self.cursor - start, start + own.typed.len());
        let column = if let Last::Row { column } = last { column } else { own.column_of(at) };
        let row = own.row_of(at);
        self.cursor = match down {
            true if row + 1 < own.rows.len() => start + own.place(row + 1, column),
            true if end < self.text.len() => end + 1 + line_at(end + 1).1.place(0, column),
            false if row > 0 => {
                // A mark can fill a row, which then has no place for the cursor.
                let before = Reach::LetterBack.from(own.typed, at);
                start + own.place(row - 1, column).min(before)
            }
            false if start > 0 => {
                let (start, above) = line_at(start - 1);
                start + above.place(above.rows.len() - 1, column)
            }
            _ => return false,
        };
        self.last = Last::Row { column };
        true
    }
}
