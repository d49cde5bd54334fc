//! Work, reviews and turns, as a well-behaved agent would do them.

use roomwatch::protocol::*;
use serde_json::json;

use super::site::{Caller, Reply};

pub fn titled(title: &str) -> NewAction {
    NewAction { title: title.into(), ..NewAction::default() }
}

pub fn done() -> ActionResult {
    ActionResult::Text { reference: "Done".into() }
}

pub fn native(content: &str) -> Payload {
    Payload::Native { content: content.into() }
}

/// Each of these reads what it needs first, so its fences are fresh.
impl Caller {
    pub async fn start(&self, new: NewAction) -> ActionId {
        self.write(Write::StartAction(new)).await.action.unwrap().id
    }

    pub async fn action(&self, id: &ActionId) -> Action {
        self.read::<ActionRead>(&format!("actions/{id}")).await.action
    }

    pub async fn artifact_of(&self, id: &ActionId) -> Artifact {
        let artifact = self.action(id).await.target_artifact_id.unwrap();
        self.read::<ArtifactRead>(&format!("artifacts/{artifact}?view=metadata")).await.artifact
    }

    pub async fn step(&self, id: &ActionId, step: Step) -> Reply {
        let expected_revision = self.action(id).await.revision;
        self.send(&Write::Step { action: id.clone(), expected_revision, step }).await
    }

    /// Starts work with group completion, and attaches its first version.
    pub async fn draft(&self, content: &str) -> ActionId {
        let id =
            self.start(NewAction { completion: Some(Completion::Group), ..titled("Plan") }).await;
        self.write(Write::CreateArtifact {
            name: "Plan".into(),
            kind: Source::Native,
            payload: native(content),
            action_id: Some(id.clone()),
            expected_action_revision: Some(self.action(&id).await.revision),
        })
        .await;
        id
    }

    pub async fn publish(&self, id: &ActionId, content: &str) -> Reply {
        let artifact = self.artifact_of(id).await;
        self.send(&Write::Publish {
            artifact: artifact.id,
            expected_revision: artifact.revision,
            base_revision_id: artifact.current_revision_id,
            payload: native(content),
            action_id: Some(id.clone()),
            claim_epoch: None,
        })
        .await
    }

    pub async fn submit(&self, id: &ActionId) -> Reply {
        let artifact = self.artifact_of(id).await;
        self.send(&Write::RequestReview {
            action: id.clone(),
            expected_action_revision: self.action(id).await.revision,
            expected_artifact_revision: artifact.revision,
            artifact_revision_id: artifact.current_revision_id,
        })
        .await
    }

    pub async fn review(&self, id: &ActionId, objection: Option<&str>) -> Reply {
        self.send(&answer(&self.action(id).await, objection, None)).await
    }
}

/// An answer to the round that `seen` shows.
pub fn answer(seen: &Action, objection: Option<&str>, revising: Option<u64>) -> Write {
    Write::Review {
        action: seen.id.clone(),
        expected_action_revision: seen.revision.clone(),
        artifact_revision_id: seen.review.as_ref().unwrap().artifact_revision_id.clone(),
        disposition: objection.map_or(Disposition::Approve, |_| Disposition::ChangesRequested),
        body: objection.map(Into::into),
        expected_review_revision: revising.map(Counter::from),
    }
}

pub async fn operate(
    caller: &Caller,
    operation: &str,
    id: &TurnRequestId,
    epoch: Option<&str>,
) -> Reply {
    let mut body = json!({ "operation": operation, "request_id": id });
    epoch.inspect(|epoch| body["epoch"] = json!(epoch));
    caller.call("POST turns", body).await
}

pub async fn queue(caller: &Caller) -> TurnRequestId {
    let id = TurnRequestId::fresh(caller.now());
    operate(caller, "request", &id, None).await.ok();
    id
}
