//! A row as it is drawn: the cursor, line numbers and a sign, then the text.

use std::ops::Range;

use super::View;
use super::rows::{Content, Row};
use super::source::Part;
use crate::diff::{Comparison, Kind, Pair, Side};
use crate::text::{Line, Tone, Wash, count};

/// Line numbers and the second column give way before text gets narrower than this.
const NARROWEST_TEXT: usize = 20;
/// The cursor, the comment mark, the sign and a space.
const MARKS: usize = 4;

/// How a width is shared out.
#[derive(Clone, Copy)]
pub(super) struct Columns {
    /// The view that fits.
    pub view: View,
    pub text: usize,
    pub note: usize,
    width: usize,
    gutter: usize,
    /// Of a line number; 0 if there is no room for any.
    digits: usize,
}

/// What the user has done to a row.
pub(super) struct Marks<'a> {
    pub cursor: bool,
    pub in_range: bool,
    pub commented: &'a Pair<Vec<Range<usize>>>,
}

impl Columns {
    pub fn new(comparison: &Comparison, view: View, width: usize) -> Columns {
        let lines = Side::BOTH.map(|side| comparison.version(side).line_count());
        let digits = lines[0].max(lines[1]).max(10).ilog10() as usize + 1;
        let half = width.saturating_sub(1) / 2;
        let (view, room, numbers) = match view {
            View::SideBySide if half >= MARKS + digits + NARROWEST_TEXT => (view, half, digits),
            View::Full => (view, width, digits),
            _ => (View::Unified, width, 2 * digits + 1),
        };
        let (gutter, digits) = match room {
            _ if room >= MARKS + numbers + NARROWEST_TEXT => (MARKS + numbers, digits),
            _ if room >= 2 * MARKS => (MARKS, 0),
            _ => (0, 0),
        };
        Columns { view, text: room - gutter, note: width - gutter, width, gutter, digits }
    }

    pub fn draw(&self, comparison: &Comparison, row: &Row, marks: &Marks) -> Line {
        let kind = comparison.blocks()[row.at.block].kind;
        let margin = || self.gutter(marks, true, &[], false, (" ", Tone::Plain));
        let parts = match &row.content {
            Content::Text(parts) => parts,
            Content::Note(line, _) => return margin().join(line.clone()),
            Content::Fold(pieces) => return margin().join(self.fold(comparison, pieces)),
        };
        let number = |side: Side| {
            let first_row = parts[side].as_ref().filter(|_| row.at.row == 0);
            first_row.map(|part| comparison.version(side).line(part.piece))
        };
        let is_commented = |side: Side, part: &Part| {
            marks.commented[side]
                .iter()
                .any(|bytes| bytes.start < part.bytes.end && part.bytes.start < bytes.end)
        };
        let half = |side: Side, numbers: &[Option<usize>], has_cursor: bool| {
            let Some(part) = &parts[side] else {
                return self.gutter(marks, has_cursor, &[], false, (" ", Tone::Plain));
            };
            let (sign, wash) = sign(kind, side);
            let gutter = self.gutter(marks, has_cursor, numbers, is_commented(side, part), sign);
            let wash = if wash == Wash::None && (marks.cursor || marks.in_range) {
                Wash::Selected
            } else {
                wash
            };
            gutter.join(part.line.clone()).washed(wash)
        };
        let side = row.spot.side;
        match self.view {
            View::Unified => half(side, &Side::BOTH.map(number), true),
            // Old numbers in the one column would read as new ones.
            View::Full => half(side, &[number(Side::New)], true),
            View::SideBySide => {
                let left = half(Side::Old, &[number(Side::Old)], side == Side::Old)
                    .padded(self.gutter + self.text);
                let right = half(Side::New, &[number(Side::New)], side == Side::New);
                let divided = Line::new().join(left).with("│", Tone::Border);
                divided.join(right.padded(self.width - self.gutter - self.text - 1))
            }
        }
    }

    fn gutter(
        &self,
        marks: &Marks,
        has_cursor: bool,
        numbers: &[Option<usize>],
        commented: bool,
        sign: (&str, Tone),
    ) -> Line {
        if self.gutter == 0 {
            return Line::new();
        }
        let pointer = match (has_cursor, marks.cursor, marks.in_range) {
            (true, true, _) => "▶",
            (true, _, true) => "▌",
            _ => " ",
        };
        let is_selected = pointer != " ";
        let digits = self.digits;
        let numbers = numbers.iter().filter(|_| digits > 0).map(|number| match number {
            Some(number) => format!("{number:>digits$}"),
            None => " ".repeat(digits),
        });
        let line = Line::of(pointer, Tone::Accent)
            .with(
                numbers.collect::<Vec<_>>().join(" "),
                if is_selected { Tone::Strong } else { Tone::Faint },
            )
            .padded(self.gutter - 3)
            .with(if commented { "●" } else { " " }, Tone::Warn);
        Line::new()
            .join(line.washed(if is_selected { Wash::Selected } else { Wash::None }))
            .with(sign.0, sign.1)
            .with(" ", Tone::Plain)
    }

    /// Says how much is folded, and which section the text after the fold is in.
    fn fold(&self, comparison: &Comparison, pieces: &Range<usize>) -> Line {
        let version = comparison.version(Side::New);
        let (first, last) = (version.line(pieces.start), version.line(pieces.end - 1));
        let what = match last - first {
            0 => {
                format!("{} in line {first}", count(version.slice(pieces).len(), "unchanged byte"))
            }
            more => count(more + 1, "unchanged line"),
        };
        let is_heading = |&piece: &usize| {
            let is_marked =
                |text: &str| text.starts_with('#') && text.trim_start_matches('#').starts_with(' ');
            is_marked(version.piece(piece)) && version.starts_line(piece) && !version.is_code(piece)
        };
        let mut line = Line::of(format!("▸ {what} "), Tone::Muted);
        if let Some(heading) =
            pieces.clone().rev().find(is_heading).filter(|_| pieces.end < version.piece_count())
        {
            line = line
                .with("┄┄ ", Tone::Border)
                .with_verbatim(version.piece(heading).trim_end(), Tone::Muted)
                .with(" ", Tone::Plain);
        }
        let rule = "┄".repeat(self.note.saturating_sub(line.width()));
        line.with(rule, Tone::Border)
    }
}

fn sign(kind: Kind, side: Side) -> ((&'static str, Tone), Wash) {
    match (kind, side) {
        (Kind::Same, _) => ((" ", Tone::Plain), Wash::None),
        (Kind::Changed, Side::Old) => (("-", Tone::Removed), Wash::Removed),
        (Kind::Changed, Side::New) => (("+", Tone::Added), Wash::Added),
        (Kind::Moved { .. }, Side::Old) => (("<", Tone::Moved), Wash::Moved),
        (Kind::Moved { .. }, Side::New) => ((">", Tone::Moved), Wash::Moved),
    }
}
