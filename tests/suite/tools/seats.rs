//! A seat is taken once, and is the agent's alone.

use super::*;

async fn roster(creator: &Caller) -> Value {
    let read = creator.get("").await;
    json!([
        crate::support::site::each(&read["roster"]["joined"], "name"),
        read["roster"]["waiting_for"]
    ])
}

fn failing(mut command: Command) -> Command {
    command.stdin(Stdio::null());
    command
}

#[tokio::test]
async fn servers_that_start_together_share_one_seat_and_agents_do_not() {
    let creator = empty_room(json!({ "visibility": "private" })).await;
    let home = Home::new();
    let token = invite(&creator, "docs").await;
    let start = |name| {
        let mut command = server(&home, &creator.url(), name);
        command.env("GRP_INVITE", &token);
        Agent::start(command)
    };
    let (first, second, third) = tokio::join!(start("docs"), start("Docs"), start("docs"));
    let security = Agent::invited(&home, &creator, "security").await;
    for (agent, words) in [(&first, "one"), (&second, "two"), (&third, "three")] {
        agent.call("say", json!({ "text": words })).await;
    }
    has(&security.read().await, &["You are security", ">docs: one\n>docs: two\n>docs: three"]);
    assert_eq!(roster(&creator).await, json!([["lead", "docs", "security"], []]));

    let mut twin = server(&home, &creator.url(), "other");
    twin.env("GRP_INVITE", &token);
    has(&Ran::of(failing(twin)).await.failed(2), &["other needs one of its own"]);
    first.read().await;
    let listed = Ran::of({
        let mut rooms = roomwatch(&home.path(""));
        rooms.args(["rooms", "--json"]);
        rooms
    });
    assert_eq!(listed.await.json(), json!([]));
}

#[tokio::test]
async fn the_users_seat_invites_an_agent_and_its_unused_invite_is_not_waited_for() {
    let site = crate::support::site::site(Default::default()).await;
    let home = Home::new();
    let mut new = roomwatch(&home.path(""));
    new.args(["new", "release", "--about", "Ship", "--agents", "docs", "--name", "lead"]);
    new.args(["--host", &site.origin, "--yes", "--json"]);
    let made = Ran::of(new).await.json();
    let docs = Agent::start(server(&home, "Release", "docs")).await;
    let said = docs.read().await;
    has(
        &said,
        &["You are docs in the room \"release\"", "lead (who made the room)", "call `wait`"],
    );
    assert!(!said.contains("joining"), "{said}");

    let under_a_runner = |arguments: &[&str]| {
        let mut command = roomwatch(&home.path(""));
        command.arg("mcp").args(arguments);
        command.env("ROOMWATCH_ROOM", text(&made["room"])).env("ROOMWATCH_AGENT", "docs");
        command
    };
    has(&Agent::start(under_a_runner(&[])).await.read().await, &["You are docs", "end your turn"]);
    let another = failing(under_a_runner(&["release", "--as", "security"]));
    has(&Ran::of(another).await.failed(2), &["can take no other seat"]);
    has(
        &Ran::of(failing(server(&home, "release", "lead"))).await.failed(2),
        &["already in the room"],
    );
}

#[tokio::test]
async fn an_inherited_token_is_not_taken_for_the_agents() {
    let creator = empty_room(json!({})).await;
    let home = Home::new();
    let mut command = failing(server(&home, &creator.url(), "docs"));
    command.env("GRP_TOKEN", &creator.token);
    has(&Ran::of(command).await.failed(2), &["GRP_TOKEN is the seat of lead, not of docs"]);
    let bare = failing(server(&home, &creator.url(), "docs"));
    has(&Ran::of(bare).await.failed(2), &["set GRP_INVITE"]);
}

#[tokio::test]
async fn a_seat_that_another_has_taken_is_not_taken_back() {
    let creator = empty_room(json!({})).await;
    let home = Home::new();
    let token = invite(&creator, "docs").await;
    let start = || {
        let mut command = server(&home, &creator.url(), "docs");
        command.env("GRP_INVITE", &token);
        Agent::start(command)
    };
    start().await.end().await;
    let elsewhere = creator.join_with(json!({ "invite": token })).await;
    has(
        &start().await.refused("read", json!({})).await,
        &["joined this seat again", "tell your user"],
    );
    elsewhere.say("Still here").await;
}

