//! Prose confirms nothing: sentences typed anywhere, at any usual speed, on a fast or a slow link.

use std::sync::Arc;

use crossterm::event::{Event, KeyCode, KeyEvent};
use futures::future::join_all;
use jiff::Timestamp;
use ratatui::layout::Rect;
use roomwatch::{
    app::{App, Effect, Msg, PAUSE, Setup},
    client::{Outcome, Seat},
    protocol::*,
    room::Room,
    store::{Keep, Recalled},
};

use serde_json::json;

use super::scenes::Scene::{self, *};
use crate::support::{
    proxy::Fault,
    site::each,
    user::{keys_in, present, seat_of, words_of},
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
    (Turns, &["", "4", "7", "8", "9", "0"]),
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
        let mut typist =
            Self { app, now: 0, link, in_flight: vec![], sent: vec![], quit: false, kept, screen };
        let (seat, room, recalled) = (seat.clone(), room.clone(), Recalled::default());
        typist.tell(Msg::Added { seat, room, recalled, show: true });
        keys_in(lead).into_iter().for_each(|key| typist.press(1000, key));
        typist
    }

    fn tell(&mut self, msg: Msg) {
        self.app.update(Timestamp::now(), msg);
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
        if u128::from(time) >= PAUSE.as_millis() {
            self.tell(Msg::Pause);
        }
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

#[tokio::test]
async fn no_sentence_confirms_sends_or_quits() {
    let rooms = join_all(CONTEXTS.map(|(scene, _)| read(scene))).await;
    let (words, mut rng): (Vec<_>, _) =
        (WORDS.split_whitespace().collect(), fastrand::Rng::with_seed(11));
    for ((seat, room), (scene, leads)) in rooms.iter().zip(CONTEXTS) {
        for (lead, run) in leads.iter().flat_map(|lead| (0..8).map(move |run| (lead, run))) {
            let mut typist = Typist::at(seat, room, lead, [0, 300, 2000][run % 3]);
            let (led, gap) = (typist.sent.len(), 12_000 / rng.u64(30..=150));
            let mut typed = String::from("\n");
            for _ in 0..2 {
                let sentence: Vec<_> =
                    (0..rng.usize(1..4)).map(|_| words[rng.usize(..words.len())]).collect();
                let sentence = sentence.join(" ") + ["\n", " "][rng.usize(..2)];
                typist.wait(rng.u64(..2500));
                for letter in sentence.chars() {
                    let code = if letter == '\n' { KeyCode::Enter } else { KeyCode::Char(letter) };
                    typist.press(rng.u64(gap / 2..=gap * 2), code.into());
                }
                typed += &sentence;
            }
            typist.wait(5000);
            // One word, less the `i` that it began with, is just what that key and a word would be.
            let is_one_word = |write: &&Write| matches!(write, Write::Discuss { body, .. } if typed.contains(&format!("\ni{body}\n")) && !body.contains(' '));
            let unmeant = typist.sent[led..].iter().find(|write| !is_one_word(write));
            assert_eq!((unmeant, typist.quit), (None, false), "{scene:?} {lead:?}, then {typed:?}");
        }
    }
}

#[tokio::test]
async fn a_look_and_a_yes_always_approves_whatever_came_before_or_comes_next() {
    let (seat, room) = read(InReview).await;
    for (before, after) in
        [("a", ""), ("jjka", "j"), ("]]a", "q"), ("ay", "3"), ("a", "<esc>"), ("a", "yyy")]
    {
        let mut typist = Typist::at(&seat, &room, "3<enter>", 300);
        typist.types(80, before).types(1000, "y").types(150, after).wait(1000);
        assert!(
            matches!(typist.sent[..], [Write::Review { .. }]),
            "{before} y {after}: {}",
            typist.screen
        );
    }
}

#[tokio::test]
async fn a_message_typed_while_the_last_is_on_its_way_is_the_next_message() {
    let (seat, room) = read(InReview).await;
    for link in [0, 300, 2000] {
        let mut typist = Typist::at(&seat, &room, "3<enter>", link);
        typist.types(150, "iThis looks wrong.<enter>iHold on, are you sure?<enter>").wait(5000);
        assert_eq!(typist.posts(), ["This looks wrong.", "Hold on, are you sure?"]);

        let mut typist = Typist::at(&seat, &room, "3<enter>", link);
        typist.types(150, "iThis looks wrong.<enter>Hold on, are you sure?<enter>").wait(5000);
        assert_eq!(
            (typist.posts(), &*typist.kept),
            (vec!["This looks wrong."], "Hold on, are you sure?")
        );
    }
}

#[tokio::test]
async fn a_key_that_does_nothing_says_so_and_the_words_after_it_are_kept() {
    let (seat, room) = read(InReview).await;
    let mut typist = Typist::at(&seat, &room, "3<enter>wr", 0);
    assert!(typist.screen.contains("`r` does nothing here"), "{}", typist.screen);
    typist.wait(2000);
    typist.types(150, "this is wrong<enter>").wait(2000);
    assert_eq!((typist.posts().len(), &*typist.kept), (0, "this is wrong"));
    typist.types(1000, "y").wait(1000);
    assert_eq!(typist.posts(), ["this is wrong"]);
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
async fn words_typed_past_a_question_or_at_a_list_of_options_are_kept_whole() {
    for (scene, lead, typed, kept) in [
        (Turns, "", "iHello<enter>And you", "Hello\nAnd you"),
        (Turns, "", "iHello<enter>no hurry", "Hello\nno hurry"),
        (Voting, "6", "can we wait", "can we wait"),
        (Voting, "", "quick question", "quick question"),
    ] {
        let (seat, room) = read(scene).await;
        let mut typist = Typist::at(&seat, &room, lead, 300);
        typist.wait(1000);
        typist.types(100, typed).wait(2000);
        assert_eq!((typist.sent.len(), &*typist.kept, typist.quit), (0, kept, false));
    }
}
