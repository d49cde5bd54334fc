//! Whether a host is answering at all. One room's unanswered read speaks for all the host's rooms,
//! so that each need not ask often to know that it is live.

use std::{convert::Infallible, sync::Mutex, time::Duration};

use tokio::{sync::watch, time::Instant};

use super::lock;

/// The longest that a host with followed rooms goes unasked.
pub(super) const BEAT: Duration = Duration::from_secs(8);
const SILENCE: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(super) struct Pulse {
    asked_at: Mutex<Option<Instant>>,
    heard_at: Mutex<Option<Instant>>,
    pub is_silent: watch::Sender<bool>,
}

impl Pulse {
    pub fn heard(&self) {
        *lock(&self.heard_at) = Some(Instant::now());
        self.is_silent.send_if_modified(std::mem::take);
    }

    pub fn has_answered(&self) -> bool {
        lock(&self.heard_at).is_some()
    }

    pub fn is_silent_for(&self, time: Duration) -> bool {
        let has_been_asked = lock(&self.asked_at).is_some();
        has_been_asked && lock(&self.heard_at).is_none_or(|at| at.elapsed() >= time)
    }

    /// Whether it falls to the caller to ask the host something, since nobody has lately.
    pub fn take_beat(&self) -> bool {
        let mut asked_at = lock(&self.asked_at);
        let is_due = asked_at.is_none_or(|at| at.elapsed() >= BEAT * 7 / 8);
        *asked_at = if is_due { Some(Instant::now()) } else { *asked_at };
        is_due
    }

    /// Runs beside a read, and says so if nothing at all comes from the host for too long.
    pub async fn listen(&self) -> Infallible {
        let asked = *lock(&self.asked_at).insert(Instant::now());
        let limit = || lock(&self.heard_at).map_or(asked, |heard| heard.max(asked)) + SILENCE;
        while limit() > Instant::now() {
            tokio::time::sleep_until(limit()).await;
        }
        self.is_silent.send_if_modified(|is_silent| !std::mem::replace(is_silent, true));
        std::future::pending().await
    }
}
