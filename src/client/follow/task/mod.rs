//! The follower's loop: one delta in flight, rings folded into the next, and a timer.

mod keeping;
mod listening;

use std::{sync::Arc, time::Duration};

use futures::{
    FutureExt,
    future::{BoxFuture, OptionFuture},
};
use jiff::{SignedDuration, Timestamp};
use tokio::{
    sync::{mpsc, oneshot, watch},
    time::{Instant, sleep_until},
};

use self::listening::Listening;
use super::{
    Archive, Command, Follower, Tap,
    reads::{Results, read_room},
    side_reads::{Finished, SideReads},
};
use crate::{
    client::{
        Failure, RoomClient,
        pace::{Pacer, wait_until},
        pulse::BEAT,
    },
    protocol::*,
    room::{Focus, Room, Update},
};

const CALM: Duration = Duration::from_secs(5);
const ALERT: Duration = Duration::from_secs(2);
const CALLS_ON_SCREEN: Duration = Duration::from_secs(1);
/// How many times longer a room off screen waits.
const OFF_SCREEN: u32 = 9;
/// However many rooms are off screen, their timers ask a host less than a hundred times a minute.
const OFF_SCREEN_EACH: Duration = Duration::from_millis(620);
/// After a refusal that is not likely to pass.
const REFUSED: Duration = Duration::from_secs(60);
const SHUT_OUT: Duration = Duration::from_secs(600);
/// However fast the room changes, with room left for the side reads under 20 a second.
const READ_INTERVAL: Duration = Duration::from_millis(72);
const READ_BURST: u32 = 4;
/// A room off screen takes longer bursts, such as lead up to a review, at a lower rate.
const BACKGROUND_INTERVAL: Duration = Duration::from_millis(250);
const BACKGROUND_BURST: u32 = 12;
/// How often the room is shown while a backlog of work is being read.
const BACKLOG_FRAME: Duration = Duration::from_millis(400);

/// A main read, with this machine's time when it was sent: its news is no fresher than that.
type Read = (Timestamp, Result<Vec<Update>, Failure>);

