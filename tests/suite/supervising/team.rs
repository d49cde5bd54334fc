//! `new`, `invite`, `rooms`, `rename` and `forget`, and the name that `join` sends.

use super::*;

fn join_lines(printed: &str) -> Vec<&str> {
    printed.lines().filter(|line| line.contains("--enter")).collect()
}

#[tokio::test]
async fn new_makes_a_private_room_whose_blocks_seat_the_agents() {
    let user = Supervisor::new().await;
    let printed = user.try_new("release", &["--agents", "docs, ci", "--turns"]).await.ok();
    let me = user.seat("release");
    for line in join_lines(&printed) {
        accept(&me, line).await;
        assert!(user.files_with(line.rsplit(' ').next().unwrap()).is_empty());
    }
    assert_eq!(members(&me).await, json!(["supervisor", "docs", "ci"]));
    assert!(printed.contains("Ship it") && printed.contains("@supervisor"), "{printed}");
    assert!(!printed.contains(&me.token));
    let config = &me.get("?include=full").await["config"];
    assert_eq!(
        [&config["visibility"], &config["read_receipts"], &config["conversation_policy"]],
        [&json!("private"), &json!(true), &json!("speaking_turns")]
    );

    let more = user.run(&["invite", "RELEASE", "auditor", "--observer"]).await.ok();
    let auditor = accept(&me, join_lines(&more)[0]).await;
    assert_eq!(auditor.get("").await["you"]["role"], "observer");
    assert!(user.run(&["invite", "release", "CI"]).await.failed(2).contains("called CI"));
}

#[tokio::test]
async fn new_refuses_by_name_what_it_cannot_make_well() {
    let user = Supervisor::new().await;
    user.try_new("release", &[]).await.ok();
    for (name, more, why) in [
        ("Release", &[][..], "already stands for"),
        ("a/b", &[], "cannot hold /"),
        ("other", &["--agents", "ci,CI"], "two members would be called CI"),
        ("other", &["--agents", "supervisor"], "two members would be called supervisor"),
        ("other", &["--agents", "ci,,dev"], "cannot be empty"),
    ] {
        assert!(user.try_new(name, more).await.failed(2).contains(why), "{why}");
    }
    let free = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let down =
        user.run(&["new", "other", "--about", "x", "--host", &format!("http://{free}")]).await;
    assert!(down.failed(2).contains("roomwatch serve"));
    assert_eq!(each(&user.run(&["rooms", "--json"]).await.json(), "name"), json!(["release"]));
}

#[tokio::test]
async fn several_rooms_can_be_made_at_once() {
    let user = Supervisor::new().await;
    let names = ["a", "b", "c", "d", "e", "f"];
    for ran in futures::future::join_all(names.map(|name| user.try_new(name, &[]))).await {
        ran.ok();
    }
    assert_eq!(each(&user.run(&["rooms", "--json"]).await.json(), "name"), json!(names));
}

#[tokio::test]
async fn a_join_always_has_a_name_and_a_chosen_one_is_remembered() {
    let user = Supervisor::new().await;
    for (given, expected) in [(&[][..], "supervisor"), (&["--name", "lead"], "lead"), (&[], "lead")]
    {
        let creator = user.host.create(json!({ "about": "A test" })).await;
        user.run(&[&["join", &creator.url(), "--yes"], given].concat()).await.ok();
        assert_eq!(members(&creator).await[1], expected);
    }
    user.try_new("release", &[]).await.ok();
    assert_eq!(members(&user.seat("release")).await, json!(["lead"]));
}

#[tokio::test]
async fn a_room_goes_by_its_name_its_slug_or_the_start_of_that() {
    let user = Supervisor::new().await;
    let [me, ..] = user.team("release").await;
    user.team("docs").await;
    assert!(user.run(&["rename", "release", "Docs"]).await.failed(2).contains("already stands"));
    user.run(&["rename", "release", "Release 4.2"]).await.ok();
    for room in ["release 4.2", me.slug(), &me.slug()[..8], &me.url()] {
        assert!(user.run(&["status", room]).await.ok().starts_with("Release 4.2"), "{room}");
    }
    assert!(user.run(&["status", "release"]).await.failed(2).contains("docs and Release 4.2"));
    assert!(user.run(&["rooms"]).await.ok().contains(&format!("Release 4.2  {}", me.url())));
}

#[tokio::test]
async fn forget_says_what_is_lost_and_leaves_nothing_of_the_room() {
    let user = Supervisor::new().await;
    user.team("docs").await;
    let before = user.files();
    let [_, dev, _] = user.team("release").await;
    dev.say("Some words to keep").await;
    user.run(&["status", "release"]).await.ok();

    let unasked = user.run(&["forget", "release"]).await.failed(2);
    assert!(unasked.contains("token") && unasked.contains("its operator, for good"), "{unasked}");
    user.seat("release");
    user.run(&["forget", "release", "--yes"]).await.ok();
    assert_eq!(user.files(), before);
}
