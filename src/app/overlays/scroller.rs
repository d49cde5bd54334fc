//! What the keys that move, search and filter act on.

use std::rc::Rc;

use crate::{
    layout::{
        list::{List, Spot},
        reader::{Motion, Reader},
        source::{Filter, ItemKey, Source},
        timeline::{Step, Timeline},
    },
    text::Needle,
};

pub enum Scroller<'a> {
    List(&'a mut List, Rc<dyn Source>),
    Text(&'a mut dyn Readable),
    Timeline(&'a mut Timeline),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Narrowing {
    Search,
    Filter,
}

/// A text that is read with a cursor: one document, or several that are read as one.
pub trait Readable {
    fn go(&mut self, motion: Motion);
    fn seek(&mut self, needle: Option<Needle>);
    /// Returns whether there was a match.
    fn find(&mut self, forward: bool) -> bool;
    /// Drops its range, or else its search. Returns whether it had either.
    fn widen(&mut self) -> bool;
}

impl Readable for Reader {
    fn go(&mut self, motion: Motion) {
        Reader::go(self, motion);
    }

    fn seek(&mut self, needle: Option<Needle>) {
        self.search(needle);
    }

    fn find(&mut self, forward: bool) -> bool {
        Reader::find(self, forward)
    }

    fn widen(&mut self) -> bool {
        self.drop_range() || self.search(None)
    }
}

impl Scroller<'_> {
    pub fn go(self, motion: Motion) {
        match self {
            Self::List(list, source) => list.go(&*source, motion),
            Self::Text(text) => text.go(motion),
            Self::Timeline(timeline) => timeline.go(match motion {
                Motion::Up | Motion::PageUp | Motion::Scroll(..0) => Step::Up,
                Motion::Top => Step::First,
                Motion::Bottom => Step::Last,
                _ => Step::Down,
            }),
        }
    }

    pub fn select(self, key: &ItemKey) {
        if let Self::List(list, source) = self {
            list.select(&*source, key);
        }
    }

    pub fn show_from(self, spot: Spot) {
        if let Self::List(list, source) = self {
            list.show_from(&*source, spot);
        }
    }

    /// Takes what has been typed at a prompt.
    pub fn narrow(self, how: Narrowing, typed: &str) {
        match (self, how) {
            (Self::List(list, _), Narrowing::Search) => list.search = Needle::new(typed),
            (Self::List(list, _), Narrowing::Filter) => list.set_filter(Filter::parse(typed)),
            (Self::Text(text), _) => text.seek(Needle::new(typed)),
            (Self::Timeline(timeline), _) => {
                timeline.filter(Needle::new(typed.trim_start_matches('@')));
            }
        }
    }

    /// Undoes that. Returns whether there is nothing more for the key to do.
    pub fn widen(self) -> bool {
        match self {
            Self::List(list, _) => {
                let was_narrowed = list.search.take().is_some() || list.filter().is_some();
                list.set_filter(None);
                was_narrowed
            }
            Self::Text(text) => text.widen(),
            Self::Timeline(timeline) => {
                timeline.filter(None);
                false
            }
        }
    }

    /// Looks for the next match or the one before, or with `None` goes on looking.
    /// Returns whether there is one, if that is known yet, and whether the search goes on.
    pub fn find(self, forward: Option<bool>) -> (Option<bool>, bool) {
        match self {
            Self::List(list, source) => {
                let found = match forward {
                    Some(forward) => list.find(&*source, forward),
                    None => list.search_on(&*source),
                };
                (found, found.is_none() && list.is_searching())
            }
            Self::Text(text) => (forward.map(|forward| text.find(forward)), false),
            Self::Timeline(_) => (None, false),
        }
    }
}
