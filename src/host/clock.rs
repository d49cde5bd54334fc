//! The host's time, which tests and the demo can move.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use tokio::sync::watch;

/// The system's time plus an offset. Clones share the offset.
#[derive(Clone, Debug, Default)]
pub struct Clock(watch::Sender<SignedDuration>);

impl Clock {
    /// In whole milliseconds, as JavaScript clients keep time.
    pub fn now(&self) -> Timestamp {
        let system = Timestamp::now();
        let now = system.checked_add(*self.0.borrow()).unwrap_or(system);
        Timestamp::from_millisecond(now.as_millisecond()).unwrap_or(now)
    }

    pub fn advance(&self, by: Duration) {
        self.0.send_modify(|offset| *offset = offset.saturating_add(signed(by)));
    }

    /// Puts it this far behind the system's time. Zero brings it back to the present.
    pub fn set_back(&self, by: Duration) {
        self.0.send_replace(-signed(by));
    }

    /// Ends when this clock reaches `time`, however it gets there. With no time, it never ends.
    pub(super) async fn sleep_until(&self, time: Option<Timestamp>) {
        let Some(time) = time else { return std::future::pending().await };
        let mut moved = self.0.subscribe();
        while let Ok(left) = Duration::try_from(time.duration_since(self.now())) {
            if tokio::time::timeout(left, moved.changed()).await.is_err() {
                return;
            }
        }
    }
}

fn signed(duration: Duration) -> SignedDuration {
    duration.try_into().unwrap_or(SignedDuration::MAX)
}
