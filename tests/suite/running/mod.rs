//! `roomwatch run`, with small shell scripts as the agents' programs.

mod acting;
mod assistants;
mod bounds;
mod starting;
mod stopping;

use std::{
    fs,
    path::Path,
    process::{Child, Command, Stdio},
};

use roomwatch::{protocol::*, store::Store};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::support::{
    binary::{Home, Ran, roomwatch},
    eventually,
    site::{Caller, each, site},
    work::{queue, titled},
};

/// Notes each run, and then does what the test has put in `act.sh`.
const AGENT: &str = r#"cat > "$ROOMWATCH_AGENT.prompt"
echo run >> "$ROOMWATCH_AGENT.runs"
. ./act.sh"#;
/// Starts a second process, writes down both their ids, and stays.
const STAY: &str = r#"sleep 300 & echo $$ $! > "$ROOMWATCH_AGENT.pids"; wait"#;

/// A user who has made the room `release`, and invited `docs` and `security`.
struct Team {
    home: Home,
    host: Caller,
}

/// A `roomwatch run` with no terminal.
struct Runner(Child);

impl Team {
    async fn new(more: &[&str]) -> Self {
        let team = Self { home: Home::new(), host: site(Default::default()).await };
        let new = ["new", "release", "--about", "Ship 4.2", "--agents", "docs,security"];
        team.run(&[&new[..], &["--host", &team.host.origin], more].concat()).await.ok();
        team.act("");
        team
    }

    fn act(&self, script: &str) {
        fs::write(self.home.path("act.new"), script).unwrap();
        fs::rename(self.home.path("act.new"), self.home.path("act.sh")).unwrap();
    }

    fn configure(&self, text: &str) {
        fs::create_dir_all(self.home.path(".config/roomwatch")).unwrap();
        fs::write(self.home.path(".config/roomwatch/config.toml"), text).unwrap();
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = roomwatch(&self.home.path(""));
        command.args(args).env("PATH", "/usr/bin:/bin").env("RW", env!("CARGO_BIN_EXE_roomwatch"));
        command
    }

    async fn run(&self, args: &[&str]) -> Ran {
        Ran::of(self.command(args)).await
    }

    fn start(&self, more: &[&str]) -> Runner {
        self.spawn(self.command(&[&["run", "release"], more, &["--", "sh", "-c", AGENT]].concat()))
    }

    fn spawn(&self, mut command: Command) -> Runner {
        let log =
            fs::File::options().create(true).append(true).open(self.home.path("log")).unwrap();
        command.stdin(Stdio::null()).stdout(log.try_clone().unwrap()).stderr(log);
        Runner(command.spawn().unwrap())
    }

    fn file(&self, name: &str) -> String {
        fs::read_to_string(self.home.path(name)).unwrap_or_default()
    }

    fn runs(&self, name: &str) -> usize {
        self.file(&format!("{name}.runs")).lines().count()
    }

    /// Waits until the runners have said this so many times.
    async fn logs(&self, words: &str, times: usize) {
        eventually(|| (self.file("log").matches(words).count() >= times).then_some(())).await;
    }

    /// The processes of a run that does [`STAY`].
    async fn processes(&self, name: &str) -> Vec<Pid> {
        let file = format!("{name}.pids");
        let ids = eventually(|| Some(self.file(&file)).filter(|it| it.ends_with('\n'))).await;
        fs::remove_file(self.home.path(&file)).unwrap();
        ids.split_whitespace().map(|id| Pid::from_raw(id.parse().unwrap()).unwrap()).collect()
    }

    fn seat(&self, agent: Option<&str>) -> Caller {
        saved_seat(&self.host, &self.home.path(""), agent)
    }

    /// As another window sees it.
    async fn program(&self, name: &str) -> Value {
        self.run(&["agents", "release", name, "--json"]).await.json()["agent"]["program"].take()
    }
}

impl Runner {
    fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.0), signal).unwrap();
    }

    async fn status(mut self) -> Option<i32> {
        eventually(|| self.0.try_wait().unwrap()).await.code()
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

/// A process that has ended counts as gone, though nothing may ever wait for it in a container.
fn is_alive(process: &Pid) -> bool {
    let id = process.as_raw_nonzero();
    match fs::read_to_string(format!("/proc/{id}/stat")) {
        Ok(stat) => !stat.contains(") Z "),
        Err(_) => rustix::process::test_kill_process(*process).is_ok(),
    }
}

async fn all_gone(processes: &[Pid]) {
    eventually(|| (!processes.iter().any(is_alive)).then_some(())).await;
}

fn work_for(agent: &Caller) -> NewAction {
    NewAction { assignee_id: Some(agent.id.clone()), ..titled("Write the notes") }
}

/// The seat that an agent has in the only room of this home, or with `None` the user's.
pub fn saved_seat(host: &Caller, home: &Path, agent: Option<&str>) -> Caller {
    let store = Store::of_home(home);
    let mut seat = store.seats().0.remove(0);
    if let Some(name) = agent {
        seat = store.agent_seat(&seat.address, &name.parse().unwrap()).unwrap().unwrap().seat;
    }
    host.seated(&json!({
        "participant_token": seat.token,
        "participant_id": seat.participant,
        "slug": seat.address.slug,
    }))
}
