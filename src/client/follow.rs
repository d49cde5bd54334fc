//! Keeping a [`Room`] current: one delta in flight, rings folded into the next, and a timer.

use std::{sync::Arc, time::Duration};

use futures::{
    FutureExt,
    future::{BoxFuture, OptionFuture},
};
use jiff::{SignedDuration, Timestamp};
use tokio::{
    sync::{mpsc, oneshot, watch},
    task::JoinSet,
    time::Instant,
};

use super::{
    Call, Failure, Outcome, RoomClient,
    pace::{Pacer, wait_until},
    side_reads::SideReads,
    stream::{self, Bell},
};
use crate::{
    protocol::*,
    room::{Focus, Room, Update},
};

const CALM: Duration = Duration::from_secs(5);
const ALERT: Duration = Duration::from_secs(2);
const OFF_SCREEN: Duration = Duration::from_secs(30);
/// However fast the room changes, with room left for the side reads under 20 a second.
const READ_INTERVAL: Duration = Duration::from_millis(72);
const READ_BURST: u32 = 4;
/// `next-action` answers at once whenever the reader owes something.
const LONG_POLL_INTERVAL: Duration = Duration::from_secs(1);

/// Receives every update with the host's time, in the order applied.
pub type Tap = mpsc::UnboundedSender<(Timestamp, Update)>;

/// A handle on a followed room. Following stops when the last handle is dropped.
#[derive(Clone)]
pub struct Follower {
    pub client: RoomClient,
    pub room: watch::Receiver<Arc<Room>>,
    commands: mpsc::UnboundedSender<Command>,
}

enum Command {
    Focus(Focus),
    Remember(Vec<ActionId>),
    Wrote(Option<Box<Answered>>, oneshot::Sender<()>),
}

impl Follower {
    pub fn start(client: RoomClient, focus: Focus, tap: Option<Tap>) -> Self {
        let room = Room::new(client.seat.address.clone(), client.seat.participant.clone());
        Self::resume(client, room, focus, tap)
    }

    /// Reads on from what is already known of the room, such as the end of a recording.
    pub fn resume(client: RoomClient, mut room: Room, focus: Focus, tap: Option<Tap>) -> Self {
        room.name.clone_from(&client.seat.name);
        let (published, rooms) = watch::channel(Arc::new(room.clone()));
        let (commands, inbox) = mpsc::unbounded_channel();
        let (bell, rings) = watch::channel(Bell::default());
        let following = Following {
            client: client.clone(),
            opened: room.is_loaded(),
            behind: true,
            room,
            focus,
            tap,
            published,
            remembered: Vec::new(),
            reading: None,
            rung: false,
            due: Instant::now(),
            pacer: Pacer::new(READ_INTERVAL, READ_BURST),
            side: SideReads::default(),
            stream: JoinSet::new(),
            bell,
            cursor: watch::Sender::default(),
            unrung: None,
            long_poll: None,
        };
        tokio::spawn(following.run(inbox, rings));
        Self { client, room: rooms, commands }
    }

    pub fn current(&self) -> Arc<Room> {
        self.room.borrow().clone()
    }

    pub fn focus(&self, focus: Focus) {
        self.tell(Command::Focus(focus));
    }

    /// Offers the ids of actions seen in an earlier run, since no host lists finished ones.
    pub fn remember(&self, ids: Vec<ActionId>) {
        self.tell(Command::Remember(ids));
    }

    /// Writes, shows what came back, and reads the room again whatever the outcome.
    pub async fn write(&self, write: &Write, fence: &Fence, key: &IdempotencyKey) -> Outcome {
        let outcome = self.client.write(write, fence, key).await;
        let answer = if let Outcome::Done(answer) = &outcome { Some(answer.clone()) } else { None };
        let (shown, wait) = oneshot::channel();
        self.tell(Command::Wrote(answer, shown));
        wait.await.ok();
        outcome
    }

    /// Waits for a state of the room, or for the reason that it cannot be read.
    pub async fn until(&self, ready: impl Fn(&Room) -> bool) -> Result<Arc<Room>, String> {
        let mut rooms = self.room.clone();
        let room = rooms
            .wait_for(|room| room.link.trouble.is_some() || (room.is_loaded() && ready(room)))
            .await;
        let room = room.map_err(|error| error.to_string())?.clone();
        room.link.trouble.as_ref().map(ToString::to_string).map_or(Ok(room), Err)
    }

    /// Waits until everything that the focus calls for has been read.
    pub async fn settled(&self) -> Result<Arc<Room>, String> {
        self.until(|room| room.link.settled).await
    }

