//! Rooms that are kept on disk.

use std::{fs, path::PathBuf};

use roomwatch::{client::Seat, protocol::ParticipantId, room::LinkState, store::Store};

use super::{pasts::Fork, *};
use crate::support::work::{queue, titled};

struct Machine {
    store: Store,
    seat: Seat,
    proxy: Proxy,
    home: tempfile::TempDir,
}

impl Machine {
    async fn seated(caller: &Caller) -> Self {
        let home = tempfile::tempdir().unwrap();
        let proxy = Proxy::before(&caller.origin).await;
        let store = Store::in_folder(home.path());
        let seat = seat_of(caller, &proxy.origin);
        store.save_seat(&seat).unwrap();
        Self { store, seat, proxy, home }
    }

    fn open(&self, focus: Focus) -> Follower {
        let client = Client::default().room(self.seat.clone()).unwrap();
        Follower::start(client, focus, self.store.archive(&self.seat))
    }

    /// Opens the room, waits for all of it, and leaves.
    async fn visit(&self, focus: Focus) -> Arc<Room> {
        let follower = self.open(focus);
        let room = once(&follower, |_| true).await;
        close(follower).await;
        room
    }

    fn file(&self, name: &str) -> PathBuf {
        let mut rooms = fs::read_dir(self.home.path().join("state/rooms")).unwrap();
        rooms.next().unwrap().unwrap().path().join(name)
    }

    fn replayed(&self) -> Arc<Room> {
        self.store.replay_of(&self.seat.address).unwrap().room_at(usize::MAX)
    }
}

async fn close(follower: Follower) {
    let mut rooms = follower.room.clone();
    drop(follower);
    while rooms.changed().await.is_ok() {}
}

/// More than a brief holds, with a finished review.
async fn talkative() -> [Caller; 3] {
    let [me, dev, ci] = room(json!({})).await;
    let plan = dev.draft("# Plan").await;
    dev.submit(&plan).await.ok();
    for reviewer in [&me, &ci] {
        reviewer.review(&plan, None).await.ok();
    }
    for number in 0..30 {
        dev.say(&format!("{number} {}", "word ".repeat(2_000))).await;
    }
    dev.say(&format!("Your token is {}", me.token)).await;
    [me, dev, ci]
}

#[tokio::test]
async fn a_room_opens_from_disk_while_its_host_is_down_and_then_reads_only_what_is_new() {
    let [me, dev, _] = talkative().await;
    let machine = Machine::seated(&me).await;
    machine.visit(on_screen()).await;
    dev.say("Meanwhile").await;

    machine.proxy.always("GET", Fault::DropBefore);
    let follower = machine.open(on_screen());
    let kept = eventually(|| Some(follower.current()).filter(|it| it.link.trouble.is_some())).await;
    assert!(matches!(kept.link_state(me.now()), LinkState::Stale { .. }));
    assert_eq!((said(&kept).len(), kept.rounds_in_order()[0].standing()), (31, "approved".into()));
    assert!(post(&follower, &kept.fence).await.into_result().is_err());
    assert!(machine.proxy.writes().is_empty());

    machine.proxy.take_bytes();
    machine.proxy.heal();
    let live = once(&follower, |room| room.link_state(me.now()) == LinkState::Live).await;
    assert_eq!((said(&live).len(), live.history.rewrite), (32, None));
    assert!(machine.proxy.take_bytes() < 20_000);
}

#[cfg(unix)]
#[tokio::test]
async fn its_files_are_private_hold_no_credential_and_go_when_the_room_is_forgotten() {
    use std::os::unix::fs::PermissionsExt;

    let [me, dev, _] = talkative().await;
    let machine = Machine::seated(&me).await;
    let follower = machine.open(on_screen());
    once(&follower, |_| true).await;
    let folder = machine.file("");
    assert!(machine.file("brief.jsonl").exists());
    let mut paths = vec![folder.clone()];
    while let Some(path) = paths.pop() {
        let mode = path.metadata().unwrap().permissions().mode() & 0o777;
        if path.is_dir() {
            assert_eq!(mode, 0o700, "{path:?}");
            paths.extend(fs::read_dir(&path).unwrap().map(|file| file.unwrap().path()));
        } else {
            assert_eq!(mode, 0o600, "{path:?}");
            assert!(!String::from_utf8_lossy(&fs::read(&path).unwrap()).contains(&me.token));
        }
    }
    machine.store.forget(&machine.seat.address).unwrap();
    for count in [32, 33] {
        dev.say("After").await;
        once(&follower, |room| said(room).len() == count).await;
    }
    assert!(!folder.exists());
}

