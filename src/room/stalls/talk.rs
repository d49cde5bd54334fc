//! Rules about a conversation that goes on, and gets nowhere.

use std::{
    collections::{BTreeMap, BTreeSet},
    iter::Sum,
};

use jiff::{SignedDuration, Timestamp};

use super::{
    Rule,
    inquiry::{Inquiry, Stall},
    thresholds::{Count, Time},
    ways::ways,
};
use crate::{
    protocol::*,
    room::{Subject, Task},
    text,
};

pub(super) const HOGGING: Time = Time::minutes("hogging", 5);
pub(super) const REPEATS: Count = Count("repeats", 6);
pub(super) const CIRCLING: Time = Time::minutes("circling", 5);

/// The share, in percent, that is "most".
const MOST: i64 = 70;
/// Without turns, fewer messages than this are no flood.
const FLOOD: i64 = 8;
/// How many messages are compared, and how many bytes at each end of each.
const COMPARED: usize = 40;
const ENDS: usize = 300;
/// The share of their words, in percent, that two messages have in common if they say the same.
const ALIKE: usize = 70;

/// A time during which someone wanted to speak.
struct Wait<'a> {
    who: &'a ParticipantId,
    from: Timestamp,
    until: Timestamp,
}

/// A host tells who is composing, and the reader's own place. Only a call log tells the queue's past.
fn waits<'a>(q: &Inquiry<'a>) -> Vec<Wait<'a>> {
    let (room, now) = (q.room, q.now);
    let composing = room.composing_now(now).map(|it| (&it.participant_id, it.started_at, now));
    let mut waits: Vec<_> = composing.collect();
    match room.calls.host_log() {
        Some(log) => waits.extend(log.seats.iter().flat_map(|(id, seat)| {
            let queued = move |it: &LoggedTurn| {
                (id, it.asked_at, it.granted_at.or(it.ended_at).unwrap_or(now))
            };
            seat.turns.iter().map(queued)
        })),
        None => {
            let own = room.turn.as_ref().and_then(SpeakingTurn::own_queued);
            let asked = own.and_then(|own| own.request_id.made_at());
            waits.extend(room.people.me().zip(asked).map(|(me, asked)| (me, asked, now)));
        }
    }
    waits.into_iter().map(|(who, from, until)| Wait { who, from, until }).collect()
}

/// The one with the largest amount, its amount, and everyone's together.
fn leader<K: Ord, N: Copy + Ord + Sum + Default + std::ops::AddAssign>(
    amounts: impl Iterator<Item = (K, N)>,
) -> Option<(K, N, N)> {
    let mut sums = BTreeMap::<K, N>::new();
    amounts.for_each(|(key, amount)| *sums.entry(key).or_default() += amount);
    let all = sums.values().copied().sum();
    sums.into_iter().max_by_key(|(_, sum)| *sum).map(|(key, sum)| (key, sum, all))
}

pub(super) fn floor_hogged(q: &mut Inquiry) {
    let found = if q.room.turn.is_some() { hogs_turns(q) } else { floods(q) };
    let Some((hog, waiter, since, evidence)) = found else { return };
    if q.has_raised(Rule::AlwaysBehind, waiter) {
        return;
    }
    let (advice, turns) = match q.room.turn {
        Some(_) => ("Please keep your turns short, and give one up with `grp turn release`.", None),
        None => {
            ("Please post nothing until they have spoken: wait with `grp watch`.", q.switch_turns())
        }
    };
    let opening = format!("{} has been waiting to speak. {advice}", q.room.people.name(waiter));
    q.raise(Stall {
        blocker: Some(hog),
        subject: Subject::Turn,
        thing: "the conversation".to_owned(),
        summary: format!("{} taking most of the floor while {} waiting", q.is(hog), q.is(waiter)),
        since: Some(since),
        evidence,
        remedy: "No host evens out the floor.".to_owned(),
        ways: ways([turns, q.nudge(hog, &opening)]),
    });
}

type Hogging<'a> = (&'a ParticipantId, &'a ParticipantId, Timestamp, String);

