//! The name that someone is to have in a room.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use super::limit;

/// Checked for sending. Names that a host sends are taken as they come.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct DisplayName(String);

impl DisplayName {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether a reader would take the two for one.
    pub fn is(&self, other: &str) -> bool {
        self.0.to_lowercase() == other.trim().to_lowercase()
    }
}

impl Default for DisplayName {
    fn default() -> Self {
        Self("supervisor".to_owned())
    }
}

impl FromStr for DisplayName {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let name = name.trim();
        match name.chars().count() {
            0 => Err("a name cannot be empty".to_owned()),
            length if length > limit::NAME => {
                Err(format!("a name has at most {} characters", limit::NAME))
            }
            _ if name.contains(char::is_control) => {
                Err("a name is one line, with no control characters".to_owned())
            }
            _ => Ok(Self(name.to_owned())),
        }
    }
}

impl TryFrom<String> for DisplayName {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        name.parse()
    }
}

impl fmt::Display for DisplayName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// A name as the official CLI's sessions and MCP clients' servers may have it: lower-case letters,
/// digits and dashes. One that loses anything but its case gets a hash, so that no two share one.
pub fn handle_of(name: &str) -> String {
    const LONGEST: usize = 24;
    let name = name.to_lowercase();
    let words = name.split(|it: char| !it.is_ascii_alphanumeric() && it != '_');
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    let handle: String =
        words.join("-").trim_start_matches(['_', '-']).chars().take(LONGEST).collect();
    if handle == name {
        return handle;
    }
    format!("{handle}-{}", super::Sha256::of(name).short()).trim_start_matches('-').to_owned()
}
