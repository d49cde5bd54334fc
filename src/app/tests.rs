//! The whole app on a made-up room, with no host and no runtime.

use std::sync::Arc;

use crossterm::event::{Event, KeyEvent};
use ratatui::layout::Rect;
use serde_json::json;

use super::{App, Effect, Msg, Setup};
use crate::{
    client::{Outcome, Seat, SeatSource},
    config::Key,
    protocol::{Secret, Write},
    room::tests::{self as made_up, DOCS, ME, at},
    store::{Change, Keep, Recalled},
};

struct Window {
    app: App,
    room: made_up::Scene,
    effects: Vec<Effect>,
    screen: String,
}

fn seat(token: &str) -> Seat {
    let anonymous = Seat::anonymous(made_up::empty_room().address);
    Seat { token: Some(Secret::new(token)), source: SeatSource::Saved, ..anonymous }
}

impl Window {
    fn on(room: made_up::Scene) -> Self {
        let app = App::new(Setup::default(), at(room.now)).unwrap();
        let mut window = Self { app, room, effects: Vec::new(), screen: String::new() };
        let room = Arc::new(window.room.room.clone());
        let recalled = Recalled::default();
        window.tell(Msg::Added { seat: Arc::new(seat("first")), room, recalled, show: true });
        window
    }

    fn tell(&mut self, msg: Msg) -> &mut Self {
        self.app.update(at(self.room.now), msg);
        loop {
            self.app.settle();
            let frame = self.app.draw(Rect::new(0, 0, 120, 30));
            self.app.take_shown(frame.shown);
            let lines = frame.screen.panels.iter().flat_map(|panel| {
                panel.border.iter().map(|border| &border.title).chain(&panel.rows)
            });
            self.screen = lines.map(|line| format!("{}\n", line.text())).collect();
            self.effects.extend(self.app.take_effects());
            if !self.app.needs_frame() {
                return self;
            }
        }
    }

    /// By their names, with spaces between.
    fn press(&mut self, keys: &str) -> &mut Self {
        for name in keys.split(' ') {
            let Key { code, modifiers } = name.parse().unwrap();
            self.tell(Msg::Input(Event::Key(KeyEvent::new(code, modifiers))));
        }
        self
    }

    fn paste(&mut self, text: &str) -> &mut Self {
        self.tell(Msg::Input(Event::Paste(text.to_owned())))
    }

    fn read_again(&mut self) -> &mut Self {
        self.tell(Msg::Room(0, Arc::new(self.room.room.clone())))
    }

    #[track_caller]
    fn sees(&mut self, text: &str) -> &mut Self {
        assert!(self.screen.contains(text), "no {text:?} in:\n{}", self.screen);
        self
    }

    #[track_caller]
    fn sees_no(&mut self, text: &str) -> &mut Self {
        assert!(!self.screen.contains(text), "{text:?} in:\n{}", self.screen);
        self
    }

    /// Presence is left out.
    fn writes(&self) -> Vec<&Write> {
        let writes = self.effects.iter().filter_map(|effect| match effect {
            Effect::Write { write, .. } => Some(&**write),
            _ => None,
        });
        writes.filter(|write| !matches!(write, Write::Composing { .. })).collect()
    }
}

fn quiet_room() -> Window {
    Window::on(made_up::Scene::new())
}

fn holding_work() -> Window {
    let mut room = made_up::Scene::new();
    room.work(1, json!({ "holder_id": ME, "created_by": ME }));
    Window::on(room)
}

#[test]
fn a_mark_is_stored_before_its_write_leaves_and_dropped_after_its_draft() {
    let mut window = quiet_room();
    window.press("i").paste("Hello").effects.clear();
    window.press("enter");
    let Some(Effect::Write { key, .. }) = window.effects.get(1) else {
        panic!("{:?}", window.effects)
    };
    assert!(matches!(window.effects[0], Effect::Keep(0, Keep::Unanswered(_))));

    let answer = Msg::Wrote(key.clone(), Outcome::Done(Box::default()));
    window.effects.clear();
    window.tell(answer).sees("✓");
    let dropped = window.effects.iter().position(
        |it| matches!(it, Effect::Keep(0, Keep::Draft(draft)) if draft.fields.is_empty()),
    );
    let answered =
        window.effects.iter().position(|it| matches!(it, Effect::Keep(0, Keep::Answered(_))));
    assert!(dropped.is_some() && dropped < answered, "{:?}", window.effects);
}

