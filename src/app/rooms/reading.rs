//! Which messages have been on screen, and opening a room where the reading stopped.

use std::{collections::BTreeMap, ops::Range};

use super::{OpenRoom, Pin};
use crate::{
    inbox::{Look, Marks, Read},
    layout::list::Spot,
    room::{EntryKey, Room, Want},
    text::{Line, Tone},
};

#[derive(Default)]
pub struct Reading {
    /// Where the conversation is to go, once that part of it has been read from the host.
    pub goal: Option<Goal>,
    /// The room when the end of the conversation was last on screen.
    pub seen: Pin,
    /// Whether that was in the last frame.
    pub at_end: bool,
    /// Where the line that marks the unread messages goes.
    pub unread_after: Option<EntryKey>,
    /// The messages of the last frame, until it is known that someone saw them.
    shown: Messages,
    /// Messages of which only one end has been seen, and whether that is the top.
    halves: BTreeMap<usize, bool>,
}

/// How the conversation stands to its goal.
pub enum Progress {
    InPlace,
    /// The place has yet to be read from the host.
    Waiting,
    Jump(Spot, Goal),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    FirstUnread,
    Entry(EntryKey),
}

/// By number: the messages whose first row was on screen, and those whose last row was.
#[derive(Clone, Default)]
struct Messages {
    tops: Range<usize>,
    ends: Range<usize>,
}

impl Messages {
    fn of(room: &Room, rows: &Range<Spot>) -> Self {
        let history = &room.history;
        let number_at = |index: usize| {
            let from_there = history.iter().rev().take(history.len().saturating_sub(index));
            history
                .message_count()
                .saturating_sub(from_there.filter(|it| it.entry.is_message()).count())
        };
        let past = |spot: Spot| number_at(spot.index + usize::from(spot.row > 0));
        Self {
            tops: past(rows.start)..past(rows.end),
            ends: number_at(rows.start.index)..number_at(rows.end.index),
        }
    }

    fn whole(&self) -> Range<usize> {
        self.tops.start..self.ends.end
    }
}

/// Whether no more of the history is to be expected for now.
fn has_stopped_coming(room: &Room) -> bool {
    room.link.trouble.is_some() || room.failures.contains_key(&Want::Backfill)
}

impl OpenRoom {
    pub fn unread(&self) -> usize {
        self.inbox.unread(&self.room)
    }

    /// Takes in that the room has changed from `before`.
    pub(super) fn follow_reading(&mut self, before: &Room) {
        let room = &self.room;
        let marks = &mut self.inbox.marks;
        let messages = room.history.message_count();
        if marks.read.is_none() && room.is_loaded() && !room.link.from_disk {
            marks.read = Some(Read::through(messages));
        }
        self.inbox.pass_over_my_own(room);
        let is_first_news = self.inbox.unread(before) == 0 && self.unread() > 0;
        if is_first_news && !self.reading.at_end && before.is_loaded() {
            self.reading.unread_after = Some(before.history.last_key());
        }
    }

    /// Where the first unread message is, unless that has yet to be read from the host.
    fn first_unread_index(&self) -> Option<Result<usize, ()>> {
        let history = &self.room.history;
        let first = self.inbox.marks.read.as_ref()?.first_unread(history.message_count())?;
        let found = history.numbered_messages().find(|(number, _)| *number == first);
        Some(found.and_then(|(_, logged)| history.position(logged.key).ok()).ok_or(()))
    }

    pub fn has_unread_above(&self) -> bool {
        let read = self.inbox.marks.read.as_ref();
        read.is_some_and(|read| read.unread(self.reading.shown.ends.start) > 0)
    }

