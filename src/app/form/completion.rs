//! Completing a member's name after `@`.

use std::collections::BTreeSet;

use crossterm::event::KeyCode;

use super::{Form, Kind, field::Value};
use crate::{
    app::{intent::Intent, overlays::Edit},
    protocol::limit,
    room::Room,
    text::{self, Line, Tone},
};

const RECENT_MESSAGES: usize = 20;

pub struct Completion {
    /// What has been typed after the `@`.
    typed: String,
    /// The names that it could be the start of. The first is the one that would be taken.
    names: Vec<String>,
}

impl Form {
    pub fn completion(&self, room: &Room) -> Option<Completion> {
        let field = self.spec.fields.get(self.focus).zip(self.values.get(self.focus));
        let Some((field, Value::Typed(text))) = field else { return None };
        let before = text.before_cursor();
        let near = &before[before.floor_char_boundary(before.len().saturating_sub(limit::NAME))..];
        let (lead, typed) = near.rsplit_once('@')?;
        if !matches!(field.kind, Kind::Text(_)) || lead.ends_with(char::is_alphanumeric) {
            return None;
        }
        let mine = room.people.me().and_then(|me| room.people.given_name(me));
        let start = typed.to_lowercase();
        let others: BTreeSet<_> =
            room.people.member_names().filter(|name| Some(*name) != mine).collect();
        let mut others: Vec<_> = others.into_iter().map(str::to_owned).collect();
        // Most often it is the last to speak who is being answered.
        let speakers = || room.history.numbered_messages().take(RECENT_MESSAGES);
        others.sort_by_cached_key(|name| {
            let place = speakers().position(|(_, it)| it.entry.who.as_deref() == Some(name));
            (name.to_lowercase() != start, place.unwrap_or(RECENT_MESSAGES))
        });
        let names: Vec<_> = match others.iter().position(|it| typed.strip_suffix(' ') == Some(it)) {
            // Straight after a whole name, the key goes on to the others.
            Some(at) => [&others[at + 1..], &others[..at]].concat(),
            None => others.into_iter().filter(|it| it.to_lowercase().starts_with(&start)).collect(),
        };
        (!names.is_empty()).then(|| Completion { typed: typed.to_owned(), names })
    }
}

impl Completion {
    pub fn row(&self, key: String, width: usize) -> Line {
        let start = Line::of(key, Tone::Key).with(" ", Tone::Plain);
        let tones = [Tone::Accent].into_iter().chain(std::iter::repeat(Tone::Muted));
        let names = self.names.iter().zip(tones);
        names.fold(start, |row, (name, tone)| row.with(format!("@{name}  "), tone)).truncated(width)
    }

    /// Takes the first name. What was typed goes, so that the name has its own letter case.
    pub fn taking(&self) -> Intent {
        let erasing = text::cells(&self.typed).map(|_| Edit::Key(KeyCode::Backspace.into()));
        let name = Edit::Text(format!("{} ", self.names[0]));
        Intent::All(erasing.chain([name]).map(Intent::Edit).collect())
    }
}
