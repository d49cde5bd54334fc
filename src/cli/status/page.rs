//! The text of `status`.

use jiff::{Timestamp, tz::TimeZone};

use crate::{
    cli::output::Page,
    protocol::*,
    room::{Answer, Room, time_left},
    text,
};

/// How much of one message is shown.
const MESSAGE_BYTES: usize = 600;
const MESSAGE_LINES: usize = 6;

pub(super) fn status(
    room: &Room,
    seat: &str,
    now: Timestamp,
    zone: &TimeZone,
    unknowns: &[String],
) -> Page {
    let mut page = Page::default();
    header(&mut page, room, seat, now);
    conversation(&mut page, room, now, zone);
    if room.has_work() {
        section(&mut page, "Actions", "None is open.", actions(room, now));
        section(&mut page, "Reviews", "No round is known.", reviews(room, now));
        section(&mut page, "Turns", "This room does not use speaking turns.", turns(room, now));
        section(&mut page, "Artifacts", "None is in use.", artifacts(room));
    } else {
        page.heading("This host has no actions, reviews, turns or artifacts.");
    }
    section(&mut page, "Decisions", "None has been asked.", decisions(room, now));
    if !unknowns.is_empty() {
        page.heading("Not known");
    }
    for unknown in unknowns.iter() {
        page.line(2, unknown);
    }
    page
}

/// A line, and those that go under it.
type Item = (String, Vec<String>);

fn section(page: &mut Page, title: &str, if_empty: &str, items: Vec<Item>) {
    page.heading(title);
    if items.is_empty() {
        page.line(2, if_empty);
    }
    for (line, details) in items {
        page.line(2, line);
        for detail in details.iter() {
            page.line(4, detail);
        }
    }
}

