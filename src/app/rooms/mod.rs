//! The rooms that this window follows, and what the user has done in each.

mod announcing;
mod invites;
mod open_room;
mod pin;
mod reading;
mod recap;
mod writing;

use std::{
    ops::{Index, IndexMut},
    sync::Arc,
};

use jiff::Timestamp;

use self::invites::InviteQueue;
pub use self::{
    announcing::{Audience, NewNeeds},
    open_room::OpenRoom,
    pin::Pin,
    reading::{Goal, Progress},
    writing::Writing,
};
use super::{Effect, context::Clock};
use crate::{
    client::{Call, Outcome, Seat},
    protocol::*,
    room::Room,
    store::{Change, Recalled},
    writes::{Ending, Outgoing, Report},
};

const ASSESSED_EACH_SECOND: usize = 10;

pub struct Rooms {
    /// Each address has one number, for as long as the window is open.
    all: Vec<OpenRoom>,
    /// The room on screen, or in the inbox the one that was on screen last.
    pub current: Option<usize>,
    /// What is written with no room open, which lasts until quitting.
    lobby: Writing,
    invites: InviteQueue,
    /// Rooms that the official CLI remembers.
    pub offers: Vec<Address>,
    /// The name that a new room's form offers.
    pub my_name: DisplayName,
    /// The latest calls to their hosts, while those are on screen.
    pub calls: Vec<Arc<Call>>,
    /// The second in which they were last looked over.
    looked_over: i64,
}

impl Index<usize> for Rooms {
    type Output = OpenRoom;

    fn index(&self, index: usize) -> &OpenRoom {
        &self.all[index]
    }
}

impl IndexMut<usize> for Rooms {
    fn index_mut(&mut self, index: usize) -> &mut OpenRoom {
        &mut self.all[index]
    }
}

impl Rooms {
    pub fn new(offers: Vec<Address>, my_name: DisplayName) -> Self {
        Self {
            all: Vec::new(),
            current: None,
            lobby: Writing::new(None),
            invites: InviteQueue::default(),
            offers,
            my_name,
            calls: Vec::new(),
            looked_over: 0,
        }
    }

    pub fn get(&self, index: usize) -> Option<&OpenRoom> {
        self.all.get(index)
    }

    pub fn get_mut(&mut self, index: usize) -> Option<&mut OpenRoom> {
        self.all.get_mut(index)
    }

    pub fn current_mut(&mut self) -> Option<&mut OpenRoom> {
        self.all.get_mut(self.current?)
    }

