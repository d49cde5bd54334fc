//! Commands. Each is defined once, beside what it acts on, and listed in one [`Scope`]. The keys,
//! the hints, the palette, the help and the page of keys all come from those lists.

mod anywhere;
pub(super) mod copying;
mod keymap;
pub(super) mod palette;
pub(super) mod programs;
pub(super) mod reader;
mod reference;
mod room;
pub(super) mod speech;
pub(super) mod typing;

pub(super) use self::{
    anywhere::{ALWAYS, ANYWHERE, BACK, HELP, MOVING, OPEN, QUIT},
    reference::help,
    room::{CLOSE_ROOM, CREATE_ROOM, INVITE, SPEAKING_TURNS},
    speech::SAY,
    typing::TYPING,
};
pub use self::{keymap::Keymap, reference::key_reference};
pub(super) use super::replay::REPLAY;
use super::{
    desk,
    intent::Planned,
    overlays::{options, question},
    panes::{actions, artifacts, decisions, inbox, stalls, timeline},
    scene::{RoomScene, Scene},
};
use crate::room::Subject;

/// In the order of the help.
static SCOPES: &[&Scope] = &[
    &ANYWHERE,
    &MOVING,
    &desk::DESK,
    &reader::READER,
    &options::OPTIONS,
    &actions::ACTIONS,
    &artifacts::ARTIFACTS,
    &decisions::DECISIONS,
    &stalls::STALLS,
    &programs::AGENTS,
    &timeline::TIMELINE,
    &inbox::INBOX,
    &REPLAY,
    &TYPING,
    &question::QUESTION,
    &ALWAYS,
];

pub fn all() -> impl Iterator<Item = &'static Command> {
    SCOPES.iter().flat_map(|scope| scope.commands)
}

/// The commands whose keys work in one place.
pub struct Scope {
    pub(super) title: &'static str,
    /// The scope whose keys work there too.
    pub(super) beneath: Option<&'static Scope>,
    pub(super) commands: &'static [Command],
}

impl PartialEq for Scope {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Scope {
    pub(super) fn with_those_beneath(&'static self) -> impl Iterator<Item = &'static Self> {
        std::iter::successors(Some(self), |scope| scope.beneath)
    }

    pub(super) fn has(&self, command: &Command) -> bool {
        self.commands.contains(command)
    }
}

#[derive(Clone, Copy)]
pub struct Command {
    /// Its name in `config.toml` and in the palette.
    pub name: &'static str,
    pub title: &'static str,
    /// Its default keys, with spaces between.
    keys: &'static str,
    /// Other words that someone might look for it by.
    also: &'static str,
    hint: Hint,
    planner: Planner,
}

#[derive(Clone, Copy)]
enum Hint {
    None,
    Fixed(&'static str),
    Live(fn(Scene) -> Option<&'static str>),
}

#[derive(Clone, Copy)]
enum Planner {
    Local(fn(Scene) -> Planned),
    Writing(fn(&RoomScene) -> Planned),
    /// It finds its room, and asks whether that may be written to, by itself.
    WritingAnywhere(fn(Scene) -> Planned),
}

impl PartialEq for Command {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Command {
    pub(super) const fn new(
        name: &'static str,
        title: &'static str,
        plan: fn(Scene) -> Planned,
    ) -> Self {
        Self { name, title, keys: "", also: "", hint: Hint::None, planner: Planner::Local(plan) }
    }

    /// One that leads to a write in the room on screen, and is refused where none may be made.
    pub(super) const fn writing(
        name: &'static str,
        title: &'static str,
        plan: fn(&RoomScene) -> Planned,
    ) -> Self {
        Self { name, title, keys: "", also: "", hint: Hint::None, planner: Planner::Writing(plan) }
    }

    pub(super) const fn writing_anywhere(
        name: &'static str,
        title: &'static str,
        plan: fn(Scene) -> Planned,
    ) -> Self {
        Self { planner: Planner::WritingAnywhere(plan), ..Self::new(name, title, plan) }
    }

    pub(super) const fn keys(self, keys: &'static str) -> Self {
        Self { keys, ..self }
    }

    pub(super) const fn also(self, also: &'static str) -> Self {
        Self { also, ..self }
    }

    /// Its words in the bar of hints, where it shows whenever it is possible.
    pub(super) const fn hint(self, words: &'static str) -> Self {
        Self { hint: Hint::Fixed(words), ..self }
    }

    /// For words that depend on the moment; `None` leaves the hint out.
    pub(super) const fn live_hint(self, words: fn(Scene) -> Option<&'static str>) -> Self {
        Self { hint: Hint::Live(words), ..self }
    }

    pub fn may_write(&self) -> bool {
        !matches!(self.planner, Planner::Local(_))
    }

    /// What it would do now, or why it cannot.
    pub(super) fn plan(&self, scene: Scene) -> Planned {
        self.plan_on(scene, || scene.subject())
    }

    pub(super) fn plan_on(
        &self,
        scene: Scene,
        subject: impl FnOnce() -> Option<Subject>,
    ) -> Planned {
        match self.planner {
            Planner::Local(plan) | Planner::WritingAnywhere(plan) => plan(scene),
            Planner::Writing(plan) => {
                scene.cx.may_write(Some(scene.cx.require_open()?.index))?;
                plan(&scene.about(subject())?)
            }
        }
    }
}

/// The key and words of everything that is possible now and worth a hint.
pub(super) fn hints(scene: Scene) -> Vec<(String, &'static str)> {
    let subject = scene.subject();
    let hint = |command: &Command| {
        let words = match command.hint {
            Hint::None => return None,
            Hint::Fixed(words) => words,
            Hint::Live(words) => words(scene)?,
        };
        command.plan_on(scene, || subject.clone()).ok()?;
        Some((scene.cx.settings.keymap.first_key(command)?.to_string(), words))
    };
    let mut commands: Vec<_> = scene.scopes().into_iter().flat_map(|it| it.commands).collect();
    commands.sort_by_key(|command| **command != OPEN);
    commands.into_iter().filter_map(hint).collect()
}
