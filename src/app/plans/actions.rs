//! Moving an action on. Each write is fenced by the counter that was on screen.

use crate::{
    app::{
        field::{Field, Kind},
        form::{Form, FormSpec},
        plan::{Planned, Proposal, Scene, require},
        viewer::Viewer,
    },
    protocol::*,
    text::Tone,
};

/// A step whose confirmation is void once the action has changed under it.
fn step(action: &Action, verb: &str, step: Step) -> Proposal {
    let write =
        Write::Step { action: action.id.clone(), expected_revision: action.revision.clone(), step };
    unchanged(action, Proposal::new(format!("{verb} \"{}\"", action.title), write))
}

fn unchanged(action: &Action, proposal: Proposal) -> Proposal {
    let (id, revision) = (action.id.clone(), action.revision.clone());
    let why = "the action has changed since you chose this; leave and look at it again";
    proposal.guarded(move |room| {
        require(room.action(&id).is_some_and(|now| now.revision == revision), why)
    })
}

/// A form about an action as it is now.
fn form(
    action: &Action,
    verb: &'static str,
    fields: Vec<Field>,
    submit: impl Fn(&Form, &Action) -> Proposal + 'static,
) -> Planned {
    let (title, draft, action) =
        (format!("{verb} · {}", action.title), format!("{verb}/{}", action.id), action.clone());
    FormSpec::new(title, draft, fields, move |form, _| submit(form, &action).plan()).plan()
}

/// The selected action, if the reader holds it and is free to move it.
fn held<'a>(scene: &Scene<'a>, act: &str) -> Result<&'a Action, String> {
    let action = scene.open_action()?;
    require(
        action.status != ActionStatus::InReview,
        "this action is frozen while it is in review",
    )?;
    require(
        action.status != ActionStatus::AwaitingCompletion,
        "this action is waiting for the group",
    )?;
    require(scene.holds(action), &format!("only the holder can {act}"))?;
    Ok(action)
}

/// The same, or `all` work to which the reader still owes a report.
fn reportable<'a>(scene: &Scene<'a>, act: &str) -> Result<&'a Action, String> {
    let action = scene.open_action()?;
    if action.mode != Mode::All {
        return held(scene, act);
    }
    require(action.unreported().any(|id| scene.is_me(id)), "you owe no report on this action")?;
    Ok(action)
}

fn result_field() -> Field {
    Field::new("Result", Kind::Text(limit::RESULT))
}

fn result(form: &Form) -> Option<ActionResult> {
    form.optional("Result").map(|reference| ActionResult::Text { reference })
}

pub fn claim(scene: &Scene) -> Planned {
    let action = scene.open_action()?;
    require(action.mode != Mode::All, "work for everyone has no holder")?;
    require(action.holder_id.is_none(), "this action already has a holder")?;
    require(
        action.available || action.status == ActionStatus::Open,
        "this action is not on offer",
    )?;
    step(action, "Claim", Step::Claim {})
        .saying("You become its holder, and the room waits for you.", Tone::Plain)
        .plan()
}

pub fn renew(scene: &Scene) -> Planned {
    let action = held(scene, "renew the lease")?;
    let write =
        Write::RenewAction { action: action.id.clone(), claim_epoch: action.holder_epoch.clone() };
    Proposal::new(format!("Renew your lease on \"{}\"", action.title), write).plan()
}

pub fn hand_off(scene: &Scene) -> Planned {
    let action = held(scene, "hand this over")?;
    require(action.mode == Mode::Handoff, "only an action in handoff mode can be handed over")?;
    let (ids, names) = scene.participants(|id| !scene.is_me(id));
    let to = Field::one_of("To", names.iter().cloned().chain(["the group".to_owned()]));
    form(
        action,
        "Hand off",
        vec![to, Field::new("Note", Kind::Line(limit::NOTE)).optional("")],
        move |form, action| {
            let (picked, note) = (form.picked("To"), form.optional("Note"));
            let (change, says) = match ids.get(picked).zip(names.get(picked)) {
                Some((id, name)) => (
                    Step::HandTo { to_participant_id: id.clone(), note },
                    format!("{name} becomes its holder."),
                ),
                None => (
                    Step::Offer { to_group: true, note },
                    "It goes on offer, for anyone to claim.".to_owned(),
                ),
            };
            step(action, "Hand off", change).saying(says, Tone::Plain)
        },
    )
}