    pub fn iter(&self) -> std::slice::Iter<'_, OpenRoom> {
        self.all.iter()
    }

    pub fn iter_mut(&mut self) -> std::slice::IterMut<'_, OpenRoom> {
        self.all.iter_mut()
    }

    /// Those that have not been forgotten.
    pub fn saved(&self) -> impl Iterator<Item = &OpenRoom> {
        self.iter().filter(|open| !open.is_forgotten())
    }

    pub fn need_count(&self) -> usize {
        self.iter().map(|open| open.inbox.open().count()).sum()
    }

    fn saved_mut(&mut self, address: &Address) -> Option<&mut OpenRoom> {
        self.iter_mut().find(|open| !open.is_forgotten() && open.seat.address == *address)
    }

    /// Returns its number, which is the old one if the room has been joined again.
    pub fn add(&mut self, seat: Arc<Seat>, room: Arc<Room>, recalled: Recalled) -> usize {
        self.offers.retain(|offer| *offer != seat.address);
        if let Some(open) = self.iter_mut().find(|open| open.seat.address == seat.address) {
            open.rejoin(seat, recalled);
            return open.index;
        }
        let index = self.all.len();
        self.all.push(OpenRoom::new(index, seat, room, recalled));
        index
    }

    /// Keeps in step with what other windows and commands do to the saved rooms.
    /// Returns the room whose needs that may have changed.
    pub fn take_change(&mut self, change: Change, effects: &mut Vec<Effect>) -> Option<usize> {
        match change {
            Change::Marked(address, marks) => {
                let open = self.saved_mut(&address)?;
                open.take_marks(&marks);
                return Some(open.index);
            }
            Change::Forgotten(address) => self.saved_mut(&address)?.forget(),
            Change::Seated(seat) => {
                match self.saved_mut(&seat.address).filter(|open| open.keeps_its_seat(&seat)) {
                    Some(open) => open.rename(seat.name),
                    None => effects.push(Effect::Follow(Box::new(seat))),
                }
            }
        }
        None
    }

    /// Makes it the room on screen. `is_arriving` says so of one that already was.
    pub fn visit(&mut self, index: usize, is_arriving: bool) {
        if self.current.replace(index) != Some(index) || is_arriving {
            self.all[index].recap.pass_through();
        }
        self.aim_reading(Some(Goal::FirstUnread));
    }

    /// Says where the conversation on screen is to go, once that part of it has been read.
    pub fn aim_reading(&mut self, goal: Option<Goal>) {
        if let Some(open) = self.current_mut() {
            open.reading.goal = goal;
        }
    }

    /// Returns whether this is the first look at them in this second.
    pub fn begin_second(&mut self, now: Timestamp) -> bool {
        std::mem::replace(&mut self.looked_over, now.as_second()) != now.as_second()
    }

    /// A room is assessed whenever it changes. For what time alone changes, those off screen take turns.
    pub fn due(&self, now: Timestamp) -> Vec<usize> {
        let turns = self.all.len().div_ceil(ASSESSED_EACH_SECOND);
        let is_due = |index: &usize| {
            (now.as_second() as usize + index).is_multiple_of(turns) || self.current == Some(*index)
        };
        (0..self.all.len()).filter(is_due).collect()
    }

    pub fn look_for_drafts(&mut self) {
        if let Some(open) = self.current_mut().filter(|open| !open.is_forgotten()) {
            open.writing.look_for_others();
        }
    }

    pub fn take_effects(&mut self) -> Vec<Effect> {
        let mut effects = self.lobby.take_effects();
        for open in &mut self.all {
            effects.append(&mut open.effects);
            effects.extend(open.writing.take_effects());
        }
        effects
    }

    /// That of a room, or with `None` of no room.
    pub fn writing(&self, at: Option<usize>) -> &Writing {
        at.and_then(|at| self.all.get(at)).map_or(&self.lobby, |open| &open.writing)
    }

    pub fn writing_mut(&mut self, at: Option<usize>) -> &mut Writing {
        at.and_then(|at| self.all.get_mut(at)).map_or(&mut self.lobby, |open| &mut open.writing)
    }

    pub fn writings(&self) -> impl Iterator<Item = &Writing> {
        self.iter().map(|open| &open.writing).chain([&self.lobby])
    }

    fn room_at(&self, at: Option<usize>) -> Option<Arc<Room>> {
        Some(self.all.get(at?)?.room.clone())
    }

    /// An error is a whole sentence.
    pub fn send(
        &mut self,
        at: Option<usize>,
        outgoing: Outgoing,
        clock: &Clock,
    ) -> Result<(), String> {
        let room = self.room_at(at);
        let now = room.as_ref().map_or(clock.now, |room| clock.in_room(room));
        let proposal = outgoing.proposal.clone();
        let sent = self.writing_mut(at).send(room.as_ref(), outgoing, now);
        match sent.map_err(|denied| format!("Nothing was sent: {denied}."))? {
            Some(key) => self.invites.begin_after(key, proposal, room.as_deref()),
            None => Ok(()),
        }
    }

    /// Sends what was waiting behind the write that has just ended.
    pub fn send_held(&mut self, at: Option<usize>, clock: &Clock) -> Result<(), String> {
        let mut result = Ok(());
        while let Some(outgoing) = self.writing_mut(at).take_held() {
            result = result.and(self.send(at, outgoing, clock));
        }
        result
    }

    /// Takes how a write ended. Returns where it was made, and what there is to say of it.
    pub fn finish(
        &mut self,
        key: &IdempotencyKey,
        outcome: Outcome,
    ) -> Option<(Option<usize>, Report)> {
        let at = self.writings().find(|writing| writing.outbox().awaits(key))?.room;
        let room = self.room_at(at);
        let mut report = self.writing_mut(at).finish(room.as_deref(), key, outcome)?;
        if let Some(room) = room.filter(|_| at != self.current) {
            report.what += &format!(" in {}", room.name());
        }
        if let (Some(Write::CreateRoom { display_name, .. }), Ending::Done) =
            (&report.write, report.ending)
        {
            self.my_name = display_name.parse().unwrap_or_default();
        }
        self.invites.note_ending(key, &mut report);
        Some((at, report))
    }

    /// What the room shows of a write whose answer was lost.
    pub fn evidence(&self, key: &IdempotencyKey) -> Option<&'static str> {
        self.writings().find_map(|it| it.outbox().evidence(self.room_at(it.room).as_deref(), key))
    }

    pub fn send_next_invite(&mut self, clock: &Clock) -> Result<(), String> {
        let Some(address) = self.invites.waiting_for() else { return Ok(()) };
        match self.all.iter_mut().find(|open| !open.is_forgotten() && open.seat.address == *address)
        {
            Some(open) => self.invites.send_next(open, clock),
            None => Ok(()),
        }
    }
}
