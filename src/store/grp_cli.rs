//! The rooms that the official GRP CLI remembers. Its file is read, never written.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use serde::Deserialize;

use super::files;
use crate::protocol::*;

const BUILT_IN_PROVIDERS: [(&str, &str); 2] = [("local", LOCAL_HOST), ("grp", "https://grp.app")];

#[derive(Clone, Debug)]
pub struct GrpRoom {
    pub address: Address,
    /// The CLI's named session that holds the seat, if not its default one.
    pub persona: Option<String>,
    /// Probably an agent's.
    pub token: Option<Secret>,
    pub participant: Option<ParticipantId>,
    /// What a join gave it.
    pub role: Option<Role>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct File {
    default_provider: Option<String>,
    providers: BTreeMap<String, Provider>,
    sessions: BTreeMap<String, Session>,
    profile: Profile,
    #[serde(flatten)]
    own: Session,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Profile {
    display_name: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Provider {
    base_url: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Session {
    current_room: Option<Remembered>,
    rooms: BTreeMap<String, Remembered>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Remembered {
    slug: String,
    provider: Option<String>,
    base_url: Option<String>,
    token: Option<Secret>,
    participant_id: Option<ParticipantId>,
    role: Option<Role>,
}

fn path() -> Option<PathBuf> {
    let set = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let config_home =
        || set("XDG_CONFIG_HOME").or_else(|| Some(etcetera::home_dir().ok()?.join(".config")));
    set("GRP_CONFIG").or_else(|| Some(config_home()?.join("grp").join("config.json")))
}

/// The name that the CLI joins under, outside any persona.
pub fn grp_profile_name() -> Option<DisplayName> {
    files::read_json::<File>(&path()?).ok()??.profile.display_name?.parse().ok()
}

/// One for each room of each persona.
pub fn grp_rooms() -> anyhow::Result<Vec<GrpRoom>> {
    Ok(path().map(|path| rooms_in(&path)).transpose()?.flatten().unwrap_or_default())
}

/// `None` if there is no such file.
pub(super) fn rooms_in(path: &Path) -> anyhow::Result<Option<Vec<GrpRoom>>> {
    let Some(file) = files::read_json::<File>(path)? else { return Ok(None) };
    let base_url = |room: &Remembered| {
        let name = room.provider.as_ref().or(file.default_provider.as_ref());
        let configured = || Some(file.providers.get(name?)?.base_url.clone());
        let built_in =
            || BUILT_IN_PROVIDERS.iter().find(|(known, _)| name.is_some_and(|name| name == known));
        room.base_url.clone().or_else(configured).or_else(|| Some(built_in()?.1.to_owned()))
    };
    let named = file.sessions.iter().map(|(name, session)| (Some(name), session));
    let mut found = BTreeMap::new();
    for (persona, session) in [(None, &file.own)].into_iter().chain(named) {
        for room in session.rooms.values().chain(&session.current_room) {
            let origin = base_url(room).and_then(|url| Origin::parse(&url).ok());
            let Some(origin) = origin.filter(|_| is_slug(&room.slug)) else { continue };
            let address = Address { origin, slug: room.slug.clone() };
            let blank = GrpRoom {
                address: address.clone(),
                persona: persona.cloned(),
                token: None,
                participant: None,
                role: None,
            };
            let known = found.entry((address, persona)).or_insert(blank);
            known.token = room.token.clone().or(known.token.take());
            known.participant = room.participant_id.clone().or(known.participant.take());
            known.role = room.role.clone().or(known.role.take());
        }
    }
    Ok(Some(found.into_values().collect()))
}
