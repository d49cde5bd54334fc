//! Starting a team, and learning what needs you and what happened, with the real binary.

mod inbox;
mod marks;
mod notifying;
mod organization;
mod recap;
mod team;

use std::{fs, path::PathBuf};

use roomwatch::protocol::*;
use serde_json::{Value, json};

use crate::support::{
    binary::{Home, Ran, roomwatch},
    eventually,
    site::{Caller, each, site, text},
    work::{done, queue, titled},
};

/// A person with folders of their own, and a host with no room yet.
struct Supervisor {
    home: Home,
    host: Caller,
}

impl Supervisor {
    async fn new() -> Self {
        Self { home: Home::new(), host: site(Default::default()).await }
    }

    async fn run(&self, args: &[&str]) -> Ran {
        let mut command = roomwatch(&self.home.path(""));
        command.args(args);
        Ran::of(command).await
    }

    async fn try_new(&self, name: &str, more: &[&str]) -> Ran {
        let args = ["new", name, "--about", "Ship it", "--host", &self.host.origin, "--yes"];
        self.run(&[&args, more].concat()).await
    }

    /// A new room: the supervisor's own seat, and `dev` and `ci`, who have used their invites.
    async fn team(&self, name: &str) -> [Caller; 3] {
        let made = self.try_new(name, &["--agents", "dev,ci", "--json"]).await.json();
        let me = self.seat(name);
        let [dev, ci] = [0, 1].map(|at| text(&made["invites"][at]["command"]));
        [me.clone(), accept(&me, dev).await, accept(&me, ci).await]
    }

    fn seat(&self, name: &str) -> Caller {
        let saved = self.files().into_iter().filter_map(|file| fs::read_to_string(file).ok());
        let mut saved = saved.filter_map(|text| text.parse::<Value>().ok());
        let mut seat = saved.find(|it| it["name"] == name && it["token"].is_string()).unwrap();
        seat["participant_token"] = seat["token"].take();
        self.host.seated(&seat)
    }

    fn save(&self, name: &str, text: &str) {
        fs::create_dir_all(self.home.path(name).parent().unwrap()).unwrap();
        fs::write(self.home.path(name), text).unwrap();
    }

    fn files(&self) -> Vec<PathBuf> {
        let mut found = Vec::new();
        let mut waiting = vec![self.home.path("")];
        while let Some(path) = waiting.pop() {
            match fs::read_dir(&path) {
                Ok(entries) => waiting.extend(entries.flatten().map(|entry| entry.path())),
                Err(_) => found.push(path),
            }
        }
        found
    }

    fn files_with(&self, wanted: &str) -> Vec<PathBuf> {
        let holds =
            |file: &PathBuf| String::from_utf8_lossy(&fs::read(file).unwrap()).contains(wanted);
        self.files().into_iter().filter(holds).collect()
    }
}

/// Does what the pasted line does.
async fn accept(room: &Caller, line: &str) -> Caller {
    let words: Vec<_> = line.rsplit("; ").next().unwrap().split_whitespace().collect();
    assert_eq!(words[3..7], ["join", &room.url(), "--enter", "--invite"], "{line}");
    room.join_with(json!({ "invite": words[7] })).await
}

async fn members(room: &Caller) -> Value {
    each(&room.get("?include=full").await["participants"], "display_name")
}
