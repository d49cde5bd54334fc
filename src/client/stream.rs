//! The event stream, which is only a doorbell: nothing it says is taken as the room's state.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use bytes::Bytes;
use eventsource_client::{Client as _, ClientBuilder, Error, ReconnectOptions, SSE};
use futures::StreamExt;
use launchdarkly_sdk_transport::{ByteStream, HttpTransport, ResponseFuture, TransportError};
use tokio::{sync::watch, time::Instant};

use super::{Call, RoomClient, connections::Lane, wire};
use crate::protocol::*;

const EVENT_LIMIT: usize = 2 << 20;
/// A connection that lasted this long was a good one, so the backoff starts again.
const STEADY: Duration = Duration::from_secs(10);

/// The waits between connections double from the first to the longest.
const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(300);

/// Every change of this is a ring.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Bell {
    /// The open connection, by when it was made.
    pub connected: Option<Instant>,
    pub heard: Seq,
}

/// Listens for ever. `cursor` tells each new connection where the reads have got to.
pub(super) async fn listen(
    client: RoomClient,
    lane: Lane,
    cursor: watch::Receiver<Seq>,
    bell: watch::Sender<Bell>,
) {
    let mut wait = FIRST_WAIT;
    loop {
        client.budgets.watch.rested().await;
        drop(client.place_at_the_host().await);
        let since = *cursor.borrow();
        let started = Instant::now();
        let trouble = connect(&client, lane, since, &bell).await;
        let was_open = bell.send_if_modified(|bell| bell.connected.take().is_some());
        client.log(Call {
            what: "stream lost".to_owned(),
            trouble: Some(trouble),
            ..Call::default()
        });
        if was_open && started.elapsed() > STEADY {
            wait = FIRST_WAIT;
        }
        tokio::time::sleep(wait.mul_f64(0.5 + fastrand::f64() / 2.0)).await;
        wait = LONGEST_WAIT.min(wait * 2);
    }
}

/// One connection, to its end. The library's own reconnecting retries a 401 for ever and its
/// redirects forward the token, so both are off.
async fn connect(
    client: &RoomClient,
    lane: Lane,
    since: Seq,
    bell: &watch::Sender<Bell>,
) -> String {
    let url = match client.reading(&["events", "stream"], &[("since_seq", &since.to_string())]) {
        Ok(request) => request.url,
        Err(failure) => return failure.to_string(),
    };
    let builder = match ClientBuilder::for_url(url.as_str()) {
        Ok(builder) => {
            builder.redirect_limit(0).reconnect(ReconnectOptions::reconnect(false).build())
        }
        Err(error) => return error.to_string(),
    };
    let pending = Arc::new(AtomicUsize::new(0));
    let mut events = builder
        .build_with_transport(Transport { client: client.clone(), lane, pending: pending.clone() })
        .stream();
    let secrets = client.seat.secrets();
    loop {
        match events.next().await {
            Some(Ok(SSE::Connected(_))) => {
                client.log(Call {
                    what: format!("stream open from event {since}"),
                    ..Call::default()
                });
                bell.send_replace(Bell { connected: Some(Instant::now()), heard: since });
            }
            Some(Ok(SSE::Event(event))) => {
                // Not at a comment, which may stand in the middle of an event.
                pending.store(0, Ordering::Relaxed);
                let seq = serde_json::from_str::<Numbered>(&event.data)
                    .map(|event| event.seq)
                    .unwrap_or_default();
                let skipped = seq.0.saturating_sub(bell.borrow().heard.0).saturating_sub(1);
                bell.send_modify(|bell| bell.heard = bell.heard.max(seq));
                client.log(Call {
                    what: format!("event {seq} {}", wire::excerpt(&event.event_type, &secrets)),
                    trouble: (skipped > 0).then(|| format!("gap: the stream skipped {skipped}")),
                    received: Some(wire::excerpt(&event.data, &secrets)),
                    ..Call::default()
                });
            }
            Some(Ok(SSE::Comment(_))) => {}
            Some(Err(Error::UnexpectedResponse(response, _))) => {
                return format!("HTTP {}", response.status());
            }
            Some(Err(Error::Transport(error))) => return error.inner().to_string(),
            Some(Err(Error::InvalidLine(_))) => {
                return "the stream held a line that is not text".to_owned();
            }
            Some(Err(error)) => return error.to_string(),
            None => return "the host ended the stream".to_owned(),
        }
    }
}

#[derive(serde::Deserialize)]
struct Numbered {
    seq: Seq,
}

impl RoomClient {
    pub(super) fn log(&self, call: Call) {
        self.remote.log.add(Call { room: Some(self.seat.address.clone()), ..call });
    }
}

/// Runs the library over reqwest, and caps the bytes that one event may take.
#[derive(Clone)]
struct Transport {
    client: RoomClient,
    lane: Lane,
    /// Bytes since the last whole event.
    pending: Arc<AtomicUsize>,
}

impl HttpTransport for Transport {
    fn request(&self, request: http::Request<Option<Bytes>>) -> ResponseFuture {
        let Self { client, lane, pending } = self.clone();
        Box::pin(async move {
            let RoomClient { remote, seat, headers, budgets, .. } = client;
            let http =
                remote.connections.lane(&remote.origin, lane).map_err(TransportError::new)?;
            let request = http.get(request.uri().to_string()).headers(request.headers().clone());
            // Only the head of the answer has a time limit; the body lasts as long as it likes.
            let head =
                remote.head(request.headers(headers), &budgets.watch, remote.timeouts().read);
            let response = head.await.map_err(TransportError::new)?;
            let status = response.status();
            if status == http::StatusCode::TOO_MANY_REQUESTS {
                remote.throttle.limited(&seat.address);
            }
            let body: ByteStream = Box::pin(response.bytes_stream().map(move |chunk| {
                let chunk = chunk.map_err(TransportError::new)?;
                match pending.fetch_add(chunk.len(), Ordering::Relaxed) + chunk.len() > EVENT_LIMIT
                {
                    true => Err(TransportError::new(std::io::Error::other(
                        "an event is over the limit of 2 MiB",
                    ))),
                    false => Ok(chunk),
                }
            }));
            http::Response::builder().status(status).body(body).map_err(TransportError::new)
        })
    }
}
