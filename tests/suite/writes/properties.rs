//! Random keys, pastes, clicks, sizes and room updates: no panic, and no write that was not asked for.

use std::{cell::RefCell, collections::BTreeSet, sync::Arc};

use crossterm::event::{
    Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use jiff::{SignedDuration, Timestamp};
use proptest::{
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed, TestRunner},
};
use ratatui::{buffer::Buffer, layout::Rect};
use roomwatch::{
    app::{App, Effect, Msg, Setup},
    client::{Failure, Outcome, Seat},
    protocol::*,
    room::Room,
    store::Recalled,
    ui::{self, paint::Painter},
};

use super::scenes::Scene::{self, *};
use crate::support::user::{keys_in, present, seat_of, words_of};

const SCENES: [Scene; 11] = [
    Turns, Mine, Lapsed, Offered, Drafted, Proposed, InReview, Reviewed, Claimed, Collecting,
    Voting,
];
const KEYS: &str = "0123456789aAbBcCdeFfgGhijkLmnNoOprRsStuvwxyYz./:?][<enter><esc><tab><shift-tab><up><down><pgdn><backspace><ctrl-x><ctrl-y><ctrl-j><space>";
/// Runs of keys that lead somewhere, since chance alone seldom gets to the end of a form.
const PHRASES: [&str; 16] = [
    "iab<enter>",
    "3<enter>",
    "5<enter>",
    "2x",
    "2c",
    "2d<enter>",
    "2sab<enter><ctrl-y>",
    "6c<enter>",
    "6b",
    "rab<enter>",
    "a",
    "<ctrl-y>",
    "<ctrl-y>",
    "<enter>",
    "<esc><esc>",
    "5p<enter>",
];

#[derive(Clone, Debug)]
enum Step {
    /// With the pause before each key, and whether a frame follows each or only the last.
    Keys(Vec<KeyEvent>, i64, bool),
    Paste(&'static str),
    Mouse(MouseEventKind, u16, u16),
    Resize(u16, u16),
    Room(usize),
    /// The writes under way end: done, refused or unknown.
    End(u8),
}

fn step() -> impl Strategy<Value = Step> {
    let kinds =
        [KeyEventKind::Press, KeyEventKind::Press, KeyEventKind::Repeat, KeyEventKind::Release];
    let key = (select(keys_in(KEYS)), select(kinds.to_vec()))
        .prop_map(|(key, kind)| vec![KeyEvent { kind, ..key }]);
    let keys = prop_oneof![key, select(PHRASES.to_vec()).prop_map(keys_in)];
    let mouse = vec![
        MouseEventKind::Down(MouseButton::Left),
        MouseEventKind::ScrollUp,
        MouseEventKind::ScrollDown,
    ];
    let sizes =
        vec![(1, 1), (14, 5), (59, 19), (2, 40), (90, 2), (80, 24), (80, 24), (80, 24), (120, 36)];
    prop_oneof![
        20 => (keys, select(vec![20, 1500, 1500]), prop::bool::weighted(0.8)).prop_map(|(keys, pause, drawn)| Step::Keys(keys, pause, drawn)),
        1 => select(vec!["y\r", "t", "\u{1b}[2J日本\t👩‍👩‍👧\n\u{202e}"]).prop_map(Step::Paste),
        2 => (select(mouse), 0..125u16, 0..40u16).prop_map(|(kind, x, y)| Step::Mouse(kind, x, y)),
        1 => prop_oneof![select(sizes), (1..130u16, 1..40u16)].prop_map(|(x, y)| Step::Resize(x, y)),
        1 => (0..SCENES.len()).prop_map(Step::Room),
        3 => (0..3u8).prop_map(Step::End),
    ]
}

/// The app alone: no effect of its leaves this struct.
struct Monkey {
    app: App,
    clock: Timestamp,
    size: Rect,
    /// The last key, and the frame that it answered.
    last: Option<(KeyEvent, String)>,
    screen: String,
    sending: Vec<IdempotencyKey>,
    sent: Vec<Write>,
    /// The last message was that a write is done, which lets a held post go.
    answered: bool,
}

impl Monkey {
    fn tell(&mut self, msg: Msg) {
        let by_key = matches!(
            &msg,
            Msg::Input(Event::Key(KeyEvent {
                kind: KeyEventKind::Press | KeyEventKind::Repeat,
                ..
            }))
        );
        self.answered = matches!(msg, Msg::Wrote(_, Outcome::Done(_)));
        self.app.update(self.clock, msg);
        self.take_effects(by_key);
    }

    fn take_effects(&mut self, by_key: bool) {
        for effect in self.app.take_effects() {
            match effect {
                Effect::Write { write, key, .. } => {
                    self.check(&write, by_key);
                    self.sending.push(key);
                    self.sent.push(*write);
                }
                Effect::Run(job) => {
                    job.run();
                    self.tell(Msg::Ran);
                }
                Effect::Edit(text) => self.tell(Msg::Text(Ok(format!("{text}more\r\n")))),
                _ => {}
            }
        }
    }

