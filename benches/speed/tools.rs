//! An agent's tools: what a call costs beyond its requests, and what an idle server holds.

use std::{
    process::Command,
    time::{Duration, Instant},
};

use anyhow::Result;
use roomwatch::{client::RoomClient, protocol::Role, team};
use serde_json::json;

use crate::{
    agent::Server,
    peers,
    report::{Times, figure},
    rooms::{BINARY, Served, prose, say},
    watcher::megabytes,
};

const RUNS: usize = 41;
/// Well under the rate at which a host would start to refuse.
const PAUSE: Duration = Duration::from_millis(100);

async fn invited(host: &Served, room: &RoomClient) -> Result<Server> {
    let name = "docs".parse().map_err(anyhow::Error::msg)?;
    let invitation = team::invite(room, &name, Role::Participant).await?;
    let mut command = Command::new(BINARY);
    command.env_clear().env("HOME", host.data.path());
    command.env("GRP_INVITE", invitation.token.expose());
    command.args(["mcp", &room.seat.address.to_string(), "--as", "docs"]);
    Server::start(command)
}

pub async fn measure(host: &Served) -> Result<()> {
    for messages in [500, 5_000] {
        let room = host.filled(messages).await?;
        let mut server = invited(host, &room).await?;
        let (first, bytes) = server.catch_up()?;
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
