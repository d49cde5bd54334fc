//! Hosts that misbehave, on loopback.

use axum::{Router, body::Body, extract::Request, response::Response};
use tokio::net::TcpListener;

use super::Caller;

async fn serve(router: Router) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, router).into_future());
    origin
}

/// The URL of a room on a port where nothing listens any more.
pub fn dead_room() -> String {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    format!("http://{}/r/gone", listener.local_addr().unwrap())
}

/// The URL of a room whose host has one answer to everything.
pub async fn answering(status: u16, media_type: &str, body: &str) -> String {
    let status = http::StatusCode::from_u16(status).unwrap();
    let answer = (status, [("content-type", media_type.to_owned())], body.to_owned());
    format!("{}/r/odd", serve(Router::new().fallback(|| async { answer })).await)
}

/// The same seat, through a host that says `new` wherever its own says `old`.
pub async fn rewriting(seat: &Caller, old: &'static str, new: &str) -> Caller {
    let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
    let in_json = serde_json::to_string(new).unwrap();
    let origin = seat.origin.clone();
    let new = in_json[1..in_json.len() - 1].to_owned();
    let relay = move |request: Request| async move {
        let (mut head, body) = request.into_parts();
        head.headers.remove("host");
        let request = http.request(head.method, format!("{origin}{}", head.uri));
        let body = axum::body::to_bytes(body, usize::MAX).await.unwrap();
        let answer = request.headers(head.headers).body(body).send().await.unwrap();
        let mut response = Response::new(Body::empty());
        (*response.status_mut(), *response.headers_mut()) =
            (answer.status(), answer.headers().clone());
        response.headers_mut().remove("content-length");
        response.headers_mut().remove("transfer-encoding");
        *response.body_mut() = match head.uri.path().ends_with("/stream") {
            true => Body::from_stream(answer.bytes_stream()),
            false => answer.text().await.unwrap().replace(old, &new).into(),
        };
        response
    };
    let mut relayed = seat.clone();
    relayed.origin = serve(Router::new().fallback(relay)).await;
    relayed
}
