//! A key press, as written in a configuration file and in hints.

use std::fmt;
use std::str::FromStr;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::unknown;

/// The first name of each key is the one shown.
const NAMES: [(&str, KeyCode); 20] = [
    ("enter", KeyCode::Enter),
    ("esc", KeyCode::Esc),
    ("tab", KeyCode::Tab),
    ("space", KeyCode::Char(' ')),
    ("backspace", KeyCode::Backspace),
    ("delete", KeyCode::Delete),
    ("insert", KeyCode::Insert),
    ("up", KeyCode::Up),
    ("down", KeyCode::Down),
    ("left", KeyCode::Left),
    ("right", KeyCode::Right),
    ("home", KeyCode::Home),
    ("end", KeyCode::End),
    ("pgup", KeyCode::PageUp),
    ("pgdn", KeyCode::PageDown),
    ("return", KeyCode::Enter),
    ("escape", KeyCode::Esc),
    ("del", KeyCode::Delete),
    ("pageup", KeyCode::PageUp),
    ("pagedown", KeyCode::PageDown),
];

const MODIFIERS: [(&str, KeyModifiers); 4] = [
    ("ctrl", KeyModifiers::CONTROL),
    ("alt", KeyModifiers::ALT),
    ("super", KeyModifiers::SUPER),
    ("shift", KeyModifiers::SHIFT),
];

/// A key with its modifiers. Shift is folded into a character (`G`) and into Tab (`BackTab`).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    pub code: KeyCode,
    pub modifiers: KeyModifiers,
}

impl Key {
    pub fn new(code: KeyCode, modifiers: KeyModifiers) -> Key {
        let shifted = modifiers.contains(KeyModifiers::SHIFT);
        let code = match code {
            KeyCode::Char(c) if shifted => KeyCode::Char(c.to_uppercase().next().unwrap_or(c)),
            KeyCode::Tab if shifted => KeyCode::BackTab,
            KeyCode::Char(_) | KeyCode::BackTab => code,
            _ => return Key { code, modifiers },
        };
        Key { code, modifiers: modifiers - KeyModifiers::SHIFT }
    }
}

impl From<KeyEvent> for Key {
    fn from(event: KeyEvent) -> Key {
        Key::new(event.code, event.modifiers)
    }
}

impl FromStr for Key {
    type Err = String;

    fn from_str(text: &str) -> Result<Key, String> {
        let mut modifiers = KeyModifiers::NONE;
        let mut rest = if text == " " { text } else { text.trim() };
        while let Some((word, after)) =
            rest.split_once(['-', '+']).filter(|(word, _)| !word.is_empty())
        {
            modifiers |= look_up("modifier", word, &MODIFIERS)?;
            rest = after;
        }
        let function = rest
            .strip_prefix(['f', 'F'])
            .and_then(|n| n.parse().ok())
            .filter(|n| (1..=24).contains(n));
        let code = match (rest.parse::<char>(), function) {
            (Ok(c), _) if modifiers.contains(KeyModifiers::SHIFT) && !c.is_alphabetic() => {
                return Err(format!(
                    "`{text}` depends on the keyboard; write the character that it types"
                ));
            }
            // People write Ctrl-C for the key that terminals report as ctrl-c.
            (Ok(c), _) if modifiers.contains(KeyModifiers::CONTROL) => {
                KeyCode::Char(c.to_ascii_lowercase())
            }
            (Ok(c), _) => KeyCode::Char(c),
            (_, Some(n)) => KeyCode::F(n),
            _ => look_up("key", rest, &NAMES)?,
        };
        Ok(Key::new(code, modifiers))
    }
}

fn look_up<T: Copy>(kind: &str, word: &str, table: &[(&str, T)]) -> Result<T, String> {
    let found = table.iter().find(|(name, _)| name.eq_ignore_ascii_case(word));
    found
        .map(|(_, value)| *value)
        .ok_or_else(|| unknown(kind, word, table.iter().map(|(name, _)| *name)))
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (name, _) in MODIFIERS.iter().filter(|(_, modifier)| self.modifiers.contains(*modifier))
        {
            write!(f, "{name}-")?;
        }
        let with_control = self.modifiers.contains(KeyModifiers::CONTROL);
        match (NAMES.iter().find(|(_, code)| *code == self.code), self.code) {
            (Some((name, _)), _) => f.write_str(name),
            (_, KeyCode::BackTab) => f.write_str("shift-tab"),
            (_, KeyCode::Char(c)) if with_control && c.is_uppercase() => {
                write!(f, "shift-{}", c.to_lowercase())
            }
            (_, KeyCode::Char(c)) => write!(f, "{c}"),
            (_, other) => f.write_str(&other.to_string().to_lowercase()),
        }
    }
}
