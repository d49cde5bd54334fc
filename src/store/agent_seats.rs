//! Agents' seats. Each has a [`Store`] of its own, in which its seat is the only one, so that
//! nothing of the user's or of another agent's is read or changed through it.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Context;
use serde::{Deserialize, Serialize};

use super::{Store, file_name, files, room_file_name};
use crate::{client::Seat, protocol::*};

#[derive(Clone, Debug)]
pub struct AgentSeat {
    /// What the agent is called on this machine. An invite may give it another name in the room.
    pub name: DisplayName,
    pub seat: Seat,
    pub store: Store,
    /// The SHA-256 of the invite that took the seat. Using that again would evict its holder.
    pub invite: Option<Sha256>,
}

#[derive(Serialize, Deserialize)]
struct SavedAgent {
    name: DisplayName,
    invite_sha256: Option<Sha256>,
}

/// A lock that ends when it is dropped, or with its process.
#[derive(Debug)]
pub struct FileLock {
    _file: File,
}

impl AgentSeat {
    /// Where the files go that belong to this seat and hold no credential.
    pub fn folder(&self) -> &Path {
        &self.store.state
    }

    /// Says, for as long as the lock is kept, that a server is open on this seat. Several may be.
    pub fn serve(&self) -> anyhow::Result<FileLock> {
        lock(&self.folder().join("serving.lock"), File::lock_shared)
    }

    /// Whether a `roomwatch mcp` on this machine is open on this seat.
    pub fn is_served(&self) -> bool {
        is_locked(&self.folder().join("serving.lock"))
    }
}

impl Store {
    /// All that roomwatch stores is below these.
    pub fn folders(&self) -> [&Path; 3] {
        [&self.config, &self.data, &self.state]
    }

    pub(super) fn agents_folder(&self, address: &Address) -> PathBuf {
        self.own_data.join("agents").join(room_file_name(address))
    }

    fn of_agent(&self, address: &Address, folder_name: &str) -> Self {
        Self {
            own_data: self.agents_folder(address).join(folder_name),
            state: self.room_folder(address).join("agents").join(folder_name),
            window: Arc::default(),
            ..self.clone()
        }
    }

    /// Letter case tells no two names apart.
    pub fn agent_seat(
        &self,
        address: &Address,
        name: &DisplayName,
    ) -> anyhow::Result<Option<AgentSeat>> {
        self.of_agent(address, &folder_name(name)).as_agent_in(address)
    }

    /// The agents that have a seat in this room, by name. One that cannot be read is left out.
    pub fn agent_seats(&self, address: &Address) -> Vec<AgentSeat> {
        let mut seats = Vec::new();
        for folder_name in folders_in(&self.agents_folder(address)) {
            let seat = self.of_agent(address, &folder_name).as_agent_in(address);
            seats.extend(seat.ok().flatten());
        }
        seats.sort_by_cached_key(|seat| seat.name.as_str().to_lowercase());
        seats
    }

    /// Every agent's seat, for finding by its name a room in which the user has none.
    pub fn seats_of_all_agents(&self) -> Vec<Seat> {
        let agents = self.own_data.join("agents");
        let mut seats = Vec::new();
        for room in folders_in(&agents) {
            for agent in folders_in(&agents.join(&room)) {
                let own_data = agents.join(&room).join(agent);
                seats.extend(Self { own_data, ..self.clone() }.seats().0);
            }
        }
        seats
    }

    /// Waits until no other process is taking an agent's seat in this room.
    pub fn lock_joining(&self, address: &Address) -> anyhow::Result<FileLock> {
        lock(&self.agents_folder(address).join("joining.lock"), File::lock)
    }

    pub fn save_agent_seat(
        &self,
        name: &DisplayName,
        seat: Seat,
        invite: Option<Sha256>,
    ) -> anyhow::Result<AgentSeat> {
        let store = self.of_agent(&seat.address, &folder_name(name));
        let agent = SavedAgent { name: name.clone(), invite_sha256: invite.clone() };
        files::save(&store.own_data.join("agent.json"), &agent)?;
        store.save_seat(&seat)?;
        Ok(AgentSeat { name: name.clone(), seat, store, invite })
    }

    fn as_agent_in(&self, address: &Address) -> anyhow::Result<Option<AgentSeat>> {
        let agent = files::load::<SavedAgent>(&self.own_data.join("agent.json"))?;
        Ok(agent.zip(self.seat(address)?).map(|(agent, seat)| AgentSeat {
            name: agent.name,
            seat,
            store: self.clone(),
            invite: agent.invite_sha256,
        }))
    }
}

fn folder_name(name: &DisplayName) -> String {
    file_name(&name.as_str().to_lowercase())
}

fn folders_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let folders = entries.filter(|entry| entry.path().is_dir());
    folders.filter_map(|entry| entry.file_name().into_string().ok()).collect()
}

pub(super) fn lock(
    path: &Path,
    take: fn(&File) -> std::io::Result<()>,
) -> anyhow::Result<FileLock> {
    let locked = || {
        files::make_folder_for(path)?;
        let file = files::private_options().read(true).create(true).open(path)?;
        take(&file).map(|()| FileLock { _file: file })
    };
    locked().with_context(|| format!("cannot write {}", path.display()))
}

pub(super) fn is_locked(path: &Path) -> bool {
    File::open(path).is_ok_and(|file| matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock)))
}
