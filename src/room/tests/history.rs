//! Each message once and in order, however it arrives.

use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};

use super::*;
use crate::{
    protocol::*,
    room::{Focus, Room, Update, Want},
};

/// A host's messages. The one at index `i` is event `i + 1`, unless that event was dropped.
struct Log {
    texts: Vec<String>,
    dropped: Vec<u64>,
}

impl Log {
    fn of(texts: &str) -> Self {
        Self { texts: texts.split(' ').map(Into::into).collect(), dropped: Vec::new() }
    }

    fn entry(&self, seq: u64) -> Value {
        said(seq, seq as i64, DOCS, &self.texts[seq as usize - 1])
    }

    fn entries(&self, after: u64, through: u64) -> Value {
        (after + 1..=through)
            .filter(|seq| !self.dropped.contains(seq))
            .map(|seq| self.entry(seq))
            .collect()
    }

    fn plain(&self, through: u64, tail: u64) -> Box<RoomRead> {
        let earlier = through.saturating_sub(tail);
        let tail: Value = (earlier + 1..=through).map(|seq| self.entry(seq)).collect();
        wire(json!({
            "status": "open", "current_through": through, "state_revision": through.to_string(),
            "discussion": tail, "discussion_earlier": earlier,
        }))
    }

    fn open(&self, through: u64, tail: u64) -> Room {
        let mut room = empty_room();
        room.apply(at(0), Update::Opened(self.plain(through, tail)));
        room
    }

    fn delta(&self, room: &mut Room, after: u64, through: u64) {
        let read = wire(json!({
            "status": "open", "current_through": through, "state_revision": through.to_string(),
            "new": self.entries(after, through),
        }));
        room.apply(at(0), Update::Delta { read, complete: true });
    }

    fn backfill(&self, room: &mut Room, page: u64) {
        let Some(Seq(after)) = room.history.backfilled else { return };
        let last = self.texts.len() as u64;
        let through = after + page;
        let entries = wire(self.entries(after, through.min(last)));
        room.apply(
            at(0),
            Update::Backfill { entries, next: (through < last).then_some(Seq(through)) },
        );
    }

    fn repair(&self, room: &mut Room, through: u64) {
        let post = |(text, second)| json!({ "participant_id": DOCS, "body": text, "posted_at": at(second) });
        let discussion: Value = self.texts[..through as usize].iter().zip(1..).map(post).collect();
        room.apply(
            at(0),
            Update::Repair(wire(json!({ "current_through": through, "discussion": discussion }))),
        );
    }
}

fn shown(room: &Room) -> String {
    room.history.iter().filter_map(|it| it.entry.said.as_deref()).collect::<Vec<_>>().join(" ")
}

fn wants_repair(room: &Room) -> bool {
    room.wants(&Focus::default()).iter().any(|(want, _)| *want == Want::Repair)
}

#[test]
fn the_tail_stands_in_until_the_backfill_is_complete() {
    let log = Log::of("a b c d e f");
    let mut room = log.open(5, 2);
    let on_d = room.history.get(0).unwrap().key;
    log.delta(&mut room, 5, 6);
    log.backfill(&mut room, 3);
    assert_eq!((shown(&room).as_str(), room.history.message_count()), ("d e f", 6));
    log.backfill(&mut room, 3);
    assert_eq!((shown(&room).as_str(), room.history.is_whole()), ("a b c d e f", true));
    assert_eq!(room.history.position(on_d), Ok(3));
}

#[test]
fn equal_messages_stay_two_and_a_repeated_page_adds_nothing() {
    let log = Log::of("yes yes yes yes");
    let mut room = log.open(2, 1);
    log.delta(&mut room, 2, 4);
    log.delta(&mut room, 1, 4);
    log.backfill(&mut room, 9);
    assert_eq!((shown(&room).as_str(), room.history.message_count()), ("yes yes yes yes", 4));
}

#[test]
fn a_dropped_event_holds_the_fence_back_until_it_is_repaired() {
    let log = Log { dropped: vec![2, 4], ..Log::of("a b c d e") };
    let mut room = log.open(1, 1);
    log.backfill(&mut room, 9);
    room.apply(at(0), Update::Snapshot(log.plain(4, 1)));
    log.delta(&mut room, 1, 4);
    assert_eq!((shown(&room).as_str(), room.history.shortfall()), ("a c", 2));
    assert!(wants_repair(&room) && room.fence.revision == Some(1.into()));

    // The full read is ahead of the deltas, and "e" must not come by both.
    log.repair(&mut room, 5);
    assert_eq!(room.fence.revision, Some(1.into()));
    log.delta(&mut room, 4, 5);
    assert_eq!(shown(&room), "a b c d e");
    assert!(!wants_repair(&room) && room.fence.revision == Some(5.into()));
}

#[test]
fn a_repair_puts_an_equal_message_where_it_was_said() {
    let log = Log { dropped: vec![1], ..Log::of("yes yes") };
    let mut room = log.open(2, 0);
    log.backfill(&mut room, 9);
    log.repair(&mut room, 2);
    assert_eq!(room.history.iter().map(|it| it.entry.at).collect::<Vec<_>>(), [at(1), at(2)]);
}

#[test]
fn a_full_read_that_disagrees_repairs_nothing() {
    let log = Log { dropped: vec![1], ..Log::of("a b") };
    let mut room = log.open(2, 0);
    log.backfill(&mut room, 9);
    Log::of("a x").repair(&mut room, 2);
    assert_eq!((shown(&room).as_str(), room.history.shortfall()), ("b", 1));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_paging_gives_each_message_once_and_in_order(
        texts in prop::collection::vec("[abc]", 1..30),
        dropped in prop::collection::vec(1..30u64, 0..4),
        (opened, tail) in (0..30u64, 0..6u64),
        pages in prop::collection::vec((any::<bool>(), 1..8u64, 0..3u64), 0..12),
    ) {
        let last = texts.len() as u64;
        let log = Log { texts, dropped };
        let mut room = log.open(opened.min(last), tail);
        for (live, size, overlap) in pages.into_iter().chain([(true, 99, 0), (false, 99, 0)]) {
            let Seq(cursor) = room.history.cursor;
            match live {
                true => log.delta(&mut room, cursor.saturating_sub(overlap), (cursor + size).min(last)),
                false => log.backfill(&mut room, size),
            }
            prop_assert!(room.history.iter().map(|it| it.key).is_sorted_by(|a, b| a < b));
        }
        room.apply(at(0), Update::Snapshot(log.plain(last, tail)));
        if wants_repair(&room) {
            log.repair(&mut room, last);
        }
        prop_assert_eq!(shown(&room), log.texts.join(" "));
        prop_assert!(room.history.iter().map(|it| it.entry.at).eq((1..=last as i64).map(at)));
        prop_assert_eq!(room.history.message_count(), log.texts.len());
    }
}
