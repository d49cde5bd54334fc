//! Prose confirms nothing: any printable keys typed anywhere, at any speed, with stalls, on a fast or a slow link.

use std::sync::Arc;

use crossterm::event::{Event, KeyCode, KeyEvent};
use futures::future::join_all;
use jiff::Timestamp;
use ratatui::layout::Rect;
use roomwatch::{
    app::{App, Effect, Msg, Setup},
    client::{Outcome, Seat},
    config::{Config, FileLine, Rebinding},
    protocol::*,
    room::Room,
    store::{Keep, Recalled},
};

use serde_json::json;

use super::scenes::Scene::{self, *};
use crate::support::{
    proxy::Fault,
    site::each,
    user::{User, keys_in, present, seat_of, words_of},
};

/// Each scene, and the keys that lead to every pane, page, form and question worth typing at.
const CONTEXTS: [(Scene, &[&str]); 9] = [
    (
        InReview,
        &[
            "",
            "3",
            "3<enter>",
            "3<enter>a",
            "3<enter>w",
            "3<enter>wr",
            "3<enter>c",
            "3<enter>r",
            "3<enter>S",
            "3<enter>iLooks wrong.<enter>",
            "?",
            "m",
        ],
    ),
    (Turns, &["", "t", "4", "7", "8", "9", "0"]),
    (Mine, &["2", "2<enter>", "2x", "2d", "2h"]),
    (Offered, &["2", "7"]),
    (Proposed, &["2", "6", "6a"]),
    (Claimed, &["5", "5<enter>"]),
    (Scene::Artifact, &["5"]),
    (Collecting, &["6", "6b"]),
    (Voting, &["6", "6c", "6c<enter>", "6<enter>"]),
];
/// Chosen for their likeness to commands.
const WORDS: &str = "okay ay aye away day say may a any anyway yes you your yet yay y'all type try they the this to \
    eye every e.g. equal cycle copy cry x-ray xylem by buy busy nice kind give wait why rely ready really oily \
    sure so stay no not now play pay fine I It Okay Yes Wait, Hold on, are 3 2x v2 wrong. sure? is it in quite quick";

struct Typist {
    app: App,
    clock: Timestamp,
    /// Milliseconds since the start.
    now: u64,
    link: u64,
    in_flight: Vec<(u64, IdempotencyKey)>,
    sent: Vec<Write>,
    kept: String,
    quit: bool,
    screen: String,
}

impl Typist {
    fn at(seat: &Arc<Seat>, room: &Arc<Room>, lead: &str, link: u64) -> Self {
        let app = App::new(Setup::default(), Timestamp::now()).unwrap();
        let (kept, screen) = Default::default();
        let mut typist = Self {
            app,
            clock: Timestamp::now(),
            now: 0,
            link,
            in_flight: vec![],
            sent: vec![],
            quit: false,
            kept,
            screen,
        };
        let seat = seat.clone();
        let room = room.clone();
        let recalled = Recalled::default();
        typist.tell(Msg::Added { seat, room, recalled, show: true });
        keys_in(lead).into_iter().for_each(|key| typist.press(1000, key));
        typist
    }

    fn tell(&mut self, msg: Msg) {
        self.app.update(self.clock + std::time::Duration::from_millis(self.now), msg);
        self.screen = words_of(&present(&mut self.app, Rect::new(0, 0, 60, 20)));
        for effect in self.app.take_effects() {
            match effect {
                Effect::Write { write, .. } if matches!(*write, Write::Composing { .. }) => {}
                Effect::Write { write, key, .. } => {
                    self.in_flight.push((self.now + self.link, key));
                    self.sent.push(*write);
                }
                Effect::Run(job) => {
                    job.run();
                    self.tell(Msg::Ran);
                }
                Effect::Keep(_, Keep::Draft(draft)) => {
                    self.kept = draft.fields.into_values().collect()
                }
                Effect::Quit => self.quit = true,
                _ => {}
            }
        }
    }

    fn wait(&mut self, time: u64) {
        self.now += time;
        while let Some((_, key)) = self.in_flight.pop_if(|(due, _)| *due <= self.now) {
            self.tell(Msg::Wrote(key, Outcome::Done(Box::default())));
        }
    }

    fn press(&mut self, after: u64, key: KeyEvent) {
        self.wait(after);
        self.tell(Msg::Input(Event::Key(key)));
    }