    fn tell(&self, command: Command) {
        // The task outlives every handle, unless the runtime is shutting down.
        self.commands.send(command).ok();
    }
}

/// A main read, with this machine's time when it was sent: its news is no fresher than that.
type Read = (Timestamp, Result<Vec<Update>, Failure>);

struct Following {
    client: RoomClient,
    room: Room,
    focus: Focus,
    tap: Option<Tap>,
    published: watch::Sender<Arc<Room>>,
    remembered: Vec<ActionId>,
    opened: bool,
    /// The live reads have pages still to come.
    behind: bool,
    reading: Option<BoxFuture<'static, Read>>,
    rung: bool,
    due: Instant,
    pacer: Pacer,
    side: SideReads,
    stream: JoinSet<()>,
    bell: watch::Sender<Bell>,
    cursor: watch::Sender<Seq>,
    /// The cursor at the last timer, which the stream should have reached by the next.
    unrung: Option<Seq>,
    long_poll: Option<BoxFuture<'static, ()>>,
}

impl Following {
    async fn run(
        mut self,
        mut inbox: mpsc::UnboundedReceiver<Command>,
        mut rings: watch::Receiver<Bell>,
    ) {
        let mut changed = false;
        loop {
            if self.rung && self.reading.is_none() {
                self.start_read();
            }
            if changed {
                self.start_the_rest();
                self.publish();
            }
            changed = true;
            tokio::select! {
                command = inbox.recv() => match command {
                    Some(command) => self.obey(command),
                    None => return,
                },
                Some(read) = OptionFuture::from(self.reading.as_mut()) => self.finish_read(read),
                (want, result) = self.side.next() => {
                    let failure = result.map(|update| self.apply(self.client.remote.now(), update)).err();
                    self.room.note_failure(want, failure.map(|failure| failure.to_string()));
                }
                _ = rings.changed() => {
                    let connected = rings.borrow().connected;
                    changed = std::mem::replace(&mut self.room.link.streaming, connected) != connected;
                    self.rung = true;
                }
                Some(()) = OptionFuture::from(self.long_poll.as_mut()) => {
                    (self.long_poll, self.rung, changed) = (None, true, false);
                }
                () = tokio::time::sleep_until(self.due), if self.reading.is_none() => {
                    self.drop_a_deaf_stream();
                    (self.rung, changed) = (true, false);
                }
            }
        }
    }

    fn obey(&mut self, command: Command) {
        match command {
            Command::Focus(focus) => {
                if focus.on_screen && !self.focus.on_screen {
                    // What was waiting on the budget of off-screen rooms need wait no longer.
                    (self.reading, self.rung) = (None, true);
                    self.side.restart();
                }
                self.focus = focus;
            }
            Command::Remember(ids) if self.opened => {
                self.apply(self.client.remote.now(), Update::Remembered(ids))
            }
            Command::Remember(ids) => self.remembered = ids,
            Command::Wrote(answer, shown) => {
                // A read that began before the write would put the older state back.
                (self.reading, self.rung) = (None, true);
                self.room.link.behind_write = true;
                if let Some(answer) = answer {
                    self.apply(self.client.remote.now(), Update::Answered(answer));
                }
                self.publish();
                shown.send(()).ok();
            }
        }
    }

    fn start_read(&mut self) {
        let (client, place) = (self.client.clone(), self.pacer.reserve());
        let since = self.opened.then_some(self.room.history.cursor);
        let background = !self.focus.on_screen && self.opened;
        self.rung = false;
        let read = async move {
            wait_until(place).await;
            client.remote.wait_to_read(background).await;
            (Timestamp::now(), read_room(&client, since).await)
        };
        self.reading = Some(read.boxed());
    }

    fn finish_read(&mut self, (sent, result): Read) {
        self.reading = None;
        self.room.link.clock_offset = self.client.remote.clock_offset();
        let at = self.room.link.host_time(sent);
        match result {
            Ok(updates) => {
                let link = &self.room.link;
                if link
                    .last_read
                    .is_some_and(|last| at.duration_since(last).abs() > link.period * 3)
                {
                    self.apply(at, Update::Interrupted(None));
                }
                updates.into_iter().for_each(|update| self.apply(at, update));
                self.room.link.behind_write &= self.room.link.last_read != Some(at);
            }
            Err(failure) => self.apply(at, Update::Interrupted(Some(failure.to_string()))),
        }
        self.cursor.send_replace(self.room.history.cursor);
        let floor_held = self.room.turn.as_ref().is_some_and(|turn| turn.holder.is_some());
        let period = match () {
            () if !self.focus.on_screen || self.room.concluded => OFF_SCREEN,
            () if floor_held || !self.room.link.streaming || self.room.link.trouble.is_some() => {
                ALERT
            }
            () => CALM,
        };
        self.room.link.period = SignedDuration::try_from(period).unwrap_or_default();
        let now = self.client.remote.now();
        let deadline = self.room.next_deadline(now).map(|at| at.duration_since(now).unsigned_abs());
        // The host's clock is known to a second, so a deadline is read a little after.
        let wait = deadline.map_or(period, |wait| period.min(wait + Duration::from_millis(500)));
        self.due = Instant::now() + wait;
    }