pub fn take_over(scene: &Scene, r#override: bool) -> Planned {
    let action = scene.open_action()?;
    let holder = action.holder_id.as_ref().filter(|_| action.status == ActionStatus::InProgress);
    let holder = holder.ok_or("only work in progress under a holder can be taken over")?;
    require(!scene.is_me(holder), "you already hold this action")?;
    let (holder, keys) = (scene.room.people.name(holder), &scene.app.keymap);
    let (verb, says, tone) = match (r#override, action.recoverable) {
        (false, true) => (
            "Take over",
            format!("The lease of {holder} has ended, though they may still be working."),
            Tone::Plain,
        ),
        (true, false) => (
            "Override the lease on",
            format!("▲ The lease of {holder} is live. The override is recorded."),
            Tone::Warn,
        ),
        (false, false) => {
            return Err(format!(
                "the lease of {holder} is live; overriding it is a step of its own: {}",
                keys.key_of("override")
            ));
        }
        (true, true) => {
            return Err(format!(
                "the lease has ended, so there is nothing to override: {} takes over",
                keys.key_of("take-over")
            ));
        }
    };
    form(action, verb, vec![Field::new("Reason", Kind::Line(limit::NOTE))], move |form, action| {
        let reason = form.text("Reason");
        step(action, verb, Step::TakeOver { reason: reason.clone(), r#override })
            .saying(&says, tone)
            .quoting(Some(&reason))
    })
}

pub fn complete(scene: &Scene) -> Planned {
    let action = reportable(scene, "complete this")?;
    if action.completion == Completion::Group {
        let review = scene.app.keymap.key_of("request-review");
        require(
            action.target_artifact_id.is_none(),
            &format!("this action completes by exact review: {review} requests one"),
        )?;
        return form(action, "Propose completing", vec![result_field()], |form, action| {
            let reference = form.text("Result");
            step(action, "Propose completing", Step::ProposeCompletion { result: ActionResult::Text { reference: reference.clone() } })
                .saying("Everyone is asked to accept this result, you included: proposing is not accepting.", Tone::Plain)
                .quoting(Some(&reference))
        });
    }
    let (verb, says) = match action.mode {
        Mode::All => {
            ("Report on", "Your report is final. The action completes when everyone has reported.")
        }
        _ => ("Complete", "It is recorded as completed, for good."),
    };
    form(action, verb, vec![result_field().optional("what came of it")], move |form, action| {
        step(action, verb, Step::Complete { result: result(form) })
            .saying(says, Tone::Plain)
            .quoting(form.optional("Result").as_deref())
    })
}

pub fn fail(scene: &Scene) -> Planned {
    form(
        reportable(scene, "report a failure")?,
        "Fail",
        vec![result_field().optional("what went wrong")],
        |form, action| {
            step(action, "Fail", Step::Fail { result: result(form) })
                .saying("▲ The whole action is recorded as failed, for good.", Tone::Warn)
                .quoting(form.optional("Result").as_deref())
        },
    )
}

pub fn cancel(scene: &Scene) -> Planned {
    let action = scene.open_action()?;
    let requested = action.open_round().is_some_and(|round| scene.is_me(&round.requested_by_id));
    let allowed = scene.is_me(&action.created_by) || scene.holds(action) || requested;
    require(
        allowed,
        "only its creator, its holder or the requester of its review can cancel this",
    )?;
    step(action, "Cancel", Step::Cancel {})
        .saying("▲ The work is abandoned, for good. Nothing is approved.", Tone::Warn)
        .plan()
}

pub fn resume(scene: &Scene) -> Planned {
    let action = scene.open_action()?;
    require(
        action.status == ActionStatus::AwaitingCompletion,
        "no completion of this action is waiting for the group",
    )?;
    let proposer = action.completion_proposed_by_id.as_ref();
    require(
        proposer.is_some_and(|id| scene.is_me(id)),
        "only whoever proposed the completion can resume",
    )?;
    form(action, "Resume", vec![Field::new("Reason", Kind::Line(limit::REASON))], |form, action| {
        step(action, "Resume", Step::Resume { reason: form.text("Reason") }).saying(
            "The decision on its completion is cancelled, with every acceptance so far.",
            Tone::Plain,
        )
    })
}

pub fn request_review(scene: &Scene) -> Planned {
    let action = held(scene, "request a review")?;
    require(
        action.completion == Completion::Group,
        "this action completes when its holder reports, not by review",
    )?;
    let document = scene.document()?;
    let version = &document.artifact.current_revision_id;
    let content = document
        .content(&Pick::Id(version.clone()))
        .ok_or("the newest version is still being read")?;
    content.mismatch(None).map_or(Ok(()), Err)?;
    let write = Write::RequestReview {
        action: action.id.clone(),
        expected_action_revision: action.revision.clone(),
        expected_artifact_revision: document.artifact.revision.clone(),
        artifact_revision_id: version.clone(),
    };
    let label = document.label(version);
    let mut proposal = unchanged(
        action,
        Proposal::new(format!("Request a review of {label}"), write),
    )
    .saying(format!("sha256 {}", content.version.head.sha256), Tone::Muted)
    .saying(
        "This counts as your own approval, and freezes the version until everyone has answered.",
        Tone::Plain,
    );
    match content.version.content.clone() {
        Some(text) => proposal.previews.push((label, Viewer::new(None, text))),
        None => {
            proposal = proposal.saying(
                "▲ Its content was never shown: the hash is asserted, not verified.",
                Tone::Warn,
            )
        }
    }
    proposal.plan()
}
