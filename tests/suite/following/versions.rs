//! A version is asked for once.

use roomwatch::{
    client::RoomClient,
    protocol::{Artifact, Ordinal, Pick, Sha256},
    store::Store,
};

use super::*;

const VERSION: &str = "GET /artifacts/";

struct Reader {
    proxy: Proxy,
    store: Store,
    me: Caller,
    _home: tempfile::TempDir,
}

impl Reader {
    async fn seated(me: Caller) -> Self {
        let home = tempfile::tempdir().unwrap();
        let proxy = Proxy::before(&me.origin).await;
        let store = Store::in_folder(home.path());
        store.save_seat(&seat_of(&me, &proxy.origin)).unwrap();
        Self { proxy, store, me, _home: home }
    }

    /// As a new run has it.
    fn client(&self) -> RoomClient {
        let store = self.store.clone();
        let client = Client::default().keeping_versions(move |seat| store.version_cache(seat));
        client.room(seat_of(&self.me, &self.proxy.origin)).unwrap()
    }

    /// The texts of the first `count` versions, and how many requests they took.
    async fn read(&self, artifact: &Artifact, count: u64) -> (Vec<String>, usize) {
        let before = self.proxy.seen(VERSION).len();
        let mut versions = self.client().versions(artifact);
        versions.bridge_gaps().await.unwrap();
        let mut texts = Vec::new();
        for number in 1..=count {
            let version = versions.read(&Pick::Number(Ordinal(number))).await.unwrap();
            texts.push(version.content.unwrap().to_string());
        }
        (texts, self.proxy.seen(VERSION).len() - before)
    }
}

#[tokio::test]
async fn a_later_run_asks_only_for_the_new_versions_and_for_a_damaged_one() {
    let [me, dev, _] = room(json!({})).await;
    let reader = Reader::seated(me).await;
    let work = dev.draft("1").await;
    dev.publish(&work, "2").await.ok();
    assert_eq!(reader.read(&dev.artifact_of(&work).await, 2).await.1, 2);
    for text in ["3", "4", "5"] {
        dev.publish(&work, text).await.ok();
    }
    let artifact = dev.artifact_of(&work).await;
    let texts = Vec::from(["1", "2", "3", "4", "5"].map(String::from));
    assert_eq!(reader.read(&artifact, 5).await, (texts.clone(), 3));
    assert_eq!(reader.read(&artifact, 5).await, (texts.clone(), 0));

    let recording = reader.store.recording_path(&reader.client().seat.address);
    let second = recording.with_file_name("versions").join(Sha256::of("2").as_str());
    std::fs::write(second, "Forged").unwrap();
    assert_eq!(reader.read(&artifact, 5).await, (texts.clone(), 1));
    assert_eq!(reader.read(&artifact, 5).await, (texts, 0));
}

#[tokio::test]
async fn a_number_that_the_host_has_given_to_another_version_is_not_taken_from_the_disk() {
    let [me, dev, _] = room(json!({})).await;
    let reader = Reader::seated(me).await;
    let work = dev.draft("First").await;
    dev.publish(&work, "Second").await.ok();
    let artifact = dev.artifact_of(&work).await;
    let lost_past = Fault::rewrite(|read| {
        read["revision"]["id"] = json!("lost");
        read["revision"]["content"] = json!("Lost");
        read["revision"]["sha256"] = json!(Sha256::of("Lost"));
    });
    reader.proxy.once("GET version=2", lost_past);
    assert_eq!(reader.read(&artifact, 2).await.0, ["First", "Lost"]);
    assert_eq!(reader.read(&artifact, 2).await.0, ["First", "Second"]);
}

#[tokio::test]
async fn a_window_takes_a_version_from_the_disk_unless_it_has_reviews() {
    let [me, dev, ci] = room(json!({})).await;
    let reader = Reader::seated(me).await;
    let work = dev.draft("First").await;
    dev.publish(&work, "Second").await.ok();
    let id = dev.artifact_of(&work).await.id;
    reader.read(&dev.artifact_of(&work).await, 2).await;
    dev.submit(&work).await.ok();
    ci.review(&work, Some("Not yet")).await.ok();

    let picks = [1, 2].map(|number| Pick::Number(Ordinal(number)));
    let versions = picks.iter().map(|pick| (id.clone(), pick.clone())).collect();
    let follower = Follower::start(reader.client(), Focus { versions, ..on_screen() }, None);
    let room = once(&follower, |_| true).await;
    let [first, second] = picks.map(|pick| room.artifacts[&id].content(&pick).unwrap().clone());
    assert_eq!(first.version.content.as_deref(), Some("First"));
    assert!(second.reviews.iter().any(|review| review.body.as_deref() == Some("Not yet")));
    assert_eq!(reader.proxy.seen("GET version=1").len(), 1);
}
