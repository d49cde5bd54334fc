//! Searching and filtering a list, without making a frame wait for a long one.

use std::{ops::Range, rc::Rc, sync::Arc};

use super::{Kind, List};
use crate::layout::source::{Constancy, Filtered, ItemKey, Source};

/// The bytes of text that are gone through between two frames, and what an item counts for at least.
const SLICE: usize = 200_000;
const LEAST_WEIGHT: usize = 300;

/// The first of `indices`, as many as make up a slice.
fn slice(source: &dyn Source, indices: impl Iterator<Item = usize>) -> impl Iterator<Item = usize> {
    let mut spent = 0;
    indices.take_while(move |index| {
        let before = spent;
        spent += source.weight(*index).max(LEAST_WEIGHT);
        before < SLICE
    })
}

/// A search that has not got all the way round.
#[derive(Clone, Debug)]
pub(super) struct Search {
    /// The last item looked at and how many are left, once the filter has settled what the items are.
    progress: Option<(usize, usize)>,
    down: bool,
}

/// The items that pass the filter, of those that have been looked at.
#[derive(Clone, Debug)]
pub(super) struct Kept {
    looked_at: Range<usize>,
    /// The key of the last of those, which tells whether a log's items have moved.
    last: Option<ItemKey>,
    of: Constancy,
    count: usize,
    indices: Rc<Vec<usize>>,
}

impl Kept {
    pub fn holds_for(&self, source: &dyn Source) -> bool {
        match (&self.of, source.constancy()) {
            (Constancy::Log, Constancy::Log) => {
                self.last.as_ref().is_some_and(|key| source.find(key) == Ok(self.looked_at.end - 1))
            }
            (Constancy::While(then), Constancy::While(now)) => Arc::ptr_eq(then, &now),
            _ => false,
        }
    }

    fn is_whole(&self) -> bool {
        self.looked_at == (0..self.count)
    }
}

impl List {
    /// Starts for the next match, wrapping round. In a feed, "next" is older.
    /// Returns whether there is one, or `None` if it is too early to tell.
    pub fn find(&mut self, source: &dyn Source, next: bool) -> Option<bool> {
        self.searching = Some(Search { progress: None, down: next != (self.kind == Kind::Feed) });
        self.search_on(source)
    }

    pub fn is_searching(&self) -> bool {
        self.searching.is_some()
    }

    /// The filter has items still to look at, a slice with each frame.
    pub fn is_filtering(&self) -> bool {
        self.kept.as_ref().is_some_and(|kept| !kept.is_whole())
    }

    /// Looks through the next slice of the search under way, once the filter has looked at everything.
    pub fn search_on(&mut self, source: &dyn Source) -> Option<bool> {
        let items = self.items(source);
        if self.is_filtering() {
            return None;
        }
        let Search { progress, down } = self.searching.take()?;
        let (Some(needle), count @ 1..) = (&self.search, items.count()) else { return Some(false) };
        let (at, left) = progress.unwrap_or_else(|| {
            let before_the_start = if down { count - 1 } else { 0 };
            (self.selected_index(&items).filter(|_| self.chosen).unwrap_or(before_the_start), count)
        });
        let step = |steps: usize| (at + if down { steps } else { count - steps % count }) % count;
        let mut steps = 0;
        for real in slice(source, (1..=left).map(|steps| items.real(step(steps)))) {
            steps += 1;
            if source.contains(real, needle) {
                self.reveal(&items, step(steps));
                return Some(true);
            }
        }
        self.searching =
            (left > steps).then(|| Search { progress: Some((step(steps), left - steps)), down });
        self.searching.is_none().then_some(false)
    }

    pub(super) fn items<'a>(&mut self, source: &'a dyn Source) -> Filtered<'a> {
        if self.filter.is_none() {
            return Filtered { source, kept: None, rows: Default::default() };
        }
        let count = source.count();
        match self.kept.as_mut().filter(|kept| kept.holds_for(source)) {
            Some(kept) if kept.count == count => {}
            Some(_) => self.filter_on(source),
            None => {
                // A feed is filtered from its end, which is what is on screen.
                let start = if self.kind == Kind::Feed { count } else { 0 };
                let of = source.constancy();
                let indices = Rc::default();
                self.kept = Some(Kept { looked_at: start..start, last: None, of, count, indices });
                self.filter_on(source);
            }
        }
        Filtered {
            source,
            kept: self.kept.as_ref().map(|kept| kept.indices.clone()),
            rows: Default::default(),
        }
    }

    /// Looks at the next slice of items.
    pub(super) fn filter_on(&mut self, source: &dyn Source) {
        let (Some(filter), Some(kept)) = (&self.filter, &mut self.kept) else { return };
        let Range { start, end } = kept.looked_at;
        kept.count = source.count();
        let all = (end..kept.count).chain((0..start).rev());
        let next: Vec<_> = match kept.of {
            Constancy::None => all.collect(),
            _ => slice(source, all).collect(),
        };
        kept.looked_at =
            next.iter().fold(start..end, |it, at| it.start.min(*at)..it.end.max(at + 1));
        kept.last = kept.looked_at.end.checked_sub(1).map(|index| source.key(index));
        let indices = Rc::make_mut(&mut kept.indices);
        indices.extend(next.into_iter().filter(|at| source.passes(*at, filter)));
        indices.sort();
    }
}
