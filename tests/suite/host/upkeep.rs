//! A host that is left running: backups, damage, old answers, crowds, its port and its log.

use std::{path::Path, time::Duration};

use roomwatch::{
    host::{self, Capacity, DATABASE_FILE, Options, Protocol},
    protocol::*,
};
use rusqlite::Connection;
use serde_json::{Value, json};
use tokio::{io::AsyncReadExt, net::TcpStream};

use super::durability::Served;
use crate::support::{
    binary::{Ran, roomwatch},
    eventually,
    site::{Caller, each, site, text},
};

fn on(data: &Path) -> Options {
    Options { data: Some(data.into()), ..Options::default() }
}

fn number(data: &Path, sql: &str) -> u32 {
    let database = Connection::open(data.join(DATABASE_FILE)).unwrap();
    database.query_row(sql, [], |row| row.get(0)).unwrap()
}

#[tokio::test]
async fn a_backup_of_a_running_host_is_whole_and_replaces_nothing() {
    let home = tempfile::tempdir().unwrap();
    let data = home.path().join("data");
    let copy = home.path().join("copy");
    let back_up = async |from: &Path| {
        let mut command = roomwatch(home.path());
        command.arg("backup").arg(&copy).arg("--data").arg(from);
        Ran::of(command).await
    };
    assert!(back_up(&data).await.failed(2).contains("there is no host's data"));
    let creator = site(on(&data)).await.create(json!({})).await;
    let plan = creator.draft("Kept").await;
    assert!(back_up(&data).await.ok().starts_with("Copied 1 room "));
    assert!(back_up(&data).await.failed(2).contains("exists already"));
    let lost = creator.publish(&plan, "Lost").await.ok();

    let mut restored = creator.clone();
    let running = host::start(on(&copy)).await.unwrap();
    restored.origin = running.origin();
    assert_eq!(
        restored.get(DISCOVERY_PATH).await["keys"],
        creator.get(DISCOVERY_PATH).await["keys"]
    );
    let path = format!("artifacts/{}", text(&lost["artifact"]["id"]));
    assert_eq!(restored.get(&path).await["revision"]["content"], "Kept");
    let other = restored.publish(&plan, "Other").await.ok();
    assert_ne!(other["revision"]["id"], lost["revision"]["id"]);
}

#[tokio::test]
async fn a_damaged_room_is_set_aside_untouched_and_named_while_the_rest_are_served() {
    let damage = [
        "DELETE FROM records WHERE room = ?1 AND kind = 'event' AND position = 1",
        "DELETE FROM records WHERE room = ?1 AND kind = 'event' AND position = 2",
        "DELETE FROM records WHERE room = ?1 AND kind = 'token'",
        "DELETE FROM records WHERE room = ?1 AND kind = 'head'",
        "UPDATE records SET json = '{' WHERE room = ?1 AND kind = 'member'",
        "UPDATE records SET json = x'ff' WHERE room = ?1 AND kind = 'event'",
    ];
    let data = tempfile::tempdir().unwrap();
    let served = Served::start(data.path());
    let mut rooms = Vec::new();
    for _ in 0..=damage.len() {
        let creator = Caller::of(&served.1, Protocol::Coordination).create(json!({})).await;
        creator.say("One").await;
        creator.say("Two").await;
        rooms.push(creator);
    }
    drop(served);
    let database = Connection::open(data.path().join(DATABASE_FILE)).unwrap();
    for (sql, room) in damage.iter().zip(&rooms) {
        database.execute(sql, [room.slug()]).unwrap();
    }
    let rows = number(data.path(), "SELECT count(*) FROM records");

    let served = Served::start(data.path());
    rooms.iter_mut().for_each(|room| room.reconnect(&served.1));
    let sound = rooms.pop().unwrap();
    assert_eq!(each(&sound.get("").await["discussion"], "said"), json!(["One", "Two"]));
    for room in rooms {
        room.call("POST discuss", json!({ "body": "Three" })).await.refused(503, "room.set_aside");
        served.logs(&format!("room {} is set aside", room.slug())).await;
    }
    assert_eq!(number(data.path(), "SELECT count(*) FROM records"), rows);
}

