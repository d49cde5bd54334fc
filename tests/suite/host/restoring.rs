//! `restore`, and a backup that is copied over the database by hand.

use std::fs;

use roomwatch::host::DATABASE_FILE;

use super::self_starting::User;

async fn say(user: &User, room: &str, text: &str) {
    user.run(&["say", room, text]).await.ok();
}

async fn talk(user: &User, room: &str) -> String {
    user.run(&["status", room]).await.ok()
}

#[tokio::test]
async fn a_copy_over_a_crashed_database_is_refused_untouched_and_restore_mends_it() {
    let user = User::new();
    user.make("plan").await;
    say(&user, "plan", "said before").await;
    user.run(&["backup", "monday"]).await.ok();
    user.run(&["serve", "--stop"]).await.ok();
    let live = user.data().join(DATABASE_FILE);
    let by_hand = fs::read(&live).unwrap();
    say(&user, "plan", "said after").await;
    user.crash().await;

    let backup = fs::read(user.0.path("monday").join(DATABASE_FILE)).unwrap();
    for copy in [by_hand, backup] {
        fs::write(&live, &copy).unwrap();
        for args in [&["serve"][..], &["backup", "tuesday"], &["say", "plan", "hello"]] {
            let complaint = user.run(args).await.failed(2);
            assert!(complaint.contains("roomwatch restore"), "{args:?}: {complaint}");
        }
        assert!(fs::read(&live).unwrap() == copy, "the file was changed");
    }
    assert!(user.run(&["restore", "monday"]).await.ok().contains("Restored 1 room"));
    let talk = talk(&user, "plan").await;
    assert!(talk.contains("said before") && !talk.contains("said after"), "{talk}");
}

#[tokio::test]
async fn one_room_comes_back_alone_and_a_restore_can_be_undone() {
    let user = User::new();
    user.make("plan").await;
    user.make("other").await;
    user.run(&["backup", "monday"]).await.ok();
    user.make("newer").await;
    for room in ["plan", "other"] {
        say(&user, room, "said after").await;
        assert!(talk(&user, room).await.contains("said after"));
    }
    let restored = user.run(&["restore", "monday", "--room", "plan", "--json"]).await.json();
    assert!(!talk(&user, "plan").await.contains("said after"));
    assert!(talk(&user, "other").await.contains("said after"));
    user.run(&["restore", restored["earlier"].as_str().unwrap()]).await.ok();
    assert!(talk(&user, "plan").await.contains("said after"));

    fs::create_dir(user.0.path("junk")).unwrap();
    fs::write(user.0.path("junk").join(DATABASE_FILE), "not a database").unwrap();
    for (args, why) in [
        (&["restore", "monday", "--room", "newer"][..], "no such room"),
        (&["restore", "nowhere"], "is not a backup"),
        (&["restore", "junk"], "not a database"),
    ] {
        assert!(user.run(args).await.failed(2).contains(why), "{why}");
    }
    let _served = user.start(&["serve"]);
    assert!(user.run(&["restore", "monday"]).await.failed(2).contains("stop it first"));
    assert!(talk(&user, "plan").await.contains("said after"));
}
