//! Waiting on a room, and the long poll.
//!
//! Whoever waits pulls from the room when its bell rings, and nothing is queued for them, so a
//! reader who falls behind costs nothing and holds up nobody.

use std::{sync::Arc, time::Duration};

use http::StatusCode;
use jiff::Timestamp;
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore, watch},
    time::{Instant, timeout_at},
};

use super::{
    rooms::{Host, Slot},
    rules::{Credentials, Query, Refusal, Room, Ruling},
};

pub const LONGEST_WAIT: u64 = 50;
const USUAL_WAIT: f64 = 25.0;

pub struct Listener {
    bell: watch::Receiver<()>,
    _place: OwnedSemaphorePermit,
}

impl Listener {
    pub fn new(places: &Arc<Semaphore>, bell: watch::Receiver<()>) -> Ruling<Self> {
        let place = places.clone().try_acquire_owned().map_err(|_| {
            let message = "too many are waiting on this host";
            Refusal::new(StatusCode::TOO_MANY_REQUESTS, "rate_limit.exceeded", message)
        })?;
        Ok(Self { bell, _place: place })
    }

    /// Waits for a change, or until the room's next deadline. False if the host is stopping.
    pub async fn woken(&mut self, host: &Host, deadline: Option<Timestamp>) -> bool {
        tokio::select! {
            biased;
            () = host.stopped() => false,
            _ = self.bell.changed() => true,
            () = host.clock.sleep_until(deadline) => true,
        }
    }
}

impl Host {
    pub async fn next_action(
        &self,
        slot: &Slot,
        credentials: &Credentials,
        query: &Query,
    ) -> Ruling {
        let seconds = query.wait.unwrap_or(USUAL_WAIT);
        if !(seconds.is_finite() && seconds >= 0.0) {
            return Err(Refusal::invalid("wait must be a number of seconds, from 0"));
        }
        let end = Instant::now() + Duration::from_secs_f64(seconds.min(LONGEST_WAIT as f64));
        let mut wait = self.enter(slot, |room| Ok(room.begin_wait(query))).0?;
        let bell = if wait.hears_talk() { &slot.bell } else { &slot.business_bell };
        // It takes a place only once there is something to wait for.
        let bell = bell.subscribe();
        let mut listener = None;
        let mut over = seconds == 0.0;
        loop {
            let look =
                |room: &mut Room| Ok((room.wake(credentials, &mut wait, over)?, room.next_wake()));
            let deadline = match self.enter(slot, look) {
                (Ok((None, deadline)), _) => deadline,
                (ended, ticket) => {
                    self.saved(ticket).await?;
                    return Ok(ended?.0.unwrap_or_default());
                }
            };
            let listener = match &mut listener {
                Some(listener) => listener,
                none => none.insert(Listener::new(&self.polls, bell.clone())?),
            };
            over = timeout_at(end, listener.woken(self, deadline)).await != Ok(true);
        }
    }
}
