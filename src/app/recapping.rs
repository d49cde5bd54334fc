//! Each room's recap, kept current while the inbox is on screen.

use std::{collections::HashMap, sync::Arc};

use jiff::{SignedDuration, Timestamp};

use super::{
    App,
    background::Later,
    desk::{Base, Desk},
};
use crate::{
    client::SeatSource,
    inbox::{
        Look, Marks, Size,
        recap::{Recap, Sizes},
    },
    layout::geometry::Pane,
    protocol::*,
    room::{Focus, Room, Subject},
};

/// How long this window keeps a recap that a look at its room has ended before it could be read.
const HELD_FOR: SignedDuration = SignedDuration::from_mins(10);

#[derive(Default)]
pub struct Recapping {
    pub recap: Recap,
    /// The room was entered for one thing in it, which is no look at the rest.
    pub in_passing: bool,
    pub held_until: Option<Timestamp>,
    since: Option<Look>,
    /// The state of the room that `recap` is of.
    made_from: Option<Arc<Room>>,
    /// Stays once set, or the history would be let go and read again without end.
    reads_history: bool,
    sizes: Sizes,
    measuring: HashMap<VersionId, Later<Size>>,
}

impl Recapping {
    pub fn hold(&mut self, clock: Timestamp) {
        self.held_until = clock.checked_add(HELD_FOR).ok();
    }
}

impl App {
    pub(super) fn update_recaps(&mut self) {
        for view in &mut self.rooms {
            let (room, state, marks) = (&view.room, &mut view.recapping, &mut view.inbox.marks);
            if marks.looked.is_none() && room.is_loaded() && !room.link.from_disk {
                // All that the demo's agents have done is news.
                let is_demo = view.seat.source == SeatSource::Demo;
                marks.merge(&Marks::looked(if is_demo { Look::default() } else { Look::at(room) }));
            }
            let is_held = state.held_until.is_some_and(|until| self.clock < until);
            if state.since != marks.looked && !(is_held && state.since.is_some()) {
                (state.since, state.made_from, state.reads_history) = (marks.looked, None, false);
            }
            let measured = state.measuring.extract_if(|_, size| size.get().is_some());
            for (version, size) in measured {
                state.sizes.extend(size.get().map(|size| (version, *size)));
                state.made_from = None;
            }
            let is_made = state.made_from.as_ref().is_some_and(|from| Arc::ptr_eq(from, room));
            if self.pane != Pane::Inbox || is_made {
                continue;
            }
            let since = state.since.filter(|since| room.is_loaded() && since.is_behind(room));
            state.recap = since.map(|it| Recap::of(room, it.at, &state.sizes)).unwrap_or_default();
            state.reads_history |= since.is_some_and(|it| state.recap.may_grow(room, it));
            // Talk alone is whole without the finished work that nobody has looked for.
            state.recap.not_known.retain(|_| state.reads_history);
            state.made_from = Some(room.clone());
            for texts in std::mem::take(&mut state.recap.unmeasured) {
                let entry = state.measuring.entry(texts.version.clone());
                entry.or_insert_with(|| self.background.start(move || texts.measure()));
            }
        }
    }

    /// The first key after an absence counts as a look at the room that was left on screen, and
    /// must not cost the user its recap.
    pub(super) fn note_return(&mut self) {
        let clock = self.clock;
        if let Some(view) = self.view_mut()
            && view.inbox.marks.looked.is_some_and(|look| look.is_behind(&view.room))
            && view.recapping.held_until.is_none_or(|until| until <= clock)
        {
            view.recapping.hold(clock);
        }
    }

    /// Adds to `focus` what the inbox needs read of a room.
    pub(super) fn focus_for_inbox(&self, index: usize, mut focus: Focus) -> Focus {
        let view = &self.rooms[index];
        focus.history |= view.inbox.lacks_history();
        if self.pane == Pane::Inbox {
            focus.history |= view.recapping.reads_history;
            focus.versions.extend(view.recapping.recap.wanted.iter().cloned());
        }
        focus
    }

    /// For its own sake, so that its next recap starts here.
    pub(super) fn open_room(&mut self, index: usize) {
        self.switch_to(index);
        let state = &mut self.rooms[index].recapping;
        (state.in_passing, state.held_until) = (false, None);
    }

    pub(super) fn open_fact(&mut self, index: usize, subject: &Subject, version: Option<Ordinal>) {
        self.switch_to(index);
        self.go_to(subject);
        match (subject, version) {
            (Subject::Artifact(id), Some(number)) => {
                let room = &self.rooms[index].room;
                self.use_desk(Desk::on_version(room, id, Pick::Number(number), Base::Previous));
            }
            (Subject::Round(..), _) => self.open_desk(subject),
            _ => {}
        }
    }
}
