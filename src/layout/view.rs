//! A room as it is about to be put into rows.

use jiff::{Timestamp, tz::TimeZone};

use super::source::Concerned;
use crate::{
    protocol::ParticipantId,
    room::{Room, Want},
    text::{self, Line, Tone},
};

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

    pub fn members<'a>(&self, ids: impl IntoIterator<Item = &'a ParticipantId>) -> Concerned {
        Concerned::Members(self.room.people.clone(), ids.into_iter().cloned().collect())
    }

    /// What an empty work pane says.
    pub fn no_work(&self, otherwise: &str) -> String {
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

pub fn clock(at: Timestamp, zone: &TimeZone) -> String {
    zone.to_datetime(at).strftime("%H:%M").to_string()
}

/// Colours go by the order of the roster, so that a small room's are all unlike. Entries carry no
/// id, so it is the name that has one.
pub fn tone_of(room: &Room, name: &str) -> Tone {
    room.people.place_of(name).map_or(Tone::Strong, |place| Tone::Person(place as u8))
}
