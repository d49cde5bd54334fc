//! A laptop that sleeps, a clock that is off, and a host that asks for a pause.

use std::time::Duration;

use jiff::SignedDuration;
use roomwatch::{
    app::Msg,
    host::{Clock, Options},
    protocol::RoomRead,
};

use super::*;
use crate::support::site::site;

#[tokio::test]
async fn the_first_frame_after_a_sleep_is_not_live() {
    let (mut user, dev) = watching([]).await;
    user.see(LIVE).await;
    user.ahead = SignedDuration::from_hours(8);
    user.tell(Msg::Tick);
    user.sees("▲ stale since");
    assert!(!user.screen.contains(LIVE));

    // The host's clock moves as the app's did, which to the follower is the same as waking.
    user.ahead = SignedDuration::ZERO;
    dev.pass(8 * 3600);
    hears_everything(&mut user, &dev).await;
    user.see(LIVE).await;
}

#[tokio::test]
async fn a_clock_ten_minutes_off_is_live_and_counts_by_the_hosts() {
    for moved in [Clock::advance, Clock::set_back] {
        let options = Options::default();
        moved(&options.clock, Duration::from_secs(600));
        let site = site(options).await;
        let me = site
            .create(
                json!({ "about": "A test", "config": { "conversation_policy": "speaking_turns" } }),
            )
            .await;
        let mut user = User::at(&me).await;
        user.see(LIVE).await;
        user.press("t<ctrl-y>").await;
        assert!(me.read::<RoomRead>("").await.speaking_turn.unwrap().own.is_some());
        user.press("i").await;
        user.see("the floor is yours, 4:").await;
    }
}

fn pause() -> Fault {
    let body = json!({ "error": "rate_limited" }).to_string();
    Fault::Answer("429 Slow down\r\nretry-after: 600".into(), body)
}

#[tokio::test]
async fn a_pause_of_the_stream_holds_up_no_read_and_no_write() {
    let (mut user, dev) = watching([(STREAM, pause())]).await;
    user.until("the refusal of the stream", |user| logged(user, "stream lost")).await;
    hears_everything(&mut user, &dev).await;
    user.keys("iHello<enter>");
    user.see("✓ Done").await;
    assert_eq!(user.proxy.seen(STREAM).len(), 1);
}

#[tokio::test]
async fn a_pause_holds_up_only_that_kind_of_call_from_that_seat() {
    let [me, dev, _] = room(json!({})).await;
    let proxy = Proxy::before(&me.origin).await;
    let client = Client::default();
    let [mine, theirs] = [&me, &dev].map(|it| client.room(seat_of(it, &proxy.origin)).unwrap());
    let say = async |client: &roomwatch::client::RoomClient| {
        let write = Write::Discuss { body: "Hello".into(), stance: None };
        client.write(&write, &Fence::default(), &IdempotencyKey::fresh()).await.into_result()
    };
    proxy.once("GET /api/", pause());
    mine.snapshot().await.unwrap_err();
    assert!(tokio::time::timeout(Duration::from_millis(700), mine.snapshot()).await.is_err());
    assert_eq!(proxy.seen("GET /api/").len(), 1);
    say(&mine).await.unwrap();

    proxy.once("POST", pause());
    say(&theirs).await.unwrap_err();
    assert!(say(&theirs).await.unwrap_err().to_string().contains("asked for a pause"));
    theirs.snapshot().await.unwrap();
    say(&mine).await.unwrap();
    assert_eq!(proxy.writes().len(), 3);
}

#[tokio::test]
async fn reading_resumes_when_the_pause_is_over() {
    let (mut user, dev) = watching([]).await;
    user.proxy.once(DELTA, Fault::Answer("503 Busy\r\nretry-after: 1".into(), String::new()));
    hears_everything(&mut user, &dev).await;
    assert!(logged(&user, "HTTP 503"));
}
