use std::{fs, os::unix::fs::PermissionsExt, path::Path, sync::Arc};

use roomwatch::{
    protocol::{Ordinal, Pick},
    room::{Room, stalls},
    store::read_recording,
};

use super::*;

async fn recorded(tape: &Path, ready: impl Fn(&Room) -> bool) -> Arc<Room> {
    eventually(|| Some(read_recording(tape).ok()?.room_at(usize::MAX)).filter(|room| ready(room)))
        .await
}

fn versions(room: &Room) -> usize {
    let held = |number: &u64| {
        room.artifacts.values().any(|it| it.content(&Pick::Number(Ordinal(*number))).is_some())
    };
    (1..).take_while(held).count()
}

#[tokio::test]
async fn a_recording_replays_the_room_and_its_stalls_and_a_second_run_goes_on_with_it() {
    let ([creator, dev, ci], plan) = in_review(json!({})).await;
    dev.say("before the recording").await;
    let home = Home::new();
    let tape = home.path("tape.jsonl");
    let recording = home.start(&ci, &["record", "tape.jsonl"]).await;
    recorded(&tape, |room| versions(room) == 2 && room.history.is_whole()).await;
    creator.pass(11 * 60);
    dev.say(&format!("your token is {}", ci.token)).await;
    recorded(&tape, |room| room.history.message_count() == 2).await;
    assert_eq!(recording.stop().await, 0);

    creator.review(&plan, Some("Mind the keys")).await.ok();
    dev.publish(&plan, "third").await.ok();
    dev.publish(&plan, "fourth").await.ok();
    let recording = home.start(&ci, &["record", "tape.jsonl"]).await;
    let last = recorded(&tape, |room| versions(room) == 4).await;
    assert_eq!(recording.stop().await, 0);

    let replay = read_recording(&tape).unwrap();
    let stalled = |step| {
        !stalls::examine(&replay.room_at(step), replay.time_at(step), &Default::default())
            .groups
            .is_empty()
    };
    let mut stalled: Vec<_> = (0..replay.len()).map(stalled).collect();
    stalled.dedup();
    assert_eq!(stalled, [false, true, false]);
    assert!(last.journal.observed.len() >= 2 && !replay.cut_off);

    let text = fs::read_to_string(&tape).unwrap();
    assert_eq!(
        (text.matches("\"backfill\"").count(), text.matches("Revert the tag.").count()),
        (1, 1)
    );
    assert!(!text.contains(&ci.token));
    assert_eq!(fs::metadata(&tape).unwrap().permissions().mode() & 0o777, 0o600);
}

#[tokio::test]
async fn it_holds_no_observation_and_ends_with_the_room() {
    let [creator, ..] = room(json!({ "conversation_policy": "speaking_turns" })).await;
    queue(&creator).await;
    let home = Home::new();
    let read = creator.get("").await;
    let recording = home.start(&creator, &["record", "tape"]).await;
    recorded(&home.path("tape"), |room| room.my_grant().is_some()).await;
    creator.post("close", json!({})).await;
    assert_eq!(recording.end().await, 0);
    assert!(read_recording(&home.path("tape")).unwrap().room_at(usize::MAX).concluded);
    let observation = read["speaking_turn"]["observation"].as_str().unwrap();
    assert!(!fs::read_to_string(home.path("tape")).unwrap().contains(observation));
}

#[tokio::test]
async fn a_file_that_is_not_a_recording_is_left_as_it_is() {
    let [creator, ..] = room(json!({})).await;
    let home = Home::new();
    fs::write(home.path("notes"), "mine").unwrap();
    assert!(
        home.run(&creator, &["record", "notes"])
            .await
            .failed(2)
            .contains("not a roomwatch recording")
    );
    assert_eq!(fs::read_to_string(home.path("notes")).unwrap(), "mine");
}

#[tokio::test]
async fn a_second_run_reads_every_page_of_a_room_that_concluded_meanwhile() {
    let [creator, ..] = room(json!({})).await;
    let home = Home::new();
    let recording = home.start(&creator, &["record", "tape"]).await;
    recorded(&home.path("tape"), |room| room.history.is_whole()).await;
    assert_eq!(recording.stop().await, 0);
    for _ in 0..40 {
        creator.say(&"a".repeat(100_000)).await;
    }
    creator.post("close", json!({})).await;
    home.run(&creator, &["record", "tape"]).await.ok();
    let last = read_recording(&home.path("tape")).unwrap().room_at(usize::MAX);
    assert_eq!((last.history.message_count(), last.concluded), (40, true));
}
