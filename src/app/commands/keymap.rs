//! Which keys run which commands, after the user's own bindings.

use super::{COMMANDS, Command, Name, Scope};
use crate::config::{self, Key, Mistake, Rebinding};

pub struct Keymap {
    /// In the order of the table.
    keys: Vec<Vec<Key>>,
}

impl Keymap {
    pub fn new(rebindings: &[Rebinding]) -> Result<Self, Mistake> {
        let defaults =
            |command: &Command| command.keys.iter().filter_map(|key| key.parse().ok()).collect();
        let mut keymap = Self { keys: COMMANDS.iter().map(defaults).collect() };
        let mut rebound = Vec::new();
        for Rebinding { command, keys, place } in rebindings {
            let unknown = || {
                place.mistake(config::unknown(
                    "command",
                    command,
                    COMMANDS.iter().map(|it| it.name),
                ))
            };
            let at = index_of(&command.to_lowercase().replace('_', "-")).ok_or_else(unknown)?;
            keymap.keys[at].clone_from(keys);
            rebound.push((at, place));
        }
        for (at, place) in rebound {
            if let Some((key, other)) = keymap.clash(at) {
                let Command { name, scope, .. } = &COMMANDS[at];
                let (other, scope) = (other.name, scope.title());
                return Err(place.mistake(format!("`{key}` would run both `{name}` and `{other}` ({scope}); give one of them another key")));
            }
        }
        Ok(keymap)
    }

    fn bindings(&self) -> impl Iterator<Item = (&'static Command, &Vec<Key>)> {
        COMMANDS.iter().zip(&self.keys)
    }

    /// Another command that one of this command's keys would run as well.
    fn clash(&self, at: usize) -> Option<(Key, &'static Command)> {
        let command = &COMMANDS[at];
        let mut rivals = self
            .bindings()
            .filter(|(other, _)| other.name != command.name && other.scope.overlaps(command.scope));
        rivals.find_map(|(other, keys)| {
            Some((*self.keys[at].iter().find(|key| keys.contains(key))?, other))
        })
    }

    pub fn command(&self, key: Key, scopes: &[Scope]) -> Option<&'static Command> {
        let found = self
            .bindings()
            .find(|(command, keys)| scopes.contains(&command.scope) && keys.contains(&key));
        found.map(|(command, _)| command)
    }

    pub fn first_key(&self, name: Name) -> Option<Key> {
        self.keys[name as usize].first().copied()
    }

    /// How to run a command, for use in a sentence: its key, or else its name in the palette.
    pub fn key_of(&self, name: Name) -> String {
        self.first_key(name)
            .map_or_else(|| format!(":{}", name.command().name), |key| key.to_string())
    }

    pub fn keys_of(&self, name: Name) -> String {
        let keys = self.keys[name as usize].iter();
        keys.map(ToString::to_string).collect::<Vec<_>>().join(" ")
    }
}

fn index_of(name: &str) -> Option<usize> {
    COMMANDS.iter().position(|command| command.name == name)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Place;

    fn rebind(bindings: &[(&str, &str)]) -> Result<Keymap, String> {
        let place = Place { file: std::path::Path::new("config.toml").into(), line: Some(3) };
        let rebinding = |(command, key): &(&str, &str)| Rebinding {
            command: (*command).to_owned(),
            keys: vec![key.parse().unwrap()],
            place: place.clone(),
        };
        Keymap::new(&bindings.iter().map(rebinding).collect::<Vec<_>>())
            .map_err(|mistake| mistake.to_string())
    }

    #[test]
    fn every_default_key_parses_and_none_clashes() {
        let keymap = Keymap::new(&[]).unwrap();
        for (at, command) in COMMANDS.iter().enumerate() {
            assert_eq!(keymap.keys[at].len(), command.keys.len(), "{}", command.name);
            assert_eq!(index_of(command.name), Some(at), "{} is named twice", command.name);
            assert_eq!(keymap.clash(at).map(|(_, other)| other.name), None, "{}", command.name);
        }
    }

    #[test]
    fn two_commands_may_swap_keys_but_not_share_one() {
        let swapped = rebind(&[("approve", "r"), ("Request_Changes", "a")]).unwrap();
        assert_eq!(swapped.command("r".parse().unwrap(), &[Scope::Desk]).unwrap().name, "approve");
        let clash = rebind(&[("approve", "q")]).err().unwrap();
        assert!(
            clash.starts_with("config.toml, line 3: `q` would run both `approve` and `quit`"),
            "{clash}"
        );
        assert!(rebind(&[("aprove", "A")]).err().unwrap().ends_with("did you mean `approve`?"));
    }
}
