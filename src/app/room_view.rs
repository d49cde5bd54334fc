//! One room as the app holds it: the latest state, and what the user has done with it.

use std::{collections::HashSet, sync::Arc};

use jiff::{SignedDuration, Timestamp};

use super::{attention::Need, desk::Desk, drafts::Writing, pin::Pin};
use crate::{
    client::Seat,
    layout::timeline::Timeline,
    protocol::*,
    room::{Duty, EntryKey, Focus, Room, Subject, stalls::Report},
    store::{Keep, Memory, ReadMark, Recalled},
};

const KEEP_EVERY: SignedDuration = SignedDuration::from_secs(10);

pub struct RoomView {
    pub seat: Arc<Seat>,
    pub room: Arc<Room>,
    pub duties: Vec<Duty>,
    pub stalls: Report,
    /// What has been announced; `None` until the room has been read once through.
    pub needs: Option<HashSet<Need>>,
    pub writing: Writing,
    pub timeline: Timeline,
    /// What pane 5 shows, and the selection and newest version that it was made for.
    pub preview: Option<((Subject, VersionId), Desk)>,
    pub focus: Focus,

    /// The room when the end of the conversation was last on screen.
    pub seen: Pin,
    /// Whether that was in the last frame.
    pub at_end: bool,
    pub read: Option<ReadMark>,
    pub unread_after: Option<EntryKey>,

    kept: (Memory, Timestamp),
}

impl RoomView {
    pub fn new(seat: Arc<Seat>, room: Arc<Room>, recalled: Recalled) -> Self {
        let (read, mut writing) = (recalled.memory.read, Writing::default());
        writing.recall(recalled.unsent);
        Self {
            seat,
            room,
            duties: Vec::new(),
            stalls: Report::default(),
            needs: None,
            writing,
            timeline: Timeline::default(),
            preview: None,
            focus: Focus::default(),
            seen: Pin::default(),
            at_end: false,
            read,
            unread_after: read.map(|mark| mark.through),
            kept: (recalled.memory, Timestamp::UNIX_EPOCH),
        }
    }

    pub fn take(&mut self, room: Arc<Room>) {
        let had_unread = self.unread() > 0;
        self.room = room;
        self.writing.outbox.follow(&self.room);
        if self.read.is_none() && self.room.is_loaded() {
            self.mark_read();
        }
        if !had_unread && self.unread() > 0 && !self.at_end {
            self.unread_after = self.read.map(|mark| mark.through);
        }
    }

    pub fn unread(&self) -> usize {
        self.read.map_or(0, |mark| self.room.history.message_count().saturating_sub(mark.messages))
    }

    pub fn mark_read(&mut self) {
        let history = &self.room.history;
        self.read =
            Some(ReadMark { through: history.last_key(), messages: history.message_count() });
    }

    /// What to remember for the next run, if it has changed and a write is due or it is `now_or_never`.
    pub fn memory_to_keep(&mut self, clock: Timestamp, now_or_never: bool) -> Option<Keep> {
        let (kept, at) = &mut self.kept;
        if !self.room.is_loaded() || (!now_or_never && clock.duration_since(*at).abs() < KEEP_EVERY)
        {
            return None;
        }
        let mut actions: Vec<_> = self.room.actions.keys().cloned().collect();
        // Until the remembered ones have all been looked for, none of them is given up.
        if !(self.focus.history && self.room.link.settled && self.room.failures.is_empty()) {
            actions.extend(kept.actions.iter().cloned());
            actions.sort();
            actions.dedup();
        }
        let memory = Memory { read: self.read, actions };
        *at = clock;
        (std::mem::replace(kept, memory.clone()) != memory).then_some(Keep::Memory(memory))
    }
}