fn hogs_turns<'a>(q: &mut Inquiry<'a>) -> Option<Hogging<'a>> {
    let patience = q.patience(HOGGING);
    let used = || q.tenures().iter().filter(|it| it.used);
    let window = |end: Timestamp| end.checked_sub(patience.saturating_mul(3)).ok();
    let lately = window(q.now)?;
    let (hog, ..) = leader(used().map(|it| (it.holder, it.within(lately, q.now).as_secs())))?;
    // Judged as its last turn ended, so that the finding does not come and go with each short turn.
    let end = used().rfind(|it| it.holder == hog)?.until.unwrap_or(q.now);
    let start = window(end)?;
    let all: i64 = q.tenures().iter().map(|it| it.within(start, end).as_secs()).sum();
    // Turns that end with no post have a rule of their own.
    let turns = used().filter(|it| it.holder == hog && it.within(start, end).is_positive());
    let turns: Vec<_> = turns.cloned().collect();
    let theirs: i64 = turns.iter().map(|it| it.within(start, end).as_secs()).sum();
    if theirs * 100 < all * MOST || turns.len() < 2 || q.has_waited(end, patience) {
        return None;
    }
    let behind_hog = |wait: &Wait<'a>| {
        let overlaps = turns.iter().map(|turn| turn.within(wait.from.max(start), wait.until));
        (wait.who, overlaps.map(|overlap| overlap.as_secs()).sum::<i64>().min(theirs))
    };
    let waits = waits(q);
    let mut waited = BTreeMap::<_, i64>::new();
    for (who, seconds) in waits.iter().filter(|wait| wait.who != hog).map(behind_hog) {
        *waited.entry(who).or_default() += seconds;
    }
    let longest = waited.into_iter().map(|(who, sum)| (who, sum.min(theirs))).max_by_key(|it| it.1);
    let Some((waiter, waited)) = longest.filter(|it| it.1 >= patience.as_secs().max(1)) else {
        if q.room.calls.host_log().is_none() && theirs >= patience.as_secs() {
            q.cannot_judge("one agent has most of the floor, but the host does not say who queues");
        }
        return None;
    };
    let evidence = format!(
        "They held it for {} in {}, {}% of the time that anyone did. For {} of that, {} waited.",
        text::age(theirs),
        text::count(turns.len(), "turn"),
        theirs * 100 / all.max(1),
        text::age(waited),
        q.called(waiter)
    );
    Some((hog, waiter, turns.first()?.from.max(start), evidence))
}

/// Without turns, the floor is the conversation, and composing is the sign that one waits for it.
fn floods<'a>(q: &Inquiry<'a>) -> Option<Hogging<'a>> {
    let signal = q.room.composing_now(q.now).min_by_key(|signal| signal.started_at)?;
    let (waiter, since) = (&signal.participant_id, signal.started_at);
    if !q.is_overdue(since, HOGGING) {
        return None;
    }
    let said = q.recent_entries().take_while(|entry| entry.at >= since);
    let authors = said.filter(|entry| entry.is_message()).map(|entry| (entry.who.as_deref(), 1));
    let (name, theirs, all): (_, i64, _) = leader(authors)?;
    let hog = q.room.people.id_of(name?).filter(|hog| *hog != waiter)?;
    let evidence = format!(
        "They posted {theirs} of the {all} messages since {} began composing, {}.",
        q.called(waiter),
        q.ago(since)
    );
    (theirs >= FLOOD && theirs * 100 >= all * MOST).then_some((hog, waiter, since, evidence))
}

/// A message, as far as it takes to tell whether it has been said before.
struct Gist<'a> {
    entry: &'a Entry,
    length: usize,
    words: BTreeSet<String>,
}

impl<'a> Gist<'a> {
    fn of(entry: &'a Entry) -> Self {
        let said = entry.said.as_deref().unwrap_or_default();
        let head = said.floor_char_boundary(ENDS);
        let tail = said.ceil_char_boundary(said.len().saturating_sub(ENDS)).max(head);
        let ends = [&said[..head], &said[tail..]].concat().to_lowercase();
        let words = unicode_segmentation::UnicodeSegmentation::unicode_words(&*ends);
        let mut words: BTreeSet<_> = words.map(str::to_owned).collect();
        if words.is_empty() {
            words.insert(ends.trim().to_owned());
        }
        Self { entry, length: said.len(), words }
    }