fn dotted(parts: impl IntoIterator<Item = Option<String>>) -> String {
    parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

fn ago(at: Timestamp, now: Timestamp) -> String {
    format!("{} ago", text::age(now.duration_since(at).as_secs()))
}

fn header(page: &mut Page, room: &Room, seat: &str, now: Timestamp) {
    let about = room.about.as_deref().and_then(|about| about.lines().next());
    page.line(0, dotted([Some(room.name().to_owned()), about.map(str::to_owned)]));
    let role = room.people.my_role().map(|role| format!(" ({role})")).unwrap_or_default();
    page.line(
        0,
        dotted([
            Some(room.address.origin.to_string()),
            Some(if room.concluded { "concluded" } else { "open" }.to_owned()),
            room.revision.as_ref().map(|revision| format!("rev {revision}")),
            matches!(room.support, Some(Support::Coordination | Support::Extended(_)))
                .then(|| "GRP 0.2".to_owned()),
            room.people.me().map(|me| room.people.name(me) + &role),
            Some(seat.to_owned()),
        ]),
    );
    if let Some(why) = room.write_block().filter(|_| !room.concluded) {
        page.line(0, format!("Read-only: {why}"));
    }
    for duty in room.duties(now) {
        page.line(0, format!("▲ {duty}"));
    }
}

fn conversation(page: &mut Page, room: &Room, now: Timestamp, zone: &TimeZone) {
    let last = super::last_messages(room);
    let total = room.history.message_count();
    let shown =
        if last.len() < total { format!("the last {} of ", last.len()) } else { String::new() };
    page.heading(format!("Conversation ({shown}{})", text::count(total, "message")));
    for entry in last {
        let at = zone.to_datetime(entry.at);
        let format = if at.date() == zone.to_datetime(now).date() { "%H:%M" } else { "%F %H:%M" };
        let who = entry.who.as_deref().map_or_else(|| "someone".to_owned(), |who| room.author(who));
        let stance = entry.stance.as_ref().map(ToString::to_string);
        page.line(2, dotted([Some(format!("{} {who}", at.strftime(format))), stance]));
        let said = entry.said.as_deref().unwrap_or_default();
        let mut lines = said[..said.floor_char_boundary(MESSAGE_BYTES)].lines();
        // The bar keeps a message from passing for a line of the report.
        for line in lines.by_ref().take(MESSAGE_LINES) {
            page.line(4, format!("│ {line}"));
        }
        if lines.next().is_some() || said.len() > MESSAGE_BYTES {
            page.line(4, format!("… {} in all", text::count(said.chars().count(), "character")));
        }
    }
    for signal in room.composing_now(now) {
        page.line(2, format!("{} is composing…", room.people.name(&signal.participant_id)));
    }
}

fn actions(room: &Room, now: Timestamp) -> Vec<Item> {
    let clock = |what: &str, past: &str, at: Timestamp| match at > now {
        true => format!("{what} {}", time_left(at, now)),
        false => format!("{what} {past} {}", ago(at, now)),
    };
    let item = |work: &crate::room::KnownAction| {
        let action = &work.action;
        let Progress { completed, required } = action.progress;
        let held = work.is_open() && action.status == ActionStatus::InProgress;
        let facts = dotted([
            action.holder_id.as_ref().map(|id| room.people.called(id)),
            Some(action.mode.to_string()),
            Some(Room::completion_rule(action).to_owned()),
            (action.mode == Mode::All).then(|| format!("{completed} of {required} reported")),
            action.lease_expires_at.filter(|_| held).map(|at| clock("lease", "ended", at)),
            action.deadline_at.filter(|_| work.is_open()).map(|at| clock("deadline", "passed", at)),
            action
                .supersedes_action_id
                .as_ref()
                .map(|id| format!("follows \"{}\"", room.action_title(id))),
        ]);
        let result =
            action.result.as_ref().map(|it| format!("result: {}", room.describe_result(it)));
        (format!("{}: {}", work.state(), action.title), [facts].into_iter().chain(result).collect())
    };
    room.actions_in_order().into_iter().map(item).collect()
}

fn reviews(room: &Room, now: Timestamp) -> Vec<Item> {
    let item = |round: crate::room::RoundView| {
        let line = dotted([
            Some(room.round_label(&round)),
            round.number().map(|number| format!("round {number}")),
            Some(round.standing()),
            round.round().map(|record| format!("sha256 {}", record.revision.sha256.short())),
            room.round_opened_at(&round).map(|at| format!("asked {}", ago(at, now))),
        ]);
        let answer =
            |(id, answer): (_, Answer)| format!("{}: {}", room.people.called(id), answer.words());
        (line, round.answers().into_iter().map(answer).collect())
    };
    room.rounds_in_order().into_iter().map(item).collect()
}

fn turns(room: &Room, now: Timestamp) -> Vec<Item> {
    let Some(turn) = &room.turn else { return Vec::new() };
    let floor = turn.holder.as_ref().map_or_else(
        || "The floor is free.".to_owned(),
        |it| {
            format!(
                "floor: {} · {}",
                room.people.called(&it.participant_id),
                time_left(it.expires_at, now)
            )
        },
    );
    let place =
        |own: &OwnRequest| own.queue_position.map_or_else(|| "queued".to_owned(), text::ordinal);
    let queue = match &turn.roomwatch_queue {
        Some(queue) if queue.is_empty() => "nobody is waiting".to_owned(),
        Some(queue) => format!(
            "waiting: {}",
            room.people.all_called(queue.iter().map(|it| &it.participant_id))
        ),
        None => "this host does not publish who else is waiting".to_owned(),
    };
    vec![(
        floor,
        vec![dotted([turn.own_queued().map(|own| format!("you are {}", place(own))), Some(queue)])],
    )]
}

fn artifacts(room: &Room) -> Vec<Item> {
    let item = |document: &crate::room::KnownArtifact| {
        let artifact = &document.artifact;
        let result = room.result_of(&document.artifact.id);
        let line = dotted([
            Some(document.label(&artifact.current_revision_id)),
            document.newest().map(|head| format!("sha256 {}", head.sha256.short())),
            (artifact.kind == Source::External)
                .then(|| "external: asserted, not verified".to_owned()),
            artifact
                .claim
                .as_ref()
                .map(|it| format!("claimed by {}", room.people.called(&it.holder_id))),
            Some(format!("id {}", artifact.id.short())),
        ]);
        let standing = result.map(|result| {
            dotted([
                Some(format!("{} is authoritative", document.label(&result.revision_id))),
                result.open_successor_action_id.as_ref().map(|_| "an amendment is open".to_owned()),
            ])
        });
        (line, standing.into_iter().collect())
    };
    room.artifacts_in_order().into_iter().map(item).collect()
}

fn decisions(room: &Room, now: Timestamp) -> Vec<Item> {
    let item = |known: &crate::room::KnownDecision| {
        let decision = &known.decision;
        let state = decision.response_state.as_ref().filter(|state| !state.outstanding.is_empty());
        let standing = known.outcome().unwrap_or_else(|| {
            dotted([
                Some(decision.status.to_string()),
                decision.is_open().then(|| time_left(decision.voting_ends_at, now)),
                state.map(|state| format!("waiting for {}", text::list(&state.outstanding))),
            ])
        });
        let options = decision.options.iter().filter(|_| decision.is_open()).zip(1..);
        let options =
            options.map(|(option, number)| format!("{number}. {}", crate::text::opening(option)));
        (
            format!("#{} {}", decision.seq, decision.question),
            [standing].into_iter().chain(options).collect(),
        )
    };
    room.decisions_in_order().into_iter().map(item).collect()
}
