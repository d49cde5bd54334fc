//! The reads that a room wants besides its deltas: which to start, and when.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    time::Duration,
};

use futures::{FutureExt, StreamExt, future::BoxFuture, stream::FuturesUnordered};
use http::StatusCode;
use tokio::time::Instant;

use super::reads::{Cursors, Receipts, read_aside, support};
use crate::{
    client::{Failure, RoomClient, pace::wait_until, throttle::Urgency},
    protocol::*,
    room::{Focus, Room, Stamp, Update, Want},
};

/// The least time between two reads of the same thing.
const REPEAT: Duration = Duration::from_millis(300);
const RETRY: Duration = Duration::from_secs(4);
/// So that what keeps failing is tried about every two minutes.
const MOST_DOUBLINGS: u32 = 5;

/// With no update, the host says that there is no such thing, as may well be.
pub(super) type Finished = (Want, Stamp, Result<Option<Update>, Failure>);

#[derive(Default)]
pub(super) struct SideReads {
    asked: HashMap<Want, Asked>,
    /// What the last plan found, with the earliest moment for each.
    waiting: VecDeque<(Want, Stamp, Instant)>,
    running: FuturesUnordered<BoxFuture<'static, Finished>>,
    receipts: Receipts,
    /// When a read that failed is to be tried again.
    pub retry_at: Option<Instant>,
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
    Done,
    Retry,
    Refused,
    /// The host says that it has no such work, which the account of the room then says.
    Missing,
    /// Too large to read, now or later.
    Abandoned,
}

impl SideReads {
    pub fn is_idle(&self) -> bool {
        self.running.is_empty() && self.waiting.is_empty()
    }

    pub fn has_backlog(&self) -> bool {
        !self.waiting.is_empty()
    }

    /// Works out what is to be read, which takes longer the more work a room has.
    pub fn plan(&mut self, client: &RoomClient, room: &mut Room, focus: &Focus) {
        let mut wants = room.wants(focus);
        // Another room on this host may have read it, or read it again.
        if room.support.is_none()
            || client.remote.known_discovery().as_deref().map(support) != room.support
        {
            wants.insert(0, (Want::Discovery, Stamp::default()));
        }
        // Two things on screen can want the same read.
        let mut wanted = HashSet::new();
        let now = Instant::now();
        wants.retain(|(want, _)| wanted.insert(want.clone()));
        self.asked.retain(|want, asked| {
            wanted.contains(want) || asked.state == State::Running || now < asked.at + REPEAT
        });
        room.failures.retain(|want, _| wanted.contains(want));
        room.link.setback = room
            .failures
            .keys()
            .find(|want| self.is_setback(want))
            .and_then(|want| Some(room.failure_of(want)?.into()));

        (self.waiting, self.retry_at) = (VecDeque::new(), None);
        for (want, stamp) in wants {
            let Some(asked) = self.asked.get(&want) else {
                self.waiting.push_back((want, stamp, now));
                continue;
            };
            let moved = asked.stamp != stamp;
            let (wait, is_retry) = match asked.state {
                State::Retry if moved => (RETRY, true),
                State::Retry => (RETRY * (1 << asked.retries.min(MOST_DOUBLINGS)), true),
                State::Done if want == Want::Discovery => (RETRY, true),
                State::Refused if want == Want::Discovery => (RETRY * (1 << MOST_DOUBLINGS), true),
                State::Done if moved && matches!(want, Want::Backfill | Want::Events) => {
                    (Duration::ZERO, false)
                }
                State::Done if moved || room.is_due(&want) => (REPEAT, false),
                State::Refused | State::Missing if moved => (REPEAT, false),
                _ => continue,
            };
            // A retry waits outside the queue, so that the room counts as settled meanwhile.
            match asked.at + wait {
                at if is_retry && at > now => {
                    self.retry_at = Some(self.retry_at.map_or(at, |it| it.min(at)))
                }
                at => self.waiting.push_back((want, stamp, at)),
            }
        }
    }

