//! Reading many rooms for one answer, so that a silent host holds up only its own.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::{Duration, Instant},
};

use futures::{FutureExt, StreamExt, future::LocalBoxFuture, stream::FuturesUnordered};

use crate::cli::output;
use crate::{
    client::{Client, Seat},
    protocol::Origin,
    text,
};

/// A host that has said nothing for this long is not waited for before the others are printed.
const SILENCE: Duration = Duration::from_millis(1200);
const LOOK_EVERY: Duration = Duration::from_millis(100);

pub struct ManyRooms<'a, T> {
    client: &'a Client,
    began: Instant,
    reads: FuturesUnordered<LocalBoxFuture<'a, (usize, T)>>,
    /// The host of each room that is still being read, by the room's place among the seats.
    hosts: BTreeMap<usize, &'a Origin>,
    parts: usize,
}

/// The results for some of the rooms, in the order of their seats.
pub struct Part<T> {
    pub results: Vec<T>,
    pub is_first: bool,
    pub is_last: bool,
}

impl<'a, T> ManyRooms<'a, T> {
    pub fn read<Read: Future<Output = T> + 'a>(
        client: &'a Client,
        seats: &'a [Seat],
        read: impl Fn(&'a Seat) -> Read,
    ) -> Self {
        let start = |(place, seat)| read(seat).map(move |result| (place, result)).boxed_local();
        Self {
            client,
            began: Instant::now(),
            reads: seats.iter().enumerate().map(start).collect(),
            hosts: seats.iter().map(|seat| &seat.address.origin).enumerate().collect(),
            parts: 0,
        }
    }

    /// All that are left, or fewer if only silent hosts remain.
    /// There is always a first part, even of no rooms.
    pub async fn next_part(&mut self) -> Option<Part<T>> {
        if self.parts > 0 && self.reads.is_empty() {
            return None;
        }
        let mut results = BTreeMap::new();
        loop {
            match tokio::time::timeout(LOOK_EVERY, self.reads.next()).await {
                Ok(Some((place, result))) => {
                    self.hosts.remove(&place);
                    results.insert(place, result);
                }
                Ok(None) => break,
                Err(_) if !results.is_empty() && self.are_the_rest_silent() => {
                    output::note(format!("still waiting for {}…", text::list(&self.host_names())));
                    break;
                }
                Err(_) => {}
            }
        }
        self.parts += 1;
        Some(Part {
            results: results.into_values().collect(),
            is_first: self.parts == 1,
            is_last: self.reads.is_empty(),
        })
    }

    fn are_the_rest_silent(&self) -> bool {
        let is_silent =
            |origin: &&Origin| self.client.remote(origin).is_ok_and(|it| it.is_silent_for(SILENCE));
        self.began.elapsed() >= SILENCE && self.hosts.values().all(is_silent)
    }

    fn host_names(&self) -> Vec<String> {
        let hosts: BTreeSet<_> = self.hosts.values().collect();
        hosts.into_iter().map(ToString::to_string).collect()
    }
}