    fn check(&self, write: &Write, by_key: bool) {
        let is_yes = |key: &KeyEvent| {
            key.code == KeyCode::Char('y') && key.modifiers == KeyModifiers::CONTROL
        };
        let last = self.last.as_ref();
        let confirmed = last.is_some_and(|(key, frame)| is_yes(key) && frame == "CONFIRMATION");
        let meant = match write {
            Write::Composing { .. } | Write::Turn { operation: TurnOperation::Renew, .. } => return,
            Write::Discuss { .. } | Write::Review { .. } if self.answered => return,
            Write::Discuss { .. } => last.is_some_and(|(key, _)| key.code == KeyCode::Enter),
            _ => false,
        };
        assert!(by_key && (meant || confirmed), "{write:?} after {:?}", self.last);
    }

    fn draw(&mut self) {
        let screen = present(&mut self.app, self.size);
        ui::draw(&screen, &Painter::default(), &mut Buffer::empty(self.size));
        let asks = |panel: &roomwatch::layout::screen::Panel| {
            !panel.rows.is_empty()
                && panel.wash == roomwatch::text::Wash::Panel
                && panel.border.as_ref().is_some_and(|it| it.title.text().ends_with('?'))
        };
        self.screen =
            if screen.panels.iter().any(asks) { "CONFIRMATION".into() } else { words_of(&screen) };
        self.take_effects(false);
    }

    fn take(&mut self, step: Step, rooms: &[Arc<Room>]) {
        match step {
            Step::Keys(keys, pause, drawn) => {
                for key in keys {
                    self.clock += SignedDuration::from_millis(pause);
                    self.tell(Msg::Tick);
                    if key.kind != KeyEventKind::Release {
                        self.last = Some((key, self.screen.clone()));
                    }
                    self.tell(Msg::Input(Event::Key(key)));
                    if drawn {
                        self.draw();
                    }
                }
            }
            Step::Paste(text) => self.tell(Msg::Input(Event::Paste(text.into()))),
            Step::Mouse(kind, column, row) => {
                self.tell(Msg::Input(Event::Mouse(MouseEvent {
                    kind,
                    column,
                    row,
                    modifiers: KeyModifiers::NONE,
                })));
            }
            Step::Resize(width, height) => self.size = Rect::new(0, 0, width, height),
            Step::Room(at) => self.tell(Msg::Room(0, rooms[at].clone())),
            Step::End(how) => {
                let outcome = match how {
                    0 => Outcome::Done(Box::default()),
                    1 => Outcome::Refused(Failure::NotSent("no".into())),
                    _ => Outcome::Unknown(Failure::TooLarge),
                };
                for key in std::mem::take(&mut self.sending) {
                    self.tell(Msg::Wrote(key, outcome.clone()));
                }
            }
        }
        self.draw();
    }
}

/// Each scene as a follower has it, with its versions read.
async fn rooms() -> (Vec<Arc<Room>>, Arc<Seat>) {
    let read = SCENES.map(async |scene| {
        let (mut user, stage) = scene.open().await;
        user.press("5").await;
        (user.room.clone(), seat_of(&stage.me, &user.proxy.origin))
    });
    let (rooms, mut seats): (Vec<_>, Vec<_>) =
        futures::future::join_all(read).await.into_iter().unzip();
    (rooms, Arc::new(seats.remove(0)))
}

/// Gives the kinds of write that came about.
async fn run(read_only: bool, cases: u32) -> BTreeSet<String> {
    let (rooms, seat) = rooms().await;
    let kinds = RefCell::new(BTreeSet::new());
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        max_shrink_iters: 300,
        ..Config::default()
    };
    let plays = (0..SCENES.len(), prop::collection::vec(step(), 40..80));
    let result = TestRunner::new(config).run(&plays, |(first, steps)| {
        let clock = Timestamp::now();
        let size = Rect::new(0, 0, 80, 24);
        let app = App::new(Setup { read_only, ..Setup::default() }, clock).unwrap();
        let mut monkey = Monkey {
            app,
            clock,
            size,
            last: None,
            screen: String::new(),
            sending: vec![],
            sent: vec![],
            answered: false,
        };
        let seat = seat.clone();
        let room = rooms[first].clone();
        monkey.tell(Msg::Added { seat, room, recalled: Recalled::default(), show: true });
        steps.into_iter().for_each(|step| monkey.take(step, &rooms));
        kinds.borrow_mut().extend(monkey.sent.iter().filter_map(|write| write.route().1.pop()));
        Ok(())
    });
    result.unwrap();
    kinds.into_inner()
}

#[tokio::test]
async fn nothing_panics_and_every_write_had_its_key() {
    let kinds = run(false, 50).await;
    assert!(kinds.len() >= 6, "too few writes came about to prove anything: {kinds:?}");
}

#[tokio::test]
async fn nothing_writes_when_read_only() {
    assert_eq!(run(true, 8).await, BTreeSet::new());
}
