//! The actions: the room's work, who holds each piece, and the commands that move one on.

pub mod delegating;
pub mod rows;
mod starting;
mod steps;

use super::{Badge, Pane, artifacts::publishing, decisions::ballots, names_in_room, once_read};
use crate::{
    app::{
        commands::{Command, REPLAY, Scope},
        context::Context,
        intent::{Planned, propose, show},
        rooms::OpenRoom,
        scene::RoomScene,
    },
    layout::{contents::Contents, filter::Names, geometry::PaneId, list::List},
    protocol::Action,
    room::Room,
    text::Tone,
    writes::{Built, actions},
};

pub const SHOW: Command =
    Command::new("actions", "Show actions: the room's work", |_| show(PaneId::Actions))
        .keys("2")
        .also("tasks work");

pub static ACTIONS: Scope = Scope {
    title: "Actions",
    beneath: Some(&REPLAY),
    commands: &[
        CLAIM,
        COMPLETE,
        Command::writing("accept-result", "Agree that the action is done", ballots::accept)
            .keys("a")
            .hint("accept"),
        WRITE_ARTIFACT,
        REQUEST_REVIEW,
        Command::writing(
            "hand-off",
            "Hand the action to someone, or to the group",
            steps::hand_off,
        )
        .keys("h")
        .hint("hand off")
        .also("assign give pass task"),
        TAKE_OVER,
        OVERRIDE,
        Command::writing("renew", "Renew your lease on the action", |scene| {
            on_selected(scene, actions::renew)
        })
        .keys("e")
        .hint("renew")
        .also("extend"),
        Command::writing(
            "resume",
            "Take back your word that it is done, and work on",
            steps::resume,
        )
        .keys("u")
        .hint("resume"),
        Command::writing("amend", "Amend a finished action", starting::amend)
            .keys("A")
            .hint("amend")
            .also("reopen redo"),
        DELEGATE,
        START,
        CANCEL,
        Command::writing("fail", "Report that the action failed", steps::fail)
            .keys("F")
            .also("give up"),
    ],
};

pub const CLAIM: Command =
    Command::writing("claim", "Claim the action", |scene| on_selected(scene, actions::claim))
        .keys("c")
        .hint("claim")
        .also("take task");

pub const COMPLETE: Command =
    Command::writing("complete", "Complete the action, or report your part", steps::complete)
        .keys("d")
        .hint("complete")
        .also("done finish task");

pub const WRITE_ARTIFACT: Command = Command::writing(
    "write-artifact",
    "Write or revise the action's artifact",
    publishing::for_action,
)
.keys("p")
.hint("publish");

pub const REQUEST_REVIEW: Command =
    Command::writing("request-review", "Request a review of the action's artifact", |scene| {
        on_selected(scene, actions::request_review)
    })
    .keys("R")
    .hint("request review");

pub const TAKE_OVER: Command = Command::writing(
    "take-over",
    "Take over from a holder whose lease has ended",
    steps::take_over,
)
.keys("o")
.hint("take over");

pub const OVERRIDE: Command = Command::writing(
    "override",
    "Take over from a holder whose lease has not ended",
    steps::override_lease,
)
.keys("O")
.also("force");

const DELEGATE: Command =
    Command::writing("delegate", "Give someone work", |scene| delegating::to(scene, None))
        .keys("D")
        .hint("delegate")
        .also("new task assign ask agent");

pub const START: Command = Command::writing("start-action", "Start an action", starting::start)
    .keys("s")
    .hint("start")
    .also("new create task work assign");

pub const CANCEL: Command = Command::writing("cancel-action", "Cancel the action", |scene| {
    on_selected(scene, actions::call_off)
})
.keys("x")
.hint("cancel")
.also("stop abort task work");

fn on_selected(scene: &RoomScene, build: fn(&Room, &Action) -> Built) -> Planned {
    propose(build(scene.room, scene.action()?))
}

pub struct Actions;

impl Pane for Actions {
    fn name(&self) -> &'static str {
        "Actions"
    }

    fn command(&self) -> &'static Command {
        &SHOW
    }

    fn scope(&self) -> &'static Scope {
        &ACTIONS
    }

    fn contents(&self, cx: &Context, _: &List, width: usize) -> Contents {
        once_read(cx, width, |open, view| rows::contents(view, &open.duties))
    }

    /// Even with none, since this is where work is given out.
    fn has_tab(&self, open: &OpenRoom) -> bool {
        open.room.has_work()
    }

    fn badge(&self, cx: &Context) -> Option<Badge> {
        Badge::count(cx.room()?.open_actions().count(), Tone::Plain)
    }

    fn filter_names(&self, cx: &Context) -> Option<Names> {
        let states = "mine open on-offer in-progress in-review awaiting-consent awaiting-decision \
                      completed failed cancelled";
        Some(names_in_room(cx, states))
    }
}
