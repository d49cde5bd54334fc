//! HTTP and the event stream; following a room; writes.

mod budget;
mod connections;
mod failure;
mod follow;
mod local_host;
mod members;
mod pace;
mod patience;
mod pulse;
mod remote;
mod room_client;
mod seat;
mod stream;
mod throttle;
mod versions;
mod wire;
mod writes;

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

pub use self::{
    failure::Failure,
    follow::{Archive, Follower, Tap},
    local_host::LocalHost,
    remote::{Remote, Reply, Timeouts},
    room_client::RoomClient,
    seat::{Seat, SeatSource},
    versions::{VersionCache, Versions},
    wire::{Call, WireLog, scrub, scrub_fields},
    writes::Outcome,
};
use crate::protocol::Origin;

/// The way to every host. Rooms on one host share its connections and its clock.
#[derive(Clone, Default)]
pub struct Client {
    remotes: Arc<Mutex<HashMap<Origin, Arc<Remote>>>>,
    plain_http_hosts: Arc<[String]>,
    timeouts: Arc<Mutex<Timeouts>>,
    local_host: Option<Arc<dyn LocalHost>>,
    find_cache: Option<versions::FindCache>,
    pub log: WireLog,
}

impl Client {
    /// `plain_http_hosts` may be sent credentials without TLS, as loopback always may.
    pub fn new(plain_http_hosts: &[String]) -> Self {
        Self { plain_http_hosts: plain_http_hosts.into(), ..Self::default() }
    }

    /// For every call from now on, to any host.
    pub fn set_timeouts(&self, timeouts: Timeouts) {
        *lock(&self.timeouts) = timeouts;
    }

    pub fn remote(&self, origin: &Origin) -> Result<Arc<Remote>, Failure> {
        let mut remotes = lock(&self.remotes);
        if let Some(remote) = remotes.get(origin) {
            return Ok(remote.clone());
        }
        let named = |host: &String| {
            [origin.host(), origin.authority()].iter().any(|it| host.eq_ignore_ascii_case(it))
        };
        let trusted = origin.is_encrypted()
            || origin.is_loopback()
            || self.plain_http_hosts.iter().any(named);
        let remote = Arc::new(Remote::new(origin.clone(), trusted, self));
        remotes.insert(origin.clone(), remote.clone());
        Ok(remote)
    }

    pub fn room(&self, seat: Seat) -> Result<RoomClient, Failure> {
        let cache = self.find_cache.as_ref().and_then(|find| find(&seat));
        RoomClient::new(self.remote(&seat.address.origin)?, seat, cache)
    }
}

/// Nothing here leaves its data half-changed, so a poisoned lock is still good.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