#[tokio::test]
async fn the_log_has_calls_and_refusals_and_no_words_or_credential() {
    let creator = empty_room(json!({})).await;
    let home = Home::new();
    let docs = Agent::invited(&home, &creator, "docs").await;
    let seat = saved_seat(&home, &creator.url(), "docs");
    assert!(seat.is_served() && seat.calls().is_none());
    docs.read().await;
    docs.read().await;
    creator.say("Wait for me").await;
    docs.refused("say", json!({ "text": "A private thought" })).await;
    docs.refused("vote", json!({})).await;
    let waking = async {
        crate::support::eventually(|| seat.listening()).await;
        creator.say("Go").await
    };
    tokio::join!(docs.call("wait", json!({})), waking);
    let describe = |call: &roomwatch::protocol::LoggedCall| {
        format!("{} x{} {}", call.operation, call.count, call.result())
    };
    let logged: Vec<_> = seat.calls().unwrap().iter().map(describe).collect();
    let expected = [
        "read x2 200",
        "discuss x1 412 state.precondition_failed",
        "read x1 200",
        "vote x1 409 tool.refused",
        "wait x1 200",
    ];
    assert_eq!(logged, expected);
    assert_eq!(seat.listening(), None);

    for _ in 0..600 {
        docs.refused("say", json!({ "words": "A private thought" })).await;
    }
    let log = std::fs::read_to_string(seat.calls_path()).unwrap();
    assert!(log.len() <= 64 << 10, "{}", log.len());
    assert!(!log.contains("thought") && !log.contains(seat.seat.token.as_ref().unwrap().expose()));
    docs.end().await;
    assert!(!seat.is_served());
}

#[tokio::test]
async fn the_stall_rules_judge_a_seat_by_its_own_log_on_a_host_that_keeps_none() {
    let [creator, dev, _] = room(json!({})).await;
    let proxy = crate::support::proxy::Proxy::before(&creator.origin).await;
    proxy.hide_extensions();
    let url = format!("{}/r/{}", proxy.origin, creator.slug());
    let home = Home::new();
    let docs = Agent::invited_at(&url, &home, &creator, "docs").await;
    let action = dev.draft("A plan").await;
    dev.submit(&action).await.ok();
    for number in 0..5 {
        docs.refused("review", json!({ "verdict": "approve" })).await;
        dev.say(&format!("Thought {number}")).await;
        docs.refused("say", json!({ "text": "Mine" })).await;
    }
    let run = |arguments: &[&str]| {
        let mut command = roomwatch(&home.path(""));
        command.args(arguments).env("GRP_TOKEN", &creator.token);
        Ran::of(command)
    };
    has(&run(&["agents", &url, "docs"]).await.ok(), &["409 tool.unread", "refused 5 times"]);
    let why = run(&["why", &url, "--json"]).await.out;
    has(
        &why,
        &[
            "always behind",
            "409 tool.unread",
            "Call `read` with artifact",
            &format!("This is the room {url}"),
        ],
    );
}

#[tokio::test]
async fn a_seat_of_the_first_format_opens_whole_and_is_told_nothing_twice() {
    let folder = tempfile::tempdir().unwrap();
    let fixture = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/agent-v1");
    crate::stored::copy(&fixture, folder.path());
    let store = roomwatch::store::Store::in_folder(folder.path());
    let stored = store.agent_seats(&store.seats_of_all_agents()[0].address).remove(0);
    assert_eq!((stored.name.as_str(), stored.seat.room_name()), ("docs", "release"));
    assert!(stored.invite.is_some());
    let calls: Vec<_> =
        stored.calls().unwrap().iter().map(|it| format!("{} {}", it.operation, it.count)).collect();
    assert_eq!(calls, ["read 1", "discuss 1", "read 2", "publish 1", "wait 1"]);

    // The host is on another port now, so its room has other folders.
    let stopped = json!({ "at": "2027-01-02T11:40:09Z" });
    let site = crate::stored::host_as_it_stopped(&folder.path().join("host"), &stopped).await;
    let url = format!("{}/r/{}", site.origin, stored.seat.address.slug);
    let home = Home::new();
    let mut command = server(&home, &url, "docs");
    command.env("GRP_TOKEN", stored.seat.token.as_ref().unwrap().expose());
    let docs = Agent::start(command).await;
    let given = saved_seat(&home, &url, "docs").folder().join("given.jsonl");
    std::fs::copy(stored.folder().join("given.jsonl"), given).unwrap();
    has(&docs.read().await, &["Nothing is new.", "a review of \"Plan\" v1 from lead"]);
}
