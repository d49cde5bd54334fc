//! The artifacts, and under them the comparison that follows the selection.

pub mod preview;
pub mod publishing;
pub mod rows;

use super::{Badge, Canvas, Pane, PaneState, list, names_in_room, once_read};
use crate::{
    app::{
        commands::{Command, REPLAY, Scope},
        context::Context,
        intent::{Planned, propose, show},
        rooms::OpenRoom,
        scene::RoomScene,
    },
    layout::{
        contents::Contents,
        filter::Names,
        geometry::{PaneId, take_top},
        list::List,
    },
    protocol::Artifact,
    room::Room,
    text::{Line, Tone},
    writes::{Built, artifacts},
};

/// The rows that the comparison asks for.
const PREVIEW_ROWS: usize = 12;

pub const SHOW: Command =
    Command::new("artifacts", "Show artifacts: the room's documents and code", |_| {
        show(PaneId::Artifacts)
    })
    .keys("5")
    .also("documents files versions");

pub static ARTIFACTS: Scope = Scope {
    title: "Artifacts",
    beneath: Some(&REPLAY),
    commands: &[
        Command::writing("publish", "Publish a new version", publishing::publish)
            .keys("p")
            .hint("publish")
            .also("edit upload revise document"),
        Command::writing("create-artifact", "Create an artifact, or a git reference", |scene| {
            publishing::create(scene, None)
        })
        .keys("s")
        .hint("create")
        .also("new document file upload"),
        CLAIM,
        Command::writing("renew-claim", "Renew your claim on the artifact", |scene| {
            on_selected(scene, artifacts::renew)
        })
        .keys("e")
        .hint("renew"),
        Command::writing("release-claim", "Release your claim on the artifact", |scene| {
            on_selected(scene, artifacts::release)
        })
        .keys("x")
        .hint("release")
        .also("unlock"),
    ],
};

pub const CLAIM: Command =
    Command::writing("claim-artifact", "Claim the artifact for editing", |scene| {
        on_selected(scene, artifacts::claim)
    })
    .keys("c")
    .hint("claim")
    .also("lock");

fn on_selected(scene: &RoomScene, build: fn(&Room, &Artifact) -> Built) -> Planned {
    propose(build(scene.room, &scene.artifact()?.artifact))
}

pub struct Artifacts;

impl Pane for Artifacts {
    fn name(&self) -> &'static str {
        "Artifacts"
    }

    fn command(&self) -> &'static Command {
        &SHOW
    }

    fn scope(&self) -> &'static Scope {
        &ARTIFACTS
    }

    fn contents(&self, cx: &Context, _: &List, width: usize) -> Contents {
        once_read(cx, width, |_, view| rows::contents(view))
    }

    fn has_tab(&self, open: &OpenRoom) -> bool {
        !open.room.artifacts.is_empty()
    }

    fn badge(&self, cx: &Context) -> Option<Badge> {
        Badge::count(cx.room()?.artifacts.len(), Tone::Plain)
    }

    fn filter_names(&self, cx: &Context) -> Option<Names> {
        Some(names_in_room(cx, "mine in-review authoritative claimed external"))
    }

    fn rows_wanted(&self, cx: &Context, list: &List, width: u16, most: usize) -> usize {
        let contents = self.contents(cx, list, usize::from(width).saturating_sub(2));
        let preview = if contents.source.count() > 0 { PREVIEW_ROWS } else { 0 };
        list::rows_wanted(contents, width, most) + preview
    }

    fn draw(&self, cx: &Context, state: &mut PaneState, canvas: &mut Canvas) -> Vec<Line> {
        let mut rest = canvas.area;
        let source = self.contents(cx, &state.list, 0).source;
        let most = usize::from(rest.height / 3).max(2);
        let rows_of = |at| source.rows(at, usize::from(rest.width).saturating_sub(2)).len();
        let needed: usize = (0..source.count().min(most)).map(rows_of).sum();
        if needed == 0 {
            return list::draw(self, cx, &mut state.list, canvas).rows;
        }
        canvas.area = take_top(&mut rest, needed.min(most));
        let mut rows = list::draw(self, cx, &mut state.list, canvas).rows;
        rows.resize(canvas.area.height.into(), Line::new());
        rows.extend(preview::rows(cx, rest, canvas.frame).unwrap_or_default());
        rows
    }
}
