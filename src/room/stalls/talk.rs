//! The rule about one agent that keeps the others from speaking.

use std::{collections::BTreeMap, iter::Sum};

use jiff::Timestamp;

use super::{
    Rule,
    inquiry::{Inquiry, Stall},
    thresholds::Time,
    ways::ways,
};
use crate::{protocol::*, room::Subject, text};

pub(super) const HOGGING: Time = Time::minutes("hogging", 5);

/// The share, in percent, that is "most".
pub(super) const MOST: i64 = 70;
/// Without turns, fewer messages than this are no flood.
const FLOOD: i64 = 8;

/// A time during which someone wanted to speak.
struct Queueing<'a> {
    who: &'a ParticipantId,
    from: Timestamp,
    until: Timestamp,
}

/// A host tells who is composing, and the reader's own place. Only a call log tells the queue's past.
fn waits<'a>(q: &Inquiry<'a>) -> Vec<Queueing<'a>> {
    let room = q.room;
    let now = q.now;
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
    waits.into_iter().map(|(who, from, until)| Queueing { who, from, until }).collect()
}

/// The one with the largest amount, its amount, and everyone's together.
pub(super) fn leader<K: Ord, N: Copy + Ord + Sum + Default + std::ops::AddAssign>(
    amounts: impl Iterator<Item = (K, N)>,
) -> Option<(K, N, N)> {
    let mut sums = BTreeMap::<K, N>::new();
    for (key, amount) in amounts {
        *sums.entry(key).or_default() += amount;
    }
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
        Some(_) => ("Please keep your turns short, and give up one that you do not need.", None),
        None => ("Please post nothing until they have spoken.", q.switch_turns()),
    };
    let opening = format!("{} has been waiting to speak. {advice}", q.room.people.name(waiter));
    let stall = Stall {
        blocker: Some(hog),
        subject: Subject::Turn,
        thing: "the conversation".to_owned(),
        summary: format!("{} taking most of the floor while {} waiting", q.is(hog), q.is(waiter)),
        since: Some(since),
        evidence,
        remedy: "No host evens out the floor.".to_owned(),
        ways: ways([turns, q.nudge(hog, &opening)]),
    };
    q.raise_lasting(stall, None);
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
    let behind_hog = |wait: &Queueing<'a>| {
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
    let waiter = &signal.participant_id;
    let since = signal.started_at;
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
