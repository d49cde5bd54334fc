//! The decisions: the questions that the room votes on.

mod asking;
pub mod ballots;

use super::{Badge, Pane, names_in_room, once_read};
use crate::{
    app::{
        commands::{Command, REPLAY, Scope},
        context::Context,
        intent::{propose, show},
        overlays::options,
    },
    layout::{
        filter::Names,
        geometry::PaneId,
        list::List,
        panes::{Contents, decisions},
    },
    room::Room,
    writes::decisions::start_choosing,
};

pub const SHOW: Command = Command::new("decisions", "Show decisions", |_| show(PaneId::Decisions))
    .keys("6")
    .also("votes polls");

pub static DECISIONS: Scope = Scope {
    title: "Decisions",
    beneath: Some(&REPLAY),
    commands: &[
        Command::writing("accept", "Accept a group completion", ballots::accept)
            .keys("a")
            .hint("accept"),
        CHOOSE,
        Command::new(
            "read-options",
            "Read the options in full, and compare them",
            options::opening,
        )
        .keys("o")
        .hint("read options"),
        Command::writing("abstain", "Abstain, with a reason", ballots::abstain)
            .keys("A")
            .hint("abstain"),
        Command::writing("propose", "Propose an option", asking::propose).keys("p").hint("propose"),
        Command::writing("start-choosing", "Freeze the options and start choosing", |scene| {
            propose(start_choosing(scene.room, scene.decision()?))
        })
        .keys("b")
        .hint("start choosing")
        .also("voting"),
        Command::writing("ask", "Ask a question", asking::ask)
            .keys("s")
            .hint("ask")
            .also("new poll decision"),
        Command::writing("cancel-decision", "Cancel the decision", asking::cancel)
            .keys("x")
            .also("stop poll"),
    ],
};

pub const CHOOSE: Command =
    Command::writing("choose", "Choose: cast or change your ballot", ballots::choose)
        .keys("c")
        .hint("choose")
        .also("vote");

pub struct Decisions;

impl Pane for Decisions {
    fn command(&self) -> &'static Command {
        &SHOW
    }

    fn scope(&self) -> &'static Scope {
        &DECISIONS
    }

    fn contents(&self, cx: &Context, _: &List, width: usize) -> Contents {
        once_read(cx, width, |_, view| decisions::contents(view))
    }

    fn has_tab(&self, room: &Room) -> bool {
        !room.decisions.is_empty()
    }

    fn badge(&self, cx: &Context) -> Option<Badge> {
        let room = cx.room()?;
        let is_owed = room.open_decisions().any(|known| known.awaits_me());
        Badge::count_owing(room.open_decisions().count(), is_owed)
    }

    fn filter_names(&self, cx: &Context) -> Option<Names> {
        Some(names_in_room(cx, "mine open proposing voting resolved expired"))
    }
}
