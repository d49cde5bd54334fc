//! The rule about talk that repeats itself. It counts messages, so their pace makes no difference.

use std::{
    cell::LazyCell,
    hash::BuildHasher,
    sync::{Arc, Mutex, PoisonError},
};

use foldhash::quality::FixedState;
use jiff::Timestamp;
use unicode_segmentation::UnicodeSegmentation;

use super::{
    inquiry::{Inquiry, Stall},
    talk::{MOST, leader},
    thresholds::{Count, Time},
    ways::ways,
};
use crate::{
    protocol::*,
    room::{Subject, Task},
    text,
};

pub(super) const REPEATS: Count = Count("repeats", 6);
/// How long the finding outlasts the talk, at least.
pub(super) const CIRCLING: Time = Time::minutes("circling", 5);

/// How many messages are judged, each against as many before it.
const COMPARED: usize = 20;
/// How many bytes at each end of a message are compared.
const ENDS: usize = 300;
/// The share of their words, in percent, that two messages have in common if they say the same.
const ALIKE: usize = 55;
/// A message with fewer words than this is about its number, if it has one.
const FEW_WORDS: usize = 10;

/// The rules are asked every second, and the same messages are compared only once. The copies of a
/// room share this.
#[derive(Clone, Debug, Default)]
pub(in crate::room) struct Repeats(Arc<Mutex<(Question, Vec<usize>)>>);

/// All that decides which messages are repeats.
#[derive(Debug, Default, PartialEq)]
struct Question {
    /// Each message's time and length, and whether its author holds work.
    talk: Vec<(Timestamp, usize, bool)>,
    compared: usize,
}

impl Repeats {
    fn answer(&self, question: Question, find: impl Fn(&Question) -> Vec<usize>) -> Vec<usize> {
        let mut last = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if last.0 != question {
            let places = find(&question);
            *last = (question, places);
        }
        last.1.clone()
    }
}

/// A message, as far as it takes to tell whether it has been said before.
struct Gist {
    length: usize,
    /// The hash of each word, and whether it has a digit. They are in order, each once.
    words: Vec<(u64, bool)>,
}

fn said(entry: &Entry) -> &str {
    entry.said.as_deref().unwrap_or_default()
}

impl Gist {
    fn of(said: &str) -> Self {
        let head = said.floor_char_boundary(ENDS);
        let tail = said.ceil_char_boundary(said.len().saturating_sub(ENDS)).max(head);
        let ends = [&said[..head], &said[tail..]].concat().to_lowercase();
        let word = |it: &str| (FixedState::default().hash_one(it), it.contains(char::is_numeric));
        let mut words: Vec<_> = ends.unicode_words().map(word).collect();
        if words.is_empty() {
            words.push(word(ends.trim()));
        }
        words.sort_unstable();
        words.dedup();
        Self { length: said.len(), words }
    }

    /// The same words with other numbers are news. One may be a mere counter, unless its author holds
    /// work or the message has little else.
    fn repeats(&self, earlier: &Self, is_at_work: bool) -> bool {
        if self.length.min(earlier.length) * 2 < self.length.max(earlier.length) {
            return false;
        }
        let new = self.words.iter().filter(|word| earlier.words.binary_search(word).is_err());
        let counters = usize::from(!is_at_work && self.words.len() >= FEW_WORDS);
        if new.clone().filter(|(_, has_digit)| *has_digit).nth(counters).is_some() {
            return false;
        }
        let new = new.count();
        (self.words.len() - new) * 100 >= (earlier.words.len() + new) * ALIKE
    }
}

pub(super) fn going_in_circles(q: &mut Inquiry) {
    let room = q.room;
    let moved = room.progressed_at();
    let compared = COMPARED.max(q.limits.count(REPEATS).min(100) * 3);
    let unmoved = |it: &&Entry| Some(it.at) > moved && !it.kind.is_about_decisions();
    let talk = q.recent_entries().take_while(unmoved).filter(|entry| entry.is_message());
    let talk: Vec<_> = talk.take(compared * 2).collect();
    if !q.is_too_many(talk.len(), REPEATS) || !goes_on(q, &talk) {
        return;
    }
    let places = repeats_in(q, &talk, compared);
    let Some(&first) = places.last().filter(|_| q.is_too_many(places.len(), REPEATS)) else {
        return;
    };
    let authors = places.iter().map(|place| (talk[*place].who.as_deref(), 1));
    let Some((name, theirs, all)): Option<(_, i64, _)> = leader(authors) else { return };
    let author =
        name.and_then(|name| room.people.id_of(name)).filter(|_| theirs * 100 >= all * MOST);
    // One that asks the reader again and again is waiting, and the inbox says so.
    if author.is_some_and(|id| room.people.is_me(id) || q.waits_for_me(id)) {
        return;
    }
    let advice = "this has been said already, and no work is moving. Put it to a vote, start the work, or wait until you are needed.";
    let nudge = match author {
        Some(id) => q.nudge(id, advice),
        None => q.say("ask the room to move on".into(), Some(text::sentence(advice))),
    };
    let stall = Stall {
        blocker: author,
        subject: Subject::Room,
        thing: "the conversation".to_owned(),
        summary: match author {
            Some(id) => format!("{} saying the same things again, and no work moves", q.is(id)),
            None => "the same things are being said again, and no work moves".to_owned(),
        },
        since: Some(talk[first].at),
        evidence: format!(
            "{} of the last {} messages repeat an earlier one, and no action, version or decision has changed meanwhile.",
            places.len(),
            first + 1
        ),
        remedy: "Talk settles nothing by itself: it takes a decision or an action.".to_owned(),
        ways: ways([nudge, q.start_work()]),
    };
    q.raise_lasting(stall, moved);
}

/// Which of the first `compared` of `talk` say again what one before them said.
fn repeats_in(q: &Inquiry, talk: &[&Entry], compared: usize) -> Vec<usize> {
    let is_at_work = |entry: &Entry| {
        let id = entry.who.as_deref().and_then(|name| q.room.people.id_of(name));
        let debts = id.map(|id| q.debts(id)).unwrap_or_default();
        debts.iter().any(|it| matches!(it, Task::Finish(_) | Task::Report(_)))
    };
    let fact = |entry: &&Entry| (entry.at, said(entry).len(), is_at_work(entry));
    let question = Question { talk: talk.iter().map(fact).collect(), compared };
    q.room.repeats.answer(question, |question| {
        // In talk that does repeat itself, most of the earlier ones are never looked at.
        let gists: Vec<_> =
            talk.iter().map(|entry| LazyCell::new(|| Gist::of(said(entry)))).collect();
        let is_repeat = |&place: &usize| {
            let (.., is_at_work) = question.talk[place];
            let mut earlier = gists[place + 1..].iter().take(compared);
            earlier.any(|earlier| gists[place].repeats(earlier, is_at_work))
        };
        (0..compared.min(talk.len())).filter(is_repeat).collect()
    })
}

/// Talk has stopped when it has paused for twice as long as it lately did. `talk` is newest first.
fn goes_on(q: &Inquiry, talk: &[&Entry]) -> bool {
    let pauses =
        talk.array_windows().take(3).map(|[later, earlier]| later.at.duration_since(earlier.at));
    let longest = pauses.max().unwrap_or_default();
    let patience = longest.saturating_mul(2).max(q.limits.time(CIRCLING));
    talk.first().is_some_and(|last| !q.has_waited(last.at, patience))
}
