//! The text being typed as wrapped rows, and moving between them.

use unicode_segmentation::UnicodeSegmentation;

use super::{Editor, Last, keys::Reach, letters};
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
        let line = Line::exact(typed, Tone::Plain);
        let mut grown = 0;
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
        let (line, at) = self.line();
        let own = Wrapped::new(line, width);
        let wrap = |line: &String| Wrapped::new(line, width).rows;
        // Only the lines that could be among the rows are wrapped.
        let (above, rest) = self.area.lines().split_at(self.area.cursor().0);
        let above = &above[above.len().saturating_sub(height)..];
        let below = rest.iter().skip(1).take(height);
        let mut rows: Vec<_> = above.iter().flat_map(wrap).collect();
        let column = own.column_of(at).min(width.saturating_sub(1));
        let row = rows.len() + own.row_of(at);
        rows.extend(own.rows.into_iter().chain(below.flat_map(wrap)));
        let first = (row + height.div_ceil(2)).min(rows.len()).saturating_sub(height).min(row);
        let rows = rows.into_iter().skip(first).take(height).map(|(_, row)| row);
        (rows.collect(), (column, row - first))
    }

    pub(super) fn move_by_a_row(&mut self, down: bool, width: usize, last: Last) -> bool {
        let (line, at) = self.line();
        let own = Wrapped::new(line, width);
        let column = if let Last::Row { column } = last { column } else { own.column_of(at) };
        let row = own.row_of(at);
        let number = self.area.cursor().0;
        let place = match down {
            true if row + 1 < own.rows.len() => own.place(row + 1, column),
            true if number + 1 < self.area.lines().len() => {
                self.go(Reach::LineEnd);
                self.go(Reach::LetterOn);
                Wrapped::new(self.line().0, width).place(0, column)
            }
            // A mark can fill a row, which then has no place for the cursor.
            false if row > 0 => own.place(row - 1, column).min(letters::letter_back(line, at)),
            false if number > 0 => {
                self.go(Reach::LineStart);
                self.go(Reach::LetterBack);
                let above = Wrapped::new(self.line().0, width);
                above.place(above.rows.len() - 1, column)
            }
            _ => return false,
        };
        self.go_in_line(place);
        self.last = Last::Row { column };
        true
    }
}