    /// The same words with other numbers are news. One may be a mere counter, unless its author holds work.
    fn repeats(&self, earlier: &Self, at_work: bool) -> bool {
        let (shorter, longer) = (self.length.min(earlier.length), self.length.max(earlier.length));
        let shared = self.words.intersection(&earlier.words).count();
        let new = self.words.difference(&earlier.words);
        let new_numbers = new.filter(|word| word.contains(char::is_numeric)).count();
        shorter * 2 >= longer
            && shared * 100 >= (self.words.len() + earlier.words.len() - shared) * ALIKE
            && new_numbers <= usize::from(!at_work)
    }
}

pub(super) fn going_in_circles(q: &mut Inquiry) {
    let room = q.room;
    let moved = room.work_changed_at().unwrap_or(Timestamp::MIN);
    let talk = || {
        let unmoved = |it: &&Entry| it.at > moved && !it.kind.is_about_decisions();
        q.recent_entries().take_while(unmoved).filter(|entry| entry.is_message())
    };
    let patience = q.patience(CIRCLING);
    let goes_on = talk()
        .next()
        .is_some_and(|last| !q.has_waited(last.at, patience.max(SignedDuration::from_mins(5))));
    if !goes_on || !talk().any(|entry| q.has_waited(entry.at, patience)) {
        return;
    }
    let is_at_work = |entry: &Entry| {
        let id = entry.who.as_deref().and_then(|name| room.people.id_of(name));
        id.is_some_and(|id| {
            q.debts(id).iter().any(|it| matches!(it, Task::Finish(_) | Task::Report(_)))
        })
    };
    // In a quick exchange, the messages compared are spread over the whole wait.
    let recent = talk().take_while(|entry| !q.has_waited(entry.at, patience)).count();
    let compared = COMPARED.max(q.limits.count(REPEATS).min(100) * 3);
    let stride = (recent * 4 / 3).div_ceil(compared).max(1);
    let gists: Vec<_> = talk().step_by(stride).take(compared).map(Gist::of).collect();
    let (mut repeats, mut news) = (Vec::new(), 0);
    for (place, gist) in gists.iter().enumerate() {
        let at_work = is_at_work(gist.entry);
        match gists[place + 1..].iter().any(|earlier| gist.repeats(earlier, at_work)) {
            true => repeats.push((gist.entry, place + 1)),
            false => news += 1,
        }
        if news > 1 + repeats.len() / 3 {
            break;
        }
    }
    let Some(&(first, among)) = repeats.last() else { return };
    if !q.is_too_many(repeats.len(), REPEATS) || !q.has_waited(first.at, patience) {
        return;
    }
    let authors = repeats.iter().map(|(entry, _)| (entry.who.as_deref(), 1));
    let Some((name, theirs, all)): Option<(_, i64, _)> = leader(authors) else { return };
    let author =
        name.and_then(|name| room.people.id_of(name)).filter(|_| theirs * 100 >= all * MOST);
    let said = repeats[0].0.said.as_deref().unwrap_or_default();
    let example: Vec<_> = said[..said.floor_char_boundary(80)].split_whitespace().collect();
    let cut = if said.len() > 80 { "…" } else { "" };
    let advice = "this has been said already, and no work is moving. Put it to a vote with `grp ask \"...\"`, start the work with `grp act start --title=\"...\"`, or wait with `grp watch`.";
    let nudge = match author {
        Some(id) => q.nudge(id, advice),
        None => q.say("ask the room to move on".into(), Some(text::sentence(advice))),
    };
    let sample = if stride > 1 { "sampled " } else { "" };
    q.raise(Stall {
        blocker: author,
        subject: Subject::Room,
        thing: "the conversation".to_owned(),
        summary: match author {
            Some(id) => format!("{} saying the same things again, and no work moves", q.is(id)),
            None => "the same things are being said again, and no work moves".to_owned(),
        },
        since: Some(first.at),
        evidence: format!(
            "{} of the last {among} {sample}messages repeat an earlier one, and no action, version or decision has changed meanwhile. The latest: \"{}{cut}\"",
            repeats.len(),
            example.join(" ")
        ),
        remedy: "Talk settles nothing by itself: it takes a decision or an action.".to_owned(),
        ways: ways([nudge, q.start_work()]),
    });
}
