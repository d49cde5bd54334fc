//! The follower's loop, and how what it learns reaches the room and those who watch it.

mod commands;
mod keeping;
mod listening;
mod reading;
mod schedule;
mod stage;

use std::{sync::Arc, time::Duration};

use futures::future::OptionFuture;
use jiff::Timestamp;
use tokio::{
    sync::{mpsc, oneshot, watch},
    time::{Instant, sleep_until},
};

use self::{
    listening::Listening,
    reading::{LiveRead, pacer_for},
    schedule::{ReadEnd, Schedule},
    stage::Stage,
};
use super::{
    Archive, Command, Follower, Tap,
    reads::Results,
    side_reads::{Finished, SideReads},
};
use crate::{
    client::{RoomClient, pace::Pacer, pulse::BEAT},
    protocol::*,
    room::{Focus, Room, Update},
};

/// How often the room is shown while a backlog of work is being read. Showing it goes through all
/// of its work, so the wait grows with that.
const BACKLOG_FRAME: Duration = Duration::from_millis(400);
const BACKLOG_FRAME_FOR_EACH: Duration = Duration::from_micros(500);

pub(super) struct Following {
    client: RoomClient,
    room: Room,
    focus: Focus,
    stage: Stage,

    schedule: Schedule<LiveRead>,
    last_read: ReadEnd,
    pacer: Pacer,
    results: Results,
    side: SideReads,
    listening: Listening,

    /// Actions of an earlier run, until the room can be told of them.
    remembered: Vec<ActionId>,
    /// What this machine knows of the room, which a room from the disk has to be told again.
    learned: Option<Update>,

    archive: Option<Box<dyn Archive>>,
    tap: Option<Tap>,
    published: watch::Sender<Arc<Room>>,
    /// When to plan the side reads and hand out the room, if anything has changed.
    show_at: Option<Instant>,
    awaiting_a_read: Vec<oneshot::Sender<()>>,
}

impl Following {
    pub fn spawn(
        client: RoomClient,
        room: Room,
        focus: Focus,
        archive: Option<Box<dyn Archive>>,
        tap: Option<Tap>,
    ) -> Follower {
        let (published, rooms) = watch::channel(Arc::new(room.clone()));
        let (commands, inbox) = mpsc::unbounded_channel();
        let following = Self {
            client: client.clone(),
            stage: if room.is_loaded() { Stage::Behind } else { Stage::Unread },
            room,
            schedule: Schedule::Rung,
            last_read: ReadEnd::Well,
            pacer: pacer_for(&focus),
            focus,
            results: Results::default(),
            side: SideReads::default(),
            listening: Listening::new(client.clone()),
            remembered: Vec::new(),
            learned: None,
            archive,
            tap,
            published,
            show_at: None,
            awaiting_a_read: Vec::new(),
        };
        tokio::spawn(following.run(inbox));
        Follower { client, room: rooms, commands }
    }

    async fn run(mut self, mut inbox: mpsc::UnboundedReceiver<Command>) {
        self.recall(false).await;
        if self.room.is_loaded() {
            self.publish();
        }
        self.take_over().await;
        while let Ok(command) = inbox.try_recv() {
            if matches!(command, Command::Stop) {
                return;
            }
            self.obey(command);
        }
        let mut silence = self.client.remote.pulse.is_silent.subscribe();
        let mut beat = Instant::now() + BEAT;
        loop {
            if self.show_at.is_some_and(|at| at <= Instant::now()) {
                self.take_over().await;
                self.show();
            }
            if self.schedule.is_rung() {
                self.start_read();
            }
            let wake = [self.show_at, self.side.retry_at].into_iter().flatten().min();
            tokio::select! {
                command = inbox.recv() => match command {
                    Some(Command::Stop) | None => return,
                    Some(command) => self.obey(command),
                },
                read = self.schedule.next() => match read {
                    Some(read) => self.finish_read(read),
                    None => {
                        self.listening.drop_a_deaf_stream(self.room.history.cursor);
                        self.schedule.ring();
                    }
                },
                finished = self.side.next() => self.finish_side_read(finished),
                is_rung = self.listening.next() => self.heed_the_bell(is_rung),
                Some(()) = OptionFuture::from(wake.map(sleep_until)) => self.show_now(),
                _ = silence.changed() => {
                    let is_silent = *silence.borrow();
                    self.heed_the_host(is_silent);
                }
                () = sleep_until(beat) => {
                    beat = Instant::now() + BEAT;
                    self.take_the_pulse();
                }
            }
        }
    }

    fn heed_the_bell(&mut self, is_rung: bool) {
        if is_rung {
            self.schedule.ring();
        }
        if self.room.link.streaming != self.listening.is_streaming() {
            self.show_now();
        }
    }

