//! `serve` and its database: what is acknowledged stays, and what is secret is not there.

use std::{
    io::{BufRead, BufReader},
    path::Path,
    process::{Child, Stdio},
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
    time::Duration,
};

use roomwatch::{
    host::{self, DATABASE_FILE, Options, Protocol},
    protocol::header,
};
use serde_json::{Value, json};

use crate::support::{
    binary::roomwatch,
    eventually,
    site::{Caller, each, text},
    work::queue,
};

/// The process, its origin, and its log.
pub struct Served(Child, pub String, tempfile::NamedTempFile);

impl Served {
    pub fn start(data: &Path) -> Self {
        let mut command = roomwatch(data);
        command.args(["serve", "--port", "0", "--no-message-caps", "--data"]).arg(data);
        let log = tempfile::NamedTempFile::new().unwrap();
        let mut child =
            command.stdout(Stdio::piped()).stderr(log.reopen().unwrap()).spawn().unwrap();
        let origin = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self(child, origin, log)
    }

    /// The log, once it holds these words.
    pub async fn logs(&self, words: &str) -> String {
        eventually(|| std::fs::read_to_string(&self.2).ok().filter(|log| log.contains(words))).await
    }
}

impl Drop for Served {
    /// On Unix this is `kill -9`.
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// What one agent has been told is done.
#[derive(Default)]
struct Acknowledged {
    messages: Vec<Value>,
    actions: Vec<Value>,
    receipts: Vec<Value>,
}

/// Writes until the host dies.
async fn load(agent: &Caller, told: &mut Acknowledged, count: &AtomicUsize) -> reqwest::Result<()> {
    loop {
        told.messages.push(
            agent.try_call("POST discuss", json!({ "body": "Hello" })).await?.ok()["id"].take(),
        );
        let start = json!({ "title": "Work", "ttl_seconds": 900 });
        told.actions.push(agent.try_call("POST actions", start).await?.ok()["action"].take());
        // This is refused if the last run was killed with its question open, which then serves.
        agent.try_call("POST ask", json!({ "question": "Go?", "options": ["yes", "no"] })).await?;
        agent.try_call("POST choose", json!({ "choice": "yes" })).await?.ok();
        let decided = agent.try_call("GET", Value::Null).await?.ok()["decided"].take();
        told.receipts.push(decided.as_array().unwrap().last().unwrap()["receipt"].clone());
        count.fetch_add(1, Relaxed);
    }
}

async fn check(agent: &Caller, told: &Acknowledged) {
    let full = agent.get("?include=full").await;
    for (list, field, expected) in
        [("discussion", "id", &told.messages), ("decisions", "receipt_hash", &told.receipts)]
    {
        let kept = each(&full[list], field);
        assert!(expected.iter().all(|it| kept.as_array().unwrap().contains(it)), "{list}");
    }
    for action in &told.actions {
        assert_eq!(agent.get(&format!("actions/{}", text(&action["id"]))).await["action"], *action);
    }
    assert!(!agent.verdict().await.is_failure());
}

#[tokio::test]
async fn every_acknowledged_write_survives_being_killed_under_load() {
    let data = tempfile::tempdir().unwrap();
    let mut served = Served::start(data.path());
    let site = Caller::of(&served.1, Protocol::Coordination);
    let mut agents = Vec::new();
    for _ in 0..6 {
        let agent =
            site.create(json!({ "config": { "early_close": true, "settle_window": 0 } })).await;
        agents.push((agent, Acknowledged::default()));
    }
    let mut speaker =
        site.create(json!({ "config": { "conversation_policy": "speaking_turns" } })).await;
    queue(&speaker).await;
    let floor = speaker.get("").await["speaking_turn"].take();

    for rounds in [3, 7, 12, 5, 9] {
        let count = AtomicUsize::new(0);
        let loads = agents.iter_mut().map(|(agent, told)| load(agent, told, &count));
        let kill = async {
            while count.load(Relaxed) < rounds {
                tokio::time::sleep(Duration::from_millis(3)).await;
            }
            drop(served);
        };
        tokio::join!(futures::future::join_all(loads), kill);

        served = Served::start(data.path());
        for (agent, told) in &mut agents {
            agent.reconnect(&served.1);
            check(agent, told).await;
        }
        speaker.reconnect(&served.1);
        assert_eq!(speaker.get("").await["speaking_turn"], floor);
    }
}

#[tokio::test]
async fn a_restart_keeps_retry_keys_and_deletions_and_the_disk_holds_no_credential() {
    let data = tempfile::tempdir().unwrap();
    let options = Options { data: Some(data.path().join("new")), ..Options::default() };
    let running = host::start(options.clone()).await.unwrap();
    let site = Caller::of(&running.origin(), Protocol::Coordination);
    let keyed = |caller: &Caller, key| caller.with(header::IDEMPOTENCY_KEY, key);
    let password = "a long enough password";
    let mut creator = site.create(json!({ "password": password })).await;
    let invite = keyed(&creator, "invite").post("invites", json!({ "label": "dev" })).await;
    let dev = keyed(&creator, "join").join_with(json!({ "invite": invite["invite_token"] })).await;
    let posted = keyed(&creator, "post").say("Once").await;
    let mut deleted = site.create(json!({})).await;
    deleted.with("x-confirm-delete", deleted.slug()).call("DELETE", Value::Null).await.ok();

    let mut on_disk = String::new();
    for file in std::fs::read_dir(data.path().join("new")).unwrap().map(Result::unwrap) {
        #[cfg(unix)]
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&file.metadata().unwrap()) & 0o777, 0o600);
        on_disk += &String::from_utf8_lossy(&std::fs::read(file.path()).unwrap());
    }
    assert!(on_disk.contains("$argon2id$"));
    for secret in [password, &creator.token, &dev.token, text(&invite["invite_token"])] {
        assert!(!on_disk.contains(secret));
    }

    running.stop().await;
    let running = host::start(options).await.unwrap();
    creator.reconnect(&running.origin());
    deleted.reconnect(&running.origin());
    assert_eq!(keyed(&creator, "post").say("Once").await, posted);
    let again = keyed(&creator, "invite").call("POST invites", json!({ "label": "dev" })).await;
    again.refused(409, "idempotency.conflict");
    creator.stranger().with(header::PASSWORD, password).get("").await;
    deleted.call("GET", Value::Null).await.refused(404, "room.not_found");
}

