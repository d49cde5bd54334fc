//! The names that were invited from this machine as agents. A host's invite does not say whether it
//! is for a person, and `run` must never take a person's seat.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{
    protocol::{Address, DisplayName},
    store::{Store, files},
};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Invited {
    agents: Vec<DisplayName>,
}

impl Store {
    fn invited_path(&self, address: &Address) -> PathBuf {
        self.room_folder(address).join("invited.json")
    }

    pub fn invited_agents(&self, address: &Address) -> anyhow::Result<Vec<DisplayName>> {
        Ok(files::load::<Invited>(&self.invited_path(address))?.unwrap_or_default().agents)
    }

    pub fn note_invited_agents(
        &self,
        address: &Address,
        names: &[DisplayName],
    ) -> anyhow::Result<()> {
        files::change(&self.invited_path(address), |invited: &mut Invited| {
            invited.agents.retain(|known| !names.contains(known));
            invited.agents.extend_from_slice(names);
        })
    }
}
