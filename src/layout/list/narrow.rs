//! Searching and filtering a list, without making a frame wait for a long one.

use std::rc::Rc;

use super::{Kind, List};
use crate::layout::source::{Filtered, ItemKey, Source};

/// Items searched between two frames.
const SLICE: usize = 2_500;

/// A search that has not got all the way round.
#[derive(Clone, Debug)]
pub(super) struct Search {
    /// The last item looked at.
    at: usize,
    left: usize,
    down: bool,
}

/// The items that pass the filter, of those up to and including `last`.
#[derive(Clone, Debug)]
pub(super) struct Kept {
    last: Option<(usize, ItemKey)>,
    indices: Rc<Vec<usize>>,
}

impl List {
    /// Starts for the next match, wrapping round. In a feed, "next" is older.
    /// Returns whether there is one, or `None` if it is too early to tell.
    pub fn find(&mut self, source: &dyn Source, next: bool) -> Option<bool> {
        let items = self.items(source);
        let (left, down) = (items.count(), next != (self.kind == Kind::Feed));
        let before_the_start = if down { left.saturating_sub(1) } else { 0 };
        let at = self.selected_index(&items).filter(|_| self.chosen).unwrap_or(before_the_start);
        self.searching = Some(Search { at, left, down });
        self.search_on(source)
    }

    pub fn is_searching(&self) -> bool {
        self.searching.is_some()
    }

    /// Looks through the next slice of the search under way, if there is one.
    pub fn search_on(&mut self, source: &dyn Source) -> Option<bool> {
        let Search { mut at, left, down } = self.searching.take()?;
        let items = self.items(source);
        let (Some(needle), count @ 1..) = (&self.search, items.count()) else { return Some(false) };
        for _ in 0..left.min(SLICE) {
            at = (at + if down { 1 } else { count - 1 }) % count;
            if source.contains(items.real(at), needle) {
                self.reveal(&items, at);
                return Some(true);
            }
        }
        self.searching = (left > SLICE).then(|| Search { at, left: left - SLICE, down });
        self.searching.is_none().then_some(false)
    }

    pub(super) fn items<'a>(&mut self, source: &'a dyn Source) -> Filtered<'a> {
        let Some(filter) = &self.filter else { return Filtered { source, kept: None } };
        let unmoved = |(index, key): &(usize, ItemKey)| source.find(key) == Ok(*index);
        let (from, mut indices) = match self.kept.take() {
            Some(Kept { last: Some(last), indices }) if source.is_log() && unmoved(&last) => {
                (last.0 + 1, indices)
            }
            _ => (0, Rc::default()),
        };
        Rc::make_mut(&mut indices)
            .extend((from..source.count()).filter(|at| source.passes(*at, filter)));
        let last = source.count().checked_sub(1).map(|index| (index, source.key(index)));
        self.kept = Some(Kept { last, indices: indices.clone() });
        Filtered { source, kept: Some(indices) }
    }
}
