//! The loop: input in, frames out, and the app's effects carried out.

mod arrival;
#[cfg(unix)]
mod decoder;
mod desktop;
mod editor;
mod effects;
mod emulator;
mod input;
mod keeper;
mod multiplexer;
mod outside;
mod programs;
mod sharing;
mod signals;
mod tty;

use std::{sync::Arc, time::Duration};

use anyhow::Context;
use futures::{
    FutureExt, StreamExt,
    future::OptionFuture,
    stream::{BoxStream, SelectAll},
};
use jiff::Timestamp;
use tokio::{sync::mpsc, task::JoinSet};

pub use self::tty::require_terminal;
use self::{
    input::{Heard, Input},
    keeper::Keeper,
    signals::{Signals, Told},
    tty::Tty,
};
use crate::{
    app::{App, Effect, Msg, Setup},
    client::{Client, Follower, Seat},
    config::Config,
    notifier::Notifier,
    protocol::Address,
    room::{Focus, LocalSeat, Update},
    store::Store,
    text,
};

/// How long quitting waits for the last writes, such as giving up a turn.
const LAST_WRITES: Duration = Duration::from_secs(2);

pub struct Launch {
    pub setup: Setup,
    pub client: Client,
    /// `None` keeps nothing, as the demo and a replay should.
    pub store: Option<Store>,
    /// The room to open on, already being followed. Without one the app opens on the list.
    pub first: Option<Follower>,
    pub others: Vec<Seat>,
    /// What went wrong while gathering the rooms, short of stopping the app.
    pub problems: Vec<String>,
    /// What goes wrong later, outside the app.
    pub troubles: Option<mpsc::UnboundedReceiver<String>>,
}

pub enum Exit {
    Quit,
    Demo,
}

/// What other tasks have to tell the loop.
enum News {
    App(Msg),
    /// The seat of a room that has just been created.
    Seated(Seat),
    LocalSeats(Address, Vec<LocalSeat>),
    ForTerminal(String),
}

struct Session {
    app: App,
    config: Config,
    read_only: bool,
    tty: Tty,
    input: Input,
    signals: Signals,
    client: Client,
    store: Option<Store>,
    keeper: Keeper,
    notifier: Option<Notifier>,
    followers: Vec<Follower>,
    /// Yields the number of each room that has changed.
    changes: SelectAll<BoxStream<'static, usize>>,
    news: mpsc::UnboundedSender<News>,
    writes: JoinSet<()>,
    ending: Option<Exit>,
}

/// Returns how it ended, and what there is to say now that the terminal is restored.
pub async fn run(
    Launch { setup, client, store, first, others, problems, troubles }: Launch,
) -> anyhow::Result<(Exit, Vec<String>)> {
    let config = setup.config.clone();
    let read_only = setup.read_only;
    let my_name = store.as_ref().and_then(|store| store.my_name().ok()?).unwrap_or_default();
    let notifier = store.clone().map(|store| Notifier::new(&config.notifications.command, store));
    let local_host = client.local_origin();
    let app = App::new(
        Setup {
            my_name,
            local_host,
            has_colour: tty::has_colour(),
            in_multiplexer: multiplexer::Multiplexer::here().is_some(),
            ..setup
        },
        Timestamp::now(),
    )?;
    let signals = Signals::listen().context("cannot listen for signals")?;
    let tty = Tty::enter(&config).context("cannot set up the terminal")?;
    let (news, inbox) = mpsc::unbounded_channel();
    let mut session = Session {
        app,
        config,
        read_only,
        tty,
        input: Input::start().context("cannot read the terminal")?,
        signals,
        client,
        keeper: Keeper::start(store.clone(), news.clone()),
        notifier,
        store,
        followers: Vec::new(),
        changes: SelectAll::new(),
        news,
        writes: JoinSet::new(),
        ending: None,
    };
    if let Some(follower) = first {
        session.add(follower, true);
    }
    for seat in others {
        session.follow(seat, false);
    }
    for problem in problems {
        session.tell(Msg::Trouble(problem));
    }
    if let Some(mut troubles) = troubles {
        let news = session.news.clone();
        tokio::spawn(async move {
            while let Some(trouble) = troubles.recv().await {
                news.send(News::App(Msg::Trouble(trouble))).ok();
            }
        });
    }
    if let Some(store) = session.store.clone() {
        let seats = session.followers.iter().map(|follower| &*follower.client.seat);
        sharing::watch(store, seats, session.news.clone());
    }
    Ok(session.run(inbox).await)
}

