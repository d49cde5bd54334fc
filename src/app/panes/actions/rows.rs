//! The rows: actions, and the detail of one.

use crate::{
    layout::{
        contents::{AT_CAP, Contents},
        lines::{dotted, fact, flowed, meter, muted, quoted, section},
        source::{Item, ItemKey},
        view::View,
    },
    protocol::*,
    room::{Duty, KnownAction, Subject, Want, time_left},
    text::{Line, Tone},
};

pub fn contents(view: View, duties: &[Duty]) -> Contents {
    let room = view.room;
    let duties = duties.to_vec();
    let make = move |view: View, subject: &Subject| {
        let Subject::Action(id) = subject else { return None };
        Some(item(view, view.room.actions.get(id)?, &duties))
    };
    Contents::listing(view, room.listed_actions(), view.no_work("No action is under way."), make)
        .lacking(room.unreadable_actions)
        .noting(room.may_lack_open_work(), AT_CAP)
        .noting(
            room.may_lack_work(),
            "Older finished work may be missing, since the host does not list it.",
        )
}

fn item(view: View, work: &KnownAction, duties: &[Duty]) -> Item {
    let action = &work.action;
    let subject = Subject::Action(action.id.clone());
    let about_it = |duty: &Duty| {
        duty.subject == subject
            || matches!(&duty.subject, Subject::Round(id, _) if *id == action.id)
    };
    let title = Line::of(&action.title, if work.is_open() { Tone::Strong } else { Tone::Muted });
    let head = state(work).padded(14).with(" ", Tone::Plain).join(title).hanging(15);
    let members = action.participants.iter().map(|part| &part.participant_id);
    Item {
        people: view.members(action.holder_id.iter().chain([&action.created_by]).chain(members)),
        state: format!("{} {}", work.state(), if work.is_open() { "open" } else { "" }),
        needs_me: duties.iter().any(about_it),
        ..Item::new(
            ItemKey::Subject(subject.clone()),
            [vec![head], flowed(summary(view, work), 2, view.width)].concat(),
        )
    }
}

fn state(work: &KnownAction) -> Line {
    let (glyph, tone) = match work.action.status {
        _ if work.is_unknown() => ("?", Tone::Warn),
        ActionStatus::Completed => ("✓", Tone::Good),
        ActionStatus::Failed => ("✗", Tone::Bad),
        ActionStatus::Cancelled => ("–", Tone::Muted),
        ActionStatus::InReview
        | ActionStatus::AwaitingCompletion
        | ActionStatus::AwaitingDecision => ("◆", Tone::Accent),
        ActionStatus::InProgress if work.action.recoverable => ("▲", Tone::Warn),
        ActionStatus::InProgress if !work.action.available => ("▶", Tone::Plain),
        _ => ("○", Tone::Warn),
    };
    Line::of(format!("{glyph} {}", work.state()), tone)
}

fn summary(view: View, work: &KnownAction) -> Vec<Line> {
    let action = &work.action;
    if work.is_unknown() {
        let want = if action.review.is_some() { Want::Rounds } else { Want::Action };
        return vec![
            muted("the host no longer lists it: ").join(view.awaiting(&want(action.id.clone()))),
        ];
    }
    let holder =
        action.holder_id.as_ref().or(action.review.as_ref().map(|review| &review.requested_by_id));
    let mut parts: Vec<Line> = holder.map(|id| view.person(id)).into_iter().collect();
    if action.status.is_finished() {
        parts.extend(action.completed_at.map(|at| muted(format!("{} ago", view.since(at)))));
        parts.extend(view.room.successor_of(&action.id).map(|_| muted("amended later")));
    } else {
        parts.extend(
            lease(view, action).into_iter().chain(progress(action)).chain(deadline(view, action)),
        );
        parts.extend((action.mode == Mode::Handoff).then(|| muted("can be handed on")));
        parts.extend(
            (action.completion == Completion::Group)
                .then(|| muted(format!("done when {}", done_when(action)))),
        );
    }
    parts.extend(action.supersedes_action_id.as_ref().map(|_| Line::of("amendment", Tone::Accent)));
    parts
}

/// Who does the work of an action in this mode.
pub fn done_by(mode: &Mode) -> &str {
    match mode {
        Mode::Single => "one member",
        Mode::Handoff => "one at a time",
        Mode::All => "everyone",
        other => other.as_str(),
    }
}

fn done_when(action: &Action) -> &str {
    match &action.completion {
        Completion::Holder => "its holder says so",
        Completion::Group if action.completes_by_review() => "all approve",
        Completion::Group => "all agree",
        Completion::All => "everyone has reported",
        Completion::Other(word) => word,
    }
}

