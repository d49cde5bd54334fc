//! The routes. Whatever lies below a room goes to the rules, which know the paths.

mod guard;
mod listen;
mod pages;
mod request;

use std::sync::Arc;

use axum::{
    Json, Router,
    extract::{Request, State},
    middleware,
    response::{IntoResponse, Response},
    routing::{any, get, post},
};
use http::{Method, StatusCode, header::CONTENT_TYPE};
use serde_json::json;

use self::request::{RoomRequest, read_body, text_of};
use super::{
    rooms::Host,
    rules::{Refusal, Ruling, WriteCall},
    secrets,
};
use crate::protocol::{DISCOVERY_PATH, header};

type Hosted = State<Arc<Host>>;

pub fn router(host: Arc<Host>) -> Router {
    let health = json!({ "status": "ok", "version": env!("CARGO_PKG_VERSION") });
    let not_allowed = Refusal::new(StatusCode::METHOD_NOT_ALLOWED, "input.invalid", "wrong method");
    Router::new()
        .route(DISCOVERY_PATH, get(pages::discovery))
        .route("/healthz", get(Json(health)))
        .route("/readyz", get(Json(json!({ "status": "ready" }))))
        .route("/r/{slug}", get(pages::room))
        .route("/api/rooms", post(create))
        .route("/api/rooms/{slug}", any(room))
        .route("/api/rooms/{slug}/{*below}", any(room))
        .method_not_allowed_fallback(not_allowed)
        .fallback(Refusal::not_found("route"))
        .layer(middleware::from_fn_with_state(host.clone(), guard::guard))
        .with_state(host)
}

async fn create(State(host): Hosted, request: Request) -> Ruling<Response> {
    let (parts, body) = request.into_parts();
    let body = read_body(body).await?;
    let answer = host.create(&body, text_of(&parts.headers, header::IDEMPOTENCY_KEY)).await?;
    Ok(Json(answer).into_response())
}

async fn room(State(host): Hosted, request: RoomRequest) -> Ruling<Response> {
    let RoomRequest { slot, credentials, query, .. } = &request;
    let path: Vec<_> = request.below.split('/').filter(|segment| !segment.is_empty()).collect();
    let answer = match (&request.method, &path[..]) {
        (&Method::GET, ["events", "stream"]) => return listen::stream(host, request).await,
        (&Method::GET, ["next-action"]) => listen::next_action(&host, &request).await?,
        (&Method::GET | &Method::HEAD, _) => {
            host.visit(slot, |room| room.read(credentials, &path, query)).await?
        }
        (&Method::DELETE, []) => {
            host.delete(slot, credentials, text_of(&request.headers, "x-confirm-delete")).await?
        }
        (method, path) => {
            let call = WriteCall {
                method: method.clone(),
                path,
                body: &request.body,
                credentials: credentials.clone(),
                fence: request.fence()?,
                retry_key: text_of(&request.headers, header::IDEMPOTENCY_KEY),
                entropy: secrets::entropy(),
            };
            let answer = host.visit(slot, |room| room.write(&call)).await?;
            if path == ["composing"] {
                // Nothing was saved, so nothing has rung.
                slot.bell.send_replace(());
            }
            return Ok(([(CONTENT_TYPE, "application/json")], answer).into_response());
        }
    };
    Ok(Json(answer).into_response())
}
