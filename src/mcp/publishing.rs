//! The `publish` tool: the work to put a version on, the version, and the request for its review.
//!
//! These are up to three writes. If one fails, the same call made again goes on from there.

use super::{
    arguments::Arguments,
    names,
    page::quoted,
    reading::version_id,
    refusal::{Cause, Refusal},
    server::Server,
    sources,
    working::{amendment, handed_on},
};
use crate::{
    protocol::*,
    room::{Act, KnownArtifact, Room},
    writes::{Proposal, actions, artifacts},
};

/// Content that was held back, so that the model need not write it all out again.
pub(super) struct Unsent {
    name: String,
    payload: Payload,
}

struct Delivery {
    name: String,
    /// With none, only the review is asked for.
    payload: Option<Payload>,
    review: Option<bool>,
    work: Option<String>,
}

impl Server {
    pub(super) async fn publish(
        &mut self,
        room: &Room,
        arguments: &Arguments,
    ) -> Result<(), Refusal> {
        room.may(Act::StartAction)?;
        let name = arguments.required("name")?.trim().to_owned();
        let unsent = self.unsent.take().filter(|unsent| unsent.name.eq_ignore_ascii_case(&name));
        let payload = sources::payload(&self.setup, arguments)?.or(unsent.map(|it| it.payload));
        let review = arguments.flag("review")?;
        let delivery = Delivery { name, payload, review, work: arguments.text("action")? };
        let result = self.deliver(room, &delivery).await;
        match (result, delivery.payload) {
            (Err(refusal), Some(payload))
                if matches!(refusal.cause, Cause::Behind | Cause::Host(412, _)) =>
            {
                self.unsent = Some(Unsent { name: delivery.name, payload });
                Err(refusal.next(
                    "if the news changes nothing, call `publish` again with the same name and no content: yours is kept",
                ))
            }
            (result, _) => result,
        }
    }

    async fn deliver(&mut self, room: &Room, delivery: &Delivery) -> Result<(), Refusal> {
        let action = match names::artifact(room, &delivery.name) {
            Ok((known, _)) => self.revise(room, known, delivery).await?,
            Err(_) => self.create(room, delivery).await?,
        };
        let room = self.connection.follower().current();
        let action = room.action(&action).ok_or_else(|| Refusal::denied("the work has ended"))?;
        if !delivery.review.unwrap_or(action.completion == Completion::Group) {
            self.done.push(
                match action.completion {
                    Completion::Group => {
                        "No review is asked for yet: `publish` with only its name does that."
                    }
                    _ => "No review is asked for: this work ends when you complete it.",
                }
                .to_owned(),
            );
            return Ok(());
        }
        self.send(actions::request_review(&room, action)?).await?;
        self.done
            .push("Done: its review is asked for, which counts as your own approval.".to_owned());
        Ok(())
    }

    async fn create(&mut self, room: &Room, delivery: &Delivery) -> Result<ActionId, Refusal> {
        let payload = delivery.payload.clone().ok_or_else(no_content)?;
        let action = match held_work(room, delivery)? {
            Some(action) => {
                self.require_work_given(room, action)?;
                action.clone()
            }
            None => self.start(room, reviewed(delivery.name.clone())).await?,
        };
        let room = self.connection.follower().current();
        self.send_version(artifacts::create(&room, Some(&action), delivery.name.clone(), payload)?)
            .await?;
        Ok(action.id)
    }

    async fn revise(
        &mut self,
        room: &Room,
        known: &KnownArtifact,
        delivery: &Delivery,
    ) -> Result<ActionId, Refusal> {
        let Artifact { id, current_revision_id: base, kind, .. } = &known.artifact;
        let open = room.action_on(id);
        if let Some(action) = open {
            room.may(Act::Publish(&known.artifact)).map_err(|denied| match action.status {
                ActionStatus::InReview => Refusal::denied(format!(
                    "{}: a new version has to wait until every reviewer has answered",
                    denied.why
                )),
                _ => Refusal::from(denied).next("use another name, or ask for the work with `say`"),
            })?;
            self.require_work_given(room, action)?;
            if delivery.review == Some(true) && action.completion != Completion::Group {
                return Err(Refusal::denied(
                    "the work that it is on ends when you complete it, and has no review",
                )
                .next("publish without `review`; or complete that work, and then publish again"));
            }
        }
        let newest = self.connection.version(id, Pick::Id(base.clone())).await?;
        let head = &newest.version.head;
        let label = format!("{} v{}", quoted(&names::of_artifact(room, id)), head.ordinal);
        if !room.people.is_me(&head.authored_by) && !self.given.has(version_id(base)) {
            let why =
                format!("{label} is another's, and you have not read it, so yours could undo it");
            return Err(Refusal::new(Cause::Unread, why)
                .next("`read` that artifact, and then `publish` again"));
        }
        if delivery.payload.as_ref().is_some_and(|payload| payload.source() != *kind) {
            let form = if *kind == Source::Native { "`text` or a `path`" } else { "a `commit`" };
            return Err(Refusal::invalid(format!(
                "every version of that artifact is given as {form}"
            ))
            .next("call `publish` again in that form, or under another name"));
        }
        let payload = delivery.payload.clone().filter(|payload| !is_same(payload, &newest.version));
        let was_reviewed =
            room.actions.values().any(|known| room.round(&known.action.id, base).is_some());
        if payload.is_none() && (was_reviewed || delivery.review == Some(false)) {
            return Err(Refusal::invalid(format!("that is the same as {label}"))
                .next("call `publish` with the whole of the changed content"));
        }

        let action = match open {
            Some(action) => action.id.clone(),
            None => {
                let approved = room.result_of(id).and_then(|result| room.action(&result.action_id));
                let new = approved.map_or_else(
                    || NewAction {
                        target_artifact_id: Some(id.clone()),
                        ..reviewed(known.artifact.name.clone())
                    },
                    amendment,
                );
                self.start(room, new).await?.id
            }
        };
        if let Some(payload) = payload {
            let room = self.connection.follower().current();
            let now = room.artifacts.get(id).map_or(&known.artifact, |now| &now.artifact);
            // Starting the work may have moved the artifact's counter, but must not have moved its text.
            if now.current_revision_id != *base {
                return Err(Refusal::new(
                    Cause::Behind,
                    "someone has just published another version",
                ));
            }
            self.send_version(artifacts::publish(&room, now, base, payload)?).await?;
        }
        Ok(action)
    }

