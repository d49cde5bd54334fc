//! Rooms that are large, and how little is read of them.

use roomwatch::protocol::*;

use super::*;
use crate::support::work::titled;

#[tokio::test]
async fn work_beyond_the_hosts_list_is_found_and_then_read_only_when_it_changes() {
    let [me, dev, _] = room(json!({})).await;
    for number in 0..110 {
        dev.post("actions", json!({ "title": format!("Task {number}"), "start": true })).await;
    }
    let plan = dev.draft("# Plan").await;
    dev.submit(&plan).await.ok();
    let proxy = Proxy::before(&me.origin).await;
    let by_id = proxy.hold("GET /actions/");
    let follower = follow(&me, &proxy, Focus::default());
    let partial = eventually(|| {
        Some(follower.current()).filter(|it| it.history.is_whole() && it.is_loaded())
    })
    .await;
    assert!(partial.partial_view(me.now()).unwrap().contains("100 open actions at most"));

    by_id.send_replace(true);
    let whole = once(&follower, |room| room.link.streaming).await;
    assert_eq!((whole.partial_view(me.now()), whole.open_actions().count()), (None, 111));
    assert_eq!(whole.duties(me.now()).len(), 1);

    let reads = proxy.seen("GET /actions/").len();
    dev.say("News").await;
    once(&follower, |room| said(room) == ["News"]).await;
    assert_eq!(proxy.seen("GET /actions/").len(), reads);
    me.review(&plan, None).await.ok();
    once(&follower, |room| room.duties(me.now()).is_empty()).await;
}

#[tokio::test]
async fn a_host_that_names_no_action_never_gives_a_whole_view_of_a_full_list() {
    let [me, dev, _] = room(json!({})).await;
    for _ in 0..101 {
        dev.post("actions", json!({ "title": "Task", "start": true })).await;
    }
    let proxy = Proxy::before(&me.origin).await;
    let nameless = |read: &mut serde_json::Value| {
        for entry in read["new"].as_array_mut().unwrap() {
            entry.as_object_mut().unwrap().remove("action_id");
        }
    };
    proxy.always(DELTA, Fault::rewrite(nameless));
    let room = once(&follow(&me, &proxy, Focus::default()), |_| true).await;
    assert!(room.partial_view(me.now()).is_some());
}

#[tokio::test]
async fn news_costs_what_is_new_and_not_what_the_room_holds() {
    let [me, dev, ci] = room(json!({ "early_close": true, "settle_window": 0 })).await;
    for number in 0..40 {
        dev.say(&format!("{number} {}", "word ".repeat(2_000))).await;
    }
    let plan = dev.draft("# Plan").await;
    dev.submit(&plan).await.ok();
    dev.start(titled("Other")).await;
    let decide = async || {
        dev.ask(&["a", "b"]).await;
        for voter in [&me, &dev, &ci] {
            voter.try_call("POST choose", json!({ "choice": "a" })).await.unwrap();
        }
    };
    for _ in 0..5 {
        decide().await;
    }
    let proxy = Proxy::before(&me.origin).await;
    let focus = Focus { action: Some(plan), receipts: true, writing: true, ..on_screen() };
    let follower = follow(&me, &proxy, focus);
    once(&follower, |room| room.link.streaming && room.verdict.is_some()).await;
    // The talk, and its last twenty messages for the first frame.
    assert!(proxy.take_bytes() < 700_000);

    dev.say("Short").await;
    me.join("ux").await;
    once(&follower, |room| room.people.members.len() == 4).await;
    assert!(proxy.take_bytes() < 50_000);
    assert_eq!(proxy.seen("GET reviews=1").len(), 1);

    dev.ask(&["a", "b"]).await;
    me.caught_up().await.post("decisions/6/cancel", json!({ "reason": "No need" })).await;
    let checked = |room: &Room| matches!(room.verdict.as_deref(), Some(receipt::Verdict::Open(it)) if it.decisions == 6);
    once(&follower, checked).await;
    for list in ["GET /decisions", "GET /outcome"] {
        assert!(proxy.seen(list)[1..].iter().all(|it| it.line.ends_with(['6', '7'])), "{list}");
    }
}

#[tokio::test]
async fn a_ballot_does_not_wait_for_the_end_of_the_full_read() {
    let [me, dev, _] = room(json!({})).await;
    dev.ask(&["a", "b"]).await;
    let proxy = Proxy::before(&me.origin).await;
    proxy.hide_extensions();
    let endless = format!(
        r#"HTTP/1.1 200 OK{0}{0}{{"config":{{"mechanism":"plurality"}},"discussion":["{1}"#,
        "\r\n",
        "x".repeat(100_000)
    );
    proxy.always("GET include=full", Fault::Stall(endless));
    let follower = follow(&me, &proxy, on_screen());
    let config = eventually(|| follower.current().config.clone()).await;
    assert_eq!(config.mechanism, Some(Mechanism::Plurality));
}

#[tokio::test]
async fn results_are_sent_again_only_when_they_change() {
    let [me, dev, ci] = room(json!({})).await;
    let proxy = Proxy::before(&me.origin).await;
    let sent = std::sync::Arc::new(std::sync::atomic::AtomicBool::new(false));
    let noted = sent.clone();
    let note = move |read: &mut serde_json::Value| {
        let has_results = read.get("authoritative_results").is_some();
        noted.store(has_results, std::sync::atomic::Ordering::SeqCst);
    };
    proxy.always(DELTA, Fault::rewrite(note));
    let follower = follow(&me, &proxy, on_screen());
    once(&follower, |room| room.link.streaming).await;
    for count in 1..=2 {
        let plan = dev.draft("# Plan").await;
        dev.submit(&plan).await.ok();
        me.review(&plan, None).await.ok();
        ci.review(&plan, None).await.ok();
        once(&follower, |room| room.results.len() == count).await;
        dev.say("News").await;
        let room = once(&follower, |room| said(room).len() == count).await;
        assert!(room.results.len() == count && !sent.load(std::sync::atomic::Ordering::SeqCst));
    }
}
