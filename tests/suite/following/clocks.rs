//! A laptop that sleeps, a clock that is off, and a host that asks for a pause.

use std::time::Duration;

use jiff::SignedDuration;
use roomwatch::{
    app::Msg,
    host::{Clock, Options},
    protocol::RoomRead,
};

use super::*;
use crate::support::{site::site, user::seat_of};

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
        user.press("t").await;
        assert!(me.read::<RoomRead>("").await.speaking_turn.unwrap().own.is_some());
        user.press("i").await;
        user.see("the floor is yours, 4:").await;
    }
}

#[tokio::test]
async fn retry_after_stops_reads_and_writes_alike() {
    let pause = || {
        Fault::Answer(
            "429 Slow down\r\nretry-after: 600".into(),
            json!({ "error": "rate_limited" }).to_string(),
        )
    };
    let (mut user, dev) = watching([]).await;
    user.see(LIVE).await;
    user.proxy.once(DELTA, pause());
    dev.say("One").await;
    user.see("▲ stale since").await;
    let calls = user.proxy.seen(DELTA).len();
    dev.say("Two").await;
    let rang = format!("event {}", dev.get("").await["current_through"]);
    user.until("the ring", |user| logged(user, &rang)).await;
    user.keys("iHello<enter>");
    user.see("The host asked for a pause").await;
    assert_eq!((user.proxy.seen(DELTA).len(), user.proxy.seen("POST").len()), (calls, 0));

    let [me, ..] = room(json!({})).await;
    let proxy = Proxy::before(&me.origin).await;
    proxy.once(STREAM, pause());
    let seat = seat_of(&me, &proxy.origin);
    let mut user = User::start(seat, proxy, Default::default());
    user.until("the refusal of the stream", |user| logged(user, "stream lost")).await;
    user.keys("iHello<enter>");
    user.see("The host asked for a pause").await;
}

#[tokio::test]
async fn reading_resumes_when_the_pause_is_over() {
    let (mut user, dev) = watching([]).await;
    user.proxy.once(DELTA, Fault::Answer("503 Busy\r\nretry-after: 1".into(), String::new()));
    hears_everything(&mut user, &dev).await;
    assert!(logged(&user, "HTTP 503"));
}
