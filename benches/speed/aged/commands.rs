//! Every command that reads a room, at the usual size and ten times it, near and far.

use std::{
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
    time::Duration,
};

use anyhow::{Context, Result};
use roomwatch::{
    client::{Client, RoomClient, Seat, SeatSource},
    protocol::*,
};

use super::{
    Machine,
    once::FAR,
    shapes::{many, reviewed},
};
use crate::{
    link::Link,
    report::figure,
    rooms::{Served, prose, say},
};

pub const SCALES: [usize; 2] = [1, 10];
/// Ten times, and the third by which times vary.
pub const LINEAR: f64 = 13.0;
const MESSAGES: usize = 500;
const ACTIONS: usize = 100;
/// In order, with `ROOM` and `ARTIFACT` filled in.
const COMMANDS: [&[&str]; 15] = [
    &["status", "ROOM"],
    &["inbox"],
    &["why", "ROOM"],
    &["agents", "ROOM"],
    &["recap", "ROOM"],
    &["status", "ROOM", "--all"],
    &["show", "ROOM", "ARTIFACT"],
    &["approved", "ROOM", "ARTIFACT"],
    &["diff", "ROOM", "ARTIFACT"],
    &["blame", "ROOM", "ARTIFACT"],
    &["export", "ROOM"],
    &["verify", "ROOM"],
    &["search", "rollback"],
    &["rooms"],
    &["say", "ROOM", "Hello"],
];

pub async fn measure(host: &Served) -> Result<()> {
    let mut rooms = Vec::new();
    for scale in SCALES {
        rooms.push(filled(host, scale).await?.0);
    }
    table("the local host", &rooms, "Note 7", &[]).await?;

    let mut hosts = Vec::new();
    for scale in SCALES {
        hosts.extend(PlainHost::start(scale)?);
    }
    let rooms: Vec<_> = hosts.iter().map(|host| host.me.clone()).collect();
    if rooms.is_empty() {
        return Ok(());
    }
    // It signs nothing, and a message there waits for a speaking turn.
    table("a plain host", &rooms, "Release plan", &["verify", "say"]).await
}

/// The seats of its maker and of an agent.
pub async fn filled(host: &Served, scale: usize) -> Result<(RoomClient, RoomClient)> {
    let me = host.room().await?;
    let agent = host.join(&me).await?;
    reviewed(&me, &agent, ACTIONS * scale).await?;
    many(MESSAGES * scale, async |number| say(&agent, prose(number as u64, 300)).await).await?;
    Ok((me, agent))
}

pub struct PlainHost {
    child: Child,
    pub me: RoomClient,
}

impl PlainHost {
    /// `None` unless `GRP_PLAIN_HOST` names it.
    pub fn start(scale: usize) -> Result<Option<Self>> {
        let Some(script) = std::env::var_os("GRP_PLAIN_HOST") else { return Ok(None) };
        let mut command = Command::new("python3");
        command.arg(&script).args(["--port", "0", "--messages", &(MESSAGES * scale).to_string()]);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let mut line = String::new();
        BufReader::new(child.stdout.take().context("no output")?).read_line(&mut line)?;
        Ok(Some(Self { child, me: seat_in(&line)? }))
    }
}

impl Drop for PlainHost {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// `line` is `GRP_TOKEN=TOKEN roomwatch URL`.
fn seat_in(line: &str) -> Result<RoomClient> {
    let (token, url) = line.trim().split_once(" roomwatch ").context("no address")?;
    let token = Some(Secret::new(token.trim_start_matches("GRP_TOKEN=")));
    let seat = Seat { token, source: SeatSource::Saved, ..Seat::anonymous(Address::parse(url)?.0) };
    Ok(Client::default().room(seat)?)
}

async fn table(host: &str, rooms: &[RoomClient], artifact: &str, left_out: &[&str]) -> Result<()> {
    let mut machines = Vec::new();
    for round_trip in [Duration::ZERO, FAR] {
        for room in rooms {
            let link = Link::to_origin(&room.remote.origin, round_trip).await?;
            let machine = Machine::behind(link)?;
            machine.save(room)?;
            machines.push((machine, room.seat.address.slug.as_str()));
        }
    }
    for command in COMMANDS.into_iter().filter(|command| !left_out.contains(&command[0])) {
        let mut cells = Vec::new();
        let mut again = Vec::new();
        for (machine, room) in &machines {
            let fill = |word: &&'static str| match *word {
                "ROOM" => *room,
                "ARTIFACT" => artifact,
                word => word,
            };
            let arguments: Vec<_> = command.iter().map(fill).collect();
            let (first, _) = machine.time(&arguments)?;
            let (second, reads) = machine.time(&arguments)?;
            cells.push(format!("{:.0}, then {:.0} ms ({reads} reads)", first * 1e3, second * 1e3));
            again.push(second);
        }
        figure(
            &format!("{} on {host}: usual size; ten times it", command.join(" ")),
            format!("loopback {}; {}\n  300 ms {}; {}", cells[0], cells[1], cells[2], cells[3]),
            "linear or better",
            again[1] <= again[0] * LINEAR && again[3] <= again[2] * LINEAR,
        );
    }
    Ok(())
}
