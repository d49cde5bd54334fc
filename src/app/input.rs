//! Keys and the mouse, routed to commands. No rule here depends on the time between keys.
//!
//! - Every write but a message is asked about, and only a key that prose lacks says yes.
//! - A message is asked about too, if a word, a paste or a held key may be what sent it.
//! - A letter quits only when it is pressed twice.

use crossterm::event::{
    Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use ratatui::layout::Position;

use super::{
    App, Effect,
    commands::{Command, Name, Scope},
    field::Kind,
    form::Form,
    overlays::{Confirm, Edit},
};
use crate::{
    config::Key,
    layout::{geometry::Pane, reader::Motion},
};

const WHEEL_ROWS: i32 = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Region {
    Tab(Pane),
    Pane(Pane),
    Body,
}

#[derive(Default)]
pub struct Keys {
    last: Option<Key>,
    /// The last key answered a question, so its repeats are the key being held.
    answered: bool,
    /// The last key was the first of the two that quit.
    quitting: bool,
    /// The keys just before this one read as the start of a word.
    pub in_word: bool,
    /// Why a message that this key sends is asked about first.
    pub doubt: Option<&'static str>,
    /// The key may be part of a paste that opened the form.
    pub pasting: bool,
}

fn character(key: Key) -> Option<char> {
    let KeyCode::Char(character) = key.code else { return None };
    (key.modifiers == KeyModifiers::NONE).then_some(character)
}

fn key_for(character: char) -> KeyEvent {
    match character {
        '\r' => KeyCode::Enter.into(),
        '\n' => KeyEvent::new(KeyCode::Char('j'), KeyModifiers::CONTROL),
        '\t' => KeyCode::Tab.into(),
        _ => KeyCode::Char(character).into(),
    }
}

impl App {
    /// Keys that came behind the call for the editor could close the form that awaits its text.
    fn awaits_editor(&self) -> bool {
        self.effects.iter().any(|effect| matches!(effect, Effect::Edit(_)))
    }

    pub(super) fn take_input(&mut self, event: Event) {
        if self.awaits_editor() {
            return;
        }
        self.note_gaze(&event);
        match event {
            Event::Key(key) if key.kind != KeyEventKind::Release => {
                let is_held = key.kind == KeyEventKind::Repeat;
                self.keys.doubt = is_held.then_some("That key may have been held down.");
                self.press(key);
            }
            Event::Paste(text) => self.paste(&text),
            Event::Mouse(mouse) => self.point(mouse),
            _ => {}
        }
    }

    pub(super) fn take_burst(&mut self, text: &str) {
        self.note_gaze(&Event::Key(KeyCode::Null.into()));
        self.keys.pasting = self.form().is_none();
        self.keys.doubt = Some("It came all at once, as a paste does.");
        for (at, next) in text.char_indices() {
            let rest = &text[at..];
            let has_lines = || rest.trim_end_matches(['\r', '\n']).contains(['\r', '\n']);
            if self.awaits_editor()
                || (self.takes_lines() && has_lines() && self.edit(Edit::Text(rest)))
            {
                break;
            }
            self.keys.quitting &= rest.len() == next.len_utf8();
            self.press(key_for(next));
        }
        self.keys.pasting = false;
    }

    fn takes_lines(&self) -> bool {
        let field = self.form().and_then(|form| form.spec.fields.get(form.focus));
        field.is_some_and(|field| matches!(field.kind, Kind::Text(_))) && !self.is_form_sending()
    }

    fn press(&mut self, event: KeyEvent) {
        let key = Key::from(event);
        let before = self.keys.last.replace(key);
        self.keys.answered &= before == Some(key) && event.kind == KeyEventKind::Repeat;
        if self.keys.answered {
            return;
        }
        let was_quitting = std::mem::take(&mut self.keys.quitting);
        if self.is_form_sending() && self.press_while_sending(key) {
            return;
        }
        let scopes = self.scopes();
        match self.keymap.command(key, &scopes) {
            Some(command) if command.id == Name::Quit && character(key).is_some() => {
                self.press_quit(key, was_quitting);
                self.keys.in_word = true;
            }
            Some(command) => self.press_command(key, command),
            None if scopes.contains(&Scope::Typing) => {
                if !self.edit(Edit::Key(event)) {
                    self.say_it_does_nothing(key);
                }
            }
            // A slow line delivers Esc and the key after it together, which is how Alt is sent.
            None if key.modifiers == KeyModifiers::ALT => {
                self.press(KeyCode::Esc.into());
                self.press(key.code.into());
            }
            None if scopes.contains(&Scope::Confirm) => self.press_at_question(key, before),
            None => {
                self.keys.in_word = character(key).is_some();
                self.say_it_does_nothing(key);
            }
        }
    }

    fn press_command(&mut self, key: Key, command: &Command) {
        let possible = self.run(command);
        self.keys.answered = command.scope == Scope::Confirm && self.top::<Confirm>().is_none();
        self.keys.in_word = match character(key) {
            Some(_) if command.scope == Scope::Motion => self.keys.in_word,
            Some(character) => character.is_alphabetic() || !possible,
            None => false,
        };
    }

    fn press_quit(&mut self, key: Key, again: bool) {
        if !self.overlays.is_empty() {
            if !self.desk_mut().is_some_and(super::desk::Desk::close_list) {
                self.overlays.pop();
            }
        } else if again {
            self.quit_unless_it_writes();
        } else {
            self.keys.quitting = true;
            self.remark(format!("Press {key} again to quit."));
        }
    }

    /// The form's text has gone, so it gives way to the next thing that is typed.
    /// Returns whether that has used the key up.
    fn press_while_sending(&mut self, key: Key) -> bool {
        let is_message = self.form().is_some_and(|form| form.spec.is_message);
        let in_form = self.keymap.command(key, &[Scope::Typing]).map(|it| it.id);
        if let Some(name) = in_form {
            return name != Name::Leave;
        }
        self.overlays.pop();
        let says = self.keymap.command(key, &[Scope::Global]).is_some_and(|it| it.id == Name::Say);
        let letter = character(key).filter(|it| it.is_alphabetic() && is_message && !says);
        letter.is_some_and(|letter| self.begin_next_message(&letter.to_string()))
    }

    fn begin_next_message(&mut self, text: &str) -> bool {
        self.keys.in_word = true;
        self.run(Name::Say.command()) && self.edit(Edit::Text(text))
    }

    /// Words that are typed on past a form's question go back into the form.
    fn press_at_question(&mut self, key: Key, before: Option<Key>) {
        let is_y = |letter: &char| letter.eq_ignore_ascii_case(&'y');
        let beneath = self.overlays.iter().rev().nth(1).and_then(|it| it.get::<Form>());
        let field = beneath.and_then(|form| form.spec.fields.get(form.focus));
        let takes_text = field.is_some_and(|it| matches!(it.kind, Kind::Text(_) | Kind::Line(_)));
        if let Some(next) =
            character(key).filter(|it| takes_text && it.is_alphabetic() && !is_y(it))
        {
            let start = before.and_then(character).filter(is_y).map(String::from);
            self.overlays.pop();
            self.edit(Edit::Text(&format!("\n{}{next}", start.unwrap_or_default())));
            return self.remark("Nothing was sent. What you typed has gone into the form.");
        }
        let yes = self.keymap.key_of(Name::Yes);
        let no = self.keymap.key_of(Name::No);
        self.remark(format!("`{key}` does not confirm. Press {yes} for yes, or {no} to go back."));
    }

    fn say_it_does_nothing(&mut self, key: Key) {
        let help = format!(" {} lists the keys.", self.keymap.key_of(Name::Help));
        let help = if self.scopes().contains(&Scope::Global) { &help } else { "" };
        self.remark(format!("`{key}` does nothing here.{help}"));
    }

    /// Pasted text is only ever text.
    fn paste(&mut self, text: &str) {
        self.keys = Keys::default();
        let is_taken = match self.is_form_sending() {
            true => self.overlays.pop().is_some() && self.begin_next_message(text),
            false => self.edit(Edit::Text(text)),
        };
        if !is_taken {
            let say = self.keymap.key_of(Name::Say);
            self.remark(format!("Nothing here takes pasted text. {say} starts a message."));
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
        self.keys = Keys::default();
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
