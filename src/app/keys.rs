//! What a key means. No rule here depends on the time between keys.
//!
//! - Every write but a message is asked about, and only a key that prose lacks says yes.
//! - A message is asked about too, if a word, a paste or a held key may be what sent it.
//! - A letter quits only when it is pressed twice.

use crossterm::event::{KeyCode, KeyEvent, KeyEventKind, KeyModifiers};

use super::{
    commands::{
        self, ANYWHERE, BACK, Command, HELP, MOVING, OPEN, QUIT, REPLAY, SAY, TYPING, palette,
        typing::LEAVE,
    },
    desk::DESK,
    intent::Intent,
    overlays::{Edit, question},
    panes::pane,
    scene::Scene,
};
use crate::{config::Key, layout::geometry::PaneId, room::Subject, text};

#[derive(Clone, Copy, Default)]
pub struct Keys {
    pub before: Before,
    pub arrival: Arrival,
    /// A key of another alphabet has been pressed where commands are taken.
    pub has_other_layout: bool,
}

/// What the last key was, as far as it bears on the next.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Before {
    #[default]
    Nothing,
    /// With those before it, it reads as the start of a word.
    Word,
    /// The first of the two that quit.
    Quit,
    /// It answered a question.
    Answer(Key),
    /// A plain `y` at a question, which may be the first letter of a word.
    PlainYes(char),
}

/// How the key in hand came.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Arrival {
    #[default]
    Typed,
    Held,
    /// With others, in one instant, and whether a form was open before they came.
    Burst {
        into_form: bool,
    },
}

pub enum Meaning {
    /// With what the key then is to the next one.
    Do(Intent, Before),
    /// Do this first, and then take that key afresh.
    First(Intent, KeyEvent),
}

fn character(key: Key) -> Option<char> {
    let KeyCode::Char(character) = key.code else { return None };
    (key.modifiers == KeyModifiers::NONE).then_some(character)
}

fn letter(key: Key) -> Option<char> {
    character(key).filter(|it| it.is_alphabetic())
}

impl Keys {
    pub fn is_mid_word(self) -> bool {
        match self.before {
            Before::Nothing => false,
            Before::Answer(key) => letter(key).is_some(),
            Before::Word | Before::Quit | Before::PlainYes(_) => true,
        }
    }

    /// Why a message that the key in hand sends may not have been meant.
    pub fn doubt(self) -> Option<&'static str> {
        match self.arrival {
            Arrival::Typed => None,
            Arrival::Held => Some("That key may have been held down."),
            Arrival::Burst { .. } => Some("This came all at once, as a paste does."),
        }
    }

    pub fn meaning(self, event: KeyEvent, scene: Scene) -> Meaning {
        let key = Key::from(event);
        let is_asking = scene.overlays.question().is_some();
        // Esc is pressed again and again on purpose, to get all the way out.
        let is_held = event.kind == KeyEventKind::Repeat && key.code != KeyCode::Esc;
        if self.before == Before::Answer(key) && is_held && !is_asking {
            return Meaning::Do(Intent::Nothing, self.before);
        }
        if scene.is_form_sending() {
            return while_sending(event, scene);
        }
        let scopes = scene.scopes();
        let keymap = &scene.cx.settings.keymap;
        match keymap.command(key, &scopes) {
            Some(command) if *command == QUIT && character(key).is_some() => self.quit(key, scene),
            Some(command) if *command == palette::PALETTE && self.is_mid_word() => {
                Meaning::Do(palette::opening_in_a_word(), Before::Nothing)
            }
            Some(command) => Meaning::Do(Intent::Run(command), self.after(key, command)),
            None if scopes.contains(&&TYPING) => {
                Meaning::Do(Intent::Edit(Edit::Key(event)), Before::Nothing)
            }
            // A slow line delivers Esc and the key after it together, which is how Alt is sent.
            None if key.modifiers == KeyModifiers::ALT => {
                let escape = keymap.command(Key::new(KeyCode::Esc, KeyModifiers::NONE), &scopes);
                Meaning::First(escape.map_or(Intent::Nothing, Intent::Run), key.code.into())
            }
            None if is_asking => self.at_question(key, scene),
            None => {
                // A word of another alphabet has no letter that opens a form.
                let is_word = character(key).is_some() && !is_not_latin(key);
                let before = if is_word { Before::Word } else { Before::Nothing };
                Meaning::Do(Intent::Remark(unbound(key, scene)), before)
            }
        }
    }

    fn after(self, key: Key, command: &Command) -> Before {
        if *command == question::YES || *command == question::NO {
            return Before::Answer(key);
        }
        let is_word = letter(key).is_some() && (self.is_mid_word() || !MOVING.has(command));
        if is_word { Before::Word } else { Before::Nothing }
    }

    fn quit(self, key: Key, scene: Scene) -> Meaning {
        if scene.overlays.top().is_some() {
            Meaning::Do(Intent::Close, Before::Word)
        } else if self.before == Before::Quit {
            Meaning::Do(Intent::Run(&QUIT), Before::Word)
        } else {
            Meaning::Do(Intent::Remark(format!("Press {key} again to quit.")), Before::Quit)
        }
    }

    /// Words that are typed on past a form's question go back into the form.
    fn at_question(self, key: Key, scene: Scene) -> Meaning {
        let plain_yes = letter(key).filter(|it| it.eq_ignore_ascii_case(&'y'));
        let takes_text = scene.overlays.forms().next().is_some_and(|form| form.takes_text());
        if let Some(next) = letter(key).filter(|_| takes_text && plain_yes.is_none()) {
            let text = match self.before {
                Before::PlainYes(first) => format!("\n{first}{next}"),
                _ => format!("\n{next}"),
            };
            let remark = "Nothing was sent. What you typed has gone into the form.".to_owned();
            let intents = [Intent::Close, Intent::Edit(Edit::Text(text)), Intent::Remark(remark)];
            return Meaning::Do(Intent::All(intents.into()), Before::Nothing);
        }
        if is_not_latin(key) {
            return Meaning::Do(Intent::Remark(not_latin(key)), Before::Word);
        }
        let yes = scene.cx.key_of(&question::YES);
        let no = scene.cx.key_of(&question::NO);
        let remark = format!("`{key}` does not confirm. Press {yes} for yes, or {no} to go back.");
        Meaning::Do(Intent::Remark(remark), plain_yes.map_or(Before::Word, Before::PlainYes))
    }
}

