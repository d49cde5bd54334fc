//! Faults of the event stream, and a host that restarts.

use std::time::Duration;

use roomwatch::{
    client::Timeouts,
    host::{self, Options, Protocol},
    store::Recalled,
};
use serde_json::json;

use super::*;
use crate::support::work::queue;

#[tokio::test]
async fn a_silent_stream_loses_nothing_and_is_replaced() {
    // While someone holds the floor, the timer that finds the silence is at its quickest.
    let [me, dev, ci] = room(json!({ "conversation_policy": "speaking_turns" })).await;
    queue(&dev).await;
    queue(&ci).await;
    let proxy = Proxy::before(&me.origin).await;
    proxy.once(STREAM, Fault::stream(""));
    let mut user = User::behind(proxy, &me).await;
    user.see(LIVE).await;
    dev.caught_up().await.say("Unrung").await;
    user.until("a second stream", |user| user.proxy.seen(STREAM).len() > 1).await;
    assert!(logged(&user, "it said nothing after event"));
    assert_eq!(messages(&user), ["Unrung"]);
}

#[tokio::test]
async fn a_stream_that_never_answers_is_not_live_and_is_tried_again() {
    let [me, ..] = room(json!({})).await;
    let proxy = Proxy::before(&me.origin).await;
    proxy.always(STREAM, Fault::silence());
    let mut user = User::start(seat_of(&me, &proxy.origin), proxy, Recalled::default());
    user.client.set_timeouts(Timeouts { read: Duration::from_secs(1), ..Timeouts::default() });
    user.until("a stream", |user| !user.proxy.seen(STREAM).is_empty()).await;
    user.see("◐ polling").await;
    user.proxy.heal();
    user.see(LIVE).await;
}

#[tokio::test]
async fn a_stream_cut_in_mid_event_loses_nothing() {
    let (mut user, dev) = watching([(STREAM, Fault::Cut)]).await;
    user.see(LIVE).await;
    hears_everything(&mut user, &dev).await;
    user.until("a second stream", |user| user.proxy.seen(STREAM).len() > 1).await;
    user.see(LIVE).await;
    assert_eq!(messages(&user).len(), 3);
}

#[tokio::test]
async fn a_byte_at_a_time_with_crlf_is_read_as_it_was_sent() {
    let (mut user, dev) = watching([(STREAM, Fault::Trickle)]).await;
    user.see(LIVE).await;
    user.proxy.once(DELTA, Fault::Trickle);
    dev.join("代理人").await;
    user.until("the event", |user| {
        let calls = user.client.log.calls();
        calls.iter().any(|it| {
            it.what.starts_with("event") && format!("{:?}", it.received).contains("代理人")
        })
    })
    .await;
    hears_everything(&mut user, &dev).await;
    assert!(!logged(&user, "stream lost"));
}

#[tokio::test]
async fn an_event_over_the_limit_is_refused_by_name() {
    let huge = Fault::stream(&format!("data: {}", "x".repeat(3 << 20)));
    let (mut user, dev) = watching([(STREAM, huge)]).await;
    user.until("the refusal", |user| logged(user, "over the limit of 2 MiB")).await;
    hears_everything(&mut user, &dev).await;
}

#[tokio::test]
async fn an_open_stream_is_not_live_while_reads_fail() {
    let (mut user, dev) = watching([]).await;
    user.see(LIVE).await;
    user.proxy.always(DELTA, Fault::refusal(500, "internal"));
    dev.say("Unread").await;
    user.see("▲ stale since").await;
    assert!(!user.screen.contains(LIVE));
    user.proxy.heal();
    hears_everything_after(&mut user, &dev, "Unread").await;
}

async fn hears_everything_after(user: &mut User, from: &Caller, earlier: &str) {
    user.see(LIVE).await;
    assert_eq!(messages(user), [earlier]);
    hears_everything(user, from).await;
}

#[tokio::test]
async fn a_restart_is_stale_while_it_lasts_and_loses_nothing() {
    let data = tempfile::tempdir().unwrap();
    let options = Options { data: Some(data.path().into()), ..Options::default() };
    let first = host::start(options.clone()).await.unwrap();
    let mut me = Caller::of(&first.origin(), Protocol::Coordination)
        .create(json!({ "about": "A test" }))
        .await;
    me.say("Before").await;
    let mut user = User::at(&me).await;
    user.see(LIVE).await;
    user.proxy.always("GET", Fault::DropBefore);
    first.stop().await;
    user.see("Not live").await;

    let second = host::start(options).await.unwrap();
    me.origin = second.origin();
    user.proxy.move_to(&me.origin);
    user.proxy.heal();
    hears_everything_after(&mut user, &me, "Before").await;
}

#[tokio::test]
async fn a_room_off_screen_hears_at_once() {
    let [me, dev, _] = room(json!({})).await;
    let proxy = Proxy::before(&me.origin).await;
    let follower = follow(&me, &proxy, Focus::default());
    once(&follower, |room| room.link.streaming).await;
    let plan = dev.draft("# Plan").await;
    dev.submit(&plan).await.ok();
    // Its timer is slower than the patience of a test.
    once(&follower, |room| !room.duties(dev.now()).is_empty()).await;
}

#[tokio::test]
async fn a_transfer_that_is_moving_is_not_timed_out() {
    let [me, dev, _] = room(json!({})).await;
    dev.say("Slowly").await;
    let proxy = Proxy::before(&me.origin).await;
    let client = Client::default();
    proxy.always("GET /api/", Fault::Slow(20, Duration::from_millis(150)));
    client.set_timeouts(Timeouts { read: Duration::from_secs(2), ..Timeouts::default() });
    let read = client.room(seat_of(&me, &proxy.origin)).unwrap().snapshot().await;
    assert_eq!(read.unwrap().discussion.len(), 1);
}

#[tokio::test]
async fn a_token_that_is_turned_away_is_left_alone_until_the_user_comes_back() {
    let [me, dev, _] = room(json!({})).await;
    let proxy = Proxy::before(&me.origin).await;
    let follower = follow(&me, &proxy, on_screen());
    once(&follower, |room| room.link.streaming).await;
    proxy.always("GET /api/", Fault::refusal(401, "auth.invalid_token"));
    dev.say("Unheard").await;
    eventually(|| follower.current().link.trouble.clone()).await;
    let asked = proxy.seen("GET").len();
    tokio::time::sleep(Duration::from_millis(2500)).await;
    assert_eq!(proxy.seen("GET").len(), asked);

    proxy.heal();
    [Focus::default(), on_screen()].into_iter().for_each(|focus| follower.focus(focus));
    once(&follower, |room| said(room) == ["Unheard"]).await;
}

#[tokio::test]
async fn one_rooms_unanswered_read_speaks_for_the_hosts_other_rooms() {
    let [me, ..] = room(json!({})).await;
    let other = me.create(json!({ "about": "Another" })).await;
    let proxy = Proxy::before(&me.origin).await;
    let client = Client::default();
    let seat = |caller| client.room(seat_of(caller, &proxy.origin)).unwrap();
    let follower = Follower::start(seat(&other), Focus::default(), None);
    once(&follower, |room| room.link.streaming).await;
    let host = proxy.hold("GET");
    let unanswered = seat(&me);
    let stale = eventually(|| follower.current().link.trouble.clone());
    tokio::select! {
        why = stale => assert!(why.contains("is not answering"), "{why}"),
        _ = unanswered.snapshot() => panic!("the read ended first"),
    }
    host.send_replace(true);
    once(&follower, |room| room.partial_view(me.now()).is_none()).await;
}
