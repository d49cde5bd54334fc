//! Terminal events, routed to commands. A held key, a key release and pasted text run none that writes.

use crossterm::event::{Event, KeyEvent, KeyEventKind, MouseButton, MouseEvent, MouseEventKind};
use jiff::{SignedDuration, Timestamp};
use ratatui::layout::Position;

use super::{App, commands::Command};
use crate::{
    config::Key,
    layout::{geometry::Pane, reader::Motion},
};

/// Keyboards wait up to about this long before they repeat a held key, then repeat within `REPEAT`.
const FIRST_REPEAT: SignedDuration = SignedDuration::from_millis(1000);
const REPEAT: SignedDuration = SignedDuration::from_millis(150);
const WHEEL_ROWS: i32 = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Region {
    Tab(Pane),
    Pane(Pane),
    Body,
}

/// Most terminals report a held key as presses. So a second press in a row waits a moment, and
/// is dropped if a third follows at the pace of a machine.
#[derive(Default)]
pub struct Repeats {
    last: Option<(Key, Timestamp)>,
    /// With the number of overlays that were open, since it is meant for the top one.
    deferred: Option<(&'static Command, usize)>,
    held: bool,
}

impl Repeats {
    pub fn is_waiting(&self) -> bool {
        self.deferred.is_some()
    }
}

impl App {
    pub(super) fn take_input(&mut self, event: Event) {
        match event {
            Event::Key(key) if key.kind != KeyEventKind::Release => self.press(key),
            Event::Paste(text) => {
                self.repeats = Repeats::default();
                self.paste(&text);
            }
            Event::Mouse(mouse) => self.point(mouse),
            Event::FocusGained | Event::FocusLost => {
                self.terminal_focused = event == Event::FocusGained
            }
            _ => {}
        }
    }

    fn press(&mut self, event: KeyEvent) {
        let key = Key::from(event);
        let last = self.repeats.last.replace((key, self.clock)).filter(|(last, _)| *last == key);
        let gap = last.map(|(_, at)| self.clock.duration_since(at).abs());
        if gap.is_none_or(|gap| gap >= REPEAT) {
            self.run_deferred();
        }
        let Some(command) = self.keymap.command(key, &self.scopes()) else {
            return self.type_key(event);
        };
        match gap.filter(|_| command.may_write()) {
            _ if command.may_write() && event.kind == KeyEventKind::Repeat => {}
            // Either a repeat, or a second press so quick that only a third can tell.
            Some(gap)
                if gap < REPEAT
                    && (self.repeats.deferred.take().is_some() || self.repeats.held) =>
            {
                self.repeats.held = true
            }
            Some(gap) if gap < FIRST_REPEAT => {
                (self.repeats.deferred, self.repeats.held) =
                    (Some((command, self.overlays.len())), false)
            }
            _ => {
                self.repeats.held = false;
                self.run(command);
            }
        }
    }

    pub(super) fn release_deferred_key(&mut self) {
        if self.repeats.last.is_none_or(|(_, at)| self.clock.duration_since(at).abs() >= REPEAT) {
            self.run_deferred();
        }
    }

    fn run_deferred(&mut self) {
        if let Some((command, _)) =
            self.repeats.deferred.take().filter(|(_, open)| *open == self.overlays.len())
        {
            self.run(command);
        }
    }

    fn point(&mut self, mouse: MouseEvent) {
        let at = Position::new(mouse.column, mouse.row);
        let Some(&(area, region)) = self.regions.iter().rfind(|(area, _)| area.contains(at)) else {
            return;
        };
        let modal = self.overlays.last().is_some_and(|overlay| !overlay.fills_body());
        let motion = match mouse.kind {
            MouseEventKind::ScrollUp => Motion::Scroll(-WHEEL_ROWS),
            MouseEventKind::ScrollDown => Motion::Scroll(WHEEL_ROWS),
            MouseEventKind::Down(MouseButton::Left) if !modal => Motion::Click(at.y - area.y),
            _ => return,
        };
        match (region, motion) {
            (Region::Tab(pane), Motion::Click(_)) => self.show(pane),
            (Region::Tab(_), _) => {}
            (Region::Body, _) => self.go(motion),
            (Region::Pane(pane), _) => {
                if matches!(motion, Motion::Click(_)) {
                    self.pane = pane;
                }
                self.with_pane(pane, |list, source| list.go(source, motion));
            }
        }
    }
}