    fn take_the_pulse(&mut self) {
        let is_live = self.room.link.trouble.is_none() && !self.room.concluded;
        if is_live && !self.schedule.is_reading() && self.client.remote.pulse.take_beat() {
            self.schedule.ring();
        }
    }

    /// A patient client waits for its own reads to fail.
    fn heed_the_host(&mut self, is_silent: bool) {
        if self.client.patience.is_some() || self.last_read == ReadEnd::ShutOut {
            return;
        }
        if is_silent {
            let why = format!("{} is not answering", self.client.remote.origin);
            self.interrupt(self.client.remote.now(), why);
            self.show_now();
        } else if self.room.link.trouble.is_some() {
            self.schedule.ring();
        }
    }

    fn finish_side_read(&mut self, (want, stamp, result): Finished) {
        let at = self.client.remote.now();
        let failure = result.map(|update| self.apply_all(at, update)).err();
        if failure.is_none() && self.room.is_due(&want) {
            self.apply(at, Update::Read(want.clone(), stamp));
        }
        if want.is_of_work() && self.side.has_backlog() {
            let wait = BACKLOG_FRAME + BACKLOG_FRAME_FOR_EACH * self.room.actions.len() as u32;
            self.show_at.get_or_insert(Instant::now() + wait);
            self.side.start(&self.client, &self.room, &self.focus);
        } else {
            self.show_now();
        }
        self.room.note_failure(want, failure.map(|failure| failure.to_string()));
    }

    /// If they change work without saying which, what is on screen is read again.
    fn apply_all(&mut self, at: Timestamp, updates: impl IntoIterator<Item = Update>) {
        let unplaced = self.room.unplaced_change().cloned();
        for update in updates {
            self.apply(at, update);
        }
        if self.room.unplaced_change() != unplaced.as_ref() {
            self.room.doubt(&self.focus);
        }
    }

    fn apply(&mut self, at: Timestamp, update: Update) {
        match &update {
            Update::PastChanged => self.note_another_past(),
            Update::Delta { complete, .. } => self.note_page(*complete),
            _ => {}
        }
        let is_opening = matches!(update, Update::Opened(_));
        let Some(update) = self.room.news(update) else { return };
        // The call log changes with every read, and the host keeps it.
        if !matches!(update, Update::Calls(_)) {
            self.keep(at, &update);
        }
        self.room.apply(at, update);
        if is_opening {
            self.side = SideReads::default();
            self.listening.stop();
            // Where a host gives no `response_state`, only a delta says whether a choice is owed.
            let unsure = self.room.open_decisions().any(|it| it.decision.response_state.is_none());
            self.note_page(!unsure && self.room.history.cursor > Seq(0));
        }
    }

    fn note_another_past(&mut self) {
        self.room.link.found_another_past = true;
        if let Some(cache) = &self.client.cache {
            cache.forget();
        }
    }

    fn note_page(&mut self, is_last: bool) {
        self.stage = self.stage.after_page(is_last);
        if !is_last {
            self.schedule.ring();
        }
    }

    fn keep(&mut self, at: Timestamp, update: &Update) {
        if let Some(tap) = &self.tap {
            tap.send((at, update.clone())).ok();
        }
        if let Some(archive) = &mut self.archive {
            archive.add(at, update);
        }
    }

    fn show_now(&mut self) {
        self.show_at = Some(Instant::now());
    }

    /// Starts the side reads and the listening that the room and the focus call for, and hands out the room.
    fn show(&mut self) {
        self.show_at = None;
        self.side.retry_at = None;
        let is_shut_out = self.last_read == ReadEnd::ShutOut;
        // What came from the disk may be of another past, so nothing is built on it until it is confirmed.
        let is_following = self.stage != Stage::Unread && !self.room.link.from_disk && !is_shut_out;
        if is_following {
            if !self.remembered.is_empty() && !self.room.history.is_shelved() {
                let ids = std::mem::take(&mut self.remembered);
                self.apply(self.client.remote.now(), Update::Remembered(ids));
            }
            self.side.plan(&self.client, &mut self.room, &self.focus);
            self.side.start(&self.client, &self.room, &self.focus);
            self.listening.follow(&self.room, self.focus.on_screen, !self.schedule.is_reading());
        } else if is_shut_out {
            self.listening.stop();
        }
        self.room.link.streaming = self.listening.is_streaming();
        self.room.link.has_backlog = self.side.has_backlog();
        self.room.link.settled = is_following
            && self.stage == Stage::Current
            && self.side.is_idle()
            && !self.room.needs_shelved(&self.focus);
        if let Some(archive) = &mut self.archive {
            archive.store(&self.room);
            self.room.link.unkept = archive.trouble();
        }
        self.publish();
    }

    fn publish(&self) {
        if self.stage != Stage::Rewound {
            self.published.send_replace(Arc::new(self.room.clone()));
        }
    }
}
