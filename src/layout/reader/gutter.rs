//! A row as it is drawn: the cursor, line numbers and a sign, then the text.

use std::sync::Arc;

use super::View;
use super::rows::{Content, Row};
use crate::diff::Side;
use crate::text::{Line, Tone, Wash};

/// Line numbers and the second column give way before text gets narrower than this.
const NARROWEST_TEXT: usize = 20;
/// The cursor, the comment mark, the sign and a space.
const MARKS: usize = 4;
const WIDEST_ORIGIN: usize = 18;

/// Who wrote each line of the new text, and in which version.
#[derive(Clone, Debug)]
pub struct Origins {
    pub labels: Arc<[Line]>,
    /// The label of each line.
    pub lines: Arc<[usize]>,
}

impl Origins {
    pub(super) fn width(&self) -> usize {
        self.labels.iter().map(Line::width).max().unwrap_or(0).min(WIDEST_ORIGIN) + 1
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sign {
    Same,
    Cosmetic,
    Moved,
    Edited,
    Removed,
    Added,
}

impl Sign {
    fn look(self) -> (&'static str, Tone, Wash) {
        match self {
            Sign::Same => (" ", Tone::Plain, Wash::None),
            Sign::Cosmetic => ("·", Tone::Faint, Wash::None),
            Sign::Moved => (">", Tone::Moved, Wash::Moved),
            Sign::Edited => ("~", Tone::Warn, Wash::None),
            Sign::Removed => ("-", Tone::Removed, Wash::Removed),
            Sign::Added => ("+", Tone::Added, Wash::Added),
        }
    }
}

/// How a width is shared out.
#[derive(Clone, Copy)]
pub(super) struct Columns {
    /// The view that fits.
    pub view: View,
    pub text: usize,
    pub aside: usize,
    margin: usize,
    gutter: usize,
    /// Of a line number; 0 if there is no room for any.
    digits: usize,
}

/// What the user has done to a row.
pub(super) struct Marks {
    pub cursor: bool,
    pub in_range: bool,
    pub remarked: bool,
}

impl Columns {
    pub fn new(highest_number: usize, view: View, width: usize, margin: usize) -> Columns {
        let margin = margin.min(width / 3);
        let width = width - margin;
        let digits = highest_number.max(10).ilog10() as usize + 1;
        let half = width.saturating_sub(1) / 2;
        let (view, room, numbers) = match view {
            View::SideBySide if half >= MARKS + digits + NARROWEST_TEXT => (view, half, digits),
            View::SideBySide | View::Unified => (View::Unified, width, 2 * digits + 1),
            _ => (view, width, digits),
        };
        let (gutter, digits) = match room {
            _ if room >= MARKS + numbers + NARROWEST_TEXT => (MARKS + numbers, digits),
            _ if room >= 2 * MARKS => (MARKS, 0),
            _ => (0, 0),
        };
        Columns { view, text: room - gutter, aside: width - gutter, margin, gutter, digits }
    }

    pub fn draw(&self, row: &Row, marks: &Marks, origins: Option<&Origins>) -> Line {
        let number = |side: Side| row.part(side).and_then(|part| part.number);
        let origin = origins
            .zip(number(Side::New))
            .and_then(|(it, line)| it.labels.get(*it.lines.get(line - 1)?));
        let margin =
            origin.map(|label| label.truncated(self.margin.saturating_sub(1))).unwrap_or_default();
        let half = |side: Side, numbers: &[Option<usize>], has_cursor: bool| {
            let Some(part) = row.part(side) else {
                return self.gutter(marks, has_cursor, &[], Sign::Same);
            };
            let wash = match part.sign.look() {
                (.., Wash::None) if marks.cursor || marks.in_range => Wash::Selected,
                (.., wash) => wash,
            };
            self.gutter(marks, has_cursor, numbers, part.sign).join(part.line.clone()).washed(wash)
        };
        let side = row.spot.side;
        let line = match (&row.content, self.view) {
            (Content::Aside(line), _) => {
                self.gutter(marks, true, &[], Sign::Same).join(line.clone())
            }
            (_, View::Unified) => half(side, &Side::BOTH.map(number), true),
            (_, View::SideBySide) => {
                let left = half(Side::Old, &[number(Side::Old)], side == Side::Old)
                    .padded(self.gutter + self.text);
                let right = half(Side::New, &[number(Side::New)], side == Side::New);
                let divided = Line::new().join(left).with("│", Tone::Border);
                divided.join(right.padded(self.aside - self.text - 1))
            }
            // Old numbers in the one column would read as new ones.
            _ => half(side, &[number(Side::New)], true),
        };
        match self.margin {
            0 => line,
            width => margin.padded(width).washed(line.wash()).join(line),
        }
    }

    fn gutter(
        &self,
        marks: &Marks,
        has_cursor: bool,
        numbers: &[Option<usize>],
        sign: Sign,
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
        let (sign, tone, _) = sign.look();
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
            .with(if marks.remarked && has_cursor { "●" } else { " " }, Tone::Warn);
        Line::new()
            .join(line.washed(if is_selected { Wash::Selected } else { Wash::None }))
            .with(sign, tone)
            .with(" ", Tone::Plain)
    }
}
