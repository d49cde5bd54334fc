//! What one host is asked at once, and in what order, over all of its rooms. A host may limit an
//! address as well as a seat, and the user's agents share this address.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex},
    time::Duration,
};

use tokio::{sync::Notify, time::Instant};

use super::lock;
use crate::protocol::Address;

/// The pace: this many reads at once after a rest, and then one in each `SPACING`.
const BURST: u32 = 32;
const SPACING: Duration = Duration::from_millis(40);
const IN_FLIGHT: usize = 32;
const IN_FLIGHT_ON_OWN_HOST: usize = 128;
/// Two rooms that get a 429 within this long of each other show that it is the address that is limited.
const TOGETHER: Duration = Duration::from_secs(10);
const FIRST_SLOWDOWN: Duration = Duration::from_millis(200);
const LAST_SLOWDOWN: Duration = Duration::from_secs(1);
/// Refusals within this long of a slowdown were of reads that had left before it.
const SETTLING: Duration = Duration::from_secs(1);

/// Most urgent first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Urgency {
    /// It is of the room on screen.
    Watched,
    /// It is of the only room that is followed there, which the seat's own budget bounds.
    Alone,
    /// It may tell of something that needs the user, or a command is waiting for it.
    Need,
    Stream,
    Later,
}

#[derive(Default)]
pub(super) struct Throttle(Mutex<State>);

#[derive(Default)]
struct State {
    /// Only the first of these may go.
    waiting: BTreeMap<Ticket, Arc<Notify>>,
    tickets: u64,
    in_flight: usize,
    /// When the burst will be whole again.
    refilled: Option<Instant>,
    /// roomwatch's own host limits no address.
    is_own_host: bool,
    last_limited: Option<(Address, Instant)>,
    slowdown: Option<Slowdown>,
}

#[derive(Clone, Copy)]
struct Slowdown {
    spacing: Duration,
    since: Instant,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Ticket(Urgency, u64);

enum Wait {
    Over,
    Until(Instant),
    ForAnother,
}

/// A place in the queue, and then among the reads in flight, until it is dropped.
pub(super) struct Permit<'a> {
    throttle: &'a Throttle,
    ticket: Ticket,
}

impl Throttle {
    /// Waits until a read may leave.
    pub async fn place(&self, urgency: Urgency) -> Permit<'_> {
        let bell = Arc::new(Notify::new());
        let ticket = lock(&self.0).join(urgency, bell.clone());
        let place = Permit { throttle: self, ticket };
        loop {
            let wait = lock(&self.0).try_to_leave(ticket);
            match wait {
                Wait::Over => return place,
                Wait::Until(moment) => _ = tokio::time::timeout_at(moment, bell.notified()).await,
                Wait::ForAnother => bell.notified().await,
            }
        }
    }

    pub fn is_own_host(&self) -> bool {
        lock(&self.0).is_own_host
    }

    pub fn set_own_host(&self, is_own_host: bool) {
        let mut state = lock(&self.0);
        state.is_own_host = is_own_host;
        state.ring_the_first();
    }

    pub fn succeeded(&self) {
        let mut state = lock(&self.0);
        let eased = state.slowdown.map(|it| Slowdown { spacing: it.spacing.mul_f64(0.97), ..it });
        state.slowdown = eased.filter(|it| it.spacing > SPACING);
    }

    /// A call to this room was answered with 429.
    pub fn limited(&self, room: &Address) {
        let now = Instant::now();
        let mut state = lock(&self.0);
        let before = state.last_limited.replace((room.clone(), now));
        if !before.is_some_and(|(other, at)| other != *room && now < at + TOGETHER) {
            return;
        }
        let spacing = match state.slowdown {
            Some(slowdown) if now < slowdown.since + SETTLING => return,
            Some(slowdown) => (slowdown.spacing * 2).clamp(FIRST_SLOWDOWN, LAST_SLOWDOWN),
            None => FIRST_SLOWDOWN,
        };
        state.slowdown = Some(Slowdown { spacing, since: now });
        state.refilled = Some(now + spacing);
    }
}

impl State {
    fn join(&mut self, urgency: Urgency, bell: Arc<Notify>) -> Ticket {
        self.tickets += 1;
        let ticket = Ticket(urgency, self.tickets);
        self.waiting.insert(ticket, bell);
        ticket
    }