impl Session {
    async fn run(mut self, mut inbox: mpsc::UnboundedReceiver<News>) -> (Exit, Vec<String>) {
        let mut next_tick = tokio::time::Instant::now();
        let ending = loop {
            // Before the frame, so that a write does not wait for one.
            self.carry_out_effects();
            if let Some(ending) = self.ending.take() {
                break ending;
            }
            if self.draw().is_err() {
                self.app.quit();
                continue;
            }
            next_tick =
                next_tick.min(tokio::time::Instant::now() + self.app.next_tick().unsigned_abs());
            // Keys come first, so that each acts on the frame that the user saw.
            tokio::select! {
                biased;
                told = self.signals.next() => match told {
                    Told::Continue if self.tty.retake().is_ok() => {}
                    _ => self.app.quit(),
                },
                heard = self.input.next() => self.hear(heard),
                () = tokio::time::sleep_until(next_tick) => {
                    self.tell(Msg::Tick);
                    next_tick = tokio::time::Instant::now() + self.app.next_tick().unsigned_abs();
                    if tty::has_hung_up() {
                        self.app.quit();
                    }
                }
                Some(news) = inbox.recv() => {
                    // An outcome is told with the state that came back already in place.
                    self.take_changes(None);
                    match news {
                        News::App(msg) => self.tell(msg),
                        News::Seated(seat) => self.follow(seat, true),
                        News::LocalSeats(address, seats) => self.take_local_seats(&address, &seats),
                        News::ForTerminal(sequence) => _ = self.tty.send(&sequence),
                    }
                }
                Some(room) = self.changes.next() => self.take_changes(Some(room)),
                Some(why) = OptionFuture::from(self.notifier.as_mut().map(Notifier::trouble)) => {
                    self.tell(Msg::Trouble(text::sentence(&why)));
                }
                Some(_) = self.writes.join_next() => {}
            }
        };
        if matches!(ending, Exit::Demo) {
            // The next session reads the same terminal.
            self.input.stop();
        }
        self.tty.leave();
        self.finish_writes(&mut inbox).await;
        OptionFuture::from(self.notifier.take().map(|it| it.finish(LAST_WRITES / 8))).await;
        let unsaved = self.keeper.finish();
        (ending, self.app.farewell(&unsaved))
    }

    /// Waits a while for the writes under way, and for those that were held behind them.
    async fn finish_writes(&mut self, inbox: &mut mpsc::UnboundedReceiver<News>) {
        let deadline = tokio::time::Instant::now() + LAST_WRITES;
        loop {
            let ended = tokio::time::timeout_at(deadline, self.writes.join_next()).await;
            self.take_changes(None);
            while let Ok(news) = inbox.try_recv() {
                if let News::App(msg @ Msg::Wrote(..)) = news {
                    self.tell(msg);
                }
            }
            for effect in self.app.take_effects() {
                if matches!(effect, Effect::Keep(..) | Effect::Write { .. }) {
                    self.carry_out(effect).ok();
                }
            }
            if ended.is_err() || self.writes.is_empty() {
                return;
            }
        }
    }

    fn tell(&mut self, msg: Msg) {
        self.app.update(Timestamp::now(), msg);
    }

    fn hear(&mut self, heard: Vec<Heard>) {
        for heard in heard {
            match heard {
                Heard::Event(event) => {
                    // It may have been another size and back, which leaves anything on it.
                    if event.is_resize() {
                        self.tty.forget_frame();
                    }
                    self.tell(Msg::Input(event));
                }
                Heard::NotLatin { typed, by_position } => {
                    let key = if self.app.is_typing() { typed } else { by_position };
                    self.tell(Msg::Input(crossterm::event::Event::Key(key)));
                }
                Heard::Burst(text) => self.tell(Msg::Burst(text)),
                Heard::Background { light } => self.tty.use_theme(self.config.theme_for(light)),
                Heard::Nothing => self.app.quit(),
            }
        }
    }

    fn take_changes(&mut self, first: Option<usize>) {
        let ready = std::iter::from_fn(|| self.changes.next().now_or_never().flatten());
        for index in first.into_iter().chain(ready).take(1000).collect::<Vec<_>>() {
            self.tell(Msg::Room(index, self.followers[index].current()));
        }
    }

    fn draw(&mut self) -> std::io::Result<()> {
        if self.app.shows_wire() {
            self.tell(Msg::Calls(self.client.log.calls()));
        }
        loop {
            self.app.settle();
            // The reads and comparisons that the frame calls for run while it is drawn.
            self.carry_out_effects();
            self.tty.ask_for_key_positions(self.app.wants_key_positions())?;
            let area = self.tty.area()?;
            let frame = self.app.draw(area);
            self.tty.draw(frame.screen, area)?;
            self.app.take_shown(frame.shown);
            if !self.app.needs_frame() {
                self.carry_out_effects();
                return Ok(());
            }
        }
    }

    fn follow(&mut self, seat: Seat, show: bool) {
        let address = seat.address.clone();
        let store = self.store.as_ref().filter(|_| self.config.keep_rooms);
        let archive = store.and_then(|store| store.archive(&seat));
        match self.client.room(Seat { read_only: self.read_only, ..seat }) {
            Ok(client) => self.add(Follower::start(client, Focus::default(), archive), show),
            Err(failure) => self.tell(Msg::Trouble(format!("{address}: {failure}"))),
        }
    }

    fn add(&mut self, follower: Follower, show: bool) {
        let seat = Arc::clone(&follower.client.seat);
        // A room that is joined again keeps its number, here as in the app.
        let known = self.followers.iter().position(|it| it.client.seat.address == seat.address);
        let index = known.unwrap_or(self.followers.len());
        let recalled =
            self.store.as_ref().map(|store| store.recall(&seat.address)).unwrap_or_default();
        follower.remember(recalled.memory.actions.clone());
        if let Some(store) = &self.store {
            follower.learn(Update::Local(store.local_seats(&seat.address)));
        }
        let changes = futures::stream::unfold(follower.room.clone(), move |mut room| async move {
            room.changed().await.ok().map(|()| (index, room))
        });
        self.changes.push(changes.boxed());
        self.tell(Msg::Added { seat, room: follower.current(), recalled, show });
        match known {
            Some(index) => std::mem::replace(&mut self.followers[index], follower).stop(),
            None => self.followers.push(follower),
        }
    }
}