pub(super) struct Following {
    client: RoomClient,
    room: Room,
    focus: Focus,
    archive: Option<Box<dyn Archive>>,
    tap: Option<Tap>,
    published: watch::Sender<Arc<Room>>,
    /// When to plan the side reads and hand out the room, if anything has changed.
    show_at: Option<Instant>,
    /// The room has gone back to what was on disk, which is not shown until it has caught up.
    withheld: bool,
    remembered: Vec<ActionId>,
    opened: bool,
    /// The live reads have pages still to come.
    behind: bool,
    reading: Option<BoxFuture<'static, Read>>,
    results: Results,
    rung: bool,
    due: Instant,
    /// The host turns the credential away.
    shut_out: bool,
    pacer: Pacer,
    side: SideReads,
    listening: Listening,
    /// Writes that wait for the next complete read.
    confirming: Vec<oneshot::Sender<()>>,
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
            listening: Listening::new(client.clone()),
            client: client.clone(),
            opened: room.is_loaded(),
            behind: true,
            room,
            pacer: pacer_for(&focus),
            focus,
            archive,
            tap,
            published,
            show_at: None,
            withheld: false,
            remembered: Vec::new(),
            reading: None,
            results: Results::default(),
            rung: false,
            due: Instant::now(),
            shut_out: false,
            side: SideReads::default(),
            confirming: Vec::new(),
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
            self.obey(command);
        }
        self.start_read(false);
        let mut silence = self.client.remote.pulse.is_silent.subscribe();
        let mut beat = Instant::now() + BEAT;
        loop {
            if self.show_at.is_some_and(|at| at <= Instant::now()) {
                self.take_over().await;
                self.show();
            }
            if self.rung && self.reading.is_none() {
                self.start_read(true);
            }
            let wake = [self.show_at, self.side.retry_at].into_iter().flatten().min();
            tokio::select! {
                command = inbox.recv() => match command {
                    Some(Command::Stop) | None => return,
                    Some(command) => self.obey(command),
                },
                Some(read) = OptionFuture::from(self.reading.as_mut()) => self.finish_read(read),
                finished = self.side.next() => self.finish_side_read(finished),
                rung = self.listening.next() => {
                    self.rung |= rung;
                    if self.room.link.streaming != self.listening.is_streaming() {
                        self.show_now();
                    }
                }
                Some(()) = OptionFuture::from(wake.map(sleep_until)) => self.show_now(),
                _ = silence.changed() => {
                    let is_silent = *silence.borrow();
                    self.heed_the_host(is_silent);
                }
                () = sleep_until(beat) => {
                    beat = Instant::now() + BEAT;
                    if self.reading.is_none() && self.is_live() && self.client.remote.pulse.take_beat() {
                        self.start_read(false);
                    }
                }
                () = sleep_until(self.due), if self.reading.is_none() => {
                    self.listening.drop_a_deaf_stream(self.room.history.cursor);
                    self.start_read(false);
                }
            }
        }
    }

    fn is_live(&self) -> bool {
        self.room.link.trouble.is_none() && !self.room.concluded
    }

    /// A patient client waits for its own reads to fail.
    fn heed_the_host(&mut self, is_silent: bool) {
        if self.client.patience.is_some() || self.shut_out {
            return;
        }
        if is_silent {
            let why = format!("{} is not answering", self.client.remote.origin);
            self.apply(self.client.remote.now(), Update::Interrupted(Some(why)));
            self.withheld = false;
            self.show_now();
        } else {
            self.rung |= self.room.link.trouble.is_some();
        }
    }

    fn obey(&mut self, command: Command) {
        match command {
            Command::Focus(focus) => {
                if focus.on_screen != self.focus.on_screen {
                    self.pacer = pacer_for(&focus);
                    self.rung |= focus.on_screen;
                }
                self.rung |= focus.calls && !self.focus.calls;
                let looked_at =
                    |it: &Focus| (it.action.clone(), it.versions.first().map(|it| it.0.clone()));
                if looked_at(&focus) != looked_at(&self.focus)
                    && self.room.unplaced_change().is_some()
                {
                    self.room.doubt(&focus);
                }
                self.focus = focus;
            }
            Command::Stop => {}
            Command::Remember(ids) => self.remembered = ids,
            Command::Confirm(count, done) => self.confirm(count, done),
            Command::Wrote(answer, shown) => {
                // A read that began before the write would put the older state back.
                (self.reading, self.rung) = (None, true);
                self.room.link.behind_write = true;
                if let Some(answer) = answer {
                    self.apply(self.client.remote.now(), Update::Answered(answer));
                }
                self.show();
                shown.send(()).ok();
                return;
            }
        }
        self.show_now();
    }

    /// A host cannot be restored under a stream that stays open. Without one, only a read can tell.
    fn confirm(&mut self, count: Option<Box<RoomRead>>, done: oneshot::Sender<()>) {
        let ahead =
            count.as_ref().and_then(|it| it.current_through) > Some(self.room.history.cursor);
        if let Some(count) = count {
            self.apply(self.client.remote.now(), Update::Snapshot(count));
        }
        if !ahead && !self.room.link.from_disk && self.listening.is_unbroken() {
            self.show();
            done.send(()).ok();
        } else if self.client.budgets.read.hurry().is_ok() {
            self.confirming.push(done);
            (self.reading, self.rung) = (None, true);
        }
    }

    fn start_read(&mut self, prompted: bool) {
        // The pace is for a room that keeps changing, not for the pages of one that is far ahead.
        let place = if self.behind && self.room.link.from_disk {
            Instant::now()
        } else {
            self.pacer.reserve()
        };
        let client = self.client.clone();
        let history = self.opened.then(|| self.room.history.clone());
        let calls = self.room.calls_cursor();
        let background = !self.focus.on_screen && !prompted;
        let (contact, results) = (self.listening.contact(), self.results.clone());
        self.rung = false;
        let read = async move {
            wait_until(place).await;
            let _place = client.place_to_read(background).await;
            (Timestamp::now(), read_room(&client, history, calls, contact, &results).await)
        };
        self.reading = Some(read.boxed());
    }

    fn finish_read(&mut self, (sent, result): Read) {
        self.reading = None;
        self.room.link.clock_offset = self.client.remote.clock_offset();
        let at = self.room.link.host_time(sent);
        let failure = result.map(|updates| self.take_read(at, updates)).err();
        if let Some(failure) = &failure {
            self.apply(at, Update::Interrupted(Some(failure.to_string())));
        }
        self.listening.read_ended(failure.is_none());
        let period = self.period(failure.as_ref());
        self.room.link.period = SignedDuration::try_from(period).unwrap_or_default();
        let now = self.client.remote.now();
        let deadline = self.room.next_deadline(now).map(|at| at.duration_since(now).unsigned_abs());
        // The host's clock is known to a second, so a deadline is read a little after.
        let wait = deadline.map_or(period, |wait| period.min(wait + Duration::from_millis(500)));
        self.shut_out = failure.as_ref().is_some_and(Failure::is_shut_out);
        self.due = Instant::now() + if self.shut_out { SHUT_OUT } else { wait };
        self.rung &= !self.shut_out;

        self.show_now();
        if failure.is_some() || !self.behind {
            self.withheld = false;
            if !self.confirming.is_empty() {
                self.show();
            }
            for done in self.confirming.drain(..).filter(|_| failure.is_none()) {
                done.send(()).ok();
            }
        }
    }

    fn take_read(&mut self, at: Timestamp, updates: Vec<Update>) {
        let link = &self.room.link;
        if link.trouble.is_some() {
            self.listening.host_is_back();
        }
        let is_old = |last| at.duration_since(last).abs() > link.period * 3;
        if link.last_read.is_some_and(is_old) && !link.from_disk {
            self.apply(at, Update::Interrupted(None));
        }
        let unplaced = self.room.unplaced_change().cloned();
        updates.into_iter().for_each(|update| self.apply(at, update));
        if self.room.unplaced_change() != unplaced.as_ref() {
            self.room.doubt(&self.focus);
        }
        if self.room.link.last_read == Some(at) {
            (self.room.link.behind_write, self.room.link.from_disk) = (false, false);
        }
    }

    fn period(&self, failure: Option<&Failure>) -> Duration {
        let floor_held = self.room.turn.as_ref().is_some_and(|turn| turn.holder.is_some());
        let refused =
            |it: &Failure| !it.is_passing() && it.status().is_some_and(|it| it.is_client_error());
        let shared =
            OFF_SCREEN_EACH * u32::try_from(self.client.remote.followed()).unwrap_or(u32::MAX);
        match failure {
            Some(failure) if refused(failure) => REFUSED.max(shared),
            Some(_) if !self.focus.on_screen => shared.max(ALERT * OFF_SCREEN / 2),
            None if self.focus.calls && self.room.calls.log().is_some() => {
                if self.focus.on_screen {
                    CALLS_ON_SCREEN
                } else {
                    shared.max(ALERT)
                }
            }
            _ if !self.focus.on_screen || self.room.concluded => {
                shared.max(if self.listening.is_refused() { ALERT } else { CALM } * OFF_SCREEN)
            }
            None if !floor_held && self.listening.is_streaming() => CALM,
            _ => ALERT,
        }
    }

    fn finish_side_read(&mut self, (want, stamp, result): Finished) {
        let (at, unplaced) = (self.client.remote.now(), self.room.unplaced_change().cloned());
        let failure =
            result.map(|it| it.into_iter().for_each(|update| self.apply(at, update))).err();
        if failure.is_none() && self.room.is_due(&want) {
            self.apply(at, Update::Read(want.clone(), stamp));
        }
        if self.room.unplaced_change() != unplaced.as_ref() {
            self.room.doubt(&self.focus);
        }
        if want.is_of_work() && self.side.has_backlog() {
            self.show_at.get_or_insert(Instant::now() + BACKLOG_FRAME);
            self.side.start(&self.client, &self.room, &self.focus);
        } else {
            self.show_now();
        }
        self.room.note_failure(want, failure.map(|failure| failure.to_string()));
    }

    fn apply(&mut self, at: Timestamp, update: Update) {
        let opened = matches!(update, Update::Opened(_));
        self.room.link.found_another_past |= matches!(update, Update::PastChanged);
        if let Update::Delta { complete, .. } = update {
            self.behind = !complete;
            self.rung |= self.behind;
        }
        let Some(update) = self.room.news(update) else { return };
        // The call log changes with every read, and the host keeps it.
        let is_kept = !matches!(update, Update::Calls(_));
        if let Some(tap) = self.tap.as_ref().filter(|_| is_kept) {
            tap.send((at, update.clone())).ok();
        }
        if let Some(archive) = self.archive.as_mut().filter(|_| is_kept) {
            archive.add(at, &update);
        }
        self.room.apply(at, update);
        if opened {
            (self.opened, self.side) = (true, SideReads::default());
            self.listening.stop();
            // Where a host gives no `response_state`, only a delta says whether a choice is owed.
            let unsure = self.room.open_decisions().any(|it| it.decision.response_state.is_none());
            self.behind = unsure || self.room.history.cursor == Seq(0);
            self.rung |= self.behind;
        }
    }

    fn show_now(&mut self) {
        self.show_at = Some(Instant::now());
    }

    /// Starts the side reads and the listening that the room and the focus call for, and hands out the room.
    fn show(&mut self) {
        (self.show_at, self.side.retry_at) = (None, None);
        // What came from the disk may be of another past, so nothing is built on it until it is confirmed.
        let following = self.opened && !self.room.link.from_disk && !self.shut_out;
        if following {
            if !self.remembered.is_empty() && !self.room.history.is_shelved() {
                let ids = std::mem::take(&mut self.remembered);
                self.apply(self.client.remote.now(), Update::Remembered(ids));
            }
            self.side.plan(&self.client, &mut self.room, &self.focus);
            self.side.start(&self.client, &self.room, &self.focus);
            self.listening.follow(&self.room, self.focus.on_screen, self.reading.is_none());
        } else if self.shut_out {
            self.listening.stop();
        }
        self.room.link.streaming = self.listening.is_streaming();
        self.room.link.settled = following
            && self.side.is_idle()
            && !self.behind
            && !self.room.needs_shelved(&self.focus);
        if let Some(archive) = &mut self.archive {
            archive.store(&self.room);
            self.room.link.unkept = archive.trouble();
        }
        self.publish();
    }

    fn publish(&self) {
        if !self.withheld {
            self.published.send_replace(Arc::new(self.room.clone()));
        }
    }
}

fn pacer_for(focus: &Focus) -> Pacer {
    match focus.on_screen {
        true => Pacer::new(READ_INTERVAL, READ_BURST),
        false => Pacer::new(BACKGROUND_INTERVAL, BACKGROUND_BURST),
    }
}
