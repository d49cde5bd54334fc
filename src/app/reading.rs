//! Which messages have been on screen, and opening a room where the reading stopped.

use std::{collections::BTreeMap, ops::Range};

use crossterm::event::Event;

use super::{
    App,
    form::Form,
    pin::Pin,
    plan::{Planned, locally},
    room_view::RoomView,
};
use crate::{
    inbox::{Look, Marks, Read, numbered_messages},
    layout::{geometry::Pane, list::Spot, source::ItemKey},
    room::{EntryKey, Room, Subject, Want, require},
    text::{Line, Tone},
};

#[derive(Default)]
pub struct Reading {
    /// Where the conversation is to go, once that part of it has been read from the host.
    pub goal: Option<Goal>,
    /// The messages of the last frame, until it is known that someone saw them.
    shown: Shown,
    /// Messages of which only one end has been seen, and whether that is the top.
    halves: BTreeMap<usize, bool>,
}

#[derive(Clone, Copy)]
pub enum Goal {
    FirstUnread,
    Entry(EntryKey),
}

/// By number: the messages whose first row was on screen, and those whose last row was.
#[derive(Clone, Default)]
struct Shown {
    tops: Range<usize>,
    ends: Range<usize>,
}

impl Shown {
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

impl RoomView {
    pub fn unread(&self) -> usize {
        self.inbox.unread(&self.room)
    }

    /// Takes in that the room has changed from `before`.
    pub(super) fn follow_reading(&mut self, before: &Room) {
        let (room, marks) = (&self.room, &mut self.inbox.marks);
        let messages = room.history.message_count();
        if marks.read.is_none() && room.is_loaded() && !room.link.from_disk {
            marks.read = Some(Read::through(messages));
        }
        self.inbox.pass_over_my_own(room);
        let is_first_news = self.inbox.unread(before) == 0 && self.unread() > 0;
        if is_first_news && !self.at_end && before.is_loaded() {
            self.unread_after = Some(before.history.last_key());
        }
    }

    /// Where the first unread message is, unless that has yet to be read from the host.
    fn first_unread_index(&self) -> Option<Result<usize, ()>> {
        let history = &self.room.history;
        let first = self.inbox.marks.read.as_ref()?.first_unread(history.message_count())?;
        let found = numbered_messages(history).find(|(number, _)| *number == first);
        Some(found.and_then(|(_, logged)| history.position(logged.key).ok()).ok_or(()))
    }

    pub(super) fn has_unread_above(&self) -> bool {
        let read = self.inbox.marks.read.as_ref();
        read.is_some_and(|read| read.unread(self.reading.shown.ends.start) > 0)
    }

    /// How many unread messages lie above and below those of the last frame.
    pub(super) fn unread_note(&self) -> Option<Line> {
        let (read, shown) = (self.inbox.marks.read.as_ref()?, &self.reading.shown);
        let above = read.unread(shown.ends.start);
        let below = self.unread().saturating_sub(read.unread(shown.tops.end));
        let parts = [("↑", above, "unread"), ("↓", below, "new")].into_iter().filter(|it| it.1 > 0);
        let words: Vec<_> =
            parts.map(|(way, count, word)| format!("{way} {count} {word}")).collect();
        (!words.is_empty()).then(|| Line::of(words.join("  "), Tone::Accent))
    }
}

impl App {
    /// Moves the reading marks and the fences on, by the rows of the conversation that were shown.
    pub(super) fn note_conversation(&mut self, rows: Option<&Range<Spot>>) {
        self.rooms.iter_mut().for_each(|view| view.at_end = false);
        let is_in_place = rows.is_none() || self.reach_goal();
        let (rows, looking) = (rows.filter(|_| is_in_place), self.gaze.is_on(self.clock));
        let Some(view) = self.current.and_then(|at| self.rooms.get_mut(at)) else { return };
        let room = &view.room;
        view.seen.advance(room, rows);
        if rows.is_some_and(|rows| rows.end.index >= room.history.len()) && room.is_loaded() {
            (view.seen, view.at_end) = (Pin::at(room), looking);
        }
        let unread_rows = rows.filter(|_| view.unread() > 0);
        view.reading.shown = unread_rows.map(|rows| Shown::of(room, rows)).unwrap_or_default();
        for form in self.overlays.iter_mut().filter_map(|overlay| overlay.get_mut::<Form>()) {
            form.pin.advance(&view.room, rows);
        }
        self.count_as_seen();
    }

