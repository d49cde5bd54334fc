//! Making a frame from the state. This is also where the app learns what has been on screen.

mod alert;
mod bars;
mod desk;
mod dock;
mod form;
mod panes;

use ratatui::layout::Rect;

use super::{App, Effect, desk::Desk, overlay::Overlay};
use crate::{
    layout::{
        geometry::{self, Pane, take_bottom, take_top},
        screen::{Panel, Screen},
    },
    protocol::Pick,
    room::{Focus, Subject},
    text::Wash,
};

/// Artifacts whose newest version is asked for at once, to learn its number.
const NUMBERED_AT_ONCE: usize = 4;
const READ_AHEAD: usize = 4;

impl App {
    /// The caller must draw what this returns: it counts as shown.
    pub fn compose(&mut self, terminal: Rect) -> Screen {
        self.check_confirmation();
        self.repeats.note_frame();
        self.regions.clear();
        let (mut screen, mut area) = (Screen::default(), terminal);
        let width = usize::from(area.width);
        let hints = take_bottom(&mut area, 1);
        let header = take_top(&mut area, 1);
        let alert = self.attention_rows(terminal.width);
        let attention = take_top(&mut area, alert.len().min(usize::from(terminal.height / 10)));
        let notice = self.notice_rows(area.width, usize::from(area.height / 3).max(1));
        screen.panels.push(Panel::plain(take_bottom(&mut area, notice.len()), Wash::None, notice));
        self.lay_out_dock(&mut area, &mut screen);

        let dashboard = geometry::fits_dashboard(terminal) && !self.zoomed;
        self.rooms.iter_mut().for_each(|view| view.at_end = false);
        let over_conversation = self
            .overlays
            .iter()
            .any(|overlay| matches!(overlay, Overlay::Form(form) if form.over_conversation));
        let mut shown = Vec::new();
        if !self.lay_out_preview(area, &mut screen) {
            match self.body().filter(|_| !over_conversation) {
                Some(Overlay::Desk(_)) => self.lay_out_desk(area, &mut screen),
                Some(_) => self.lay_out_page(area, &mut screen),
                None => {
                    let focus = if over_conversation { Pane::Conversation } else { self.pane };
                    shown = self.lay_out_panes(area, focus, dashboard, &mut screen);
                }
            }
        }
        if !shown.contains(&Pane::Conversation) {
            self.note_conversation(None);
        }

        // Last, since they describe what has just been laid out.
        screen.panels.extend([
            Panel::plain(header, Wash::Bar, vec![self.header(width)]),
            Panel::plain(attention, Wash::None, alert),
            Panel::plain(hints, Wash::Bar, vec![self.hint_bar(width)]),
        ]);
        self.lay_out_picker(terminal, &mut screen);
        self.refocus(&shown);
        self.retitle();
        screen
    }

    /// Tells each room's follower what is being looked at.
    fn refocus(&mut self, shown: &[Pane]) {
        let wanted = self.focus(shown);
        for (index, view) in self.rooms.iter_mut().enumerate() {
            let focus = wanted.clone().filter(|_| self.current == Some(index)).unwrap_or_default();
            if view.focus != focus {
                self.effects.push(Effect::Focus(index, focus.clone()));
                view.focus = focus;
            }
        }
    }

    fn focus(&self, shown: &[Pane]) -> Option<Focus> {
        let scene = self.scene().ok()?;
        let room = scene.room;
        let newest = |id| {
            Some((
                Clone::clone(id),
                Pick::Id(room.artifacts.get(id)?.artifact.current_revision_id.clone()),
            ))
        };
        let preview = scene
            .view
            .preview
            .iter()
            .map(|(_, desk)| desk)
            .filter(|_| shown.contains(&Pane::Artifacts));
        let desks: Vec<_> = self.overlays.iter().filter_map(Overlay::desk).chain(preview).collect();
        let mut versions: Vec<_> = desks.iter().flat_map(|desk| desk.wants()).collect();
        versions.extend(scene.document().ok().and_then(|document| newest(&document.artifact.id)));
        if let Some((id, picks)) = self.form().and_then(|form| form.spec.reads.as_ref()) {
            versions.extend(picks.iter().map(|pick| (id.clone(), pick.clone())).chain(newest(id)));
        }
        // Both sides of an owed review are read ahead, so that it opens at once.
        for mut desk in scene
            .view
            .duties
            .iter()
            .filter_map(|duty| Desk::open(room, &duty.subject))
            .take(READ_AHEAD)
        {
            desk.resolve_base(room);
            versions.extend(desk.wants());
        }
        let unnumbered = room.artifacts.iter().filter(|(_, document)| document.newest().is_none());
        versions.extend(
            unnumbered
                .filter(|_| shown.contains(&Pane::Artifacts))
                .take(NUMBERED_AT_ONCE)
                .filter_map(|(id, _)| newest(id)),
        );

        let reviews =
            shown.contains(&Pane::Reviews).then(|| self.selected_subject(Pane::Reviews)).flatten();
        let action =
            [scene.subject, reviews].into_iter().flatten().find_map(|subject| match subject {
                Subject::Action(id) | Subject::Round(id, _) => Some(id),
                _ => None,
            });
        Some(Focus {
            on_screen: true,
            history: true,
            receipts: shown.contains(&Pane::Decisions),
            writing: self
                .overlays
                .iter()
                .any(|it| matches!(it, Overlay::Form(_) | Overlay::Confirm(_))),
            action,
            versions,
        })
    }
}
