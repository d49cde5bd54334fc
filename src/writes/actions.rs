//! Starting an action and moving it on. Each step is fenced by the action as it was `seen`.

use std::rc::Rc;

use jiff::tz::TimeZone;

use super::{Built, Proposal};
use crate::{
    protocol::*,
    room::{Act, ProgramState, Room, require},
    text::{Line, Tone},
};

fn step(seen: &Action, verb: &str, step: Step) -> Proposal {
    let action = seen.id.clone();
    let expected_revision = seen.revision.clone();
    let write = Write::Step { action, expected_revision, step };
    while_unchanged(seen, Proposal::new(format!("{verb} \"{}\"", seen.title), write))
}

fn while_unchanged(seen: &Action, proposal: Proposal) -> Proposal {
    let id = seen.id.clone();
    let revision = seen.revision.clone();
    let why = "the action has changed since you chose this; leave and look at it again";
    proposal.guarded(move |room| {
        require(room.action(&id).is_some_and(|now| now.revision == revision), why)
    })
}

fn text_result(text: &Option<String>) -> Option<ActionResult> {
    text.clone().map(|reference| ActionResult::Text { reference })
}

/// Mode and completion can never be changed, so they are said once more.
pub fn start(room: &Room, new: NewAction, zone: &TimeZone) -> Built {
    let predecessor = new.supersedes_action_id.as_ref().and_then(|id| room.action(id));
    room.may(predecessor.map_or(Act::StartAction, Act::Amend))?;
    let people = &room.people;
    let who = match (&new.mode, &new.participant_ids) {
        (Some(Mode::All), None) => "everyone reports".to_owned(),
        (_, Some(members)) => format!("reports from {}", people.all_called(members)),
        _ => {
            let holder = new.assignee_id.as_ref();
            format!("held by {}", holder.map_or("you".to_owned(), |id| people.called(id)))
        }
    };
    let facts = [
        Some(who),
        new.mode.as_ref().and_then(|mode| match mode {
            Mode::Single => Some("cannot be handed on".to_owned()),
            Mode::Handoff => Some("can be handed on".to_owned()),
            _ => None,
        }),
        new.completion.as_ref().map(|rule| match rule {
            Completion::Group => "done when the group agrees".to_owned(),
            _ => "done when its holder says so".to_owned(),
        }),
        new.target_artifact_id.as_ref().map(|id| format!("on {}", room.artifact_name(id))),
        new.deadline_at
            .map(|at| format!("due {}", zone.to_datetime(at).strftime("%a %-d %b %H:%M"))),
    ];
    let facts: Vec<_> = facts.into_iter().flatten().collect();
    let description = new.description.clone();
    Ok(Proposal::new(format!("Start \"{}\"", new.title), Write::StartAction(new))
        .saying(facts.join(" · "), Tone::Plain)
        .quoting(description.as_deref()))
}

/// The first line of `what` is the title. If there is more, all of it is the description.
pub fn delegate(room: &Room, what: &str, to: ParticipantId, completion: Completion) -> Built {
    room.may(Act::StartAction)?;
    let what = what.trim();
    let first_line = what.lines().next().ok_or("say what is to be done")?;
    let mut title = first_line.split_whitespace().collect::<Vec<_>>().join(" ");
    if title.chars().count() > limit::TITLE {
        title = title.chars().take(limit::TITLE - 1).chain(['…']).collect();
    }
    let name = room.people.name(&to);
    let done = match completion {
        Completion::Group if room.is_hands_off() => {
            "It is done when the other participants have approved the result.".to_owned()
        }
        Completion::Group => {
            "It is done when you and every other participant have approved the result.".to_owned()
        }
        _ => format!("It is done when {name} says so, with no review."),
    };
    let unread = super::speech::why_unread(room, &to).map(|why| Line::of(why, Tone::Warn));
    let new = NewAction {
        description: (title != what).then(|| what.to_owned()),
        title,
        mode: Some(Mode::Handoff),
        completion: Some(completion),
        assignee_id: Some(to),
        ..NewAction::default()
    };
    Ok(Proposal::new(format!("Give this work to {name}"), Write::StartAction(new))
        .quoting(Some(what))
        .saying(done, Tone::Plain)
        .noting(unread))
}

pub fn claim(room: &Room, seen: &Action) -> Built {
    room.may(Act::Claim(seen))?;
    Ok(step(seen, "Claim", Step::Claim {})
        .saying("You become its holder, and the room waits for you.", Tone::Plain))
}

pub fn renew(room: &Room, seen: &Action) -> Built {
    room.may(Act::Renew(seen))?;
    let write =
        Write::RenewAction { action: seen.id.clone(), claim_epoch: seen.holder_epoch.clone() };
    Ok(Proposal::new(format!("Renew your lease on \"{}\"", seen.title), write)
        .saying("It stays yours for longer before anyone may take it over.", Tone::Plain))
}

/// With nobody to hand it `to`, it is offered to the group.
pub fn hand_off(
    room: &Room,
    seen: &Action,
    to: Option<ParticipantId>,
    note: Option<String>,
) -> Built {
    room.may(Act::HandOff(seen))?;
    let (says, change) = match to {
        Some(id) => (
            format!("{} becomes its holder.", room.people.name(&id)),
            Step::HandTo { to_participant_id: id, note },
        ),
        None => (
            "It goes on offer, for anyone to claim.".to_owned(),
            Step::Offer { to_group: true, note },
        ),
    };
    Ok(step(seen, "Hand off", change).saying(says, Tone::Plain))
}

