//! What each pane has to say, a file a pane.

pub mod actions;
pub mod agents;
pub mod artifacts;
pub mod conversation;
pub mod decisions;
pub mod inbox;
mod listing;
pub mod reviews;
pub mod stalls;
pub mod threads;
pub mod turns;
pub mod wire;

use std::rc::Rc;

use jiff::{Timestamp, tz::TimeZone};

use super::source::{Item, Source};
use crate::{
    protocol::ParticipantId,
    room::{Room, Want},
    text::{self, Line, Tone},
};

const AT_CAP: &str = "The host lists 100 at most, so there may be more.";

/// A room at a moment, and the room there is to show it in.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub room: &'a Room,
    pub now: Timestamp,
    pub zone: &'a TimeZone,
    pub width: usize,
    /// Markdown is shown as its exact source.
    pub exact: bool,
}

pub struct Contents {
    pub source: Rc<dyn Source>,
    /// Why the pane is empty, for when it is.
    pub empty: String,
    /// Stays below the items, however they are scrolled.
    pub foot: Vec<Line>,
}

impl Contents {
    pub fn of(items: Vec<Item>, empty: impl Into<String>) -> Self {
        Self { source: Rc::new(items), empty: empty.into(), foot: Vec::new() }
    }

    fn lacking(mut self, unreadable: usize) -> Self {
        let note = format!("▲ {} could not be read.", text::count(unreadable, "item"));
        self.foot.extend((unreadable > 0).then(|| Line::of(note, Tone::Warn)));
        self
    }

    fn noting(mut self, when: bool, note: impl AsRef<str>) -> Self {
        self.foot.extend(when.then(|| Line::of(note, Tone::Faint)));
        self
    }
}

impl View<'_> {
    /// Someone's Markdown, wrapped to `width`.
    pub fn prose(&self, text: &str, width: usize) -> Vec<Line> {
        text::prose(text, width, self.exact)
    }

    pub fn since(&self, at: Timestamp) -> String {
        text::age(self.now.duration_since(at).as_secs())
    }

    pub fn clock(&self, at: Timestamp) -> String {
        clock(at, self.zone)
    }

    /// A name in that person's colour.
    pub fn person(&self, id: &ParticipantId) -> Line {
        let people = &self.room.people;
        Line::of(people.called(id), tone_of(self.room, people.given_name(id).unwrap_or_default()))
    }

    fn names<'a>(&self, ids: impl IntoIterator<Item = &'a ParticipantId>) -> Vec<String> {
        ids.into_iter()
            .flat_map(|id| [self.room.people.name(id), self.room.people.called(id)])
            .collect()
    }

    /// What an empty work pane says.
    fn no_work(&self, otherwise: &str) -> String {
        match self.room.has_work() {
            true => otherwise.to_owned(),
            false => "This host has no actions, artifacts, reviews or turns: only conversation and decisions.".to_owned(),
        }
    }

    /// "reading…", or why the read failed.
    pub fn awaiting(&self, want: &Want) -> Line {
        match self.room.failures.get(want) {
            Some(why) => Line::of(format!("could not be read: {why}"), Tone::Warn),
            None if self.room.link.trouble.is_some() => {
                Line::of("waiting for the host", Tone::Warn)
            }
            None => Line::of("reading…", Tone::Faint),
        }
    }
}

fn clock(at: Timestamp, zone: &TimeZone) -> String {
    zone.to_datetime(at).strftime("%H:%M").to_string()
}

/// Colours go by the order of the roster, so that a small room's are all unlike. Entries carry no
/// id, so it is the name that has one.
fn tone_of(room: &Room, name: &str) -> Tone {
    room.people.place_of(name).map_or(Tone::Strong, |place| Tone::Person(place as u8))
}

/// Parts with a faint dot between them.
pub fn dotted(parts: impl IntoIterator<Item = Line>) -> Line {
    let parts = parts.into_iter().filter(|part| !part.is_empty());
    parts.reduce(|line, part| line.with(" · ", Tone::Faint).join(part)).unwrap_or_default()
}

/// Like [`dotted`], under an indent, in as many rows as it takes to keep each part whole.
fn flowed(parts: impl IntoIterator<Item = Line>, indent: usize, width: usize) -> Vec<Line> {
    let mut rows: Vec<Line> = Vec::new();
    for part in parts.into_iter().filter(|part| !part.is_empty()) {
        let row = rows.pop_if(|row| indent + row.width() + 3 + part.width() <= width);
        rows.push(dotted(row.into_iter().chain([part])));
    }
    rows.into_iter().map(|row| under(indent, row)).collect()
}

pub fn muted(text: impl AsRef<str>) -> Line {
    Line::of(text, Tone::Muted)
}

/// A line under another, whose wrapped rows keep its indent.
pub fn under(indent: usize, line: Line) -> Line {
    Line::of(" ".repeat(indent), Tone::Plain).join(line).hanging(indent)
}

/// Someone's text behind a bar, so that it cannot pass for the app's own. At most `most` rows.
pub fn quoted(text: &str, indent: usize, width: usize, most: usize) -> Vec<Line> {
    let plainly = |text: &str, room| {
        text::paragraphs(text, Tone::Plain).iter().flat_map(|line| line.wrap(room)).collect()
    };
    barred(text, indent, width, most, plainly)
}

/// Like [`quoted`], with the rows that `lay_out` makes of the text for a width.
fn barred(
    text: &str,
    indent: usize,
    width: usize,
    most: usize,
    lay_out: impl Fn(&str, usize) -> Vec<Line>,
) -> Vec<Line> {
    let room = width.saturating_sub(indent + 2).max(1);
    let start = &text[..text.floor_char_boundary(most.saturating_mul(room * 4))];
    let mut rows = lay_out(start, room);
    if rows.len() > most || start.len() < text.len() {
        rows.truncate(most);
        let last = rows.pop().unwrap_or_default();
        rows.push(last.with(" …", Tone::Faint).truncated(room));
    }
    rows.into_iter().map(|row| under(indent, Line::of("│ ", Tone::Faint).join(row))).collect()
}

/// One labelled fact of a detail page.
pub fn fact(label: &str, value: Line) -> Line {
    muted(format!("{label:<13} ")).join(value).hanging(14)
}

/// A heading with someone's whole text beneath, if there is any.
fn section(lines: &mut Vec<Line>, heading: &str, text: Option<&str>, width: usize) {
    if let Some(text) = text.filter(|text| !text.is_empty()) {
        lines.extend([Line::new(), Line::of(heading, Tone::Heading)]);
        lines.extend(quoted(text, 0, width, usize::MAX));
    }
}

fn meter(done: usize, of: usize, tone: Tone) -> Line {
    const CELLS: usize = 10;
    let filled = done.min(of).saturating_mul(CELLS).div_ceil(of.max(1));
    Line::of("━".repeat(filled), tone).with("┄".repeat(CELLS - filled), Tone::Faint)
}
