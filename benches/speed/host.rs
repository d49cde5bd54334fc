//! The local host: writes, delta reads and `verify`.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use futures::future::try_join_all;
use roomwatch::protocol::*;

use crate::{
    report::{Times, figure},
    rooms::{Served, prose, say, send},
};

const LOAD_TIME: Duration = Duration::from_secs(5);

pub async fn measure(host: &Served) -> Result<()> {
    durable_writes(host).await?;
    delta_reads(host).await?;
    verify(host).await
}

/// How long each write took, of those that 50 agents in 10 rooms make in `time`.
pub async fn write_load(host: &Served, time: Duration) -> Result<Times> {
    let mut agents = Vec::new();
    for _ in 0..10 {
        let room = host.room().await?;
        for _ in 0..5 {
            agents.push(host.join(&room).await?);
        }
    }
    let started = Instant::now();
    let message = prose(0, 300);
    let load = async |agent| {
        let mut times = Vec::new();
        while started.elapsed() < time {
            let sent = Instant::now();
            say(agent, &message).await?;
            times.push(sent.elapsed());
        }
        anyhow::Ok(times)
    };
    Ok(Times(try_join_all(agents.iter().map(load)).await?.concat()))
}

async fn durable_writes(host: &Served) -> Result<()> {
    let times = write_load(host, LOAD_TIME).await?;
    let rate = times.0.len() as f64 / LOAD_TIME.as_secs_f64();
    let result = format!("{rate:.0} a second, median {:.1} ms each", times.median());
    figure("durable writes, 50 agents in 10 rooms", result, "1,000 a second", rate >= 1000.0);
    Ok(())
}

async fn delta_reads(host: &Served) -> Result<()> {
    let mut rooms = Vec::new();
    for events in [500, 50_000] {
        rooms.push((host.filled(events).await?, Seq(events as u64 - 9), Times::default()));
    }
    // Turn about, so that both meet the same noise.
    for _ in 0..1000 {
        for (room, since, times) in &mut rooms {
            let sent = Instant::now();
            ensure!(room.delta(*since).await?.0.new.len() == 10, "a delta is not ten entries long");
            times.0.push(sent.elapsed());
        }
    }
    let [small, large] = [0, 1].map(|at| rooms[at].2.median());
    let result = format!("{small:.2} ms at 500 events, {large:.2} ms at 50,000");
    figure(
        "a delta read of ten messages",
        result,
        "the same, within a quarter",
        large <= small * 1.25,
    );
    Ok(())
}

async fn verify(host: &Served) -> Result<()> {
    let room = host.room().await?;
    let mut decided = 0;
    let mut medians = Vec::new();
    for receipts in [200, 2000] {
        while decided < receipts {
            decided += 1;
            let ask = Write::Ask {
                question: "Go on?".into(),
                context: None,
                options: vec!["yes".into(), "no".into()],
                agreement: None,
                proposal_window: None,
                voting_window: None,
            };
            send(&room, ask).await?;
            let decision = DecisionNumber(decided);
            let choice = Ballot::One("yes".into());
            send(&room, Write::Choose { decision, choice, rationale: None }).await?;
        }
        medians.push(Times::of(7, || host.time(&room, &["verify"])).median());
    }
    let few = medians[0];
    let many = medians[1];
    let result = format!("{few:.0} ms for 200 receipts, {many:.0} ms for 2,000");
    figure("roomwatch verify", result, "linear, within a quarter", many <= few * 12.5);
    Ok(())
}
