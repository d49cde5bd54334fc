//! One room as the window holds it: the latest state, and what the user has done with it.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::{announcing::Announced, reading::Reading, recap::LiveRecap, writing::Writing};
use crate::{
    app::{Effect, panes::artifacts::preview::Preview},
    client::{Seat, SeatSource},
    inbox::{Inbox, Marks},
    room::{Duty, Focus, Room, RoomName, stalls::Report},
    store::{Keep, Memory, Recalled},
    team::Invitation,
};

const KEEP_EVERY: SignedDuration = SignedDuration::from_secs(10);
const FORGOTTEN: &str = "this room has been forgotten";

pub struct OpenRoom {
    /// Its number among the window's rooms.
    pub index: usize,
    pub seat: Arc<Seat>,
    seating: Seating,
    pub room: Arc<Room>,
    /// It has been read once through, so that a need that turns up now is new.
    pub is_known: bool,
    pub duties: Vec<Duty>,
    pub stalls: Report,
    pub inbox: Inbox,
    pub(super) announced: Announced,
    pub recap: LiveRecap,
    pub reading: Reading,
    pub writing: Writing,
    pub invitations: Vec<Invitation>,
    pub preview: Preview,
    /// What its follower was last told to read.
    focus: Focus,
    stored: Stored,
    pub(super) effects: Vec<Effect>,
}

#[derive(Clone, Copy, PartialEq)]
enum Seating {
    Seated,
    /// It has a new seat, and stays as the old one saw it until the new one has read it.
    Rejoining,
    /// It has left the saved rooms, and stays as it was for as long as it is on screen.
    Forgotten,
}

/// What the store has of it.
struct Stored {
    marks: Marks,
    memory: Memory,
    memory_at: Timestamp,
    /// The trouble with keeping the room on disk that has been told.
    trouble: Option<Arc<str>>,
}

impl OpenRoom {
    pub fn new(index: usize, seat: Arc<Seat>, room: Arc<Room>, recalled: Recalled) -> Self {
        let Recalled { unsent, marks, memory, progress, .. } = recalled;
        let mut writing = Writing::new(Some(index));
        writing.recall(unsent);
        writing.recall_progress(progress);
        Self {
            index,
            seat,
            seating: Seating::Seated,
            room,
            is_known: false,
            duties: Vec::new(),
            stalls: Report::default(),
            inbox: Inbox::new(marks.clone()),
            announced: Announced::default(),
            recap: LiveRecap::default(),
            reading: Reading::default(),
            writing,
            invitations: Vec::new(),
            preview: Preview::default(),
            focus: Focus::default(),
            stored: Stored { marks, memory, memory_at: Timestamp::UNIX_EPOCH, trouble: None },
            effects: Vec::new(),
        }
    }

    pub fn is_forgotten(&self) -> bool {
        self.seating == Seating::Forgotten
    }

    /// Why nothing at all may be written to it now.
    pub fn write_block(&self) -> Option<String> {
        let why = match self.seating {
            Seating::Forgotten => FORGOTTEN,
            Seating::Rejoining => "the room is being read with your new seat",
            Seating::Seated if self.seat.token.is_none() => {
                "you are reading without a seat; `roomwatch join URL` takes one"
            }
            Seating::Seated => return self.room.write_block(),
        };
        Some(why.to_owned())
    }

    /// Why something may need the user here that is not known to.
    pub fn doubt(&self, now: Timestamp) -> Option<String> {
        match self.is_known {
            true => self.inbox.doubt(&self.room, now),
            false => Some("the room has not been read".to_owned()),
        }
    }

    pub fn take(&mut self, mut room: Arc<Room>) {
        let has_news = (room.is_loaded() && !room.link.from_disk) || room.link.trouble.is_some();
        match self.seating {
            Seating::Forgotten => return,
            Seating::Rejoining if !has_news => return,
            _ => self.seating = Seating::Seated,
        }
        // It may have been renamed since its follower started.
        if room.name != self.seat.name {
            Arc::make_mut(&mut room).name.clone_from(&self.seat.name);
        }
        let before = std::mem::replace(&mut self.room, room);
        self.writing.follow(&self.room);
        self.follow_reading(&before);
    }