    fn try_to_leave(&mut self, ticket: Ticket) -> Wait {
        let Ticket(urgency, _) = ticket;
        let most = if self.is_own_host { IN_FLIGHT_ON_OWN_HOST } else { IN_FLIGHT };
        let is_full = self.in_flight >= most && urgency != Urgency::Watched;
        if is_full || self.waiting.keys().next() != Some(&ticket) {
            return Wait::ForAnother;
        }
        let now = Instant::now();
        let (spacing, burst) = self.slowdown.map_or((SPACING, BURST), |it| (it.spacing, 1));
        let used_until = self.refilled.map_or(now, |at| at.max(now)) + spacing;
        let limit = now + spacing * burst;
        if used_until > limit && self.paces(urgency) {
            return Wait::Until(now + (used_until - limit));
        }
        // A read that does not wait still uses up the burst, so that the others make way for it.
        self.refilled = Some(used_until.min(limit));
        self.waiting.remove(&ticket);
        self.in_flight += 1;
        self.ring_the_first();
        Wait::Over
    }

    fn paces(&self, urgency: Urgency) -> bool {
        match urgency {
            _ if self.slowdown.is_some() => true,
            Urgency::Watched | Urgency::Alone => false,
            Urgency::Need => !self.is_own_host,
            Urgency::Stream | Urgency::Later => true,
        }
    }

    fn ring_the_first(&self) {
        if let Some(bell) = self.waiting.values().next() {
            bell.notify_one();
        }
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        let mut state = lock(&self.throttle.0);
        if state.waiting.remove(&self.ticket).is_none() {
            state.in_flight -= 1;
        }
        state.ring_the_first();
    }
}

#[cfg(test)]
mod tests {
    use futures::{FutureExt, future::join_all};

    use super::{Urgency::*, *};

    /// When each of these reads leaves, in milliseconds from now.
    async fn departures(throttle: &Throttle, reads: &[Urgency]) -> Vec<u128> {
        let start = Instant::now();
        let depart = async |urgency: &Urgency| {
            drop(throttle.place(*urgency).await);
            start.elapsed().as_millis()
        };
        join_all(reads.iter().map(depart)).await
    }

    fn room(slug: &str) -> Address {
        Address::parse(&format!("https://example.com/r/{slug}")).unwrap().0
    }

    #[tokio::test(start_paused = true)]
    async fn after_the_burst_needs_go_first_and_the_watched_room_does_not_wait() {
        let throttle = Throttle::default();
        assert_eq!(departures(&throttle, &[Later; 32]).await, [0; 32]);
        let times = departures(&throttle, &[Later, Stream, Need, Watched, Need]).await;
        assert_eq!(times, [160, 120, 40, 0, 80]);
    }

    #[tokio::test(start_paused = true)]
    async fn our_own_host_is_paced_only_in_what_nobody_waits_for() {
        let throttle = Throttle::default();
        throttle.set_own_host(true);
        assert_eq!(departures(&throttle, &[Need; 500]).await, [0; 500]);
        assert_eq!(departures(&throttle, &[Later; 2]).await, [40, 80]);
    }

    #[tokio::test(start_paused = true)]
    async fn a_read_that_is_given_up_holds_up_no_other() {
        let throttle = Throttle::default();
        let mut flying = join_all([Need; IN_FLIGHT].map(|it| throttle.place(it))).await;
        tokio::time::sleep(TOGETHER).await;
        let mut first = Box::pin(throttle.place(Need));
        let mut second = Box::pin(throttle.place(Need));
        assert!((&mut first).now_or_never().is_none() && (&mut second).now_or_never().is_none());
        flying.pop();
        drop(first);
        assert!(second.now_or_never().is_some());
    }

    #[tokio::test(start_paused = true)]
    async fn one_limited_room_slows_no_other_but_two_slow_the_host_until_it_recovers() {
        let throttle = Throttle::default();
        throttle.limited(&room("one"));
        throttle.limited(&room("one"));
        assert_eq!(departures(&throttle, &[Need; 3]).await, [0; 3]);
        throttle.limited(&room("two"));
        throttle.limited(&room("three"));
        assert_eq!(departures(&throttle, &[Watched; 5]).await, [200, 400, 600, 800, 1000]);
        throttle.limited(&room("one"));
        assert_eq!(departures(&throttle, &[Need; 2]).await, [400, 800]);
        for _ in 0..100 {
            throttle.succeeded();
        }
        assert_eq!(departures(&throttle, &[Watched; 3]).await, [0; 3]);
    }
}
