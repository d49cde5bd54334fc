//! What can be open over the panes. There is one stack, and each owns its keys and its drawing.

mod confirm;
mod invitations;
mod page;
mod picker;
mod prompt;

use std::{any::Any, rc::Rc};

use crossterm::event::KeyEvent;
use jiff::{Timestamp, tz::TimeZone};
use ratatui::layout::{Position, Rect};

pub use self::{
    confirm::Confirm,
    invitations::Invitations,
    page::{Page, Topic, detail},
    picker::{Choice, Picker},
    prompt::Purpose,
};
use super::{
    App, Frame,
    background::Background,
    commands::{Keymap, Scope},
    room_view::RoomView,
};
use crate::{
    layout::{list::List, panes::View, reader::Reader, source::Source},
    protocol::{ArtifactId, Pick},
    room::{Room, Subject},
};

/// What an overlay has the app do, once it is done with a key.
pub type Deed = Box<dyn FnOnce(&mut App)>;

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    /// In the place of the panes.
    Body,
    /// Below them, taking the rows that it needs.
    Dock,
    /// On top of everything.
    Float,
}

pub enum Edit<'a> {
    Key(KeyEvent),
    Text(&'a str),
    NextField { forward: bool },
}

/// What the keys that move and search act on.
pub enum Scroller<'a> {
    List(&'a mut List, Rc<dyn Source>),
    Reader(&'a mut Reader),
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
    page: Option<page::Made>,
}

/// All that an overlay may look at while it draws.
#[derive(Clone, Copy)]
pub struct Sight<'a> {
    pub keymap: &'a Keymap,
    pub room_view: Option<&'a RoomView>,
    pub rooms: &'a [RoomView],
    /// This machine's time. `now` is the host's.
    clock: Timestamp,
    pub now: Timestamp,
    pub zone: &'a TimeZone,
    pub exact: bool,
}

pub trait Overlay: Any {
    fn place(&self) -> Place;

    /// The commands that are its own.
    fn scope(&self) -> Option<Scope>;

    /// Takes what it needs of `area`.
    fn draw(&self, sight: Sight, area: &mut Rect, frame: &mut Frame) -> Drawn;

    fn take_drawn(&mut self, _: Drawn) {}

    /// Takes in what has been read or compared.
    fn follow(&mut self, _: &Room, _: &mut Background) {}

    /// `None` if it has no use for this.
    fn edit(&mut self, _: Edit) -> Option<Deed> {
        None
    }

    fn submit(&self) -> Option<Deed> {
        None
    }

    /// What follows its being closed with nothing chosen.
    fn leave(&self) -> Option<Deed> {
        None
    }

    fn scroller(&mut self) -> Option<Scroller<'_>> {
        None
    }

    /// The document that it shows.
    fn reader_mut(&mut self) -> Option<&mut Reader> {
        None
    }

    /// What a command would act on.
    fn subject(&self) -> Option<Subject> {
        None
    }

    /// Its own text to copy, where that is not its subject's.
    fn selected_text(&self) -> Option<String> {
        None
    }

    /// The versions that it needs read.
    fn wants(&self, _: &Room) -> Vec<(ArtifactId, Pick)> {
        Vec::new()
    }
}

pub fn deed(act: impl FnOnce(&mut App) + 'static) -> Option<Deed> {
    Some(Box::new(act))
}

impl dyn Overlay {
    pub fn get<T: Overlay>(&self) -> Option<&T> {
        (self as &dyn Any).downcast_ref()
    }

    pub fn get_mut<T: Overlay>(&mut self) -> Option<&mut T> {
        (self as &mut dyn Any).downcast_mut()
    }

    pub fn fills_body(&self) -> bool {
        self.place() == Place::Body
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

impl<'a> Sight<'a> {
    pub fn room(self) -> Option<&'a Room> {
        self.room_view.map(|view| &*view.room)
    }

    /// Any room, at its own host's time.
    pub fn view_of(self, of: &'a RoomView, width: usize) -> View<'a> {
        match self.view(width).filter(|view| std::ptr::eq(view.room, &*of.room)) {
            Some(view) => view,
            None => View {
                room: &of.room,
                now: of.room.link.host_time(self.clock),
                zone: self.zone,
                width,
                exact: self.exact,
            },
        }
    }

    pub fn view(self, width: usize) -> Option<View<'a>> {
        Some(View { room: self.room()?, now: self.now, zone: self.zone, width, exact: self.exact })
    }
}

impl App {
    pub(super) fn sight(&self) -> Sight<'_> {
        let now = self.view().map_or(self.clock, |view| self.now_in(&view.room));
        Sight {
            keymap: &self.keymap,
            room_view: self.view(),
            rooms: &self.rooms,
            clock: self.clock,
            now,
            zone: &self.zone,
            exact: self.exact,
        }
    }

    pub(super) fn open(&mut self, overlay: impl Overlay) {
        self.overlays.push(Box::new(overlay));
    }

    pub(super) fn top<T: Overlay>(&self) -> Option<&T> {
        self.overlays.last()?.get()
    }

    pub(super) fn top_mut<T: Overlay>(&mut self) -> Option<&mut T> {
        self.overlays.last_mut()?.get_mut()
    }

    /// Topmost first.
    pub(super) fn all<T: Overlay>(&self) -> impl Iterator<Item = &T> {
        self.overlays.iter().rev().filter_map(|overlay| overlay.get())
    }

    /// The page or desk that has taken the place of the panes.
    pub(super) fn body(&self) -> Option<&(dyn Overlay + 'static)> {
        self.overlays.iter().map(Box::as_ref).rfind(|overlay| overlay.fills_body())
    }

    pub(super) fn body_mut(&mut self) -> Option<&mut (dyn Overlay + 'static)> {
        self.overlays.iter_mut().map(Box::as_mut).rfind(|overlay| overlay.fills_body())
    }

    pub(super) fn submit(&mut self) {
        if let Some(deed) = self.overlays.last().and_then(|overlay| overlay.submit()) {
            deed(self);
        }
    }

    pub(super) fn leave(&mut self) {
        if let Some(deed) = self.overlays.pop().and_then(|overlay| overlay.leave()) {
            deed(self);
        }
    }

    /// Returns whether anything had a use for it.
    pub(super) fn edit(&mut self, edit: Edit) -> bool {
        let locked = self.is_form_sending();
        let overlay = self.overlays.last_mut().filter(|_| !locked);
        overlay.and_then(|overlay| overlay.edit(edit)).map(|deed| deed(self)).is_some()
    }
}

/// A cell of `area`, if there is one that far in.
pub fn cell(area: Rect, column: usize, row: usize) -> Option<Position> {
    let x = area.x.checked_add(column.try_into().ok()?)?;
    let position = Position::new(x, area.y.checked_add(row.try_into().ok()?)?);
    area.contains(position).then_some(position)
}