    pub(super) fn note_gaze(&mut self, event: &Event) {
        if !self.gaze.is_on(self.clock) {
            self.note_return();
        }
        self.gaze.note(event, self.clock);
        self.count_as_seen();
    }

    /// Takes the last frame as seen, if anyone is looking now.
    fn count_as_seen(&mut self) {
        let in_room = self.gaze.is_on(self.clock) && self.pane != Pane::Inbox;
        let Some(view) = self.view_mut().filter(|view| in_room && view.room.is_loaded()) else {
            return;
        };
        if !view.recapping.in_passing {
            view.inbox.marks.merge(&Marks::looked(Look::at(&view.room)));
        }
        let Some(read) = &mut view.inbox.marks.read else { return };
        let Reading { shown, halves, .. } = &mut view.reading;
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

    /// Returns whether the conversation was drawn where it belongs.
    fn reach_goal(&mut self) -> bool {
        let is_typing = self.form().is_some();
        let Some(view) = self.view_mut() else { return true };
        let Some(goal) = view.reading.goal.take().filter(|_| !is_typing) else { return true };
        let (room, first_unread) = (view.room.clone(), view.first_unread_index());
        let history = &room.history;
        let place = match goal {
            Goal::FirstUnread => first_unread,
            Goal::Entry(key) => Some(history.position(key).map_err(drop)),
        };
        let no_more_comes =
            room.link.trouble.is_some() || room.failures.contains_key(&Want::Backfill);
        let is_current = room.is_loaded() && !room.link.from_disk;
        let is_here = place != Some(Err(())) || history.is_whole();
        if !(matches!(place, Some(Ok(_))) || no_more_comes || (is_current && is_here)) {
            view.reading.goal = Some(goal);
            return place.is_none();
        }
        let Some(index) = place.map(|place| place.unwrap_or(0)) else { return true };
        let unread_from = first_unread.map_or(history.len(), |at| at.unwrap_or(0));
        let last_read = unread_from.checked_sub(1).and_then(|at| history.get(at));
        let last_read = last_read.map(|logged| logged.key).unwrap_or_default();
        view.unread_after = first_unread.map(|_| last_read);
        view.seen = Pin::after(&room, last_read);
        self.with_pane(Pane::Conversation, |list, source| {
            list.show_from(source, Spot { index, row: 0 });
            if let Goal::Entry(key) = goal {
                list.select(source, &ItemKey::Subject(Subject::Entry(key)));
            }
        });
        false
    }

    pub(super) fn going_to_first_unread(&self) -> Planned {
        require(self.view().ok_or("no room is open")?.unread() > 0, "nothing is unread here")?;
        locally(|app| {
            app.show(Pane::Conversation);
            app.view_mut().into_iter().for_each(|view| view.reading.goal = Some(Goal::FirstUnread));
        })
    }

    pub(super) fn marking_read(&self) -> Planned {
        let index = match self.selection(self.pane).filter(|_| self.pane == Pane::Inbox) {
            Some(key) => key.room(),
            None => self.current,
        };
        let index = index.ok_or("select a room first")?;
        require(self.rooms[index].unread() > 0, "nothing is unread there")?;
        locally(move |app| app.catch_up(index))
    }

    /// Takes all of a room's messages as read, and starts its recap afresh.
    pub(super) fn catch_up(&mut self, index: usize) {
        let view = &mut self.rooms[index];
        let (messages, marks) = (view.room.history.message_count(), &mut view.inbox.marks);
        marks.read.get_or_insert_default().add(0..messages);
        marks.merge(&Marks::looked(Look::at(&view.room)));
        (view.unread_after, view.reading.goal, view.recapping.held_until) = (None, None, None);
        let said = format!("{} is marked as read.", view.room.name());
        self.tell(Tone::Plain, said);
    }
}
