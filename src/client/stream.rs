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
use http::Method;
use launchdarkly_sdk_transport::{ByteStream, HttpTransport, ResponseFuture, TransportError};
use tokio::{sync::watch, time::Instant};

use super::{Call, RoomClient, pace::Backoff, wire};
use crate::protocol::*;

const EVENT_LIMIT: usize = 2 << 20;
/// A connection that lasted this long was a good one, so the backoff starts again.
const STEADY: Duration = Duration::from_secs(10);

/// Every change of this is a ring.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Bell {
    pub connected: bool,
    pub heard: Seq,
}

/// Listens for ever. `cursor` tells each new connection where the reads have got to.
pub(super) async fn listen(
    client: RoomClient,
    cursor: watch::Receiver<Seq>,
    bell: watch::Sender<Bell>,
) {
    let mut backoff = Backoff::default();
    loop {
        client.remote.wait_to_read(false).await;
        let (since, started) = (*cursor.borrow(), Instant::now());
        let trouble = connect(&client, since, &bell).await;
        bell.send_if_modified(|bell| std::mem::take(&mut bell.connected));
        client.log(Call {
            what: "stream lost".to_owned(),
            trouble: Some(trouble),
            ..Call::default()
        });
        if started.elapsed() > STEADY {
            backoff = Backoff::default();
        }
        tokio::time::sleep_until(backoff.fail()).await;
    }
}

/// One connection, to its end. The library's own reconnecting retries a 401 for ever and its
/// redirects forward the token, so both are off.
async fn connect(client: &RoomClient, since: Seq, bell: &watch::Sender<Bell>) -> String {
    let mut url = match client.request(Method::GET, &["events".into(), "stream".into()]) {
        Ok(request) => request.url,
        Err(failure) => return failure.to_string(),
    };
    url.query_pairs_mut().append_pair("since_seq", &since.to_string());
    let builder = match ClientBuilder::for_url(url.as_str()) {
        Ok(builder) => {
            builder.redirect_limit(0).reconnect(ReconnectOptions::reconnect(false).build())
        }
        Err(error) => return error.to_string(),
    };
    let pending = Arc::new(AtomicUsize::new(0));
    let mut events = builder
        .build_with_transport(Transport { client: client.clone(), pending: pending.clone() })
        .stream();
    let secrets = client.seat.secrets();
    loop {
        match events.next().await {
            Some(Ok(SSE::Connected(_))) => {
                client.log(Call {
                    what: format!("stream open from event {since}"),
                    ..Call::default()
                });
                bell.send_replace(Bell { connected: true, heard: since });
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
    /// Bytes since the last whole event.
    pending: Arc<AtomicUsize>,
}

impl HttpTransport for Transport {
    fn request(&self, request: http::Request<Option<Bytes>>) -> ResponseFuture {
        let Self { client, pending } = self.clone();
        let builder = client.remote.http.get(request.uri().to_string());
        let sending = builder.headers(request.headers().clone()).headers(client.headers).send();
        Box::pin(async move {
            // Only the head of the answer has a time limit; the body lasts as long as it likes.
            let (remote, sent) = (client.remote, jiff::Timestamp::now());
            let answered = tokio::time::timeout(remote.timeouts().read, sending).await;
            let response = answered.map_err(TransportError::new)?.map_err(TransportError::new)?;
            remote.note_headers(response.headers(), sent);
            let status = response.status();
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
