//! Terminal events, routed to commands. A held key, a key release and pasted text run none that writes.

use crossterm::event::{Event, KeyEvent, KeyEventKind, MouseButton, MouseEvent, MouseEventKind};
use jiff::{SignedDuration, Timestamp};
use ratatui::layout::Position;

use super::{
    App,
    commands::{Command, Scope},
};
use crate::{
    config::Key,
    layout::{geometry::Pane, reader::Motion},
    room::Subject,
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
    last: Option<Press>,
    deferred: Option<(KeyEvent, Aim)>,
    held: bool,
}

#[derive(Clone, Copy)]
struct Press {
    key: Key,
    at: Timestamp,
    /// It answered a confirmation, so its repeats must not be typed into the form beneath.
    answered: bool,
    /// A frame has shown what came of it.
    shown: bool,
}

/// What a key is meant for: the room, the number of open overlays, and the selection.
type Aim = (Option<usize>, usize, Option<Subject>);

impl Repeats {
    pub fn is_waiting(&self) -> bool {
        self.deferred.is_some()
    }

    pub fn note_frame(&mut self) {
        self.last.iter_mut().for_each(|last| last.shown = true);
    }
}

impl App {
    pub(super) fn take_input(&mut self, event: Event) {
        // Keys that came behind the call for the editor could close the form that awaits its text.
        if self.effects.iter().any(|effect| matches!(effect, super::Effect::Edit(_))) {
            return;
        }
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
        let (key, at) = (Key::from(event), self.clock);
        let gap = |last: &Press| at.duration_since(last.at).abs();
        let last = self.repeats.last.filter(|last| last.key == key && gap(last) < FIRST_REPEAT);
        if last.is_none_or(|last| gap(&last) >= REPEAT) {
            self.run_deferred();
        }
        let command = self.keymap.command(key, &self.scopes());
        let carried = last.is_some_and(|last| last.answered);
        let answered = carried || command.is_some_and(|it| it.scope == Scope::Confirm);
        self.repeats.last = Some(Press { key, at, answered, shown: false });
        self.repeats.held &= last.is_some();

        let guarded = command.map_or(carried, Command::may_write);
        match last {
            _ if !guarded => self.act(event),
            _ if event.kind == KeyEventKind::Repeat => {}
            None => self.act(event),
            // A slow line can leave a pause in the repeats, so only a long one ends a hold.
            Some(_) if self.repeats.deferred.take().is_some() || self.repeats.held => {
                self.repeats.held = true
            }
            Some(last) if last.shown => self.repeats.deferred = Some((event, self.aim())),
            // It would act, a moment from now, on a frame that had not been drawn when it came.
            Some(_) => self.repeats.held = true,
        }
    }

    fn act(&mut self, event: KeyEvent) {
        match self.keymap.command(event.into(), &self.scopes()) {
            Some(command) => self.run(command),
            None => self.type_key(event),
        }
    }

    fn aim(&self) -> Aim {
        (self.current, self.overlays.len(), self.subject())
    }

    pub(super) fn release_deferred_key(&mut self) {
        if self.repeats.last.is_none_or(|last| self.clock.duration_since(last.at).abs() >= REPEAT) {
            self.run_deferred();
        }
    }

    fn run_deferred(&mut self) {
        if let Some((event, _)) = self.repeats.deferred.take().filter(|(_, aim)| *aim == self.aim())
        {
            self.act(event);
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
