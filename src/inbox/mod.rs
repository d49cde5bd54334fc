//! What needs the user in a room, and what happened there while they were away. No I/O.

mod addressing;
mod marks;
mod mentions;
mod needs;
pub mod recap;
mod size;

use std::collections::HashSet;

use jiff::{SignedDuration, Timestamp};

use self::mentions::Mentions;
pub use self::{
    addressing::member_names,
    marks::{Aside, Cleared, Look, Marks, NeedId, Read, Told},
    needs::{Kind, Need, Standing},
    size::{Size, Unmeasured},
};
use crate::room::{
    Duty, History, LinkState, Logged, Room, Subject,
    stalls::{Finding, Report},
};

/// How long a dismissed need stays listed, so that a slip can be taken back.
const SECOND_THOUGHTS: SignedDuration = SignedDuration::from_mins(10);

/// One room's part of the inbox.
#[derive(Clone, Debug, Default)]
pub struct Inbox {
    pub marks: Marks,
    /// Most urgent first, with those that are set aside.
    needs: Vec<Need>,
    mentions: Mentions,
}

impl Inbox {
    pub fn new(marks: Marks) -> Self {
        Self { marks, ..Self::default() }
    }

    pub fn assess(&mut self, room: &Room, duties: &[Duty], stalls: &Report, now: Timestamp) {
        self.mentions.catch_up(room, self.marks.cleared.as_ref());
        let mut needs: Vec<_> = duties.iter().map(|duty| Need::of_duty(room, duty)).collect();
        // Several rules may speak of one thing, and a stall may only repeat a duty.
        let mine = duties.iter().map(|duty| (room.people.me(), duty.subject.whole()));
        let mut listed: HashSet<_> = mine.collect();
        for group in &stalls.groups {
            let new = |it: &&Finding| listed.insert((group.blocker.as_ref(), it.subject.whole()));
            needs.extend(
                group.findings.iter().filter(new).map(|it| Need::of_stall(room, group, it, now)),
            );
        }
        let mentions = self.mentions.open.iter().filter(|_| !room.concluded);
        needs.extend(mentions.map(|mention| Need::of_mention(room, mention, now)));

        needs.iter_mut().for_each(|need| need.apply(self.marks.aside(&need.id), now));
        needs.retain(|need| match need.standing {
            Standing::Dismissed { at } => now.duration_since(at) < SECOND_THOUGHTS,
            _ => true,
        });
        needs.sort_by_key(|need| need.urgency(now));
        let listed: HashSet<_> = needs.iter().map(|need| &need.id).collect();
        let waits = |mention: &mentions::Mention| listed.contains(&mention.id);
        if let Some(mark) = self.mentions.clearing(room, self.marks.cleared.as_ref(), waits, now) {
            self.marks.cleared = Some(mark);
        }
        self.needs = needs;
    }

    pub fn open(&self) -> impl Iterator<Item = &Need> {
        self.needs.iter().filter(|need| need.is_open())
    }

    pub fn all(&self) -> &[Need] {
        &self.needs
    }

    pub fn need(&self, id: &NeedId) -> Option<&Need> {
        self.needs.iter().find(|need| need.id == *id)
    }

    /// The needs that there is ground to send word of: current, and read far enough to be named.
    pub fn to_tell<'a>(&'a self, room: &'a Room, now: Timestamp) -> impl Iterator<Item = &'a Need> {
        let is_current = matches!(room.link_state(now), LinkState::Live | LinkState::Polling);
        let is_ripe = move |need: &&Need| match (&need.subject, need.kind) {
            (_, Kind::Held) => false,
            _ if room.link.settled => true,
            (Subject::Round(action, version), Kind::Review) => {
                room.round(action, version).is_some_and(|round| round.record.is_some())
            }
            (_, kind) => kind != Kind::Stall,
        };
        self.open().filter(move |_| is_current).filter(is_ripe)
    }

    pub fn unread(&self, room: &Room) -> usize {
        self.marks.read.as_ref().map_or(0, |read| read.unread(room.history.message_count()))
    }

    /// What the reader wrote is no news to them, wherever they wrote it.
    pub fn pass_over_my_own(&mut self, room: &Room) {
        let (people, history) = (&room.people, &room.history);
        let mine = people.me().and_then(|me| people.given_name(me));
        let Some(read) = &mut self.marks.read else { return };
        let first = read.first_unread(history.message_count());
        let Some((first, mine)) = first.zip(mine.filter(|it| !people.is_ambiguous(it))) else {
            return;
        };
        for (number, message) in numbered_messages(history).take_while(|(it, _)| *it >= first) {
            if message.entry.who.as_deref() == Some(mine) {
                read.add(number..number + 1);
            }
        }
    }

    /// Whether a message that addresses the reader could be among those not yet read from the host.
    pub fn lacks_history(&self) -> bool {
        self.mentions.lacks_history
    }

    /// Why there may be more than is listed.
    pub fn doubt(&self, room: &Room, now: Timestamp) -> Option<String> {
        let unsaid = room.open_decisions().any(|known| known.needs_me().is_none());
        let why = match room.partial_view(now) {
            Some(why) => return Some(why),
            None if room.concluded => return None,
            None if self.lacks_history() => "its earlier messages have not been read",
            None if room.history.shortfall() > 0 => {
                "the host has a message that it did not deliver"
            }
            None if unsaid && room.write_block().is_none() && room.people.me().is_some() => {
                "a decision is open, and this host does not say whether you have answered"
            }
            None => return None,
        };
        Some(why.to_owned())
    }
}

/// The messages that are here, newest first, each with its number in the room.
pub fn numbered_messages(history: &History) -> impl Iterator<Item = (usize, &Logged)> {
    let messages = history.iter().rev().filter(|logged| logged.entry.is_message());
    (0..history.message_count()).rev().zip(messages)
}
