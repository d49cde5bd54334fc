//! Saved seats, a file each, so that two processes never overwrite each other's.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Store, files, room_file_name};
use crate::{
    client::{Seat, SeatSource},
    protocol::*,
};

#[derive(Serialize, Deserialize)]
struct SavedSeat {
    #[serde(flatten)]
    address: Address,
    token: Option<Secret>,
    participant_id: Option<ParticipantId>,
}

impl From<SavedSeat> for Seat {
    fn from(SavedSeat { address, token, participant_id }: SavedSeat) -> Self {
        Self {
            token,
            participant: participant_id,
            source: SeatSource::Saved,
            ..Self::anonymous(address)
        }
    }
}

impl Store {
    pub fn seat_path(&self, address: &Address) -> PathBuf {
        self.data.join("seats").join(room_file_name(address) + ".json")
    }

    pub fn seat(&self, address: &Address) -> anyhow::Result<Option<Seat>> {
        let saved = files::load::<SavedSeat>(&self.seat_path(address))?;
        Ok(saved.filter(|saved| saved.address == *address).map(Seat::from))
    }

    /// Every saved seat, and what is wrong with each file that could not be read.
    pub fn seats(&self) -> (Vec<Seat>, Vec<anyhow::Error>) {
        let (mut seats, mut errors) = (Vec::new(), Vec::new());
        for path in files::list(&self.data.join("seats")) {
            match files::load::<SavedSeat>(&path) {
                Ok(saved) => seats.extend(saved.map(Seat::from)),
                Err(error) => errors.push(error),
            }
        }
        (seats, errors)
    }

    /// A join answers with its token only once, so the place to save it is tried first.
    pub fn check_seat_can_be_saved(&self, address: &Address) -> anyhow::Result<()> {
        let trial = self.seat_path(address).with_extension("trial");
        files::save(&trial, &serde_json::Map::new())?;
        Ok(std::fs::remove_file(trial)?)
    }

    pub fn save_seat(&self, seat: &Seat) -> anyhow::Result<()> {
        let Seat { address, token, participant: participant_id, .. } = seat.clone();
        files::save(&self.seat_path(&seat.address), &SavedSeat { address, token, participant_id })
    }
}