#[test]
fn a_question_goes_void_when_what_it_rests_on_changes() {
    let mut window = holding_work();
    window.press("2 x").sees("yes, send it");
    window.room.work(2, json!({ "holder_id": DOCS, "revision": "2", "holder_epoch": "2" }));
    window.read_again().sees_no("yes, send it").press("ctrl-y").sees("Nothing was sent");
    assert_eq!(window.writes(), [] as [&Write; 0]);
}

#[test]
fn a_refusal_names_the_key_that_would_work_and_goes_once_it_is_untrue() {
    let mut window = holding_work();
    window.press(":").paste("cancel-action").press("enter");
    window.sees("Select an action first; 2 lists them.");
    window.press("2").sees_no("Select an action");
}

#[test]
fn every_pane_opens_by_its_key_and_escape_returns_to_the_dashboard() {
    let mut window = holding_work();
    for id in crate::layout::geometry::PaneId::ALL {
        let key = window.app.context.key_of(super::panes::pane(id).command());
        window.press(&key).sees(&format!("{key} {}\n", super::panes::pane(id).name())).press("esc");
        assert!(window.app.panes.focus.is_on_dashboard(), "{id:?}");
    }
}

#[test]
fn joining_again_keeps_the_room_open_and_its_draft_on_screen() {
    for was_forgotten in [false, true] {
        let mut window = quiet_room();
        window.press("i").paste("Half a thought");
        if was_forgotten {
            window.tell(Msg::Changed(Change::Forgotten(seat("first").address)));
        }
        window.tell(Msg::Changed(Change::Seated(seat("second"))));
        assert!(window.effects.iter().any(|effect| matches!(effect, Effect::Follow(_))));

        let room = Arc::new(made_up::empty_room());
        let recalled = Recalled::default();
        window.tell(Msg::Added { seat: Arc::new(seat("second")), room, recalled, show: false });
        window.sees_no("forgotten").sees("Half a thought");
        window.press("enter").sees("being read with your new seat");
        window.read_again().press("enter");
        assert!(matches!(window.writes()[..], [Write::Discuss { .. }]), "{}", window.screen);
        assert_eq!(window.app.context.rooms.iter().count(), 1);
    }
}

#[test]
fn an_answer_to_a_selected_mention_begins_with_its_authors_name() {
    for keys in ["j i", "j enter i"] {
        let mut room = made_up::Scene::new();
        room.say(1, made_up::SECURITY, "@supervisor may I?").say(2, DOCS, "@supervisor and I?");
        let mut window = Window::on(room);
        window.press("0").sees("may I?").press(keys).press("enter").sees("after the name");
        window.paste("go on").press("enter");
        assert!(
            matches!(window.writes()[..], [Write::Discuss { body, .. }] if body == "@docs-agent go on"),
            "{keys}: {:?}",
            window.writes()
        );
    }
}

#[test]
fn escape_pressed_twice_at_a_question_leaves_the_form_too() {
    let mut window = quiet_room();
    window.press("x i").paste("Hello").press("enter").sees("middle of a word").press("esc");
    let mut again = KeyEvent::from(crossterm::event::KeyCode::Esc);
    again.kind = crossterm::event::KeyEventKind::Repeat;
    window.tell(Msg::Input(Event::Key(again)));
    assert!(!window.app.is_typing(), "{}", window.screen);
}

#[test]
fn asking_the_palette_to_close_does_not_quit() {
    let mut window = quiet_room();
    window.press(":").paste("close").press("enter");
    assert!(!window.effects.iter().any(|effect| matches!(effect, Effect::Quit)));
}
