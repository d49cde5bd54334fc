//! One host: its connections, clock, discovery document, backoff and budget.

use std::{
    sync::{Arc, Mutex},
    time::{Duration, SystemTime},
};

use http::{HeaderMap, HeaderValue, Method, StatusCode, header as http_header};
use jiff::{SignedDuration, Timestamp};
use serde::de::DeserializeOwned;
use tokio::time::Instant;
use url::Url;

use super::{
    Call, Client, Failure, WireLog, lock,
    pace::{Backoff, Pacer, wait_until},
    wire,
};
use crate::protocol::*;

const RESPONSE_LIMIT: usize = 128 << 20;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// With the room on screen at 12 a minute, this keeps a host under 120.
const BACKGROUND_INTERVAL: Duration = Duration::from_millis(580);
const BACKGROUND_BURST: u32 = 24;
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(3600);

/// How long a whole call may take.
#[derive(Clone, Copy, Debug)]
pub struct Timeouts {
    pub read: Duration,
    pub write: Duration,
}

impl Default for Timeouts {
    fn default() -> Self {
        Self { read: Duration::from_secs(30), write: Duration::from_secs(20) }
    }
}

pub struct Remote {
    pub origin: Origin,
    /// Whether credentials may go there.
    pub(super) trusted: bool,
    pub(super) http: reqwest::Client,
    pub(super) log: WireLog,
    timeouts: Arc<Mutex<Timeouts>>,
    state: Mutex<State>,
    discovering: tokio::sync::Mutex<()>,
}

struct State {
    discovery: Option<Arc<Discovery>>,
    /// The host has shown another version since discovery was read.
    doubted: bool,
    backoff: Backoff,
    retry_after: Option<Instant>,
    budget: Pacer,
    clock_offset: SignedDuration,
}

pub(super) struct Request<'a> {
    pub method: Method,
    pub url: Url,
    pub headers: HeaderMap,
    pub body: Option<String>,
    pub room: Option<&'a Address>,
    /// To be kept out of the log and of errors.
    pub secrets: Vec<Secret>,
    /// A successful answer holds a new credential, in fields that a host may add to.
    pub grants_secret: bool,
}

pub struct Reply {
    pub status: StatusCode,
    pub version: Option<String>,
    pub body: String,
}

impl Reply {
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, Failure> {
        serde_json::from_str(&self.body).map_err(|error| {
            match self.body.trim_start().starts_with(['{', '[']) {
                true => Failure::Unreadable(error.to_string()),
                false => Failure::of_body(self.status, &self.body),
            }
        })
    }
}