/// The form's text has gone, so the form gives way to whatever is typed next.
fn while_sending(event: KeyEvent, scene: Scene) -> Meaning {
    let key = Key::from(event);
    let keymap = &scene.cx.settings.keymap;
    if let Some(command) = keymap.command(key, &[&TYPING]) {
        let intent = if *command == LEAVE { Intent::Run(command) } else { Intent::Nothing };
        return Meaning::Do(intent, Before::Nothing);
    }
    let is_message = scene.overlays.form().is_some_and(|form| form.spec.is_message);
    let says = keymap.command(key, &[&ANYWHERE]) == Some(&SAY);
    match letter(key) {
        Some(_) if is_message && !says => Meaning::First(commands::speech::next_message(), event),
        _ => Meaning::First(Intent::Close, event),
    }
}

/// Why a key does nothing, and what would work.
fn unbound(key: Key, scene: Scene) -> String {
    let cx = scene.cx;
    if is_not_latin(key) {
        return not_latin(key);
    }
    let command_in = |scope| cx.settings.keymap.command(key, &[scope]);
    let opens_desk = matches!(scene.subject(), Some(Subject::Round(..) | Subject::Artifact(_)));
    let panes = PaneId::ALL.into_iter().filter(|id| pane(*id).scope() != &REPLAY);
    let panes =
        panes.filter(|id| command_in(pane(*id).scope()).is_some() && scene.panes.has_tab(cx, *id));
    let panes: Vec<_> =
        panes.map(|id| format!("{} {}", cx.key_of(pane(id).command()), pane(id).name())).collect();
    let instead = match command_in(&DESK) {
        Some(_) if scene.overlays.desk().is_some() => {
            format!("{} goes back to the text, where it works.", cx.key_of(&BACK))
        }
        Some(_) if opens_desk && scene.overlays.body().is_none() => {
            format!("Open the text first, with {}.", cx.key_of(&OPEN))
        }
        _ if command_in(&question::QUESTION) == Some(&question::YES) => {
            "No question is on screen to confirm.".to_owned()
        }
        _ if panes.is_empty() => format!("{} lists the keys.", cx.key_of(&HELP)),
        _ => format!("It works in {}.", text::list(&panes)),
    };
    format!("`{key}` does nothing here. {instead}")
}

/// Whether it is a letter of another alphabet, or a mark that goes with one.
pub fn is_not_latin(key: Key) -> bool {
    const FIRST_AFTER_LATIN: char = '\u{370}';
    matches!(key.code, KeyCode::Char(it) if it >= FIRST_AFTER_LATIN && it.is_alphabetic())
}

fn not_latin(key: Key) -> String {
    format!("`{key}` is not a Latin letter, so it is no command. Switch your keyboard layout.")
}
