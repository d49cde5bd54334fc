//! The conversation, and the commands for what is unread in it.

pub mod rows;

use super::{Badge, Canvas, Pane, PaneState, list, names_in_room, once_read};
use crate::{
    app::{
        commands::Command,
        context::Context,
        intent::{Destination, Intent, Planned, show},
        scene::Scene,
    },
    layout::{
        contents::Contents,
        filter::Names,
        geometry::PaneId,
        lines::dotted,
        list::{Kind, List},
        source::ItemKey,
    },
    room::require,
    text::{Line, Tone},
};

const LEGIBLE_WIDTH: u16 = 11;

pub const SHOW: Command =
    Command::new("conversation", "Show the conversation", |_| show(PaneId::Conversation))
        .keys("1")
        .also("chat messages talk");

pub const FIRST_UNREAD: Command =
    Command::new("first-unread", "Go to the first unread message", first_unread)
        .keys("K")
        .live_hint(|scene| has_passed_over(scene).then_some("first unread"));

pub const MARK_READ: Command =
    Command::new("mark-read", "Mark all of the room's messages as read", mark_read)
        .keys("M")
        .live_hint(|scene| has_passed_over(scene).then_some("mark read"))
        .also("clear unread catch up");

pub struct Conversation;

impl Pane for Conversation {
    fn name(&self) -> &'static str {
        "Conversation"
    }

    fn command(&self) -> &'static Command {
        &SHOW
    }

    fn list_kind(&self) -> Kind {
        Kind::Feed
    }

    fn contents(&self, cx: &Context, list: &List, width: usize) -> Contents {
        once_read(cx, width, |open, view| {
            rows::contents(view, list.search.clone(), open.room.clone(), open.reading.unread_after)
        })
    }

    fn badge(&self, cx: &Context) -> Option<Badge> {
        Badge::count(cx.open()?.unread(), Tone::Accent)
    }

    fn filter_names(&self, cx: &Context) -> Option<Names> {
        Some(names_in_room(cx, "mine message event agree disagree clarify extend"))
    }

    /// One that follows its end is at no message.
    fn gone_to(&self, cx: &Context, list: &List) -> Option<ItemKey> {
        (!list.is_following()).then(|| self.selection(cx, list))?
    }

    fn draw(&self, cx: &Context, state: &mut PaneState, canvas: &mut Canvas) -> Vec<Line> {
        let drawn = list::draw(self, cx, &mut state.list, canvas);
        let is_legible = state.list.filter().is_none() && canvas.area.width >= LEGIBLE_WIDTH;
        canvas.frame.shown.conversation = drawn.span.filter(|_| is_legible);
        let exact = Line::of(if cx.settings.exact { "exact source" } else { "" }, Tone::Accent);
        canvas.border.top_right = dotted([std::mem::take(&mut canvas.border.top_right), exact]);
        if let Some(note) = cx.open().and_then(|open| open.unread_note()) {
            canvas.border.bottom_right = note;
        }
        drawn.rows
    }
}

fn has_passed_over(scene: Scene) -> bool {
    scene.is_at(PaneId::Conversation) && scene.cx.open().is_some_and(|open| open.has_unread_above())
}

fn first_unread(scene: Scene) -> Planned {
    require(scene.cx.require_open()?.unread() > 0, "nothing is unread here")?;
    Ok(Intent::Go(Destination::FirstUnread))
}

fn mark_read(scene: Scene) -> Planned {
    let index = match scene.selected_in(PaneId::Inbox) {
        Some(key) => key.room(),
        None => scene.cx.rooms.current,
    };
    let index = index.ok_or("select a room first")?;
    require(scene.cx.rooms[index].unread() > 0, "nothing is unread there")?;
    Ok(marking_read(scene.cx, index))
}

pub fn marking_read(cx: &Context, index: usize) -> Intent {
    let said = format!("{} is marked as read.", cx.rooms[index].room.name());
    Intent::MarkRead(index).then(Intent::tell(said))
}
