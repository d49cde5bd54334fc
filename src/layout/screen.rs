//! One frame, as a value: `app` makes it and `ui` draws it.

use ratatui::layout::{Position, Rect};

use crate::text::{Line, Wash};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Screen {
    /// Later ones cover earlier ones.
    pub panels: Vec<Panel>,
    pub cursor: Option<Position>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Panel {
    pub area: Rect,
    pub wash: Wash,
    pub border: Option<Border>,
    pub rows: Vec<Line>,
}

/// A frame round a panel, with text set into its top and bottom edges.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Border {
    pub focused: bool,
    pub title: Line,
    pub top_right: Line,
    pub bottom_right: Line,
}

impl Panel {
    pub fn plain(area: Rect, wash: Wash, rows: Vec<Line>) -> Self {
        Self { area, wash, border: None, rows }
    }

    pub fn framed(area: Rect, border: Border, rows: Vec<Line>) -> Self {
        Self { area, wash: Wash::None, border: Some(border), rows }
    }
}

/// What a border leaves of an area.
pub fn inside(area: Rect) -> Rect {
    area.inner(ratatui::layout::Margin::new(1, 1))
}

/// Wraps lines to fit a panel, with a column of air on either side.
pub fn inset(lines: impl IntoIterator<Item = Line>, width: u16) -> Vec<Line> {
    let rows = lines.into_iter().flat_map(|line| line.wrap(usize::from(width).saturating_sub(2)));
    rows.map(|row| indented(" ", row)).collect()
}

/// Puts a margin before a row, under the row's own background.
pub fn indented(margin: &str, row: Line) -> Line {
    Line::of(margin, crate::text::Tone::Faint).washed(row.wash()).join(row)
}
