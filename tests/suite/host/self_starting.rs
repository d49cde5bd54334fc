//! The host that starts by itself. Each one ends when its test's home folder is removed.

use std::{
    fs,
    io::{BufRead, BufReader},
    net::{TcpListener, TcpStream},
    path::PathBuf,
    process::{Child, Command, Stdio},
};

use roomwatch::host::{self, Options};
use rustix::process::{Pid, Signal, getsid, kill_process};
use serde_json::Value;

use crate::support::{
    binary::{Home, Ran, roomwatch},
    eventually,
};

pub struct User(pub Home);

/// A process that ends with its test.
pub struct Foreground(Child);

impl Drop for Foreground {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

impl User {
    pub fn new() -> Self {
        Self(Home::new())
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = roomwatch(&self.0.path(""));
        command.env("ROOMWATCH_PORT", "0").args(args);
        command
    }

    pub async fn run(&self, args: &[&str]) -> Ran {
        Ran::of(self.command(args)).await
    }

    fn making(&self, room: &str) -> Command {
        self.command(&["new", room, "--about", "a trial", "--name", "supervisor", "-y", "--json"])
    }

    /// Its URL.
    pub async fn make(&self, room: &str) -> String {
        let made: Value = Ran::of(self.making(room)).await.ok().parse().unwrap();
        made["room"].as_str().unwrap().to_owned()
    }

    /// Returns once it has printed its first line.
    pub fn start(&self, args: &[&str]) -> (Foreground, String) {
        let mut command = self.command(args);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let line = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        (Foreground(child), line)
    }

    pub fn data(&self) -> PathBuf {
        self.0.path(".local/share/roomwatch/host")
    }

    fn record(&self) -> Value {
        fs::read_to_string(self.data().join("serving.json")).unwrap().parse().unwrap()
    }

    fn pid(&self) -> Pid {
        Pid::from_raw(self.record()["pid"].as_i64().unwrap() as i32).unwrap()
    }

    pub fn port(&self) -> u16 {
        self.record()["port"].as_u64().unwrap() as u16
    }