    /// What has befallen the room that the user has yet to be told, whichever room is on screen.
    pub fn take_troubles(&mut self) -> Vec<String> {
        let room = &self.room;
        let rewrite = room.history.known_rewrite().zip(self.inbox.marks.read.as_mut());
        let rewrite = rewrite.and_then(|(it, read)| read.allow_for(it).then(|| it.to_string()));
        let unkept =
            room.link.unkept.clone().filter(|why| self.stored.trouble.as_ref() != Some(why));
        self.stored.trouble = unkept.clone().or(self.stored.trouble.take());
        let troubles = rewrite.into_iter().chain(unkept.map(|why| format!("{why}.")));
        troubles.map(|trouble| format!("{}: {trouble}", room.name())).collect()
    }

    /// Tells its follower what is being looked at.
    pub fn look_at(&mut self, focus: Focus) {
        if self.focus != focus {
            self.effects.push(Effect::Focus(self.index, focus.clone()));
            self.focus = focus;
        }
    }

    pub(super) fn take_marks(&mut self, marks: &Marks) {
        self.inbox.marks.merge(marks);
        self.stored.marks.merge(marks);
    }

    /// A credential that was given for this window is not replaced by one that is saved.
    pub(super) fn keeps_its_seat(&self, saved: &Seat) -> bool {
        matches!(self.seat.source, SeatSource::Environment | SeatSource::Url)
            || self.seat.token == saved.token
    }

    pub(super) fn rename(&mut self, name: Option<RoomName>) {
        self.seat = Arc::new(Seat { name, ..Seat::clone(&self.seat) });
        Arc::make_mut(&mut self.room).name.clone_from(&self.seat.name);
    }

    pub(super) fn forget(&mut self) {
        self.seating = Seating::Forgotten;
        self.inbox = Inbox::default();
        self.duties.clear();
        self.writing.claim_all();
        Arc::make_mut(&mut self.room).link.trouble = Some(FORGOTTEN.into());
        self.effects.push(Effect::Unfollow(self.index));
    }

    /// Goes on with a new seat and a new follower. What is being written stays.
    pub(super) fn rejoin(&mut self, seat: Arc<Seat>, recalled: Recalled) {
        self.seat = seat;
        self.seating = Seating::Rejoining;
        self.is_known = false;
        self.focus = Focus::default();
        Arc::make_mut(&mut self.room).link.trouble = None;
        self.inbox.marks.merge(&recalled.marks);
        self.stored.marks = recalled.marks;
        self.writing.recall(recalled.unsent);
        self.writing.recall_progress(recalled.progress);
        self.writing.store_own_again();
    }

    pub(super) fn save_marks(&mut self) {
        if self.stored.marks != self.inbox.marks && !self.is_forgotten() {
            self.stored.marks = self.inbox.marks.clone();
            let marks = Keep::Marks(Box::new(self.stored.marks.clone()));
            self.effects.push(Effect::Keep(self.index, marks));
        }
    }

    /// Stores what has changed of its marks, and of its memory if that is due or it is `now_or_never`.
    pub fn save(&mut self, clock: Timestamp, now_or_never: bool) {
        self.save_marks();
        let is_due =
            now_or_never || clock.duration_since(self.stored.memory_at).abs() >= KEEP_EVERY;
        if !is_due || !self.room.is_loaded() || self.is_forgotten() {
            return;
        }
        let mut actions: Vec<_> = self.room.actions.keys().cloned().collect();
        // Until the remembered ones have all been looked for, none of them is given up.
        if !(self.focus.history && self.room.link.settled && self.room.failures.is_empty()) {
            actions.extend(self.stored.memory.actions.iter().cloned());
            actions.sort();
            actions.dedup();
        }
        let memory = Memory { actions };
        self.stored.memory_at = clock;
        if self.stored.memory != memory {
            self.stored.memory = memory.clone();
            self.effects.push(Effect::Keep(self.index, Keep::Memory(memory)));
        }
    }
}
