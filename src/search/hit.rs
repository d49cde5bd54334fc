//! One text that matches, and the hits of one room with none told twice.

use std::{borrow::Cow, collections::HashMap, hash::BuildHasher, io};

use foldhash::quality::RandomState;

use super::{Query, excerpt::excerpt};
use crate::{
    room::{Location, Origin},
    store::{Piece, PieceTaker},
};

#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    pub origin: Origin,
    /// In a version, the line of the match.
    pub line: Option<usize>,
    /// The words around the match, on one line. This is room text.
    pub excerpt: String,
}

impl Hit {
    /// "qa-agent, review of Release plan v2".
    pub fn source(&self) -> Cow<'_, str> {
        match (self.origin.who.as_deref(), self.within()) {
            (Some(who), Some(within)) => format!("{who}, {within}").into(),
            (Some(who), None) => who.into(),
            (None, Some(within)) => within,
            (None, None) => "a message".into(),
        }
    }

    pub fn within(&self) -> Option<Cow<'_, str>> {
        let within = self.origin.within.as_deref()?;
        Some(self.line.map_or(within.into(), |line| format!("{within}, line {line}").into()))
    }
}

/// A saved room holds many things in several forms, as each read gave them.
pub(super) struct Hits<'a> {
    query: &'a Query,
    all: Vec<Hit>,
    positions: HashMap<u64, usize, RandomState>,
}

impl PieceTaker for Hits<'_> {
    fn take(&mut self, piece: Piece) -> io::Result<()> {
        let mut texts = piece.each_text();
        let mut done = 0;
        while let Some(at) = self.query.longest_term_in(piece.texts, done) {
            let found = texts.find(|it| at < it.range.end).ok_or(io::ErrorKind::InvalidData)?;
            done = found.range.end;
            let offset = at.saturating_sub(found.range.start);
            let text = &piece.texts[found.range.clone()];
            if self.query.has_its_other_terms_in(text) {
                let origin = found.origin()?;
                let line = matches!(origin.location, Location::Version { .. })
                    .then(|| 1 + memchr::memchr_iter(b'\n', &text[..offset]).count());
                self.add(Hit { origin, line, excerpt: excerpt(text, offset) }, found.checksum);
            }
        }
        Ok(())
    }

    fn start_over(&mut self) {
        *self = Self::new(self.query);
    }
}

impl<'a> Hits<'a> {
    pub fn new(query: &'a Query) -> Self {
        Self { query, all: Vec::new(), positions: HashMap::default() }
    }

    fn add(&mut self, hit: Hit, text_checksum: u32) {
        let Origin { location, at, .. } = &hit.origin;
        let hasher = self.positions.hasher();
        let mut key = match location {
            Location::Message(_) => hasher.hash_one((at, text_checksum)),
            Location::Review { version, .. } => hasher.hash_one((version, at, text_checksum)),
            location => hasher.hash_one((location, text_checksum)),
        };
        let earlier = |key| self.positions.get(&key).map(|at| &self.all[*at].origin);
        while earlier(key).is_some_and(|earlier| are_two(earlier, &hit.origin)) {
            key = hasher.hash_one(key);
        }
        let at = *self.positions.entry(key).or_insert(self.all.len());
        match self.all.get_mut(at) {
            Some(earlier) if says_as_much(&hit.origin, &earlier.origin) => *earlier = hit,
            Some(_) => {}
            None => self.all.push(hit),
        }
    }

    pub fn newest_first(mut self) -> Vec<Hit> {
        self.all.reverse();
        self.all.sort_by_key(|hit| std::cmp::Reverse(hit.origin.at));
        self.all
    }
}

/// The same words can be said twice in one moment, by two members or by one.
fn are_two(one: &Origin, other: &Origin) -> bool {
    match (&one.location, &other.location) {
        (Location::Message(Some(one)), Location::Message(Some(other))) => one != other,
        _ => one.who.as_ref().zip(other.who.as_ref()).is_some_and(|(one, other)| one != other),
    }
}

fn says_as_much(origin: &Origin, other: &Origin) -> bool {
    let detail = |Origin { location, who, within, .. }: &Origin| {
        let is_vague =
            matches!(location, Location::Message(None) | Location::Review { action: None, .. });
        (!is_vague, who.is_some(), within.is_some())
    };
    detail(origin) >= detail(other)
}
