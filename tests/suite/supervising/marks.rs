//! The marks: their stored form, and that windows agree on them.

use proptest::{
    collection::vec,
    prelude::*,
    test_runner::{Config, RngSeed},
};
use roomwatch::{
    inbox::{Marks, NeedId, Read},
    store::Store,
};

use super::*;

/// That of "@lead a word" from `dev`, as a room's fourth message.
const MENTION: &str = "ec38cb4cfa0daf62";

#[test]
fn the_first_format_opens_whole() {
    let folder = tempfile::tempdir().unwrap();
    let fixture = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/supervising-v1");
    crate::stored::copy(fixture.as_ref(), folder.path());
    let store = Store::in_folder(folder.path());
    let seat = &store.seats().0[0];
    let id = serde_json::from_value::<NeedId>(json!(MENTION)).unwrap();
    assert_eq!((seat.room_name(), store.my_name().unwrap().unwrap().as_str()), ("release", "lead"));
    let marks = store.marks(&seat.address).unwrap();
    let read = marks.read.as_ref().unwrap();
    assert_eq!((read.unread(11), read.first_unread(11)), (5, Some(4)));
    assert_eq!((marks.looked.unwrap().through, marks.aside(&id).unwrap().until), (Seq(12), None));
    assert_eq!(marks.cleared.unwrap().number, 2);
    let now = jiff::Timestamp::now();
    assert!(!store.change_told(&seat.address, |told| told.claim(&id, None, now)).unwrap());
}

#[tokio::test]
async fn a_need_keeps_the_id_that_was_stored_for_it() {
    let user = Supervisor::new().await;
    user.try_new("release", &["--name", "lead"]).await.ok();
    let dev = user.seat("release").invite("dev", "participant").await;
    for message in ["one", "two", "three", "@lead a word"] {
        dev.say(message).await;
    }
    assert_eq!(user.run(&["inbox", "--json"]).await.json()["needs"][0]["id"], MENTION);
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(14), failure_persistence: None, ..Config::default() })]

    #[test]
    fn two_windows_have_read_together_just_what_either_showed(
        shown in vec((0..2_usize, 0..40_usize, 0..6_usize), 0..12),
    ) {
        let mut windows = [Marks::default(), Marks::default()];
        let mut unread = [true; 50];
        for (window, first, count) in shown {
            windows[window].read.get_or_insert_default().add(first..first + count);
            unread[first..first + count].fill(false);
        }
        let [mut one, mut other] = windows.clone();
        one.merge(&windows[1]);
        other.merge(&windows[0]);
        prop_assert_eq!(&one, &other);
        let read: Read = one.read.unwrap_or_default();
        for messages in [0, 20, 50] {
            let these = || unread[..messages].iter();
            prop_assert_eq!(read.unread(messages), these().filter(|it| **it).count());
            prop_assert_eq!(read.first_unread(messages), these().position(|it| *it));
        }
    }
}

#[test]
fn what_follows_a_lost_past_is_unread_whatever_another_window_remembers() {
    let other = Marks::caught_up(10, Default::default());
    let mut marks = other.clone();
    let rewrite =
        roomwatch::room::Rewrite { at: jiff::Timestamp::UNIX_EPOCH, lost: Some(1), shared: 6 };
    assert!(marks.read.as_mut().unwrap().allow_for(rewrite));
    marks.merge(&other);
    assert_eq!(marks.read.unwrap().unread(9), 3);
}
