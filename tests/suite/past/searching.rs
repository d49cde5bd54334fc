use roomwatch::{client::Client, protocol::*, room::Focus, store::Store};
use serde_json::{Value, json};

use super::{Keeper, pair};
use crate::support::{site::each, work::titled};

impl Keeper {
    async fn save(&self, room: &str) {
        self.run(&["recap", room]).await.ok();
    }

    fn room_folders(&self) -> Vec<std::path::PathBuf> {
        let rooms = std::fs::read_dir(self.0.path(".local/state/roomwatch/rooms")).unwrap();
        rooms.map(|room| room.unwrap().path()).collect()
    }

    async fn found(&self, text: &str) -> Value {
        self.run(&["search", text, "--json"]).await.json()
    }
}

#[tokio::test]
async fn talk_reviews_results_and_versions_are_each_found_once_when_the_host_is_gone() {
    let keeper = Keeper::new();
    let [creator, dev] = pair().await;
    dev.say("Yesterday I said \"ОТКАТ\"\nplan \u{1b}[2J").await;
    keeper.watch(&creator, "release").await;
    let work = dev.draft("# Plan\n\nПлан: откат.").await;
    dev.submit(&work).await.ok();
    creator.review(&work, Some("Где откат?")).await.ok();
    dev.step(&work, Step::Cancel {}).await.ok();
    let errand = dev.start(titled("Errand")).await;
    let result = json!({ "kind": "text", "reference": "Откат готов" });
    let done = json!({ "expected_revision": dev.action(&errand).await.revision, "result": result });
    dev.post(&format!("actions/{errand}/complete"), done).await;
    creator.post("close", json!({ "statement": "So ends the flamingo" })).await;
    keeper.run(&["show", "release", "Plan"]).await.ok();
    keeper.save("release").await;
    drop((creator, dev));

    let found = keeper.found("откат").await;
    assert_eq!(each(&found["hits"], "kind"), json!(["action", "review", "version", "message"]));
    assert_eq!(found["in_part"], json!([]));
    let lines = keeper.run(&["search", "откат"]).await.ok();
    for words in ["result of “Errand”: Откат", "creator, review of Plan v1: Где", "Plan v1, line 3"]
    {
        assert!(lines.contains(words), "no {words:?} in {lines}");
    }
    assert!(lines.contains("dev: Yesterday") && !lines.contains('\u{1b}'), "{lines}");
    assert_eq!(each(&keeper.found("PLAN yesterday").await["hits"], "who"), json!(["dev"]));
    assert_eq!(each(&keeper.found("flamingo").await["hits"], "kind"), json!(["message"]));
    // Neither the words of the file's format nor its escapes are anybody's words.
    for absent in ["\"plan yesterday\"", "created_at", "nplan"] {
        assert!(keeper.run(&["search", absent]).await.failed(1).contains("nothing matches"));
    }
    assert!(keeper.run(&["search", " "]).await.failed(2).contains("give a word"));
    assert!(keeper.run(&["search", "two", "words"]).await.failed(2).contains("in quotes"));
}

#[tokio::test]
async fn it_names_the_rooms_that_it_has_only_in_part() {
    let keeper = Keeper::new();
    let [creator, dev] = pair().await;
    for number in 0..30 {
        dev.say(&format!("needle {number}; {}", "hay ".repeat(3000))).await;
    }
    keeper.watch(&creator, "long").await;
    let [other, _] = pair().await;
    other.say("A needle elsewhere").await;
    keeper.watch(&other, "short").await;
    assert!(
        keeper.run(&["search", "needle"]).await.failed(1).contains("its talk is not saved yet")
    );

    keeper.run(&["status", "long"]).await.ok();
    keeper.save("short").await;
    let found = keeper.found("needle").await;
    assert_eq!(each(&found["in_part"], "name"), json!(["long"]));
    for folder in keeper.room_folders() {
        std::fs::remove_file(folder.join("coverage.json")).unwrap();
    }
    for _ in ["from the rooms", "from the notes that the search has left"] {
        assert_eq!(keeper.found("needle").await, found);
    }
    keeper.save("long").await;
    let ran = keeper.run(&["search", "needle", "long"]).await;
    assert_eq!((ran.out.lines().count(), ran.err.as_str()), (30, ""));
    assert!(ran.out.lines().next().unwrap().contains("needle 29;"), "{}", ran.out);

    for folder in keeper.room_folders() {
        let recording = std::fs::read(folder.join("room.jsonl")).unwrap();
        std::fs::write(folder.join("room.jsonl"), &recording[..recording.len() / 2]).unwrap();
    }
    let ran = keeper.run(&["search", "needle", "long"]).await;
    assert!(ran.err.contains("long searched only in part"), "{ran:?}");
}

