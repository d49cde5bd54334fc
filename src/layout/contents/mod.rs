//! What a pane has to list.

mod listing;

use std::rc::Rc;

use super::source::{Item, Source};
use crate::text::{self, Line, Tone};

pub const AT_CAP: &str = "The host lists 100 at most, so there may be more.";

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

    pub fn lacking(mut self, unreadable: usize) -> Self {
        let note = format!("▲ {} could not be read.", text::count(unreadable, "item"));
        self.foot.extend((unreadable > 0).then(|| Line::of(note, Tone::Warn)));
        self
    }

    pub fn noting(mut self, when: bool, note: impl AsRef<str>) -> Self {
        self.foot.extend(when.then(|| Line::of(note, Tone::Faint)));
        self
    }
}
