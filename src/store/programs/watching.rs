//! What this machine knows of its agents, for a window to put into its rooms.

use std::{collections::BTreeMap, fs, path::PathBuf};

use crate::{
    protocol::Address,
    room::LocalSeat,
    store::{AgentSeat, Store, changes::Stamp},
};

/// Notices changes to the agents of every room. A room without agents costs it nothing.
pub struct LocalSeatWatch {
    store: Store,
    /// Each room's folder of seats.
    folders: BTreeMap<PathBuf, Stamp>,
    rooms: BTreeMap<Address, Vec<Watched>>,
}

struct Watched {
    agent: AgentSeat,
    files: [Stamp; 3],
    /// A process that is killed lets go of its locks, and changes no file.
    locks: [bool; 3],
    seat: Option<LocalSeat>,
}

impl Store {
    pub fn local_seats(&self, address: &Address) -> Vec<LocalSeat> {
        self.agent_seats(address).iter().filter_map(AgentSeat::local_seat).collect()
    }
}

impl AgentSeat {
    fn local_seat(&self) -> Option<LocalSeat> {
        Some(LocalSeat {
            id: self.seat.participant.clone()?,
            program: self.program().read(),
            calls: self.calls(),
            listening: self.listening(),
        })
    }
}

impl LocalSeatWatch {
    pub fn new(store: Store) -> Self {
        Self { store, folders: BTreeMap::new(), rooms: BTreeMap::new() }
    }

    /// All the seats of each room in which any has changed.
    pub fn poll(&mut self) -> Vec<(Address, Vec<LocalSeat>)> {
        if self.has_other_agents() {
            self.rooms.clear();
            for seat in self.store.seats_of_all_agents() {
                self.rooms.entry(seat.address).or_insert_with_key(|address| {
                    self.store.agent_seats(address).into_iter().map(Watched::new).collect()
                });
            }
        }
        let mut changed = Vec::new();
        for (address, agents) in &mut self.rooms {
            let mut has_changed = false;
            for agent in agents.iter_mut() {
                has_changed |= agent.refresh();
            }
            if has_changed {
                let seats = agents.iter().filter_map(|agent| agent.seat.clone());
                changed.push((address.clone(), seats.collect()));
            }
        }
        changed
    }

    fn has_other_agents(&mut self) -> bool {
        let mut has_moved = false;
        let entries = fs::read_dir(self.store.own_data.join("agents")).into_iter().flatten();
        for folder in entries.flatten().map(|entry| entry.path()) {
            has_moved |= self.folders.entry(folder.clone()).or_default().has_moved(&folder);
        }
        has_moved
    }
}

impl Watched {
    fn new(agent: AgentSeat) -> Self {
        Self { agent, files: Default::default(), locks: [false; 3], seat: None }
    }

    /// Returns whether there is anything new.
    fn refresh(&mut self) -> bool {
        let program = self.agent.program();
        let locks = [program.has_runner(), program.is_running(), self.agent.is_served()];
        let mut has_moved = std::mem::replace(&mut self.locks, locks) != locks;
        let paths = [program.record_path(), program.output_path(), self.agent.calls_path()];
        for (stamp, path) in self.files.iter_mut().zip(paths) {
            has_moved |= stamp.has_moved(&path);
        }
        if !has_moved {
            return false;
        }
        let before = std::mem::replace(&mut self.seat, self.agent.local_seat());
        before != self.seat
    }
}
