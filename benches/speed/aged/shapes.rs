//! What agents write, and the work that they leave behind.

use anyhow::{Context, Result};
use futures::{StreamExt, TryStreamExt, stream};
use roomwatch::{client::RoomClient, protocol::*};

use crate::rooms::{LAST_WORD, prose, say, send};

pub const MESSAGE: usize = 8_000;

/// A seeded report of prose, paths, hashes and tables.
pub fn report(seed: u64, bytes: usize) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut text = String::new();
    while text.len() < bytes {
        let line = random.u32(..4_000);
        let commit = random.u32(..);
        text += &format!(
            "{} See `src/release/step_{line}.rs:{line}` at {commit:08x}.\n\n",
            prose(random.u64(..), 400)
        );
        text += "| Region | p99 ms | Errors |\n|---|---|---|\n";
        for region in 1..5 {
            text += &format!("| eu-{region} | {} | {} |\n", random.u32(..900), random.u32(..50));
        }
        text.push('\n');
    }
    text.truncate(bytes);
    text
}

/// Runs `count` jobs, fifty at a time.
pub async fn many<T>(count: usize, job: impl AsyncFn(usize) -> Result<T>) -> Result<Vec<T>> {
    stream::iter(0..count).map(|number| job(number)).buffered(50).try_collect().await
}

pub async fn talk(room: &RoomClient, messages: usize) -> Result<()> {
    many(messages, async |number| say(room, report(number as u64, MESSAGE)).await).await?;
    say(room, LAST_WORD).await
}

pub async fn start(agent: &RoomClient, title: &str, completion: Completion) -> Result<Action> {
    let new =
        NewAction { title: title.into(), completion: Some(completion), ..NewAction::default() };
    send(agent, Write::StartAction(new)).await?.action.context("no action")
}

/// An action, and the artifact that is attached to it.
pub struct Draft {
    pub action: Action,
    artifact: Artifact,
}

impl Draft {
    pub async fn of(agent: &RoomClient, name: &str) -> Result<Self> {
        let action = start(agent, &format!("Write {name}"), Completion::Group).await?;
        let create = Write::CreateArtifact {
            name: name.into(),
            kind: Source::Native,
            payload: Payload::Native { content: report(0, 2_000).into() },
            action_id: Some(action.id),
            expected_action_revision: Some(action.revision),
        };
        Self::answered(send(agent, create).await?)
    }

    fn answered(answer: Answered) -> Result<Self> {
        let (action, artifact) =
            answer.action.zip(answer.artifact).context("no action or artifact")?;
        Ok(Self { action, artifact })
    }

    pub async fn submit(self, agent: &RoomClient) -> Result<Self> {
        let request = Write::RequestReview {
            action: self.action.id,
            expected_action_revision: self.action.revision,
            expected_artifact_revision: self.artifact.revision,
            artifact_revision_id: self.artifact.current_revision_id,
        };
        Self::answered(send(agent, request).await?)
    }

    pub async fn review(self, reviewer: &RoomClient, objection: Option<String>) -> Result<Self> {
        let review = Write::Review {
            action: self.action.id,
            expected_action_revision: self.action.revision,
            artifact_revision_id: self.artifact.current_revision_id,
            disposition: objection
                .as_ref()
                .map_or(Disposition::Approve, |_| Disposition::ChangesRequested),
            body: objection,
            expected_review_revision: None,
        };
        Self::answered(send(reviewer, review).await?)
    }

    pub async fn revise(self, agent: &RoomClient, content: String) -> Result<Self> {
        let publish = Write::Publish {
            artifact: self.artifact.id,
            expected_revision: self.artifact.revision,
            base_revision_id: self.artifact.current_revision_id,
            payload: Payload::Native { content: content.into() },
            action_id: Some(self.action.id.clone()),
            claim_epoch: None,
        };
        let artifact = send(agent, publish).await?.artifact.context("no artifact")?;
        Ok(Self { action: agent.action(&self.action.id).await?.action, artifact })
    }
}

/// Leaves `count` actions approved by both.
pub async fn reviewed(me: &RoomClient, agent: &RoomClient, count: usize) -> Result<()> {
    let one = async |number| {
        Draft::of(agent, &format!("Note {number}"))
            .await?
            .submit(agent)
            .await?
            .review(me, None)
            .await
    };
    many(count, one).await.map(drop)
}