    /// How many unread messages lie above and below those of the last frame.
    pub fn unread_note(&self) -> Option<Line> {
        let read = self.inbox.marks.read.as_ref()?;
        let shown = &self.reading.shown;
        let above = read.unread(shown.ends.start);
        let below = self.unread().saturating_sub(read.unread(shown.tops.end));
        let parts = [("↑", above, "unread"), ("↓", below, "new")].into_iter().filter(|it| it.1 > 0);
        let words: Vec<_> =
            parts.map(|(way, count, word)| format!("{way} {count} {word}")).collect();
        (!words.is_empty()).then(|| Line::of(words.join("  "), Tone::Accent))
    }

    /// Takes the rows of the conversation that a frame showed, if it showed any.
    pub fn note_rows(&mut self, rows: Option<&Range<Spot>>, is_looking: bool) {
        let room = &self.room;
        self.reading.seen.advance(room, rows);
        if rows.is_some_and(|rows| rows.end.index >= room.history.len()) && room.is_loaded() {
            self.reading.seen = Pin::at(room);
            self.reading.at_end = is_looking;
        }
        let unread_rows = rows.filter(|_| self.unread() > 0);
        self.reading.shown = unread_rows.map(|rows| Messages::of(room, rows)).unwrap_or_default();
    }

    /// Takes the last frame as seen.
    pub fn count_as_seen(&mut self) {
        if !self.room.is_loaded() {
            return;
        }
        if !self.recap.in_passing {
            self.inbox.marks.merge(&Marks::looked(Look::at(&self.room)));
        }
        // The entries that are still to come go between these messages, and push them off the screen.
        if self.room.history.backfilled.is_some() && !has_stopped_coming(&self.room) {
            return;
        }
        let Some(read) = &mut self.inbox.marks.read else { return };
        let Reading { shown, halves, .. } = &mut self.reading;
        let whole = shown.whole();
        let tops = shown.tops.clone().map(|number| (number, true));
        let ends = shown.ends.clone().map(|number| (number, false));
        for (number, is_top) in tops.chain(ends).filter(|(number, _)| !whole.contains(number)) {
            if halves.insert(number, is_top) == Some(!is_top) {
                halves.remove(&number);
                read.add(number..number + 1);
            }
        }
        read.add(whole);
    }

    /// Someone who `is_typing` has given the goal up.
    pub fn reach_goal(&mut self, is_typing: bool) -> Progress {
        let Some(goal) = self.reading.goal.take().filter(|_| !is_typing) else {
            return Progress::InPlace;
        };
        let room = &self.room;
        let history = &room.history;
        let first_unread = self.first_unread_index();
        let place = match goal {
            Goal::FirstUnread => first_unread,
            Goal::Entry(key) => Some(history.position(key).map_err(drop)),
        };
        let no_more_comes = has_stopped_coming(room);
        let is_current = room.is_loaded() && !room.link.from_disk;
        let is_here = place != Some(Err(())) || history.is_whole();
        if !(matches!(place, Some(Ok(_))) || no_more_comes || (is_current && is_here)) {
            self.reading.goal = Some(goal);
            return if place.is_none() { Progress::InPlace } else { Progress::Waiting };
        }
        let Some(index) = place.map(|place| place.unwrap_or(0)) else { return Progress::InPlace };
        let unread_from = first_unread.map_or(history.len(), |at| at.unwrap_or(0));
        let last_read = unread_from.checked_sub(1).and_then(|at| history.get(at));
        let last_read = last_read.map(|logged| logged.key).unwrap_or_default();
        self.reading.unread_after = first_unread.map(|_| last_read);
        self.reading.seen = Pin::after(room, last_read);
        Progress::Jump(Spot { index, row: 0 }, goal)
    }

    /// Takes all of its messages as read, and starts its recap afresh.
    pub fn mark_read(&mut self) {
        let marks = &mut self.inbox.marks;
        marks.read.get_or_insert_default().add(0..self.room.history.message_count());
        marks.merge(&Marks::looked(Look::at(&self.room)));
        self.reading.unread_after = None;
        self.reading.goal = None;
        self.recap.held_until = None;
    }
}
