//! The folder that `grp org create` makes. It is read, never written.

use std::{collections::BTreeMap, path::Path};

use anyhow::{Context, bail};
use serde::Deserialize;

use super::{GrpRoom, files, grp_cli};

const SCHEMA_VERSION: u32 = 1;

pub struct Organization {
    pub name: String,
    pub rooms: Vec<OrganizationRoom>,
}

pub struct OrganizationRoom {
    /// What the manifest calls it.
    pub id: String,
    /// Its creator's seat, or why there is none to invite with.
    pub creator: Result<GrpRoom, &'static str>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Version {
    schema_version: u32,
}

#[derive(Deserialize)]
struct State {
    organization: String,
    rooms: BTreeMap<String, RoomState>,
}

#[derive(Deserialize)]
struct RoomState {
    slug: Option<String>,
    members: BTreeMap<String, serde::de::IgnoredAny>,
}

pub fn read_organization(root: &Path) -> anyhow::Result<Organization> {
    let path = root.join(".grp").join("organization.json");
    let missing = |path: &Path| {
        format!("there is no {}: give the folder that `grp org create` made", path.display())
    };
    let Version { schema_version } = files::read_json(&path)?.with_context(|| missing(&path))?;
    if schema_version != SCHEMA_VERSION {
        bail!(
            "{} has schema version {schema_version}, and roomwatch reads version {SCHEMA_VERSION}",
            path.display()
        );
    }
    let state: State = files::read_json(&path)?.with_context(|| missing(&path))?;
    let config = root.join(".grp").join("config").join("grp").join("config.json");
    let seats = grp_cli::rooms_in(&config)?.with_context(|| missing(&config))?;
    let rooms = state.rooms.into_iter();
    let rooms = rooms.map(|(id, room)| OrganizationRoom { id, creator: creator(&room, &seats) });
    Ok(Organization { name: state.organization, rooms: rooms.collect() })
}

/// Neither file names a room's creator. The CLI notes a role with each seat that it joined for,
/// and none with the one that creating the room gave it.
fn creator(room: &RoomState, seats: &[GrpRoom]) -> Result<GrpRoom, &'static str> {
    let slug =
        room.slug.as_ref().ok_or("it has not been created yet: run `grp org create` again")?;
    let is_creator = |seat: &&GrpRoom| {
        seat.address.slug == *slug
            && seat.token.is_some()
            && seat.role.is_none()
            && seat.persona.as_ref().is_some_and(|persona| room.members.contains_key(persona))
    };
    match seats.iter().filter(is_creator).collect::<Vec<_>>()[..] {
        [seat] => Ok(seat.clone()),
        [] => Err("the folder holds no token of its creator"),
        _ => Err("the folder does not tell which of its members created it"),
    }
}
