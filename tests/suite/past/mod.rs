//! A room's past, with no host: searching it, and the record for an auditor.

mod auditing;
mod searching;

use serde_json::json;

use crate::support::{
    binary::{Home, Ran, roomwatch},
    site::{Caller, site, text},
};

/// A person who has saved seats.
struct Keeper(Home);

impl Keeper {
    fn new() -> Self {
        Self(Home::new())
    }

    async fn run(&self, args: &[&str]) -> Ran {
        let mut command = roomwatch(&self.0.path(""));
        command.args(args);
        Ran::of(command).await
    }

    /// Watches the room as an observer, under this name.
    async fn watch(&self, creator: &Caller, name: &str) {
        let invite =
            creator.post("invites", json!({ "label": "auditor", "role": "observer" })).await;
        let url = format!("{}#invite={}", creator.url(), text(&invite["invite_token"]));
        self.run(&["join", &url, "--name", "auditor", "--call", name, "--yes"]).await.ok();
    }
}

/// A room on a host of its own, which ends when these are dropped: its creator, and `dev`.
async fn pair() -> [Caller; 2] {
    let config = json!({ "early_close": true, "settle_window": 0 });
    let creator = site(Default::default()).await.create(json!({ "config": config })).await;
    let dev = creator.join("dev").await;
    [creator, dev]
}
