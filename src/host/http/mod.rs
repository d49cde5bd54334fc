//! The routes. Whatever lies below a room goes to the rules, which know the paths.

mod guard;
mod mcp;
mod pages;
mod parts;
mod request;
mod stream;
mod tools;
mod turned_away;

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
use tower_http::compression::{
    CompressionLayer, CompressionLevel, DefaultPredicate, Predicate, predicate::SizeAbove,
};

use self::tools::Catalog;
use super::{
    call::Call,
    rooms::Host,
    rules::{Refusal, Ruling},
};
use crate::protocol::DISCOVERY_PATH;

type Hosted = State<Arc<Host>>;

pub fn router(host: Arc<Host>) -> Router {
    let health = json!({ "status": "ok", "version": env!("CARGO_PKG_VERSION") });
    let not_allowed = Refusal::new(StatusCode::METHOD_NOT_ALLOWED, "input.invalid", "wrong method");
    // The default leaves streams alone, whose events must not wait in a buffer.
    let worth_it = DefaultPredicate::new().and(SizeAbove::new(1024));
    Router::new()
        .route(DISCOVERY_PATH, get(pages::discovery))
        .route("/healthz", get(Json(health)))
        .route("/readyz", get(Json(json!({ "status": "ready" }))))
        .route("/r/{slug}", get(pages::room))
        .route("/api/rooms", post(create))
        .route("/api/rooms/-/presets", get(Json(host.charter.presets())))
        .route("/api/rooms/{slug}", any(room))
        .route("/api/rooms/{slug}/{*below}", any(room))
        .route("/mcp", mcp::route(&host, Catalog::Participant))
        .route("/mcp/host", mcp::route(&host, Catalog::Host))
        .method_not_allowed_fallback(not_allowed)
        .fallback(Refusal::not_found("route"))
        .layer(middleware::from_fn_with_state(host.clone(), guard::guard))
        .layer(CompressionLayer::new().quality(CompressionLevel::Fastest).compress_when(worth_it))
        .with_state(host)
}

async fn create(State(host): Hosted, request: Request) -> Ruling<Response> {
    let (parts, body) = request.into_parts();
    let call = Call { body: request::read_body(body).await?, ..request::from_parts(&parts)? };
    Ok(Json(host.create(&call).await?).into_response())
}

async fn room(State(host): Hosted, call: Call) -> Response {
    let answer = match call.method == Method::GET && call.path == ["events", "stream"] {
        true => stream::open(host, call).await,
        false => {
            let as_json = |text| ([(CONTENT_TYPE, "application/json")], text).into_response();
            host.answer(&call).await.map(as_json)
        }
    };
    answer.unwrap_or_else(|refusal| (axum::Extension(turned_away::Logged), refusal).into_response())
}
