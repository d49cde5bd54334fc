//! Spacing calls out: a steady rate with a burst, and backoff after failures.

use std::time::Duration;

use tokio::time::Instant;

pub(super) struct Pacer {
    interval: Duration,
    burst: u32,
    /// When the allowance will be whole again.
    refilled: Instant,
}

impl Pacer {
    pub fn new(interval: Duration, burst: u32) -> Self {
        Self { interval, burst, refilled: Instant::now() }
    }

    /// Takes the next place, and returns when it comes.
    pub fn reserve(&mut self) -> Instant {
        let now = Instant::now();
        self.refilled = self.refilled.max(now) + self.interval;
        now + self.refilled.saturating_duration_since(now + self.interval * self.burst)
    }
}

#[derive(Default)]
pub(super) struct Backoff {
    pub failures: u32,
    pub until: Option<Instant>,
}

impl Backoff {
    const FIRST: Duration = Duration::from_millis(500);
    const LONGEST: Duration = Duration::from_secs(16);

    pub fn is_waiting(&self) -> bool {
        self.until.is_some_and(|until| until > Instant::now())
    }

    /// Calls that fail together count once.
    pub fn fail(&mut self) -> Instant {
        let now = Instant::now();
        let until = self.until.filter(|until| *until > now).unwrap_or_else(|| {
            let wait = (Self::FIRST * (1 << self.failures.min(8))).min(Self::LONGEST);
            self.failures += 1;
            now + wait.mul_f64(0.5 + fastrand::f64() / 2.0)
        });
        *self.until.insert(until)
    }
}

/// Waits for a moment that may have passed, without paying the timer's millisecond if it has.
pub(super) async fn wait_until(moment: Instant) {
    if moment > Instant::now() {
        tokio::time::sleep_until(moment).await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn after_the_burst_places_are_an_interval_apart() {
        let hour = Duration::from_secs(3600);
        let mut pacer = Pacer::new(hour, 2);
        let start = Instant::now();
        let hours: Vec<_> = (0..5).map(|_| (pacer.reserve() - start).as_secs() / 3600).collect();
        assert_eq!(hours, [0, 0, 1, 2, 3]);
    }
}
