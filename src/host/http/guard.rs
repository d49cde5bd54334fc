//! What every request passes first, and what every response carries.

use axum::{
    Json,
    extract::{Request, State},
    middleware::Next,
    response::{IntoResponse, Response},
};
use http::{
    HeaderMap, HeaderValue, Method, StatusCode,
    header::{CACHE_CONTROL, DATE, HOST, ORIGIN, RETRY_AFTER, X_CONTENT_TYPE_OPTIONS},
    uri::Authority,
};
use jiff::fmt::rfc2822::DateTimePrinter;
use serde_json::json;

use super::{Hosted, request::text_of, turned_away::Attempt};
use crate::{
    host::rules::{Protocol, Refusal, Ruling},
    protocol::{ErrorEnvelope, code, header},
};

/// The body is written by `guard`, which knows the request's id.
impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.status, axum::Extension(self)).into_response()
    }
}

pub async fn guard(State(host): Hosted, request: Request, next: Next) -> Response {
    let request_id =
        text_of(request.headers(), header::CORRELATION_ID).filter(|id| id.len() <= 128);
    let request_id = request_id.map(str::to_owned);
    let protocol = host.charter.protocol;
    let admitted =
        keep_browsers_out(request.headers()).and_then(|()| negotiate(protocol, &request));
    let attempt = Attempt::of(&request);
    let mut response = match admitted {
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

/// A web page can send requests to loopback, and can read the answers once its own name resolves
/// there. The first shows in `Origin` or `Sec-Fetch-Site`, the second in `Host`.
fn keep_browsers_out(headers: &HeaderMap) -> Ruling<()> {
    let named = text_of(headers, HOST.as_str()).and_then(|host| host.parse::<Authority>().ok());
    let is_loopback = |named: Authority| {
        ["127.0.0.1", "localhost", "[::1]"]
            .iter()
            .any(|name| named.host().eq_ignore_ascii_case(name))
    };
    if !named.is_some_and(is_loopback) {
        return Err(Refusal::denied("this host answers only to 127.0.0.1 and localhost"));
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