#[tokio::test]
async fn a_room_off_screen_leaves_its_history_on_disk_until_it_is_shown() {
    let [me, dev, _] = talkative().await;
    let machine = Machine::seated(&me).await;
    machine.visit(on_screen()).await;
    machine.proxy.take_bytes();
    let follower = machine.open(Focus::default());
    dev.say("Later").await;
    let brief = once(&follower, |room| room.history.message_count() == 32).await;
    assert!(said(&brief).len() < 25 && brief.partial_view(me.now()).is_none());
    follower.focus(on_screen());
    let whole = once(&follower, |room| room.history.is_whole()).await;
    assert_eq!((said(&whole).len(), whole.actions.len()), (32, 1));
    assert!(machine.proxy.take_bytes() < 30_000);
}

#[tokio::test]
async fn windows_share_it_and_whichever_is_left_goes_on_with_it() {
    let [me, dev, _] = talkative().await;
    let machine = Machine::seated(&me).await;
    let watcher = machine.open(Focus::default());
    once(&watcher, |room| room.link.streaming).await;
    let mut windows = vec![watcher, machine.open(on_screen()), machine.open(on_screen())];
    for count in 32..38 {
        dev.say(&format!("Number {count}")).await;
        for window in &windows {
            once(window, |room| room.history.message_count() == count).await;
        }
        if count % 2 == 1 && windows.len() > 1 {
            close(windows.remove(1)).await;
        }
    }
    eventually(|| (said(&machine.replayed()).len() == 37).then_some(())).await;
    close(windows.remove(0)).await;
    let kept = machine.replayed();
    assert_eq!(said(&kept)[31..], (32..38).map(|it| format!("Number {it}")).collect::<Vec<_>>());
}

#[tokio::test]
async fn a_damaged_file_is_set_aside_and_rebuilt() {
    let [me, ..] = talkative().await;
    let machine = Machine::seated(&me).await;
    let first = machine.visit(on_screen()).await;
    type Damage = fn(String) -> String;
    let damages: [(Damage, bool); 4] = [
        (|text| text[..text.len() / 2].to_owned(), false),
        (|text| text.replace("\"3 word", "\"3 ward"), true),
        (|_| "\0\0\0".to_owned(), true),
        (|text| text.replace("\"backfill\"", "backfill"), true),
    ];
    for (damage, set_aside) in damages {
        let file = machine.file("room.jsonl");
        let aside = machine.file("room.damaged");
        fs::write(&file, damage(fs::read_to_string(&file).unwrap())).unwrap();
        let room = machine.visit(on_screen()).await;
        assert_eq!(said(&room)[..30], said(&first)[..30]);
        assert_eq!(
            (fs::remove_file(aside).is_ok(), said(&machine.replayed()).len()),
            (set_aside, 31)
        );
    }
    fs::write(machine.file("brief.jsonl"), "nothing").unwrap();
    assert_eq!(machine.visit(on_screen()).await.history.message_count(), 31);
}

#[tokio::test]
async fn turns_once_seen_stay_and_the_file_stops_growing() {
    let [me, dev, _] = room(json!({ "conversation_policy": "speaking_turns" })).await;
    let machine = Machine::seated(&me).await;
    let archive = Box::new(machine.store.saved_room(&machine.seat, 20_000));
    let client = Client::default().room(machine.seat.clone()).unwrap();
    let follower = Follower::start(client, on_screen(), Some(archive));
    dev.start(titled("Task")).await;
    for turn in 1..=20 {
        queue(&dev).await;
        once(&follower, |room| room.journal.grants.len() == turn).await;
        dev.caught_up().await.say("Mine").await;
        once(&follower, |room| said(room).len() == turn).await;
    }
    close(follower).await;
    let text = fs::read_to_string(machine.file("room.jsonl")).unwrap();
    assert!(text.len() < 40_000 && !text.contains("\"opened\""), "{}", text.len());
    for room in [machine.replayed(), machine.visit(on_screen()).await] {
        let journal = &room.journal;
        assert_eq!((journal.grants.len(), journal.holdings.len(), said(&room).len()), (20, 1, 20));
    }
}

