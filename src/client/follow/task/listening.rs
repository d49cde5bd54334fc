//! What rings for a read: the event stream, and the wait for one's own turn.

use std::time::Duration;

use futures::{
    FutureExt,
    future::{BoxFuture, OptionFuture},
};
use tokio::{sync::watch, task::JoinSet, time::Instant};

use super::schedule::Stream;
use crate::{
    client::{
        Call, RoomClient,
        connections::Lane,
        follow::reads::Contact,
        pace::wait_until,
        stream::{self, Bell},
        throttle::Urgency,
    },
    protocol::*,
    room::Room,
};

/// `next-action` answers at once whenever the reader owes something.
const LONG_POLL_INTERVAL: Duration = Duration::from_secs(1);
/// A room off screen opens its stream only after this, by when a command that reads once is over.
const LINGER: Duration = Duration::from_millis(400);
/// A stream that has not opened by now is taken to be refused.
const OPENING: Duration = Duration::from_secs(10);
/// No host is restored, and posted to, in less time than this.
const BLINK: Duration = Duration::from_secs(1);

pub(super) struct Listening {
    client: RoomClient,
    lane: Lane,
    began: Instant,
    stream: JoinSet<()>,
    bell: watch::Sender<Bell>,
    rings: watch::Receiver<Bell>,
    /// The bell as it was last heard.
    heard: Bell,
    cursor: watch::Sender<Seq>,
    /// The cursor at the last timer, which the stream should have reached by the next.
    unrung: Option<Seq>,
    /// When the last good read ended, unless the host has been out of sight since.
    read_at: Option<Instant>,
    was_lost: bool,
    long_poll: Option<BoxFuture<'static, ()>>,
}

impl Listening {
    pub fn new(client: RoomClient) -> Self {
        let (bell, rings) = watch::channel(Bell::default());
        Self {
            lane: client.remote.connections.add_stream(),
            client,
            began: Instant::now(),
            stream: JoinSet::new(),
            bell,
            rings,
            heard: Bell::default(),
            cursor: watch::Sender::default(),
            unrung: None,
            read_at: None,
            was_lost: false,
            long_poll: None,
        }
    }

    pub fn is_streaming(&self) -> bool {
        self.bell.borrow().connected.is_some()
    }

    pub fn stream(&self) -> Stream {
        if self.is_streaming() {
            Stream::Open
        } else if !self.is_offered() || self.began.elapsed() > OPENING {
            Stream::Refused
        } else {
            Stream::Opening
        }
    }

    fn is_offered(&self) -> bool {
        let discovery = self.client.remote.known_discovery();
        discovery.is_none_or(|host| host.supports_sse_upgrade != Some(false))
    }

    /// Whether the host has been in sight ever since the last good read.
    pub fn is_unbroken(&self) -> bool {
        let bell = *self.bell.borrow();
        let opened = bell.connected.unwrap_or_else(Instant::now);
        let is_lost = self.heard.connected.is_some_and(|it| Some(it) != bell.connected);
        !is_lost && self.read_at.is_some_and(|at| opened < at + BLINK)
    }

    pub fn contact(&self) -> Contact {
        match self.read_at {
            None => Contact::Lost,
            Some(_) if self.is_streaming() => Contact::Streamed,
            Some(_) => Contact::Polled,
        }
    }

    pub fn read_ended(&mut self, well: bool) {
        self.read_at = well.then(Instant::now).or(self.read_at.filter(|_| self.is_streaming()));
    }

    /// A stream that is waiting to try again need wait no longer.
    pub fn host_is_back(&mut self) {
        if !self.is_streaming() {
            self.stream = JoinSet::new();
        }
    }

    /// Returns whether the room is to be read.
    pub async fn next(&mut self) -> bool {
        tokio::select! {
            _ = self.rings.changed() => {
                let now = *self.rings.borrow();
                let before = std::mem::replace(&mut self.heard, now);
                if before.connected.is_some_and(|it| Some(it) != now.connected) {
                    (self.read_at, self.was_lost) = (None, true);
                }
                // A first connection brings the events that it missed, but a later one may be to another past.
                self.was_lost || before.connected.is_some() || now.heard > *self.cursor.borrow()
            }
            Some(()) = OptionFuture::from(self.long_poll.as_mut()) => {
                self.long_poll = None;
                true
            }
        }
    }

    /// `at_rest`: no read is in flight, so the room says whether a turn is still being waited for.
    pub fn follow(&mut self, room: &Room, on_screen: bool, at_rest: bool) {
        self.cursor.send_replace(room.history.cursor);
        if room.concluded || !self.is_offered() {
            self.stop_stream();
        } else if self.stream.is_empty() {
            let from = if on_screen { self.began } else { self.began + LINGER };
            let cursor = self.cursor.subscribe();
            let bell = self.bell.clone();
            let urgency = if on_screen { Urgency::Watched } else { Urgency::Stream };
            let listen = stream::listen(self.client.with_urgency(urgency), self.lane, cursor, bell);
            self.stream.spawn(wait_until(from).then(|()| listen));
        }

        let queued = room.turn.as_ref().and_then(SpeakingTurn::own_queued);
        if queued.is_none() {
            self.long_poll = None;
        }
        if let Some(own) = queued.filter(|_| self.long_poll.is_none() && at_rest) {
            let client = self.client.clone();
            let request = own.request_id.clone();
            let since = room.history.cursor;
            let wait = async move {
                let earliest = Instant::now() + LONG_POLL_INTERVAL;
                client.wait_for_turn(&request, since).await.ok();
                wait_until(earliest).await;
            };
            self.long_poll = Some(wait.boxed());
        }
    }

    /// A stream can go silent with its socket open. Reads that find events it never rang for show that.
    pub fn drop_a_deaf_stream(&mut self, cursor: Seq) {
        let Bell { connected, heard } = *self.bell.borrow();
        let expected = self.unrung.replace(cursor);
        if connected.is_some() && expected.is_some_and(|expected| heard < expected) {
            let trouble = Some(format!("it said nothing after event {heard}"));
            self.client.log(Call { what: "stream dropped".to_owned(), trouble, ..Call::default() });
            self.client.remote.connections.renew();
            self.stop_stream();
        }
    }

    pub fn stop(&mut self) {
        self.stop_stream();
        (self.long_poll, self.unrung) = (None, None);
    }

    /// It was meant, so it does not ring.
    fn stop_stream(&mut self) {
        self.stream = JoinSet::new();
        self.bell.send_replace(Bell::default());
        self.heard = *self.rings.borrow_and_update();
    }
}

impl Drop for Listening {
    fn drop(&mut self) {
        self.client.remote.connections.remove_stream(self.lane);
    }
}
