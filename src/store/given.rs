//! What an agent's seat has been given to read. Every server on the seat shares it, so that nothing
//! is skipped or repeated, whichever of them is asked and however often they restart.

use std::{collections::HashMap, fmt::Display, fs::File, path::PathBuf};

use serde::{Deserialize, Serialize};
use sha2::Digest;

use super::{AgentSeat, FileLock, agent_seats::lock, lines};
use crate::room::{EntryKey, Logged};

/// Stands for one thing that can be told: a message, a review, an option, a version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ItemId(u64);

impl ItemId {
    /// The same in every release for the same `identity`, since it is stored.
    pub fn of(identity: impl Display) -> Self {
        let digest = sha2::Sha256::digest(identity.to_string());
        Self(digest.iter().take(8).fold(0, |id, byte| id << 8 | u64::from(*byte)))
    }

    pub fn of_entry(Logged { key, entry }: &Logged) -> Self {
        match key {
            EntryKey(seq, 0) => Self::of(format_args!("entry {seq} {}", entry.at.as_millisecond())),
            // Its event was dropped, so it has no number.
            _ => {
                let said = entry.said.as_deref().unwrap_or_default();
                Self::of(format_args!("message {} {said}", entry.at.as_microsecond()))
            }
        }
    }

    /// Stands for the same thing, told once more because it was asked for.
    pub fn again(self) -> Self {
        Self(!self.0)
    }
}

/// How much of an item has been given.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Extent {
    Bytes(usize),
    Whole,
}

#[derive(Serialize, Deserialize)]
struct SavedItem {
    item: ItemId,
    #[serde(skip_serializing_if = "Option::is_none")]
    bytes: Option<usize>,
}

pub struct Given {
    path: PathBuf,
    read_to: u64,
    items: HashMap<ItemId, Extent>,
}

impl AgentSeat {
    pub fn given(&self) -> anyhow::Result<Given> {
        let path = self.folder().join("given.jsonl");
        let mut given = Given { path, read_to: 0, items: HashMap::new() };
        given.lock()?;
        Ok(given)
    }
}

impl Given {
    pub fn extent(&self, item: ItemId) -> Extent {
        self.items.get(&item).copied().unwrap_or(Extent::Bytes(0))
    }

    pub fn has(&self, item: ItemId) -> bool {
        self.extent(item) == Extent::Whole
    }

    /// Takes in what other processes have given, and keeps them out while the lock is held.
    pub fn lock(&mut self) -> anyhow::Result<FileLock> {
        let held = lock(&self.path.with_extension("lock"), File::lock)?;
        let (saved, end) = lines::read::<SavedItem>(&self.path, self.read_to)?;
        self.read_to = end;
        for SavedItem { item, bytes } in saved {
            self.items.insert(item, bytes.map_or(Extent::Whole, Extent::Bytes));
        }
        Ok(held)
    }

    pub fn record(&mut self, _held: &FileLock, items: &[(ItemId, Extent)]) -> anyhow::Result<()> {
        let saved = |&(item, extent): &(ItemId, Extent)| match extent {
            Extent::Bytes(bytes) => SavedItem { item, bytes: Some(bytes) },
            Extent::Whole => SavedItem { item, bytes: None },
        };
        if !items.is_empty() {
            self.read_to = lines::append(&self.path, &items.iter().map(saved).collect::<Vec<_>>())?;
            self.items.extend(items.iter().copied());
        }
        Ok(())
    }
}
