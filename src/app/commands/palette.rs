//! The palette: any command by name, with the reason where it cannot be run now.

use super::{Command, SCOPES, TYPING, reader};
use crate::{
    app::{
        intent::{Intent, Planned},
        overlays::{Choice, Picker, question::QUESTION},
        scene::Scene,
    },
    text::{Line, Tone},
};

pub const PALETTE: Command =
    Command::new("palette", "Run a command by name", |_| Ok(Intent::plan(palette)))
        .keys(":")
        .hint("commands");

fn palette(scene: Scene) -> Planned {
    let active = scene.scopes();
    let mut scopes: Vec<_> =
        SCOPES.iter().filter(|it| ![&TYPING, &QUESTION].contains(it)).collect();
    scopes.sort_by_key(|scope| active.iter().position(|it| it == *scope).unwrap_or(usize::MAX));
    let choice = |command: &'static Command| {
        let keys = Line::of(scene.cx.settings.keymap.keys_of(command), Tone::Key);
        Choice {
            name: command.name.to_owned(),
            also: command.also,
            unavailable: command.plan(scene).err().map(|denied| scene.cx.explain(denied)),
            ..Choice::new(command.title, keys, Intent::Run(command))
        }
    };
    let choices = scopes.into_iter().flat_map(|scope| scope.commands).map(choice).collect();
    let picker = Picker::new("Commands", choices);
    let has_text = reader::reader(scene).is_ok();
    Ok(Intent::open(if has_text { picker.or_typed(reader::line_typed) } else { picker }))
}
