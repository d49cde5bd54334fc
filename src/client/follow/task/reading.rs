//! The live read, from its start to what it changes.

use std::time::Duration;

use futures::FutureExt;
use jiff::{SignedDuration, Timestamp};
use tokio::time::Instant;

use super::{
    Following,
    schedule::{Circumstances, ReadEnd},
    stage::Stage,
};
use crate::{
    client::{
        Failure,
        follow::{reads::read_room, side_reads::urgency},
        pace::{Pacer, wait_until},
    },
    room::{Focus, Update},
};

/// However fast the room changes, with room left for the side reads under 20 a second.
const READ_INTERVAL: Duration = Duration::from_millis(72);
const READ_BURST: u32 = 4;
/// A room off screen takes longer bursts, such as lead up to a review, at a lower rate.
const BACKGROUND_INTERVAL: Duration = Duration::from_millis(250);
const BACKGROUND_BURST: u32 = 12;

pub(super) struct LiveRead {
    /// By this machine's clock. Its news is no fresher than that.
    sent: Timestamp,
    result: Result<Vec<Update>, Failure>,
}

pub(super) fn pacer_for(focus: &Focus) -> Pacer {
    match focus.on_screen {
        true => Pacer::new(READ_INTERVAL, READ_BURST),
        false => Pacer::new(BACKGROUND_INTERVAL, BACKGROUND_BURST),
    }
}

fn end_of(failure: Option<&Failure>) -> ReadEnd {
    let Some(failure) = failure else { return ReadEnd::Well };
    if failure.is_shut_out() {
        ReadEnd::ShutOut
    } else if !failure.is_passing() && failure.status().is_some_and(|it| it.is_client_error()) {
        ReadEnd::Refused
    } else {
        ReadEnd::Failed
    }
}

impl Following {
    pub(super) fn start_read(&mut self) {
        // The pace is for a room that keeps changing, not for the pages of one that is far ahead.
        let is_catching_up = self.stage != Stage::Current && self.room.link.from_disk;
        let start = if is_catching_up { Instant::now() } else { self.pacer.reserve() };
        let client = self.client.with_urgency(urgency(&self.client, &self.focus, true));
        let history = (self.stage != Stage::Unread).then(|| self.room.history.clone());
        let calls = self.room.calls_cursor();
        let contact = self.listening.contact();
        let results = self.results.clone();
        let read = async move {
            wait_until(start).await;
            client.budgets.read.rested().await;
            let sent = Timestamp::now();
            let result = read_room(&client, history, calls, contact, &results).await;
            LiveRead { sent, result }
        };
        self.schedule.begin(read.boxed());
    }

    pub(super) fn finish_read(&mut self, LiveRead { sent, result }: LiveRead) {
        self.room.link.clock_offset = self.client.remote.clock_offset();
        let at = self.room.link.host_time(sent);
        self.last_read = end_of(result.as_ref().err());
        self.room.link.is_gone = result.as_ref().is_err_and(Failure::is_gone);
        match result {
            Ok(updates) => self.take_read(at, updates),
            Err(failure) => self.interrupt(at, failure.to_string()),
        }
        self.listening.read_ended(self.last_read == ReadEnd::Well);
        self.set_the_timer();

        self.show_now();
        let has_failed = self.last_read != ReadEnd::Well;
        if (has_failed || self.stage == Stage::Current) && !self.awaiting_a_read.is_empty() {
            self.show();
            for done in self.awaiting_a_read.drain(..).filter(|_| !has_failed) {
                done.send(()).ok();
            }
        }
    }

    pub(super) fn interrupt(&mut self, at: Timestamp, why: String) {
        self.apply(at, Update::Interrupted(Some(why)));
        self.stage = self.stage.after_trouble();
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
        self.apply_all(at, updates);
        if self.room.link.last_read == Some(at) {
            self.room.link.behind_write = false;
            self.room.link.from_disk = false;
        }
    }

    fn set_the_timer(&mut self) {
        let room = &mut self.room;
        let circumstances = Circumstances {
            last_read: self.last_read,
            stream: self.listening.stream(),
            is_on_screen: self.focus.on_screen,
            shows_calls: self.focus.calls && room.calls.host_log().is_some(),
            is_floor_held: room.turn.as_ref().is_some_and(|turn| turn.holder.is_some()),
            is_concluded: room.concluded,
            rooms_of_the_host: self.client.remote.followed(),
        };
        room.link.period = SignedDuration::try_from(circumstances.period()).unwrap_or_default();
        let now = self.client.remote.now();
        let deadline = room.next_deadline(now).map(|at| at.duration_since(now).unsigned_abs());
        self.schedule.rest(circumstances, deadline);
    }
}
