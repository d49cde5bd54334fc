//! One text that matches, and the hits of one room with none told twice.

use std::{collections::HashMap, hash::BuildHasher, ops::Range, sync::Arc};

use foldhash::quality::RandomState;
use jiff::Timestamp;

use super::Query;
use crate::{
    protocol::*,
    room::{EntryKey, Subject},
};

/// The characters of an excerpt, before the match and from its start.
const LEAD: usize = 30;
const REST: usize = 130;

#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    pub location: Location,
    pub at: Timestamp,
    /// Whose words they are, where the saved room says.
    pub who: Option<Arc<str>>,
    /// What they are part of, such as "review of Release plan v2". None for a message.
    pub within: Option<String>,
    /// The words around the match, on one line. This is room text.
    pub excerpt: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    /// A room's first read gives its last messages without their numbers.
    Message(Option<Seq>),
    /// Its title, description or result.
    Action(ActionId),
    Review {
        action: Option<ActionId>,
        artifact: ArtifactId,
        version: VersionId,
    },
    Version {
        artifact: ArtifactId,
        number: Ordinal,
        line: usize,
    },
    Decision(DecisionNumber),
}

impl Hit {
    /// "qa-agent, review of Release plan v2".
    pub fn source(&self) -> String {
        match (&self.who, &self.within) {
            (Some(who), Some(within)) => format!("{who}, {within}"),
            (Some(who), None) => who.to_string(),
            (None, Some(within)) => within.clone(),
            (None, None) => "a message".to_owned(),
        }
    }
}

impl Location {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Message(_) => "message",
            Self::Action(_) => "action",
            Self::Review { .. } => "review",
            Self::Version { .. } => "version",
            Self::Decision(_) => "decision",
        }
    }

    pub fn subject(&self) -> Subject {
        match self.clone() {
            Self::Message(Some(seq)) => Subject::Entry(EntryKey(seq, 0)),
            Self::Message(None) => Subject::Room,
            Self::Action(id) => Subject::Action(id),
            Self::Review { action: Some(action), version, .. } => Subject::Round(action, version),
            Self::Review { artifact, .. } | Self::Version { artifact, .. } => {
                Subject::Artifact(artifact)
            }
            Self::Decision(number) => Subject::Decision(number),
        }
    }
}

/// A saved room holds most things several times, as each read gave them.
pub(super) struct Hits<'a> {
    pub query: &'a Query,
    all: Vec<Hit>,
    positions: HashMap<u64, usize, RandomState>,
}

impl<'a> Hits<'a> {
    pub fn new(query: &'a Query) -> Self {
        Self { query, all: Vec::new(), positions: HashMap::default() }
    }

    /// If the text matches, `describe` is given the offset of the match, and leaves the excerpt empty.
    pub fn offer(&mut self, text: &str, describe: impl FnOnce(usize) -> Hit) {
        let Some(found) = self.query.find(text) else { return };
        let hit = Hit { excerpt: excerpt(text, &found), ..describe(found.start) };
        let hasher = self.positions.hasher();
        let mut key = match &hit.location {
            Location::Message(_) => hasher.hash_one((hit.at, text)),
            Location::Review { version, .. } => hasher.hash_one((version, hit.at, text)),
            location => hasher.hash_one((location, text)),
        };
        // Two members can say the same at the same moment.
        let earlier = self.positions.get(&key).and_then(|at| self.all[*at].who.as_ref());
        if earlier.zip(hit.who.as_ref()).is_some_and(|(earlier, who)| earlier != who) {
            key = hasher.hash_one((key, &hit.who));
        }
        let at = *self.positions.entry(key).or_insert(self.all.len());
        match self.all.get_mut(at) {
            Some(earlier) if says_as_much(&hit, earlier) => *earlier = hit,
            Some(_) => {}
            None => self.all.push(hit),
        }
    }

    pub fn newest_first(mut self) -> Vec<Hit> {
        self.all.reverse();
        self.all.sort_by_key(|hit| std::cmp::Reverse(hit.at));
        self.all
    }
}

fn says_as_much(hit: &Hit, other: &Hit) -> bool {
    let detail = |hit: &Hit| {
        let is_vague =
            matches!(hit.location, Location::Message(None) | Location::Review { action: None, .. });
        (!is_vague, hit.who.is_some(), hit.within.is_some())
    };
    detail(hit) >= detail(other)
}

fn excerpt(text: &str, found: &Range<usize>) -> String {
    let start = text[..found.start].char_indices().nth_back(LEAD).map_or(0, |(at, _)| at);
    // It begins with a whole word, in a script that has spaces.
    let word = text[start..found.start].find(char::is_whitespace).filter(|_| start > 0);
    let start = start + word.unwrap_or(0);
    let end = text[found.start..].char_indices().nth(REST);
    let end = end.map_or(text.len(), |(length, _)| found.start + length);
    let mut excerpt = String::with_capacity(end - start + 8);
    if start > 0 {
        excerpt.push('…');
    }
    for (count, word) in text[start..end].split_whitespace().enumerate() {
        excerpt.extend([if count == 0 { "" } else { " " }, word]);
    }
    if end < text.len() {
        excerpt.push('…');
    }
    excerpt
}
