//! The whole app on a made-up room, with no host and no runtime.

use std::sync::Arc;

use crossterm::event::{Event, KeyEvent};
use ratatui::layout::Rect;
use serde_json::json;

use super::{App, Effect, Msg, Setup};
use crate::{
    client::{Outcome, Seat, SeatSource},
    config::Key,
    protocol::{Secret, Seq, Write},
    room::{
        Update,
        tests::{self as made_up, DOCS, ME, at},
    },
    store::{Change, Draft, FieldId, Keep, Purpose, Recalled, Unsent},
    writes::DraftId,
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

    fn run_jobs(&mut self) -> &mut Self {
        for effect in std::mem::take(&mut self.effects) {
            if let Effect::Run(job) = effect {
                job.run();
            }
        }
        self.tell(Msg::Ran)
    }

    fn finds_drafts(&mut self, texts: &[&str]) -> &mut Self {
        let draft = |text: &&str| Draft {
            id: DraftId(text.to_string()),
            purpose: Purpose::Say,
            fields: [(FieldId::Message, text.to_string())].into(),
            shared: false,
        };
        let unsent = Unsent { drafts: texts.iter().map(draft).collect(), marks: Vec::new() };
        self.tell(Msg::Recalled { room: 0, edits: 0, unsent })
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

/// At the desk of an open round.
fn reviewing() -> Window {
    let mut room = made_up::Scene::new();
    let read = json!({ "artifact": made_up::artifact(1, 1), "revision": made_up::version(1, 1) });
    room.rounds(2, &[(1, &[])]).apply(Update::Artifact(made_up::wire(read)));
    let mut window = Window::on(room);
    window.press("3 enter").run_jobs();
    window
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
            window.press("enter").sees("has been forgotten");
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

#[test]
fn a_colon_in_a_sentence_does_not_lead_to_the_shell() {
    let cases =
        [(":", " leave", false), ("2 :", " q", false), ("x :", "quit", false), (":", "quit", true)];
    for (keys, typed, quits) in cases {
        let mut window = quiet_room();
        window.press(keys).paste(typed).press("enter");
        assert_eq!(window.effects.iter().any(|it| matches!(it, Effect::Quit)), quits, "{typed}");
    }
}

#[test]
fn a_draft_that_was_in_doubt_asks_until_it_is_sent_or_emptied() {
    let doubts: [fn(&mut Window) -> &mut Window; 3] = [
        |window| window.press("x i").paste("ck check").press("esc"),
        |window| window.finds_drafts(&["Old thought"]).press("i enter n esc"),
        |window| window.press("i").tell(Msg::Burst("Pasted\r".into())).press("n esc"),
    ];
    for doubt in doubts {
        let mut window = quiet_room();
        doubt(&mut window).press("i").paste("Go on").press("enter").sees("written earlier");
        assert_eq!(window.writes(), [] as [&Write; 0]);
        window.press("esc ctrl-u esc i").paste("Go on").press("enter");
        assert!(matches!(window.writes()[..], [Write::Discuss { body, .. }] if body == "Go on"));
    }
}

#[test]
fn a_draft_says_how_many_are_behind_it() {
    let mut window = quiet_room();
    window.finds_drafts(&["First words", "Second words"]).press("i").sees("First words");
    window.sees("1 more draft").press("ctrl-u esc i").sees("Second words").sees_no("more draft");
}

#[test]
fn quitting_prints_the_drafts_of_a_room_that_has_been_forgotten() {
    let mut window = quiet_room();
    window.press("i").paste("Half a thought").press("esc");
    assert_eq!(window.app.farewell(&[]), [""; 0]);
    window.tell(Msg::Changed(Change::Forgotten(seat("first").address)));
    assert_eq!(window.app.farewell(&[]).last().unwrap(), "  Message: Half a thought");
}

#[test]
fn an_approval_says_that_it_takes_the_words_of_an_abandoned_objection() {
    let mut window = reviewing();
    window.press("a").sees("yes, send it").sees_no("another answer");
    window.press("esc r").paste("Do not ship").press("esc a").sees("began for another answer");
}

#[test]
fn a_line_comment_outlives_the_forgetting_of_its_room() {
    let mut window = reviewing();
    window.press("c").paste("Say how").press("enter");
    window.tell(Msg::Changed(Change::Forgotten(seat("first").address)));
    assert!(window.app.farewell(&[]).concat().contains("Say how"));

    window.effects.clear();
    let room = Arc::new(window.room.room.clone());
    let recalled = Recalled::default();
    window.tell(Msg::Added { seat: Arc::new(seat("second")), room, recalled, show: false });
    let is_stored = |it: &Effect| matches!(it, Effect::Keep(0, Keep::Draft(draft)) if draft.shared);
    assert!(window.effects.iter().any(is_stored), "{:?}", window.effects);
}

#[test]
fn messages_are_not_read_while_the_history_that_goes_between_them_is_on_its_way() {
    let mut room = made_up::Scene::new();
    room.room.history.backfilled = Some(Seq(0));
    let mut window = Window::on(room);
    window.room.say(1, DOCS, "Soon pushed away");
    window.read_again().press("G").sees("Soon pushed away");
    assert_eq!(window.app.context.rooms[0].unread(), 1);
    window.room.room.history.backfilled = None;
    assert_eq!(window.read_again().app.context.rooms[0].unread(), 0);
}
