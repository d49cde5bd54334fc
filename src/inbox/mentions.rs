//! Messages that address the reader and have had no answer.

use jiff::Timestamp;

use super::{
    Cleared, NeedId,
    addressing::{Addressee, member_names},
    numbered_messages,
};
use crate::{
    protocol::*,
    room::{Logged, Room},
};

const EXCERPT_CHARACTERS: usize = 280;
/// The mark moves this many messages at a time, so that not every message costs a write.
const CLEARING_STEP: usize = 8;

#[derive(Clone, Debug)]
pub(super) struct Mention {
    pub id: NeedId,
    pub number: usize,
    pub message: Logged,
    /// The message's own words, from the line that addresses the reader.
    pub excerpt: String,
}

/// Each message is searched once, unless the past changes under the search.
#[derive(Clone, Debug, Default)]
pub(super) struct Mentions {
    pub open: Vec<Mention>,
    /// Some messages that may hold one have not been read.
    pub lacks_history: bool,
    basis: Option<Basis>,
    searched: usize,
}

#[derive(Clone, Debug, PartialEq)]
struct Basis {
    me: Option<Addressee>,
    history: (Seq, bool, usize, Option<Timestamp>),
}

impl Mentions {
    pub fn catch_up(&mut self, room: &Room, cleared: Option<&Cleared>) {
        let (history, people) = (&room.history, &room.people);
        let my_name = people.me().and_then(|me| people.given_name(me));
        let me = my_name.map(|name| Addressee::new(name, member_names(room)));
        let past = (
            history.opened_at,
            history.backfilled.is_none(),
            history.repaired_after.len(),
            history.rewrite.map(|it| it.at),
        );
        let basis = Some(Basis { me: me.clone(), history: past });
        let afresh = self.basis != basis
            || history.message_count() < self.searched
            || (self.lacks_history && history.is_whole());
        if afresh {
            *self = Self { basis, ..Self::default() };
        }
        let Some((me, my_name)) = me.zip(my_name).filter(|_| !room.concluded) else { return };

        let is_cleared = |number, message: &Logged| {
            cleared.is_some_and(|it| it.number == number && it.message == id(number, message))
        };
        let (mut fresh, mut reached) = (Vec::new(), history.message_count() == self.searched);
        for (number, message) in numbered_messages(history) {
            if reached || is_cleared(number, message) {
                reached = true;
                break;
            }
            fresh.push((number, message));
            reached = number == self.searched;
        }
        self.lacks_history |= !reached && !history.is_whole();
        self.searched = history.message_count();

        // Where two share the reader's name, nothing shows which messages are the reader's.
        let is_mine = |entry: &Entry| entry.who.as_deref() == Some(my_name);
        let certain = !people.is_ambiguous(my_name);
        for (number, message) in fresh.into_iter().rev() {
            let said = message.entry.said.as_deref().unwrap_or_default();
            if certain && is_mine(&message.entry) {
                self.answer(room, said);
            } else if let Some(line) = me.line_in(said) {
                let (id, excerpt) = (id(number, message), excerpt(said, line));
                self.open.push(Mention { id, number, message: message.clone(), excerpt });
            }
        }
    }

    /// A message answers everyone, unless it names those whom it is for.
    fn answer(&mut self, room: &Room, said: &str) {
        if self.open.is_empty() {
            return;
        }
        let is_for = |name: &str| Addressee::new(name, member_names(room)).line_in(said).is_some();
        let for_all = !member_names(room).any(is_for);
        self.open.retain(|it| !for_all && !it.message.entry.who.as_deref().is_some_and(is_for));
    }

    /// The mark just before the first mention that still `waits`, if it is worth moving there.
    pub fn clearing(
        &self,
        room: &Room,
        old: Option<&Cleared>,
        waits: impl Fn(&Mention) -> bool,
        now: Timestamp,
    ) -> Option<Cleared> {
        let has_searched = self.basis.as_ref().is_some_and(|it| it.me.is_some());
        let end = self.open.iter().find(|it| waits(it)).map_or(self.searched, |it| it.number);
        let moved = end.abs_diff(old.map_or(0, |old| old.number + 1)) >= CLEARING_STEP;
        if !has_searched || self.lacks_history || !moved {
            return None;
        }
        let (number, message) = numbered_messages(&room.history).find(|(it, _)| *it < end)?;
        Some(Cleared { at: now, number, message: id(number, message) })
    }
}

/// A message's time and key may differ between the plain read and a delta, so neither counts.
fn id(number: usize, message: &Logged) -> NeedId {
    NeedId::of(&(number, &message.entry.who, &message.entry.said))
}

fn excerpt(said: &str, line: usize) -> String {
    let words = said.lines().skip(line).flat_map(str::split_whitespace);
    let mut letters = words.flat_map(|word| " ".chars().chain(word.chars())).skip(1);
    let start: String = letters.by_ref().take(EXCERPT_CHARACTERS).collect();
    let dots = |cut: bool| if cut { "…" } else { "" };
    format!("{}{start}{}", dots(line > 0), dots(letters.next().is_some()))
}
