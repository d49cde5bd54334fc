//! `tests/fixtures/0.2.0` is what a window of 80fe7e6 left when it was killed, with a draft in
//! nearly every kind of form and a ballot on its way.

use roomwatch::{
    inbox::Inbox,
    room::{SavedState, stalls},
    store::{BookmarkView, FieldId, Purpose, TextsId},
};

use super::*;

struct Left {
    store: Store,
    seat: Seat,
    folder: tempfile::TempDir,
}

fn left() -> Left {
    let folder = tempfile::tempdir().unwrap();
    copy(&fixture("../0.2.0"), folder.path());
    let store = Store::in_folder(folder.path());
    let seat = store.seats().0.remove(0);
    Left { store, seat, folder }
}

impl Left {
    fn room(&self, whole: bool) -> Room {
        let unread = Room::new(self.seat.address.clone(), self.seat.participant.clone());
        self.store.archive(&self.seat).unwrap().recall(unread, whole).unwrap()
    }

    fn file(&self, name: &str) -> PathBuf {
        let mut rooms = fs::read_dir(self.folder.path().join("state/rooms")).unwrap();
        rooms.next().unwrap().unwrap().path().join(name)
    }
}

#[test]
fn every_draft_and_the_unanswered_ballot_come_back() {
    let Left { store, seat, folder: _folder } = left();
    assert_eq!(seat.room_name(), "release");
    assert_eq!(store.my_name().unwrap().unwrap().as_str(), "lead");
    let recalled = store.recall(&seat.address);
    assert_eq!(recalled.problems, [""; 0]);
    assert_eq!(recalled.memory.actions.len(), 9);

    let drafts = &recalled.unsent.drafts;
    assert_eq!(drafts.len(), 28);
    let suggestion = drafts.iter().find(|it| it.fields.contains_key(&FieldId::Replacement));
    let purpose = &suggestion.unwrap().purpose;
    assert!(matches!(purpose, Purpose::UnfinishedComment { is_suggestion: true, .. }));
    let [mark] = &recalled.unsent.marks[..] else { panic!("{:?}", recalled.unsent.marks) };
    let ballot = drafts.iter().find(|draft| mark.drafts.contains(&draft.id)).unwrap();
    assert!(ballot.fields.values().any(|text| text == "It is shorter"));
}

#[test]
fn the_bookmark_and_the_settled_comment_come_back() {
    let left = left();
    let [progress] = &left.store.recall(&left.seat.address).progress[..] else { panic!() };
    assert_eq!(progress.settled().len(), 1);
    let room = left.room(true);
    let hash_of = |number| &room.artifacts[&progress.artifact].heads[&Ordinal(number)].sha256;
    let bookmark = progress.bookmark(&TextsId::of(Some(hash_of(1)), hash_of(2), false)).unwrap();
    assert_eq!(bookmark.place.view, BookmarkView::SideBySide);
    assert_eq!(progress.seen(&bookmark.texts).unwrap().new.ranges()[0].start, 0);
}

#[test]
fn the_saved_room_opens_whole_and_from_its_brief() {
    let left = left();
    let whole = left.room(true);
    let brief = left.room(false);
    assert!(whole.history.is_whole() && brief.history.is_shelved());
    for room in [&whole, &brief] {
        assert_eq!(room.history.message_count(), 3);
        assert_eq!(room.people.members.len(), 3);
        assert_eq!(room.open_actions().count(), 7);
        assert_eq!(room.artifacts.len(), 3);
        assert_eq!(room.results.len(), 1);
        assert_eq!(room.decisions.len(), 2);
        assert_eq!(room.journal.grants.len(), 1);
    }
    let standings: Vec<_> = whole.rounds_in_order().iter().map(|it| it.standing()).collect();
    assert_eq!(standings, ["open", "changes requested", "approved"]);
    assert_eq!(left.store.replay_of(&whole.address).unwrap().room_at(usize::MAX).actions.len(), 9);
}

#[test]
fn a_saved_state_is_stored_again_with_nothing_lost_or_renamed() {
    let left = left();
    let brief = fs::read_to_string(left.file("brief.jsonl")).unwrap();
    let mut stored: Value = brief.lines().nth(1).unwrap().parse().unwrap();
    stored.as_object_mut().unwrap().remove("crc");
    let state: SavedState = serde_json::from_value(stored.clone()).unwrap();
    let room = Room::new(left.seat.address, None).restored(state);
    assert_holds(&serde_json::to_value(room.saved_state()).unwrap(), &stored, "");
}

#[test]
fn what_was_dismissed_or_put_off_stays_so() {
    let left = left();
    let room = left.room(true);
    let now = room.link.last_read.unwrap();
    let mut inbox = Inbox::new(left.store.marks(&room.address).unwrap());
    let stalls = stalls::examine(&room, now, &Default::default());
    inbox.assess(&room, &room.duties(now), &stalls, now);
    let open = inbox.all().iter().filter(|need| need.is_open());
    let open: Vec<_> = open.map(ToString::to_string).collect();
    let is_open = |words| open.iter().any(|need| need.contains(words));
    assert!(is_open("plan.md v2"), "{open:?}");
    assert!(!is_open("which day suits you") && !is_open("Shared task"), "{open:?}");
}

#[tokio::test]
async fn the_forms_open_on_what_was_typed_and_picked() {
    let Left { store, seat, folder } = left();
    let stopped = fs::read_to_string(folder.path().join("host/answers.json")).unwrap();
    let site = host_as_it_stopped(&folder.path().join("host"), &stopped.parse().unwrap()).await;
    let recalled = store.recall(&seat.address);
    let token = seat.token.unwrap();
    let me = seated(&site, &seat.address.slug, token.expose(), seat.participant.unwrap().as_str());
    let proxy = Proxy::before(&me.origin).await;
    let mut user = User::start(seat_of(&me, &proxy.origin), proxy, recalled);
    user.settle().await;
    let forms: [(&[&str], &[&str]); 5] = [
        (&["1", "i"], &["A message that is not sent yet"]),
        (&["2", "s"], &["Check the links", "All of them", "2h", "● docs-agent"]),
        (&["2", "/Own task<enter>", "h"], &["Yours now", "● the group"]),
        (&["2", "/Own task<enter>", "F"], &["It broke"]),
        (&["6", "c"], &["● Friday", "It is shorter"]),
    ];
    for (keys, texts) in forms {
        for keys in keys {
            user.press(keys).await;
        }
        for text in texts {
            user.sees(text);
        }
        user.press("<esc>").await;
    }
    assert!(user.proxy.writes().is_empty());
}