    fn require_work_given(&self, room: &Room, action: &Action) -> Result<(), Refusal> {
        let known = room.actions.get(&action.id);
        self.require_given(room, known.map(|known| self.news(room).work(known)).unwrap_or_default())
    }

    async fn send_version(&mut self, proposal: Proposal) -> Result<(), Refusal> {
        let answer = self.send(proposal).await?;
        let Some((artifact, version)) = answer.artifact.zip(answer.revision) else {
            return Err(Refusal::new(Cause::Lost, "the host did not say which version it made"));
        };
        let room = self.connection.follower().current();
        self.known.push(version_id(&version.head.id));
        let label = names::of_version(&room, &artifact.id, &version.head.id);
        self.done.push(format!("Done: {label} is published."));
        Ok(())
    }
}

fn no_content() -> Refusal {
    Refusal::invalid("there is nothing to publish")
        .next("call `publish` again with `text`, a `path` or a `commit`")
}

fn is_same(payload: &Payload, version: &Version) -> bool {
    let reference = match payload {
        Payload::Native { .. } => None,
        Payload::External { external, .. } => Some(external),
    };
    payload.sha256() == version.head.sha256 && reference == version.external.as_ref()
}

fn reviewed(title: String) -> NewAction {
    NewAction { title, completion: Some(Completion::Group), ..handed_on() }
}

/// The work in hand that a new artifact is for. With none, new work is started.
fn held_work<'a>(room: &'a Room, delivery: &Delivery) -> Result<Option<&'a Action>, Refusal> {
    if let Some(title) = &delivery.work {
        let action = &names::work(room, title)?.action;
        if action.target_artifact_id.is_none() {
            let cannot_be_reviewed =
                action.completion != Completion::Group && delivery.review == Some(true);
            return Ok(Some(action).filter(|_| !cannot_be_reviewed));
        }
    }
    let is_held = |action: &&Action| {
        action.status == ActionStatus::InProgress
            && action.holder_id.as_ref().is_some_and(|id| room.people.is_me(id))
    };
    let held: Vec<_> = room.open_actions().filter(is_held).collect();
    // Work that ends on its holder's word can never be reviewed.
    let fits = |action: &&Action| {
        let wants_review = delivery.review.unwrap_or(room.people.is_me(&action.created_by));
        action.target_artifact_id.is_none()
            && (action.completion == Completion::Group || !wants_review)
    };
    let mut fitting: Vec<_> = held.iter().copied().filter(fits).collect();
    if fitting.iter().any(|action| action.title.eq_ignore_ascii_case(&delivery.name)) {
        fitting.retain(|action| action.title.eq_ignore_ascii_case(&delivery.name));
    }
    let sent_back = held.iter().filter(|action| action.review.is_some());
    let sent_back = sent_back.filter_map(|action| action.target_artifact_id.as_ref()).next();
    match (&fitting[..], sent_back) {
        ([only], _) => Ok(Some(only)),
        ([], None) => Ok(None),
        ([], Some(artifact)) => {
            let name = quoted(&names::of_artifact(room, artifact));
            Err(Refusal::invalid(format!("that is a new name, and the room is waiting for your next version of {name}"))
                .next(format!("call `publish` with name {name}; or, for something else, first start its own `work` with review true")))
        }
        (several, _) => {
            let titles = several.iter().map(|it| quoted(&names::of_work(room, it))).collect();
            Err(Refusal::invalid("you hold several pieces of work that this could be for").next(
                format!("call `publish` again with `action` as one of {}", names::some_of(titles)),
            ))
        }
    }
}
