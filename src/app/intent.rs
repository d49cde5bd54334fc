//! What a command, a pane or an overlay wants done, as a value.
//!
//! The same function tells whether a command is possible, why not, and what it does, so a hint
//! never offers what a key would refuse.

use std::rc::Rc;

use jiff::SignedDuration;

use super::{
    Effect,
    commands::Command,
    desk::DeskIntent,
    form::FormSpec,
    overlays::{AnyOverlay, Edit, Narrowing, ReaderIntent},
    replay::ReplayIntent,
    scene::Scene,
    status::Notice,
};
use crate::{
    inbox::NeedId,
    layout::{geometry::PaneId, reader::Motion, source::ItemKey, timeline::Step},
    room::{Denied, Subject},
    store::Draft,
    text::Tone,
    writes::{Built, DraftId, Proposal},
};

/// An intent, or the reason that there is none.
pub type Planned = Result<Intent, Denied>;

pub type Planner = Rc<dyn Fn(Scene) -> Planned>;

pub enum Intent {
    Nothing,
    /// Each in turn.
    All(Vec<Intent>),
    /// Whatever this makes of the scene as it is by then. A refusal shows while it holds.
    Plan(Planner),
    Run(&'static Command),

    Go(Destination),
    /// Moves a pane's cursor, unless that would drop its filter.
    Select(PaneId, ItemKey),
    Move(Motion),
    Travel(Step),
    Narrow(Narrowing, String),
    /// Marks these words in what is on screen, and goes to them in a text that has just been opened.
    Seek(String),
    Find {
        forward: bool,
    },
    /// Undoes the latest thing that narrowed the view.
    Back,
    ToggleZoom,
    ToggleSource,

    Open(AnyOverlay),
    OpenForm(Box<FormSpec>),
    /// Closes the topmost overlay.
    Close,
    /// These go to the topmost overlay, which answers with an intent of its own.
    Edit(Edit),
    Submit,
    Leave,
    Reader(ReaderIntent),
    Desk(DeskIntent),
    /// Has the open options show one of them, by its place, against another or alone.
    ShowOption {
        shown: usize,
        base: Option<usize>,
    },
    NextComparison,

    /// A form's text has changed. The room is told if someone `is_composing` in it.
    Typed {
        draft: Draft,
        is_composing: bool,
    },
    KeepDraft(Draft),
    DropDraft(DraftId),
    Propose(Box<Proposal>),
    /// Says yes to the open question.
    Confirm,

    /// Sets a room's need aside for a while, or with `None` for good.
    SetAside(usize, NeedId, Option<SignedDuration>),
    MarkRead(usize),
    Replay(ReplayIntent),

    Tell(Notice),
    /// Says why a key did nothing, without hiding how a write ended.
    Remark(String),
    Effect(Box<Effect>),
    Quit,
}

pub enum Destination {
    Pane(PaneId),
    Item(PaneId, ItemKey),
    /// Something in the room on screen, in its own pane.
    Subject(Subject),
    FirstUnread,
    /// A room for its own sake, so that its next recap starts here.
    Room(usize),
    /// A room for one thing in it.
    RoomInPassing(usize),
    /// A room, beneath the pages that led to it.
    RoomBeneath(usize),
}

impl Intent {
    /// For what rests on an earlier intent, or is too costly to make for every hint.
    pub fn plan(planner: impl Fn(Scene) -> Planned + 'static) -> Self {
        Self::Plan(Rc::new(planner))
    }

    pub fn open(overlay: impl Into<AnyOverlay>) -> Self {
        Self::Open(overlay.into())
    }

    pub fn effect(effect: Effect) -> Self {
        Self::Effect(Box::new(effect))
    }

    /// Says something that goes away by itself.
    pub fn tell(text: impl Into<String>) -> Self {
        Self::Tell(Notice::passing(Tone::Plain, text))
    }

    pub fn then(self, next: Self) -> Self {
        Self::All(vec![self, next])
    }
}

pub fn propose(built: Built) -> Planned {
    Ok(Intent::Propose(Box::new(built?)))
}

pub fn show(pane: PaneId) -> Planned {
    Ok(Intent::Go(Destination::Pane(pane)))
}
