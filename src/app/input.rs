//! Taking in keys, pastes and the mouse.

use crossterm::event::{
    Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use ratatui::layout::Position;

use super::{
    App, Effect, Msg,
    commands::{QUIT, TYPING, speech},
    frames::Region,
    intent::{Destination, Intent},
    keys::{Arrival, Before, Meaning, is_not_latin},
    overlays::Edit,
};
use crate::layout::reader::Motion;

const WHEEL_ROWS: i32 = 3;
const LINE_ENDS: [char; 2] = ['\r', '\n'];

fn key_for(character: char) -> KeyEvent {
    match character {
        '\r' => KeyCode::Enter.into(),
        '\n' => KeyEvent::new(KeyCode::Char('j'), KeyModifiers::CONTROL),
        '\t' => KeyCode::Tab.into(),
        _ => KeyCode::Char(character).into(),
    }
}

/// Keys that came behind the call for the editor could close the form that awaits its text.
fn awaits_editor(effects: &[Effect]) -> bool {
    effects.iter().any(|effect| matches!(effect, Effect::Edit(_)))
}

impl App {
    pub(super) fn take_input(&mut self, event: Event) {
        if awaits_editor(&self.effects) {
            return;
        }
        self.note_presence(&event);
        match event {
            Event::Key(key) if self.is_behind() && !self.quits(key) => {
                self.typed_ahead.push(Msg::Input(event));
            }
            Event::Paste(_) if self.is_behind() => self.typed_ahead.push(Msg::Input(event)),
            Event::Key(key) if key.kind != KeyEventKind::Release => {
                self.keys.arrival = if key.is_repeat() { Arrival::Held } else { Arrival::Typed };
                self.press(key);
            }
            // Pasted text is only ever text.
            Event::Paste(text) => {
                self.keys.before = Before::Nothing;
                if self.scene().is_form_sending() {
                    self.carry_out(speech::next_message());
                }
                self.carry_out(Intent::Edit(Edit::Text(text)));
            }
            Event::Mouse(mouse) => self.point(mouse),
            _ => {}
        }
    }

    /// They are keys, until they reach a field that takes lines with more than one to go.
    pub(super) fn take_burst(&mut self, text: &str) {
        self.note_presence(&Event::Key(KeyCode::Null.into()));
        self.keys.arrival = Arrival::Burst { into_form: self.overlays.form().is_some() };
        let last_break = text.trim_end_matches(LINE_ENDS).rfind(LINE_ENDS);
        for (at, next) in text.char_indices() {
            if awaits_editor(&self.effects) {
                return;
            }
            if self.is_behind() {
                return self.typed_ahead.push(Msg::Burst(text[at..].to_owned()));
            }
            let takes_lines = self.overlays.form().is_some_and(|form| form.takes_lines());
            if takes_lines && Some(at) <= last_break && !self.scene().is_form_sending() {
                return self.carry_out(Intent::Edit(Edit::Text(text[at..].to_owned())));
            }
            // Or the rest would reach the shell.
            if self.keys.before == Before::Quit && at + next.len_utf8() < text.len() {
                self.keys.before = Before::Word;
            }
            self.press(key_for(next));
        }
    }

    /// Whether letters are text now, and not commands.
    pub fn is_typing(&self) -> bool {
        self.scene().scopes().contains(&&TYPING)
    }

    /// Whether the terminal should be asked where each key is on the keyboard.
    pub fn wants_key_positions(&self) -> bool {
        self.keys.has_other_layout && !self.is_typing()
    }

    fn is_behind(&self) -> bool {
        self.overlays.is_catching_up() || !self.typed_ahead.is_empty()
    }

    fn quits(&self, key: KeyEvent) -> bool {
        self.context.settings.keymap.command(key.into(), &self.scene().scopes()) == Some(&QUIT)
    }

    fn press(&mut self, event: KeyEvent) {
        self.keys.has_other_layout |= is_not_latin(event.into()) && !self.is_typing();
        match self.keys.meaning(event, self.scene()) {
            Meaning::Do(intent, before) => {
                self.carry_out(intent);
                self.keys.before = before;
            }
            Meaning::First(intent, event) => {
                self.keys.before = Before::Nothing;
                self.carry_out(intent);
                self.press(event);
            }
        }
    }

    fn point(&mut self, mouse: MouseEvent) {
        let at = Position::new(mouse.column, mouse.row);
        let mut regions = self.last_frame.regions.iter();
        let Some(&(area, region)) = regions.rfind(|(area, _)| area.contains(at)) else { return };
        let motion = match mouse.kind {
            MouseEventKind::ScrollUp => Motion::Scroll(-WHEEL_ROWS),
            MouseEventKind::ScrollDown => Motion::Scroll(WHEEL_ROWS),
            MouseEventKind::Down(MouseButton::Left) if !self.overlays.has_dialog() => {
                Motion::Click(at.y - area.y)
            }
            _ => return,
        };
        self.keys.before = Before::Nothing;
        match (region, motion) {
            (Region::Tab(pane), Motion::Click(_)) => self.go(Destination::Pane(pane)),
            (Region::Tab(_), _) => {}
            (Region::Body, _) => self.scroll(motion),
            (Region::Pane(pane), _) => {
                if matches!(motion, Motion::Click(_)) {
                    self.panes.focus = pane;
                }
                self.panes.scroller(&self.context, pane).go(motion);
            }
        }
    }

    fn note_presence(&mut self, event: &Event) {
        let now = self.context.clock.now;
        let was_away = !self.presence.is_looking(now);
        self.presence.note(event, now);
        let Some(open) = self.context.rooms.current_mut() else { return };
        if was_away {
            open.note_return(now);
        }
        if self.presence.is_looking(now) && !self.panes.in_inbox() {
            open.count_as_seen();
        }
    }
}