#[tokio::test]
async fn a_version_whose_text_is_damaged_is_not_served() {
    let data = tempfile::tempdir().unwrap();
    let running = host::start(on(data.path())).await.unwrap();
    let mut creator = Caller::of(&running.origin(), Protocol::Coordination).create(json!({})).await;
    let artifact = creator.artifact_of(&creator.draft("Sound").await).await.id;
    running.stop().await;
    let database = Connection::open(data.path().join(DATABASE_FILE)).unwrap();
    database.execute("UPDATE records SET body = replace(body, 'Sound', 'Wrong')", []).unwrap();
    let running = host::start(on(data.path())).await.unwrap();
    creator.reconnect(&running.origin());
    creator
        .call(&format!("GET artifacts/{artifact}"), Value::Null)
        .await
        .refused(500, "internal.error");
}

#[tokio::test]
async fn a_kept_answer_holds_no_copy_of_a_version_and_goes_after_a_day() {
    let data = tempfile::tempdir().unwrap();
    let creator = site(on(data.path())).await.create(json!({})).await;
    let keyed = creator.with(header::IDEMPOTENCY_KEY, "k");
    let body = json!({ "name": "Plan", "kind": "native", "content": "Text. ".repeat(10_000) });
    let first = keyed.post("artifacts", body.clone()).await;
    let kept = || number(data.path(), "SELECT count(*) FROM records WHERE kind = 'retry'");
    assert!(number(data.path(), "SELECT length(body) FROM records WHERE kind = 'retry'") < 2000);
    creator.pass(23 * 3600);
    assert_eq!(keyed.post("artifacts", body.clone()).await, first);
    creator.pass(3600 + 600);
    eventually(|| (kept() == 0).then_some(())).await;
    assert_ne!(keyed.post("artifacts", body).await["artifact"]["id"], first["artifact"]["id"]);
}

#[tokio::test]
async fn port_zero_is_the_same_port_again_and_the_log_holds_no_credential_or_text() {
    let data = tempfile::tempdir().unwrap();
    let served = Served::start(data.path());
    let creator = Caller::of(&served.1, Protocol::Coordination).create(json!({})).await;
    creator.say("Private words").await;
    let mistaken = format!("DELETE invites/{}", creator.token);
    creator.call(&mistaken, Value::Null).await.refused(404, "invite.not_found");
    let log = served.logs("code=invite.not_found").await;
    assert!(
        log.contains("POST /discuss") && !log.contains("Private") && !log.contains(&creator.token)
    );
    drop(served);

    let address = creator.origin.trim_start_matches("http://");
    let squatter = eventually(|| std::net::TcpListener::bind(address).ok()).await;
    Served::start(data.path()).logs("seats from earlier runs").await;
    drop(squatter);
    assert_eq!(Served::start(data.path()).1, creator.origin);
}

#[tokio::test]
async fn idle_connections_are_closed_in_time_and_at_once_in_a_crowd() {
    for (connections, idle) in [(100, Duration::from_millis(200)), (8, Duration::from_secs(3600))] {
        let site =
            site(Options { capacity: Capacity { connections, idle }, ..Options::default() }).await;
        let mut silent = Vec::new();
        for _ in 0..12 {
            silent
                .push(TcpStream::connect(site.origin.trim_start_matches("http://")).await.unwrap());
        }
        site.get("/healthz").await;
        silent[0].read_to_end(&mut Vec::new()).await.unwrap();
    }
}

