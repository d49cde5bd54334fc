//! The app in this process, with a real follower behind a proxy, driven by keys.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use crossterm::event::{Event, KeyEvent};
use jiff::{SignedDuration, Timestamp};
use ratatui::layout::Rect;
use roomwatch::{
    app::{App, Effect, Msg, Setup, Target},
    client::{Client, Follower, Seat, SeatSource},
    config::Key,
    layout::screen::Screen,
    protocol::*,
    room::{Focus, Room, Want},
    store::{self, Draft, Keep, Progress, Recalled, Unsent},
    writes::{DraftId, Mark},
};
use tokio::sync::mpsc;

use super::{PATIENCE, proxy::Proxy, site::Caller};

pub struct User {
    pub app: App,
    pub client: Client,
    pub proxy: Proxy,
    follower: Follower,
    focus: Focus,
    news: (mpsc::UnboundedSender<Msg>, mpsc::UnboundedReceiver<Msg>),
    /// Writes that have not ended.
    sending: usize,
    /// The room as the app has it.
    pub room: Arc<Room>,
    pub size: Rect,
    /// How far the app's clock is ahead of this machine's.
    pub ahead: SignedDuration,
    /// The app's time, while the test sets it.
    pub stopped: Option<Timestamp>,
    /// The last frame's words, with one space between them.
    pub screen: String,
    /// What would be on disk.
    pub drafts: BTreeMap<DraftId, Draft>,
    marks: Vec<Mark>,
    progress: BTreeMap<ArtifactId, Progress>,
    /// Every write that the app has asked for, presence included.
    pub asked: Vec<Write>,
    /// The effects that only a terminal could carry out.
    pub others: Vec<Effect>,
}

/// Keys as they are typed, with any that has a name in angle brackets: `iHello<enter>`.
pub fn keys_in(mut text: &str) -> Vec<KeyEvent> {
    let mut keys = Vec::new();
    while let Some(first) = text.chars().next() {
        let named = text.strip_prefix('<').and_then(|rest| rest.split_once('>'));
        let (name, rest) = named.unwrap_or(text.split_at(first.len_utf8()));
        let Key { code, modifiers } = name.parse().unwrap();
        keys.push(KeyEvent::new(code, modifiers));
        text = rest;
    }
    keys
}

/// A frame, drawn as the terminal's loop draws one.
pub fn present(app: &mut App, size: Rect) -> Screen {
    loop {
        app.settle();
        let frame = app.draw(size);
        app.take_shown(frame.shown);
        if !app.needs_frame() {
            return frame.screen;
        }
    }
}