#[tokio::test]
async fn a_past_that_changed_while_the_room_was_closed_is_noticed() {
    for focus in [on_screen(), Focus::default()] {
        let mut fork = Fork::with(&["Lost"], &["New"]).await;
        let machine = Machine::seated(&fork.before).await;
        machine.visit(focus.clone()).await;
        fork.restore(&machine.proxy).await;
        let room = machine.visit(focus).await;
        assert_eq!(
            (said(&room), room.history.rewrite.unwrap().lost),
            (vec!["Kept", "New"], Some(1))
        );
        assert_eq!(said(&machine.replayed()), ["Kept", "New"]);
    }
}

#[tokio::test]
async fn another_seat_does_not_start_from_this_ones_view() {
    let [me, dev, _] = room(json!({})).await;
    let mut machine = Machine::seated(&me).await;
    machine.visit(on_screen()).await;
    machine.seat = seat_of(&dev, &machine.proxy.origin);
    machine.proxy.always("GET", Fault::DropBefore);
    assert!(machine.open(on_screen()).known().await.is_err());
    machine.proxy.heal();
    let me: Option<ParticipantId> = machine.visit(on_screen()).await.people.me().cloned();
    assert_eq!(me, Some(dev.id));
}

#[tokio::test]
async fn a_script_does_not_post_after_a_revision_of_a_lost_past() {
    use crate::support::binary::{Ran, roomwatch};

    let mut fork = Fork::with(&["Deploy?"], &["Drop the database?"]).await;
    let machine = Machine::seated(&fork.before).await;
    crate::stored::copy(&machine.store.data, &machine.home.path().join(".local/share/roomwatch"));
    let home = machine.home.path().to_owned();
    let slug = fork.before.slug().to_owned();
    let run = async |verb: &str, rest: &[&str]| {
        let mut command = roomwatch(&home);
        command.args([verb, &slug]).args(rest);
        Ran::of(command).await
    };
    let seen = run("status", &["--json"]).await.json()["revision"].as_str().unwrap().to_owned();
    fork.restore(&machine.proxy).await;
    for why in ["past has changed", "the past that it lost"] {
        let said = run("say", &["Yes", "--after", &seen]).await.failed(1);
        assert!(said.contains(why), "{said}");
    }
    assert!(machine.proxy.writes().is_empty());
    run("say", &["No"]).await.ok();
}

#[cfg(unix)]
#[tokio::test]
async fn a_program_that_has_been_stopped_does_not_keep_others_from_saving() {
    use rustix::process::{Pid, Signal, kill_process};

    use crate::support::binary::{Ran, roomwatch};

    struct Killed(std::process::Child);
    impl Drop for Killed {
        fn drop(&mut self) {
            _ = (self.0.kill(), self.0.wait());
        }
    }

    let [me, dev, _] = room(json!({})).await;
    let machine = Machine::seated(&me).await;
    let home = machine.home.path();
    crate::stored::copy(&machine.store.data, &home.join(".local/share/roomwatch"));
    let saved_file = || fs::read_dir(home.join(".local/state/roomwatch/rooms")).ok()?.next()?.ok();
    let is_saved = |words: &str| {
        let text =
            saved_file().and_then(|it| fs::read_to_string(it.path().join("room.jsonl")).ok());
        text.is_some_and(|text| text.contains(words))
    };
    let mut watch = roomwatch(home);
    watch.args(["inbox", "--watch"]).stderr(std::process::Stdio::null());
    let watcher = Killed(watch.spawn().unwrap());
    dev.say("Before").await;
    eventually(|| is_saved("Before").then_some(())).await;
    // It must not be stopped in the moment of a write.
    let lock = fs::File::open(saved_file().unwrap().path().join("write.lock")).unwrap();
    lock.lock().unwrap();
    kill_process(Pid::from_child(&watcher.0), Signal::STOP).unwrap();
    tokio::time::sleep(std::time::Duration::from_secs(4)).await;
    drop(lock);

    dev.say("Meanwhile").await;
    let mut status = roomwatch(home);
    status.args(["status", me.slug()]);
    Ran::of(status).await.ok();
    assert!(is_saved("Meanwhile"));

    kill_process(Pid::from_child(&watcher.0), Signal::CONT).unwrap();
    dev.say("After").await;
    eventually(|| is_saved("After").then_some(())).await;
    let file = saved_file().unwrap().path().join("room.jsonl");
    let replay = roomwatch::store::read_recording(&file).unwrap();
    assert_eq!(said(&replay.room_at(usize::MAX)), ["Before", "Meanwhile", "After"]);
}
