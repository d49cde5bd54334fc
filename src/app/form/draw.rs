//! A form as an overlay: its keys, and its place below the body.

use crossterm::event::KeyCode;
use ratatui::layout::Rect;

use super::{Form, rows};
use crate::{
    app::{
        App, Frame,
        commands::{Name, Scope},
        overlays::{Deed, Drawn, Edit, Overlay, Place, Sight, cell, deed},
    },
    layout::{
        geometry::take_bottom,
        panes::muted,
        reader::Motion,
        screen::{Border, Panel, indented, inside},
    },
    protocol::{ArtifactId, Pick},
    room::{Room, time_left},
    text::{Line, Tone},
    writes,
};

impl Overlay for Form {
    fn place(&self) -> Place {
        Place::Dock
    }

    fn scope(&self) -> Option<Scope> {
        Some(Scope::Typing)
    }

    fn draw(&self, sight: Sight, area: &mut Rect, frame: &mut Frame) -> Drawn {
        let most = usize::from(area.height * 2 / 3).max(3).saturating_sub(2);
        let (rows, cursor) = rows::rows(self, usize::from(area.width).saturating_sub(4), most);
        let names = sight.room().and_then(|room| self.completion(room));
        let (key, width) = (sight.keymap.key_of(Name::NextField), area.width.saturating_sub(4));
        let rows = [rows, Vec::from_iter(names.map(|it| it.row(key, width.into())))].concat();
        let dock = take_bottom(area, rows.len() + 2);
        let border = Border {
            focused: true,
            title: Line::of(&self.spec.title, Tone::Strong),
            top_right: floor_note(sight).filter(|_| self.spec.speech).unwrap_or_default(),
            bottom_right: rows::length(self),
        };
        let rows = rows.into_iter().map(|row| indented(" ", row)).collect();
        frame.screen.cursor = cursor.and_then(|(column, row)| cell(inside(dock), column + 1, row));
        frame.screen.panels.push(Panel::framed(dock, border, rows));
        Drawn::of_width(usize::from(area.width).saturating_sub(4))
    }

    fn take_drawn(&mut self, drawn: Drawn) {
        self.width = drawn.width;
    }

    fn edit(&mut self, edit: Edit) -> Option<Deed> {
        let used = match edit {
            Edit::Key(key) if key.code == KeyCode::PageUp => {
                return deed(|app| app.go(Motion::PageUp));
            }
            Edit::Key(key) if key.code == KeyCode::PageDown => {
                return deed(|app| app.go(Motion::PageDown));
            }
            Edit::Key(key) => self.press(key),
            Edit::Text(text) => self.insert(text),
            Edit::NextField { forward } => {
                self.move_focus(forward);
                true
            }
        };
        deed(App::keep_form).filter(|_| used)
    }

    fn submit(&self) -> Option<Deed> {
        deed(App::submit_form)
    }

    fn wants(&self, room: &Room) -> Vec<(ArtifactId, Pick)> {
        let Some((id, picks)) = &self.spec.reads else { return Vec::new() };
        let newest =
            room.artifacts.get(id).map(|it| Pick::Id(it.artifact.current_revision_id.clone()));
        picks.iter().cloned().chain(newest).map(|pick| (id.clone(), pick)).collect()
    }
}

/// Where the user stands with the speaking turn.
fn floor_note(sight: Sight) -> Option<Line> {
    let turn = sight.room()?.turn.as_ref()?;
    Some(match (turn.own_grant(), &turn.own) {
        (Some(grant), _) => {
            let left = time_left(grant.expires_at, sight.now);
            Line::of(format!("▶ the floor is yours, {left}"), Tone::Good)
        }
        (None, Some(own)) => Line::of(format!("◇ you are {}", writes::place(own)), Tone::Accent),
        (None, None) => muted("needs the speaking turn"),
    })
}
