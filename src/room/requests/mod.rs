//! What members ask of each other in words, and which of it has been answered.

mod addressing;
mod names;
#[cfg(test)]
mod tests;

use std::sync::{Arc, OnceLock};

use jiff::Timestamp;

pub use self::{
    addressing::{Addressed, Manner},
    names::{Addressee, Names},
};
use super::{History, Logged, People, Room};
use crate::protocol::*;

/// The room's own account of requests goes back this many messages.
const RECENT_MESSAGES: usize = 500;
const EXCERPT_CHARACTERS: usize = 280;

/// A message, as it concerns one of those whom it addresses.
#[derive(Clone, Debug)]
pub struct Request {
    /// The message's number in the room, from 0.
    pub number: usize,
    pub message: Logged,
    /// `None` if it asks for something and addresses nobody.
    pub to: Option<Addressee>,
    pub manner: Manner,
    /// The line that makes it a request, from 0.
    pub line: usize,
    pub purpose: Purpose,
}

/// What a message's words are for, as far as they show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    Thanks,
    Tells,
    Asks,
    /// It says that its author is waiting.
    Waits,
}

/// The requests in a run of messages. Each message is searched once, unless the names or the past change.
#[derive(Clone, Debug, Default)]
pub struct Requests {
    /// Oldest first, answered or not.
    pub all: imbl::Vector<Request>,
    /// Some of the messages that were to be searched have not been read from the host.
    pub lacks_history: bool,
    /// How many of the room's messages have been searched or passed over.
    pub searched: usize,
    speakers: imbl::HashMap<Arc<str>, Speaker>,
    names: Arc<Names>,
    /// What the names were taken from.
    people: Arc<People>,
    past: Past,
}

/// The numbers of one member's last messages.
#[derive(Clone, Debug, Default)]
struct Speaker {
    last: usize,
    last_to_all: Option<usize>,
    last_to: imbl::HashMap<Arc<str>, usize>,
}

/// Changes whenever messages are put in or taken out anywhere but at the end.
type Past = (Seq, bool, usize, Option<Timestamp>);

fn past_of(history: &History) -> Past {
    let rewritten = history.rewrite.map(|rewrite| rewrite.at);
    (history.opened_at, history.is_whole(), history.repaired_after.len(), rewritten)
}

impl Request {
    pub fn author(&self) -> Option<&str> {
        self.message.entry.who.as_deref()
    }

    pub fn at(&self) -> Timestamp {
        self.message.entry.at
    }

    /// Whether it addresses this member, by name or as one of all.
    pub fn is_for(&self, name: &str) -> bool {
        match &self.to {
            Some(Addressee::Member(member)) => **member == *name,
            Some(Addressee::Everyone) => true,
            Some(Addressee::People) | None => false,
        }
    }

    /// The message's own words on one line, from where it makes the request.
    pub fn excerpt(&self) -> String {
        excerpt(self.message.entry.said.as_deref().unwrap_or_default(), self.line)
    }
}

/// A text's words on one line, from one of its lines on. An ellipsis stands for what is left out.
pub fn excerpt(said: &str, line: usize) -> String {
    let words = said.lines().skip(line).flat_map(str::split_whitespace);
    let mut letters = words.flat_map(|word| " ".chars().chain(word.chars())).skip(1);
    let start: String = letters.by_ref().take(EXCERPT_CHARACTERS).collect();
    let dots = |cut: bool| if cut { "…" } else { "" };
    format!("{}{start}{}", dots(line > 0), dots(letters.next().is_some()))
}

impl Requests {
    /// Searches the new messages, back to the first that `is_settled`. Returns whether it had to start again.
    pub fn catch_up(&mut self, room: &Room, is_settled: impl Fn(usize, &Logged) -> bool) -> bool {
        let history = &room.history;
        let has_new_names = self.learn_names(room);
        let starts_again = has_new_names
            || self.past != past_of(history)
            || history.message_count() < self.searched;
        if starts_again {
            let names = self.names.clone();
            let people = room.people.clone();
            *self = Self { names, people, past: past_of(history), ..Self::default() };
        }
        let mut fresh = Vec::new();
        let mut is_reached = history.message_count() == self.searched;
        for (number, message) in history.numbered_messages() {
            if is_reached || is_settled(number, message) {
                is_reached = true;
                break;
            }
            fresh.push((number, message));
            is_reached = number == self.searched;
        }
        self.lacks_history |= !is_reached && !history.is_whole();
        self.searched = history.message_count();
        for (number, message) in fresh.into_iter().rev() {
            self.search(number, message);
        }
        starts_again
    }

    /// Returns whether they have changed.
    fn learn_names(&mut self, room: &Room) -> bool {
        if Arc::ptr_eq(&self.people, &room.people) {
            return false;
        }
        self.people = room.people.clone();
        let invited = room.people.roster.waiting_for.iter().map(String::as_str);
        let names: std::collections::BTreeSet<_> =
            room.people.member_names().chain(invited).collect();
        let are_same = names.iter().copied().eq(self.names.members.iter().map(|name| &**name));
        if !are_same {
            self.names = Arc::new(Names::of(names));
        }
        !are_same
    }

