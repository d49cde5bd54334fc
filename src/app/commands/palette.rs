//! The palette: any command by what it is for, with the reason where it cannot be run now, and
//! any room by its name.

use super::{Command, QUIT, SCOPES, TYPING, reader};
use crate::{
    app::{
        intent::{Destination, Intent, Planned},
        overlays::{Choice, Picker, Question, question::QUESTION},
        rooms::OpenRoom,
        scene::Scene,
    },
    layout::lines::muted,
    text::{Line, Tone},
};

pub const PALETTE: Command = Command::new("palette", "Find a command, or a room", |_| {
    Ok(Intent::plan(|scene| palette(scene, false)))
})
.keys(":")
.hint("commands");

/// For a colon that may be part of a sentence, such as "todo:quit".
pub fn opening_in_a_word() -> Intent {
    Intent::plan(|scene| palette(scene, true))
}

fn palette(scene: Scene, is_in_a_word: bool) -> Planned {
    let active = scene.scopes();
    let mut scopes: Vec<_> =
        SCOPES.iter().filter(|it| ![&TYPING, &QUESTION].contains(it)).collect();
    scopes.sort_by_key(|scope| active.iter().position(|it| it == *scope).unwrap_or(usize::MAX));
    let choice = |command: &'static Command| {
        let keys = Line::of(scene.cx.settings.keymap.keys_of(command), Tone::Key);
        let mut intent = Intent::Run(command);
        if is_in_a_word && *command == QUIT {
            let why = Line::of("The palette was opened in the middle of a word.", Tone::Warn);
            intent = Intent::open(Question::before("Quit", vec![why], intent));
        }
        Choice {
            name: command.name.to_owned(),
            also: command.also,
            unavailable: command.plan(scene).err().map(|denied| scene.cx.explain(denied)),
            ..Choice::new(command.title, keys, intent)
        }
    };
    let commands = scopes.into_iter().flat_map(|scope| scope.commands).map(choice);
    let picker = Picker::new(
        "Commands and rooms",
        commands.chain(scene.cx.rooms.saved().map(room)).collect(),
    );
    let has_text = reader::reader(scene).is_ok();
    Ok(Intent::open(if has_text { picker.or_typed(reader::line_typed) } else { picker }))
}

fn room(open: &OpenRoom) -> Choice {
    let name = open.room.name();
    let about = muted(open.room.about.as_deref().unwrap_or_default()).truncated(32);
    let opening = Intent::Go(Destination::Room(open.index));
    Choice { name: name.to_owned(), ..Choice::new(format!("Open the room {name}"), about, opening) }
}
