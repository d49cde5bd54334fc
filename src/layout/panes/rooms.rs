//! Pane 0: every room, with those that need the reader first.

use std::cmp::Reverse;

use super::{Contents, View, dotted, muted, under};
use crate::{
    layout::source::{Item, ItemKey},
    protocol::Address,
    room::{Duty, LinkState, stalls::Report},
    text::{Line, Tone},
};

pub struct Summary<'a> {
    pub view: View<'a>,
    pub unread: usize,
    pub duties: &'a [Duty],
    pub stalls: &'a Report,
}

/// `offers` are the rooms that the official CLI remembers.
pub fn contents(rooms: Vec<Summary>, offers: &[Address], offer_demo: bool) -> Contents {
    let mut rooms: Vec<_> = rooms.into_iter().enumerate().collect();
    rooms.sort_by_key(|(_, room)| {
        Reverse((
            room.duties.len(),
            room.stalls.groups.len(),
            room.unread > 0,
            room.view.room.is_loaded(),
        ))
    });
    let several_hosts = rooms
        .windows(2)
        .any(|pair| pair[0].1.view.room.address.origin != pair[1].1.view.room.address.origin);
    let mut items: Vec<_> =
        rooms.iter().map(|(index, room)| item(*index, room, several_hosts)).collect();
    items.extend(offers.iter().enumerate().map(|(index, address)| {
        let note = under(
            2,
            Line::of(
                "remembered by the grp CLI; enter opens it without that seat's token",
                Tone::Faint,
            ),
        );
        Item::new(ItemKey::Offer(index), vec![muted(format!("○ {address}")), note])
    }));
    items.extend(offer_demo.then(|| {
        let note =
            under(2, muted("scripted agents prepare a release, on a host inside this program"));
        Item::new(ItemKey::Demo, vec![Line::of("▶ Try the demo", Tone::Accent), note])
    }));
    Contents::of(items, "").noting(rooms.is_empty(), "To add a room, run: roomwatch join URL")
}

fn item(
    index: usize,
    Summary { view, unread, duties, stalls }: &Summary,
    several_hosts: bool,
) -> Item {
    let room = view.room;
    let count = |count: usize, glyph: &str, word: &str, tone| {
        Line::of(if count > 0 { format!("  {glyph} {count} {word}") } else { String::new() }, tone)
    };
    let counts = count(*unread, "●", "unread", Tone::Plain)
        .join(count(stalls.groups.len(), "▲", "stalled", Tone::Warn))
        .join(count(duties.len(), "◆", "owed", Tone::Accent));
    let name = dotted([
        Line::of(room.name(), Tone::Strong),
        Line::of(room.about.as_deref().unwrap_or_default(), Tone::Plain),
    ]);
    let news = match (&room.link.trouble, duties.first(), stalls.groups.first()) {
        (Some(why), ..) => Line::of(why, Tone::Bad),
        (_, Some(duty), _) => Line::of(&duty.what, Tone::Accent),
        (_, _, Some(group)) => Line::of(&group.headline, Tone::Warn),
        _ => Line::new(),
    };
    let host =
        Line::of(if several_hosts { room.address.origin.authority() } else { "" }, Tone::Faint);
    let second = Line::spread(under(2, dotted([link(*view), news])), host, view.width);
    Item {
        people: room.people.roster.joined.iter().map(|joined| joined.name.clone()).collect(),
        state: format!("{} {}", link(*view).text(), counts.text()),
        needs_me: !duties.is_empty(),
        ..Item::new(ItemKey::Room(index), vec![Line::spread(name, counts, view.width), second])
    }
}

/// Everything in one room that waits, for reading beside the list.
pub fn needs(Summary { duties, stalls, .. }: &Summary) -> Vec<Line> {
    let duties =
        duties.iter().map(|duty| Line::of("◆ ", Tone::Accent).with(duty.to_string(), Tone::Plain));
    let stalls = stalls
        .groups
        .iter()
        .map(|group| Line::of("▲ ", Tone::Warn).with(&group.headline, Tone::Plain));
    duties.chain(stalls).map(|line| line.hanging(2)).collect()
}

/// The state of the link, in a glyph and a word.
pub fn link(view: View) -> Line {
    match view.room.link_state(view.now) {
        LinkState::Connecting => muted("○ connecting…"),
        LinkState::Unreachable => Line::of("✗ not read", Tone::Bad),
        LinkState::Live => Line::of("● live", Tone::Good),
        LinkState::Polling => Line::of("◐ polling", Tone::Muted),
        LinkState::Stale { since }
            if view.room.link.from_disk && view.room.link.trouble.is_none() =>
        {
            Line::of(format!("○ as saved at {}, not live yet", view.clock(since)), Tone::Warn)
        }
        LinkState::Stale { since } => Line::of(
            format!("▲ stale since {} ({})", view.clock(since), view.since(since)),
            Tone::Bad,
        ),
        LinkState::Concluded => muted("■ concluded"),
    }
}
