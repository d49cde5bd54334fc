//! A room's recap, kept current while the inbox is on screen.

use std::{collections::HashMap, sync::Arc};

use jiff::{SignedDuration, Timestamp};

use super::OpenRoom;
use crate::{
    app::background::{Background, Later},
    client::SeatSource,
    inbox::{
        Look, Marks, Size,
        recap::{Recap, Sizes},
    },
    protocol::*,
    room::{Focus, Room},
};

/// How long this window keeps a recap that a look at its room has ended before it could be read.
const HELD_FOR: SignedDuration = SignedDuration::from_mins(10);

#[derive(Default)]
pub struct LiveRecap {
    pub latest: Recap,
    /// The room was entered for one thing in it, which is no look at the rest.
    pub(super) in_passing: bool,
    pub(super) held_until: Option<Timestamp>,
    since: Option<Look>,
    /// The state of the room that `latest` is of.
    made_from: Option<Arc<Room>>,
    /// Stays once set, or the history would be let go and read again without end.
    reads_history: bool,
    sizes: Sizes,
    measuring: HashMap<VersionId, Later<Size>>,
}

impl LiveRecap {
    pub fn hold(&mut self, clock: Timestamp) {
        self.held_until = clock.checked_add(HELD_FOR).ok();
    }

    pub fn pass_through(&mut self) {
        self.in_passing = true;
    }

    /// The room is opened for its own sake, so that its next recap starts here.
    pub fn enter(&mut self) {
        self.in_passing = false;
        self.held_until = None;
    }

    pub fn add_wants(&self, focus: &mut Focus) {
        focus.history |= self.reads_history;
        focus.versions.extend(self.latest.wanted.iter().cloned());
    }

    fn is_held(&self, clock: Timestamp) -> bool {
        self.held_until.is_some_and(|until| clock < until)
    }

    fn make(&mut self, room: &Arc<Room>, background: &mut Background) {
        let since = self.since.filter(|since| room.is_loaded() && since.is_behind(room));
        self.latest = since.map(|it| Recap::of(room, it.at, &self.sizes)).unwrap_or_default();
        self.reads_history |= since.is_some_and(|it| self.latest.may_grow(room, it));
        // Talk alone is whole without the finished work that nobody has looked for.
        self.latest.not_known.retain(|_| self.reads_history);
        self.made_from = Some(room.clone());
        for texts in std::mem::take(&mut self.latest.unmeasured) {
            let entry = self.measuring.entry(texts.version.clone());
            entry.or_insert_with(|| background.start(move || texts.measure()));
        }
    }
}

impl OpenRoom {
    pub fn update_recap(&mut self, clock: Timestamp, is_shown: bool, background: &mut Background) {
        let Self { room, recap, inbox, .. } = self;
        if inbox.marks.looked.is_none() && room.is_loaded() && !room.link.from_disk {
            // All that the demo's agents have done is news.
            let is_demo = self.seat.source == SeatSource::Demo;
            inbox.marks.merge(&Marks::looked(if is_demo {
                Look::default()
            } else {
                Look::at(room)
            }));
        }
        if recap.since != inbox.marks.looked && !(recap.is_held(clock) && recap.since.is_some()) {
            recap.since = inbox.marks.looked;
            recap.made_from = None;
            recap.reads_history = false;
        }
        for (version, size) in recap.measuring.extract_if(|_, size| size.get().is_some()) {
            recap.sizes.extend(size.get().map(|size| (version, *size)));
            recap.made_from = None;
        }
        if is_shown && !recap.made_from.as_ref().is_some_and(|from| Arc::ptr_eq(from, room)) {
            recap.make(room, background);
        }
    }

    /// The first key after an absence counts as a look at the room that was left on screen, and
    /// must not cost the user its recap.
    pub fn note_return(&mut self, clock: Timestamp) {
        let is_behind = self.inbox.marks.looked.is_some_and(|look| look.is_behind(&self.room));
        if is_behind && !self.recap.is_held(clock) {
            self.recap.hold(clock);
        }
    }
}
