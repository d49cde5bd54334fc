//! What can be open over the panes. Each overlay has its own keys and drawing, sees only the
//! [`Context`], and answers with an [`Intent`].

pub mod agents;
mod finder;
pub mod invitations;
pub mod options;
mod page;
mod picker;
pub mod prompt;
mod query_box;
pub mod question;
mod scroller;
mod stack;

use crossterm::event::KeyEvent;
use ratatui::layout::{Position, Rect};

pub use self::{
    page::{Page, Topic, detail},
    picker::{Choice, Picker},
    question::{OnYes, Question},
    scroller::{Narrowing, Readable, Scroller},
    stack::{AnyOverlay, Overlays},
};
pub use super::commands::reader::ReaderIntent;
use super::{
    Frame,
    background::Background,
    commands::{REPLAY, Scope},
    context::Context,
    intent::{Intent, Planned},
    scene::Scene,
};
use crate::{
    layout::{list::List, reader::Reader},
    protocol::{ArtifactId, Pick},
    room::{Room, Subject},
};

const NOTHING_TO_OPEN: &str = "there is nothing more to open here";

#[derive(Clone, Copy, PartialEq)]
pub enum Placement {
    /// In the place of the panes.
    Body,
    /// Below them, taking the rows that it needs.
    Dock,
    /// On top of everything.
    Float,
}

pub enum Edit {
    Key(KeyEvent),
    Text(String),
    NextField { forward: bool },
    InEditor,
}

/// An overlay as a frame showed it.
#[derive(Default)]
pub struct Drawn {
    /// Enough of it was on screen to count as seen.
    pub legible: bool,
    /// The columns that a form's rows had.
    pub width: usize,
    pub list: Option<List>,
    pub reader: Option<Reader>,
    page: Option<page::PageText>,
}

pub trait Overlay {
    fn placement(&self) -> Placement;

    /// The commands that work while it has the keys.
    fn scope(&self) -> &'static Scope {
        &REPLAY
    }

    /// Takes what it needs of `area`.
    fn draw(&self, cx: &Context, area: &mut Rect, frame: &mut Frame) -> Drawn;

    fn take_drawn(&mut self, _: Drawn) {}

    /// Takes in what has been read or compared, and starts what is to be worked out elsewhere.
    fn follow(&mut self, _: &Context, _: &mut Background) {}

    /// A key has asked for what it is not ready to give, so the keys after that have to wait.
    fn is_catching_up(&self) -> bool {
        false
    }

    /// What a key asked of it before it was ready, once it is.
    fn take_intent(&mut self) -> Option<Intent> {
        None
    }

    /// `None` if it has no use for this.
    fn edit(&mut self, _: &Edit) -> Option<Intent> {
        None
    }

    /// What `Enter` does in one that is typed into.
    fn submit(&mut self) -> Intent {
        Intent::Nothing
    }

    /// What follows its being closed with nothing chosen.
    fn leave(&self) -> Intent {
        Intent::Nothing
    }

    /// What `Enter` does in one that fills the body.
    fn open(&self, _: Scene) -> Planned {
        Err(NOTHING_TO_OPEN.into())
    }

    fn open_hint(&self) -> Option<&'static str> {
        None
    }

    /// Closes whatever is open within it. Returns whether anything was.
    fn close_part(&mut self) -> bool {
        false
    }

    /// What the keys that move act on.
    fn scroller(&mut self) -> Option<Scroller<'_>> {
        None
    }

    /// What a search acts on.
    fn searched(&mut self) -> Option<Scroller<'_>> {
        self.scroller()
    }

    /// The list that a filter narrows.
    fn list(&self) -> Option<&List> {
        None
    }

    /// The document that it shows.
    fn reader(&self) -> Option<&Reader> {
        None
    }

    fn reader_mut(&mut self) -> Option<&mut Reader> {
        None
    }

    /// What a command would act on.
    fn subject(&self) -> Option<Subject> {
        None
    }

    /// Its own text to copy, where that is not its subject's.
    fn selected_text(&self) -> Option<String> {
        Some(self.reader()?.quote()?.text)
    }

    /// The versions that it needs read.
    fn wants(&self, _: &Room) -> Vec<(ArtifactId, Pick)> {
        Vec::new()
    }

    /// Whether a room's calls are on it, and so are read more often.
    fn shows_calls(&self, _of_current_room: bool) -> bool {
        false
    }
}

impl Drawn {
    pub fn of_width(width: usize) -> Self {
        Self { width, ..Self::default() }
    }

    pub fn of_reader(reader: Option<Reader>, legible: bool) -> Self {
        Self { reader, legible, ..Self::default() }
    }
}

/// A cell of `area`, if there is one that far in.
pub fn cell(area: Rect, column: usize, row: usize) -> Option<Position> {
    let x = area.x.checked_add(column.try_into().ok()?)?;
    let position = Position::new(x, area.y.checked_add(row.try_into().ok()?)?);
    area.contains(position).then_some(position)
}
