//! An agent's tools: what a call costs beyond its requests, and what an idle server holds.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdout, Command, Stdio},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use roomwatch::{client::RoomClient, protocol::Role, team};
use serde_json::{Value, json};

use crate::{
    peers,
    report::{Times, figure},
    rooms::{BINARY, Served, prose, say},
    watcher::megabytes,
};

const RUNS: usize = 41;
/// Well under the rate at which a host would start to refuse.
const PAUSE: Duration = Duration::from_millis(100);

struct Server {
    child: Child,
    answers: BufReader<ChildStdout>,
    requests: u64,
}

impl Server {
    async fn start(host: &Served, room: &RoomClient) -> Result<Self> {
        let name = "docs".parse().map_err(anyhow::Error::msg)?;
        let invitation = team::invite(room, &name, Role::Participant).await?;
        let mut command = Command::new(BINARY);
        command.env_clear().env("HOME", host.data.path());
        command.env("GRP_INVITE", invitation.token.expose());
        command.args(["mcp", &room.seat.address.to_string(), "--as", "docs"]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let answers = BufReader::new(child.stdout.take().context("no output")?);
        let mut server = Self { child, answers, requests: 0 };
        let client = json!({ "name": "bench", "version": "1" });
        let hello =
            json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client });
        server.request("initialize", hello)?;
        server.send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }))?;
        Ok(server)
    }

    fn send(&mut self, message: Value) -> Result<()> {
        let input = self.child.stdin.as_mut().context("no input")?;
        Ok(input.write_all(format!("{message}\n").as_bytes())?)
    }

    fn request(&mut self, method: &str, params: Value) -> Result<Value> {
        self.requests += 1;
        self.send(
            json!({ "jsonrpc": "2.0", "id": self.requests, "method": method, "params": params }),
        )?;
        let mut line = String::new();
        self.answers.read_line(&mut line)?;
        Ok(serde_json::from_str::<Value>(&line)?["result"].take())
    }

    fn call(&mut self, tool: &str, arguments: Value) -> Result<(Duration, String)> {
        let began = Instant::now();
        let result = self.request("tools/call", json!({ "name": tool, "arguments": arguments }))?;
        let took = began.elapsed();
        ensure!(result["isError"] != true, "{result}");
        Ok((took, result["content"][0]["text"].as_str().context("no text")?.to_owned()))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

pub async fn measure(host: &Served) -> Result<()> {
    for messages in [500, 5_000] {
        let room = host.filled(messages).await?;
        let mut server = Server::start(host, &room).await?;
        let (first, mut page) = server.call("read", json!({}))?;
        let mut bytes = page.len();
        while page.contains("Next: there is more") {
            page = server.call("read", json!({}))?.1;
            bytes += page.len();
        }
        let cost = bytes as f64 / (messages * 300) as f64;
        let result =
            format!("{cost:.2} times the text; the first read took {} ms", first.as_millis());
        figure(&format!("catching up on {messages} messages"), result, "1.15 times", cost <= 1.15);
        calls(host, &room, &mut server, messages).await?;
        let (resident, _) = megabytes(server.child.id());
        let measure = format!("an idle server, {messages} messages");
        figure(&measure, format!("{resident:.1} MB"), "under 20 MB", resident < 20.0);
    }
    Ok(())
}

/// A `read` is one read of what is new. A `say` is that, the post, and that again.
async fn calls(
    host: &Served,
    room: &RoomClient,
    server: &mut Server,
    messages: usize,
) -> Result<()> {
    let [mut reads, mut posts, mut bare_reads, mut bare_posts] = [(); 4].map(|()| Times::default());
    for run in 0..RUNS {
        let cursor = room.snapshot().await?.current_through.unwrap_or_default();
        let began = Instant::now();
        say(room, prose(run as u64, 300)).await?;
        bare_posts.0.push(began.elapsed());
        let began = Instant::now();
        room.delta(cursor).await?;
        bare_reads.0.push(began.elapsed());
        reads.0.push(server.call("read", json!({}))?.0);
        tokio::time::sleep(PAUSE).await;
        posts.0.push(server.call("say", json!({ "text": prose(run as u64, 300) }))?.0);
        tokio::time::sleep(PAUSE).await;
    }
    let read = bare_reads.median();
    for (tool, ours, requests) in
        [("read", reads.median(), read), ("say", posts.median(), 2.0 * read + bare_posts.median())]
    {
        figure(
            &format!("the {tool} tool, {messages} messages"),
            format!("{ours:.1} ms; its requests alone {requests:.1} ms"),
            "under 5 ms more",
            ours - requests < 5.0,
        );
    }
    if messages == 500 {
        let (peer, words) = peers::grp_read(host, room);
        let ours = reads.median();
        figure(
            "read against grp read",
            format!("{ours:.1} ms; {words}"),
            "20x sooner",
            ours * 20.0 <= peer,
        );
    }
    Ok(())
}
