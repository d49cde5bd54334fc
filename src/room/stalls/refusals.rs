//! Rules about agents that try, and are turned away.

use std::collections::HashMap;

use jiff::{SignedDuration, Timestamp};

use super::{
    Rule,
    inquiry::{Inquiry, Stall},
    nudge::how_to_speak,
    thresholds::Count,
    ways::ways,
};
use crate::{
    protocol::*,
    room::{Room, Streak, Subject},
    text,
};

pub(super) const REFUSALS: Count = Count("refusals", 5);

/// Between decisions, the caps count the messages of this long.
const CAP_PERIOD: SignedDuration = SignedDuration::from_hours(24);

/// One of a room's two limits on the number of messages.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cap {
    Each,
    Total,
}

impl Cap {
    /// The cap that a finding about this participant, or about nobody, is about.
    pub fn on(blocker: Option<&ParticipantId>) -> Self {
        if blocker.is_some() { Self::Each } else { Self::Total }
    }

    pub fn setting(self) -> &'static str {
        match self {
            Self::Each => "max_deliberation_messages_per_participant",
            Self::Total => "max_total_deliberation_messages",
        }
    }

    pub fn of(self, room: &Room) -> Option<usize> {
        room.config.as_ref()?.rest.get(self.setting())?.as_u64()?.try_into().ok()
    }

    /// The next step up, within the published bounds.
    pub fn raised(self, room: &Room) -> Option<usize> {
        let now = self.of(room)?;
        let most = if self == Self::Each { 500 } else { 5_000 };
        (now < most).then(|| now.saturating_mul(2).max(now + 50).min(most))
    }
}

fn about<'a>(id: Option<&'a ParticipantId>, since: Option<Timestamp>) -> Stall<'a> {
    Stall {
        blocker: id,
        subject: id.cloned().map_or(Subject::Room, Subject::Person),
        thing: "the conversation".to_owned(),
        summary: String::new(),
        since,
        evidence: String::new(),
        remedy: String::new(),
        ways: Vec::new(),
    }
}

fn streaks<'a>(q: &mut Inquiry<'a>) -> Vec<(&'a ParticipantId, Streak<'a>)> {
    let Some(log) = q.call_log() else { return Vec::new() };
    let of_seat = |id| log.streaks(id).into_iter().map(move |streak| (id, streak));
    let streaks = log.seats.keys().flat_map(of_seat);
    streaks.filter(|(_, streak)| q.is_too_many(streak.count, REFUSALS)).collect()
}

/// It catches up, writes its reply again, and finds that the conversation has moved again.
pub(super) fn always_behind(q: &mut Inquiry) {
    if q.room.turn.is_some() {
        return;
    }
    for (id, streak) in streaks(q).into_iter().filter(|(_, streak)| streak.is_outrun()) {
        let mut posted = HashMap::<_, usize>::new();
        for entry in q.recent_entries().take_while(|entry| entry.at >= streak.since) {
            if let Some(who) = entry.who.as_deref().filter(|_| entry.is_message()) {
                *posted.entry(who).or_default() += 1;
            }
        }
        let at_least =
            if q.sees_back(q.now.duration_since(streak.since)) { "" } else { "at least " };
        let busiest = posted.into_iter().max_by_key(|(who, count)| (*count, *who));
        let meanwhile = busiest.map_or_else(String::new, |(who, count)| {
            format!(
                " Meanwhile {} posted {at_least}{}.",
                q.room.author(who),
                text::count(count, "message")
            )
        });
        let pause = format!(
            "{} has been unable to post, because each new message makes its reply stale. Please post nothing until it has spoken.",
            q.room.people.name(id)
        );
        let stall = Stall {
            summary: format!("{} always behind the conversation", q.is(id)),
            evidence: format!(
                "{} in a row were refused as stale, the last {}.{meanwhile}",
                text::count(streak.count, "post"),
                q.ago(streak.last.at)
            ),
            remedy: "Someone speaks while each reply is being written. With speaking turns, the room waits for it.".to_owned(),
            ways: ways([q.switch_turns(), q.say("ask the others to wait for it".into(), Some(pause))]),
            ..about(Some(id), Some(streak.since))
        };
        q.raise_lasting(stall, None);
    }
}

