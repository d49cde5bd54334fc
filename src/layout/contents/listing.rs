//! A list of a room's subjects, each of which is put into lines only when it is looked at.

use std::{cell::RefCell, collections::HashMap, rc::Rc, sync::Arc};

use jiff::{Timestamp, tz::TimeZone};

use super::Contents;
use crate::{
    layout::{
        source::{Constancy, Filter, Item, ItemKey, Source},
        view::View,
    },
    room::{Room, Subject},
    text::{Line, Needle},
};

/// Making an item takes about as long as searching this many bytes.
const WEIGHT: usize = 6_000;

struct Listing<F> {
    room: Room,
    now: Timestamp,
    zone: TimeZone,
    width: usize,
    exact: bool,
    subjects: Arc<[Subject]>,
    make: F,
    made: RefCell<HashMap<usize, Rc<Vec<Item>>>>,
}

impl Contents {
    pub fn listing(
        view: View,
        subjects: Arc<[Subject]>,
        empty: impl Into<String>,
        make: impl Fn(View, &Subject) -> Option<Item> + 'static,
    ) -> Self {
        let room = view.room.clone();
        let zone = view.zone.clone();
        let View { now, width, exact, .. } = view;
        let source = Rc::new(Listing {
            room,
            now,
            zone,
            width,
            exact,
            subjects,
            make,
            made: RefCell::default(),
        });
        Self { source, ..Self::of(Vec::new(), empty) }
    }
}

impl<F: Fn(View, &Subject) -> Option<Item>> Listing<F> {
    /// A list of that one item.
    fn at(&self, index: usize) -> Rc<Vec<Item>> {
        let view = View {
            room: &self.room,
            now: self.now,
            zone: &self.zone,
            width: self.width,
            exact: self.exact,
        };
        let make = || {
            let item = (self.make)(view, &self.subjects[index]);
            Rc::new(vec![item.unwrap_or_else(|| Item::new(self.key(index), vec![Line::new()]))])
        };
        self.made.borrow_mut().entry(index).or_insert_with(make).clone()
    }
}

impl<F: Fn(View, &Subject) -> Option<Item>> Source for Listing<F> {
    fn count(&self) -> usize {
        self.subjects.len()
    }

    fn key(&self, index: usize) -> ItemKey {
        ItemKey::Subject(self.subjects[index].clone())
    }

    fn find(&self, key: &ItemKey) -> Result<usize, usize> {
        let ItemKey::Subject(wanted) = key else { return Err(0) };
        // From both ends, since that is where a long list is mostly read.
        let count = self.subjects.len();
        let mut inwards = (0..count.div_ceil(2)).flat_map(|at| [at, count - 1 - at]);
        inwards.find(|at| self.subjects[*at] == *wanted).ok_or(0)
    }

    fn rows(&self, index: usize, width: usize) -> Vec<Line> {
        self.at(index).rows(0, width)
    }

    fn contains(&self, index: usize, needle: &Needle) -> bool {
        Source::contains(&*self.at(index), 0, needle)
    }

    fn passes(&self, index: usize, filter: &Filter) -> bool {
        self.at(index).passes(0, filter)
    }

    fn weight(&self, _: usize) -> usize {
        WEIGHT
    }

    fn constancy(&self) -> Constancy {
        Constancy::While(self.subjects.clone())
    }
}
