//! What the user has done with a room's news. Any two copies merge, so windows share them freely.

use std::{collections::BTreeMap, ops::Range};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::{
    protocol::{ParticipantId, Seq, Sha256},
    room::Rewrite,
};

/// A need is remembered as set aside, or as told, until it is this old and there are more than this many.
const REMEMBERED_FOR: SignedDuration = SignedDuration::from_hours(90 * 24);
const REMEMBERED: usize = 2_000;

/// Stands for one need for as long as it lasts, in any window and any run.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct NeedId(String);

impl NeedId {
    /// What its desktop notification is noted under, apart from the command's run.
    pub fn on_the_desktop(&self) -> Self {
        Self(format!("{}/desktop", self.0))
    }

    pub(super) fn of(parts: &impl Serialize) -> Self {
        let spelt = serde_json::to_vec(parts).unwrap_or_default();
        Self(Sha256::of(spelt).as_str()[..16].to_owned())
    }
}

/// Times are the host's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Marks {
    /// Where the room's recap starts.
    pub looked: Option<Look>,
    /// `None` until the room has first been read.
    pub read: Option<Read>,
    pub cleared: Option<Cleared>,
    aside: BTreeMap<NeedId, Aside>,
}

/// A moment at which the room was looked at, and its last event then.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Look {
    pub at: Timestamp,
    pub through: Seq,
}

/// The messages that have been on screen, by their number in the room from 0. Unlike an entry's
/// key, a message has that number from the first read on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Read {
    /// Moves on when the host has lost messages, so that the older account loses a merge.
    generation: u32,
    /// When the last change of the host's past that it allows for was noticed.
    #[serde(default)]
    past: Option<Timestamp>,
    /// In order, with a gap between each two.
    spans: Vec<Range<usize>>,
}

/// No message up to this one still waits for the reader, so none before it need be read again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cleared {
    pub at: Timestamp,
    pub number: usize,
    /// Tells whether the host still has the same message there.
    pub message: NeedId,
    /// The seat for which that is so.
    pub reader: Option<ParticipantId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Aside {
    pub at: Timestamp,
    /// When it comes back; `None` if it was dismissed.
    pub until: Option<Timestamp>,
}

/// The needs that the notification command has been run for, and when.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Told {
    told: BTreeMap<NeedId, Timestamp>,
}

impl Marks {
    /// For a room whose first `messages` are no news.
    pub fn caught_up(messages: usize, look: Look) -> Self {
        Self { looked: Some(look), read: Some(Read::through(messages)), ..Self::default() }
    }

    pub fn looked(look: Look) -> Self {
        Self { looked: Some(look), ..Self::default() }
    }

    pub fn merge(&mut self, other: &Self) {
        self.looked = self.looked.max(other.looked);
        if let Some(theirs) = &other.read {
            self.read.get_or_insert_default().merge(theirs);
        }
        let age = |marks: &Self| marks.cleared.as_ref().map(|it| (it.at, it.number));
        if age(other) > age(self) {
            self.cleared.clone_from(&other.cleared);
        }
        for (id, theirs) in &other.aside {
            if self.aside.get(id).is_none_or(|mine| mine.at < theirs.at) {
                self.aside.insert(id.clone(), *theirs);
            }
        }
        drop_old(&mut self.aside, |aside| aside.at);
    }

    pub fn aside(&self, id: &NeedId) -> Option<Aside> {
        self.aside.get(id).copied()
    }

    pub fn set_aside(&mut self, id: NeedId, aside: Aside) {
        self.aside.insert(id, aside);
        drop_old(&mut self.aside, |aside| aside.at);
    }
}

impl Read {
    pub fn through(messages: usize) -> Self {
        let mut read = Self::default();
        read.add(0..messages);
        read
    }

    pub fn add(&mut self, mut span: Range<usize>) {
        if span.is_empty() {
            return;
        }
        self.spans.retain(|other| {
            let apart = other.end < span.start || span.end < other.start;
            if !apart {
                span = span.start.min(other.start)..span.end.max(other.end);
            }
            apart
        });
        self.spans.insert(self.spans.partition_point(|other| other.start < span.start), span);
    }

    /// Where the host's past is another, nobody has read its messages. Returns whether that is news,
    /// which it may be long after a command or another window noticed it.
    pub fn allow_for(&mut self, rewrite: Rewrite) -> bool {
        let is_news = self.past < Some(rewrite.at);
        if is_news {
            (self.generation, self.past) = (self.generation.saturating_add(1), Some(rewrite.at));
            for span in self.spans.iter_mut() {
                span.end = span.end.min(rewrite.shared);
            }
            self.spans.retain(|span| !span.is_empty());
        }
        is_news
    }

    /// How many of the room's `messages` have not been read.
    pub fn unread(&self, messages: usize) -> usize {
        let read = self.spans.iter().map(|span| (span.start..span.end.min(messages)).len());
        messages.saturating_sub(read.sum())
    }

    pub fn first_unread(&self, messages: usize) -> Option<usize> {
        let first = self.spans.first().filter(|span| span.start == 0).map_or(0, |span| span.end);
        (first < messages).then_some(first)
    }

    fn merge(&mut self, other: &Self) {
        if other.generation > self.generation {
            self.clone_from(other);
        } else if other.generation == self.generation {
            for span in other.spans.iter() {
                self.add(span.clone());
            }
        }
    }
}

impl Told {
    /// Whether the need has been told since it last `arose`.
    pub fn has(&self, id: &NeedId, arose: Option<Timestamp>) -> bool {
        self.told.get(id).is_some_and(|told| arose <= Some(*told))
    }

    /// Notes the need as told at `now`, unless it has been since it last `arose`.
    pub fn claim(&mut self, id: &NeedId, arose: Option<Timestamp>, now: Timestamp) -> bool {
        let is_new = !self.has(id, arose);
        if is_new {
            self.told.insert(id.clone(), arose.map_or(now, |arose| arose.max(now)));
            drop_old(&mut self.told, |at| *at);
        }
        is_new
    }

    /// Returns whether it had been claimed.
    pub fn release(&mut self, id: &NeedId) -> bool {
        self.told.remove(id).is_some()
    }
}

fn drop_old<T>(marks: &mut BTreeMap<NeedId, T>, at: impl Fn(&T) -> Timestamp) {
    if marks.len() > REMEMBERED
        && let Some(newest) = marks.values().map(&at).max()
    {
        marks.retain(|_, mark| newest.duration_since(at(mark)) < REMEMBERED_FOR);
    }
}
