//! The top row: which room this is, how fresh, and who the user is in it.

use super::bars::fitted;
use crate::{
    app::{context::Context, panes::inbox, rooms::OpenRoom, scene::Scene},
    client::SeatSource,
    layout::{
        geometry::PaneId,
        lines::{dotted, muted},
    },
    protocol::{Role, Support},
    text::{self, Line, Tone},
};

pub fn row(scene: Scene, width: usize) -> Line {
    match scene.cx.open().filter(|_| {
        !scene.is_at(PaneId::Inbox)
            || scene.cx.clock.is_replay()
            || super::is_writing_to_room(scene)
    }) {
        Some(open) => of_room(scene.cx, open, width),
        None => of_all_rooms(scene.cx, width),
    }
}

fn of_all_rooms(cx: &Context, width: usize) -> Line {
    let scripted = cx.rooms.iter().find(|open| open.seat.source == SeatSource::Demo);
    let scripted = muted(scripted.map_or("", |open| open.seat.describe_credential()));
    let facts = dotted([muted(text::count(cx.rooms.saved().count(), "room")), scripted]);
    Line::spread(Line::of(" roomwatch", Tone::Strong), facts.with(" ", Tone::Plain), width)
}

fn link(cx: &Context, open: &OpenRoom, width: usize) -> Line {
    let Some(playback) = &cx.clock.playback else {
        return inbox::rows::link(cx.view_of(open, width));
    };
    let glyph = if playback.playing { "▶" } else { "■" };
    let when = cx.settings.zone.to_datetime(playback.now).strftime("%-d %b %H:%M:%S");
    let step = format!("step {} of {}", playback.step + 1, playback.replay.len());
    Line::of(format!("{glyph} replay {when} · {step}"), Tone::Accent)
}

/// The host, the role and the credential are named only where they are not the usual ones.
fn of_room(cx: &Context, open: &OpenRoom, width: usize) -> Line {
    let room = &open.room;
    let people = &room.people;
    let link = link(cx, open, width);
    let lacks = match room.support {
        Some(Support::Base | Support::BaseExtended(_)) => "messages and votes only",
        _ => "",
    };
    let name = people.me().and_then(|me| people.given_name(me));
    let name = name.unwrap_or(if open.seat.token.is_some() { "you" } else { "reader" });
    let role = people.my_role().filter(|role| **role != Role::Participant);
    let role = role.map(|role| format!(" ({role})")).unwrap_or_default();
    let is_replay = cx.clock.is_replay();
    let read_only = room.is_loaded() && !is_replay && cx.may_write(Some(open.index)).is_err();
    let is_usual = is_replay || open.seat.source == SeatSource::Saved;
    let credential = if is_usual { "" } else { open.seat.describe_credential() };
    let slug = Line::of(format!(" {}", room.name()), Tone::Strong);
    let room_for_facts = width.saturating_sub(slug.width().min(14) + 2);
    let facts = |role: &str| {
        vec![
            (0, link.clone()),
            (4, muted(lacks)),
            (3, Line::of(name, Tone::Plain).truncated(24).with(role, Tone::Muted)),
            (1, Line::of(if read_only { "read-only" } else { "" }, Tone::Warn)),
            (2, muted(credential)),
        ]
    };
    let fits = fitted(facts(&role), usize::MAX, dotted).width() <= room_for_facts;
    let right =
        fitted(facts(if fits { &role } else { "" }), room_for_facts, dotted).with(" ", Tone::Plain);
    let about = room.about.as_deref().filter(|_| slug.width() + right.width() + 14 < width);
    Line::spread(dotted([slug, Line::of(about.unwrap_or_default(), Tone::Plain)]), right, width)
}