#[tokio::test]
async fn agents_who_fill_every_place_to_wait_do_not_shut_a_watcher_out() {
    let capacity = Capacity { connections: 64, ..Capacity::default() };
    let creator = site(Options { capacity, ..Options::default() }).await.create(json!({})).await;
    let wait = |_| Box::pin(creator.call("GET next-action?wait=50", Value::Null));
    let (one_too_many, _, waiting) =
        futures::future::select_all((0..=capacity.polls()).map(wait)).await;
    one_too_many.refused(429, "rate_limit.exceeded");
    assert_eq!(creator.request("GET events/stream").send().await.unwrap().status(), 200);
    assert_eq!(creator.get("next-action?wait=0").await["status"], "timeout");
    creator.ask(&["a", "b"]).await;
    for reply in futures::future::join_all(waiting).await {
        assert_eq!(reply.ok()["status"], "actionable");
    }
}

#[tokio::test]
async fn long_answers_are_compressed_and_streams_are_not() {
    let creator = site(Options::default())
        .await
        .create(json!({ "config": { "visibility": "public" } }))
        .await;
    creator.say(&"Words. ".repeat(5000)).await;
    let http = reqwest::Client::builder().no_proxy().no_gzip().tls_certs_only([]).build().unwrap();
    for (path, compressed) in [("", true), ("/events/stream", false)] {
        let request = http.get(format!("{}{}{path}", creator.origin, creator.room));
        let response = request.header("accept-encoding", "gzip").send().await.unwrap();
        assert_eq!(response.headers().contains_key("content-encoding"), compressed);
    }
}

#[tokio::test]
async fn damage_stops_no_backup_and_one_room_can_be_brought_back() {
    let home = tempfile::tempdir().unwrap();
    let [data, earlier, later] = ["data", "earlier", "later"].map(|name| home.path().join(name));
    let running = host::start(on(&data)).await.unwrap();
    let site = Caller::of(&running.origin(), Protocol::Coordination);
    let [mut gapped, mut torn, mut sound] =
        futures::future::join_all([(); 3].map(|()| site.create(json!({}))))
            .await
            .try_into()
            .ok()
            .unwrap();
    torn.draft(&"Torn. ".repeat(10_000)).await;
    running.stop().await;
    host::back_up(&data, &earlier).unwrap();
    let file = data.join(DATABASE_FILE);
    let gap = "DELETE FROM records WHERE room = ?1 AND kind = 'token'";
    Connection::open(&file).unwrap().execute(gap, [gapped.slug()]).unwrap();
    let mut bytes = std::fs::read(&file).unwrap();
    let is_text =
        |page: &&mut [u8]| page[4..].chunks(12).all(|it| it.contains(&b'T') || it.len() < 12);
    bytes.chunks_mut(4096).find(is_text).unwrap().fill(0);
    std::fs::write(&file, bytes).unwrap();

    let mut command = roomwatch(home.path());
    command.args(["backup", "later", "--data", "data"]);
    let Ran { status, out, .. } = Ran::of(command).await;
    assert!(status == 1 && out.starts_with("Copied 1 room "), "{out}");
    assert!(
        out.contains(&format!("{} is damaged, and is copied as it is", gapped.slug())),
        "{out}"
    );
    assert!(out.contains(&format!("{} is damaged, and is NOT in the copy", torn.slug())), "{out}");

    // The manual's recipe.
    let database = Connection::open(later.join(DATABASE_FILE)).unwrap();
    database.execute("ATTACH ?1 AS backup", [earlier.join(DATABASE_FILE).to_str()]).unwrap();
    for slug in [gapped.slug(), torn.slug()] {
        database.execute("DELETE FROM records WHERE room = ?1", [slug]).unwrap();
        let back = "INSERT INTO records SELECT * FROM backup.records WHERE room = ?1";
        database.execute(back, [slug]).unwrap();
    }
    drop(database);
    let running = host::start(on(&later)).await.unwrap();
    for room in [&mut gapped, &mut torn, &mut sound] {
        room.reconnect(&running.origin());
        room.say("Here again").await;
    }
}
