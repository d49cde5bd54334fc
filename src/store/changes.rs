//! What other windows and commands do to the saved rooms while this one runs.

use std::{
    collections::BTreeMap,
    path::Path,
    time::{Duration, SystemTime},
};

use super::Store;
use crate::{client::Seat, inbox::Marks, protocol::Address};

/// Two changes within this may leave a file the same time.
pub(super) const TIME_GRAIN: Duration = Duration::from_secs(2);

pub enum Change {
    /// A room that is new, renamed or joined again.
    Seated(Seat),
    Forgotten(Address),
    Marked(Address, Marks),
}

pub struct Changes {
    store: Store,
    folder: Stamp,
    seats: BTreeMap<Address, (Seat, Stamp)>,
}

#[derive(Default)]
pub(super) struct Stamp(Option<Option<SystemTime>>);

impl Stamp {
    pub(super) fn has_moved(&mut self, path: &Path) -> bool {
        let changed = path.metadata().and_then(|file| file.modified()).ok();
        let is_recent = changed.is_some_and(|at| at.elapsed().is_ok_and(|age| age < TIME_GRAIN));
        std::mem::replace(&mut self.0, (!is_recent).then_some(changed)) != Some(changed)
    }
}

impl Changes {
    /// `known` are the saved seats that the caller has already.
    pub fn since(store: Store, known: impl IntoIterator<Item = Seat>) -> Self {
        let seats = known.into_iter().map(|seat| (seat.address.clone(), (seat, Stamp::default())));
        Self { store, folder: Stamp::default(), seats: seats.collect() }
    }

    /// While nothing changes, this only asks for the times of files.
    pub fn poll(&mut self) -> Vec<Change> {
        let store = &self.store;
        let mut changes = Vec::new();
        if self.folder.has_moved(&store.seats_folder()) {
            let gone = self.seats.extract_if(.., |address, _| !store.seat_path(address).exists());
            changes.extend(gone.map(|(address, _)| Change::Forgotten(address)));
            for seat in store.seats().0 {
                let known = self.seats.get(&seat.address);
                if known.is_none_or(|(it, _)| (&it.token, &it.name) != (&seat.token, &seat.name)) {
                    self.seats.insert(seat.address.clone(), (seat.clone(), Stamp::default()));
                    changes.push(Change::Seated(seat));
                }
            }
        }
        for (address, (_, stamp)) in &mut self.seats {
            if stamp.has_moved(&store.marks_path(address))
                && let Ok(marks) = store.marks(address)
            {
                changes.push(Change::Marked(address.clone(), marks));
            }
        }
        changes
    }
}
