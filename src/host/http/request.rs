//! Taking an HTTP request apart.

use std::time::Duration;

use axum::{
    body::{Body, Bytes},
    extract::{FromRequest, FromRequestParts, Path, Request},
};
use http::{HeaderMap, Method, StatusCode, Uri, header::AUTHORIZATION, request::Parts};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::json;

use crate::{
    host::{
        call::{Call, Presented},
        rules::{Refusal, Ruling},
    },
    protocol::{Counter, DecisionNumber, Fence, Secret, header},
};

/// Enough for the longest message or version, even with every character escaped.
const BODY_BYTES: usize = 4 << 20;
const BODY_TIME: Duration = Duration::from_secs(30);

#[derive(Deserialize)]
struct RoomPath {
    slug: String,
    #[serde(default)]
    below: String,
}

/// `GET choose`, which is the same act as `POST choose`.
#[derive(Serialize, Deserialize)]
struct ChoiceInQuery {
    choice: String,
    rationale: Option<String>,
    decision: Option<DecisionNumber>,
}

impl<S: Send + Sync> FromRequest<S> for Call {
    type Rejection = Refusal;

    async fn from_request(request: Request, state: &S) -> Ruling<Self> {
        let (mut parts, body) = request.into_parts();
        let body = read_body(body).await?;
        let place = Path::<RoomPath>::from_request_parts(&mut parts, state).await;
        let Path(RoomPath { slug, below }) =
            place.map_err(|error| Refusal::invalid(error.body_text()))?;
        let path = below.split('/').filter(|part| !part.is_empty()).map(String::from).collect();
        let query = query_of(&parts.uri)?;
        let method = parts.method.clone();
        let mut call = Self { slug, method, path, query, body, ..from_parts(&parts)? };
        if call.method == Method::GET && below == "choose" {
            call.body = json!(query_of::<ChoiceInQuery>(&parts.uri)?).to_string().into();
            call.method = Method::POST;
        }
        if let Some(id) = text_of(&parts.headers, "last-event-id").filter(|id| !id.is_empty()) {
            call.query.since_event_id = Some(id.into());
        }
        Ok(call)
    }
}

/// Where a call came from, with its credentials and guards.
pub fn from_parts(parts: &Parts) -> Ruling<Call> {
    let source = parts.extensions.get().copied().unwrap_or_default();
    Ok(Call { source, ..from_headers(&parts.headers)? })
}

/// The credentials and guards of a call. One that cannot be read is never taken for none at all.
pub fn from_headers(headers: &HeaderMap) -> Ruling<Call> {
    let given = |name| headers.contains_key(name).then(|| text_of(headers, name).unwrap_or(""));
    let token = given(AUTHORIZATION.as_str()).map(|value| {
        let bearer = value.split_once(' ').filter(|it| it.0.eq_ignore_ascii_case("bearer"));
        Secret::new(bearer.map_or("", |(_, token)| token.trim()))
    });
    let secret = |name| given(name).map(Secret::new);
    let revision = given(header::EXPECTED_REVISION).map(revision).transpose()?;
    Ok(Call {
        presented: Presented {
            token,
            password: secret(header::PASSWORD),
            mandate: secret("x-mandate"),
        },
        fence: Fence { revision, observation: secret(header::OBSERVATION), repairs: 0 },
        retry_key: given(header::IDEMPOTENCY_KEY).map(String::from),
        confirmation: given("x-confirm-delete").map(String::from),
        ..Call::default()
    })
}

pub fn revision(text: &str) -> Ruling<Counter> {
    let digits = Some(text).filter(|it| !it.is_empty() && it.bytes().all(|it| it.is_ascii_digit()));
    let counter = digits.and_then(|digits| serde_json::from_value(json!(digits)).ok());
    counter.ok_or_else(|| Refusal::invalid("the expected room revision must be a number"))
}

pub fn text_of<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    std::str::from_utf8(headers.get(name)?.as_bytes()).ok()
}

fn query_of<T: DeserializeOwned>(uri: &Uri) -> Ruling<T> {
    let query = axum::extract::Query::try_from_uri(uri);
    query.map(|query| query.0).map_err(|error| Refusal::invalid(error.body_text()))
}

pub async fn read_body(body: Body) -> Ruling<Bytes> {
    let refusal = |status, message| Refusal::new(status, "input.invalid", message);
    match tokio::time::timeout(BODY_TIME, axum::body::to_bytes(body, BODY_BYTES)).await {
        Ok(Ok(bytes)) => Ok(bytes),
        Ok(Err(_)) => Err(refusal(StatusCode::PAYLOAD_TOO_LARGE, "a body can be at most 4 MiB")),
        Err(_) => {
            Err(refusal(StatusCode::REQUEST_TIMEOUT, "the body took over 30 seconds to arrive"))
        }
    }
}