    fn search(&mut self, number: usize, message: &Logged) {
        let author = message.entry.who.as_ref();
        let mut addressing =
            self.names.addressing(message.entry.said.as_deref().unwrap_or_default());
        // Where two share a name, nothing shows which of them wrote a message.
        if let Some(author) = author.filter(|name| !self.people.is_ambiguous(name)) {
            addressing.addressed.retain(|it| it.to != Addressee::Member(author.clone()));
            self.speakers.entry(author.clone()).or_default().note(number, &addressing.addressed);
        }
        let purpose = match addressing.asks_at {
            Some(_) if addressing.waits => Purpose::Waits,
            Some(_) => Purpose::Asks,
            None if addressing.thanks => Purpose::Thanks,
            None => Purpose::Tells,
        };
        let request = |to, manner, line| Request {
            number,
            message: message.clone(),
            to,
            manner,
            line,
            purpose,
        };
        let is_for_nobody = addressing.addressed.iter().all(|it| it.manner == Manner::Doubtful);
        if let Some(line) = addressing.asks_at.filter(|_| is_for_nobody) {
            self.all.push_back(request(None, Manner::Named, line));
        }
        for Addressed { to, manner, line } in addressing.addressed {
            self.all.push_back(request(Some(to), manner, line));
        }
    }

    /// Whether this member has since written to the request's author, or to the whole room.
    pub fn is_answered_by(&self, name: &str, request: &Request) -> bool {
        self.speakers.get(name).is_some_and(|speaker| {
            let to_author = request.author().and_then(|author| speaker.last_to.get(author));
            speaker.last_to_all.max(to_author.copied()) >= Some(request.number)
        })
    }

    /// Whether this member wrote the message with this number, or a later one.
    pub fn has_spoken_since(&self, name: &str, number: usize) -> bool {
        self.speakers.get(name).is_some_and(|speaker| speaker.last >= number)
    }
}

impl Speaker {
    /// A message is for those whom it calls most surely: "@ana yes, and tell @bo" does not answer Bo.
    fn note(&mut self, number: usize, addressed: &[Addressed]) {
        self.last = number;
        let surest = addressed.iter().map(|it| it.manner).max();
        let Some(surest) = surest.filter(|manner| *manner >= Manner::Called) else {
            self.last_to_all = Some(number);
            return;
        };
        for Addressed { to, .. } in addressed.iter().filter(|it| it.manner == surest) {
            match to {
                Addressee::Member(name) => _ = self.last_to.insert(name.clone(), number),
                Addressee::Everyone => self.last_to_all = Some(number),
                Addressee::People => {}
            }
        }
    }
}

/// A room's recent requests: worked out when first asked for, from where an earlier copy left off.
#[derive(Clone, Debug, Default)]
pub(super) struct RecentRequests {
    earlier: Option<Arc<Requests>>,
    current: Arc<OnceLock<Arc<Requests>>>,
}

impl RecentRequests {
    pub fn go_stale(&mut self) {
        let current = std::mem::take(&mut self.current);
        self.earlier = current.get().cloned().or(self.earlier.take());
    }
}

impl Room {
    /// The requests in the last few hundred messages.
    pub fn requests(&self) -> &Requests {
        self.requests.current.get_or_init(|| {
            let mut requests = self.requests.earlier.as_deref().cloned().unwrap_or_default();
            let first = self.history.message_count().saturating_sub(RECENT_MESSAGES);
            requests.catch_up(self, |number, _| number < first);
            while requests.all.front().is_some_and(|oldest| oldest.number < first) {
                requests.all.pop_front();
            }
            Arc::new(requests)
        })
    }

    /// The messages that have addressed a member since it last spoke, oldest first.
    pub fn requests_to(&self, id: &ParticipantId) -> Vec<&Request> {
        let Some(name) = self.people.given_name(id).filter(|_| !self.concluded) else {
            return Vec::new();
        };
        let requests = self.requests();
        let newest_first = requests.all.iter().rev();
        let unheard = newest_first.take_while(|it| !requests.has_spoken_since(name, it.number));
        let mut theirs: Vec<_> =
            unheard.filter(|it| it.is_for(name) && it.manner > Manner::Doubtful).collect();
        theirs.reverse();
        theirs.dedup_by_key(|request| request.number);
        theirs
    }
}

impl History {
    /// The messages that are here, newest first, each with its number in the room.
    pub fn numbered_messages(&self) -> impl Iterator<Item = (usize, &Logged)> {
        let messages = self.iter().rev().filter(|logged| logged.entry.is_message());
        (0..self.message_count()).rev().zip(messages)
    }
}
