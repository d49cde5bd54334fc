//! One host: its clock, its discovery document, and one exchange with it.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, Once},
    time::{Duration, SystemTime},
};

use http::{HeaderMap, HeaderValue, Method, StatusCode, header as http_header};
use jiff::{SignedDuration, Timestamp};
use serde::de::DeserializeOwned;
use tokio::time::Instant;
use url::Url;

use super::{
    Call, Client, Failure, Seat, WireLog,
    budget::{Budget, Budgets},
    connections::{Connections, Lane},
    local_host::Readiness,
    lock,
    members::Members,
    pulse::Pulse,
    throttle::Throttle,
    wire,
};
use crate::protocol::*;

const RESPONSE_LIMIT: usize = 128 << 20;
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(3600);
/// Bytes a second. Sending shows no progress, so a body is given the time that it takes at this rate.
const SLOWEST_UPLOAD: u64 = 8 << 10;
/// Leaving an answer unread costs its connection, which less than this is not worth.
const WORTH_CUTTING: usize = 32 << 10;

/// How long a call may go without a byte from the host.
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
    pub(super) connections: Connections,
    pub(super) log: WireLog,
    pub(super) pulse: Pulse,
    /// For the calls that are made from no seat.
    pub(super) budget: Budget,
    pub(super) throttle: Throttle,
    pub(super) local: Option<Readiness>,
    timeouts: Arc<Mutex<Timeouts>>,
    state: Mutex<State>,
    discovering: tokio::sync::Mutex<()>,
    discovery_ahead: Once,
}

#[derive(Default)]
struct State {
    discovery: Option<Arc<Discovery>>,
    /// The host has shown another version since discovery was read.
    doubted: bool,
    clock_offset: SignedDuration,
    /// By room, and by the hash of the token.
    budgets: HashMap<(String, Option<Sha256>), Arc<Budgets>>,
}

