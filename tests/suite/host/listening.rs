//! Paging, the event stream, and what ends a long poll.

use std::time::Duration;

use roomwatch::protocol::*;
use serde_json::{Value, json};

use crate::support::{
    site::{Caller, each, room, text},
    work::queue,
    work::titled,
};

/// The answer to a long poll during which `meanwhile` happens.
pub async fn woken<T>(caller: &Caller, query: &str, meanwhile: impl Future<Output = T>) -> Value {
    let path = format!("next-action?wait=20&{query}");
    let later = async {
        // A poll cannot say that it has begun, so this gives it a head start.
        tokio::time::sleep(Duration::from_millis(150)).await;
        meanwhile.await
    };
    tokio::join!(caller.get(&path), later).0
}

/// Reads a stream up to the first event of a type, and gives every event so far.
async fn events_until(stream: &mut reqwest::Response, last: &str) -> Vec<Event> {
    let mut frames = String::new();
    while !(frames.contains(&format!("event: {last}\n")) && frames.ends_with("\n\n")) {
        frames +=
            std::str::from_utf8(&stream.chunk().await.unwrap().expect("more events")).unwrap();
    }
    let data = frames.lines().filter_map(|line| line.strip_prefix("data: "));
    data.map(|json| serde_json::from_str(json).unwrap()).collect()
}

#[tokio::test]
async fn pages_deliver_every_message_once_and_only_the_last_carries_an_observation() {
    let [creator, dev, _] = room(json!({})).await;
    for number in 0..8 {
        dev.say(&format!("{number}{}", "x".repeat(99_999))).await;
    }
    creator
        .call("PATCH settings", json!({ "settings": { "conversation_policy": "speaking_turns" } }))
        .await
        .ok();
    queue(&dev).await;
    let mut since = Some(Seq(0));
    let mut pages = 0;
    let mut firsts = String::new();
    while let Some(cursor) = since {
        let read: RoomRead = dev.read(&format!("?since={cursor}")).await;
        firsts.extend(read.new.iter().filter_map(|entry| entry.said.as_ref()?.chars().next()));
        (since, pages) = (read.next_since(cursor), pages + 1);
        assert_eq!(read.speaking_turn.unwrap().observation.is_some(), since.is_none());
    }
    assert_eq!((firsts.as_str(), pages), ("01234567", 2));
    let content = &dev.get("").await["page"]["content"];
    assert_eq!(
        (&content["discussion_total"], &content["discussion_complete"]),
        (&json!(8), &json!(false))
    );
}

#[tokio::test]
async fn the_stream_backfills_resumes_and_rings_for_a_deadline() {
    let [_, dev, ci] = room(json!({ "conversation_policy": "speaking_turns" })).await;
    let mut stream = ci.request("GET events/stream?since_seq=1").send().await.unwrap();
    queue(&dev).await;
    let events = events_until(&mut stream, "turn.granted").await;
    assert_eq!(events.iter().map(|event| event.seq.0).collect::<Vec<_>>(), [2, 3, 4, 5]);

    let resumed = ci.with("last-event-id", &events[2].id);
    let mut stream = resumed.request("GET events/stream").send().await.unwrap();
    assert_eq!(events_until(&mut stream, "turn.granted").await, events[3..]);
    dev.pass(301);
    assert_eq!(events_until(&mut stream, "turn.expired").await.len(), 1);
}

#[tokio::test]
async fn a_reader_who_never_reads_holds_up_nobody_and_loses_nothing() {
    let [creator, dev, _] = room(json!({})).await;
    let mut unread = dev.request("GET events/stream").send().await.unwrap();
    let options = ["a", "b"].map(|letter| letter.repeat(400_000));
    for number in 1..=12 {
        creator.ask(&[&options[0], &options[1]]).await;
        creator
            .post(&format!("decisions/{number}/cancel"), json!({ "reason": "Only a load" }))
            .await;
    }
    creator
        .with("x-confirm-delete", "other")
        .call("DELETE", Value::Null)
        .await
        .refused(400, "input.invalid");
    creator.post("close", json!({})).await;
    let mut bytes = Vec::new();
    while !bytes[bytes.len().saturating_sub(2000)..].windows(14).any(|it| it == b"room.concluded") {
        bytes.extend(unread.chunk().await.unwrap().unwrap());
    }
    assert_eq!(String::from_utf8(bytes).unwrap().matches("event: decision.opened").count(), 12);
    creator.with("x-confirm-delete", creator.slug()).call("DELETE", Value::Null).await.ok();
    while unread.chunk().await.unwrap().is_some() {}
}

#[tokio::test]
async fn decisions_wake_their_voters_their_watchers_and_their_asker() {
    let [creator, dev, ci] = room(json!({ "creator_votes": false })).await;
    assert_eq!(dev.get("next-action?wait=0.05").await["status"], "timeout");
    assert_eq!(woken(&dev, "for=my_vote", creator.ask(&["a", "b"])).await["decision"]["seq"], 1);
    dev.choose("a").await;
    let asker = creator.get("next-action?wait=20");
    let (asker, watcher) =
        tokio::join!(asker, woken(&ci, "for=completion", async { dev.pass(3600) }));
    assert_eq!(
        each(&json!([asker["decision"], watcher["decision"]]), "resolved_winner"),
        json!(["a", "a"])
    );
    let closed = woken(&ci, "stop_on_conclusion=1", creator.post("close", json!({}))).await;
    assert_eq!(closed["status"], "concluded");
    ci.stranger().call("GET next-action", Value::Null).await.refused(401, "auth.required");
    ci.call("GET next-action?wait=-1", Value::Null).await.refused(400, "input.invalid");
}

#[tokio::test]
async fn activity_is_what_others_do_and_what_is_owed() {
    let [creator, dev, ci] = room(json!({})).await;
    let wait = "for=activity";
    let own_then_other = async { (dev.say("Mine").await, ci.say("Theirs").await) };
    let event = &woken(&dev, wait, own_then_other).await["event"];
    assert_eq!((text(&event["type"]), text(&event["who"])), ("discussion.posted", "ci"));
    assert_eq!(
        woken(&dev, wait, ci.post("composing", json!({}))).await["signal_change"]["change"],
        "started"
    );
    assert_eq!(
        woken(&dev, wait, async { ci.pass(121) }).await["signal_change"]["change"],
        "stopped"
    );

    let now = async |caller: &Caller| {
        caller.get("next-action?for=activity&wait=0").await["status"].take()
    };
    creator.start(NewAction { assignee_id: Some(ci.id.clone()), ..titled("Work") }).await;
    assert_eq!([now(&ci).await, now(&ci).await], ["action_required", "timeout"]);
    assert_eq!(woken(&dev, wait, async { ci.pass(301) }).await["status"], "action_recovery");
    assert_eq!(now(&dev).await, "timeout");
    let plan = creator.draft("One").await;
    creator.submit(&plan).await.ok();
    assert_eq!([now(&dev).await, now(&dev).await], ["action_required"; 2]);
}

#[tokio::test]
async fn a_queued_request_wakes_when_it_is_granted() {
    let [_, dev, ci] = room(json!({ "conversation_policy": "speaking_turns" })).await;
    queue(&dev).await;
    let query = format!("for=activity&turn_request={}", queue(&ci).await);
    let answer = woken(&ci, &query, async { dev.caught_up().await.say("Done").await }).await;
    assert_eq!(
        (text(&answer["status"]), text(&answer["speaking_turn"]["target"]["status"])),
        ("speaking_turn", "granted")
    );
    assert_eq!(answer["speaking_turn"].get("observation"), None);
}
