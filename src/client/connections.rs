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
const IDLE_CONNECTIONS: usize = 32;

/// A pool of connections. Event streams have their own, so that they never crowd out a call.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Lane(usize);

impl Lane {
    pub const CALLS: Self = Self(0);

    /// For the stream of the host's `number`th followed room.
    pub fn of_stream(number: usize) -> Self {
        Self(1 + number / STREAMS_PER_LANE)
    }
}

#[derive(Default)]
pub(super) struct Connections(Mutex<HashMap<Lane, reqwest::Client>>);

impl Connections {
    pub fn lane(&self, origin: &Origin, lane: Lane) -> Result<reqwest::Client, Failure> {
        Ok(match lock(&self.0).entry(lane) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(place) => place.insert(pool(origin)?).clone(),
        })
    }

    /// A connection can be dead with its socket open, so after a timeout none is used again.
    pub fn renew(&self) {
        lock(&self.0).clear();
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
