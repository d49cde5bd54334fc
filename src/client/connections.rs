//! The connections to one host.

use std::{
    collections::{HashMap, hash_map::Entry},
    sync::Mutex,
    time::Duration,
};

use super::{Failure, lock};
use crate::protocol::Origin;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// An HTTP/2 connection is pinged after this much silence, and given up after as much again.
const PING: Duration = Duration::from_secs(10);
/// HTTP/2 hosts commonly allow a hundred calls at once on a connection, and queue the rest.
const STREAMS_PER_LANE: usize = 64;
const IDLE_CONNECTIONS: usize = 128;

/// A pool of connections. Event streams have their own, so that they never crowd out a call.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Lane(usize);

impl Lane {
    pub const CALLS: Self = Self(0);
}

#[derive(Default)]
pub(super) struct Connections {
    pools: Mutex<HashMap<Lane, reqwest::Client>>,
    /// How many followed rooms have their stream in each lane.
    streams: Mutex<HashMap<Lane, usize>>,
}

impl Connections {
    pub fn lane(&self, origin: &Origin, lane: Lane) -> Result<reqwest::Client, Failure> {
        Ok(match lock(&self.pools).entry(lane) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(place) => place.insert(pool(origin)?).clone(),
        })
    }

    /// Counts one more followed room, and gives the lane for its stream.
    pub fn add_stream(&self) -> Lane {
        let mut streams = lock(&self.streams);
        let mut lane = Lane(1);
        while streams.get(&lane).is_some_and(|count| *count >= STREAMS_PER_LANE) {
            lane.0 += 1;
        }
        *streams.entry(lane).or_default() += 1;
        lane
    }

    pub fn remove_stream(&self, lane: Lane) {
        lock(&self.streams).entry(lane).and_modify(|count| *count -= 1);
    }

    pub fn streams(&self) -> usize {
        lock(&self.streams).values().sum()
    }

    /// A connection can be dead with its socket open, so after a timeout none is used again.
    pub fn renew(&self) {
        lock(&self.pools).clear();
    }
}

fn pool(origin: &Origin) -> Result<reqwest::Client, Failure> {
    let mut builder = reqwest::Client::builder()
        .user_agent(concat!("roomwatch/", env!("CARGO_PKG_VERSION")))
        // A redirect or a retry would send a write again, or send its headers elsewhere.
        .redirect(reqwest::redirect::Policy::none())
        .retry(reqwest::retry::never())
        .connect_timeout(CONNECT_TIMEOUT)
        .pool_max_idle_per_host(IDLE_CONNECTIONS)
        .http2_keep_alive_interval(PING)
        .http2_keep_alive_timeout(PING)
        .http2_keep_alive_while_idle(true);
    if origin.is_loopback() {
        builder = builder.no_proxy();
    }
    if !origin.is_encrypted() {
        // Loading the system's roots is most of the start-up time, and no use without TLS.
        builder = builder.tls_certs_only([]);
    }
    builder.build().map_err(|error| Failure::of_transport(origin, &error))
}
