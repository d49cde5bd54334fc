//! What the app costs when a room is huge, flooded, quiet, or changing all week.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use futures::future::try_join_all;
use roomwatch::protocol::*;
use tokio::time::sleep;

use crate::{
    link::Link,
    peers,
    report::{Times, figure},
    rooms::{Served, Sizes, prose, say, send, token},
    watcher::{WIDE, Watcher},
};

const MINUTE: Duration = Duration::from_secs(60);

pub async fn measure(host: &Served, sizes: &Sizes) -> Result<()> {
    for (room, size, target) in [(&sizes.usual, "500", 20.0), (&sizes.huge, "50,000", 60.0)] {
        let app = Watcher::on(room, WIDE);
        app.whole();
        sleep(Duration::from_secs(2)).await;
        memory(&format!("{size} messages"), &app, target, &peers::grp_watch_memory(host, room));
    }
    flood(host).await?;
    quiet(host, sizes).await?;
    churn(host).await
}

fn memory(with: &str, app: &Watcher, target: f64, peer: &str) {
    let (resident, peak) = app.megabytes();
    figure(
        &format!("memory, {with}"),
        format!("{resident:.1} MB, at the peak {peak:.1} MB; {peer}"),
        &format!("{target} MB"),
        peak <= target,
    );
}

async fn flood(host: &Served) -> Result<()> {
    const WRITERS: u64 = 50;
    const MESSAGES: u64 = 30_000;
    let room = host.room().await?;
    let link = Link::to(host, Duration::ZERO).await?;
    let mut app = Watcher::start(&[link.url(&room)], token(&room), WIDE);
    app.see("● live");
    app.key("/");
    link.take_reads();
    let started = tokio::time::Instant::now();
    let flood = tokio::spawn(async move {
        let write = async |writer| {
            for number in (writer..MESSAGES).step_by(WRITERS as usize) {
                tokio::time::sleep_until(started + Duration::from_millis(number)).await;
                say(&room, prose(number, 300)).await?;
            }
            anyhow::Ok(())
        };
        try_join_all((0..WRITERS).map(write)).await.map(|_| started.elapsed().as_secs_f64())
    });
    // Frames come all the time, so a key's own is known by what it types.
    let mut keys = Times::default();
    let mut most_reads = 0;
    let mut typed = String::new();
    while !flood.is_finished() {
        for letter in ('A'..='J').chain(['\x17']) {
            sleep(Duration::from_millis(1000 / 11 - 3)).await;
            typed = if letter == '\x17' { String::new() } else { format!("{typed}{letter}") };
            let sent = Instant::now();
            let prompt = format!("Search {typed}");
            app.send(&letter.to_string());
            keys.0.push(
                app.until(&prompt, |output| {
                    output.text().lines().any(|row| row.trim() == prompt.trim())
                }) - sent,
            );
        }
        most_reads = most_reads.max(link.take_reads());
    }
    let seconds = flood.await??;
    // The filter counts what it hides, and this one hides exactly the messages.
    app.send("\rfis:event");
    let whole = app
        .within(Duration::from_secs(5), |output| {
            output.text().contains(&format!(": {MESSAGES} hidden"))
        })
        .is_some();
    let result = format!(
        "{} in {seconds:.1} s; keys p99 {:.1} ms; at most {most_reads} reads a second",
        if whole { "all 30,000 once each" } else { "A WRONG COUNT" },
        keys.percentile(99)
    );
    let met = whole && keys.percentile(99) <= 16.0 && most_reads <= 20;
    figure(
        "1,000 messages a second",
        result,
        "none lost or doubled, keys 16 ms, 20 reads a second",
        met,
    );
    Ok(())
}

async fn quiet(host: &Served, sizes: &Sizes) -> Result<()> {
    let link = Link::to(host, Duration::ZERO).await?;
    let app = Watcher::start(&[link.url(&sizes.usual)], token(&sizes.usual), WIDE);
    sleep(MINUTE).await;
    let _ = link.take_reads();
    let bytes = app.look(|it| it.bytes.len());
    let share = app.share(MINUTE).await;
    let bytes = app.look(|it| it.bytes.len()) - bytes;
    let reads = link.take_reads();
    let result = format!(
        "{share:.2}% of a core, {bytes} bytes to the terminal, {reads} requests in a minute"
    );
    figure(
        "a quiet room",
        result,
        "0.3%, no bytes, 15 requests",
        share < 0.3 && bytes == 0 && reads <= 15,
    );
    Ok(())
}

async fn churn(host: &Served) -> Result<()> {
    let room = host.room().await?;
    let mut artifacts = Vec::new();
    for number in 0..20 {
        let payload = Payload::Native { content: "Notes\n".into() };
        let name = format!("Notes {number}");
        let create = Write::CreateArtifact {
            name,
            kind: Source::Native,
            payload,
            action_id: None,
            expected_action_revision: None,
        };
        artifacts.push(send(&room, create).await?.artifact.context("no artifact")?);
    }
    let app = Watcher::on(&room, WIDE);
    app.see("● live");
    let mut resident = Vec::new();
    for _ in 0..8 {
        let change = async |artifact: &mut Artifact| {
            for _ in 0..25_000 / 20 {
                let id = artifact.id.clone();
                let write = match artifact.claim.take() {
                    Some(claim) => {
                        Write::ReleaseArtifact { artifact: id, claim_epoch: claim.epoch }
                    }
                    None => Write::ClaimArtifact {
                        artifact: id,
                        expected_revision: artifact.revision.clone(),
                    },
                };
                *artifact = send(&room, write).await?.artifact.context("no artifact")?;
            }
            anyhow::Ok(())
        };
        try_join_all(artifacts.iter_mut().map(change)).await?;
        sleep(Duration::from_secs(2)).await;
        resident.push(app.megabytes().0);
    }
    // The most of three looks evens out where each fell between two trims of the history.
    let most = |sizes: &[f64]| sizes.iter().copied().fold(0.0, f64::max);
    let rise = (most(&resident[5..]) - most(&resident[..3])) / 5.0;
    figure(
        "200,000 changes that add no messages",
        format!("{resident:.1?} MB after each 25,000, a rise of {rise:.2} MB with each"),
        "level: under 0.2 MB with each",
        rise < 0.2,
    );
    Ok(())
}