    pub async fn crash(&self) {
        kill_process(self.pid(), Signal::KILL).unwrap();
        closed(self.port()).await;
    }
}

fn listens(port: u16) -> bool {
    TcpStream::connect(("127.0.0.1", port)).is_ok()
}

async fn closed(port: u16) {
    eventually(|| (!listens(port)).then_some(())).await;
}

#[tokio::test]
async fn a_race_starts_one_host_which_leaves_the_terminal_and_ends_with_its_folder() {
    let user = User::new();
    let rooms = futures::future::join_all(["a", "b", "c", "d"].map(|name| user.make(name))).await;
    let port = user.port();
    for url in rooms {
        assert!(url.starts_with(&format!("http://127.0.0.1:{port}/r/")), "{url}");
    }
    assert_eq!(getsid(Some(user.pid())).unwrap(), user.pid());
    let log = || fs::read_to_string(user.data().join("host.log")).ok();
    let log = eventually(|| log().filter(|log| log.matches("created").count() == 4)).await;
    assert_eq!(log.matches("started").count(), 1, "{log}");
    drop(user);
    closed(port).await;
}

#[tokio::test]
async fn a_saved_seat_starts_it_again_after_a_stop_or_a_crash_and_its_log_stays_small() {
    let user = User::new();
    assert!(user.run(&["serve", "--stop"]).await.ok().contains("not running"));
    user.make("plan").await;
    assert!(user.run(&["serve", "--stop"]).await.ok().contains("has stopped"));
    assert!(!listens(user.port()));
    let log = user.data().join("host.log");
    fs::write(&log, vec![b'.'; 1 << 20]).unwrap();
    user.run(&["say", "plan", "after the stop"]).await.ok();
    eventually(|| (fs::metadata(&log).ok()?.len() < 10_000).then_some(())).await;
    user.crash().await;
    assert!(user.run(&["status", "plan"]).await.ok().contains("after the stop"));
}

#[tokio::test]
async fn a_running_command_restarts_a_crashed_host_but_does_not_undo_a_stop() {
    use roomwatch::host::{Folder, Launcher};

    let user = User::new();
    let url = user.make("plan").await;
    let mut recorder = user.command(&["record", "plan", "trace.jsonl"]);
    let _recorder = Foreground(recorder.stderr(Stdio::null()).spawn().unwrap());
    eventually(|| fs::metadata(user.0.path("trace.jsonl")).ok().filter(|it| it.len() > 0)).await;
    let first = user.pid();
    kill_process(first, Signal::KILL).unwrap();
    eventually(|| (user.pid() != first).then_some(())).await;

    let earlier = Launcher::new(Folder::new(&user.data()));
    user.run(&["status", "plan"]).await.ok();
    user.run(&["serve", "--stop"]).await.ok();
    let (room, _) = roomwatch::protocol::Address::parse(&url).unwrap();
    let refusal = earlier.prepare_for(&room.origin, &[room.slug]).unwrap_err();
    assert!(refusal.to_string().contains("was stopped"), "{refusal}");
}

#[tokio::test]
async fn another_program_on_the_port_is_never_taken_for_the_host() {
    let user = User::new();
    user.make("plan").await;
    let neighbour = User::new();
    let mut on_the_same_port = neighbour.making("theirs");
    on_the_same_port.env("ROOMWATCH_PORT", user.port().to_string());
    assert!(Ran::of(on_the_same_port).await.failed(2).contains("another program has its port"));

    user.run(&["serve", "--stop"]).await.ok();
    let squatter = TcpListener::bind(("127.0.0.1", user.port())).unwrap();
    squatter.set_nonblocking(true).unwrap();
    for command in [user.command(&["say", "plan", "hello"]), user.making("second")] {
        assert!(Ran::of(command).await.failed(2).contains("another program has its port"));
    }
    assert!(squatter.accept().is_err(), "it was sent a request");
}

#[tokio::test]
async fn a_host_from_before_an_upgrade_is_replaced_or_named() {
    let user = User::new();
    user.make("plan").await;
    let first = user.pid();
    let mut record = user.record();
    record["version"] = "0.0.1".into();
    fs::write(user.data().join("serving.json"), record.to_string()).unwrap();
    user.run(&["status", "plan"]).await.ok();
    let second = user.pid();
    assert_ne!(second, first);
    user.run(&["status", "plan"]).await.ok();
    assert_eq!(user.pid(), second);

    // Like the host of 0.2.0, this one keeps no record.
    user.run(&["serve", "--stop"]).await.ok();
    let _old =
        host::start(Options { data: Some(user.data()), ..Options::default() }).await.unwrap();
    let ran = user.run(&["status", "plan"]).await;
    assert!(ran.status == 0 && ran.err.contains("roomwatch serve --stop"), "{ran:?}");
}

#[tokio::test]
async fn serve_takes_over_at_the_same_address_and_can_be_stopped_from_elsewhere() {
    let user = User::new();
    let url = user.make("plan").await;
    let (mut served, origin) = user.start(&["serve"]);
    assert!(url.starts_with(&origin), "{url} is not on {origin}");
    assert!(user.make("second").await.starts_with(&origin));
    assert_eq!(user.pid(), Pid::from_child(&served.0));
    user.run(&["serve", "--stop"]).await.ok();
    assert!(served.0.wait().unwrap().success());
}

#[tokio::test]
async fn an_agents_seat_starts_it_too() {
    let user = User::new();
    let url = user.make("plan").await;
    let block = user.run(&["invite", "plan", "docs"]).await.ok();
    let invite = block.split(['=', ' ', '\n', '\'']).find(|word| word.starts_with("it_")).unwrap();
    // It takes the seat, and ends when it finds that nobody is on its stdin.
    let mut server = user.command(&["mcp", &url, "--as", "docs"]);
    server.env("GRP_INVITE", invite);
    Ran::of(server).await;
    user.crash().await;
    let mut say = user.command(&["say", &url, "I am back"]);
    say.env("ROOMWATCH_ROOM", &url).env("ROOMWATCH_AGENT", "docs");
    Ran::of(say).await.ok();
    assert!(user.run(&["status", "plan"]).await.ok().contains("I am back"));
}