/// Panel by panel, so that a wrapped sentence stays whole.
pub fn words_of(screen: &Screen) -> String {
    let lines = screen.panels.iter().flat_map(|panel| {
        let edges = panel.border.iter().flat_map(|it| [&it.title, &it.top_right, &it.bottom_right]);
        edges.chain(panel.rows.iter().take(panel.area.height.into()))
    });
    let text: String = lines.map(|line| format!("{} ", line.text())).collect();
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The caller's seat, reached at `origin`.
pub fn seat_of(caller: &Caller, origin: &str) -> Seat {
    let address = Address { origin: Origin::parse(origin).unwrap(), slug: caller.slug().into() };
    let token = Some(Secret::new(&*caller.token));
    let participant = Some(caller.id.clone());
    Seat { token, participant, source: SeatSource::Saved, ..Seat::anonymous(address) }
}

impl User {
    /// Returns once the room has been read.
    pub async fn at(caller: &Caller) -> Self {
        Self::behind(Proxy::before(&caller.origin).await, caller).await
    }

    pub async fn behind(proxy: Proxy, caller: &Caller) -> Self {
        let mut user = Self::start(seat_of(caller, &proxy.origin), proxy, Recalled::default());
        user.settle().await;
        user
    }

    pub fn start(seat: Seat, proxy: Proxy, recalled: Recalled) -> Self {
        Self::with(Setup { read_only: seat.read_only, ..Setup::default() }, seat, proxy, recalled)
    }

    pub fn with(setup: Setup, seat: Seat, proxy: Proxy, recalled: Recalled) -> Self {
        let client = Client::default();
        let focus = Focus { on_screen: true, history: true, ..Focus::default() };
        let follower = Follower::start(client.room(seat).unwrap(), focus.clone(), None);
        let seat = follower.client.seat.clone();
        let room = follower.current();
        let mut user = Self {
            app: App::new(setup, Timestamp::now()).unwrap(),
            client,
            proxy,
            follower,
            focus,
            news: mpsc::unbounded_channel(),
            sending: 0,
            room: room.clone(),
            size: Rect::new(0, 0, 110, 34),
            ahead: SignedDuration::ZERO,
            stopped: None,
            screen: String::new(),
            drafts: recalled.unsent.drafts.iter().map(|it| (it.id.clone(), it.clone())).collect(),
            marks: recalled.unsent.marks.clone(),
            progress: recalled
                .progress
                .iter()
                .map(|it| (it.artifact.clone(), it.clone()))
                .collect(),
            asked: Vec::new(),
            others: Vec::new(),
        };
        user.tell(Msg::Added { seat, room, recalled, show: true });
        user
    }

    /// The message reaches the app, but no frame follows it.
    pub fn tell_unseen(&mut self, msg: Msg) {
        self.app.update(self.stopped.unwrap_or_else(|| Timestamp::now() + self.ahead), msg);
    }

    pub fn tell(&mut self, msg: Msg) {
        self.tell_unseen(msg);
        self.screen = words_of(&present(&mut self.app, self.size));
        for effect in self.app.take_effects() {
            self.carry_out(effect);
        }
    }

    /// Deliberate presses, each after the frame of the one before. The room stands still meanwhile.
    pub fn keys(&mut self, keys: &str) {
        for key in keys_in(keys) {
            self.tell(Msg::Input(Event::Key(key)));
        }
    }

    /// What the next run would find on disk.
    pub fn left_behind(&self) -> Recalled {
        let drafts = self.drafts.values().cloned().collect();
        let marks = self.marks.clone();
        let progress = self.progress.values().cloned().collect();
        Recalled { unsent: Unsent { drafts, marks }, progress, ..Recalled::default() }
    }

    pub fn paste(&mut self, text: &str) {
        self.tell(Msg::Input(Event::Paste(text.into())));
    }

    /// `keys`, and then whatever they set going comes to rest.
    pub async fn press(&mut self, keys: &str) {
        self.keys(keys);
        self.settle().await;
    }

    /// The editor, which the app must have asked for, saves `text`. Gives what it was opened on.
    pub fn save_in_editor(&mut self, text: &str) -> String {
        let Some(Effect::Edit(opened)) = self.others.pop() else {
            panic!("no editor: {}", self.screen)
        };
        self.tell(Msg::Text(Ok(text.into())));
        opened
    }

    fn carry_out(&mut self, effect: Effect) {
        let news = self.news.0.clone();
        match effect {
            Effect::Write { target, write, fence, key } => {
                self.asked.push((*write).clone());
                self.sending += 1;
                let follower = self.follower.clone();
                let client = self.client.clone();
                tokio::spawn(async move {
                    let outcome = match target {
                        Target::Room(_) => follower.write(&write, &fence, &key).await,
                        Target::Host(founding) => {
                            let address = follower.client.seat.address.clone();
                            assert_eq!(founding.origin, address.origin);
                            client
                                .room(Seat::anonymous(address))
                                .unwrap()
                                .write(&write, &fence, &key)
                                .await
                        }
                    };
                    _ = news.send(Msg::Wrote(key, outcome));
                });
            }
            Effect::Focus(_, focus) => {
                self.focus = focus.clone();
                self.follower.focus(focus);
            }
            Effect::Keep(_, Keep::Draft(it)) if it.fields.is_empty() => {
                _ = self.drafts.remove(&it.id)
            }
            Effect::Keep(_, Keep::Draft(it)) => _ = self.drafts.insert(it.id.clone(), it),
            Effect::Keep(_, Keep::Progress(it)) => {
                _ = self.progress.insert(it.artifact.clone(), *it)
            }
            Effect::Keep(_, Keep::Unanswered(mark)) => self.marks.push(mark),
            Effect::Keep(_, Keep::Answered(key)) => self.marks.retain(|mark| mark.key != key),
            Effect::Run(job) => {
                job.run();
                _ = news.send(Msg::Ran);
            }
            Effect::ReadFile(path) => {
                let text = store::read_text(&path, limit::CONTENT_BYTES);
                _ = news.send(Msg::Text(text.map_err(|error| format!("{error:#}"))));
            }
            Effect::Keep(..) | Effect::Recall { .. } | Effect::Title(_) | Effect::Tell(..) => {}
            other => self.others.push(other),
        }
    }

    /// One turn of the loop.
    async fn turn(&mut self) {
        let msg = tokio::select! {
            Some(msg) = self.news.1.recv() => Some(msg),
            _ = self.follower.room.changed() => None,
            () = tokio::time::sleep(Duration::from_millis(250)) => Some(Msg::Tick),
        };
        self.sending -= usize::from(matches!(msg, Some(Msg::Wrote(..))));
        self.room = self.follower.room.borrow_and_update().clone();
        self.tell_unseen(Msg::Room(0, self.room.clone()));
        self.tell(msg.unwrap_or(Msg::Tick));
    }

    pub async fn until(&mut self, what: &str, ready: impl Fn(&Self) -> bool) {
        let deadline = tokio::time::Instant::now() + PATIENCE;
        while !ready(self) {
            assert!(tokio::time::Instant::now() < deadline, "never saw {what}: {}", self.screen);
            self.turn().await;
        }
    }

    pub async fn see(&mut self, text: &str) {
        self.until(&format!("{text:?}"), |user| user.screen.contains(text)).await;
    }

    #[track_caller]
    pub fn sees(&self, text: &str) {
        assert!(self.screen.contains(text), "no {text:?} in: {}", self.screen);
    }

    /// Waits until no write, read or comparison is outstanding.
    pub async fn settle(&mut self) {
        self.until("everything read", |user| {
            let room = &user.room;
            let link = &user.room.link;
            let unread = |(want, _): &(Want, _)| {
                matches!(want, Want::Version(..)) && !room.failures.contains_key(want)
            };
            (user.sending == 0 && user.news.1.is_empty())
                && (link.settled && !link.behind_write)
                && !room.wants(&user.focus).iter().any(unread)
        })
        .await;
    }

    /// Waits until the app has everything that the host holds now.
    pub async fn catch_up(&mut self, with: &Caller) {
        let head = with.read::<RoomRead>("").await.current_through.unwrap();
        self.until("the latest event", |user| user.room.history.cursor >= head).await;
        self.settle().await;
    }

    pub fn is_confirming(&self) -> bool {
        self.screen.contains("yes, send it")
    }

    pub fn has_draft(&self, text: &str) -> bool {
        self.drafts.values().flat_map(|draft| draft.fields.values()).any(|kept| kept.contains(text))
    }

    /// The body of the last write that reached the proxy.
    pub fn sent(&self) -> serde_json::Value {
        self.proxy.writes().pop().expect("nothing was sent").body
    }
}
