//! Finding a place by its heading, or by its line's number.

use super::Reader;
use super::rows::Spot;
use crate::diff::Side;

/// A heading of the new text, with what its section holds up to the next one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Heading {
    pub level: usize,
    pub words: String,
    pub line: usize,
    pub changes: usize,
    pub open_remarks: usize,
}

impl Reader {
    pub fn outline(&self) -> Vec<Heading> {
        let version = self.comparison.version(Side::New);
        let blocks = self.comparison.blocks();
        let starts: Vec<_> = (0..version.piece_count())
            .filter_map(|piece| Some((piece, version.heading(piece)?)))
            .collect();
        let ends = starts.iter().skip(1).map(|next| next.0).chain([usize::MAX]);
        let changes_before = |piece| {
            self.comparison
                .changes()
                .partition_point(|it| blocks[it.start].pieces.new.start < piece)
        };
        let heading = |(&(start, (level, words)), end): (&(usize, (usize, &str)), usize)| Heading {
            level,
            words: words.to_owned(),
            line: self.number(Side::New, start).unwrap_or(1),
            changes: changes_before(end) - changes_before(start),
            open_remarks: self
                .remarks_after(&(start..end))
                .filter(|(_, remark)| remark.is_open)
                .count(),
        };
        starts.iter().zip(ends).map(heading).collect()
    }

    /// Goes to a line of the new text by its number, or to the nearest that there is.
    pub fn go_to_line(&mut self, line: usize) {
        let version = self.comparison.version(Side::New);
        let is_reached = |at: &usize| self.texts.new.number(*at) >= Some(line);
        let line = (1..version.line_count()).find(is_reached).unwrap_or(version.line_count());
        self.go_to(Spot::at(Side::New, version.start(version.pieces_of(line, line).start)));
    }
}
