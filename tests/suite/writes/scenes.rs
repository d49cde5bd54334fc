//! The rooms that the tests start from. The user has the creator's seat, beside `dev` and `ci`.

use roomwatch::protocol::*;
use serde_json::json;

use crate::support::{
    site::{Caller, room},
    user::User,
    work::{done, native, titled},
};

pub const V1: &str = "# Plan\n\nRevert the tag.\n";
pub const V2: &str = "# Plan\n\nRevert the tag and rotate the keys.\n";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scene {
    Empty,
    Turns,
    /// An action in handoff mode, held by the user.
    Mine,
    /// One held by `dev`.
    Theirs,
    /// The same, after its lease has ended.
    Lapsed,
    Offered,
    Finished,
    /// One that everyone reports on.
    Shared,
    /// The user's, with group completion: with no artifact, with one, and with a result proposed.
    ForTheGroup,
    Drafted,
    Proposed,
    /// `dev` has asked for a review of v1.
    InReview,
    /// That round is over, and the user had requested changes.
    Reviewed,
    /// An artifact that needs a claim, and the same with the user's claim on it.
    Artifact,
    Claimed,
    Collecting,
    Voting,
}

pub struct Stage {
    pub me: Caller,
    pub dev: Caller,
    pub ci: Caller,
    action: Option<ActionId>,
}

impl Stage {
    pub fn action(&self) -> &ActionId {
        self.action.as_ref().unwrap()
    }
}

impl Scene {
    pub async fn open(self) -> (User, Stage) {
        let stage = self.set().await;
        (User::at(&stage.me).await, stage)
    }

    pub async fn set(self) -> Stage {
        let policy = if self == Self::Turns { "speaking_turns" } else { "open" };
        let [me, dev, ci] = room(json!({ "conversation_policy": policy })).await;
        let task = |mode| NewAction { mode: Some(mode), ..titled("Task") };
        let for_the_group = NewAction { completion: Some(Completion::Group), ..titled("Task") };
        let action = match self {
            Self::Mine | Self::Finished => Some(me.start(task(Mode::Handoff)).await),
            Self::Theirs | Self::Lapsed | Self::Offered => {
                Some(dev.start(task(Mode::Handoff)).await)
            }
            Self::Shared => Some(dev.start(task(Mode::All)).await),
            Self::ForTheGroup | Self::Proposed => Some(me.start(for_the_group).await),
            Self::Drafted => Some(me.draft(V1).await),
            Self::InReview | Self::Reviewed => Some(dev.draft(V1).await),
            _ => None,
        };
        let stage = Stage { me, dev, ci, action };
        self.play(&stage).await;
        stage
    }

    async fn play(self, stage: &Stage) {
        let Stage { me, dev, ci, .. } = stage;
        let step = async |who: &Caller, step| drop(who.step(stage.action(), step).await.ok());
        match self {
            Self::Lapsed => me.pass(2 * 24 * 3600),
            Self::Offered => step(dev, Step::Offer { to_group: true, note: None }).await,
            Self::Finished => step(me, Step::Complete { result: None }).await,
            Self::Proposed => step(me, Step::ProposeCompletion { result: done() }).await,
            Self::InReview | Self::Reviewed => {
                dev.submit(stage.action()).await.ok();
                if self == Self::Reviewed {
                    me.review(stage.action(), Some("The keys stay in place")).await.ok();
                    ci.review(stage.action(), None).await.ok();
                }
            }
            Self::Artifact | Self::Claimed => {
                let new = json!({ "name": "Notes", "kind": "native", "content": V1, "baton_mode": "enforced" });
                let owner = if self == Self::Claimed { me } else { dev };
                let made: Answered =
                    serde_json::from_str(&owner.post("artifacts", new).await.to_string()).unwrap();
                let Artifact { id: artifact, revision, claim, .. } = made.artifact.unwrap();
                match (self, claim) {
                    (Self::Claimed, None) => {
                        _ = me
                            .write(Write::ClaimArtifact { artifact, expected_revision: revision })
                            .await
                    }
                    (Self::Artifact, Some(claim)) => {
                        _ = dev
                            .write(Write::ReleaseArtifact { artifact, claim_epoch: claim.epoch })
                            .await
                    }
                    _ => {}
                }
            }
            Self::Collecting => {
                dev.post("ask", json!({ "question": "Which?", "options": ["red", "green"], "proposal_window": 600 })).await;
            }
            Self::Voting => _ = dev.ask(&["red", "green", "blue"]).await,
            _ => {}
        }
    }
}

/// An artifact that anyone may publish to.
pub async fn open_artifact(by: &Caller, content: &str) -> Artifact {
    let name = "Notes".into();
    let payload = native(content);
    let create = Write::CreateArtifact {
        name,
        kind: Source::Native,
        payload,
        action_id: None,
        expected_action_revision: None,
    };
    by.write(create).await.artifact.unwrap()
}
