//! When the live read is made: one at a time, with the rings meanwhile folded into the next.

use std::time::Duration;

use futures::future::BoxFuture;
use tokio::time::{Instant, sleep_until};

const CALM: Duration = Duration::from_secs(5);
const ALERT: Duration = Duration::from_secs(2);
const CALLS_ON_SCREEN: Duration = Duration::from_secs(1);
/// How many times longer a room off screen waits.
const OFF_SCREEN: u32 = 9;
/// However many rooms are off screen, their timers ask a host less than a hundred times a minute.
const OFF_SCREEN_EACH: Duration = Duration::from_millis(620);
const REFUSED: Duration = Duration::from_secs(60);
const SHUT_OUT: Duration = Duration::from_secs(600);
/// The host's clock is known to a second, so a deadline is read a little after.
const AFTER_A_DEADLINE: Duration = Duration::from_millis(500);

pub(super) enum Schedule<T> {
    Resting {
        until: Instant,
    },
    /// A read is to begin at once.
    Rung,
    Reading {
        read: BoxFuture<'static, T>,
        was_rung: bool,
    },
}

/// How a live read ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum ReadEnd {
    Well,
    Failed,
    /// In a way that is not likely to pass.
    Refused,
    /// The host turns the credential away.
    ShutOut,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stream {
    Open,
    Opening,
    Refused,
}

/// All that decides how often a room is read.
#[derive(Clone, Copy)]
pub(super) struct Circumstances {
    pub last_read: ReadEnd,
    pub stream: Stream,
    pub is_on_screen: bool,
    /// The host's log of the agents' calls is being shown, and no event rings for those.
    pub shows_calls: bool,
    pub is_floor_held: bool,
    pub is_concluded: bool,
    pub rooms_of_the_host: usize,
}

impl Circumstances {
    pub fn period(self) -> Duration {
        let shared = OFF_SCREEN_EACH * u32::try_from(self.rooms_of_the_host).unwrap_or(u32::MAX);
        match self.last_read {
            ReadEnd::Refused | ReadEnd::ShutOut => REFUSED.max(shared),
            ReadEnd::Failed if !self.is_on_screen => shared.max(ALERT * OFF_SCREEN / 2),
            ReadEnd::Well if self.shows_calls && self.is_on_screen => CALLS_ON_SCREEN,
            ReadEnd::Well if self.shows_calls => shared.max(ALERT),
            _ if !self.is_on_screen || self.is_concluded => {
                let on_screen = if self.stream == Stream::Refused { ALERT } else { CALM };
                shared.max(on_screen * OFF_SCREEN)
            }
            ReadEnd::Well if !self.is_floor_held && self.stream == Stream::Open => CALM,
            _ => ALERT,
        }
    }
}

impl<T> Schedule<T> {
    pub fn is_rung(&self) -> bool {
        matches!(self, Self::Rung)
    }

    pub fn is_reading(&self) -> bool {
        matches!(self, Self::Reading { .. })
    }

    pub fn ring(&mut self) {
        match self {
            Self::Reading { was_rung, .. } => *was_rung = true,
            _ => *self = Self::Rung,
        }
    }

    /// Gives up any read in flight, for one that begins now.
    pub fn start_over(&mut self) {
        *self = Self::Rung;
    }

    pub fn begin(&mut self, read: BoxFuture<'static, T>) {
        *self = Self::Reading { read, was_rung: false };
    }

    /// The result of the read in flight, or `None` when it is time for one.
    pub async fn next(&mut self) -> Option<T> {
        match self {
            Self::Resting { until } => sleep_until(*until).await,
            Self::Rung => {}
            Self::Reading { read, was_rung } => {
                let result = read.await;
                *self =
                    if *was_rung { Self::Rung } else { Self::Resting { until: Instant::now() } };
                return Some(result);
            }
        }
        None
    }

