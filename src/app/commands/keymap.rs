//! Which keys run which commands, after the user's own bindings.

use std::collections::HashMap;

use super::{Command, SCOPES, Scope, all};
use crate::config::{self, Key, Mistake, Rebinding};

pub struct Keymap {
    /// By the name of their command.
    keys: HashMap<&'static str, Vec<Key>>,
}

impl Keymap {
    pub fn new(rebindings: &[Rebinding]) -> Result<Self, Mistake> {
        let defaults = |command: &Command| {
            (
                command.name,
                command.keys.split_whitespace().filter_map(|it| it.parse().ok()).collect(),
            )
        };
        let mut keymap = Self { keys: all().map(defaults).collect() };
        let mut rebound = Vec::new();
        for Rebinding { command: given, keys, place } in rebindings {
            let name = given.to_lowercase().replace('_', "-");
            let unknown =
                || place.mistake(config::unknown("command", given, all().map(|it| it.name)));
            let command = all().find(|command| command.name == name).ok_or_else(unknown)?;
            keymap.keys.insert(command.name, keys.clone());
            rebound.push((command, place));
        }
        for (command, place) in rebound {
            if let Some(clash) = keymap.clash(command) {
                return Err(place.mistake(format!("{clash}; give one of them another key")));
            }
        }
        Ok(keymap)
    }

    fn keys(&self, command: &Command) -> &[Key] {
        self.keys.get(command.name).map_or(&[], Vec::as_slice)
    }

    /// Says which other command one of this command's keys would run as well.
    fn clash(&self, command: &Command) -> Option<String> {
        let own = *SCOPES.iter().find(|scope| scope.has(command))?;
        let reaches = |from: &'static Scope, to| from.with_those_beneath().any(|it| it == to);
        let near = SCOPES.iter().filter(|other| reaches(own, **other) || reaches(other, own));
        near.flat_map(|scope| scope.commands).filter(|other| *other != command).find_map(|other| {
            let key = self.keys(command).iter().find(|key| self.keys(other).contains(key))?;
            Some(format!(
                "`{key}` would run both `{}` and `{}` ({})",
                command.name, other.name, own.title
            ))
        })
    }

    pub fn command(&self, key: Key, scopes: &[&'static Scope]) -> Option<&'static Command> {
        let mut commands = scopes.iter().flat_map(|scope| scope.commands);
        commands.find(|command| self.keys(command).contains(&key))
    }

    pub fn first_key(&self, command: &Command) -> Option<Key> {
        self.keys(command).first().copied()
    }

    /// How to run a command, for use in a sentence: its key, or else its name in the palette.
    pub fn key_of(&self, command: &Command) -> String {
        self.first_key(command).map_or_else(|| format!(":{}", command.name), |key| key.to_string())
    }

    pub fn keys_of(&self, command: &Command) -> String {
        self.keys(command).iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::FileLine;

    fn rebind(bindings: &[(&str, &str)]) -> Result<Keymap, String> {
        let place = FileLine { file: std::path::Path::new("config.toml").into(), line: Some(3) };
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
        assert_eq!(keymap.keys.len(), all().count(), "a name is used twice");
        for command in all() {
            let count = command.keys.split_whitespace().count();
            assert_eq!(keymap.keys(command).len(), count, "{}", command.name);
            assert_eq!(keymap.clash(command), None);
        }
    }

    #[test]
    fn two_commands_may_swap_keys_but_not_share_one() {
        let swapped = rebind(&[("approve", "r"), ("Request_Changes", "a")]).unwrap();
        assert_eq!(
            swapped.command("r".parse().unwrap(), &[&crate::app::desk::DESK]).unwrap().name,
            "approve"
        );
        let clash = rebind(&[("approve", "q")]).err().unwrap();
        assert!(
            clash.starts_with("config.toml, line 3: `q` would run both `approve` and `quit`"),
            "{clash}"
        );
        assert!(rebind(&[("aprove", "A")]).err().unwrap().ends_with("did you mean `approve`?"));
    }
}
