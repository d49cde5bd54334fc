//! Before a frame and after it: taking in what has been read, and learning what was on screen.

use std::ops::Range;

use ratatui::layout::Rect;

use super::{
    App, Effect,
    context::Context,
    drawing,
    overlays::Drawn,
    panes::{PaneState, artifacts::preview},
    rooms::{Goal, Progress},
    scene::Scene,
    wants,
};
use crate::{
    layout::{geometry::PaneId, list::Spot, screen::Screen, source::ItemKey},
    room::Subject,
};

#[derive(Default)]
pub struct Frame {
    pub screen: Screen,
    pub shown: FrameReport,
}

/// What a frame showed: each view as it was scrolled and sized, and where things were.
#[derive(Default)]
pub struct FrameReport {
    pub(super) regions: Vec<(Rect, Region)>,
    pub(super) panes: Vec<(PaneId, PaneState)>,
    /// The comparison under the artifacts.
    pub(super) preview: Option<Drawn>,
    /// The rows of the conversation, if they were legible and unfiltered.
    pub(super) conversation: Option<Range<Spot>>,
    /// Each with its place in the stack.
    pub(super) overlays: Vec<(usize, Drawn)>,
}

/// What the mouse can point at.
#[derive(Clone, Copy, PartialEq)]
pub enum Region {
    Tab(PaneId),
    Pane(PaneId),
    Body,
}

#[derive(Default)]
pub struct LastFrame {
    pub regions: Vec<(Rect, Region)>,
    /// A list on it is being filtered, a slice a frame.
    pub is_filtering: bool,
    /// What it showed has changed what the next would.
    is_outdated: bool,
    title: String,
}

impl App {
    /// Brings what is open up to date with the messages since the last frame.
    pub fn settle(&mut self) {
        self.panes.release_unused(&self.context);
        let title = window_title(&self.context);
        if title != self.last_frame.title {
            self.effects.push(Effect::Title(title.clone()));
            self.last_frame.title = title;
        }
        self.status.notice =
            self.status.notice.take().and_then(|it| it.brought_up_to_date(self.scene()));
        let now = self.context.clock.now;
        for open in self.context.rooms.iter_mut() {
            open.update_recap(now, self.panes.in_inbox(), &mut self.background);
        }
        self.overlays.follow(&self.context, &mut self.background);
        let wanted = preview::wanted(self.scene());
        if let Some(open) = self.context.rooms.current_mut() {
            open.preview.follow(
                wanted,
                &open.room,
                self.context.settings.has_colour,
                &mut self.background,
            );
        }
    }

    /// Call [`Self::settle`] first. Once the screen is on the terminal, what it showed goes
    /// back in by [`Self::take_shown`].
    pub fn draw(&self, terminal: Rect) -> Frame {
        drawing::frame(self.scene(), &self.status, terminal)
    }

    /// Whether to draw again at once.
    pub fn needs_frame(&self) -> bool {
        self.last_frame.is_outdated
    }

    /// Comes straight after the frame, with no other message between.
    pub fn take_shown(&mut self, shown: FrameReport) {
        let before = bearing_on_frames(self.scene());
        self.background.note_frame();
        self.last_frame.regions = shown.regions;
        self.last_frame.is_filtering = shown.panes.iter().any(|(_, it)| it.list.is_filtering());
        self.panes.take_drawn(&self.context, shown.panes);
        self.overlays.take_drawn(shown.overlays);
        self.note_conversation(shown.conversation.as_ref());
        if let Some(open) = self.context.rooms.current_mut() {
            if let Some(drawn) = shown.preview {
                open.preview.take_drawn(drawn);
            }
            if let Some(desk) = self.overlays.desk_mut().filter(|_| !self.context.clock.is_replay())
            {
                desk.keep_progress(&mut open.writing, self.context.clock.now);
            }
        }
        for (index, focus) in wants::of_each_room(self.scene()).into_iter().enumerate() {
            self.context.rooms[index].look_at(focus);
        }
        self.last_frame.is_outdated = bearing_on_frames(self.scene()) != before;
    }

    /// Moves the reading marks and the fences on, by the rows of the conversation that were shown.
    fn note_conversation(&mut self, rows: Option<&Range<Spot>>) {
        let is_looking = self.presence.is_looking(self.context.clock.now);
        for open in self.context.rooms.iter_mut() {
            open.reading.at_end = false;
        }
        let Some(open) = self.context.rooms.current_mut() else { return };
        let progress = match rows {
            Some(_) => open.reach_goal(self.overlays.form().is_some()),
            None => Progress::InPlace,
        };
        let rows = rows.filter(|_| matches!(progress, Progress::InPlace));
        open.note_rows(rows, is_looking);
        for form in self.overlays.forms_mut() {
            form.pin.advance(&open.room, rows);
        }
        if is_looking && !self.panes.in_inbox() {
            open.count_as_seen();
        }
        if let Progress::Jump(spot, goal) = progress {
            self.panes.scroller(&self.context, PaneId::Conversation).show_from(spot);
            if let Goal::Entry(key) = goal {
                let entry = ItemKey::Subject(Subject::Entry(key));
                self.panes.scroller(&self.context, PaneId::Conversation).select(&entry);
            }
        }
    }
}

/// What a frame's own report can change, and the next frame would show.
fn bearing_on_frames(scene: Scene) -> impl PartialEq + use<> {
    let reading = scene.cx.open().map(|it| (it.unread(), it.unread_note(), it.reading.goal));
    let desk = scene.overlays.desk().map(|desk| (desk.shown, desk.left_here()));
    (desk, scene.panes.is_on_screen(PaneId::Artifacts), reading)
}

fn window_title(cx: &Context) -> String {
    let count = match cx.rooms.need_count() {
        0 => String::new(),
        count => format!("({count}) "),
    };
    let room = cx.room().map(|room| format!("{} · ", room.name())).unwrap_or_default();
    format!("{count}{room}roomwatch")
}
