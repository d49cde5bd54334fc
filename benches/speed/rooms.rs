//! `roomwatch serve` in another process, on a real disk, and the rooms that are measured on it.

use std::{
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use futures::future::try_join_all;
use roomwatch::{
    client::{Client, RoomClient, Seat, SeatSource},
    protocol::*,
};
use serde_json::json;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_roomwatch");
/// The last message of a filled room, and so a sign that room content is on screen.
pub const LAST_WORD: &str = "That is all for now.";
const WORDS: &str = "the release needs a rollback plan and new signing keys before we ship to any user on \
    stable because mirrors lag behind while checksums differ so every reviewer reads each version twice";

pub struct Served {
    process: Child,
    pub origin: Origin,
    client: Client,
    pub data: TempDir,
}

impl Drop for Served {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

fn serve(binary: &str, data: &TempDir) -> Result<(Child, Origin)> {
    let mut command = Command::new(binary);
    command.args(["serve", "--port", "0", "--no-message-caps", "--data"]).arg(data.path());
    let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let mut origin = String::new();
    BufReader::new(process.stdout.take().context("no output")?).read_line(&mut origin)?;
    Ok((process, Origin::parse(origin.trim())?))
}

impl Served {
    pub fn start() -> Result<Self> {
        Self::of(BINARY)
    }

    pub fn of(binary: &str) -> Result<Self> {
        // The system's temporary folder may be in memory, where a sync costs nothing.
        let data = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
        let (process, origin) = serve(binary, &data)?;
        Ok(Self { process, origin, client: Client::default(), data })
    }

    pub fn id(&self) -> u32 {
        self.process.id()
    }

    /// Kills it, and gives how long the next one takes to serve.
    pub fn restart(&mut self) -> Result<Duration> {
        self.process.kill().and_then(|()| self.process.wait())?;
        let began = Instant::now();
        (self.process, self.origin) = serve(BINARY, &self.data)?;
        Ok(began.elapsed())
    }

    async fn seat(&self, slug: &str, write: Write) -> Result<RoomClient> {
        let address = Address { origin: self.origin.clone(), slug: slug.into() };
        let answer = send(&self.client.room(Seat::anonymous(address.clone()))?, write).await?;
        Ok(self.client.room(Seat::granted(address, &answer, SeatSource::Saved))?)
    }

    /// The creator's seat in a new public room.
    pub async fn room(&self) -> Result<RoomClient> {
        let config = json!({ "visibility": "public", "early_close": true, "settle_window": 0 });
        let about = "Load".into();
        let display_name = "supervisor".into();
        self.seat("new", Write::CreateRoom { about, display_name, password: None, config }).await
    }

    pub async fn join(&self, room: &RoomClient) -> Result<RoomClient> {
        self.seat(
            &room.seat.address.slug,
            Write::Join { display_name: None, invite: None, password: None },
        )
        .await
    }

    pub async fn filled(&self, messages: usize) -> Result<RoomClient> {
        let room = self.room().await?;
        let posts = async |writer: usize| {
            for number in (writer..messages - 1).step_by(50) {
                say(&room, prose(number as u64, 300)).await?;
            }
            anyhow::Ok(())
        };
        try_join_all((0..50).map(posts)).await?;
        say(&room, LAST_WORD).await?;
        Ok(room)
    }

    /// Leaves the room's creator owing a review of `new`, having reviewed `old`.
    pub async fn owe_review(&self, me: &RoomClient, old: &str, new: &str) -> Result<()> {
        let native = |text: &str| Payload::Native { content: text.into() };
        let rounds = [(native(old), "Once more.".into()), (native(new), String::new())];
        Self::go_through_rounds(me, &self.join(me).await?, &rounds).await
    }

    /// Only the first review that is owed is compared ahead, so these rounds come after another.
    pub async fn owe_second_review(
        &self,
        me: &RoomClient,
        rounds: &[(Payload, String)],
    ) -> Result<()> {
        let agent = self.join(me).await?;
        let first = (Payload::Native { content: "One line.\n".into() }, String::new());
        Self::go_through_rounds(me, &agent, &[first]).await?;
        Self::go_through_rounds(me, &agent, rounds).await
    }

    /// A round on each version, in which the creator objects as given, but for the last, which stays open.
    async fn go_through_rounds(
        me: &RoomClient,
        agent: &RoomClient,
        rounds: &[(Payload, String)],
    ) -> Result<()> {
        let new_action = NewAction {
            title: "Write".into(),
            completion: Some(Completion::Group),
            ..NewAction::default()
        };
        let mut action =
            send(agent, Write::StartAction(new_action)).await?.action.context("no action")?;
        let mut artifact: Option<Artifact> = None;
        for (round, (payload, objection)) in (1..).zip(rounds) {
            let payload = payload.clone();
            let action_id = Some(action.id.clone());
            let write = match artifact {
                None => Write::CreateArtifact {
                    name: "Plan".into(),
                    kind: payload.source(),
                    payload,
                    action_id,
                    expected_action_revision: Some(action.revision.clone()),
                },
                Some(Artifact { id, revision, current_revision_id, .. }) => Write::Publish {
                    artifact: id,
                    expected_revision: revision,
                    base_revision_id: current_revision_id,
                    payload,
                    action_id,
                    claim_epoch: None,
                },
            };
            let published = send(agent, write).await?.artifact.context("no artifact")?;
            let request = Write::RequestReview {
                action: action.id.clone(),
                expected_action_revision: agent.action(&action.id).await?.action.revision,
                expected_artifact_revision: published.revision,
                artifact_revision_id: published.current_revision_id.clone(),
            };
            action = send(agent, request).await?.action.context("no action")?;
            if round == rounds.len() {
                break;
            }
            let objection = Write::Review {
                action: action.id.clone(),
                expected_action_revision: action.revision.clone(),
                artifact_revision_id: published.current_revision_id,
                disposition: Disposition::ChangesRequested,
                body: Some(objection.clone()),
                expected_review_revision: None,
            };
            artifact = send(me, objection).await?.artifact;
        }
        Ok(())
    }

    /// How long a headless command takes to succeed.
    pub fn time(&self, room: &RoomClient, arguments: &[&str]) -> Duration {
        let mut command = Command::new(BINARY);
        command.env_clear().env("HOME", self.data.path()).env("GRP_TOKEN", token(room));
        command.arg(arguments[0]).arg(room.seat.address.to_string()).args(&arguments[1..]);
        let started = Instant::now();
        let output = command.output().expect("the binary runs");
        assert!(output.status.success() && !output.stdout.is_empty(), "{arguments:?}: {output:?}");
        started.elapsed()
    }
}

/// Rooms of 500, 5,000 and 50,000 messages of 300 bytes.
pub struct Sizes {
    pub usual: RoomClient,
    pub large: RoomClient,
    pub huge: RoomClient,
}

impl Sizes {
    pub async fn fill(host: &Served) -> Result<Self> {
        Ok(Self {
            usual: host.filled(500).await?,
            large: host.filled(5_000).await?,
            huge: host.filled(50_000).await?,
        })
    }
}

pub fn token(room: &RoomClient) -> &str {
    room.seat.token.as_ref().map_or("", Secret::expose)
}

pub async fn send(client: &RoomClient, write: Write) -> Result<Answered> {
    Ok(client.write(&write, &Fence::default(), &IdempotencyKey::fresh()).await.into_result()?)
}

pub async fn say(client: &RoomClient, body: impl Into<String>) -> Result<()> {
    send(client, Write::Discuss { body: body.into(), stance: None }).await.map(drop)
}

/// Seeded words, `bytes` long.
pub fn prose(seed: u64, bytes: usize) -> String {
    let (words, mut random): (Vec<_>, _) =
        (WORDS.split_whitespace().collect(), fastrand::Rng::with_seed(seed));
    let mut text = String::new();
    while text.len() < bytes {
        text.push_str(words[random.usize(..words.len())]);
        text.push(' ');
    }
    text.truncate(bytes - 1);
    text + "."
}

/// Lines of prose, `bytes` in all, and the same with one line in a hundred edited.
pub fn edited_pair(seed: u64, bytes: usize) -> (String, String) {
    let lines = (0..bytes as u64 / 80).map(|line| prose(seed << 32 | line, 79) + "\n");
    let edit = |(at, line): (usize, String)| {
        if at % 100 == 7 { format!("{}EDITED{}", &line[..30], &line[36..]) } else { line }
    };
    (lines.clone().collect(), lines.enumerate().map(edit).collect())
}
