//! What every request passes first, and what every response carries.

use std::net::IpAddr;

use axum::{
    Json,
    body::HttpBody,
    extract::{Request, State},
    middleware::Next,
    response::{IntoResponse, Response},
};
use http::{
    HeaderMap, HeaderValue, Method, StatusCode, Version,
    header::{CACHE_CONTROL, DATE, HOST, ORIGIN, RETRY_AFTER, X_CONTENT_TYPE_OPTIONS},
    uri::Authority,
};
use jiff::fmt::rfc2822::DateTimePrinter;
use serde_json::json;

use super::{Hosted, request::text_of, turned_away::Attempt};
use crate::{
    host::{
        connections::{Peer, Socket},
        outside::Source,
        rules::{Protocol, Refusal, Ruling},
    },
    protocol::{ErrorEnvelope, Origin, code, header},
};

const SMALL_BODY: u64 = 64 << 10;

/// The body is written by `guard`, which knows the request's id.
impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.status, axum::Extension(self)).into_response()
    }
}

pub async fn guard(State(host): Hosted, mut request: Request, next: Next) -> Response {
    let request_id =
        text_of(request.headers(), header::CORRELATION_ID).filter(|id| id.len() <= 128);
    let request_id = request_id.map(str::to_owned);
    let protocol = host.charter.protocol;
    let public_url = host.charter.public_url.as_ref();
    let source = source_of(&request, public_url);
    request.extensions_mut().insert(source);
    let admitted = keep_browsers_out(request.headers(), source, public_url)
        .and_then(|()| keep_strangers_out(&request, source))
        .and_then(|()| negotiate(protocol, &request));
    let attempt = Attempt::of(&request);
    let mut response = match admitted {
        Ok(()) if source.is_outside() && may_be_large(&request) => {
            let _place = host.throttle.uploads.acquire().await;
            next.run(request).await
        }
        Ok(()) => next.run(request).await,
        Err(refusal) => {
            tracing::info!(code = %refusal.error.code, "turned away: {}", refusal.error.message);
            refusal.into_response()
        }
    };
    attempt.log_if_turned_away(&host, &response);
    if let Some(Refusal { status, mut error }) = response.extensions_mut().remove() {
        error.request_id.clone_from(&request_id);
        response = (status, Json(ErrorEnvelope { error: *error })).into_response();
    }

    let busy = response.status() == StatusCode::TOO_MANY_REQUESTS;
    let date = DateTimePrinter::new().timestamp_to_rfc9110_string(&host.clock.now()).ok();
    for (name, value) in [
        (DATE, date.as_deref()),
        (RETRY_AFTER, busy.then_some("5")),
        (CACHE_CONTROL, Some("no-store")),
        (X_CONTENT_TYPE_OPTIONS, Some("nosniff")),
        (http::HeaderName::from_static(header::PROTOCOL_VERSION), Some(protocol.version())),
        (http::HeaderName::from_static(header::CORRELATION_ID), request_id.as_deref()),
    ] {
        if let Some(value) = value.and_then(|value| HeaderValue::from_str(value).ok()) {
            response.headers_mut().insert(name, value);
        }
    }
    response
}

/// A proxy that was pointed at the local socket by mistake mostly gives itself away.
fn source_of(request: &Request, public_url: Option<&Origin>) -> Source {
    let Some(peer) = request.extensions().get::<Peer>() else { return Source::default() };
    let was_relayed = request.headers().keys().any(|name| {
        let name = name.as_str();
        name.starts_with("x-forwarded-") || ["forwarded", "via", "x-real-ip"].contains(&name)
    });
    // With its defaults, nginx adds no header but speaks HTTP/1.0.
    let is_unusual = request.version() == Version::HTTP_10
        || !host_named(request.headers()).is_some_and(|name| is_loopback(&name));
    match peer.socket == Socket::Shared || was_relayed || public_url.is_some() && is_unusual {
        true => Source::Outside(peer.address),
        false => Source::Local,
    }
}

/// In lower case, and without the port.
fn host_named(headers: &HeaderMap) -> Option<String> {
    let named: Authority = text_of(headers, HOST.as_str())?.parse().ok()?;
    Some(named.host().to_ascii_lowercase())
}

fn is_loopback(name: &str) -> bool {
    ["127.0.0.1", "localhost", "[::1]"].contains(&name)
}

fn may_be_large(request: &Request) -> bool {
    request.body().size_hint().upper().is_none_or(|bytes| bytes > SMALL_BODY)
}

/// What lies below a room is left to `Host::admit`. Discovery is open, since every client reads it
/// before it sends a credential.
fn keep_strangers_out(request: &Request, source: Source) -> Ruling<()> {
    match request.uri().path() {
        "/api/rooms" => source.require_local("make or list rooms"),
        "/healthz" | "/api/rooms/-/presets" => source.require_local("read this"),
        _ => Ok(()),
    }
}

/// A web page can send requests to this machine, and can read the answers once its own name
/// resolves here. The first shows in `Origin` or `Sec-Fetch-Site`, the second in `Host`.
fn keep_browsers_out(
    headers: &HeaderMap,
    source: Source,
    public_url: Option<&Origin>,
) -> Ruling<()> {
    let name = host_named(headers).unwrap_or_default();
    let public_url = public_url.filter(|_| source.is_outside());
    // A proxy may name the address that it forwards to, which no page can make its own.
    let is_address = name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok();
    if !is_loopback(&name) && !public_url.is_some_and(|url| is_address || url.host() == name) {
        return Err(Refusal::denied(match public_url {
            Some(_) => "this host answers only to the name in its public URL",
            None => "this host answers only to 127.0.0.1 and localhost",
        }));
    }
    let from_a_page = headers.get("sec-fetch-site").is_some_and(|site| site != "none");
    if from_a_page || headers.contains_key(ORIGIN) {
        return Err(Refusal::denied("this host takes no requests from web pages"));
    }
    Ok(())
}

fn negotiate(protocol: Protocol, request: &Request) -> Ruling<()> {
    let offers = request.headers().get_all(header::ACCEPT_PROTOCOL);
    let mut versions = offers.iter().flat_map(|list| list.to_str().unwrap_or_default().split(','));
    let only_reads = match *request.method() {
        Method::GET => !request.uri().path().ends_with("/choose"),
        Method::HEAD | Method::OPTIONS => true,
        _ => false,
    };
    let agreed = versions.any(|version| version.trim() == protocol.version());
    if protocol == Protocol::Legacy || agreed || (only_reads && offers.iter().next().is_none()) {
        return Ok(());
    }
    Err(Refusal::conflict(
        code::VERSION_UNSUPPORTED,
        "this host speaks GRP 0.2, which you did not offer",
    )
    .hint("send X-GRP-Accept-Protocol: 0.2; for 0.1 clients, run roomwatch serve --protocol 0.1")
    .details(json!({ "supported_versions": [protocol.version()] })))
}
