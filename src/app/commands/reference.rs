//! The command table as help on screen, and as the manual's page of keys.

use std::fmt::Write as _;

use super::{Command, Keymap, SCOPES, Scope, palette::PALETTE};
use crate::{
    app::overlays::prompt::SEARCH,
    text::{EDITING_KEYS, Line, Tone},
};

pub fn help(keymap: &Keymap, active: &[&Scope], width: usize) -> Vec<Line> {
    let search = keymap.key_of(&SEARCH);
    let palette = keymap.key_of(&PALETTE);
    let mut lines = vec![Line::of(
        format!(
            "{search} searches this page. {palette} finds any command, and says why if it cannot be run."
        ),
        Tone::Muted,
    )];
    let mut scopes = SCOPES.to_vec();
    scopes.sort_by_key(|scope| active.first() != Some(scope));
    for scope in scopes {
        lines.extend([Line::new(), Line::of(scope.title, Tone::Heading)]);
        lines.extend(scope.commands.iter().map(|command @ Command { name, title, .. }| {
            let keys = Line::of(keymap.keys_of(command), Tone::Key).padded(17);
            let line = keys
                .with(format!(" {title}"), Tone::Plain)
                .padded(width.saturating_sub(18).min(74));
            line.with(format!(" :{name}"), Tone::Faint).hanging(18)
        }));
    }
    lines.extend([Line::new(), Line::of("Editing text", Tone::Heading)]);
    lines.extend(EDITING_KEYS.map(|(keys, does)| {
        Line::of(keys, Tone::Key).padded(17).with(format!(" {does}"), Tone::Plain).hanging(18)
    }));
    lines
}

/// The text of `docs/reference/keys.md`.
pub fn key_reference() -> String {
    let mut page = String::from(include_str!("keys_intro.md"));
    let Ok(keymap) = Keymap::new(&[]) else { return page };
    for scope in SCOPES {
        write!(page, "\n## {}\n\n| Keys | Command | Does |\n|---|---|---|\n", scope.title).ok();
        for command @ Command { name, title, .. } in scope.commands {
            let keys: Vec<_> =
                keymap.keys_of(command).split_whitespace().map(|key| format!("`{key}`")).collect();
            writeln!(page, "| {} | `{name}` | {title} |", keys.join(" ")).ok();
        }
    }
    page.push_str("\n## Editing text\n\nThese keys work in every text field, as they do in a shell. They cannot be changed.\n\n| Keys | Does |\n|---|---|\n");
    for (keys, does) in EDITING_KEYS {
        writeln!(page, "| `{}` | {does} |", keys.replace(' ', "` `")).ok();
    }
    page
}
