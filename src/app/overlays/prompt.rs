//! The line that a search or a filter is typed on.

use ratatui::layout::Rect;

use super::{Deed, Drawn, Edit, Overlay, Place, Sight, cell, deed};
use crate::{
    app::{Frame, commands::Scope, field::Typed, form::typed_rows},
    layout::{geometry::take_bottom, screen::Panel},
    text::{Line, Tone, Wash},
};

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Search,
    Filter,
}

pub struct Prompt {
    pub purpose: Purpose,
    pub typed: Typed,
}

impl Overlay for Prompt {
    fn place(&self) -> Place {
        Place::Dock
    }

    fn scope(&self) -> Option<Scope> {
        Some(Scope::Typing)
    }

    fn draw(&self, _: Sight, area: &mut Rect, frame: &mut Frame) -> Drawn {
        let (label, hint) = match self.purpose {
            Purpose::Search => (" Search ", ""),
            Purpose::Filter => (" Filter ", "words, @participant, is:state, is:mine"),
        };
        let dock = take_bottom(area, 1);
        let width = usize::from(dock.width).saturating_sub(label.len());
        let (rows, (column, _)) = typed_rows(&self.typed, hint, width, 1);
        let rows = rows.into_iter().map(|row| Line::of(label, Tone::Key).join(row));
        frame.screen.cursor = cell(dock, label.len() + column, 0);
        frame.screen.panels.push(Panel::plain(dock, Wash::None, rows.collect()));
        Drawn::default()
    }

    fn edit(&mut self, edit: Edit) -> Option<Deed> {
        match edit {
            Edit::Key(key) => self.typed.press(key),
            Edit::Text(text) => self.typed.insert(text, false),
            Edit::NextField { .. } => return None,
        }
        let (purpose, text) = (self.purpose, self.typed.text());
        deed(move |app| app.narrow(purpose, &text))
    }

    fn submit(&self) -> Option<Deed> {
        let searches = self.purpose == Purpose::Search && !self.typed.text().is_empty();
        deed(move |app| {
            app.overlays.pop();
            if searches {
                app.find(true);
            }
        })
    }

    fn leave(&self) -> Option<Deed> {
        let purpose = self.purpose;
        deed(move |app| app.narrow(purpose, ""))
    }
}
