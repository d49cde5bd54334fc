//! Every tool of an agent and every command that answers, at the usual size and ten times it, near and far.

use std::time::Duration;

use anyhow::Result;
use roomwatch::{client::RoomClient, protocol::Sha256};
use serde_json::{Value, json};

use super::{
    Machine,
    commands::{LINEAR, PlainHost, SCALES, filled},
    once::FAR,
    shapes::{Draft, report},
};
use crate::{
    agent::Server,
    link::Link,
    report::figure,
    rooms::{Served, say, token},
};

/// What was done, and its milliseconds.
type Column = Vec<(String, f64)>;

pub async fn measure(host: &Served) -> Result<()> {
    let mut local = Vec::new();
    let mut plain = Vec::new();
    for round_trip in [Duration::ZERO, FAR] {
        for scale in SCALES {
            let (me, other) = filled(host, scale).await?;
            local.push(on_the_local_host(&me, &other, round_trip).await?);
            if let Some(host) = PlainHost::start(scale)? {
                let mut agent = Agent::seated(&host.me, round_trip).await?;
                agent.review("Release plan")?;
                plain.push(agent.times);
            }
        }
    }
    print("the local host", &local);
    print("a plain host", &plain);
    Ok(())
}

async fn on_the_local_host(
    me: &RoomClient,
    other: &RoomClient,
    round_trip: Duration,
) -> Result<Column> {
    for name in ["Plan", "Budget", "Notes"] {
        Draft::of(other, name).await?.submit(other).await?;
    }
    let mut agent = Agent::seated(me, round_trip).await?;
    agent.review("Plan")?;
    say(other, "Done?").await?;
    agent.call("wait, with news", json!({}))?;
    agent.call("say", json!({ "text": "Yes." }))?;
    agent.call("work, to start", json!({ "do": "start", "action": "Check" }))?;
    agent.call(
        "work, to complete",
        json!({ "do": "complete", "action": "Check", "text": "Fine." }),
    )?;
    agent.call("publish", json!({ "name": "Report", "text": report(1, 25_000) }))?;
    agent.call("ask", json!({ "question": "Ship?", "options": ["yes", "no"] }))?;
    agent.call("propose", json!({ "option": "later" }))?;
    agent.call("vote", json!({ "choices": ["yes"] }))?;

    let Agent { machine, mut times, .. } = agent;
    machine.save(me)?;
    let room = me.seat.address.slug.as_str();
    machine.time(&["recap", room])?;
    let hash = Sha256::of(report(0, 2_000));
    let commands: [&[&str]; 3] = [
        &["approve", room, "Budget", "--sha256", hash.as_str()],
        &["request-changes", room, "Notes", "--sha256", hash.as_str(), "Too long."],
        &["vote", room, "1", "no"],
    ];
    for command in commands {
        times.push((format!("roomwatch {}", command[0]), machine.time(command)?.0 * 1e3));
    }
    Ok(times)
}

struct Agent {
    machine: Machine,
    server: Server,
    times: Column,
}

impl Agent {
    /// It has read all that there is.
    async fn seated(seat: &RoomClient, round_trip: Duration) -> Result<Self> {
        let machine = Machine::behind(Link::to_origin(&seat.remote.origin, round_trip).await?)?;
        let mut command = machine.command(&["mcp", &machine.link.url(seat), "--as", "supervisor"]);
        command.env("GRP_TOKEN", token(seat));
        let mut server = Server::start(command)?;
        let (first, _) = server.catch_up()?;
        let times = vec![("a new seat's first read".to_owned(), first.as_secs_f64() * 1e3)];
        let mut agent = Self { machine, server, times };
        agent.call("read", json!({}))?;
        Ok(agent)
    }

    /// `what` begins with the tool's name.
    fn call(&mut self, what: &str, arguments: Value) -> Result<()> {
        let (took, _) = self.server.call(what.split(',').next().unwrap_or(what), arguments)?;
        self.times.push((what.to_owned(), took.as_secs_f64() * 1e3));
        Ok(())
    }

    fn review(&mut self, artifact: &str) -> Result<()> {
        self.call("read, of a version", json!({ "artifact": artifact }))?;
        self.call("review", json!({ "artifact": artifact, "verdict": "approve" }))
    }
}

fn print(host: &str, columns: &[Column]) {
    let [near, near_large, far, far_large] = columns else { return };
    for (row, (what, _)) in near.iter().enumerate() {
        let [near, near_large, far, far_large] =
            [near, near_large, far, far_large].map(|it| it[row].1);
        figure(
            &format!("{what} on {host}: usual size; ten times it"),
            format!("loopback {near:.1}; {near_large:.1} ms. 300 ms {far:.0}; {far_large:.0} ms"),
            "linear or better",
            near_large <= near * LINEAR && far_large <= far * LINEAR,
        );
    }
}
