//! Saved seats, a file each, so that two processes never overwrite each other's.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, bail};
use serde::{Deserialize, Serialize};

use super::{Store, files, room_file_name};
use crate::{
    client::{Seat, SeatSource},
    protocol::*,
    room::RoomName,
};

#[derive(Serialize, Deserialize)]
struct SavedSeat {
    #[serde(flatten)]
    address: Address,
    token: Option<Secret>,
    participant_id: Option<ParticipantId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<RoomName>,
}

#[derive(Serialize, Deserialize)]
struct Profile {
    name: DisplayName,
}

impl From<SavedSeat> for Seat {
    fn from(SavedSeat { address, token, participant_id, name }: SavedSeat) -> Self {
        Self {
            token,
            name,
            participant: participant_id,
            source: SeatSource::Saved,
            ..Self::anonymous(address)
        }
    }
}

impl Store {
    pub(super) fn seats_folder(&self) -> PathBuf {
        self.own_data.join("seats")
    }

    pub fn seat_path(&self, address: &Address) -> PathBuf {
        self.seats_folder().join(room_file_name(address) + ".json")
    }

    pub fn seat(&self, address: &Address) -> anyhow::Result<Option<Seat>> {
        let saved = files::load::<SavedSeat>(&self.seat_path(address))?;
        Ok(saved.filter(|saved| saved.address == *address).map(Seat::from))
    }

    /// Every saved seat by name, and what is wrong with each file that could not be read.
    pub fn seats(&self) -> (Vec<Seat>, Vec<anyhow::Error>) {
        let mut seats = Vec::new();
        let mut errors = Vec::new();
        for path in files::list(&self.seats_folder()) {
            match files::load::<SavedSeat>(&path) {
                Ok(saved) => seats.extend(saved.map(Seat::from)),
                Err(error) => errors.push(error),
            }
        }
        seats.sort_by_cached_key(|seat| seat.room_name().to_lowercase());
        (seats, errors)
    }

    /// A join answers with its token only once, so the place to save it is tried first.
    pub fn check_seat_can_be_saved(&self, address: &Address) -> anyhow::Result<()> {
        let trial = self.seat_path(address).with_extension(format!("{}.trial", std::process::id()));
        files::save(&trial, &serde_json::Map::new())?;
        Ok(fs::remove_file(trial)?)
    }

    pub fn save_seat(&self, seat: &Seat) -> anyhow::Result<()> {
        let Seat { address, token, participant: participant_id, name, .. } = seat.clone();
        let saved = SavedSeat { address, token, participant_id, name };
        files::save(&self.seat_path(&seat.address), &saved)
    }

    /// Fails if `name` would stand for some saved room other than the one at `own`.
    pub fn check_name_is_free(&self, name: &RoomName, own: Option<&Address>) -> anyhow::Result<()> {
        match self.seats().0.iter().find(|seat| Some(&seat.address) != own && seat.goes_by(name)) {
            Some(seat) => bail!(
                "{name} already stands for {}: choose another name, or rename that room",
                seat.address
            ),
            None => Ok(()),
        }
    }

    /// Removes all that is stored of a room. The seat goes last, so that a failure can be retried.
    pub fn forget(&self, address: &Address) -> anyhow::Result<()> {
        let seat = self.seat_path(address);
        let remove_folders = || {
            let folders = [self.room_folder(address), self.agents_folder(address)];
            folders.iter().try_for_each(|folder| remove_folder(folder))
        };
        remove_folders()?;
        files::remove(&seat)?;
        // An open window goes on saving the room until the seat has gone.
        remove_folders()
    }

    /// Whether anything of the room is stored, with or without a seat.
    pub fn knows(&self, address: &Address) -> bool {
        let places =
            [self.seat_path(address), self.room_folder(address), self.agents_folder(address)];
        places.iter().any(|place| place.exists())
    }

    /// Forgetting a room removes that first, and its seat last.
    pub fn has_folder_for(&self, address: &Address) -> bool {
        self.room_folder(address).exists()
    }

    /// The name that the user last took a seat under.
    pub fn my_name(&self) -> anyhow::Result<Option<DisplayName>> {
        Ok(files::load::<Profile>(&self.data.join("profile.json"))?.map(|profile| profile.name))
    }

    pub fn remember_my_name(&self, name: &DisplayName) -> anyhow::Result<()> {
        files::save(&self.data.join("profile.json"), &Profile { name: name.clone() })
    }
}

/// It is moved away first, so that nobody adds to it while it is being emptied.
fn remove_folder(folder: &Path) -> anyhow::Result<()> {
    if !folder.exists() {
        return Ok(());
    }
    let aside = folder.with_extension(format!("forgotten-{:08x}", fastrand::u32(..)));
    fs::rename(folder, &aside).with_context(|| format!("cannot remove {}", folder.display()))?;
    // A file that was being made at that very moment can still turn up in it.
    let removed = fs::remove_dir_all(&aside).or_else(|_| fs::remove_dir_all(&aside));
    removed.with_context(|| format!("cannot remove {}", aside.display()))
}
