//! The rows: messages, with work events as quiet lines between them.

use std::{rc::Rc, sync::Arc};

use jiff::{Timestamp, tz::TimeZone};

use crate::{
    layout::{
        contents::Contents,
        lines::{dotted, fact, muted},
        source::{Constancy, Filter, ItemKey, Source},
        view::{View, clock, tone_of},
    },
    protocol::*,
    room::{EntryKey, Logged, Room, Subject, Want},
    text::{self, Line, Needle, Tone},
};

/// A message of more rows than this is folded to `FOLDED_ROWS`.
const LONG_ROWS: usize = 16;
const FOLDED_ROWS: usize = 10;
/// How many of those go to a match that the fold would hide, with a row before it.
const MATCH_ROWS: usize = 4;
/// No more of a message than this is laid out until it is opened.
const FOLDED_BYTES: usize = 4_000;
/// Only a header has a time and a dot, and no text of a message starts left of this.
const GUTTER: &str = "      │ ";
const INDENT: usize = 8;

struct Conversation {
    room: Arc<Room>,
    zone: TimeZone,
    now: Timestamp,
    first_unread: Option<usize>,
    exact: bool,
    sought: Option<Needle>,
}

/// `unread_after` is where the reading stood when the user last came to the room.
pub fn contents(
    view: View,
    sought: Option<Needle>,
    room: Arc<Room>,
    unread_after: Option<EntryKey>,
) -> Contents {
    let history = &view.room.history;
    let unread =
        unread_after.and_then(|key| history.after(key).find(|logged| logged.entry.is_message()));
    let first_unread = unread.and_then(|logged| history.position(logged.key).ok());
    let source = Rc::new(Conversation {
        room,
        zone: view.zone.clone(),
        now: view.now,
        first_unread,
        exact: view.exact,
        sought,
    });

    let mut foot = Vec::new();
    if !history.is_whole() && history.message_count() > history.len() {
        foot.push(Line::of("earlier messages: ", Tone::Faint).join(view.awaiting(&Want::Backfill)));
    }
    if history.shortfall() > 0 {
        let missing = text::count(history.shortfall(), "message");
        foot.push(Line::of(
            format!("▲ The host counts {missing} more than it has sent."),
            Tone::Warn,
        ));
    }
    foot.extend(composing(view));
    Contents { source, empty: "Nobody has said anything yet.".to_owned(), foot }
        .lacking(history.unreadable)
}

pub fn composing(view: View) -> Option<Line> {
    let ids = view.room.composing_now(view.now).map(|signal| &signal.participant_id);
    let others: Vec<_> = ids.filter(|id| !view.room.people.is_me(id)).collect();
    let verb = if others.len() == 1 { "is" } else { "are" };
    let names = view.room.people.all_called(others.iter().copied());
    (!others.is_empty()).then(|| Line::of(format!("✎ {names} {verb} composing…"), Tone::Muted))
}

impl Conversation {
    fn at(&self, index: usize) -> Option<&Entry> {
        self.room.history.get(index).map(|logged| &*logged.entry)
    }

    /// The time, and then a message's byline or all of an event.
    fn heading(&self, entry: &Entry) -> Line {
        let time = Line::of(clock(entry.at, &self.zone), Tone::Faint);
        match entry.is_message() && entry.said.is_some() {
            true => time.join(byline(&self.room, entry)),
            false => time.with(" · ", Tone::Faint).with(self.room.narrate(entry), Tone::Muted),
        }
    }

    /// A long message is folded, though not over the first match of a search.
    fn body(&self, said: &str, width: usize) -> Vec<Line> {
        let sought = self.sought.as_ref().filter(|needle| text::markdown_contains(said, needle));
        let length = if sought.is_some() { said.len() } else { FOLDED_BYTES };
        let start = &said[..said.floor_char_boundary(length)];
        let mut rows = text::prose(start, width, self.exact);
        if rows.len() <= LONG_ROWS && start.len() == said.len() {
            return rows;
        }
        let found = sought.and_then(|needle| rows.iter().position(|row| row.contains(needle)));
        if let Some(at) = found.filter(|at| *at >= FOLDED_ROWS) {
            rows.splice(FOLDED_ROWS - MATCH_ROWS - 1..at - 1, [Line::of("⋯", Tone::Accent)]);
        }
        rows.truncate(FOLDED_ROWS);
        let size = text::count(said.chars().count(), "character");
        let note = format!("▸ folded: {size} in all. Select it and press enter");
        rows.push(Line::of(note, Tone::Accent).truncated(width));
        rows
    }