    fn apply(&mut self, at: Timestamp, update: Update) {
        let opened = matches!(update, Update::Opened(_));
        if let Update::Delta { complete, .. } = update {
            self.behind = !complete;
            self.rung |= self.behind;
        }
        if let Some(tap) = &self.tap {
            tap.send((at, update.clone())).ok();
        }
        self.room.apply(at, update);
        if opened {
            (self.opened, self.side, self.stream) = (true, SideReads::default(), JoinSet::new());
            self.behind = self.room.history.cursor == Seq(0);
            self.rung |= self.behind;
            let remembered = std::mem::take(&mut self.remembered);
            if !remembered.is_empty() {
                self.apply(at, Update::Remembered(remembered));
            }
        }
    }

    /// The side reads, the stream and the wait for a turn, as the room and the focus call for.
    fn start_the_rest(&mut self) {
        if !self.opened {
            return;
        }
        self.side.start(&self.client, &mut self.room, &self.focus);
        self.room.link.settled = self.side.is_idle() && !self.behind;

        let offered = self
            .client
            .remote
            .known_discovery()
            .is_none_or(|host| host.supports_sse_upgrade != Some(false));
        if !(self.focus.on_screen && offered) || self.room.concluded {
            self.stop_stream();
        } else if self.stream.is_empty() {
            self.stream.spawn(stream::listen(
                self.client.clone(),
                self.cursor.subscribe(),
                self.bell.clone(),
            ));
        }

        let queued = self.room.turn.as_ref().and_then(SpeakingTurn::own_queued);
        if queued.is_none() {
            self.long_poll = None;
        }
        if let Some(own) = queued.filter(|_| self.long_poll.is_none() && self.reading.is_none()) {
            let (client, request, since) =
                (self.client.clone(), own.request_id.clone(), self.room.history.cursor);
            let off_screen = !self.focus.on_screen;
            let wait = async move {
                let earliest = Instant::now() + LONG_POLL_INTERVAL;
                client.remote.wait_to_read(off_screen).await;
                client.wait_for_turn(&request, since).await.ok();
                wait_until(earliest).await;
            };
            self.long_poll = Some(wait.boxed());
        }
    }

    /// A stream can go silent with its socket open. Reads that find events it never rang for show that.
    fn drop_a_deaf_stream(&mut self) {
        let Bell { connected, heard } = *self.bell.borrow();
        let expected = self.unrung.replace(self.room.history.cursor);
        if connected && expected.is_some_and(|expected| heard < expected) {
            let trouble = Some(format!("it said nothing after event {heard}"));
            self.client.log(Call { what: "stream dropped".to_owned(), trouble, ..Call::default() });
            self.stop_stream();
        }
    }

    fn stop_stream(&mut self) {
        self.stream = JoinSet::new();
        self.bell.send_if_modified(|bell| std::mem::take(&mut bell.connected));
    }

    fn publish(&self) {
        self.published.send_replace(Arc::new(self.room.clone()));
    }
}

async fn read_room(client: &RoomClient, since: Option<Seq>) -> Result<Vec<Update>, Failure> {
    if let Some(since) = since {
        let (read, next) = client.delta(since).await?;
        // A host that is behind the cursor has lost its past, so what was known no longer holds.
        if read.page.as_ref().and_then(|page| page.room_event).is_none_or(|head| head >= since) {
            return Ok(vec![Update::Delta { read: read.into(), complete: next.is_none() }]);
        }
    }
    // Together, so that the first frame takes one round trip.
    let (discovery, read) = tokio::join!(client.remote.discovery(), client.snapshot());
    let support = discovery.ok().map(|discovery| discovery.negotiate()).transpose()?;
    Ok(support.map(Update::Discovered).into_iter().chain([Update::Opened(read?.into())]).collect())
}