pub(super) struct Request<'a> {
    pub method: Method,
    pub url: Url,
    pub headers: HeaderMap,
    pub body: Option<String>,
    pub room: Option<&'a Address>,
    pub budget: &'a Budget,
    /// To be kept out of the log and of errors.
    pub secrets: Vec<Secret>,
    /// A successful answer holds a new credential, in fields that a host may add to.
    pub grants_secret: bool,
    /// If any are named, the answer is read only until these members of it have come.
    pub enough: &'static [&'static str],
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
    pub(super) fn new(origin: Origin, trusted: bool, client: &Client) -> Self {
        Self {
            local: Readiness::of(&origin, client),
            origin,
            trusted,
            connections: Connections::default(),
            log: client.log.clone(),
            pulse: Pulse::default(),
            budget: Budget::default(),
            throttle: Throttle::default(),
            timeouts: client.timeouts.clone(),
            state: Mutex::default(),
            discovering: Default::default(),
            discovery_ahead: Once::new(),
        }
    }

    pub(super) fn budgets_of(&self, seat: &Seat) -> Arc<Budgets> {
        let token = seat.token.as_ref().map(|token| Sha256::of(token.expose()));
        lock(&self.state).budgets.entry((seat.address.slug.clone(), token)).or_default().clone()
    }

    pub(super) fn seat_count(&self) -> usize {
        lock(&self.state).budgets.len()
    }

    /// The rooms that there are seats for.
    pub(super) fn slugs(&self) -> Vec<String> {
        lock(&self.state).budgets.keys().map(|(slug, _)| slug.clone()).collect()
    }

    /// How many rooms are being followed.
    pub(super) fn followed(&self) -> usize {
        self.connections.streams()
    }

    /// Whether it has been asked something, and has said nothing at all for this long.
    pub fn is_silent_for(&self, time: Duration) -> bool {
        self.pulse.is_silent_for(time)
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
        self.budget.hurry()?;
        let discovery = Arc::new(self.get(DISCOVERY_PATH, ACCEPTED).await?.parse::<Discovery>()?);
        self.throttle.set_own_host(discovery.has_slim_reads());
        let mut state = lock(&self.state);
        state.discovery = Some(discovery.clone());
        state.doubted = false;
        Ok(discovery)
    }

    /// Reads the discovery document beside a saved room's first read, rather than after it.
    pub(super) fn discover_ahead(self: &Arc<Self>) {
        self.discovery_ahead.call_once(|| {
            let remote = self.clone();
            tokio::spawn(async move { remote.discovery().await.ok() });
        });
    }

    /// A read with no credential, which accepts the given protocol versions.
    pub async fn get(&self, path: &str, accept: &'static str) -> Result<Reply, Failure> {
        let segments: Vec<_> = path.split('/').skip(1).map(str::to_owned).collect();
        let mut headers = HeaderMap::new();
        headers.insert(header::ACCEPT_PROTOCOL, HeaderValue::from_static(accept));
        let method = Method::GET;
        let url = self.url(&segments)?;
        self.send(Request {
            method,
            url,
            headers,
            body: None,
            room: None,
            budget: &self.budget,
            secrets: Vec::new(),
            grants_secret: false,
            enough: &[],
        })
        .await
    }

    pub(super) fn url(&self, segments: &[String]) -> Result<Url, Failure> {
        self.origin
            .url(segments)
            .ok_or_else(|| Failure::NotSent("that id cannot be part of a URL".to_owned()))
    }

    /// Sends once. Anything but a 2xx is a failure.
    pub(super) async fn send(&self, request: Request<'_>) -> Result<Reply, Failure> {
        let Request { method, url, headers, body, room, budget, secrets, grants_secret, enough } =
            request;
        let Timeouts { read, write } = self.timeouts();
        let upload = body.as_ref().map_or(0, |body| body.len() as u64 / SLOWEST_UPLOAD);
        let patience =
            if method == Method::GET { read } else { write + Duration::from_secs(upload) };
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
        let http = self.connections.lane(&self.origin, Lane::CALLS)?;
        let mut builder = http.request(method, url).headers(headers);
        builder = builder.header(header::CORRELATION_ID, &request_id);
        if let Some(body) = body {
            builder = builder.header(http_header::CONTENT_TYPE, "application/json").body(body);
        }

        let started = Instant::now();
        let result = self.exchange(builder, budget, patience, enough).await.and_then(|reply| {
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
        self.log.add(call);

        match &result {
            Ok(_) => {
                budget.succeeded();
                self.throttle.succeeded();
            }
            Err(failure) => {
                budget.failed(failure);
                if let Some(room) = room.filter(|_| failure.is_rate_limit()) {
                    self.throttle.limited(room);
                }
                lock(&self.state).doubted |= failure.code() == Some(code::VERSION_UNSUPPORTED);
            }
        }
        result
    }

    async fn exchange(
        &self,
        request: reqwest::RequestBuilder,
        budget: &Budget,
        patience: Duration,
        enough: &[&'static str],
    ) -> Result<Reply, Failure> {
        let mut response = self.head(request, budget, patience).await?;
        let status = response.status();
        let version = version_in(response.headers());
        let mut members = (!enough.is_empty()).then(|| Members::new(enough));
        if response.content_length() > Some(RESPONSE_LIMIT as u64) && members.is_none() {
            return Err(Failure::TooLarge);
        }
        let mut body = Vec::new();
        while let Some(chunk) = self.within(patience, response.chunk()).await? {
            if body.len() + chunk.len() > RESPONSE_LIMIT {
                return Err(Failure::TooLarge);
            }
            body.extend_from_slice(&chunk);
            let members = members.as_mut().filter(|_| body.len() > WORTH_CUTTING);
            if let Some(end) = members.and_then(|members| members.end_in(&body)) {
                body.truncate(end);
                body.push(b'}');
                break;
            }
        }
        let body = String::from_utf8(body)
            .map_err(|_| Failure::NotGrp(status, "bytes that are not UTF-8"))?;
        Ok(Reply { status, version, body })
    }

    /// Sends a request, and waits for the head of its answer.
    pub(super) async fn head(
        &self,
        request: reqwest::RequestBuilder,
        budget: &Budget,
        patience: Duration,
    ) -> Result<reqwest::Response, Failure> {
        let sent = Timestamp::now();
        let response = self.deliver(request, patience).await?;
        self.note_headers(response.headers(), sent, budget);
        Ok(response)
    }

    pub(super) async fn within<T>(
        &self,
        patience: Duration,
        step: impl Future<Output = reqwest::Result<T>>,
    ) -> Result<T, Failure> {
        let Ok(result) = tokio::time::timeout(patience, step).await else {
            self.connections.renew();
            return Err(Failure::TimedOut(self.origin.clone()));
        };
        result
            .inspect(|_| self.pulse.heard())
            .map_err(|error| Failure::of_transport(&self.origin, &error))
    }

    /// Takes in what any answer says of the host: its version, its clock and a wish for a pause.
    fn note_headers(&self, headers: &HeaderMap, sent: Timestamp, budget: &Budget) {
        let text = |name| headers.get(name)?.to_str().ok();
        let moment = |name| httpdate::parse_http_date(text(name)?).ok();
        let date = moment(http_header::DATE);
        let mut state = lock(&self.state);
        state.doubted |= version_in(headers).is_some_and(|it| !VERSIONS.contains(&it.as_str()));
        if let Some(date) = date.and_then(|date| Timestamp::try_from(date).ok()) {
            // The header is rounded down, may be a second old, and was written some time during
            // the call. An offset that fits all that is kept, so that countdowns do not jitter.
            let second = SignedDuration::from_secs(1);
            let least = date.duration_since(Timestamp::now());
            let most = date.duration_since(sent) + second * 2;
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
            budget.pause(wait.min(LONGEST_RETRY_AFTER));
        }
    }
}

fn version_in(headers: &HeaderMap) -> Option<String> {
    Some(String::from_utf8_lossy(headers.get(header::PROTOCOL_VERSION)?.as_bytes()).into_owned())
}
