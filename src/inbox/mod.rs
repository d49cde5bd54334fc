//! What needs the user in a room, and what happened there while they were away. No I/O.

mod marks;
mod mentions;
mod needs;
pub mod recap;
mod size;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};

use jiff::{SignedDuration, Timestamp};

use self::mentions::{Mention, Mentions};
pub use self::{
    marks::{Aside, Cleared, Look, Marks, NeedId, Read, Told},
    needs::{Kind, Need, Standing},
    size::{Size, Unmeasured},
};
use crate::room::{
    Duty, LinkState, Pause, ProgramState, Room, Subject,
    stalls::{Report, Rule},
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
        if room.link.is_gone {
            *self = Self::new(std::mem::take(&mut self.marks));
            return;
        }
        self.mentions.catch_up(room, self.marks.cleared.as_ref());
        let mut needs: Vec<_> = duties.iter().map(|duty| Need::of_duty(room, duty)).collect();
        needs.extend(stall_needs(room, duties, stalls, now));
        for need in &mut needs {
            need.apply(self.marks.aside(&need.id), now);
        }
        needs.extend(self.mention_needs(room, now));
        needs.retain(|need| match need.standing {
            Standing::Dismissed { at } => now.duration_since(at) < SECOND_THOUGHTS,
            _ => true,
        });
        needs.sort_by_key(|need| need.urgency(now));
        let listed: HashSet<_> = needs.iter().map(|need| &need.id).collect();
        let waits = |mention: &Mention| listed.contains(&mention.id);
        if let Some(mark) = self.mentions.clearing(room, self.marks.cleared.as_ref(), waits, now) {
            self.marks.cleared = Some(mark);
        }
        self.needs = needs;
    }

    /// An agent that says the same again while it waits has still asked only one thing.
    fn mention_needs(&self, room: &Room, now: Timestamp) -> Vec<Need> {
        let mut needs = Vec::new();
        let mut said = HashMap::new();
        for mention in &self.mentions.open {
            let is_repeat = said.get(&mention.words).is_some_and(|standing| match standing {
                Standing::Dismissed { at } => mention.request.at() <= *at,
                Standing::Open | Standing::PutOff { .. } => true,
            });
            if !is_repeat {
                let mut need = Need::of_mention(room, mention, now);
                need.apply(self.marks.aside(&need.id), now);
                said.insert(mention.words, need.standing);
                needs.push(need);
            }
        }
        needs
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

    /// Who wrote this message, if it waits for the reader's answer.
    pub fn asker(&self, message: &Subject) -> Option<&str> {
        let is_it = |it: &&Mention| Subject::Entry(it.request.message.key) == *message;
        self.mentions.open.iter().find(is_it)?.request.author()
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
        let people = &room.people;
        let history = &room.history;
        let mine = people.me().and_then(|me| people.given_name(me));
        let Some(read) = &mut self.marks.read else { return };
        let first = read.first_unread(history.message_count());
        let Some((first, mine)) = first.zip(mine.filter(|it| !people.is_ambiguous(it))) else {
            return;
        };
        for (number, message) in history.numbered_messages().take_while(|(it, _)| *it >= first) {
            if message.entry.who.as_deref() == Some(mine) {
                read.add(number..number + 1);
            }
        }
    }

    /// Whether a message that addresses the reader could be among those not yet read from the host.
    pub fn lacks_history(&self) -> bool {
        self.mentions.lacks_history()
    }

    /// Why there may be more than is listed.
    pub fn doubt(&self, room: &Room, now: Timestamp) -> Option<String> {
        let unsaid = room.open_decisions().any(|known| known.needs_me().is_none());
        let why = match room.partial_view(now) {
            _ if room.link.is_gone => return None,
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

/// One need for each trouble, however many things it holds up.
fn stall_needs(room: &Room, duties: &[Duty], stalls: &Report, now: Timestamp) -> Vec<Need> {
    // Several rules may speak of one thing, and a stall may only repeat a duty or a mention.
    let mine = duties.iter().map(|duty| (room.people.me(), duty.subject.whole()));
    let mut listed: HashSet<_> = mine.collect();
    let mut needs = Vec::new();
    for group in &stalls.groups {
        let blocker = group.blocker.as_ref();
        let program = blocker.and_then(|id| room.program(id));
        if let Some(ProgramState::Paused(Pause::ByUser | Pause::Stopped)) =
            program.map(|it| &it.state)
        {
            continue;
        }
        let is_explained = blocker.is_some() && group.findings.iter().any(|it| it.rule.is_cause());
        let mut is_late = false;
        for finding in group.findings.iter().take(if is_explained { 1 } else { usize::MAX }) {
            let is_mention = finding.rule == Rule::UnansweredRequest
                && matches!(finding.subject, Subject::Entry(_));
            let is_new = listed.insert((blocker, finding.subject.whole()));
            let is_late_again = is_late && finding.rule.is_lateness();
            is_late |= blocker.is_some() && finding.rule.is_lateness();
            if is_new && !is_mention && !is_late_again {
                needs.push(Need::of_stall(room, group, finding, now));
            }
        }
    }
    let mut ids = HashSet::new();
    needs.retain(|need| ids.insert(need.id.clone()));
    needs
}

pub fn member_names(room: &Room) -> impl Iterator<Item = &str> {
    room.people.member_names()
}