    fn types(&mut self, gap: u64, keys: &str) -> &mut Self {
        keys_in(keys).into_iter().for_each(|key| self.press(gap, key));
        self
    }

    fn posts(&self) -> Vec<&str> {
        let bodies = self.sent.iter().map(|write| match write {
            Write::Discuss { body, .. } => body.as_str(),
            other => panic!("{other:?} went out: {}", self.screen),
        });
        bodies.collect()
    }
}

async fn read(scene: Scene) -> (Arc<Seat>, Arc<Room>) {
    let (mut user, stage) = scene.open().await;
    user.press("5").await;
    (Arc::new(seat_of(&stage.me, &user.proxy.origin)), user.room.clone())
}

/// Words, any printable character at all, and Enter.
fn prose(rng: &mut fastrand::Rng) -> String {
    let words: Vec<_> = WORDS.split_whitespace().collect();
    let piece = |_| match rng.u8(..8) {
        0..3 => words[rng.usize(..words.len())].to_owned(),
        3 => " ".to_owned(),
        4 => "\r".to_owned(),
        _ => rng.char(' '..='~').to_string(),
    };
    (0..12).map(piece).collect()
}

#[tokio::test]
async fn no_printable_keys_and_enter_make_any_write_but_a_message() {
    let rooms = join_all(CONTEXTS.map(|(scene, _)| read(scene))).await;
    let mut rng = fastrand::Rng::with_seed(11);
    for ((seat, room), (scene, leads)) in rooms.iter().zip(CONTEXTS) {
        for (lead, run) in leads.iter().flat_map(|lead| (0..3).map(move |run| (lead, run))) {
            let mut typist = Typist::at(seat, room, lead, [0, 300, 2000][rng.usize(..3)]);
            let slowest = [20, 300, 3000][run];
            let typed = prose(&mut rng);
            let mut rest = &typed[..];
            while !rest.is_empty() && !typist.quit {
                // A link that stalls then delivers several keys at once.
                let count = if rng.u8(..6) == 0 { rng.usize(2..9).min(rest.len()) } else { 1 };
                let (keys, after) = rest.split_at(count);
                rest = after;
                typist.wait(rng.u64(..slowest) * count as u64);
                typist.tell(match keys.as_bytes() {
                    b"\r" => Msg::Input(Event::Key(KeyCode::Enter.into())),
                    [one] => Msg::Input(Event::Key(KeyCode::Char(char::from(*one)).into())),
                    _ => Msg::Burst(keys.to_owned()),
                });
            }
            typist.wait(5000);
            let unmeant = typist.sent.iter().find(|it| !matches!(it, Write::Discuss { .. }));
            assert_eq!(unmeant, None, "{scene:?} {lead:?}, then {typed:?}");
            assert!(!typist.quit || typed.contains("qq"), "{scene:?} {lead:?}, then {typed:?}");
        }
    }
}

#[tokio::test]
async fn a_message_asks_first_if_a_word_opened_it() {
    let (seat, room) = read(Empty).await;
    for (lead, asks) in [
        ("", false),
        ("G", false),
        ("j", false),
        ("x1", false),
        ("th", true),
        ("so ", true),
        ("beg", true),
    ] {
        for gap in [20, 2000] {
            let mut typist = Typist::at(&seat, &room, "", 300);
            typist.types(gap, lead).types(gap, "iHello<enter>");
            assert_eq!(typist.posts().is_empty(), asks, "{lead}: {}", typist.screen);
            typist.types(gap, "<ctrl-y>");
            assert_eq!(typist.posts(), ["Hello"], "{lead}");
        }
    }
}

#[tokio::test]
async fn an_unmarked_paste_sends_nothing_and_keeps_its_lines() {
    let (seat, room) = read(Empty).await;
    for (lead, pieces, kept) in [
        ("", &["import os\rimport sys\r"][..], "mport os\nimport sys\n"),
        ("", &["import os\r"], "mport os"),
        ("i", &["one\r\n\ttwo\r\n"], "one\n\ttwo\n"),
        ("i", &["one", "\r", "two\r"], "one\ntwo"),
        ("", &["qq and more"], ""),
    ] {
        let mut typist = Typist::at(&seat, &room, lead, 0);
        for piece in pieces {
            typist.tell(Msg::Burst(piece.to_string()));
        }
        assert_eq!((typist.sent.len(), &*typist.kept, typist.quit), (0, kept, false), "{pieces:?}");
    }
}