pub(super) fn keeps_refused(q: &mut Inquiry) {
    let mut streaks = streaks(q);
    streaks
        .retain(|(_, it)| !it.is_outrun() && it.last.code.as_deref() != Some(code::AT_MESSAGE_CAP));
    for (id, streak) in &streaks {
        let id = *id;
        let Streak { count, since, last, .. } = streak.clone();
        if [Rule::ObserverOwes, Rule::KeepsRefused].iter().any(|rule| q.has_raised(*rule, id)) {
            continue;
        }
        let code = last.code.as_deref().unwrap_or_default();
        let result = last.result();
        let why = match last.is_behind() {
            true => "It posts again without reading the room first.",
            false => last.explanation().unwrap_or_default(),
        };
        let others = streaks.iter().filter(|(other, it)| *other == id && it != streak);
        let others = others.map(|(_, it)| format!(" Also {} with {}.", it.count, it.last.result()));
        let needs_turn = matches!(code, "turn.required" | "turn.read_required");
        let advice = match needs_turn {
            true => how_to_speak(q.room, id),
            false => "Read the room, and do what the refusal says before you try again.".to_owned(),
        };
        let opening = format!("{count} of your calls have been refused with {result}. {advice}");
        let (remedy, first) = match code {
            _ if q.is_observer(id) => ("An observer can only read.", q.restore_role(id)),
            code::VERSION_UNSUPPORTED => {
                ("Whoever runs it has to give it a client for GRP 0.2.", None)
            }
            _ => ("Trying the same again will not help.", q.nudge(id, &opening)),
        };
        let stall = Stall {
            summary: format!("{} being refused again and again: {result}", q.is(id)),
            evidence: format!(
                "{} and no success since; the last was {}, to its call \"{}\". {why}{}",
                text::count(count, "refusal"),
                q.ago(last.at),
                last.operation,
                others.collect::<String>()
            ),
            remedy: remedy.to_owned(),
            ways: ways([first, q.switch_turns().filter(|_| needs_turn)]),
            ..about(Some(id), Some(since))
        };
        q.raise_lasting(stall, None);
    }
}

pub(super) fn message_cap(q: &mut Inquiry) {
    let room = q.room;
    let capped: Vec<_> = match room.calls.host_log() {
        Some(log) if log.capped.everyone => vec![None],
        Some(log) => log.capped.participant_ids.iter().map(Some).collect(),
        None => counted(q),
    };
    for id in capped {
        let cap = Cap::on(id);
        let most =
            cap.of(room).map_or("so many messages".to_owned(), |it| text::count(it, "message"));
        let whom = if id.is_some() { "each participant" } else { "everyone together" };
        let (span, lifts) = match room.open_decisions().next() {
            Some(_) => ("on one decision", "when the decision ends"),
            None => ("a day", "as messages become a day old"),
        };
        let calls = room.calls.log().into_iter().flat_map(|log| {
            let seats = log.seats.keys().filter(|seat| id.is_none_or(|id| id == *seat));
            seats.flat_map(|seat| log.streaks(seat))
        });
        let refused: usize = calls
            .filter(|it| it.last.code.as_deref() == Some(code::AT_MESSAGE_CAP))
            .map(|it| it.count)
            .sum();
        let refused = match refused {
            0 => String::new(),
            count => format!(" The host has since refused {}.", text::count(count, "post")),
        };
        let name = id.and_then(|id| room.people.given_name(id));
        let theirs = |entry: &&Entry| name.is_none_or(|name| entry.who.as_deref() == Some(name));
        let last = q.recent_entries().filter(theirs).find(|entry| entry.is_message());
        let raise = q.raise_cap(cap);
        let at_most = if raise.is_none() && cap.of(room).is_some() {
            " It cannot be raised further."
        } else {
            ""
        };
        let stall = Stall {
            summary: match id {
                Some(id) => format!("{} reached the message cap, and cannot speak", q.has(id)),
                None => "the room has reached its message cap, and nobody can speak".to_owned(),
            },
            evidence: format!("This room allows {whom} {most} {span}.{refused}"),
            remedy: format!("The cap lifts by itself {lifts}.{at_most}"),
            ways: ways([raise]),
            ..about(id, last.map(|entry| entry.at))
        };
        q.raise_lasting(stall, None);
    }
}

/// Who has reached a cap, going by the history. `None` is everyone.
fn counted<'a>(q: &mut Inquiry<'a>) -> Vec<Option<&'a ParticipantId>> {
    let room = q.room;
    let [each, total] = [Cap::Each, Cap::Total].map(|cap| cap.of(room).unwrap_or(usize::MAX));
    if room.history.message_count() < each.min(total) {
        return Vec::new();
    }
    if !room.history.is_whole() {
        q.cannot_judge("the room has enough messages to reach a cap, and not all have been read");
        return Vec::new();
    }
    // A message counts for the oldest decision that was open, or else for its day.
    let deciding = room.open_decisions().count();
    let (mut open, mut by_author) = (deciding, HashMap::<_, usize>::new());
    for entry in room.history.iter().rev().map(|logged| &logged.entry) {
        match entry.kind {
            EntryKind::DecisionResolved if deciding > 0 => break,
            EntryKind::DecisionOpened if deciding > 0 && open == 1 => break,
            _ if deciding == 0 && q.has_waited(entry.at, CAP_PERIOD) => break,
            EntryKind::DecisionResolved => open += 1,
            EntryKind::DecisionOpened => open = open.saturating_sub(1),
            _ if entry.is_message() && (deciding > 0 || open == 0) => {
                *by_author.entry(entry.who.as_deref()).or_default() += 1;
            }
            _ => {}
        }
    }
    if by_author.values().sum::<usize>() >= total {
        return vec![None];
    }
    let capped = by_author.into_iter().filter(|(_, count)| *count >= each);
    capped.filter_map(|(name, _)| room.people.id_of(name?)).map(Some).collect()
}