impl Remote {
    pub(super) fn new(origin: Origin, trusted: bool, client: &Client) -> Result<Self, Failure> {
        let mut builder = reqwest::Client::builder()
            .user_agent(concat!("roomwatch/", env!("CARGO_PKG_VERSION")))
            // A redirect or a retry would send a write again, or send its headers elsewhere.
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never())
            .connect_timeout(CONNECT_TIMEOUT);
        if origin.is_loopback() {
            builder = builder.no_proxy();
        }
        if !origin.is_encrypted() {
            // Loading the system's roots is most of the start-up time, and no use without TLS.
            builder = builder.tls_certs_only([]);
        }
        let http = builder.build().map_err(|error| Failure::of_transport(&origin, &error))?;
        let state = State {
            discovery: None,
            doubted: false,
            backoff: Backoff::default(),
            retry_after: None,
            budget: Pacer::new(BACKGROUND_INTERVAL, BACKGROUND_BURST),
            clock_offset: SignedDuration::ZERO,
        };
        Ok(Self {
            origin,
            trusted,
            http,
            log: client.log.clone(),
            timeouts: client.timeouts.clone(),
            state: Mutex::new(state),
            discovering: Default::default(),
        })
    }

    pub(super) fn timeouts(&self) -> Timeouts {
        *lock(&self.timeouts)
    }

    pub fn clock_offset(&self) -> SignedDuration {
        lock(&self.state).clock_offset
    }

    /// The host's time.
    pub fn now(&self) -> Timestamp {
        Timestamp::now().checked_add(self.clock_offset()).unwrap_or(Timestamp::MAX)
    }

    /// The discovery document, if it has been read and nothing has contradicted it since.
    pub(super) fn known_discovery(&self) -> Option<Arc<Discovery>> {
        let state = lock(&self.state);
        state.discovery.clone().filter(|_| !state.doubted)
    }

    pub(super) fn is_doubted(&self) -> bool {
        lock(&self.state).doubted
    }

    pub async fn discovery(&self) -> Result<Arc<Discovery>, Failure> {
        let _one_at_a_time = self.discovering.lock().await;
        if let Some(known) = self.known_discovery() {
            return Ok(known);
        }
        let discovery = Arc::new(self.get(DISCOVERY_PATH, ACCEPTED).await?.parse::<Discovery>()?);
        let mut state = lock(&self.state);
        (state.discovery, state.doubted) = (Some(discovery.clone()), false);
        Ok(discovery)
    }

    /// A read with no credential, which accepts the given protocol versions.
    pub async fn get(&self, path: &str, accept: &'static str) -> Result<Reply, Failure> {
        let segments: Vec<_> = path.split('/').skip(1).map(str::to_owned).collect();
        let mut headers = HeaderMap::new();
        headers.insert(header::ACCEPT_PROTOCOL, HeaderValue::from_static(accept));
        let (method, url) = (Method::GET, self.url(&segments)?);
        self.send(Request {
            method,
            url,
            headers,
            body: None,
            room: None,
            secrets: Vec::new(),
            grants_secret: false,
        })
        .await
    }

    pub(super) fn url(&self, segments: &[String]) -> Result<Url, Failure> {
        self.origin
            .url(segments)
            .ok_or_else(|| Failure::NotSent("that id cannot be part of a URL".to_owned()))
    }

    /// Waits out the host's backoff, and for a room that is not on screen, its budget.
    pub(super) async fn wait_to_read(&self, background: bool) {
        if background {
            let place = lock(&self.state).budget.reserve();
            wait_until(place).await;
        }
        while let Some(until) = self.paused_until() {
            wait_until(until).await;
        }
    }

    /// The budget is for many rooms in the background, not for the one that a command waits on.
    pub fn lift_budget(&self) {
        lock(&self.state).budget = Pacer::new(Duration::ZERO, 1);
    }

    fn paused_until(&self) -> Option<Instant> {
        let state = lock(&self.state);
        state.backoff.until.max(state.retry_after).filter(|until| *until > Instant::now())
    }

    /// How much longer the host has asked to be left alone.
    pub(super) fn retry_after(&self) -> Option<Duration> {
        lock(&self.state).retry_after?.checked_duration_since(Instant::now())
    }

    /// Sends once. Anything but a 2xx is a failure.
    pub(super) async fn send(&self, request: Request<'_>) -> Result<Reply, Failure> {
        let Request { method, url, headers, body, room, secrets, grants_secret } = request;
        let Timeouts { read, write } = self.timeouts();
        let timeout = if method == Method::GET { read } else { write };
        let request_id = format!("{:016x}", fastrand::u64(..));
        let below =
            room.and_then(|room| url.path().strip_prefix(&format!("/api/rooms/{}", room.slug)));
        let query = url.query().map(|query| format!("?{query}")).unwrap_or_default();
        let mut call = Call {
            room: room.cloned(),
            what: format!("{method} {}{query}", below.unwrap_or(url.path())),
            sent: body.as_ref().map(|body| wire::excerpt(body, &secrets)),
            ..Call::default()
        };
        let mut builder = self.http.request(method, url).headers(headers).timeout(timeout);
        builder = builder.header(header::CORRELATION_ID, &request_id);
        if let Some(body) = body {
            builder = builder.header(http_header::CONTENT_TYPE, "application/json").body(body);
        }

        let started = Instant::now();
        let result = self.exchange(builder).await.and_then(|reply| {
            call.status = Some(reply.status.as_u16());
            call.revision = wire::revision_in(&reply.body);
            call.received = Some(match grants_secret && reply.status.is_success() {
                true => "(hidden: this answer holds a credential)".to_owned(),
                false => wire::excerpt(&reply.body, &secrets),
            });
            match reply.status.is_success() {
                true => Ok(reply),
                false => Err(Failure::of_body(reply.status, &wire::scrub(&reply.body, &secrets))),
            }
        });
        (call.latency, call.request_id) = (Some(started.elapsed()), Some(request_id));
        call.trouble = result.as_ref().err().map(ToString::to_string);
        let overloaded = matches!(call.status, Some(429 | 503));
        self.log.add(call);

        let mut state = lock(&self.state);
        match &result {
            Err(failure)
                if overloaded || failure.is_transport() || *failure == Failure::TooLarge =>
            {
                state.backoff.fail();
            }
            Err(failure) => state.doubted |= failure.code() == Some(code::VERSION_UNSUPPORTED),
            Ok(_) => state.backoff = Backoff::default(),
        }
        result
    }

    async fn exchange(&self, request: reqwest::RequestBuilder) -> Result<Reply, Failure> {
        let broken = |error| Failure::of_transport(&self.origin, &error);
        let sent = Timestamp::now();
        let mut response = request.send().await.map_err(broken)?;
        let (status, version) = (response.status(), version_in(response.headers()));
        self.note_headers(response.headers(), sent);

        let announced = response.content_length().unwrap_or(0);
        if announced > RESPONSE_LIMIT as u64 {
            return Err(Failure::TooLarge);
        }
        let mut body = Vec::with_capacity(announced as usize);
        while let Some(chunk) = response.chunk().await.map_err(broken)? {
            if body.len() + chunk.len() > RESPONSE_LIMIT {
                return Err(Failure::TooLarge);
            }
            body.extend_from_slice(&chunk);
        }
        let body = String::from_utf8(body)
            .map_err(|_| Failure::NotGrp(status, "bytes that are not UTF-8"))?;
        Ok(Reply { status, version, body })
    }

    /// Takes in what any answer says of the host: its version, its clock and a wish for a pause.
    pub(super) fn note_headers(&self, headers: &HeaderMap, sent: Timestamp) {
        let text = |name| headers.get(name)?.to_str().ok();
        let moment = |name| httpdate::parse_http_date(text(name)?).ok();
        let date = moment(http_header::DATE);
        let mut state = lock(&self.state);
        state.doubted |= version_in(headers).is_some_and(|it| !VERSIONS.contains(&it.as_str()));
        if let Some(date) = date.and_then(|date| Timestamp::try_from(date).ok()) {
            // The header is rounded down, may be a second old, and was written some time during
            // the call. An offset that fits all that is kept, so that countdowns do not jitter.
            let second = SignedDuration::from_secs(1);
            let (least, most) =
                (date.duration_since(Timestamp::now()), date.duration_since(sent) + second * 2);
            if !(least..=most).contains(&state.clock_offset) {
                state.clock_offset = least + second / 2;
            }
        }
        let seconds = text(http_header::RETRY_AFTER).and_then(|text| text.trim().parse().ok());
        let by_date = || {
            moment(http_header::RETRY_AFTER)?
                .duration_since(date.unwrap_or_else(SystemTime::now))
                .ok()
        };
        if let Some(wait) = seconds.map(Duration::from_secs).or_else(by_date) {
            state.retry_after = Some(Instant::now() + wait.min(LONGEST_RETRY_AFTER));
        }
    }
}

fn version_in(headers: &HeaderMap) -> Option<String> {
    Some(String::from_utf8_lossy(headers.get(header::PROTOCOL_VERSION)?.as_bytes()).into_owned())
}
