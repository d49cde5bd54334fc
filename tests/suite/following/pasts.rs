//! A host that is restored from a backup, and a message whose event was dropped.

use std::path::Path;

use roomwatch::host::{self, Options, Protocol, Running};
use serde_json::Value;

use super::*;

async fn start(data: &Path) -> Running {
    host::start(Options { data: Some(data.into()), ..Options::default() }).await.unwrap()
}

/// One seat on two hosts, whose rooms were the same up to the message "Kept".
pub struct Fork {
    pub before: Caller,
    pub after: Caller,
    hosts: Vec<Running>,
    _data: [tempfile::TempDir; 2],
}

impl Fork {
    pub async fn with(lost: &[&str], new: &[&str]) -> Self {
        let data = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let first = start(data[0].path()).await;
        let site = Caller::of(&first.origin(), Protocol::Coordination);
        let me = site.create(json!({ "about": "A test" })).await;
        me.say("Kept").await;
        first.stop().await;
        for file in std::fs::read_dir(data[0].path()).unwrap().flatten() {
            let is_database = file.file_name().to_string_lossy().contains("sqlite");
            if is_database || file.path().extension().is_some_and(|it| it == "db") {
                std::fs::copy(file.path(), data[1].path().join(file.file_name())).unwrap();
            }
        }
        let mut hosts = Vec::new();
        let mut seats = Vec::new();
        for (data, messages) in data.iter().zip([lost, new]) {
            let host = start(data.path()).await;
            let mut seat = me.clone();
            seat.origin = host.origin();
            for message in messages {
                seat.say(message).await;
            }
            hosts.push(host);
            seats.push(seat);
        }
        Self { after: seats.remove(1), before: seats.remove(0), hosts, _data: data }
    }

    pub async fn restore(&mut self, proxy: &Proxy) {
        proxy.move_to(&self.after.origin);
        self.hosts.remove(0).stop().await;
    }
}

#[tokio::test]
async fn a_changed_past_is_noticed_however_far_the_host_has_gone_on() {
    let pasts: [&[&str]; 4] = [&[], &["A"], &["A", "B"], &["A", "Lost too", "C"]];
    let cases = pasts.into_iter().flat_map(|new| [(new, on_screen()), (new, Focus::default())]);
    futures::future::join_all(cases.map(async |(new, focus)| {
        let mut fork = Fork::with(&["Lost", "Lost again"], new).await;
        let proxy = Proxy::before(&fork.before.origin).await;
        proxy.hide_extensions();
        let follower = follow(&fork.before, &proxy, focus);
        once(&follower, |room| room.link.streaming).await;
        fork.restore(&proxy).await;
        let room = once(&follower, |room| room.history.rewrite.is_some()).await;
        assert_eq!(said(&room), [&["Kept"], new].concat());
        assert_eq!(room.history.rewrite.unwrap().lost, Some(2));
    }))
    .await;
}

#[tokio::test]
async fn no_post_passes_a_past_that_changed_since_the_last_read() {
    let mut fork = Fork::with(&["Ship it"], &["Do not ship"]).await;
    let proxy = Proxy::before(&fork.before.origin).await;
    proxy.always(STREAM, Fault::refusal(404, "route.not_found"));
    let follower = follow(&fork.before, &proxy, on_screen());
    let seen = once(&follower, |_| true).await;
    tokio::time::sleep(std::time::Duration::from_millis(1100)).await;
    fork.restore(&proxy).await;
    let why = post(&follower, &seen.fence).await.into_result().unwrap_err();
    assert!(why.to_string().contains("past has changed"), "{why}");
    assert!(proxy.writes().is_empty());
}

#[tokio::test]
async fn no_post_passes_a_dropped_message_while_the_count_is_under_way() {
    let [me, dev, _] = room(json!({})).await;
    let proxy = Proxy::before(&me.origin).await;
    proxy.hide_extensions();
    let follower = follow(&me, &proxy, on_screen());
    once(&follower, |room| room.link.streaming).await;
    let without_it = |read: &mut Value| {
        read["new"].as_array_mut().unwrap().retain(|entry| entry["said"] != "Stop!");
    };
    proxy.always(DELTA, Fault::rewrite(without_it));
    proxy.always("GET /events?", Fault::ok(json!({ "events": [] })));
    let repair = proxy.hold("GET include=full");
    for message in ["Stop!", "Unrelated"] {
        dev.say(message).await;
    }
    let seen = once(&follower, |room| said(room) == ["Unrelated"]).await;
    let why = post(&follower, &seen.fence).await.into_result().unwrap_err();
    assert!(why.to_string().contains("had not been shown"), "{why}");
    assert!(proxy.writes().is_empty());

    repair.send_replace(true);
    let mended = once(&follower, |room| said(room) == ["Stop!", "Unrelated"]).await;
    assert_eq!(mended.fence.revision, seen.fence.revision);
    post(&follower, &seen.fence).await.into_result().unwrap_err();
    post(&follower, &mended.fence).await.into_result().unwrap();
}
