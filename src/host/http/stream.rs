//! A room's events, as they happen.

use std::{convert::Infallible, sync::Arc};

use axum::response::{
    IntoResponse, Response, Sse,
    sse::{self, KeepAlive},
};
use futures::{StreamExt, stream};
use serde_json::json;

use crate::{
    host::{
        call::{Call, Presented},
        call_log::Logging,
        rooms::{Host, Slot},
        rules::{Credentials, Ended, Refusal, Room, Ruling},
        waiting::Listener,
    },
    protocol::{CallKind, Seq},
};

/// How many events a stream takes from its room at a time.
const BATCH: usize = 64;

struct Feed {
    host: Arc<Host>,
    slot: Arc<Slot>,
    presented: Presented,
    credentials: Credentials,
    listener: Listener,
    sent: Seq,
    _logging: Logging,
}

/// With no cursor, it begins at the room's first event.
pub async fn open(host: Arc<Host>, call: Call) -> Ruling<Response> {
    let (slot, credentials) = host.admit(&call).await?;
    let mut logging = host.log_call(&slot, &credentials, CallKind::Stream);
    let mut note = |refusal: &Refusal| logging.end(Ended::Refused(refusal));
    let listener = Listener::new(&host.streams, slot.bell.subscribe()).inspect_err(&mut note)?;
    let begin = |room: &mut Room| {
        room.reader(&credentials)?;
        Ok(room.event_cursor(&call.query)?.unwrap_or_default().min(room.last_seq()))
    };
    let sent = host.visit(&slot, begin).await.inspect_err(note)?;
    let feed = Feed {
        host,
        slot,
        presented: call.presented,
        credentials,
        listener,
        sent,
        _logging: logging,
    };
    let batches = stream::unfold(feed, Feed::next_batch);
    let greeting = stream::iter([sse::Event::default().comment("connected")]);
    let frames = greeting.chain(batches.flat_map(stream::iter)).map(Ok::<_, Infallible>);
    Ok(Sse::new(frames).keep_alive(KeepAlive::default()).into_response())
}

impl Feed {
    /// None ends the stream: the room is gone, the credential no longer holds, or the host is
    /// stopping.
    async fn next_batch(mut self) -> Option<(Vec<sse::Event>, Self)> {
        loop {
            // Its issuer may have revoked it since.
            self.credentials.mandate = self.host.mandate(&self.presented).await.ok()?;
            let take = |room: &mut Room| {
                room.reader(&self.credentials)?;
                let events: Vec<_> = room.events_after(self.sent).take(BATCH).cloned().collect();
                Ok((events, room.next_deadline()))
            };
            let (events, deadline) = self.host.visit(&self.slot, take).await.ok()?;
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
