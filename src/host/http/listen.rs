//! The two ways to wait on a room: its event stream, and the long poll.
//!
//! Both pull from the room when its bell rings, and nothing is queued for them, so a reader who
//! falls behind costs nothing and holds up nobody.

use std::{convert::Infallible, sync::Arc, time::Duration};

use axum::response::{
    IntoResponse, Response, Sse,
    sse::{self, KeepAlive},
};
use futures::{StreamExt, stream};
use http::StatusCode;
use jiff::Timestamp;
use serde_json::json;
use tokio::sync::{OwnedSemaphorePermit, watch};

use super::request::{RoomRequest, text_of};
use crate::{
    host::{
        rooms::Host,
        rules::{Refusal, Room, Ruling},
    },
    protocol::Seq,
};

pub const LONGEST_WAIT: u64 = 50;
const USUAL_WAIT: f64 = 25.0;
/// How many events a stream takes from its room at a time.
const BATCH: usize = 64;

struct Listener {
    bell: watch::Receiver<()>,
    _place: OwnedSemaphorePermit,
}

impl Listener {
    fn new(host: &Host, request: &RoomRequest) -> Ruling<Self> {
        let place = host.listeners.clone().try_acquire_owned().map_err(|_| {
            let message = "too many streams and long polls are open";
            Refusal::new(StatusCode::TOO_MANY_REQUESTS, "rate_limit.exceeded", message)
        })?;
        Ok(Self { bell: request.slot.bell.subscribe(), _place: place })
    }

    /// Waits for a change, or until the room's next deadline. False if the host is stopping.
    async fn woken(&mut self, host: &Host, deadline: Option<Timestamp>) -> bool {
        tokio::select! {
            biased;
            () = host.stopped() => false,
            _ = self.bell.changed() => true,
            () = host.clock.sleep_until(deadline) => true,
        }
    }
}

pub async fn next_action(host: &Host, request: &RoomRequest) -> Ruling {
    let RoomRequest { slot, credentials, query, .. } = request;
    let seconds = query.wait.unwrap_or(USUAL_WAIT);
    if !(seconds.is_finite() && seconds >= 0.0) {
        return Err(Refusal::invalid("wait must be a number of seconds, from 0"));
    }
    let end =
        tokio::time::Instant::now() + Duration::from_secs_f64(seconds.min(LONGEST_WAIT as f64));
    let mut listener = Listener::new(host, request)?;
    let mut wait = host.visit(slot, |room| Ok(room.begin_wait(query))).await?;
    let mut over = seconds == 0.0;
    loop {
        let look =
            |room: &mut Room| Ok((room.wake(credentials, &mut wait, over)?, room.next_wake()));
        match host.visit(slot, look).await? {
            (Some(answer), _) => return Ok(answer),
            (None, deadline) => {
                over =
                    tokio::time::timeout_at(end, listener.woken(host, deadline)).await != Ok(true);
            }
        }
    }
}

struct Feed {
    host: Arc<Host>,
    request: RoomRequest,
    listener: Listener,
    sent: Seq,
}

/// With no cursor, it begins at the room's first event.
pub async fn stream(host: Arc<Host>, mut request: RoomRequest) -> Ruling<Response> {
    if let Some(id) = text_of(&request.headers, "last-event-id").filter(|id| !id.is_empty()) {
        request.query.since_event_id = Some(id.into());
    }
    let listener = Listener::new(&host, &request)?;
    let begin = |room: &mut Room| {
        room.reader(&request.credentials)?;
        Ok(room.event_cursor(&request.query)?.unwrap_or_default().min(room.last_seq()))
    };
    let sent = host.visit(&request.slot, begin).await?;
    let batches = stream::unfold(Feed { host, request, listener, sent }, Feed::next_batch);
    let greeting = stream::iter([sse::Event::default().comment("connected")]);
    let frames = greeting.chain(batches.flat_map(stream::iter)).map(Ok::<_, Infallible>);
    Ok(Sse::new(frames).keep_alive(KeepAlive::default()).into_response())
}

impl Feed {
    /// None ends the stream: the room is gone, the token has been replaced, or the host is stopping.
    async fn next_batch(mut self) -> Option<(Vec<sse::Event>, Self)> {
        loop {
            let take = |room: &mut Room| {
                room.reader(&self.request.credentials)?;
                let events: Vec<_> = room.events_after(self.sent).take(BATCH).cloned().collect();
                Ok((events, room.next_deadline()))
            };
            let (events, deadline) = self.host.visit(&self.request.slot, take).await.ok()?;
            if let Some(last) = events.last() {
                self.sent = last.seq;
                let frames = events.iter().map(|event| {
                    let frame = sse::Event::default().id(&event.id).event(&event.event_type);
                    frame.data(json!(event).to_string())
                });
                return Some((frames.collect(), self));
            }
            if !self.listener.woken(&self.host, deadline).await {
                return None;
            }
        }
    }
}
