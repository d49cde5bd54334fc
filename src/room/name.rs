//! The name that the user gives a room, in place of its slug.

use std::{fmt, str::FromStr, sync::Arc};

use serde::{Deserialize, Serialize};

use super::Room;
use crate::text;

const LONGEST: usize = 80;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct RoomName(Arc<str>);

impl RoomName {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Letter case tells no two names apart.
    pub fn is(&self, other: &str) -> bool {
        self.0.to_lowercase() == other.to_lowercase()
    }
}

impl FromStr for RoomName {
    type Err = String;

    /// A name is typed where a URL or an option may be, so it cannot look like either.
    fn from_str(name: &str) -> Result<Self, String> {
        let name = name.trim();
        let fault = match name.chars().count() {
            0 => "be empty".to_owned(),
            length if length > LONGEST => format!("have more than {LONGEST} characters"),
            _ if name.starts_with('-') => "start with a dash".to_owned(),
            _ if name.contains(['/', '?', '#']) => "hold /, ? or #, as a URL does".to_owned(),
            _ if name.contains(char::is_control) || text::count_hidden(name) > 0 => {
                "hold control or invisible characters".to_owned()
            }
            _ => return Ok(Self(name.into())),
        };
        Err(format!("a room's name cannot {fault}"))
    }
}

impl TryFrom<String> for RoomName {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        name.parse()
    }
}

impl fmt::Display for RoomName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl Room {
    /// What to call the room: the user's name for it, or else its slug.
    pub fn name(&self) -> &str {
        self.name.as_ref().map_or(&self.address.slug, RoomName::as_str)
    }
}
