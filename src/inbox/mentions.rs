//! Messages that address the reader and have had no answer.

use jiff::Timestamp;

use super::{Cleared, NeedId};
use crate::{
    protocol::*,
    room::{Addressee, Logged, Request, Requests, Room},
};

/// The mark moves this many messages at a time, so that not every message costs a write.
const CLEARING_STEP: usize = 8;

#[derive(Clone, Debug)]
pub(super) struct Mention {
    pub id: NeedId,
    pub request: Request,
    /// Its author, and its own words from the line that addresses the reader.
    pub what: String,
    /// The same for messages in which one author says the very same.
    pub words: u64,
}

/// Unlike the room's own account of requests, this goes back as far as a mention may still wait.
#[derive(Clone, Debug, Default)]
pub(super) struct Mentions {
    pub open: Vec<Mention>,
    requests: Requests,
    reader: Option<ParticipantId>,
}

impl Mentions {
    /// Some messages that may hold one have not been read.
    pub fn lacks_history(&self) -> bool {
        self.requests.lacks_history
    }

    pub fn catch_up(&mut self, room: &Room, cleared: Option<&Cleared>) {
        let people = &room.people;
        let my_name = people.me().and_then(|me| people.given_name(me)).filter(|_| !room.concluded);
        let reader = my_name.and(people.me());
        if self.reader.as_ref() != reader {
            *self = Self { reader: reader.cloned(), ..Self::default() };
        }
        let Some(my_name) = my_name else { return };

        let cleared = cleared.filter(|mark| self.is_mine(mark));
        let is_cleared = |number, message: &Logged| {
            cleared.is_some_and(|it| it.number == number && it.message == id(number, message))
        };
        let searched = self.requests.searched;
        if self.requests.catch_up(room, is_cleared) {
            self.open.clear();
        } else if self.requests.searched == searched {
            return;
        }
        let fresh = std::mem::take(&mut self.requests.all);
        let is_open = |request: &Request| !self.requests.is_answered_by(my_name, request);
        self.open.retain(|mention| is_open(&mention.request));
        for request in fresh.into_iter().filter(is_open) {
            let is_for_me = request.is_for(my_name) || request.to == Some(Addressee::People);
            let is_listed = self.open.last().is_some_and(|it| it.request.number == request.number);
            let is_my_own = request.author() == Some(my_name) && !people.is_ambiguous(my_name);
            if is_for_me && !is_listed && !is_my_own {
                self.open.push(Mention::of(room, request));
            }
        }
    }

    /// What another seat has answered says nothing of what waits for this one.
    fn is_mine(&self, mark: &Cleared) -> bool {
        mark.reader.is_none() || mark.reader == self.reader
    }

    /// The mark just before the first mention that still `waits`, if it is worth moving there.
    pub fn clearing(
        &self,
        room: &Room,
        old: Option<&Cleared>,
        waits: impl Fn(&Mention) -> bool,
        now: Timestamp,
    ) -> Option<Cleared> {
        let first_waiting = self.open.iter().find(|it| waits(it));
        let end = first_waiting.map_or(self.requests.searched, |it| it.request.number);
        let start = old.filter(|old| self.is_mine(old)).map_or(0, |old| old.number + 1);
        if self.reader.is_none() || self.lacks_history() || end.abs_diff(start) < CLEARING_STEP {
            return None;
        }
        let (number, message) = room.history.numbered_messages().find(|(it, _)| *it < end)?;
        Some(Cleared { at: now, number, message: id(number, message), reader: self.reader.clone() })
    }
}

impl Mention {
    fn of(room: &Room, request: Request) -> Self {
        use std::hash::BuildHasher;
        let entry = &request.message.entry;
        let author = room.author(request.author().unwrap_or("someone"));
        Self {
            id: id(request.number, &request.message),
            what: format!("{author}: {}", request.excerpt()),
            words: foldhash::quality::FixedState::default().hash_one((&entry.who, &entry.said)),
            request,
        }
    }
}

/// A message's time and key may differ between the plain read and a delta, so neither counts.
fn id(number: usize, message: &Logged) -> NeedId {
    NeedId::of(&(number, &message.entry.who, &message.entry.said))
}
