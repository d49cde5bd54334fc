//! Taking a request to a room apart.

use std::{sync::Arc, time::Duration};

use axum::{
    body::{Body, Bytes},
    extract::{FromRequest, FromRequestParts, Path, Request},
};
use http::{HeaderMap, Method, StatusCode, Uri, header::AUTHORIZATION};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::json;

use crate::{
    host::{
        rooms::{Host, Slot},
        rules::{Credentials, Query, Refusal, Ruling, parse},
        secrets,
    },
    protocol::{DecisionNumber, Fence, Secret, header},
};

/// Enough for the longest message or version, even with every character escaped.
const BODY_BYTES: usize = 4 << 20;
const BODY_TIME: Duration = Duration::from_secs(30);

pub struct RoomRequest {
    pub slot: Arc<Slot>,
    pub method: Method,
    /// The path below the room.
    pub below: String,
    pub query: Query,
    pub headers: HeaderMap,
    pub body: Bytes,
    pub credentials: Credentials,
}

#[derive(Deserialize)]
struct Place {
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

#[derive(Deserialize)]
struct PasswordInBody {
    password: Option<Secret>,
}

impl FromRequest<Arc<Host>> for RoomRequest {
    type Rejection = Refusal;

    async fn from_request(request: Request, host: &Arc<Host>) -> Ruling<Self> {
        let (mut parts, body) = request.into_parts();
        let mut body = read_body(body).await?;
        let place = Path::<Place>::from_request_parts(&mut parts, host).await;
        let Path(Place { slug, below }) =
            place.map_err(|error| Refusal::invalid(error.body_text()))?;
        let (mut method, headers) = (parts.method, parts.headers);
        let slot = host.slot(&slug)?;
        if headers.contains_key("x-mandate") {
            let message = "this host has no mandates; use a participant token";
            return Err(Refusal::unauthorized("auth.mandate_not_accepted", message));
        }
        if method == Method::GET && below == "choose" {
            body = json!(query_of::<ChoiceInQuery>(&parts.uri)?).to_string().into();
            method = Method::POST;
        }

        let token = headers.contains_key(AUTHORIZATION).then(|| {
            let value = text_of(&headers, AUTHORIZATION.as_str()).and_then(|it| it.split_once(' '));
            let bearer = value.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
            Secret::new(bearer.map_or("", |(_, token)| token.trim()))
        });
        let offered = match below.as_str() {
            "join" => parse::<PasswordInBody>(&body)?.password,
            _ => text_of(&headers, header::PASSWORD).filter(|_| token.is_none()).map(Secret::new),
        };
        let mut password = None;
        if let Some(offered) = offered
            && let Some(hash) =
                host.visit(&slot, |room| Ok(room.password_hash().map(String::from))).await?
        {
            password = Some(secrets::is_password(offered, hash).await);
        }
        let credentials = Credentials { token, password };
        Ok(Self { slot, method, below, query: query_of(&parts.uri)?, headers, body, credentials })
    }
}

impl RoomRequest {
    /// A revision that cannot be read is refused, never taken for no fence at all.
    pub fn fence(&self) -> Ruling<Fence> {
        let revision = self.headers.get(header::EXPECTED_REVISION).map(|value| {
            let digits =
                value.to_str().ok().filter(|text| text.bytes().all(|it| it.is_ascii_digit()));
            let counter = digits.and_then(|digits| serde_json::from_value(json!(digits)).ok());
            counter.ok_or_else(|| Refusal::invalid("X-GRP-Expected-Room-Revision must be a number"))
        });
        let observation = text_of(&self.headers, header::OBSERVATION).map(Secret::new);
        Ok(Fence { revision: revision.transpose()?, observation })
    }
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
