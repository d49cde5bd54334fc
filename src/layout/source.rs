//! What a list shows: items with stable keys, of which a filter may hide some.

use std::{cell::RefCell, collections::HashMap, rc::Rc, sync::Arc};

pub use super::filter::Filter;
use crate::{
    inbox::NeedId,
    protocol::{Ordinal, ParticipantId},
    room::{People, Subject, stalls::Rule},
    text::{Line, Needle},
};

/// An item's identity, which stays as the list around it changes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ItemKey {
    Subject(Subject),
    Finding(Rule, Subject, Option<ParticipantId>),
    Call(u64),
    /// With its room's number.
    Agent(usize, ParticipantId),
    Room(usize),
    /// These two are the inbox's, and begin with their room's number.
    Need(usize, NeedId),
    Fact(usize, Subject, Option<Ordinal>),
    /// A room that the official CLI remembers.
    Offer(usize),
    Demo,
    Line(usize),
}

impl ItemKey {
    /// The room that an item of the inbox is of.
    pub fn room(&self) -> Option<usize> {
        let (Self::Room(at) | Self::Need(at, _) | Self::Fact(at, ..)) = self else { return None };
        Some(*at)
    }
}

pub trait Source {
    fn count(&self) -> usize;
    fn key(&self, index: usize) -> ItemKey;
    /// Where the item is, or failing that a place near where it was.
    fn find(&self, key: &ItemKey) -> Result<usize, usize>;
    /// At least one row.
    fn rows(&self, index: usize, width: usize) -> Vec<Line>;
    fn contains(&self, index: usize, needle: &Needle) -> bool;
    fn passes(&self, index: usize, filter: &Filter) -> bool;
    /// What searching an item costs, as so many bytes of text.
    fn weight(&self, _index: usize) -> usize {
        0
    }
    fn constancy(&self) -> Constancy {
        Constancy::None
    }
}

/// For how long what a filter has made of a source's items holds.
#[derive(Clone, Debug)]
pub enum Constancy {
    /// The items are few, and are filtered afresh each time.
    None,
    /// Items are added at the end, and stay as they are.
    Log,
    /// For as long as this very list is the source's.
    While(Arc<[Subject]>),
}

#[derive(Clone, Debug)]
pub struct Item {
    pub key: ItemKey,
    pub lines: Vec<Line>,
    pub people: Concerned,
    pub state: String,
    pub needs_me: bool,
}

/// Whom an item is about. There may be a thousand, so they are named only for a filter that asks.
#[derive(Clone, Debug)]
pub enum Concerned {
    Named(Vec<String>),
    Members(Arc<People>, Vec<ParticipantId>),
}

impl Concerned {
    fn names(&self) -> Vec<String> {
        match self {
            Self::Named(names) => names.clone(),
            Self::Members(people, ids) => {
                ids.iter().flat_map(|id| [people.name(id), people.called(id)]).collect()
            }
        }
    }
}

impl Item {
    pub fn new(key: ItemKey, lines: Vec<Line>) -> Self {
        Self {
            key,
            lines,
            people: Concerned::Named(Vec::new()),
            state: String::new(),
            needs_me: false,
        }
    }

    /// A line an item, for text that is only scrolled.
    pub fn each_of(lines: Vec<Line>) -> Vec<Self> {
        lines
            .into_iter()
            .enumerate()
            .map(|(at, line)| Self::new(ItemKey::Line(at), vec![line]))
            .collect()
    }
}

impl Source for Vec<Item> {
    fn count(&self) -> usize {
        self.len()
    }

    fn key(&self, index: usize) -> ItemKey {
        self[index].key.clone()
    }

    fn find(&self, key: &ItemKey) -> Result<usize, usize> {
        let near = if let ItemKey::Line(at) = key { *at } else { 0 };
        self.iter().position(|item| item.key == *key).ok_or(near)
    }

    fn rows(&self, index: usize, width: usize) -> Vec<Line> {
        self[index].lines.iter().flat_map(|line| line.wrap(width)).collect()
    }

    fn contains(&self, index: usize, needle: &Needle) -> bool {
        self[index].lines.iter().any(|line| line.contains(needle))
    }

    fn passes(&self, index: usize, filter: &Filter) -> bool {
        let Item { people, state, needs_me, .. } = &self[index];
        filter.admits(|| people.names(), state, || *needs_me, |word| self.contains(index, word))
    }
}

/// A source seen through a filter, or whole if there is none.
pub(super) struct Filtered<'a> {
    pub source: &'a dyn Source,
    pub kept: Option<Rc<Vec<usize>>>,
    /// The items that have been laid out, since one frame asks for each several times.
    pub rows: RefCell<HashMap<usize, Vec<Line>>>,
}

impl Filtered<'_> {
    pub fn count(&self) -> usize {
        self.kept.as_ref().map_or_else(|| self.source.count(), |kept| kept.len())
    }

    pub fn real(&self, index: usize) -> usize {
        self.kept.as_ref().map_or(index, |kept| kept[index])
    }

    pub fn key(&self, index: usize) -> ItemKey {
        self.source.key(self.real(index))
    }

    /// Where the item is, or the nearest that there is.
    pub fn locate(&self, key: &ItemKey) -> Result<usize, usize> {
        let found = match (self.source.find(key), &self.kept) {
            (found, None) => found,
            (Ok(real), Some(kept)) => kept.binary_search(&real),
            (Err(near), Some(kept)) => Err(kept.partition_point(|real| *real < near)),
        };
        found.map_err(|near| near.min(self.count().saturating_sub(1)))
    }
}
