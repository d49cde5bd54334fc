//! A host that is left running: its size after a restart, a crowd of waiting agents, and its rate of
//! writes beside that of an earlier build, named by `ROOMWATCH_BEFORE`.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use futures::future::try_join_all;
use roomwatch::{client::RoomClient, protocol::*};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
    time::sleep,
};

use crate::{
    host::write_load,
    report::{Times, figure},
    rooms::{BINARY, Served, prose, say, send, token},
    watcher::megabytes,
};

/// For the host to take in the polls that were just sent.
const SETTLE: Duration = Duration::from_millis(30);

pub async fn measure() -> Result<()> {
    use rustix::process::{Resource::Nofile, Rlimit, getrlimit, setrlimit};
    let limit = getrlimit(Nofile);
    setrlimit(Nofile, Rlimit { current: Some(limit.maximum.unwrap_or(8192).min(8192)), ..limit })?;
    writes().await?;
    waiters().await?;
    versions().await
}

async fn writes() -> Result<()> {
    let measure = "durable writes, beside an earlier build";
    let Ok(earlier) = std::env::var("ROOMWATCH_BEFORE") else {
        println!("{measure}\n  not run: ROOMWATCH_BEFORE is not set");
        return Ok(());
    };
    let mut counts = [0, 0];
    // Turn about, so that both meet the same noise.
    for _ in 0..4 {
        for (count, binary) in counts.iter_mut().zip([BINARY, &earlier]) {
            *count += write_load(&Served::of(binary)?, Duration::from_secs(1)).await?.0.len();
        }
    }
    let [now, before] = counts.map(|count| count as f64 / 4.0);
    let result = format!("{now:.0} a second; the earlier build {before:.0}");
    figure(measure, result, "within a tenth", now >= before * 0.9);
    Ok(())
}

/// A long poll on a bare socket, so that the measure is of the host and not of a client.
struct Poll(TcpStream);

impl Poll {
    async fn open(seat: &RoomClient, purpose: &str) -> Result<Self> {
        let Address { origin, slug } = &seat.seat.address;
        let host = origin.authority();
        let token = token(seat);
        let mut stream = TcpStream::connect(host).await?;
        let request = format!(
            "GET /api/rooms/{slug}/next-action?wait=50&for={purpose} HTTP/1.1\r\n\
             host: {host}\r\nauthorization: Bearer {token}\r\n\r\n"
        );
        stream.write_all(request.as_bytes()).await?;
        Ok(Self(stream))
    }

    async fn many(seat: &RoomClient, purpose: &str, count: usize) -> Result<Vec<Self>> {
        try_join_all((0..count).map(|_| Self::open(seat, purpose))).await
    }

    async fn woken(mut self) -> Result<Instant> {
        let mut status = [0; 12];
        self.0.read_exact(&mut status).await?;
        ensure!(status.ends_with(b"200"), "a poll got {}", String::from_utf8_lossy(&status));
        Ok(Instant::now())
    }
}

/// From the sending of a post to each waiter's answer, so the disk's sync is in it.
async fn wakes(speaker: &RoomClient, polls: Vec<Poll>, pause: Duration) -> Result<Vec<Duration>> {
    sleep(pause).await;
    let sent = Instant::now();
    let woken = try_join_all(polls.into_iter().map(Poll::woken));
    let ((), woken) = tokio::try_join!(say(speaker, "Now"), woken)?;
    Ok(woken.into_iter().map(|at| at - sent).collect())
}

async fn waiters() -> Result<()> {
    let host = Served::start()?;
    let room = host.room().await?;
    let other = host.room().await?;
    let agent = host.join(&room).await?;
    let elsewhere = host.join(&other).await?;
    let _for_a_vote = Poll::many(&agent, "my_choice", 500).await?;
    let mut crowd = Poll::many(&elsewhere, "activity", 500).await?;
    sleep(SETTLE * 30).await;
    let mut times = Times::default();
    for _ in 0..100 {
        times.0.extend(wakes(&room, Poll::many(&agent, "activity", 1).await?, SETTLE).await?);
    }
    let late = times.percentile(95);
    let measure = "an agent wakes, with 1,000 others waiting, half of them in its room";
    figure(measure, format!("p95 {late:.1} ms"), "5 ms", late <= 5.0);

    crowd.extend(Poll::many(&elsewhere, "activity", 1500).await?);
    sleep(SETTLE * 30).await;
    let began = Instant::now();
    other.delta(Seq(0)).await?;
    let read = began.elapsed().as_secs_f64() * 1000.0;
    let all = Times(wakes(&other, crowd, SETTLE).await?);
    let result = format!(
        "a watcher reads in {read:.1} ms; one post wakes all {}, the last after {:.0} ms",
        all.0.len(),
        all.percentile(100)
    );
    figure("2,000 waiting in one room", result, "none refused", all.0.len() == 2000);
    Ok(())
}

async fn versions() -> Result<()> {
    let mut host = Served::start()?;
    let room = host.room().await?;
    let text: String = (0..255).map(|block| prose(block, 1022) + "\n\n").collect();
    let payload = |number: usize| Payload::Native {
        content: format!("{text}{number:0>1024}").as_str().into(),
    };
    let create = Write::CreateArtifact {
        name: "Plan".into(),
        kind: Source::Native,
        payload: payload(0),
        action_id: None,
        expected_action_revision: None,
    };
    let mut artifact = send(&room, create).await?.artifact.context("no artifact")?;
    for number in 1..1000 {
        let publish = Write::Publish {
            artifact: artifact.id,
            expected_revision: artifact.revision,
            base_revision_id: artifact.current_revision_id,
            payload: payload(number),
            action_id: None,
            claim_epoch: None,
        };
        artifact = send(&room, publish).await?.artifact.context("no artifact")?;
    }
    let (running, _) = megabytes(host.id());
    let start = host.restart()?.as_secs_f64() * 1000.0;
    let (resident, _) = megabytes(host.id());
    figure(
        "1,000 versions of 256 KiB, each under an Idempotency-Key",
        format!(
            "{running:.0} MB; after a restart {resident:.0} MB, and it starts in {start:.0} ms"
        ),
        "60 MB, 100 ms",
        resident <= 60.0 && start <= 100.0,
    );
    Ok(())
}
