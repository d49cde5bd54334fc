//! One seat in a demo room, and the things that a script has it do.

use anyhow::{Context, Result};

use crate::{
    client::{Client, RoomClient, Seat, SeatSource},
    protocol::*,
};

/// The longest lease that a host gives.
const LEASE: i64 = 900;

#[derive(Clone)]
pub struct Actor {
    pub name: &'static str,
    pub id: ParticipantId,
    pub client: RoomClient,
}

pub fn titled(title: &str) -> NewAction {
    NewAction { title: title.into(), ttl_seconds: Some(LEASE), ..NewAction::default() }
}

/// Work that ends in an exact review.
pub fn reviewed(title: &str) -> NewAction {
    NewAction { completion: Some(Completion::Group), ..titled(title) }
}

pub fn text_result(text: &str) -> ActionResult {
    ActionResult::Text { reference: text.into() }
}

impl Actor {
    /// Whoever this write, a create or a join, gives a seat to.
    pub async fn seated(
        client: &Client,
        name: &'static str,
        address: &Address,
        write: Write,
    ) -> Result<Self> {
        let outsider = client.room(Seat::anonymous(address.clone()))?;
        let answer = outsider.write(&write, &Fence::default(), &IdempotencyKey::fresh()).await;
        let seat = Seat::granted(address.clone(), &answer.into_result()?, SeatSource::Demo);
        let id = seat.participant.clone().context("no seat came back")?;
        Ok(Self { name, id, client: client.room(seat)? })
    }

    pub async fn look(&self) -> Result<RoomRead> {
        Ok(self.client.snapshot().await?)
    }

    /// Posts on the strength of an earlier read, and tells whether the host took it.
    pub async fn try_to_say(&self, text: &str, seen: &RoomRead) -> bool {
        let fence = Fence { revision: seen.state_revision.clone(), ..Fence::default() };
        let write = Write::Discuss { body: text.into(), stance: None };
        self.client.write(&write, &fence, &IdempotencyKey::fresh()).await.into_result().is_ok()
    }

    /// Reads the room first where the write needs a fence, as an agent does.
    pub async fn send(&self, write: Write) -> Result<Answered> {
        let mut fence = Fence::default();
        if write.is_room_fenced() {
            let read = self.client.snapshot().await?;
            let observation = read.speaking_turn.and_then(|turn| turn.observation);
            fence = Fence { revision: read.state_revision, observation, ..Fence::default() };
        }
        Ok(self.client.write(&write, &fence, &IdempotencyKey::fresh()).await.into_result()?)
    }

    /// Asking again while a request is live changes nothing.
    pub async fn ask_for_turn(&self) -> Result<()> {
        let request_id = TurnRequestId::fresh(self.client.remote.now());
        self.send(Write::Turn { operation: TurnOperation::Request, request_id, epoch: None })
            .await?;
        Ok(())
    }

    pub async fn compose(&self) -> Result<()> {
        self.send(Write::Composing { ttl_seconds: 30 }).await.map(drop)
    }

    pub async fn vote(&self, decision: u64, option: usize, why: Option<&str>) -> Result<()> {
        let decision = DecisionNumber(decision);
        let choice = Ballot::One(format!("#{option}"));
        self.send(Write::Choose { decision, choice, rationale: why.map(Into::into) })
            .await
            .map(drop)
    }

    pub async fn start(&self, new: NewAction) -> Result<ActionId> {
        Ok(self.send(Write::StartAction(new)).await?.action.context("no action came back")?.id)
    }

    pub async fn step(&self, action: &ActionId, step: Step) -> Result<()> {
        let expected_revision = self.client.action(action).await?.action.revision;
        self.send(Write::Step { action: action.clone(), expected_revision, step }).await.map(drop)
    }

    pub async fn complete(&self, action: &ActionId, result: &str) -> Result<()> {
        self.step(action, Step::Complete { result: Some(text_result(result)) }).await
    }

    pub async fn attach(&self, action: &ActionId, name: &str, content: &str) -> Result<()> {
        let write = Write::CreateArtifact {
            name: name.into(),
            kind: Source::Native,
            payload: Payload::Native { content: content.into() },
            action_id: Some(action.clone()),
            expected_action_revision: Some(self.client.action(action).await?.action.revision),
        };
        self.send(write).await.map(drop)
    }

    async fn action_and_artifact(&self, id: &ActionId) -> Result<(Action, Artifact)> {
        let action = self.client.action(id).await?.action;
        let artifact = action.target_artifact_id.as_ref().context("the action has no artifact")?;
        let artifact = self.client.artifact(artifact).await?.artifact;
        Ok((action, artifact))
    }

    /// Publishes the next version of an action's artifact.
    pub async fn revise(&self, id: &ActionId, edit: impl FnOnce(&str) -> String) -> Result<()> {
        let (action, artifact) = self.action_and_artifact(id).await?;
        let current = Pick::Id(artifact.current_revision_id.clone());
        let version = self.client.version(&artifact.id, &current).await?.revision;
        let content = version.and_then(|version| version.content).context("it has no text")?;
        let write = Write::Publish {
            artifact: artifact.id,
            expected_revision: artifact.revision,
            base_revision_id: artifact.current_revision_id,
            payload: Payload::Native { content: edit(&content).into() },
            action_id: Some(action.id),
            claim_epoch: None,
        };
        self.send(write).await.map(drop)
    }

    pub async fn request_review(&self, id: &ActionId) -> Result<()> {
        let (action, artifact) = self.action_and_artifact(id).await?;
        let write = Write::RequestReview {
            action: action.id,
            expected_action_revision: action.revision,
            expected_artifact_revision: artifact.revision,
            artifact_revision_id: artifact.current_revision_id,
        };
        self.send(write).await.map(drop)
    }

    pub async fn approve(&self, action: &ActionId, comment: &str) -> Result<()> {
        self.review(action, Disposition::Approve, comment).await
    }

    pub async fn object(&self, action: &ActionId, why: &str) -> Result<()> {
        self.review(action, Disposition::ChangesRequested, why).await
    }

    async fn review(&self, id: &ActionId, disposition: Disposition, body: &str) -> Result<()> {
        let action = self.client.action(id).await?.action;
        let round = action.open_round().context("no round is open")?;
        let write = Write::Review {
            action: id.clone(),
            expected_action_revision: action.revision.clone(),
            artifact_revision_id: round.artifact_revision_id.clone(),
            disposition,
            body: Some(body.to_owned()).filter(|body| !body.is_empty()),
            expected_review_revision: None,
        };
        self.send(write).await.map(drop)
    }
}
