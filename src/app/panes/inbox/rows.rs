//! The rows: what needs the reader in every room, and then each room with what happened there.

use std::cmp::Reverse;

use crate::{
    inbox::{
        Inbox, Kind, Need, Standing,
        recap::{self, Fact, Happened, Recap},
    },
    layout::{
        contents::Contents,
        lines::{dotted, muted, under},
        source::{Concerned, Item, ItemKey},
        view::View,
    },
    protocol::{Address, Ordinal},
    room::LinkState,
    text::{self, Line, Tone, Wash},
};

const NAME_WIDTH: usize = 20;
/// One busy room must not push the others out of reach.
const FACTS_LISTED: usize = 40;
const MENTIONS_LISTED: usize = 4;

pub struct Summary<'a> {
    /// The room's number in the app.
    pub index: usize,
    pub view: View<'a>,
    pub inbox: &'a Inbox,
    pub recap: &'a Recap,
}

/// `offers` are the rooms that the official CLI remembers.
pub fn contents(mut rooms: Vec<Summary>, offers: &[Address], offer_demo: bool) -> Contents {
    let mut open = listed(&rooms, true);
    let mut aside = listed(&rooms, false);
    let names = open.iter().chain(&aside).map(|it| text::width(it.room.view.room.name()));
    let name_width = names.max().unwrap_or(0).min(NAME_WIDTH);
    let [open, aside] = [&mut open, &mut aside].map(|section| {
        section.sort_by_cached_key(|it| it.need.urgency(it.room.view.now));
        section.iter().map(|listed| need_item(listed, name_width)).collect::<Vec<_>>()
    });

    rooms.retain(|it| !it.view.room.concluded || !it.recap.facts.is_empty());
    rooms.sort_by_cached_key(|it| {
        let news = !it.recap.facts.is_empty() || it.inbox.unread(it.view.room) > 0;
        let first = it.inbox.open().next().map(|need| need.urgency(it.view.now));
        (first.is_none(), first, Reverse((news, it.view.room.is_loaded())))
    });
    let origin = |it: &Summary| it.view.room.address.origin.clone();
    let several_hosts = rooms.windows(2).any(|pair| origin(&pair[0]) != origin(&pair[1]));
    let mut others: Vec<_> = rooms.iter().flat_map(|it| room_items(it, several_hosts)).collect();
    others.extend(offers.iter().enumerate().map(|(index, address)| {
        let note = "remembered by the grp CLI; enter opens it without that seat's token";
        let note = under(2, Line::of(note, Tone::Faint));
        Item::new(ItemKey::Offer(index), vec![muted(format!("○ {address}")), note])
    }));
    others.extend(offer_demo.then(|| {
        let note = muted("scripted agents prepare a release, on a host inside this program");
        Item::new(ItemKey::Demo, vec![Line::of("▶ Try the demo", Tone::Accent), under(2, note)])
    }));

    let has_news = rooms.iter().any(|it| !it.recap.facts.is_empty());
    let last = if has_news { "Rooms, and what happened since you last looked" } else { "Rooms" };
    let mut items = Vec::new();
    for (heading, mut section) in [("Needs you", open), ("Set aside", aside), (last, others)] {
        if let Some(first) = section.first_mut() {
            let gap = (!items.is_empty()).then(Line::new);
            let heading = Line::of(heading, Tone::Heading).washed(Wash::Bar);
            first.lines.splice(0..0, gap.into_iter().chain([heading]));
        }
        items.append(&mut section);
    }
    let start = "To add a room, run `roomwatch new` or `roomwatch join URL`.";
    Contents::of(items, "").noting(rooms.is_empty(), start)
}

struct Listed<'a> {
    room: &'a Summary<'a>,
    need: &'a Need,
    /// How many mentions of its room are left out after it.
    more: usize,
}

/// The needs that are open, or else those that are set aside, with only the first mentions of each room.
fn listed<'a>(rooms: &'a [Summary], is_open: bool) -> Vec<Listed<'a>> {
    let mut listed = Vec::new();
    for room in rooms {
        let needs = room.inbox.all().iter().filter(|need| need.is_open() == is_open);
        let mut mentions = needs.clone().filter(|need| need.kind == Kind::Mention);
        let others = needs.filter(|need| need.kind != Kind::Mention);
        let shown = others.chain(mentions.by_ref().take(MENTIONS_LISTED));
        listed.extend(shown.map(|need| Listed { room, need, more: 0 }));
        if let Some(last) = listed.last_mut() {
            last.more += mentions.count();
        }
    }
    listed
}

fn need_item(&Listed { room, need, more }: &Listed, name_width: usize) -> Item {
    let Summary { index, view, .. } = room;
    let clock = |at| recap::moment(at, view.now, view.zone);
    let (mark, tone, when) = match need.standing {
        Standing::Open if need.kind == Kind::Stall => (Tone::Warn, Tone::Plain, need.when.clone()),
        Standing::Open => (Tone::Accent, Tone::Plain, need.when.clone()),
        Standing::PutOff { until } => {
            (Tone::Faint, Tone::Muted, format!("back at {}", clock(until)))
        }
        Standing::Dismissed { .. } => (Tone::Faint, Tone::Muted, "dismissed".to_owned()),
    };
    let when = match view.room.link_state(view.now) {
        LinkState::Live | LinkState::Polling => muted(format!("  {when}")),
        _ => Line::of("  not live", Tone::Bad),
    };
    let name =
        Line::of(view.room.name(), Tone::Strong).truncated(name_width).padded(name_width + 2);
    let what = Line::of(need.kind.glyph(), mark).with(" ", mark).join(name).with(&need.what, tone);
    let mut lines = vec![Line::spread(what, when, view.width)];
    let quotes = need.quotes.iter().filter(|_| need.is_open()).map(|quote| quote.row(view.now));
    let more = (more > 0).then(|| format!("and {more} more from this room"));
    for note in quotes.chain(more) {
        lines.push(under(name_width + 4, muted(note)).truncated(view.width));
    }
    Item {
        state: format!("{:?}", need.kind),
        needs_me: need.is_open(),
        ..Item::new(ItemKey::Need(*index, need.id.clone()), lines)
    }
}

