//! What a host will take from one seat. Reads, watches and writes each have a budget of their own,
//! so a refusal of one kind holds up no other.

use std::{sync::Mutex, time::Duration};

use tokio::time::Instant;

use super::{
    Failure, lock,
    pace::{Backoff, wait_until},
};

const LEAST_SPACING: Duration = Duration::from_millis(20);
const MOST_SPACING: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct Budgets {
    pub read: Budget,
    pub watch: Budget,
    pub write: Budget,
}

#[derive(Default)]
pub(super) struct Budget(Mutex<State>);

#[derive(Default)]
struct State {
    backoff: Backoff,
    retry_after: Option<Instant>,
    /// The time between calls, which grows with each 429 and shrinks with each success.
    spacing: Duration,
    next_place: Option<Instant>,
}

impl Budget {
    pub fn succeeded(&self) {
        let mut state = lock(&self.0);
        (state.backoff, state.spacing) = (Backoff::default(), state.spacing.mul_f64(0.97));
    }

    pub fn failed(&self, failure: &Failure) {
        let mut state = lock(&self.0);
        if failure.is_rate_limit() && !state.backoff.is_waiting() {
            state.spacing = (state.spacing * 2).clamp(LEAST_SPACING, MOST_SPACING);
        }
        if failure.is_outage() || *failure == Failure::TooLarge {
            state.backoff.fail();
        }
    }

    /// How many times in a row calls have failed. Those that failed together count once.
    pub fn failures(&self) -> u32 {
        lock(&self.0).backoff.failures
    }

    /// The host has asked to be left alone for this long.
    pub fn pause(&self, wait: Duration) {
        lock(&self.0).retry_after = Some(Instant::now() + wait);
    }

    /// What is left of the pause that the host asked for.
    pub fn pause_left(&self) -> Option<Duration> {
        lock(&self.0).retry_after?.checked_duration_since(Instant::now())
    }

    /// Someone is waiting, so the next call skips the backoff. The host's own pause stands.
    pub fn hurry(&self) -> Result<(), Failure> {
        lock(&self.0).backoff.until = None;
        self.pause_left().map_or(Ok(()), |wait| {
            let seconds = wait.as_secs() + 1;
            Err(Failure::NotSent(format!("the host asked for a pause of {seconds}s more")))
        })
    }

    /// Waits out the backoff and the host's pause.
    pub async fn rested(&self) {
        let paused_until = || {
            let state = lock(&self.0);
            state.backoff.until.max(state.retry_after).filter(|until| *until > Instant::now())
        };
        while let Some(until) = paused_until() {
            wait_until(until).await;
        }
    }

    /// Waits until one more call may be made.
    pub async fn place(&self) {
        self.rested().await;
        let place = {
            let mut state = lock(&self.0);
            let now = Instant::now();
            let place = state.next_place.map_or(now, |next| next.max(now));
            state.next_place = Some(place + state.spacing);
            place
        };
        wait_until(place).await;
        self.rested().await;
    }
}
