//! How current the knowledge of a room is.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

#[derive(Clone, Debug)]
pub struct Link {
    /// When a read last succeeded, by the host's clock.
    pub last_read: Option<Timestamp>,
    /// How often the room is being read.
    pub period: SignedDuration,
    pub streaming: bool,
    /// Why the last read failed.
    pub trouble: Option<Arc<str>>,
    /// At the last read, the host said that it has no such room.
    pub is_gone: bool,
    /// The host's clock less this machine's.
    pub clock_offset: SignedDuration,
    /// No side read is waiting or under way, and no page of a delta is still to come.
    pub settled: bool,
    /// More is to be read than may be read at once.
    pub has_backlog: bool,
    /// A write has ended since the last complete read began.
    pub behind_write: bool,
    /// All of this came from the disk, and the host has not confirmed it yet.
    pub from_disk: bool,
    /// Why a read that the focus calls for has failed, if that leaves the room less than whole.
    pub setback: Option<Arc<str>>,
    /// It was this run that found the host's past to have changed.
    pub found_another_past: bool,
    /// What has gone wrong with keeping the room on disk.
    pub unkept: Option<Arc<str>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LinkState {
    Connecting,
    /// The room has never been read, and the last try failed.
    Unreachable,
    Live,
    Polling,
    Stale {
        since: Timestamp,
    },
    Concluded,
}

impl Default for Link {
    fn default() -> Self {
        Self {
            last_read: None,
            period: SignedDuration::from_secs(5),
            streaming: false,
            trouble: None,
            is_gone: false,
            clock_offset: SignedDuration::ZERO,
            settled: false,
            has_backlog: false,
            behind_write: false,
            from_disk: false,
            setback: None,
            found_another_past: false,
            unkept: None,
        }
    }
}

impl Link {
    /// The host's time, given this machine's.
    pub fn host_time(&self, local: Timestamp) -> Timestamp {
        local.checked_add(self.clock_offset).unwrap_or(local)
    }
}

impl super::Room {
    /// An open stream proves nothing, so only a recent read counts. The clock is the wall's,
    /// because a monotonic one stops while a laptop sleeps.
    pub fn link_state(&self, now: Timestamp) -> LinkState {
        let link = &self.link;
        match link.last_read {
            None if link.trouble.is_some() => LinkState::Unreachable,
            None => LinkState::Connecting,
            Some(_) if self.concluded => LinkState::Concluded,
            Some(since)
                if link.from_disk
                    || link.trouble.is_some()
                    || now.duration_since(since).abs() > link.period * 3 =>
            {
                LinkState::Stale { since }
            }
            Some(_) if link.streaming => LinkState::Live,
            Some(_) => LinkState::Polling,
        }
    }
}