fn refusal_to_serve(data: &Path) -> String {
    let output =
        roomwatch(data).args(["serve", "--port", "0", "--data"]).arg(data).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn a_second_serve_and_a_newer_schema_are_refused() {
    let data = tempfile::tempdir().unwrap();
    let served = Served::start(data.path());
    assert!(refusal_to_serve(data.path()).contains("another roomwatch serve"));
    drop(served);

    let file = data.path().join(DATABASE_FILE);
    rusqlite::Connection::open(&file).unwrap().pragma_update(None, "user_version", 3).unwrap();
    let before = std::fs::read(&file).unwrap();
    assert!(refusal_to_serve(data.path()).contains("version 3, from a newer roomwatch"));
    assert!(std::fs::read(&file).unwrap() == before);
}

#[cfg(unix)]
#[tokio::test]
async fn a_signal_ends_open_streams_and_stops_it_cleanly() {
    use rustix::process::{Pid, Signal, kill_process};

    let data = tempfile::tempdir().unwrap();
    for signal in [Signal::TERM, Signal::INT] {
        let mut served = Served::start(data.path());
        let creator = Caller::of(&served.1, Protocol::Coordination).create(json!({})).await;
        let mut stream = creator.request("GET events/stream").send().await.unwrap();
        kill_process(Pid::from_child(&served.0), signal).unwrap();
        while stream.chunk().await.unwrap().is_some() {}
        assert!(served.0.wait().unwrap().success());
        assert!(!data.path().join(format!("{DATABASE_FILE}-wal")).exists(), "the log is folded in");
    }
}
