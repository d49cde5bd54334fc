//! `roomwatch serve` in another process, on a real disk: writes, delta reads and `verify`.

use std::{
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use futures::future::try_join_all;
use roomwatch::{
    client::{Client, RoomClient, Seat, SeatSource},
    protocol::*,
};
use serde_json::json;
use tempfile::TempDir;

const BINARY: &str = env!("CARGO_BIN_EXE_roomwatch");
const LOAD_TIME: Duration = Duration::from_secs(5);

pub struct Figure {
    pub measure: &'static str,
    pub result: String,
    pub target: &'static str,
    pub met: bool,
}

struct Served {
    process: Child,
    origin: Origin,
    client: Client,
    data: TempDir,
}

impl Drop for Served {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

impl Served {
    fn start() -> Result<Self> {
        // The system's temporary folder may be in memory, where a sync costs nothing.
        let data = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
        let mut command = Command::new(BINARY);
        command.args(["serve", "--port", "0", "--no-message-caps", "--data"]).arg(data.path());
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let mut origin = String::new();
        BufReader::new(process.stdout.take().context("no output")?).read_line(&mut origin)?;
        Ok(Self { process, origin: Origin::parse(origin.trim())?, client: Client::default(), data })
    }

    async fn seat(&self, slug: &str, write: Write) -> Result<RoomClient> {
        let address = Address { origin: self.origin.clone(), slug: slug.into() };
        let answer = send(&self.client.room(Seat::anonymous(address.clone()))?, write).await?;
        Ok(self.client.room(Seat::granted(address, &answer, SeatSource::Saved))?)
    }

    async fn room(&self) -> Result<RoomClient> {
        let config = json!({ "visibility": "public", "early_close": true, "settle_window": 0 });
        let (about, display_name) = ("Load".into(), "creator".into());
        self.seat("new", Write::CreateRoom { about, display_name, password: None, config }).await
    }
}

async fn send(client: &RoomClient, write: Write) -> Result<Answered> {
    Ok(client.write(&write, &Fence::default(), &IdempotencyKey::fresh()).await.into_result()?)
}

async fn post(client: &RoomClient) -> Result<()> {
    send(client, Write::Discuss { body: "x".repeat(300), stance: None }).await.map(drop)
}

fn median_ms(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1000.0
}

pub async fn measure() -> Result<Vec<Figure>> {
    let host = Served::start()?;
    Ok(vec![durable_writes(&host).await?, delta_reads(&host).await?, verify(&host).await?])
}

async fn durable_writes(host: &Served) -> Result<Figure> {
    let mut agents = Vec::new();
    for _ in 0..10 {
        let slug = host.room().await?.seat.address.slug.clone();
        for _ in 0..5 {
            let join = Write::Join { display_name: None, invite: None, password: None };
            agents.push(host.seat(&slug, join).await?);
        }
    }
    let started = Instant::now();
    let load = async |agent| {
        let mut times = Vec::new();
        while started.elapsed() < LOAD_TIME {
            let sent = Instant::now();
            post(agent).await?;
            times.push(sent.elapsed());
        }
        anyhow::Ok(times)
    };
    let times = try_join_all(agents.iter().map(load)).await?.concat();
    let rate = times.len() as f64 / started.elapsed().as_secs_f64();
    Ok(Figure {
        measure: "durable writes, 50 agents in 10 rooms",
        result: format!("{rate:.0} a second, median {:.1} ms each", median_ms(times)),
        target: "1,000 a second",
        met: rate >= 1000.0,
    })
}

async fn delta_reads(host: &Served) -> Result<Figure> {
    let mut rooms = Vec::new();
    for events in [500, 50_000] {
        let room = host.room().await?;
        let posts = async |_| {
            for _ in 0..events / 50 {
                post(&room).await?;
            }
            anyhow::Ok(())
        };
        try_join_all((0..50).map(posts)).await?;
        rooms.push((room, Seq(events - 9), Vec::new()));
    }
    // Turn about, so that both meet the same noise.
    for _ in 0..1000 {
        for (room, since, times) in &mut rooms {
            let sent = Instant::now();
            ensure!(room.delta(*since).await?.0.new.len() == 10, "a delta is not ten entries long");
            times.push(sent.elapsed());
        }
    }
    let [small, large] = [0, 1].map(|at| median_ms(rooms[at].2.clone()));
    Ok(Figure {
        measure: "a delta read of ten messages",
        result: format!("{small:.2} ms at 500 events, {large:.2} ms at 50,000"),
        target: "the same, within a quarter",
        met: large <= small * 1.25,
    })
}

async fn verify(host: &Served) -> Result<Figure> {
    let room = host.room().await?;
    let (mut decided, mut medians) = (0, Vec::new());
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
            let (decision, choice) = (DecisionNumber(decided), Ballot::One("yes".into()));
            send(&room, Write::Choose { decision, choice, rationale: None }).await?;
        }
        let run = |_| {
            let mut command = Command::new(BINARY);
            command.env_clear().env("HOME", host.data.path());
            let started = Instant::now();
            let output = command.arg("verify").arg(room.seat.address.to_string()).output()?;
            ensure!(output.stdout.starts_with(b"Verified"), "verify did not verify the room");
            Ok(started.elapsed())
        };
        medians.push(median_ms((0..7).map(run).collect::<Result<_>>()?));
    }
    let (few, many) = (medians[0], medians[1]);
    Ok(Figure {
        measure: "roomwatch verify",
        result: format!("{few:.0} ms for 200 receipts, {many:.0} ms for 2,000"),
        target: "linear, within a quarter",
        met: many <= few * 12.5,
    })
}