fn lease(view: View, action: &Action) -> Option<Line> {
    let until = action
        .lease_expires_at
        .filter(|_| action.holder_id.is_some() && !action.status.is_finished())?;
    Some(match action.recoverable {
        true => Line::of(format!("lease ended {} ago", view.since(until)), Tone::Warn),
        false => muted(format!("lease has {}", time_left(until, view.now))),
    })
}

fn deadline(view: View, action: &Action) -> Option<Line> {
    Some(match action.deadline_at? {
        at if at < view.now => {
            Line::of(format!("deadline passed {} ago", view.since(at)), Tone::Bad)
        }
        at => muted(format!("deadline {}", time_left(at, view.now))),
    })
}

fn progress(action: &Action) -> Option<Line> {
    if let Some(round) = action.open_round() {
        let required = round.required_participant_ids.len();
        return Some(muted(format!(
            "{} of {required} answered",
            required - round.missing().count()
        )));
    }
    let Progress { completed, required } = action.progress;
    let words = format!(" {completed} of {required} reported");
    (action.mode == Mode::All)
        .then(|| meter(completed, required, Tone::Good).with(words, Tone::Muted))
}

pub fn detail(view: View, work: &KnownAction) -> Vec<Line> {
    let room = view.room;
    let action = &work.action;
    let plain = |text: String| Line::of(text, Tone::Plain);
    let when = |at| format!("{}, {} ago", view.clock(at), view.since(at));
    let linked = |id: &ActionId| {
        let standing = room.actions.get(id).map(|work| state(work));
        dotted([plain(room.action_title(id))].into_iter().chain(standing))
    };
    let person = |id: &Option<ParticipantId>| id.as_ref().map(|id| view.person(id));
    let facts = [
        ("State", Some(state(work))),
        ("Holder", person(&action.holder_id)),
        ("Lease", lease(view, action)),
        ("Held before", person(&action.previous_holder_id)),
        ("Given to", person(&action.assignee_id)),
        ("Done by", Some(plain(done_by(&action.mode).to_owned()))),
        ("Done when", Some(plain(done_when(action).to_owned()))),
        ("Progress", progress(action)),
        ("Proposed by", person(&action.completion_proposed_by_id)),
        (
            "Deadline",
            action
                .deadline_at
                .map(|at| plain(view.zone.to_datetime(at).strftime("%a %-d %b %H:%M").to_string())),
        ),
        ("Artifact", action.target_artifact_id.as_ref().map(|id| plain(room.artifact_name(id)))),
        ("Amends", action.supersedes_action_id.as_ref().map(linked)),
        ("Amended by", room.successor_of(&action.id).map(linked)),
        (
            "Started",
            Some(
                view.person(&action.created_by)
                    .with(format!(" at {}", when(action.created_at)), Tone::Plain),
            ),
        ),
        ("Ended", action.completed_at.map(|at| plain(when(at)))),
    ];
    let mut lines = vec![Line::of(&action.title, Tone::Heading), Line::new()];
    lines.extend(facts.into_iter().filter_map(|(label, value)| Some(fact(label, value?))));
    lines.extend(action.unknown.iter().map(|(name, value)| fact(name, muted(value.to_string()))));

    let takeover =
        if action.recovery_override { "Taken over, overriding a live lease" } else { "Taken over" };
    section(&mut lines, "Description", action.description.as_deref(), view.width);
    section(&mut lines, "Hand-off note", action.handoff_note.as_deref(), view.width);
    section(&mut lines, takeover, action.recovery_reason.as_deref(), view.width);
    if action.mode == Mode::All {
        lines.extend([Line::new(), Line::of("Reports", Tone::Heading)]);
    }
    for part in &action.participants {
        lines.push(dotted([view.person(&part.participant_id), muted(part.status.as_str())]));
        lines.extend(
            part.result.iter().flat_map(|result| {
                quoted(&room.describe_result(result), 2, view.width, usize::MAX)
            }),
        );
    }
    let result = action.result.as_ref().map(|result| room.describe_result(result));
    section(
        &mut lines,
        if action.status.is_finished() { "Result" } else { "Proposed result" },
        result.as_deref(),
        view.width,
    );
    if action.status == ActionStatus::Completed {
        let caveat = "Completed means only that the room has recorded it as done.";
        lines.extend([Line::new(), Line::of(caveat, Tone::Faint)]);
    }
    lines
}
