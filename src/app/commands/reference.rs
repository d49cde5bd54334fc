//! The command table as help on screen, and as the manual's page of keys.

use std::fmt::Write as _;

use super::{COMMANDS, Command, Keymap, Name, Scope};
use crate::text::{EDITING_KEYS, Line, Tone};

fn sections() -> impl Iterator<Item = &'static [Command]> {
    COMMANDS.chunk_by(|a, b| a.scope == b.scope)
}

pub fn help(keymap: &Keymap, active: &[Scope], width: usize) -> Vec<Line> {
    let (search, palette) = (keymap.key_of(Name::Search), keymap.key_of(Name::Palette));
    let mut lines = vec![Line::of(
        format!(
            "{search} searches this page. {palette} runs any command by name, and says why if it cannot."
        ),
        Tone::Muted,
    )];
    let mut sections: Vec<_> = sections().collect();
    sections.sort_by_key(|commands| active.first() != Some(&commands[0].scope));
    for commands in sections {
        lines.extend([Line::new(), Line::of(commands[0].scope.title(), Tone::Heading)]);
        lines.extend(commands.iter().map(|Command { id, name, title, .. }| {
            let keys = Line::of(keymap.keys_of(*id), Tone::Key).padded(17);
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
    let mut page = String::from(
        "# Keys\n\nThis page is generated from the command table. `:` runs any command by name, and\n\
         [`config.toml`](configuration.md) binds any of them to other keys.\n",
    );
    let Ok(keymap) = Keymap::new(&[]) else { return page };
    for commands in sections() {
        write!(
            page,
            "\n## {}\n\n| Keys | Command | Does |\n|---|---|---|\n",
            commands[0].scope.title()
        )
        .ok();
        for Command { id, name, title, .. } in commands {
            let keys: Vec<_> =
                keymap.keys_of(*id).split_whitespace().map(|key| format!("`{key}`")).collect();
            writeln!(page, "| {} | `{name}` | {title} |", keys.join(" ")).ok();
        }
    }
    page.push_str("\n## Editing text\n\nThese are a shell's, and are not commands.\n\n| Keys | Does |\n|---|---|\n");
    for (keys, does) in EDITING_KEYS {
        writeln!(page, "| `{}` | {does} |", keys.replace(' ', "` `")).ok();
    }
    page
}
