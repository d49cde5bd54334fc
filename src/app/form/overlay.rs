//! A form as an overlay: its place below the body, its keys, and submitting it.

use crossterm::event::KeyCode;
use ratatui::layout::Rect;

use super::{Form, Kind, rows};
use crate::{
    app::{
        Effect, Frame,
        commands::{Scope, TYPING, typing::NEXT_FIELD},
        context::Context,
        intent::{Intent, Planned},
        overlays::{Drawn, Edit, Overlay, Placement, cell},
        scene::Scene,
        status::Notice,
    },
    layout::{
        geometry::take_bottom,
        lines::muted,
        reader::Motion,
        screen::{Border, Panel, indented, inside},
    },
    protocol::{ArtifactId, Pick},
    room::{Room, time_left},
    text::{Line, Tone, sentence},
    writes,
};

impl Overlay for Form {
    fn placement(&self) -> Placement {
        Placement::Dock
    }

    fn scope(&self) -> &'static Scope {
        &TYPING
    }

    fn draw(&self, cx: &Context, area: &mut Rect, frame: &mut Frame) -> Drawn {
        let most = usize::from(area.height * 2 / 3).max(3).saturating_sub(2);
        let (rows, cursor) = rows::rows(self, usize::from(area.width).saturating_sub(4), most);
        let names = cx.room().and_then(|room| self.completion(room));
        let key = cx.key_of(&NEXT_FIELD);
        let names = names.map(|it| it.row(key, usize::from(area.width).saturating_sub(4)));
        let rows = [rows, Vec::from_iter(names)].concat();
        let dock = take_bottom(area, rows.len() + 2);
        let border = Border {
            focused: true,
            title: Line::of(&self.spec.title, Tone::Strong),
            top_right: floor_note(cx).filter(|_| self.spec.speech).unwrap_or_default(),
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

    fn edit(&mut self, edit: &Edit) -> Option<Intent> {
        let is_used = match edit {
            Edit::Key(key) if key.code == KeyCode::PageUp => {
                return Some(Intent::Move(Motion::PageUp));
            }
            Edit::Key(key) if key.code == KeyCode::PageDown => {
                return Some(Intent::Move(Motion::PageDown));
            }
            Edit::Key(key) => self.press(*key),
            Edit::Text(text) => self.insert(text),
            Edit::NextField { forward } => {
                self.move_focus(*forward);
                true
            }
            Edit::InEditor => return Some(self.ask_editor()),
        };
        is_used.then(|| self.typed())
    }

    fn submit(&mut self) -> Intent {
        if let Some(path) = self.file_named() {
            self.awaits_text = true;
            return Intent::effect(Effect::ReadFile(path.trim().into()));
        }
        if let Some((at, _)) = self.fault() {
            self.focus = at;
            return Intent::Tell(Notice::warning_while(move |scene| {
                scene.overlays.form()?.fault().filter(|(now, _)| *now == at).map(|(_, why)| why)
            }));
        }
        let is_unwritten = self.shown().any(|(_, field, value)| {
            field.kind == Kind::Exact && value.text().as_ref() == Some(&field.initial)
        });
        if is_unwritten { self.ask_editor() } else { Intent::plan(submitting) }
    }

    fn wants(&self, room: &Room) -> Vec<(ArtifactId, Pick)> {
        let Some((id, picks)) = &self.spec.reads else { return Vec::new() };
        let newest =
            room.artifacts.get(id).map(|it| Pick::Id(it.artifact.current_revision_id.clone()));
        picks.iter().cloned().chain(newest).map(|pick| (id.clone(), pick)).collect()
    }
}

/// A form that makes a write stays open until that is done. Any other closes at once.
fn submitting(scene: Scene) -> Planned {
    let Some(form) = scene.overlays.form() else { return Ok(Intent::Nothing) };
    Ok(match (form.spec.submit)(form, scene)? {
        Intent::Propose(mut proposal) => {
            proposal.drafts.push(form.draft_id.clone());
            Intent::Propose(proposal)
        }
        other => Intent::Close.then(other),
    })
}

impl Form {
    fn typed(&self) -> Intent {
        let is_composing = self.spec.speech && self.spec.doubt.is_none();
        Intent::Typed { draft: self.draft(), is_composing }
    }

    fn ask_editor(&mut self) -> Intent {
        let text = self.long_field().and_then(|at| self.values.get(at)?.text());
        self.awaits_text |= text.is_some();
        text.map_or(Intent::Nothing, |text| Intent::effect(Effect::Edit(text)))
    }

    /// Takes what the editor or a file gave, if it was this form that asked.
    pub fn take_text(&mut self, text: Result<String, String>) -> Intent {
        if !std::mem::take(&mut self.awaits_text) {
            return Intent::Nothing;
        }
        let is_from_file = self.file_named().is_some();
        match text {
            Ok(text) => self.fill(&text),
            Err(why) => return Intent::Tell(Notice::warning(sentence(&why))),
        }
        if !is_from_file || self.draft().fields.is_empty() {
            return self.typed();
        }
        self.typed()
            .then(Intent::tell("The file has been read. Enter shows what would be published."))
    }
}

/// Where the user stands with the speaking turn.
fn floor_note(cx: &Context) -> Option<Line> {
    let turn = cx.room()?.turn.as_ref()?;
    Some(match (turn.own_grant(), &turn.own) {
        (Some(grant), _) => {
            let left = time_left(grant.expires_at, cx.now());
            Line::of(format!("▶ the floor is yours, {left}"), Tone::Good)
        }
        (None, Some(own)) => Line::of(format!("◇ you are {}", writes::place(own)), Tone::Accent),
        (None, None) => muted("needs the speaking turn"),
    })
}
