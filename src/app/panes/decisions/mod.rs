//! The decisions: the questions that the room votes on.

mod asking;
pub mod ballots;
pub mod rows;

use super::{Badge, Pane, names_in_room, once_read};
use crate::{
    app::{
        commands::{Command, REPLAY, Scope},
        context::Context,
        intent::{propose, show},
        overlays::options,
        rooms::OpenRoom,
    },
    layout::{contents::Contents, filter::Names, geometry::PaneId, list::List},
    writes::decisions::start_choosing,
};

pub const SHOW: Command = Command::new("decisions", "Show decisions", |_| show(PaneId::Decisions))
    .keys("6")
    .also("votes polls");

pub static DECISIONS: Scope = Scope {
    title: "Decisions",
    beneath: Some(&REPLAY),
    commands: &[
        Command::writing("accept", "Agree that an action is done", ballots::accept)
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
        Command::writing("start-choosing", "Take no more options, and start the vote", |scene| {
            propose(start_choosing(scene.room, scene.decision()?))
        })
        .keys("b")
        .hint("start the vote")
        .also("voting"),
        Command::writing("ask", "Put a question to the vote", asking::ask)
            .keys("s")
            .hint("ask")
            .also("new poll decision"),
        Command::writing("cancel-decision", "Cancel the decision", asking::cancel)
            .keys("x")
            .also("stop poll"),
    ],
};

pub const CHOOSE: Command =
    Command::writing("choose", "Vote, or change your vote", ballots::choose)
        .keys("c")
        .hint("vote")
        .also("cast ballot");

pub struct Decisions;

impl Pane for Decisions {
    fn name(&self) -> &'static str {
        "Decisions"
    }

    fn command(&self) -> &'static Command {
        &SHOW
    }

    fn scope(&self) -> &'static Scope {
        &DECISIONS
    }

    fn contents(&self, cx: &Context, _: &List, width: usize) -> Contents {
        once_read(cx, width, |_, view| rows::contents(view))
    }

    fn has_tab(&self, open: &OpenRoom) -> bool {
        !open.room.decisions.is_empty()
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