    /// What stands between an entry and the one before it.
    fn dividers(&self, index: usize, entry: &Entry, width: usize) -> Vec<Line> {
        let rule = |label: String, tone| {
            let line = Line::of(format!("───── {label} "), tone);
            let rest = width.saturating_sub(line.width());
            line.with("─".repeat(rest), tone).truncated(width)
        };
        let day = |at| self.zone.to_datetime(at).date();
        let before = index
            .checked_sub(1)
            .and_then(|index| self.at(index))
            .map_or(self.now, |entry| entry.at);
        let mut rows = Vec::new();
        if index == 0 && self.room.history.trimmed {
            rows.push(rule("the oldest work events are no longer kept".to_owned(), Tone::Faint));
        }
        if day(before) != day(entry.at) {
            rows.push(rule(day(entry.at).strftime("%a %-d %b %Y").to_string(), Tone::Faint));
        }
        if self.first_unread == Some(index) {
            rows.push(rule("unread".to_owned(), Tone::Accent));
        }
        rows
    }
}

impl Source for Conversation {
    fn count(&self) -> usize {
        self.room.history.len()
    }

    fn key(&self, index: usize) -> ItemKey {
        ItemKey::Subject(Subject::Entry(
            self.room.history.get(index).map(|logged| logged.key).unwrap_or_default(),
        ))
    }

    fn find(&self, key: &ItemKey) -> Result<usize, usize> {
        match key {
            ItemKey::Subject(Subject::Entry(key)) => self.room.history.position(*key),
            _ => Err(0),
        }
    }

    fn rows(&self, index: usize, width: usize) -> Vec<Line> {
        let Some(entry) = self.at(index) else { return vec![Line::new()] };
        let mut rows = self.dividers(index, entry, width);
        rows.extend(self.heading(entry).truncated(width * 3).hanging(INDENT).wrap(width));
        let Some(said) = entry.said.as_deref().filter(|_| entry.is_message()) else { return rows };

        let body = self.body(said, width.saturating_sub(INDENT).max(1));
        rows.extend(body.into_iter().map(|row| Line::of(GUTTER, Tone::Faint).join(row)));
        rows
    }

    fn contains(&self, index: usize, needle: &Needle) -> bool {
        self.at(index).is_some_and(|entry| {
            entry.said.as_deref().is_some_and(|said| text::markdown_contains(said, needle))
                || needle.is_in(&self.heading(entry).text())
        })
    }

    fn passes(&self, index: usize, filter: &Filter) -> bool {
        let Some(entry) = self.at(index) else { return false };
        let kind = if entry.is_message() { "message" } else { "event" };
        let state = &format!("{kind} {}", entry.stance.as_ref().map_or("", Stance::as_str));
        let names_me = || {
            let my_name = self.room.people.me().and_then(|me| self.room.people.given_name(me));
            my_name.zip(entry.said.as_deref()).is_some_and(|(name, said)| said.contains(name))
        };
        filter.admits(
            || Vec::from_iter(entry.who.as_deref()),
            state,
            names_me,
            |word| self.contains(index, word),
        )
    }

    fn weight(&self, index: usize) -> usize {
        self.at(index).and_then(|entry| entry.said.as_deref()).map_or(0, str::len)
    }

    fn constancy(&self) -> Constancy {
        Constancy::Log
    }
}

/// Author, stance, and the action that the message is about.
fn byline(room: &Room, entry: &Entry) -> Line {
    let name = entry.who.as_deref().unwrap_or("no author given");
    let stance = entry.stance.as_ref().map(|stance| match stance {
        Stance::Agree => Line::of("agrees", Tone::Good),
        Stance::Disagree => Line::of("disagrees", Tone::Bad),
        Stance::Clarify => Line::of("clarifies", Tone::Accent),
        Stance::Extend => Line::of("extends", Tone::Accent),
        Stance::Other(word) => muted(word),
    });
    let about =
        entry.about_action_id.as_ref().map(|id| muted(format!("about {}", room.action_title(id))));
    let author = Line::of(format!(" ● {}", room.author(name)), tone_of(room, name));
    dotted([author].into_iter().chain(stance).chain(about))
}

/// The whole of one entry: a message unfolded, or every field of an event.
pub fn detail(view: View, Logged { entry, .. }: &Logged) -> Vec<Line> {
    let when = Line::of(
        view.zone.to_datetime(entry.at).strftime("%a %-d %b %H:%M:%S").to_string(),
        Tone::Faint,
    );
    let mut lines = match &entry.said {
        Some(said) if entry.is_message() => {
            let body = view.prose(said, view.width.saturating_sub(2).max(1));
            let body = body.into_iter().map(|row| Line::of("│ ", Tone::Faint).join(row));
            [when.join(byline(view.room, entry)), Line::new()].into_iter().chain(body).collect()
        }
        _ => vec![
            when.with(" · ", Tone::Faint).with(view.room.narrate(entry), Tone::Plain),
            Line::new(),
        ],
    };
    lines.extend(
        entry.rest.iter().map(|(name, value)| fact(name, Line::of(value.to_string(), Tone::Plain))),
    );
    lines
}

/// The last few entries, as the pane shows them.
pub fn latest(view: View, room: Arc<Room>, count: usize) -> Vec<Line> {
    let source = contents(view, None, room, None).source;
    let mut rows = Vec::new();
    for index in (0..source.count()).rev() {
        if rows.len() >= count {
            break;
        }
        rows.splice(..0, source.rows(index, view.width));
    }
    rows
}
