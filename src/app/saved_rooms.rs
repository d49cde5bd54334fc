//! Keeping in step with what other windows and commands do to the saved rooms.

use std::sync::Arc;

use super::{App, Effect};
use crate::{
    client::{Seat, SeatSource},
    inbox::Inbox,
    protocol::Address,
    store::{Change, Keep},
};

impl App {
    pub(super) fn index_of(&self, address: &Address) -> Option<usize> {
        self.rooms.iter().position(|view| !view.forgotten && view.seat.address == *address)
    }

    pub(super) fn take_change(&mut self, change: Change) {
        match change {
            Change::Marked(address, marks) => {
                if let Some(index) = self.index_of(&address) {
                    self.rooms[index].inbox.marks.merge(&marks);
                    self.rooms[index].kept_marks.merge(&marks);
                    self.assess(index);
                }
            }
            Change::Forgotten(address) => {
                self.index_of(&address).into_iter().for_each(|index| self.forget(index));
            }
            Change::Seated(seat) => self.take_seat(seat),
        }
    }

    fn take_seat(&mut self, seat: Seat) {
        if let Some(index) = self.index_of(&seat.address) {
            let view = &mut self.rooms[index];
            let is_given = matches!(view.seat.source, SeatSource::Environment | SeatSource::Url);
            if is_given || view.seat.token == seat.token {
                view.seat = Arc::new(Seat { name: seat.name, ..Seat::clone(&view.seat) });
                return view.take(view.room.clone());
            }
            self.forget(index);
        }
        self.effects.push(Effect::Follow(Box::new(seat)));
    }

    /// A room keeps its number, and stays as it was for as long as it is on screen.
    fn forget(&mut self, index: usize) {
        let view = &mut self.rooms[index];
        (view.forgotten, view.inbox, view.duties) = (true, Inbox::default(), Vec::new());
        Arc::make_mut(&mut view.room).link.trouble = Some("this room has been forgotten".into());
        self.effects.push(Effect::Unfollow(index));
    }

    pub(super) fn keep_marks(&mut self, index: usize) {
        let view = &mut self.rooms[index];
        if view.kept_marks != view.inbox.marks && !view.forgotten {
            view.kept_marks = view.inbox.marks.clone();
            self.effects.push(Effect::Keep(index, Keep::Marks(Box::new(view.kept_marks.clone()))));
        }
    }
}