    /// Sets the timer after a read. `deadline` is how long it is until the clock changes the room.
    pub fn rest(&mut self, circumstances: Circumstances, deadline: Option<Duration>) {
        let period = circumstances.period();
        let wait = match circumstances.last_read {
            ReadEnd::ShutOut => SHUT_OUT,
            _ if self.is_rung() => return,
            _ => deadline.map_or(period, |left| period.min(left + AFTER_A_DEADLINE)),
        };
        *self = Self::Resting { until: Instant::now() + wait };
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;
    use tokio::time::{sleep, timeout};

    use super::*;

    const SECOND: Duration = Duration::from_secs(1);
    const WATCHED: Circumstances = Circumstances {
        last_read: ReadEnd::Well,
        stream: Stream::Open,
        is_on_screen: true,
        shows_calls: false,
        is_floor_held: false,
        is_concluded: false,
        rooms_of_the_host: 1,
    };
    const UNWATCHED: Circumstances = Circumstances { is_on_screen: false, ..WATCHED };

    /// The seconds at which reads begin, when each takes a second and the bell rings at `rings`.
    async fn reads(circumstances: Circumstances, rings: &[f64], count: usize) -> Vec<f64> {
        let start = Instant::now();
        let mut rings = rings.iter().map(|at| start + Duration::from_secs_f64(*at)).peekable();
        let mut schedule = Schedule::Rung;
        let mut begun = Vec::new();
        while begun.len() < count {
            let ring = rings.peek().copied().unwrap_or(start + SHUT_OUT * 100);
            match tokio::time::timeout_at(ring, schedule.next()).await {
                Ok(Some(())) => schedule.rest(circumstances, None),
                Ok(None) => {
                    begun.push(start.elapsed().as_secs_f64());
                    schedule.begin(sleep(SECOND).boxed());
                }
                Err(_) => {
                    rings.next();
                    schedule.ring();
                }
            }
        }
        begun
    }

    #[tokio::test(start_paused = true)]
    async fn rings_during_a_read_are_folded_into_one_more() {
        assert_eq!(reads(WATCHED, &[0.25, 0.5, 0.75], 3).await, [0.0, 1.0, 7.0]);
        assert_eq!(reads(WATCHED, &[3.0], 3).await, [0.0, 3.0, 9.0]);
    }

    #[tokio::test(start_paused = true)]
    async fn the_timer_follows_what_is_known_and_what_is_looked_at() {
        let cases = [
            (WATCHED, 5.0),
            (Circumstances { is_floor_held: true, ..WATCHED }, 2.0),
            (Circumstances { stream: Stream::Opening, ..WATCHED }, 2.0),
            (Circumstances { shows_calls: true, ..WATCHED }, 1.0),
            (Circumstances { is_concluded: true, ..WATCHED }, 45.0),
            (Circumstances { last_read: ReadEnd::Failed, ..WATCHED }, 2.0),
            (Circumstances { last_read: ReadEnd::Refused, ..WATCHED }, 60.0),
            (UNWATCHED, 45.0),
            (Circumstances { stream: Stream::Refused, ..UNWATCHED }, 18.0),
            (Circumstances { rooms_of_the_host: 500, ..UNWATCHED }, 310.0),
        ];
        for (circumstances, rest) in cases {
            assert_eq!(reads(circumstances, &[], 2).await, [0.0, 1.0 + rest]);
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_seat_that_is_shut_out_waits_unless_it_is_rung_afterwards() {
        let shut_out = Circumstances { last_read: ReadEnd::ShutOut, ..WATCHED };
        assert_eq!(reads(shut_out, &[0.5], 2).await, [0.0, 601.0]);
        assert_eq!(reads(shut_out, &[30.0], 2).await, [0.0, 30.0]);
    }

    #[tokio::test(start_paused = true)]
    async fn a_deadline_is_read_just_after_it() {
        let mut schedule = Schedule::<()>::Resting { until: Instant::now() };
        schedule.rest(UNWATCHED, Some(3 * SECOND));
        assert!(timeout(3 * SECOND, schedule.next()).await.is_err());
        assert_eq!(timeout(SECOND, schedule.next()).await, Ok(None));
    }

    #[tokio::test(start_paused = true)]
    async fn a_read_that_was_given_up_never_delivers() {
        let mut schedule = Schedule::Rung;
        schedule.begin(async { "from before the write" }.boxed());
        schedule.start_over();
        assert_eq!(schedule.next().await, None);
    }
}
