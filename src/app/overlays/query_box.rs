//! One line to type in, above a list whose cursor the arrow keys move.

use crossterm::event::{KeyCode, KeyModifiers};
use ratatui::layout::Rect;

use super::{Edit, cell};
use crate::{
    app::{Frame, form::typed_rows},
    layout::screen::indented,
    text::{Editor, Line, Tone, Wash},
};

const PAGE: isize = 10;
/// The sign, with a space on each side.
const LEAD: usize = 3;

#[derive(Default)]
pub struct QueryBox(Editor);

/// What an edit did.
pub enum Typed {
    /// It asks to move the list's cursor by so many.
    Step(isize),
    Changed,
    Unchanged,
}

impl QueryBox {
    pub fn text(&self) -> &str {
        self.0.text()
    }

    /// `None` for an edit that one line does not take.
    pub fn edit(&mut self, edit: &Edit) -> Option<Typed> {
        let before = self.text().to_owned();
        match edit {
            Edit::InEditor => return None,
            Edit::NextField { forward } => return Some(Typed::Step(if *forward { 1 } else { -1 })),
            Edit::Key(key) => match step(key.code, key.modifiers) {
                Some(by) => return Some(Typed::Step(by)),
                None => _ = self.0.press(*key, usize::MAX),
            },
            Edit::Text(text) => self.0.insert(text, false),
        }
        Some(if self.text() == before { Typed::Unchanged } else { Typed::Changed })
    }

    /// The line and the rule under it, at the top of `area`. The terminal's cursor goes there.
    pub fn draw(&self, sign: char, hint: &'static str, area: Rect, frame: &mut Frame) -> Vec<Line> {
        let width = usize::from(area.width).saturating_sub(LEAD + 1);
        let (typed, (column, _)) = typed_rows(&self.0, hint, width, 1);
        frame.screen.cursor = cell(area, column + LEAD, 0);
        let led = |row| Line::of(format!(" {sign} "), Tone::Key).join(row);
        let rule = Line::of("─".repeat(area.width.into()), Tone::Border);
        typed.into_iter().map(led).chain([rule]).collect()
    }
}

fn step(code: KeyCode, modifiers: KeyModifiers) -> Option<isize> {
    match (code, modifiers) {
        (KeyCode::Down, _) | (KeyCode::Char('n'), KeyModifiers::CONTROL) => Some(1),
        (KeyCode::Up, _) | (KeyCode::Char('p'), KeyModifiers::CONTROL) => Some(-1),
        (KeyCode::PageDown, _) => Some(PAGE),
        (KeyCode::PageUp, _) => Some(-PAGE),
        _ => None,
    }
}

/// A row of the list beneath.
pub fn listed(row: Line, is_selected: bool) -> Line {
    match is_selected {
        true => Line::of("▌", Tone::Accent).join(row).washed(Wash::Selected),
        false => indented(" ", row),
    }
}
