//! The reads that a room wants besides its deltas: which to start, and how each is made.

use std::{collections::HashMap, time::Duration};

use futures::{FutureExt, StreamExt, future::BoxFuture, stream::FuturesUnordered};
use tokio::time::Instant;

use super::{Failure, RoomClient, pace::wait_until};
use crate::{
    protocol::*,
    room::{Focus, Room, Stamp, Update, Want},
};

const AT_ONCE: usize = 6;
/// The least time between two reads of the same thing.
const REPEAT: Duration = Duration::from_millis(300);
const RETRY: Duration = Duration::from_secs(4);
/// So that what keeps failing is tried about every two minutes.
const MOST_DOUBLINGS: u32 = 5;

type Finished = (Want, Result<Update, Failure>);

#[derive(Default)]
pub(super) struct SideReads {
    asked: HashMap<Want, Asked>,
    running: FuturesUnordered<BoxFuture<'static, Finished>>,
}

struct Asked {
    stamp: Stamp,
    at: Instant,
    state: State,
    retries: u32,
}

#[derive(PartialEq)]
enum State {
    Running,
    Ended,
    Retry,
    /// Too large to read, now or later.
    Abandoned,
}

impl SideReads {
    pub fn is_idle(&self) -> bool {
        self.running.is_empty()
    }

    /// Drops the reads under way, so that they are started anew.
    pub fn restart(&mut self) {
        self.running.clear();
        self.asked.retain(|_, asked| asked.state != State::Running);
    }

    pub fn start(&mut self, client: &RoomClient, room: &mut Room, focus: &Focus) {
        let mut wants = room.wants(focus);
        // Another room on this host may have read it, or read it again.
        if room.support.is_none()
            || client.remote.known_discovery().as_deref().map(support) != room.support
        {
            wants.insert(0, (Want::Discovery, Stamp::default()));
        }
        let wanted = |want: &Want| wants.binary_search_by(|other| other.0.cmp(want)).is_ok();
        self.asked.retain(|want, asked| {
            wanted(want) || asked.state == State::Running || asked.at.elapsed() < REPEAT
        });
        room.failures.retain(|want, _| wanted(want));

        let now = Instant::now();
        for (want, stamp) in wants {
            let at = match self.asked.get(&want) {
                _ if self.running.len() >= AT_ONCE => break,
                None => now,
                Some(asked) => match asked.state {
                    State::Retry if asked.stamp != stamp => asked.at + RETRY,
                    State::Retry => asked.at + RETRY * (1 << asked.retries.min(MOST_DOUBLINGS)),
                    State::Ended if want == Want::Discovery => asked.at + RETRY,
                    State::Ended if asked.stamp != stamp && want == Want::Backfill => now,
                    State::Ended if asked.stamp != stamp => asked.at + REPEAT,
                    _ => continue,
                },
            };
            let failed = self.asked.get(&want).is_some_and(|asked| asked.state == State::Retry);
            // A retry waits outside the running set, so that the room counts as settled meanwhile.
            if at > now && (failed || want == Want::Discovery) {
                continue;
            }
            let retries =
                self.asked.get(&want).filter(|_| failed).map_or(0, |asked| asked.retries + 1);
            self.asked.insert(
                want.clone(),
                Asked { stamp, at: at.max(now), state: State::Running, retries },
            );
            let (client, background) = (client.clone(), !focus.on_screen && !focus.history);
            let places = Places::of(room);
            let read = async move {
                wait_until(at).await;
                client.remote.wait_to_read(background).await;
                let result = read(&client, &want, places).await;
                (want, result)
            };
            self.running.push(read.boxed());
        }
    }

    pub async fn next(&mut self) -> Finished {
        let Some((want, result)) = self.running.next().await else {
            return std::future::pending().await;
        };
        if let Some(asked) = self.asked.get_mut(&want) {
            asked.state = match &result {
                Err(Failure::TooLarge) => State::Abandoned,
                Err(failure) if failure.is_passing() => State::Retry,
                _ => State::Ended,
            };
        }
        (want, result)
    }
}

/// Where the paged reads have got to.
#[derive(Clone, Copy)]
struct Places {
    backfill: Seq,
    gap: Seq,
    cursor: Seq,
}

impl Places {
    fn of(room: &Room) -> Self {
        let (backfill, gap) =
            (room.history.backfilled.unwrap_or_default(), room.first_gap().unwrap_or_default());
        Self { backfill, gap, cursor: room.history.cursor }
    }
}

/// A version that turns up in mid-run stops the writes, and leaves the room to be read.
fn support(discovery: &Discovery) -> Support {
    discovery.negotiate().unwrap_or_else(|unknown| Support::ReadOnly(unknown.to_string()))
}

async fn read(client: &RoomClient, want: &Want, places: Places) -> Result<Update, Failure> {
    const FULL: &[(&str, &str)] = &[("include", "full")];
    Ok(match want {
        Want::Discovery => Update::Discovered(support(&*client.remote.discovery().await?)),
        Want::Version(id, pick) => Update::Artifact(client.version(id, pick).await?.into()),
        Want::Rounds(id) => Update::Rounds(client.rounds(id).await?.into()),
        Want::Snapshot => Update::Snapshot(client.snapshot().await?.into()),
        Want::Backfill => {
            let (read, next) = client.delta(places.backfill).await?;
            Update::Backfill { entries: read.new, next }
        }
        Want::Full => Update::Full(client.get(&[], FULL).await?),
        Want::Decisions => {
            Update::Decisions(client.get::<DecisionList>(&["decisions"], &[]).await?.decisions)
        }
        Want::Action(id) => Update::Action(client.action(id).await?.into()),
        Want::Artifact(id) => Update::Artifact(client.artifact(id).await?.into()),
        Want::Events => {
            let query = [("since_seq", &*places.gap.to_string()), ("limit", "1000")];
            let events = client.get::<EventList>(&["events"], &query).await?.events.items;
            let newest = events.iter().map(|event| event.seq).max();
            let through = newest.filter(|newest| *newest > places.gap).unwrap_or(places.cursor);
            Update::Events { entries: events.into_iter().map(entry_of).collect(), through }
        }
        Want::Repair => Update::Repair(client.get(&[], FULL).await?),
        Want::Receipts => Update::Receipts(client.verify_receipts().await?),
    })
}

/// Event payloads are unpublished and could hold anything, so only ids and the verdict are kept.
fn entry_of(mut event: Event) -> Entry {
    event.data.retain(|key, value| {
        value.is_string()
            && ["action_id", "artifact_id", "revision_id", "disposition"].contains(&key.as_str())
    });
    Entry {
        seq: event.seq,
        kind: EntryKind::of_event(&event.event_type),
        at: event.occurred_at,
        who: None,
        said: None,
        stance: None,
        about_action_id: None,
        rest: event.data,
    }
}