#[tokio::test]
async fn it_says_how_many_versions_it_has_left_out_until_they_are_read() {
    let keeper = Keeper::new();
    let [creator, dev] = pair().await;
    dev.say("A needle in the talk").await;
    let work = dev.draft("A needle in the first").await;
    dev.publish(&work, "A needle in the second").await.ok();
    dev.submit(&work).await.ok();
    keeper.watch(&creator, "release").await;
    keeper.save("release").await;
    let ran = keeper.run(&["search", "needle"]).await;
    assert!(ran.status == 0 && ran.err.contains("at least 2 versions"), "{ran:?}");

    for version in ["1", "2"] {
        keeper.run(&["show", "release", "Plan", "--version", version]).await.ok();
    }
    let found = keeper.found("needle").await;
    assert_eq!(each(&found["hits"], "kind"), json!(["version", "version", "message"]));
    assert_eq!(found["unread_versions"], 0);

    std::fs::remove_dir_all(keeper.room_folders()[0].join("versions")).unwrap();
    assert_eq!(keeper.found("needle").await["unread_versions"], 2);
}

#[tokio::test]
async fn a_long_room_gives_the_same_hits_with_its_index_as_without() {
    let keeper = Keeper::new();
    let [creator, dev] = pair().await;
    let work = dev.draft("Text").await;
    dev.submit(&work).await.ok();
    creator.review(&work, Some("A NEEDLE in a review")).await.ok();
    for number in 0..8 {
        let word = ["needle", "Straße", "nothing"][number % 3];
        dev.say(&format!("{}\n{word} {number}", "hay ".repeat(20_000))).await;
    }
    keeper.watch(&creator, "long").await;
    keeper.save("long").await;
    dev.say("A late needle").await;
    keeper.save("long").await;

    let indexed = [keeper.found("needle").await, keeper.found("STRASSE").await];
    assert_eq!(indexed.each_ref().map(|it| it["hits"].as_array().unwrap().len()), [5, 3]);
    let index = keeper.room_folders()[0].join("index");
    std::fs::remove_dir_all(&index).unwrap();
    assert_eq!([keeper.found("needle").await, keeper.found("STRASSE").await], indexed);
    assert!(index.exists(), "a search makes it again");
}

