//! The fence of a draft, which moves on only as what it stands for is shown.

use std::ops::Range;

use crate::{
    layout::list::Spot,
    protocol::Fence,
    room::{EntryKey, Room},
};

#[derive(Clone, Debug, Default)]
pub struct Pin {
    pub fence: Fence,
    /// The last entry that the fence covers, or that has been on screen since.
    pub through: EntryKey,
    /// How many rows of the entry after it have been on screen.
    rows: usize,
    /// How many repairs of the history it has taken into account.
    repairs: usize,
}

impl Pin {
    pub fn at(room: &Room) -> Self {
        let repairs = room.history.repaired_after.len();
        Self { fence: room.fence.clone(), through: room.history.last_key(), rows: 0, repairs }
    }

    /// For a conversation that has been read only as far as `through`.
    pub fn after(room: &Room, through: EntryKey) -> Self {
        Self { fence: Fence::default(), through, ..Self::at(room) }
    }

    /// The first row that has not been on screen, if there is one.
    pub fn unseen(&self, room: &Room) -> Option<Spot> {
        let index = room.history.index_after(self.through);
        (index < room.history.len()).then_some(Spot { index, row: self.rows })
    }

    /// Takes in the rows of the conversation that a frame shows. Only a frame that joins on to
    /// what was seen before counts, so a burst that scrolled past is still unseen.
    pub fn advance(&mut self, room: &Room, shown: Option<&Range<Spot>>) {
        // The host has lost its past, so what it holds now is not what was seen.
        if self.through.0 > room.history.cursor {
            self.through = EntryKey::default();
            self.rows = 0;
        }
        // A message whose event was dropped can turn up among those already seen.
        let repairs = &room.history.repaired_after;
        if let Some(after) =
            repairs.iter().skip(self.repairs).min().filter(|after| **after < self.through)
        {
            self.through = *after;
            self.rows = 0;
        }
        self.repairs = repairs.len();
        if let Some((next, shown)) = self.unseen(room).zip(shown)
            && shown.contains(&next)
        {
            let last_whole =
                shown.end.index.checked_sub(1).and_then(|index| room.history.get(index));
            self.through = last_whole.map_or(self.through, |logged| logged.key);
            self.rows = shown.end.row;
        }
        if self.unseen(room).is_none() {
            self.fence = room.fence.clone();
        }
    }
}
