//! What a released roomwatch stored opens whole. `tests/fixtures/v1` is as 2f93806 wrote it, and
//! `host/answers.json` there is what that host answered just before it stopped.

mod second_release;

use std::{
    fs,
    path::{Path, PathBuf},
};

use jiff::Timestamp;
use roomwatch::{
    client::{Seat, SeatSource},
    host::{Options, Protocol},
    protocol::*,
    room::Room,
    store::{self, Store},
};
use serde_json::Value;

use crate::support::{
    proxy::Proxy,
    site::{Caller, site, text},
    user::{User, seat_of},
};

/// Advice, presence, and what moves with the clock or with being read.
const UNSTORED: [&str; 11] = [
    "brief",
    "how_to_choose",
    "agent",
    "state",
    "your_status",
    "more",
    "hint",
    "last_seen_at",
    "elapsed_seconds",
    "seconds_left",
    "composing",
];

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/v1").join(name)
}

pub fn copy(from: &Path, to: &Path) {
    if !from.is_dir() {
        fs::copy(from, to).unwrap();
        return;
    }
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        copy(&entry.path(), &to.join(entry.file_name()));
    }
}

fn copied() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    copy(&fixture(""), folder.path());
    folder
}

fn answers() -> Value {
    fs::read_to_string(fixture("host/answers.json")).unwrap().parse().unwrap()
}

/// The stored host, with its clock at the moment that it stopped.
pub async fn host_as_it_stopped(data: &Path, answers: &Value) -> Caller {
    let options = Options { data: Some(data.into()), ..Options::default() };
    let stopped: Timestamp = text(&answers["at"]).parse().unwrap();
    match stopped.duration_until(Timestamp::now()) {
        ago if ago.is_negative() => options.clock.advance(ago.unsigned_abs()),
        ago => options.clock.set_back(ago.unsigned_abs()),
    }
    site(options).await
}

async fn host(folder: &Path) -> Caller {
    host_as_it_stopped(&folder.join("host"), &answers()).await
}

pub fn seated(site: &Caller, slug: &str, token: &str, id: &str) -> Caller {
    site.seated(&serde_json::json!({ "slug": slug, "creator_token": token, "participant_id": id }))
}

#[track_caller]
pub fn assert_holds(now: &Value, then: &Value, path: &str) {
    match then {
        Value::Object(fields) => {
            for (key, then) in fields.iter().filter(|(key, _)| !UNSTORED.contains(&key.as_str())) {
                assert_holds(&now[key], then, &format!("{path}.{key}"));
            }
        }
        Value::Array(items) => {
            assert_eq!(now.as_array().map(Vec::len), Some(items.len()), "{path}");
            for (at, then) in items.iter().enumerate() {
                assert_holds(&now[at], then, &format!("{path}[{at}]"));
            }
        }
        // The port is another.
        Value::String(text) if text.contains("127.0.0.1") => {}
        _ => assert_eq!(now, then, "{path}"),
    }
}

#[tokio::test]
async fn the_hosts_database_gives_every_answer_that_it_gave() {
    let folder = copied();
    let answers = answers();
    let site = host(folder.path()).await;
    assert_eq!(site.get(DISCOVERY_PATH).await["keys"], answers["keys"]);
    for room in answers["rooms"].as_array().unwrap() {
        let bare = Caller::of(&site.origin, Protocol::Coordination);
        let creator = seated(&bare, text(&room["slug"]), text(&room["token"]), "");
        for (path, then) in room["answers"].as_object().unwrap() {
            assert_holds(&creator.get(path.trim_start_matches('/')).await, then, path);
        }
    }
}

#[tokio::test]
async fn the_seat_the_memory_and_every_draft_come_back() {
    let folder = copied();
    let store = Store::in_folder(folder.path());
    let site = host(folder.path()).await;
    let (mut seats, errors) = store.seats();
    assert_eq!((seats.len(), errors.len()), (1, 0));
    let seat = seats.remove(0);
    let recalled = store.recall(&seat.address);
    assert_eq!(recalled.problems, [""; 0]);
    assert_eq!(
        (recalled.memory.actions.len(), recalled.marks.read.as_ref().unwrap().first_unread(9)),
        (6, Some(2))
    );

    let token = seat.token.unwrap();
    let id = seat.participant.unwrap();
    let me = seated(&site, &seat.address.slug, token.expose(), id.as_str());
    let proxy = Proxy::before(&me.origin).await;
    let mut user = User::start(seat_of(&me, &proxy.origin), proxy, recalled);
    user.settle().await;
    let forms: [(&str, &[&str]); 7] = [
        ("6c", &["● Friday", "It is shorter"]),
        ("6s", &["Do we ship?", "Yes No"]),
        ("2s", &["Check the links", "All of them", "2h", "● one at a time"]),
        ("2jp", &["42 of 262144 bytes"]),
        ("3<enter>e", &["Good, but under what load?"]),
        ("3<enter>c", &["A comment that is half"]),
        ("1i<enter>", &["You sent this before"]),
    ];
    for (keys, texts) in forms {
        for key in keys.split_inclusive(['>', 'j']) {
            user.press(key).await;
        }
        texts.iter().for_each(|it| user.sees(it));
        user.press("<esc>").await;
    }
    user.sees("Did this arrive?");
    assert!(user.proxy.writes().is_empty());
}

