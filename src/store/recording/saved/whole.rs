//! A note that a recording lacks nothing of its room's past, which spares a search the decoding of it.

use std::{
    fs,
    io::{self, Write},
    path::Path,
};

use serde::{Deserialize, Serialize};

use super::files::RECORDING;
use crate::store::files::{self, private_options};

const WHOLE: &str = "whole";

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Whole {
    /// A recording that is shorter than this has been cut since.
    pub length: u64,
    /// The room has at least this many versions with a text.
    pub versions: usize,
}

impl Whole {
    pub fn read(folder: &Path) -> Option<Self> {
        let whole: Self = files::read_json(&folder.join(WHOLE)).ok()??;
        (fs::metadata(folder.join(RECORDING)).ok()?.len() >= whole.length).then_some(whole)
    }

    /// It is not written again for every message.
    pub fn note(mut self, folder: &Path) -> io::Result<()> {
        if let Some(noted) = Self::read(folder) {
            if self.versions <= noted.versions && self.length <= noted.length + noted.length / 16 {
                return Ok(());
            }
            // A room that was opened from its brief has left some on the shelf.
            self.versions = self.versions.max(noted.versions);
        }
        let mut file = private_options().create(true).truncate(true).open(folder.join(WHOLE))?;
        file.write_all(&serde_json::to_vec(&self)?)
    }

    pub fn withdraw(folder: &Path) -> anyhow::Result<()> {
        files::remove(&folder.join(WHOLE))
    }
}
