//! The numbered views. Each is one type, in one module with its rows, keys and hints.

pub mod actions;
pub mod artifacts;
pub mod conversation;
pub mod decisions;
pub mod inbox;
mod list;
pub mod reviews;
pub mod stalls;
mod state;
pub mod timeline;
pub mod turns;
pub mod wire;

use std::collections::BTreeSet;

use ratatui::layout::Rect;

pub use self::state::{PaneState, Panes};
use super::{
    Frame,
    commands::{Command, REPLAY, Scope},
    context::Context,
    desk,
    intent::Planned,
    overlays::{Scroller, Topic},
    rooms::OpenRoom,
};
use crate::{
    inbox::member_names,
    layout::{
        contents::Contents,
        filter::Names,
        geometry::PaneId,
        list::{Kind, List},
        screen::Border,
        source::ItemKey,
        view::View,
    },
    room::Subject,
    text::{Line, Tone},
};

pub fn pane(id: PaneId) -> &'static dyn Pane {
    match id {
        PaneId::Conversation => &conversation::Conversation,
        PaneId::Actions => &actions::Actions,
        PaneId::Reviews => &reviews::Reviews,
        PaneId::Turns => &turns::Turns,
        PaneId::Artifacts => &artifacts::Artifacts,
        PaneId::Decisions => &decisions::Decisions,
        PaneId::Stalls => &stalls::Stalls,
        PaneId::Timeline => &timeline::Timeline,
        PaneId::Wire => &wire::Wire,
        PaneId::Inbox => &inbox::Inbox,
    }
}

/// The pane in which something of a room is to be found.
pub fn listing(subject: &Subject) -> PaneId {
    match subject {
        Subject::Entry(_) | Subject::Room | Subject::Person(_) => PaneId::Conversation,
        Subject::Action(_) => PaneId::Actions,
        Subject::Round(..) => PaneId::Reviews,
        Subject::Turn => PaneId::Turns,
        Subject::Artifact(_) => PaneId::Artifacts,
        Subject::Decision(_) => PaneId::Decisions,
    }
}

/// What a tab says after its pane's name.
pub struct Badge {
    pub text: String,
    /// A plain one calls for nothing, and is left out where space is short.
    pub tone: Tone,
}

/// The space that a pane is being drawn in.
pub struct Canvas<'a> {
    pub id: PaneId,
    pub area: Rect,
    pub border: &'a mut Border,
    pub frame: &'a mut Frame,
}

/// A pane keeps nothing itself. The defaults are those of a list of things in the room on screen.
pub trait Pane {
    fn name(&self) -> &'static str;

    /// The command that shows it.
    fn command(&self) -> &'static Command;

    /// The commands that work while it has the keys.
    fn scope(&self) -> &'static Scope {
        &REPLAY
    }

    fn list_kind(&self) -> Kind {
        Kind::Menu
    }

    fn contents(&self, cx: &Context, list: &List, width: usize) -> Contents;

    /// Whether the room has anything for it. Its key works either way.
    fn has_tab(&self, _: &OpenRoom) -> bool {
        true
    }

    fn badge(&self, _: &Context) -> Option<Badge> {
        None
    }

    /// What its filter can name, or `None` where all that is typed is only text.
    fn filter_names(&self, cx: &Context) -> Option<Names>;

    /// What `Enter` does.
    fn open(&self, cx: &Context, state: &PaneState) -> Planned {
        match self.selection(cx, &state.list).ok_or(NOTHING_SELECTED)? {
            ItemKey::Subject(subject @ (Subject::Round(..) | Subject::Artifact(_))) => {
                Ok(desk::opening(subject))
            }
            ItemKey::Subject(subject) => Ok(Topic::Subject(subject).opening()),
            _ => Err("there is nothing to open here".into()),
        }
    }

    fn open_hint(&self) -> &'static str {
        "open"
    }

    fn selection(&self, cx: &Context, list: &List) -> Option<ItemKey> {
        list.selection(|| self.contents(cx, list, list.width()).source)
    }

    /// What a command would act on.
    fn subject(&self, cx: &Context, state: &PaneState) -> Option<Subject> {
        match self.selection(cx, &state.list)? {
            ItemKey::Subject(subject) | ItemKey::Finding(_, subject, _) => Some(subject),
            _ => None,
        }
    }

    /// The item that the user counts as having gone to, if it needs them.
    fn gone_to(&self, cx: &Context, list: &List) -> Option<ItemKey> {
        self.selection(cx, list)
    }

    /// Whether coming to it puts the cursor back on its first item.
    fn starts_afresh(&self, _: &Context) -> bool {
        false
    }

    /// What the keys that move and search act on.
    fn scroller<'a>(&self, cx: &Context, state: &'a mut PaneState) -> Scroller<'a> {
        let source = self.contents(cx, &state.list, state.list.width()).source;
        Scroller::List(&mut state.list, source)
    }

    /// The title and lines that a wide screen shows of the selection, beside the pane.
    fn aside(&self, _: &Context, _selected: &ItemKey, _: Rect) -> Option<(String, Vec<Line>)> {
        None
    }

    /// The rows that all of it would take, counted as far as `most`.
    fn rows_wanted(&self, cx: &Context, list: &List, width: u16, most: usize) -> usize {
        list::rows_wanted(
            self.contents(cx, list, usize::from(width).saturating_sub(2)),
            width,
            most,
        )
    }

    /// Its rows. `state` is a copy, which is kept once the frame has been shown.
    fn draw(&self, cx: &Context, state: &mut PaneState, canvas: &mut Canvas) -> Vec<Line> {
        list::draw(self, cx, &mut state.list, canvas).rows
    }

    /// Whether it lists the calls to the host, which must then be fetched for each frame.
    fn shows_calls(&self) -> bool {
        false
    }
}

const NOTHING_SELECTED: &str = "nothing is selected";

impl Badge {
    /// None for a count of zero.
    fn count(count: usize, tone: Tone) -> Option<Self> {
        (count > 0).then(|| Self { text: count.to_string(), tone })
    }

    fn count_owing(count: usize, is_owed: bool) -> Option<Self> {
        Self::count(count, if is_owed { Tone::Warn } else { Tone::Plain })
    }
}

/// The contents of a pane that has none until its room has been read.
fn once_read(
    cx: &Context,
    width: usize,
    contents: impl FnOnce(&OpenRoom, View) -> Contents,
) -> Contents {
    match cx.open().filter(|open| open.room.is_loaded()) {
        Some(open) => contents(open, cx.view_of(open, width)),
        None => Contents::of(Vec::new(), "The room has not been read yet."),
    }
}

/// These states, with spaces between, and the members of the room on screen.
fn names_in_room(cx: &Context, states: &'static str) -> Names {
    let members: BTreeSet<_> = cx.room().into_iter().flat_map(member_names).collect();
    Names::of(states).with_people(members.into_iter().map(str::to_owned).collect())
}