#[tokio::test]
async fn q_closes_what_is_open_and_then_quits_only_when_pressed_twice() {
    let (seat, room) = read(InReview).await;
    let mut typist = Typist::at(&seat, &room, "3<enter>a", 0);
    assert!(typist.types(50, "q").screen.contains("a approve"));
    assert!(!typist.types(50, "q").screen.contains("a approve"));
    assert!(typist.types(50, "q").screen.contains("Press q again to quit"));
    assert!(!typist.types(50, "uite").quit);
    assert!(typist.types(50, "<esc><esc>").types(5000, "qq").quit);
    assert!(Typist::at(&seat, &room, "iHello<ctrl-c>", 0).quit);
}

#[tokio::test]
async fn two_reviews_are_approved_while_the_first_is_still_on_its_way() {
    let stage = InReview.set().await;
    let second = stage.dev.draft("Another plan").await;
    stage.dev.submit(&second).await.ok();
    let mut user = User::at(&stage.me).await;
    user.press("3<enter>").await;
    let gate = user.proxy.hold("WRITE");
    user.keys("a<ctrl-y>a");
    user.sees("Still waiting for the answer");
    user.keys("J");
    user.tell(Msg::Ran);
    user.keys("a<ctrl-y>");
    gate.send_replace(true);
    user.settle().await;
    assert_eq!(user.proxy.seen("PUT /review").len(), 2, "{}", user.screen);
    user.sees("✓ Done");
}

#[tokio::test]
async fn a_plain_y_confirms_only_for_someone_who_has_asked_for_that() {
    let (mut user, stage) = Mine.open().await;
    user.press("2xy").await;
    user.sees("`y` does not confirm. Press ctrl-y for yes");
    assert_eq!(user.asked, []);

    let place = FileLine { file: std::path::Path::new("config.toml").into(), line: None };
    let yes = Rebinding { command: "yes".into(), keys: vec!["y".parse().unwrap()], place };
    let setup =
        Setup { config: Config { keys: vec![yes], ..Config::default() }, ..Setup::default() };
    let seat = seat_of(&stage.me, &user.proxy.origin);
    let mut user = User::with(setup, seat, user.proxy, Recalled::default());
    user.settle().await;
    user.press("2xy").await;
    user.sees("✓ Done");
}

#[tokio::test]
async fn a_message_typed_while_the_last_is_on_its_way_is_the_next_message() {
    let (seat, room) = read(InReview).await;
    for link in [0, 300, 2000] {
        let mut typist = Typist::at(&seat, &room, "3<enter>", link);
        typist.types(150, "iThis looks wrong.<enter>iHold on, are you sure?<enter>").wait(5000);
        assert_eq!(typist.posts(), ["This looks wrong.", "Hold on, are you sure?"]);
    }
    let mut typist = Typist::at(&seat, &room, "3<enter>", 300);
    typist.types(150, "iThis looks wrong.<enter>Hold on, are you sure?<enter>").wait(5000);
    assert_eq!(typist.posts(), ["This looks wrong."]);
    assert_eq!(typist.kept, "Hold on, are you sure?");
}

#[tokio::test]
async fn messages_sent_faster_than_the_link_go_in_order_and_none_after_a_refusal() {
    for refused in [false, true] {
        let (mut user, stage) = Empty.open().await;
        if refused {
            user.proxy.once("WRITE", Fault::refusal(409, "some.conflict"));
        }
        user.press("iWait<enter>iNo<enter>iIs it tested?<enter>").await;
        let said = each(&stage.dev.get("").await["discussion"], "said");
        assert_eq!(said, if refused { json!([]) } else { json!(["Wait", "No", "Is it tested?"]) });
        assert_eq!(user.drafts.len(), if refused { 3 } else { 0 });
    }
}

#[tokio::test]
async fn words_typed_on_past_a_question_go_back_into_the_form() {
    let (seat, room) = read(Turns).await;
    for more in ["And you", "yes please"] {
        let mut typist = Typist::at(&seat, &room, "iHello<enter>", 300);
        typist.types(100, more);
        assert_eq!((typist.sent.len(), typist.kept), (0, format!("Hello\n{more}")));
    }
}