fn room_items(summary: &Summary, several_hosts: bool) -> Vec<Item> {
    let Summary { index, view, inbox, recap } = *summary;
    let room = view.room;
    let count = |count: usize, glyph: &str, word: &str, tone| {
        Line::of(if count > 0 { format!("  {glyph} {count} {word}") } else { String::new() }, tone)
    };
    let [stalls, mentions] = [Kind::Stall, Kind::Mention]
        .map(|kind| inbox.open().filter(|need| need.kind == kind).count());
    let host = if several_hosts { room.address.origin.authority() } else { "" };
    let state = count(inbox.unread(room), "●", "unread", Tone::Plain)
        .join(count(stalls, "▲", "stalled", Tone::Warn))
        .join(count(mentions, "@", "for you", Tone::Accent))
        .join(count(inbox.open().count() - stalls - mentions, "◆", "owed", Tone::Accent))
        .with("  ", Tone::Plain)
        .join(link(view));
    let name = dotted([
        Line::of(room.name(), Tone::Strong),
        Line::of(room.about.as_deref().unwrap_or_default(), Tone::Muted),
        Line::of(host, Tone::Faint),
    ]);
    let mut lines = vec![Line::spread(name, state.clone(), view.width)];
    let doubt = || inbox.doubt(room, view.now).filter(|_| room.link.settled);
    lines.extend(match &room.link.trouble {
        Some(why) => Some(under(2, Line::of(why, Tone::Bad).truncated(view.width * 2))),
        None => doubt().map(|why| under(2, Line::of(format!("May hold more: {why}"), Tone::Warn))),
    });
    let mut items = vec![Item {
        people: Concerned::Named(
            room.people.roster.joined.iter().map(|joined| joined.name.clone()).collect(),
        ),
        state: state.text(),
        needs_me: inbox.open().next().is_some(),
        ..Item::new(ItemKey::Room(index), lines)
    }];

    let left_out = recap.facts.len().saturating_sub(FACTS_LISTED);
    let mut facts: Vec<_> = recap.facts.iter().enumerate().collect();
    facts.sort_by_key(|(place, fact)| (fact.without_me, fact.kind == Happened::Talk, *place));
    facts.drain(..left_out);
    facts.sort_by_key(|(place, _)| *place);
    let facts: Vec<_> = facts.into_iter().map(|(_, fact)| fact).collect();
    let times: Vec<_> = facts.iter().map(|it| recap::moment(it.at, view.now, view.zone)).collect();
    let time_width = times.iter().map(String::len).max().unwrap_or(0);
    items.extend(facts.iter().zip(&times).map(|(fact, time)| {
        let row = Line::of(format!("  {time:>time_width$}  "), Tone::Faint).join(fact_line(fact));
        // A message may be both the first of the talk and its author's last. No version is numbered 0.
        let version = fact.version.or((fact.kind == Happened::Said).then_some(Ordinal(0)));
        let key = ItemKey::Fact(index, fact.subject.clone(), version);
        Item {
            state: fact.kind.word().to_owned(),
            ..Item::new(key, vec![row.truncated(view.width)])
        }
    }));
    let more = (left_out > 0).then(|| format!("{left_out} more are listed by `roomwatch recap`."));
    let notes = more.iter().chain(&recap.not_known).map(|it| under(2, Line::of(it, Tone::Faint)));
    if let Some(last) = items.last_mut().filter(|_| !facts.is_empty()) {
        last.lines.extend(notes.chain([Line::new()]));
    }
    items
}

fn fact_line(fact: &Fact) -> Line {
    let tone = match fact.kind {
        Happened::Approved | Happened::Decided | Happened::Completed => Tone::Good,
        Happened::Failed => Tone::Bad,
        Happened::Cancelled | Happened::Undecided | Happened::Concluded => Tone::Warn,
        Happened::Version | Happened::Talk | Happened::Said => Tone::Muted,
    };
    let without = Line::of(if fact.without_me { "without you" } else { "" }, Tone::Warn);
    // The outcome must not be pushed off the row by a long question.
    let what = Line::of(&fact.what, Tone::Plain).truncated(56);
    Line::of(format!("{:11}", fact.kind.word()), tone).join(dotted([
        what,
        without,
        muted(&fact.detail),
    ]))
}

/// The state of the link, in a glyph and a word.
pub fn link(view: View) -> Line {
    match view.room.link_state(view.now) {
        _ if view.room.link.is_gone => muted("■ no longer on its host"),
        LinkState::Connecting => muted("○ connecting…"),
        LinkState::Unreachable => Line::of("✗ not read", Tone::Bad),
        LinkState::Live => Line::of("● live", Tone::Good),
        LinkState::Polling => Line::of("◐ polling", Tone::Muted),
        LinkState::Stale { since }
            if view.room.link.from_disk && view.room.link.trouble.is_none() =>
        {
            Line::of(format!("○ saved {} ago, not live yet", view.since(since)), Tone::Warn)
        }
        LinkState::Stale { since } => Line::of(
            format!("▲ stale since {} ({})", view.clock(since), view.since(since)),
            Tone::Bad,
        ),
        LinkState::Concluded => muted("■ concluded"),
    }
}
