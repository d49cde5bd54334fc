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
        Reverse((room.duties.len(), room.stalls.groups.len(), room.unread > 0))
    });
    let mut items: Vec<_> = rooms.iter().map(|(index, room)| item(*index, room)).collect();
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

fn item(index: usize, Summary { view, unread, duties, stalls }: &Summary) -> Item {
    let room = view.room;
    let count = |count: usize, glyph: &str, word: &str, tone| match count {
        0 => Line::new().padded(word.len() + 7),
        count => Line::of(format!("{glyph} {count} {word}"), tone).padded(word.len() + 7),
    };
    let stalled = stalls.groups.iter().map(|group| group.findings.len()).sum();
    let counts = count(duties.len(), "◆", "owed", Tone::Accent)
        .join(count(stalled, "▲", "stalled", Tone::Warn))
        .join(count(*unread, "●", "unread", Tone::Plain));
    let name = dotted([
        Line::of(&room.address.slug, Tone::Strong),
        Line::of(room.about.as_deref().unwrap_or_default(), Tone::Plain),
    ]);
    let news = match (&room.link.trouble, duties.first(), stalls.groups.first()) {
        (Some(why), ..) => Line::of(why, Tone::Bad),
        (_, Some(duty), _) => Line::of(&duty.what, Tone::Accent),
        (_, _, Some(group)) => Line::of(&group.headline, Tone::Warn),
        _ => Line::new(),
    };
    let host = Line::of(room.address.origin.authority(), Tone::Faint);
    let second = Line::spread(under(2, dotted([link(*view), news])), host, view.width);
    Item {
        people: room.people.roster.joined.iter().map(|joined| joined.name.clone()).collect(),
        state: format!("{} {}", link(*view).text(), counts.text()),
        needs_me: !duties.is_empty(),
        ..Item::new(ItemKey::Room(index), vec![Line::spread(name, counts, view.width), second])
    }
}

/// The state of the link, in a glyph and a word.
pub fn link(view: View) -> Line {
    match view.room.link_state(view.now) {
        LinkState::Connecting => muted("○ connecting…"),
        LinkState::Unreachable => Line::of("✗ not read", Tone::Bad),
        LinkState::Live => Line::of("● live", Tone::Good),
        LinkState::Polling => Line::of("◐ polling", Tone::Accent),
        LinkState::Stale { since } => Line::of(
            format!("▲ stale since {} ({})", view.clock(since), view.since(since)),
            Tone::Bad,
        ),
        LinkState::Concluded => muted("■ concluded"),
    }
}