pub fn take_over(room: &Room, seen: &Action, reason: String) -> Built {
    room.may(Act::TakeOver(seen))?;
    let says =
        format!("The lease of {} has ended, though they may still be working.", holder(room, seen));
    let change = Step::TakeOver { reason: reason.clone(), r#override: false };
    Ok(step(seen, "Take over", change).saying(says, Tone::Plain).quoting(Some(&reason)))
}

pub fn override_lease(room: &Room, seen: &Action, reason: String) -> Built {
    room.may(Act::Override(seen))?;
    let says = format!("▲ The lease of {} is live. The override is recorded.", holder(room, seen));
    let change = Step::TakeOver { reason: reason.clone(), r#override: true };
    Ok(step(seen, "Override the lease on", change).saying(says, Tone::Warn).quoting(Some(&reason)))
}

fn holder(room: &Room, action: &Action) -> String {
    room.people.all_called(&action.holder_id)
}

/// What completing this action is called.
pub fn completing(action: &Action) -> &'static str {
    match (&action.completion, &action.mode) {
        (Completion::Group, _) => "Propose completing",
        (_, Mode::All) => "Report on",
        _ => "Complete",
    }
}

pub fn complete(room: &Room, seen: &Action, words: Option<String>) -> Built {
    room.may(Act::Complete(seen))?;
    let result = text_result(&words);
    let (change, says) = match (&seen.completion, &seen.mode) {
        (Completion::Group, _) => (
            Step::ProposeCompletion { result: result.ok_or("the group needs a result to accept")? },
            "Everyone is asked to accept this result, you included: proposing is not accepting.",
        ),
        (_, Mode::All) => (
            Step::Complete { result },
            "Your report is final. The action completes when everyone has reported.",
        ),
        _ => (Step::Complete { result }, "It is recorded as completed, for good."),
    };
    Ok(step(seen, completing(seen), change).saying(says, Tone::Plain).quoting(words.as_deref()))
}

pub fn fail(room: &Room, seen: &Action, words: Option<String>) -> Built {
    room.may(Act::Fail(seen))?;
    Ok(step(seen, "Fail", Step::Fail { result: text_result(&words) })
        .saying("▲ The whole action is recorded as failed, for good.", Tone::Warn)
        .quoting(words.as_deref()))
}

pub fn cancel(room: &Room, seen: &Action) -> Built {
    room.may(Act::Cancel(seen))?;
    Ok(abandoning(room, seen, Step::Cancel {}))
}

/// Cancels it, and takes it over first if only that gives the right to.
pub fn call_off(room: &Room, seen: &Action) -> Built {
    let taking = if seen.recoverable { Act::TakeOver(seen) } else { Act::Override(seen) };
    if room.may(Act::Cancel(seen)).is_ok() || room.may(taking).is_err() {
        return cancel(room, seen);
    }
    let reason = "To cancel it.".to_owned();
    let how = format!("You first take it over from {}, and that is recorded.", holder(room, seen));
    let mut proposal =
        abandoning(room, seen, Step::TakeOver { reason, r#override: !seen.recoverable })
            .saying(how, Tone::Plain);
    proposal.sequel =
        Some(Rc::new(|answer| Some(step(answer.action.as_ref()?, "Cancel", Step::Cancel {}))));
    Ok(proposal)
}

fn abandoning(room: &Room, seen: &Action, first: Step) -> Proposal {
    let program = seen.holder_id.as_ref().and_then(|id| room.program(id));
    let working = program.filter(|program| program.state == ProgramState::Running).map(|_| {
        let note = format!(
            "{} works on until it next reads the room, or you stop it.",
            holder(room, seen)
        );
        Line::of(note, Tone::Plain)
    });
    step(seen, "Cancel", first)
        .saying("▲ The work is abandoned, for good. Nothing is approved.", Tone::Warn)
        .noting(working)
}

pub fn resume(room: &Room, seen: &Action, reason: String) -> Built {
    room.may(Act::Resume(seen))?;
    let says = "The decision on its completion is cancelled, with every acceptance so far.";
    Ok(step(seen, "Resume", Step::Resume { reason }).saying(says, Tone::Plain))
}

/// Of the artifact's newest version.
pub fn request_review(room: &Room, seen: &Action) -> Built {
    room.may(Act::RequestReview(seen))?;
    let known = seen.target_artifact_id.as_ref().and_then(|id| room.artifacts.get(id));
    let known = known.ok_or("the artifact has not been read yet")?;
    let id = &known.artifact.current_revision_id;
    let version = &super::artifacts::checked(known, id)?.version;
    let write = Write::RequestReview {
        action: seen.id.clone(),
        expected_action_revision: seen.revision.clone(),
        expected_artifact_revision: known.artifact.revision.clone(),
        artifact_revision_id: id.clone(),
    };
    let label = known.label(id);
    let says =
        "This counts as your own approval, and freezes the version until everyone has answered.";
    let proposal =
        while_unchanged(seen, Proposal::new(format!("Request a review of {label}"), write))
            .saying(format!("sha256 {}", version.head.sha256), Tone::Muted)
            .saying(says, Tone::Plain);
    Ok(match version.content.clone() {
        Some(text) => proposal.previewing(label, None, text),
        None => proposal.saying(super::reviews::NEVER_SHOWN, Tone::Warn),
    })
}
