//! One room as the app holds it: the latest state, and what the user has done with it.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use jiff::{SignedDuration, Timestamp};

use super::{desk::Desk, drafts::Writing, pin::Pin, reading::Reading, recapping::Recapping};
use crate::{
    client::Seat,
    inbox::{Inbox, Marks, NeedId},
    layout::timeline::Timeline,
    protocol::*,
    room::{Duty, EntryKey, Focus, Room, Subject, stalls::Report},
    store::{Keep, Memory, Recalled},
    team::Invitation,
};

const KEEP_EVERY: SignedDuration = SignedDuration::from_secs(10);

pub struct RoomView {
    pub seat: Arc<Seat>,
    pub room: Arc<Room>,
    pub duties: Vec<Duty>,
    pub stalls: Report,
    pub inbox: Inbox,
    /// The marks as the store has them.
    pub kept_marks: Marks,
    /// The needs that have been announced, and when each had then arisen.
    pub announced: HashMap<NeedId, Option<Timestamp>>,
    /// Those that were seen before they could be announced.
    pub glimpsed: HashSet<NeedId>,
    /// It has been read once through, so that a need that turns up now is new.
    pub is_known: bool,
    pub recapping: Recapping,
    pub invitations: Vec<Invitation>,
    /// It has been removed from the saved rooms while this window was open.
    pub forgotten: bool,
    pub writing: Writing,
    pub timeline: Timeline,
    /// What pane 5 shows, and the selection and newest version that it was made for.
    pub preview: Option<((Subject, VersionId), Desk)>,
    pub focus: Focus,
    /// The trouble with keeping it on disk that has been told.
    unkept: Option<Arc<str>>,

    /// The room when the end of the conversation was last on screen.
    pub seen: Pin,
    /// Whether that was in the last frame.
    pub at_end: bool,
    pub reading: Reading,
    pub unread_after: Option<EntryKey>,

    kept: (Memory, Timestamp),
}

impl RoomView {
    pub fn new(seat: Arc<Seat>, room: Arc<Room>, recalled: Recalled) -> Self {
        let mut writing = Writing::default();
        writing.recall(recalled.unsent);
        Self {
            seat,
            room,
            duties: Vec::new(),
            stalls: Report::default(),
            inbox: Inbox::new(recalled.marks.clone()),
            kept_marks: recalled.marks,
            announced: HashMap::new(),
            glimpsed: HashSet::new(),
            is_known: false,
            recapping: Recapping::default(),
            invitations: Vec::new(),
            forgotten: false,
            writing,
            timeline: Timeline::default(),
            preview: None,
            focus: Focus::default(),
            unkept: None,
            seen: Pin::default(),
            at_end: false,
            reading: Reading::default(),
            unread_after: None,
            kept: (recalled.memory, Timestamp::UNIX_EPOCH),
        }
    }

    /// What has befallen the room that the user has yet to be told, whichever room is on screen.
    pub fn take_upsets(&mut self) -> Vec<String> {
        let (room, read) = (&self.room, self.inbox.marks.read.as_mut());
        let rewrite = room.history.known_rewrite().zip(read);
        let rewrite = rewrite.and_then(|(it, read)| read.allow_for(it).then(|| it.to_string()));
        let unkept = room.link.unkept.clone().filter(|why| self.unkept.as_ref() != Some(why));
        self.unkept = unkept.clone().or(self.unkept.take());
        let upsets = rewrite.into_iter().chain(unkept.map(|why| format!("{why}.")));
        upsets.map(|upset| format!("{}: {upset}", room.name())).collect()
    }

    pub fn take(&mut self, mut room: Arc<Room>) {
        if self.forgotten {
            return;
        }
        // It may have been renamed since its follower started.
        if room.name != self.seat.name {
            Arc::make_mut(&mut room).name.clone_from(&self.seat.name);
        }
        let before = std::mem::replace(&mut self.room, room);
        self.writing.outbox.follow(&self.room);
        self.follow_reading(&before);
    }

    /// What to remember for the next run, if it has changed and a write is due or it is `now_or_never`.
    pub fn memory_to_keep(&mut self, clock: Timestamp, now_or_never: bool) -> Option<Keep> {
        let (kept, at) = &mut self.kept;
        if !self.room.is_loaded()
            || self.forgotten
            || (!now_or_never && clock.duration_since(*at).abs() < KEEP_EVERY)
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
        let memory = Memory { actions };
        *at = clock;
        (std::mem::replace(kept, memory.clone()) != memory).then_some(Keep::Memory(memory))
    }
}