#[test]
fn the_recording_replays_to_its_end() {
    let replay = store::read_recording(&fixture("recording.jsonl")).unwrap();
    let room = replay.room_at(replay.len() - 1);
    let said: Vec<_> = room.history.iter().filter_map(|it| it.entry.said.as_deref()).collect();
    assert_eq!(said, ["Let us plan the release.", "Größe: 3*12 rows, 日本語, and a second\nline."]);
    assert_eq!((room.actions.len(), room.artifacts.len(), room.decisions.len()), (6, 4, 2));
    let rounds = room.rounds_in_order();
    let standings: Vec<_> = rounds.iter().map(|it| (room.round_label(it), it.standing())).collect();
    let expected =
        [("plan.md v2", "open"), ("plan.md v1", "changes requested"), ("notes.md v1", "approved")];
    assert_eq!(standings, expected.map(|(label, standing)| (label.into(), standing.into())));
    for round in rounds {
        let version =
            room.artifacts[round.artifact().unwrap()].content(&Pick::Id(round.version.clone()));
        assert_eq!(version.unwrap().mismatch(None), None);
    }
}

#[test]
fn a_recording_of_version_one_can_be_recorded_to() {
    let folder = copied();
    let path = folder.path().join("recording.jsonl");
    let before = store::read_recording(&path).unwrap().room_at(usize::MAX);
    let (recorder, _) = store::Recorder::open(&path, &before.address, None, Vec::new()).unwrap();
    recorder.finish().unwrap();
    assert!(fs::read_to_string(&path).unwrap().starts_with(r#"{"roomwatch_recording":2,"#));
    let after = store::read_recording(&path).unwrap().room_at(usize::MAX);
    assert_eq!((after.history.len(), after.actions.len()), (before.history.len(), 6));
}

#[test]
fn a_recording_and_a_saved_room_of_version_two_open_whole() {
    let recorded =
        store::read_recording(&fixture("../v2/recording.jsonl")).unwrap().room_at(usize::MAX);
    let address = recorded.address.clone();
    let me = recorded.people.me().cloned();
    let folder = tempfile::tempdir().unwrap();
    let name = Sha256::of(address.to_string());
    copy(&fixture("../v2/room"), &folder.path().join("state/rooms").join(&name.as_str()[..24]));
    let seat = Seat {
        participant: me.clone(),
        source: SeatSource::Saved,
        ..Seat::anonymous(address.clone())
    };
    let mut archive = Store::in_folder(folder.path()).archive(&seat).unwrap();
    let [brief, whole] = [false, true]
        .map(|whole| archive.recall(Room::new(address.clone(), me.clone()), whole).unwrap());
    assert!(brief.history.is_shelved() && whole.history.is_whole());
    for room in [&*recorded, &brief, &whole] {
        let last = room.history.iter().next_back().unwrap().entry.said.as_deref();
        assert_eq!((room.history.message_count(), last), (32, Some("Approved, then.")));
        assert_eq!(
            (room.open_actions().count(), room.results.len(), room.journal.grants.len()),
            (1, 1, 1)
        );
    }
    for room in [&*recorded, &whole] {
        let standings: Vec<_> = room.rounds_in_order().iter().map(|it| it.standing()).collect();
        assert_eq!(standings, ["approved", "changes requested"]);
    }
}

#[test]
fn what_a_window_left_unsent_opens_beside_the_older_drafts() {
    let folder = copied();
    let room = fs::read_dir(folder.path().join("state/rooms")).unwrap().next().unwrap().unwrap();
    copy(&fixture("../unsent"), &room.path());
    let store = Store::in_folder(folder.path());
    let address = store.seats().0.remove(0).address;
    // The first look moves the older mark into a file of its own.
    for _ in 0..2 {
        let store::Recalled { unsent, problems, .. } = store.recall(&address);
        assert_eq!((unsent.drafts.len(), unsent.marks.len(), problems.len()), (9, 2, 0));
        assert_eq!(unsent.drafts.iter().filter(|draft| draft.shared).count(), 1);
        for mark in unsent.marks {
            let draft = unsent.drafts.iter().find(|draft| mark.drafts.contains(&draft.id));
            assert_eq!(draft.unwrap().fields[&store::FieldId::Message], "Did this arrive?");
        }
    }
}
