//! `roomwatch mcp`, through the official client on real pipes.

mod code;
mod plain_host;
mod programs;
mod reading;
mod seats;
mod speaking;
mod working;

use std::process::{Command, Stdio};

use rmcp::{
    RoleClient, ServiceExt,
    model::{CallToolRequestParams, CallToolResult},
    service::RunningService,
};
use roomwatch::protocol::{Address, DisplayName, TOOL_RESULT_BYTES};
use serde_json::{Value, json};

use crate::support::{
    binary::{Home, Ran, roomwatch},
    site::{Caller, room, text},
};

/// One running server, with the client in front of it.
struct Agent {
    client: RunningService<RoleClient, ()>,
    child: tokio::process::Child,
}

fn server(home: &Home, url: &str, name: &str) -> Command {
    let mut command = roomwatch(&home.path(""));
    command.args(["mcp", url, "--as", name]).env("PATH", std::env::var_os("PATH").unwrap());
    command
}

async fn invite(creator: &Caller, name: &str) -> String {
    let invite = creator.post("invites", json!({ "label": name })).await;
    text(&invite["invite_token"]).to_owned()
}

impl Agent {
    async fn start(command: Command) -> Self {
        let mut command = tokio::process::Command::from(command);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true);
        let mut child = command.spawn().unwrap();
        let pipes = (child.stdout.take().unwrap(), child.stdin.take().unwrap());
        Self { client: ().serve(pipes).await.unwrap(), child }
    }

    /// Takes a new seat, with the room reached at `url`.
    async fn invited_at(url: &str, home: &Home, creator: &Caller, name: &str) -> Self {
        let mut command = server(home, url, name);
        command.env("GRP_INVITE", invite(creator, name).await);
        Self::start(command).await
    }

    async fn invited(home: &Home, creator: &Caller, name: &str) -> Self {
        Self::invited_at(&creator.url(), home, creator, name).await
    }

    /// Whether it was refused, and the text.
    async fn try_call(&self, tool: &'static str, arguments: Value) -> (bool, String) {
        let arguments = arguments.as_object().unwrap().clone();
        let request = CallToolRequestParams::new(tool).with_arguments(arguments);
        let CallToolResult { content, is_error, .. } =
            self.client.call_tool(request).await.unwrap();
        let said = content[0].as_text().unwrap().text.clone();
        assert!(said.len() <= TOOL_RESULT_BYTES, "{} bytes", said.len());
        assert!(said.lines().last().unwrap().starts_with("Next: "), "{said}");
        println!("--- {tool}\n{said}");
        (is_error == Some(true), said)
    }

    async fn call(&self, tool: &'static str, arguments: Value) -> String {
        let (is_refused, said) = self.try_call(tool, arguments).await;
        assert!(!is_refused, "{said}");
        said
    }

    async fn refused(&self, tool: &'static str, arguments: Value) -> String {
        let (is_refused, said) = self.try_call(tool, arguments).await;
        assert!(is_refused, "{said}");
        said
    }

    async fn read(&self) -> String {
        self.call("read", json!({})).await
    }

    async fn read_artifact(&self, name: &str) -> String {
        self.call("read", json!({ "artifact": name })).await
    }

    /// Hangs up, as a program does when its turn ends.
    async fn end(mut self) {
        self.client.cancel().await.unwrap();
        assert!(self.child.wait().await.unwrap().success());
    }
}

#[track_caller]
fn has(said: &str, parts: &[&str]) {
    for part in parts {
        assert!(said.contains(part), "{part:?} is not in:\n{said}");
    }
}

async fn messages(caller: &Caller) -> Vec<String> {
    let read = caller.get("?include=full").await;
    let posts = read["discussion"].as_array().unwrap().iter();
    posts.map(|post| text(&post["body"]).to_owned()).collect()
}

/// A room with only its creator in it.
async fn empty_room(config: Value) -> Caller {
    let site = crate::support::site::site(Default::default()).await;
    site.create(json!({ "about": "Ship 4.2", "display_name": "lead", "config": config })).await
}

fn saved_seat(home: &Home, url: &str, name: &str) -> roomwatch::store::AgentSeat {
    for (link, folder) in [("data", ".local/share/roomwatch"), ("state", ".local/state/roomwatch")]
    {
        std::os::unix::fs::symlink(folder, home.path(link)).ok();
    }
    let store = roomwatch::store::Store::in_folder(&home.path(""));
    let name: DisplayName = name.parse().unwrap();
    store.agent_seat(&Address::parse(url).unwrap().0, &name).unwrap().unwrap()
}
