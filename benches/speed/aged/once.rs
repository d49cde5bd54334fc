//! Saved rooms that have not changed, a round trip of 300 ms away.

use std::{
    io::Read,
    process::Stdio,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use roomwatch::client::RoomClient;

use super::{
    Machine,
    shapes::{Draft, many, report, talk},
};
use crate::{link::Link, report::figure, rooms::Served};

pub const FAR: Duration = Duration::from_millis(300);

pub async fn measure(host: &Served) -> Result<()> {
    artifacts(host).await?;
    versions(host).await?;
    rooms(host).await?;
    silence(host).await?;
    opening(host).await
}

fn tell(what: &str, (seconds, reads): (f64, usize), target: f64) {
    let result = format!("{seconds:.2} s, {reads} reads");
    figure(&format!("{what}, at 300 ms"), result, &format!("{target} s"), seconds <= target);
}

/// It has the room, but neither its history nor any version.
async fn far_from(host: &Served, room: &RoomClient) -> Result<Machine> {
    let machine = Machine::new(host, FAR).await?;
    machine.save(room)?;
    machine.time(&["inbox"])?;
    Ok(machine)
}

async fn artifacts(host: &Served) -> Result<()> {
    let me = host.room().await?;
    let agent = host.join(&me).await?;
    let approved = async |number| {
        let draft = Draft::of(&agent, &format!("Note {number}")).await?;
        let draft = draft.revise(&agent, report(number as u64 + 1, 2_000)).await?;
        draft.submit(&agent).await?.review(&me, None).await
    };
    many(300, approved).await?;
    let room = &me.seat.address.slug;
    let machine = far_from(host, &me).await?;
    tell("status, 300 artifacts, first", machine.time(&["status", room])?, 1.5);
    tell("status, 300 artifacts, again", machine.time(&["status", room])?, 1.0);
    let machine = far_from(host, &me).await?;
    tell("recap, 300 artifacts, first", machine.time(&["recap", room])?, 5.0);
    tell("recap, 300 artifacts, again", machine.time(&["recap", room])?, 1.0);
    for verb in ["approved", "show"] {
        // Three round trips, and time to work.
        tell(&format!("{verb} by name"), machine.time(&[verb, room, "Note 7"])?, 1.1);
    }
    let machine = far_from(host, &me).await?;
    tell("export, 300 artifacts", machine.time(&["export", room])?, 12.0);
    Ok(())
}

async fn versions(host: &Served) -> Result<()> {
    let me = host.room().await?;
    let mut draft = Draft::of(&me, "Plan").await?;
    let mut lines: Vec<_> = report(0, 25_000).lines().map(str::to_owned).collect();
    for number in 2..=1_000 {
        let place = number * 37 % lines.len();
        lines[place] += &format!(" Edit {number}.");
        draft = draft.revise(&me, lines.join("\n")).await?;
    }
    let machine = far_from(host, &me).await?;
    let blame = ["blame", &me.seat.address.slug, "Plan"];
    tell("blame, 1,000 versions of 25 KB, first", machine.time(&blame)?, 10.0);
    tell("blame, 1,000 versions of 25 KB, again", machine.time(&blame)?, 1.0);
    Ok(())
}

async fn with_rooms(host: &Served, count: usize) -> Result<Machine> {
    let machine = Machine::new(host, FAR).await?;
    let saved = async |_| {
        let me = host.room().await?;
        talk(&host.join(&me).await?, 1).await?;
        machine.save(&me)
    };
    many(count, saved).await?;
    Ok(machine)
}

async fn rooms(host: &Served) -> Result<()> {
    let machine = with_rooms(host, 500).await?;
    machine.time(&["inbox"])?;
    tell("inbox, 500 rooms, again", machine.time(&["inbox"])?, 2.0);
    Ok(())
}

async fn silence(host: &Served) -> Result<()> {
    let machine = with_rooms(host, 5).await?;
    machine.time(&["recap"])?;
    let silent = Link::to(host, Duration::from_secs(3_600)).await?;
    machine.save_behind(&silent, &host.room().await?)?;
    for verb in ["inbox", "recap", "agents"] {
        machine.link.take_reads();
        let started = Instant::now();
        let mut child =
            machine.command(&[verb]).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let printed = child.stdout.take().context("no output")?.read_exact(&mut [0]);
        let figures = (started.elapsed().as_secs_f64(), machine.link.take_reads());
        child.kill()?;
        child.wait()?;
        printed?;
        tell(&format!("{verb}, the other rooms while one host is silent"), figures, 2.0);
    }
    Ok(())
}

async fn opening(host: &Served) -> Result<()> {
    let machine = with_rooms(host, 30).await?;
    let _app = machine.app(&[]);
    tokio::time::sleep(Duration::from_secs(1)).await;
    let reads = machine.link.take_reads();
    figure("opening 30 rooms", format!("{reads} requests in the first second"), "60", reads <= 60);
    Ok(())
}
