//! What a search asks of a saved room.

use std::{fs, path::Path};

use super::{super::Header, Coverage, files::RECORDING};
use crate::{
    client::Seat,
    protocol::Address,
    room::{Origin, Recorded, Room, SavedState, Texts, Update},
    store::{Index, Packer, Store, index::Damaged, recording::writing::has_its_checksum},
};

impl Store {
    /// That of the room's talk, reviews, work and decisions.
    pub fn room_index(&self, address: &Address) -> Index {
        index_of(&self.room_folder(address), address)
    }

    /// `None` if nothing of the room is saved.
    pub fn coverage(&self, seat: &Seat) -> anyhow::Result<Option<Coverage>> {
        let folder = self.room_folder(&seat.address);
        if let Some(noted) = Coverage::noted_in(&folder) {
            return Ok(Some(noted));
        }
        let length = fs::metadata(folder.join(RECORDING)).map_or(0, |file| file.len());
        let Some(room) = self.read_saved_room(seat)? else { return Ok(None) };
        let coverage = Coverage::of(&room);
        // Without the note the next search is only slower.
        coverage.note_at(length, &folder).ok();
        Ok(Some(coverage))
    }
}

pub(super) fn index_of(folder: &Path, address: &Address) -> Index {
    let address = address.clone();
    let read_line = Box::new(move |line: &[u8], packer: &mut Packer| read(&address, line, packer));
    Index { log: folder.join(RECORDING), read_line }
}

fn read(address: &Address, line: &[u8], packer: &mut Packer) -> Result<(), Damaged> {
    if !has_its_checksum(line) {
        // The first line has none.
        return serde_json::from_slice::<Header>(line).map(drop).map_err(|_| Damaged);
    }
    let mut pack = |text: &str, origin: Origin| packer.add(text, &origin);
    match serde_json::from_slice(line) {
        Ok(Recorded { update: Update::PastChanged, .. }) => packer.start_over(),
        Ok(Recorded { update, .. }) => Texts(&mut pack).of_update(&update),
        Err(_) => {
            let state: SavedState = serde_json::from_slice(line).map_err(|_| Damaged)?;
            Texts(&mut pack).of_room(&Room::new(address.clone(), None).restored(state));
        }
    }
    Ok(())
}
