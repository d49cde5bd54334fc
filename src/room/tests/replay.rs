//! From a recorder, through its file, to a replay.

use std::{fs, path::PathBuf};

use serde_json::{Value, json};

use super::*;
use crate::{
    protocol::*,
    room::{LinkState, Period, Update},
    store::{Recorder, read_recording},
};

const TOKEN: &str = "t_0123456789abcdef";

struct Tape {
    _folder: tempfile::TempDir,
    path: PathBuf,
}

impl Tape {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { path: folder.path().join("room.jsonl"), _folder: folder }
    }

    fn open(&self) -> anyhow::Result<Recorder> {
        Ok(Recorder::open(&self.path, &empty_room().address, None, vec![Secret::new(TOKEN)])?.0)
    }

    fn record(&self, updates: impl IntoIterator<Item = (i64, Update)>) {
        let mut recorder = self.open().unwrap();
        for (time, update) in updates {
            recorder.record(at(time), update).unwrap();
        }
        recorder.finish().unwrap();
    }

    fn text(&self) -> String {
        fs::read_to_string(&self.path).unwrap()
    }
}

fn state(through: u64) -> Value {
    json!({
        "status": "open", "state_revision": through.to_string(), "current_through": through,
        "actions": [action(json!({}))], "artifacts": [artifact(1, 0)],
        "speaking_turn": { "revision": "1", "concluded": false, "observation": format!("seen-{through}") },
    })
}

fn opened() -> (i64, Update) {
    (0, Update::Opened(wire(state(0))))
}

fn quiet(time: i64, through: u64) -> (i64, Update) {
    (time, Update::Delta { read: wire(state(through)), complete: true })
}

fn message(time: i64, seq: u64) -> (i64, Update) {
    let entry = said(seq, time, DOCS, &format!(r#"use {TOKEN} as {{"token":"…"}}"#));
    let new = json!({ "new": [with(entry, json!({ "invite_token": "seen-invite" }))] });
    (time, Update::Delta { read: wire(with(state(seq), new)), complete: true })
}

#[test]
fn every_step_is_the_room_as_it_stood() {
    let tape = Tape::new();
    tape.record([opened()].into_iter().chain((1..=100).map(|seq| message(seq as i64 * 10, seq))));
    let replay = read_recording(&tape.path).unwrap();
    assert_eq!((replay.len(), replay.cut_off), (101, false));
    for step in (0..=100).rev() {
        let room = replay.room_at(step);
        assert_eq!((room.history.len(), room.open_actions().count()), (step, 1));
        assert_eq!(replay.step_at(replay.time_at(step)), step);
    }
    assert_eq!([-5, 19, 9_999].map(|time| replay.step_at(at(time))), [0, 1, 100]);
    assert_eq!(replay.room_at(usize::MAX).history.len(), 100);
    let said = replay.room_at(1).history.get(0).unwrap().entry.said.clone();
    assert_eq!(said.as_deref(), Some(r#"use (hidden) as {"token":"…"}"#));
    assert_eq!(tape.text().matches("Write the plan").count(), 1);
    assert!(!tape.text().contains(TOKEN) && !tape.text().contains("seen-"));
}

#[test]
fn quiet_reads_cost_nothing_and_yet_watched_time_is_told_from_unwatched() {
    let tape = Tape::new();
    let failed = |time| (time, Update::Interrupted(Some("down".into())));
    let idle = |from: i64, until| (from..=until).map(|time| quiet(time, 0));
    let first = [opened()].into_iter().chain(idle(1, 600));
    tape.record(first.chain((601..700).map(failed)).chain(idle(700, 800)));
    assert_eq!(tape.text().lines().count(), 6);
    tape.record(idle(2000, 2100).chain([message(2101, 1)]));

    let replay = read_recording(&tape.path).unwrap();
    let watched = [(0, 600), (700, 800), (2000, 2101)];
    let watched = watched.map(|(from, until)| Period { from: at(from), until: at(until) });
    assert_eq!(replay.room_at(usize::MAX).journal.observed, watched.into_iter().collect());
    let is_stale = |time| {
        matches!(
            replay.room_at(replay.step_at(at(time))).link_state(at(time)),
            LinkState::Stale { .. }
        )
    };
    assert_eq!([500, 650, 790, 1500, 2090].map(is_stale), [false, true, false, true, false]);
}

#[test]
fn every_version_is_written_once_and_kept() {
    let read = |number| {
        (
            0,
            Update::Artifact(wire(
                json!({ "artifact": artifact(1, 0), "revision": version(number, 0) }),
            )),
        )
    };
    let tape = Tape::new();
    tape.record([opened()].into_iter().chain((1..=80).map(read)));
    tape.record((1..=80).map(read));
    assert_eq!(tape.text().matches("version 1\\n").count(), 1);
    let room = read_recording(&tape.path).unwrap().room_at(0);
    let document = &room.artifacts[&ArtifactId::new("doc")];
    assert!((1..=80).all(|number| document.content(&Pick::Number(Ordinal(number))).is_some()));
}

#[test]
fn a_file_cut_off_anywhere_opens_up_to_there_and_can_be_continued() {
    let tape = Tape::new();
    tape.record([opened(), message(1, 1), message(2, 2)]);
    let whole = tape.text();
    for (lost, steps) in [(1, 3), (2, 2), (90, 2)] {
        fs::write(&tape.path, &whole[..whole.len() - lost]).unwrap();
        let replay = read_recording(&tape.path).unwrap();
        assert_eq!((replay.len(), replay.cut_off), (steps, steps < 3));
        tape.record([message(9, 3)]);
        let replay = read_recording(&tape.path).unwrap();
        assert_eq!((replay.len(), replay.cut_off), (steps + 1, false));
    }
    fs::write(&tape.path, format!("\u{feff}{}", whole.replace('\n', "\r\n\r\n"))).unwrap();
    assert_eq!(read_recording(&tape.path).unwrap().len(), 3);
}

#[test]
fn any_other_file_is_refused_by_name_and_left_alone() {
    let tape = Tape::new();
    tape.record([opened(), message(1, 1)]);
    let whole = tape.text();
    for (text, why) in [
        ("my notes".to_owned(), "not a roomwatch recording"),
        (whole.replace("recording\":2", "recording\":3"), "has format 3"),
        (whole.replace("\"opened\"", "opened"), "line 2 is damaged"),
        (whole.replace("/r/release", "/r/other"), "another room"),
    ] {
        fs::write(&tape.path, &text).unwrap();
        let error = format!("{:#}", tape.open().err().unwrap());
        assert!(error.contains(why), "{error}");
        assert_eq!(tape.text(), text);
    }
    fs::write(&tape.path, whole).unwrap();
    let _first = tape.open().unwrap();
    assert!(format!("{:#}", tape.open().err().unwrap()).contains("another roomwatch"));
}
