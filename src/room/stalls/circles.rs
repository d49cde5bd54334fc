//! The rule about talk that repeats itself. It counts messages, so their pace makes no difference.

use std::{
    collections::BTreeSet,
    sync::{Arc, OnceLock},
};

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

/// The rules are asked every second, and the messages are compared only once for each state of a room.
#[derive(Clone, Debug, Default)]
pub(in crate::room) struct Repeats(Arc<OnceLock<(usize, Vec<usize>)>>);

impl Repeats {
    fn among(&self, compared: usize, find: impl Fn() -> Vec<usize>) -> Vec<usize> {
        let (among, places) = self.0.get_or_init(|| (compared, find()));
        if *among == compared { places.clone() } else { find() }
    }
}

/// A message, as far as it takes to tell whether it has been said before.
struct Gist {
    length: usize,
    words: BTreeSet<String>,
}

impl Gist {
    fn of(entry: &Entry) -> Self {
        let said = entry.said.as_deref().unwrap_or_default();
        let head = said.floor_char_boundary(ENDS);
        let tail = said.ceil_char_boundary(said.len().saturating_sub(ENDS)).max(head);
        let ends = [&said[..head], &said[tail..]].concat().to_lowercase();
        let mut words: BTreeSet<_> = ends.unicode_words().map(str::to_owned).collect();
        if words.is_empty() {
            words.insert(ends.trim().to_owned());
        }
        Self { length: said.len(), words }
    }

    /// The same words with other numbers are news. One may be a mere counter, unless its author holds
    /// work or the message has little else.
    fn repeats(&self, earlier: &Self, is_at_work: bool) -> bool {
        if self.length.min(earlier.length) * 2 < self.length.max(earlier.length) {
            return false;
        }
        let shared = self.words.intersection(&earlier.words).count();
        let counters = usize::from(!is_at_work && self.words.len() >= FEW_WORDS);
        let new = self.words.difference(&earlier.words);
        shared * 100 >= (self.words.len() + earlier.words.len() - shared) * ALIKE
            && new.filter(|word| word.contains(char::is_numeric)).count() <= counters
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
    let places = room.repeats.among(compared, || repeats_in(q, &talk, compared));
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
    let gists: Vec<_> = talk.iter().map(|entry| Gist::of(entry)).collect();
    let is_repeat = |place: &usize| {
        let is_at_work = is_at_work(talk[*place]);
        let mut earlier = gists[place + 1..].iter().take(compared);
        earlier.any(|earlier| gists[*place].repeats(earlier, is_at_work))
    };
    (0..compared.min(talk.len())).filter(is_repeat).collect()
}

/// Talk has stopped when it has paused for twice as long as it lately did. `talk` is newest first.
fn goes_on(q: &Inquiry, talk: &[&Entry]) -> bool {
    let pauses =
        talk.array_windows().take(3).map(|[later, earlier]| later.at.duration_since(earlier.at));
    let longest = pauses.max().unwrap_or_default();
    let patience = longest.saturating_mul(2).max(q.limits.time(CIRCLING));
    talk.first().is_some_and(|last| !q.has_waited(last.at, patience))
}
