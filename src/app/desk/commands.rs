//! The desk's keys, and what they can ask of it.

use jiff::Timestamp;

use super::{Base, Desk, answering, commenting, files::Files, versions};
use crate::{
    app::{
        commands::{Command, Scope, reader::READER},
        intent::{Intent, Planned},
        overlays::Topic,
        rooms::Writing,
        scene::Scene,
    },
    room::{Denied, Subject, require},
    store::Draft,
    threads::ThreadId,
};

pub static DESK: Scope = Scope {
    title: "The review desk",
    beneath: Some(&READER),
    commands: &[
        Command::new("settle", "Mark the comment settled, or open again", commenting::settle)
            .keys("x")
            .live_hint(|scene| {
                Some(if scene.overlays.desk()?.is_on_settled() { "reopen" } else { "settle" })
            })
            .also("resolve"),
        Command::new("delete-comment", "Delete the selected unsent comment", commenting::delete)
            .keys("D")
            .hint("delete")
            .also("remove"),
        Command::writing("approve", "Approve this exact version", answering::approve)
            .keys("a")
            .hint("approve")
            .also("lgtm accept sign off"),
        Command::writing(
            "request-changes",
            "Request changes to this version",
            answering::request_changes,
        )
        .keys("r")
        .hint("request changes")
        .also("reject object refuse"),
        NEW_ROUND,
        LATE_NOTE,
        Command::writing("comment", "Comment on the line or range", commenting::comment)
            .keys("c")
            .hint("comment"),
        Command::writing(
            "suggest",
            "Suggest a replacement for the line or range",
            commenting::suggest,
        )
        .keys("p")
        .live_hint(|scene| scene.overlays.desk()?.reader()?.has_range().then_some("suggest")),
        FILES,
        Command::new("next-file", "Go to the next file", |scene| step_to_file(scene, 1)).keys("+"),
        Command::new("previous-file", "Go to the previous file", |scene| step_to_file(scene, -1))
            .keys("-"),
        COMMENTS,
        Command::new("next-comment", "Go to the next open comment", |scene| {
            commenting::step(scene, true)
        })
        .keys(")"),
        Command::new("previous-comment", "Go to the previous open comment", |scene| {
            commenting::step(scene, false)
        })
        .keys("("),
        UNDELETE,
        Command::new("authors", "Show who wrote each line, and in which version", authors)
            .keys("H")
            .also("blame"),
        ANSWERS,
        BASE,
        VERSION,
        EDIT_RESPONSE,
        Command::writing("correct", "Add a correction to your own review", answering::correct)
            .keys("C"),
        REVIEW_ALONE,
    ],
};

pub const NEW_ROUND: Command =
    Command::new("new-round", "Open the round that followed this one", new_round)
        .keys("R")
        .hint("new round");

pub const LATE_NOTE: Command =
    Command::writing("late-note", "Send what you wrote as a late note", answering::late_note)
        .keys("L")
        .hint("late note");

pub const FILES: Command =
    Command::new("files", "Go to a file of the change", pick_file).keys("F").hint("files");

pub const COMMENTS: Command =
    Command::new("comments", "List the comments of every round", commenting::list)
        .keys("l")
        .hint("comments");

pub const UNDELETE: Command = Command::new(
    "undelete-comment",
    "Bring back the comment that you deleted",
    commenting::undelete,
)
.keys("u")
.also("undo restore");

pub const ANSWERS: Command =
    Command::new("answers", "Read the answers of this round and all before it", answers)
        .keys("w")
        .hint("answers");

pub const BASE: Command =
    Command::new("base", "Compare with another version, or another base", |scene| {
        versions::picking(scene, false)
    })
    .keys("b")
    .also("diff");

pub const VERSION: Command =
    Command::new("version", "Read another version", |scene| versions::picking(scene, true))
        .keys("B")
        .also("history older");

pub const EDIT_RESPONSE: Command = Command::writing(
    "edit-response",
    "Edit the selected unsent comment, or your response",
    commenting::edit,
)
.keys("e")
.live_hint(|scene| commenting::unsent(scene.overlays.desk()?).ok().map(|_| "edit"));

pub const REVIEW_ALONE: Command = Command::writing(
    "review-alone",
    "Review this version outside any round",
    answering::standalone,
)
.keys("S")
.also("withdraw revoke");

pub enum DeskIntent {
    ToggleList,
    ToggleAuthors,
    Rebase(Base),
    ShowFile(usize),
    StepToComment {
        forward: bool,
    },
    Settle {
        comment: ThreadId,
        is_settled: bool,
    },
    /// Remembers an unsent comment that has been deleted, so that it can be brought back.
    Deleted(Draft),
    Undelete,
}

impl Desk {
    /// `writing` is that of its room, through which it stores what it keeps.
    pub fn carry_out(&mut self, intent: DeskIntent, writing: &mut Writing, now: Timestamp) {
        match intent {
            DeskIntent::ToggleList => self.toggle_list(),
            DeskIntent::ToggleAuthors => self.toggle_authors(),
            DeskIntent::Rebase(base) => self.rebase(base),
            DeskIntent::Settle { comment, is_settled } => {
                writing.change_progress(&self.artifact, |progress| {
                    progress.settle(comment, is_settled, now);
                    true
                });
            }
            DeskIntent::ShowFile(at) => {
                if let Some(files) = &mut self.files {
                    files.show(at);
                }
            }
            DeskIntent::StepToComment { forward } => {
                if let Some(files) = &mut self.files {
                    files.step_to_remark(forward);
                }
            }
            DeskIntent::Deleted(draft) => self.deleted.push(draft),
            DeskIntent::Undelete => {
                if let Some(draft) = self.deleted.pop() {
                    writing.keep(draft);
                }
            }
        }
    }
}

/// Opens the desk on a round or an artifact, of the room that is on screen by then.
pub fn opening(subject: Subject) -> Intent {
    Intent::plan(move |scene| {
        let desk = Desk::open(&scene.cx.require_open()?.room, &subject);
        Ok(Intent::open(desk.ok_or("that is no longer in the room")?))
    })
}

fn files(scene: Scene<'_>) -> Result<&Files, Denied> {
    Ok(scene.desk()?.code().ok_or("this version is not a list of files")?)
}

fn pick_file(scene: Scene) -> Planned {
    files(scene)?;
    Ok(Intent::plan(|scene| Ok(Intent::open(files(scene)?.picker(scene.desk()?.earlier())))))
}

fn step_to_file(scene: Scene, step: isize) -> Planned {
    let files = files(scene)?;
    let at = files.at().checked_add_signed(step).ok_or("this is the first file")?;
    require(at < files.views().len(), "this is the last file")?;
    Ok(Intent::Desk(DeskIntent::ShowFile(at)))
}

fn authors(scene: Scene) -> Planned {
    scene.desk()?.reader().ok_or("there is no text yet")?;
    require(scene.desk()?.has_authors(), "only a document's lines have authors here")?;
    Ok(Intent::Desk(DeskIntent::ToggleAuthors))
}

fn new_round(scene: Scene) -> Planned {
    let room = &scene.cx.require_open()?.room;
    let pinned = scene.desk()?.round.as_ref().ok_or("no round pins this version")?;
    require(pinned.open(room).is_err(), "this round is the open one")?;
    Ok(opening(pinned.successor(room).ok_or("no other round has opened")?.subject()))
}

fn answers(scene: Scene) -> Planned {
    let desk = scene.desk()?;
    require(desk.round.is_some(), "no round pins this version")?;
    Ok(Topic::Subject(desk.topic()).opening())
}