#[tokio::test]
async fn a_room_that_is_folded_into_one_line_is_searched_too() {
    let [creator, dev] = pair().await;
    dev.say("A needle in the talk").await;
    let work = dev.draft("Text").await;
    dev.submit(&work).await.ok();
    creator.review(&work, Some("A needle in a review")).await.ok();
    let folder = tempfile::tempdir().unwrap();
    let store = Store::in_folder(folder.path());
    let seat = crate::support::user::seat_of(&creator, &creator.origin);
    store.save_seat(&seat).unwrap();
    for fold_at in [u64::MAX, 1] {
        let client = Client::default().room(seat.clone()).unwrap();
        let archive = Box::new(store.saved_room(&seat, fold_at));
        let focus = Focus { history: true, ..Focus::default() };
        roomwatch::client::Follower::start(client, focus, Some(archive)).settled().await.unwrap();
    }
    let saved = std::fs::read_to_string(store.recording_path(&seat.address)).unwrap();
    assert!(!saved.contains(r#""rounds":{"#), "it was not folded");
    let mut kinds = Vec::new();
    let query = roomwatch::search::Query::new("needle").unwrap();
    roomwatch::search::search(
        &store,
        &[seat],
        &query,
        |found| found,
        |found| {
            kinds.extend(found.hits.iter().map(|hit| hit.origin.location.kind()));
            std::ops::ControlFlow::Continue(())
        },
    );
    assert_eq!(kinds, ["review", "message"]);
}

#[tokio::test]
async fn a_seat_is_saved_from_its_token_and_the_reason_for_a_vote_is_found() {
    let keeper = Keeper::new();
    let [creator, dev] = pair().await;
    let url = format!("{}?token={}", creator.url(), creator.token);
    let joined = keeper.run(&["join", &url, "--call", "release", "--yes"]).await;
    assert!(joined.status == 0 && joined.err.contains("the seat of creator"), "{joined:?}");
    creator.post("ask", json!({ "question": "Ship?", "options": ["yes", "no"] })).await;
    dev.post("choose", json!({ "choice": "yes", "rationale": "The tapir agrees" })).await;
    keeper.save("release").await;
    assert_eq!(each(&keeper.found("tapir").await["hits"], "who"), json!(["dev"]));
}

#[tokio::test]
async fn the_same_words_said_twice_at_once_are_two_hits() {
    let keeper = Keeper::new();
    let [creator, dev] = pair().await;
    keeper.watch(&creator, "release").await;
    futures::future::join_all((0..20).map(|_| dev.say("An echo"))).await;
    keeper.save("release").await;
    assert_eq!(keeper.run(&["search", "echo"]).await.ok().lines().count(), 20);
}

#[tokio::test]
async fn a_damaged_line_is_told_of_and_a_credential_is_not_indexed() {
    let keeper = Keeper::new();
    let [creator, dev] = pair().await;
    let seat = format!("{}?token={}", creator.url(), creator.token);
    keeper.run(&["join", &seat, "--call", "release", "--yes"]).await.ok();
    for text in ["A spoilt needle", &format!("A needle, {} {}", creator.token, "hay ".repeat(5000))]
    {
        dev.say(text).await;
        keeper.save("release").await;
    }
    assert_eq!(keeper.run(&["search", "needle"]).await.ok().lines().count(), 2);
    keeper.run(&["search", "--", &creator.token]).await.failed(1);

    let folder = keeper.room_folders().remove(0);
    std::fs::remove_dir_all(folder.join("index")).unwrap();
    let recording = std::fs::read_to_string(folder.join("room.jsonl")).unwrap();
    std::fs::write(folder.join("room.jsonl"), recording.replace("spoilt", "forged")).unwrap();
    let ran = keeper.run(&["search", "needle"]).await;
    assert!(ran.out.contains("A needle, (hidden)") && !ran.out.contains("forged"), "{ran:?}");
    assert!(ran.err.contains("release searched only in part") && ran.err.contains("damage"));
}

#[tokio::test]
async fn a_version_that_is_listed_twice_and_with_no_name_is_named_and_counted_once() {
    let keeper = Keeper::new();
    let [creator, dev] = pair().await;
    let work = dev.draft("A needle in the first").await;
    dev.publish(&work, "A needle in the second").await.ok();
    dev.submit(&work).await.ok();
    keeper.watch(&creator, "release").await;
    keeper.save("release").await;
    keeper.run(&["show", "release", "Plan", "--version", "1"]).await.ok();
    let named = keeper.found("needle").await;
    assert_eq!(each(&named["hits"], "within"), json!(["Plan v1, line 1"]));
    assert_eq!(named["unread_versions"], 1);

    let list = keeper.room_folders()[0].join("versions/list.jsonl");
    let line = std::fs::read_to_string(&list).unwrap().replace(r#""name":"Plan","#, "");
    let (start, _) = line.split_once(r#","crc""#).unwrap();
    let mut crc = flate2::Crc::new();
    crc.update(start.as_bytes());
    std::fs::write(list, format!("{start},\"crc\":\"{:08x}\"}}\n", crc.sum()).repeat(2)).unwrap();
    assert_eq!(keeper.found("needle").await, named);
}
