//! Keys and the mouse, routed to commands, and the rules by which prose confirms nothing.
//!
//! The terminal says when the keys have rested for [`PAUSE`]. Keys between two rests are a run.
//! - A question takes its yes only after a rest.
//! - A letter lets a write go, or quits, only if the next key does not make a word of it.
//! - Once a run reads as words, it is put in a form, where the rest of it is only text.
//! - What was opened in the middle of a word asks before it sends.

use std::time::Duration;

use crossterm::event::{
    Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use ratatui::layout::Position;

use super::{
    App, Effect,
    commands::{Command, Name, Scope},
    overlays::{Confirm, Edit},
    plans,
};
use crate::{
    config::Key,
    layout::{geometry::Pane, reader::Motion},
};

/// Twice the time between the keys of a slow typist, longer than a keyboard waits before it
/// repeats a held key, and less than a second's look.
pub const PAUSE: Duration = Duration::from_millis(850);
const WHEEL_ROWS: i32 = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Region {
    Tab(Pane),
    Pane(Pane),
    Body,
}

#[derive(Default)]
pub struct Keys {
    /// The run's characters that were taken for commands, since its last other key.
    run: String,
    last: Option<Key>,
    /// The last key answered a question or let a write go, so its repeats are the key being held.
    spent: bool,
    /// The run's last letter was that of quitting.
    quitting: bool,
    /// A key of this run did nothing.
    missed: bool,
    /// The last command key did nothing, however long ago. The user may think a form is open.
    astray: bool,
    /// What is open may have been opened by prose.
    pub suspect: bool,
}

impl Keys {
    pub fn miss(&mut self) {
        (self.missed, self.astray) = (true, true);
    }

    pub fn could_be_a_word(&self) -> bool {
        !self.run.is_empty()
    }
}

fn character(key: Key) -> Option<char> {
    let KeyCode::Char(character) = key.code else { return None };
    (key.modifiers == KeyModifiers::NONE).then_some(character)
}

impl App {
    pub(super) fn take_input(&mut self, event: Event) {
        // Keys that came behind the call for the editor could close the form that awaits its text.
        if self.effects.iter().any(|effect| matches!(effect, Effect::Edit(_))) {
            return;
        }
        self.note_gaze(&event);
        match event {
            Event::Key(key) if key.kind != KeyEventKind::Release => self.press(key),
            Event::Paste(text) => self.paste(&text),
            Event::Mouse(mouse) => self.point(mouse),
            _ => {}
        }
    }

    pub(super) fn take_pause(&mut self) {
        self.fire();
        if self.keys.quitting {
            self.quit();
        }
        self.top_mut::<Confirm>().into_iter().for_each(|confirm| confirm.looked_at = true);
        // With nothing typed yet in what the run opened, the rest is a look at it.
        let suspect = self.keys.suspect && self.keys.run.is_empty();
        self.keys = Keys { astray: self.keys.astray, suspect, ..Keys::default() };
    }

    fn press(&mut self, event: KeyEvent) {
        let key = Key::from(event);
        let repeated =
            self.keys.last.replace(key) == Some(key) || event.kind == KeyEventKind::Repeat;
        if repeated && self.keys.spent {
            return;
        }
        let follows_answer = std::mem::take(&mut self.keys.spent);
        let letter = character(key).filter(|next| next.is_alphabetic() && !repeated);
        if std::mem::take(&mut self.keys.quitting) {
            return match letter {
                Some(next) => self.catch_prose(next),
                None => self.quit(),
            };
        }
        if self.armed.is_some() {
            match character(key).filter(|next| self.goes_on_to_spell(key, *next)) {
                Some(next) => return self.catch_prose(next),
                None => (self.fire(), self.keys.run.clear()),
            };
        } else if let Some(next) = letter.filter(|_| follows_answer && self.form().is_some()) {
            // The answer was the first letter of a word for the form beneath.
            return self.catch_prose(next);
        }
        let scopes = self.scopes();
        let command = self.keymap.command(key, &scopes);
        match scopes.contains(&Scope::Typing) {
            true => self.press_in_text(event, command, repeated),
            // A slow line delivers Esc and the key after it together, which is how Alt is sent.
            false if command.is_none() && key.modifiers == KeyModifiers::ALT => {
                self.press(KeyCode::Esc.into());
                self.press(key.code.into());
            }
            false => self.press_as_command(key, command, repeated),
        }
    }

    /// After a yes, moving on and quitting are taken at their word, and so is what begins no word.
    fn goes_on_to_spell(&self, key: Key, next: char) -> bool {
        let command = self.keymap.command(key, &[Scope::Global, Scope::Motion]);
        let moves_on = command.is_some_and(|it| it.scope == Scope::Motion || it.id == Name::Quit);
        match self.armed.as_ref().is_some_and(|armed| armed.confirmed) {
            true => (next.is_alphabetic() || " '’-,".contains(next)) && !moves_on,
            false => !next.is_ascii_digit(),
        }
    }

    fn press_as_command(&mut self, key: Key, command: Option<&'static Command>, repeated: bool) {
        let moves = command.is_some_and(|it| it.scope == Scope::Motion);
        let mid_word = self.keys.run.ends_with(char::is_alphabetic) && character(key).is_some();
        match character(key) {
            Some(next) if !repeated && !moves && self.reads_as_prose(next, command) => {
                return self.catch_prose(next);
            }
            Some(next) => self.keys.run.push(next),
            None => (self.keys.run, self.keys.missed) = (String::new(), false),
        }
        let Some(command) = command else {
            (self.keys.missed, self.keys.astray) = (character(key).is_some(), true);
            return self.say_it_does_nothing(key);
        };
        if command.id == Name::Quit && character(key).is_some() {
            // Or the rest of a sentence would reach the shell.
            self.keys.quitting = true;
            return self.remark("Quitting…");
        }
        if !moves && command.scope != Scope::Confirm {
            self.keys.suspect = std::mem::take(&mut self.keys.astray) || mid_word;
        }
        self.keys.missed &= moves;
        let possible = self.run(command);
        self.keys.astray |= !possible;
        let answered = command.scope == Scope::Confirm && self.top::<Confirm>().is_none();
        self.keys.spent = (answered && character(key).is_some()) || self.armed.is_some();
    }

    fn reads_as_prose(&self, next: char, command: Option<&Command>) -> bool {
        match command {
            None => self.keys.missed || (next == ' ' && !self.keys.run.is_empty()),
            Some(_) => self.keys.missed && next.is_alphabetic(),
        }
    }

    fn press_in_text(
        &mut self,
        event: KeyEvent,
        command: Option<&'static Command>,
        repeated: bool,
    ) {
        let (key, sending) = (Key::from(event), self.is_form_sending());
        let (run, missed) =
            (std::mem::take(&mut self.keys.run), std::mem::take(&mut self.keys.missed));
        let says = self.keymap.command(key, &[Scope::Global]).filter(|it| it.id == Name::Say);
        match (command, character(key)) {
            (Some(command), _) if command.may_write() && sending => {}
            (Some(command), _) if command.may_write() && repeated => {
                self.add_trouble(&format!("The second {key} came too soon to count."))
            }
            (Some(command), _) => self.keys.missed = !self.run(command),
            // The form's text has gone, so what is typed now is the next message or stray.
            (None, Some(next)) if sending => match says {
                Some(say) => {
                    self.keys.suspect = false;
                    self.run(say);
                }
                None => self.catch_prose(next),
            },
            // Enter sent nothing, or the field takes no letters, and the user has not noticed.
            (None, Some(next)) if missed => {
                self.keys.run = run;
                self.catch_prose(next);
            }
            (None, _) if self.edit(Edit::Key(event)) => {}
            (None, next) => {
                self.keys.run = run.chars().chain(next).collect();
                self.keys.missed = next.is_some_and(char::is_alphabetic);
                self.say_it_does_nothing(key);
            }
        }
    }

    fn say_it_does_nothing(&mut self, key: Key) {
        let help = format!(" {} lists the keys.", self.keymap.key_of(Name::Help));
        let help = if self.scopes().contains(&Scope::Global) { &help } else { "" };
        self.remark(format!("`{key}` does nothing here.{help}"));
    }

    /// Ends whatever the run had begun, and puts its characters where they are only text.
    fn catch_prose(&mut self, next: char) {
        let words = format!("{}{next}", self.keys.run);
        let asked = self.overlays.pop_if(|overlay| overlay.get::<Confirm>().is_some()).is_some();
        let stopped = self.armed.take().is_some() || asked;
        self.keys = Keys { last: self.keys.last, suspect: true, ..Keys::default() };
        self.take_stray(&words);
        if stopped {
            self.remark("Those keys read as words, so nothing was sent.");
        }
    }

    fn take_stray(&mut self, words: &str) {
        let append = |app: &mut Self| {
            let typed = app.form().and_then(|form| form.values.get(form.focus)?.text());
            let gap = if typed.is_some_and(|text| !text.is_empty()) { "\n" } else { "" };
            app.edit(Edit::Text(&format!("{gap}{words}")))
        };
        if !append(self) {
            self.open_form(plans::speech::stray());
            append(self);
            self.notice.take_if(|notice| notice.until.is_some());
        }
    }

    /// Pasted text is only ever text.
    fn paste(&mut self, text: &str) {
        self.keys.last = None;
        self.fire();
        if self.is_form_sending() {
            self.take_stray(text);
        } else if !self.edit(Edit::Text(text)) {
            self.remark("Nothing here takes pasted text.");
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