    /// A host need not offer every read, but without these an account of the room is not whole.
    fn is_setback(&self, want: &Want) -> bool {
        let is = |state| self.asked.get(want).is_some_and(|asked| asked.state == state);
        match want {
            _ if is(State::Missing) => false,
            Want::Discovery | Want::Config | Want::Version(..) => false,
            Want::Backfill | Want::Repair | Want::Action(_) | Want::Rounds(_) => true,
            _ => is(State::Retry),
        }
    }

    /// Starts as many of the planned reads as may run at once.
    pub fn start(&mut self, client: &RoomClient, room: &Room, focus: &Focus) {
        while self.running.len() < client.reads_at_once()
            && let Some((want, stamp, at)) = self.waiting.pop_front()
        {
            let failed = self.asked.get(&want).filter(|asked| asked.state == State::Retry);
            let retries = failed.map_or(0, |asked| asked.retries + 1);
            let at = at.max(Instant::now());
            let asked = Asked { stamp: stamp.clone(), at, state: State::Running, retries };
            self.asked.insert(want.clone(), asked);
            let saved = saved_version(client, room, &want);
            let client = client.with_urgency(urgency(client, focus, may_be_a_need(room, &want)));
            let receipts = self.receipts.clone();
            let cursors = Cursors::of(room);
            let may_be_gone = room.is_only_remembered(&want);
            let read = async move {
                if let Some(read) = saved {
                    return (want, stamp, Ok(Some(Update::Artifact(read.into()))));
                }
                wait_until(at).await;
                let result = match read_aside(&client, &want, cursors, &receipts).await {
                    Err(Failure::Host(StatusCode::NOT_FOUND, _)) if may_be_gone => Ok(None),
                    result => result.map(Some),
                };
                (want, stamp, result)
            };
            self.running.push(read.boxed());
        }
    }

    pub async fn next(&mut self) -> Finished {
        let Some((want, stamp, result)) = self.running.next().await else {
            return std::future::pending().await;
        };
        if let Some(asked) = self.asked.get_mut(&want) {
            asked.state = match &result {
                Ok(_) => State::Done,
                Err(Failure::Host(StatusCode::NOT_FOUND, _)) if want.is_of_work() => State::Missing,
                Err(Failure::TooLarge) => State::Abandoned,
                Err(failure) if failure.is_passing() => State::Retry,
                Err(_) => State::Refused,
            };
        }
        (want, stamp, result)
    }
}

pub(super) fn urgency(client: &RoomClient, focus: &Focus, may_be_a_need: bool) -> Urgency {
    if focus.on_screen {
        Urgency::Watched
    } else if may_be_a_need || focus.history || client.is_awaited {
        Urgency::Need
    } else {
        Urgency::Later
    }
}

fn may_be_a_need(room: &Room, want: &Want) -> bool {
    match want {
        Want::Discovery | Want::Snapshot | Want::Repair | Want::Version(..) => true,
        Want::Rounds(_) | Want::Action(_) => true,
        Want::Decisions | Want::Config => room.open_decisions().next().is_some(),
        _ => false,
    }
}

/// A read of a version also brings its reviews, which change. So the disk answers only for one that
/// the host says has none.
fn saved_version(client: &RoomClient, room: &Room, want: &Want) -> Option<ArtifactRead> {
    let Want::Version(id, pick) = want else { return None };
    let is_current = !room.is_due(&Want::Artifact(id.clone()));
    let artifact = &room.artifacts.get(id).filter(|_| is_current)?.artifact;
    let versions = client.versions(artifact);
    let version = &versions.saved_head(pick)?.id;
    let ReviewStatus { current, superseded } = &artifact.review_status;
    // Nothing promises that the reviews of earlier versions are all listed.
    if !superseded.is_empty() || current.iter().any(|review| review.revision_id == *version) {
        return None;
    }
    let revision = Some(versions.saved(pick)?);
    Some(ArtifactRead { artifact: artifact.clone(), revision, reviews: Vec::new() })
}
