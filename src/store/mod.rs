//! What roomwatch keeps on disk: seats, drafts, what was read, and recordings.

mod agent_calls;
mod agent_seats;
mod changes;
mod drafts;
mod files;
mod git;
mod given;
mod grp_cli;
mod index;
mod lines;
mod marks;
mod memory;
mod organization;
mod paths;
mod programs;
mod progress;
mod recording;
mod seats;
mod versions;

use std::{
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use anyhow::Context;
use etcetera::BaseStrategy;

pub use self::{
    agent_calls::AgentCall,
    agent_seats::{AgentSeat, FileLock},
    changes::{Change, Changes},
    drafts::{Draft, FieldId, OptionNumber, Purpose, Unsent},
    files::read_text,
    git::{Against, Clones, Listings},
    given::{Extent, Given, ItemId},
    grp_cli::{GrpRoom, grp_profile_name, grp_rooms},
    index::{Index, Packer, Piece, PieceTaker},
    memory::{Keep, Memory, Recalled},
    organization::read_organization,
    paths::{in_home, typed_path},
    programs::{
        Cause, Conversation, DutyKey, Hold, LocalSeatWatch, Order, OrderFile, OutputLog,
        ProgramFiles, ProgramRecord,
    },
    progress::{Bookmark, BookmarkView, ByteSet, Progress, ReadingPlace, Seen, TextsId},
    recording::{Coverage, Recorder, read_recording},
};
use crate::protocol::{Address, Sha256};

/// roomwatch's own folders, by the XDG conventions.
#[derive(Clone, Debug)]
pub struct Store {
    pub config: PathBuf,
    pub data: PathBuf,
    /// Where the seats are: `data` for the user, and a folder below it for an agent.
    own_data: PathBuf,
    state: PathBuf,
    /// Locked for as long as this process has drafts of its own.
    window: Arc<OnceLock<tempfile::NamedTempFile>>,
}

impl Store {
    pub fn locate() -> anyhow::Result<Self> {
        let base = etcetera::choose_base_strategy().context("cannot find the home folder")?;
        Ok(Self {
            config: base.config_dir().join("roomwatch"),
            data: base.data_dir().join("roomwatch"),
            own_data: base.data_dir().join("roomwatch"),
            state: base.state_dir().unwrap_or_else(|| base.data_dir()).join("roomwatch"),
            window: Arc::default(),
        })
    }

    /// The folders that a user with this home has on Unix, unless XDG's variables say otherwise.
    pub fn of_home(home: &Path) -> Self {
        let data = home.join(".local/share/roomwatch");
        Self {
            config: home.join(".config/roomwatch"),
            own_data: data.clone(),
            data,
            state: home.join(".local/state/roomwatch"),
            window: Arc::default(),
        }
    }

    /// With all three folders below one.
    pub fn in_folder(root: &Path) -> Self {
        let [config, data, state] = ["config", "data", "state"].map(|name| root.join(name));
        Self { config, own_data: data.clone(), data, state, window: Arc::default() }
    }
}

/// Names from outside never become part of a path.
fn file_name(text: &str) -> String {
    Sha256::of(text).as_str()[..24].to_owned()
}

fn room_file_name(address: &Address) -> String {
    file_name(&address.to_string())
}
