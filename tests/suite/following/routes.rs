//! Where credentials may go. `HTTP_PROXY` names a listener of the test's own, which passes nothing on.

use super::*;
use crate::support::binary::{Home, Ran, roomwatch};

#[tokio::test]
async fn http_proxy_is_not_used_for_loopback() {
    let [me, ..] = room(json!({})).await;
    let home = Home::new();
    let trap = Proxy::before(&me.origin).await;
    let mut command = home.command(&me, &["status"]);
    command.env("HTTP_PROXY", &trap.origin).env("ALL_PROXY", &trap.origin);
    assert!(Ran::of(command).await.ok().contains("A test"));
    assert!(trap.seen("GET").is_empty());
}

#[tokio::test]
async fn credentials_for_plain_http_elsewhere_are_refused_before_any_connection() {
    let [me, ..] = room(json!({})).await;
    let home = tempfile::tempdir().unwrap();
    let trap = Proxy::before(&me.origin).await;
    for variable in ["GRP_TOKEN", "GRP_ROOM_PASSWORD"] {
        let mut command = roomwatch(home.path());
        command.args(["status", "http://rooms.invalid/r/release"]);
        command.env("HTTP_PROXY", &trap.origin).env(variable, "a-secret");
        let said = Ran::of(command).await.failed(2);
        assert!(said.contains("over plain HTTP") && !said.contains("a-secret"), "{said}");
    }
    assert!(trap.seen("GET").is_empty());
}

#[tokio::test]
async fn a_redirect_of_a_read_or_the_stream_is_not_followed() {
    let (mut user, dev) = watching([]).await;
    let elsewhere = Proxy::before(&dev.origin).await;
    let redirect =
        Fault::Answer(format!("307 Moved\r\nlocation: {}/", elsewhere.origin), String::new());
    user.proxy.always(DELTA, redirect.clone());
    dev.say("Hello").await;
    user.see("never follows").await;

    let (mut user, _dev) = watching([(STREAM, redirect)]).await;
    user.until("the end of the stream", |user| logged(user, "stream lost")).await;
    assert!(elsewhere.seen("GET").is_empty());
}
