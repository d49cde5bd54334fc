//! Before a frame and after it: taking in what has been read, and learning what was on screen.

use std::ops::Range;

use ratatui::layout::Rect;

use super::{
    App, Effect,
    desk::{Desk, Supply},
    form::Form,
    input::Region,
    overlays::{Confirm, Drawn, Overlay},
};
use crate::{
    layout::{
        geometry::Pane,
        list::{List, Spot},
        screen::Screen,
        timeline::Timeline,
    },
    protocol::Pick,
    room::{Focus, Subject},
};

/// Artifacts whose newest version is asked for at once, to learn its number.
const NUMBERED_AT_ONCE: usize = 4;
const READ_AHEAD: usize = 4;

#[derive(Default)]
pub struct Frame {
    pub screen: Screen,
    pub shown: Shown,
}

/// What a frame showed: each view as it was scrolled and sized, and where things were.
#[derive(Default)]
pub struct Shown {
    pub(super) panes: Vec<Pane>,
    pub(super) regions: Vec<(Rect, Region)>,
    pub(super) lists: Vec<(Pane, List)>,
    pub(super) timeline: Option<Timeline>,
    /// The comparison under the artifacts.
    pub(super) preview: Option<Drawn>,
    /// The rows of the conversation, if they were legible and unfiltered.
    pub(super) conversation: Option<Range<Spot>>,
    /// Each with its place in the stack.
    pub(super) overlays: Vec<(usize, Drawn)>,
}

impl App {
    /// Brings what is open up to date with the messages since the last frame.
    pub fn settle(&mut self) {
        // The rooms are still finding their order until each has been read once.
        let sorting = self
            .rooms
            .iter()
            .any(|view| !view.is_known && !view.forgotten && view.room.link.trouble.is_none());
        let in_use = Some(self.pane).filter(|pane| *pane != Pane::Inbox || !sorting);
        for (_, list) in self.lists.iter_mut().filter(|((_, pane), _)| Some(*pane) != in_use) {
            list.release();
        }
        self.retitle();
        self.retell();
        self.update_recaps();
        let Some(index) = self.current else { return };
        let room = self.rooms[index].room.clone();
        self.overlays.iter_mut().for_each(|overlay| overlay.follow(&room, &mut self.background));
        self.tend_desk();
        let wanted = self.previewed();
        let preview = &mut self.rooms[index].preview;
        if preview.as_ref().map(|(made_for, _)| made_for) != wanted.as_ref() {
            *preview = wanted.and_then(|it| Some((it.clone(), Desk::open(&room, &it.0)?)));
        }
        let mut supply = Supply { room: &room, clones: None, background: &mut self.background };
        preview.iter_mut().for_each(|(_, desk)| desk.sync(&mut supply));
    }

    /// Whether to draw again at once.
    pub fn needs_frame(&self) -> bool {
        self.needs_frame
    }

    /// Comes straight after the frame, with no other message between.
    pub fn take_shown(&mut self, shown: Shown) {
        let bears_on_frames = |app: &Self| {
            let desk = app.all::<Desk>().next().map(|desk| desk.shown);
            (
                desk,
                app.panes_shown.contains(&Pane::Artifacts),
                app.view().map(|it| (it.unread(), it.unread_note(), it.reading.goal.is_some())),
            )
        };
        let before = bears_on_frames(self);
        (self.regions, self.panes_shown) = (shown.regions, shown.panes);
        self.filtering = shown.lists.iter().any(|(_, list)| list.is_filtering());
        shown.lists.into_iter().for_each(|(pane, list)| *self.list_mut(pane) = list);
        self.top_mut::<Confirm>().into_iter().for_each(|confirm| confirm.shown = false);
        for (at, drawn) in shown.overlays {
            if let Some(overlay) = self.overlays.get_mut(at) {
                overlay.take_drawn(drawn);
            }
        }
        if let Some(view) = self.view_mut() {
            if let Some(timeline) = shown.timeline {
                view.timeline = timeline;
            }
            if let Some(((_, desk), drawn)) = view.preview.as_mut().zip(shown.preview) {
                desk.take_drawn(drawn);
            }
        }
        self.note_conversation(shown.conversation.as_ref());
        self.keep_bookmark();
        self.note_option_read();
        self.refocus();
        self.needs_frame = bears_on_frames(self) != before;
    }

    /// What pane 5 compares, with the artifact's newest version so that a new one is noticed.
    /// Out of sight it compares the first review that is owed, which then opens at once.
    fn previewed(&self) -> Option<(Subject, crate::protocol::VersionId)> {
        let room = &self.view()?.room;
        if self.pane != Pane::Artifacts && !self.panes_shown.contains(&Pane::Artifacts) {
            return self.view()?.duties.iter().find_map(|duty| match &duty.subject {
                Subject::Round(_, version) => Some((duty.subject.clone(), version.clone())),
                _ => None,
            });
        }
        let of_action =
            || match self.selected_subject(Pane::Actions).filter(|_| self.pane == Pane::Actions)? {
                Subject::Action(id) => {
                    room.action(&id)?.target_artifact_id.clone().map(Subject::Artifact)
                }
                _ => None,
            };
        let is_wanted = |subject: &Subject| match subject {
            Subject::Round(id, version) if self.pane != Pane::Artifacts => {
                self.pane == Pane::Reviews
                    || room.round(id, version).is_some_and(|round| round.is_open())
            }
            _ => false,
        };
        let subject =
            of_action().or_else(|| self.selected_subject(Pane::Reviews).filter(is_wanted));
        let subject = subject.or_else(|| self.selected_subject(Pane::Artifacts))?;
        let version = match &subject {
            Subject::Round(_, version) => version,
            Subject::Artifact(id) => &room.artifacts.get(id)?.artifact.current_revision_id,
            _ => return None,
        };
        Some((subject.clone(), version.clone()))
    }

    /// Tells each room's follower what is being looked at.
    fn refocus(&mut self) {
        let wanted = self.focus();
        for index in 0..self.rooms.len() {
            let focus = wanted.clone().filter(|_| self.current == Some(index)).unwrap_or_default();
            let focus = Focus { calls: self.shows_calls_of(index), ..focus };
            let (focus, view) = (self.focus_for_inbox(index, focus), &mut self.rooms[index]);
            if view.focus != focus {
                self.effects.push(Effect::Focus(index, focus.clone()));
                view.focus = focus;
            }
        }
    }

    fn focus(&self) -> Option<Focus> {
        let (scene, shows) = (self.scene().ok()?, |pane| self.panes_shown.contains(&pane));
        let room = scene.room;
        let newest = |id| {
            let version = room.artifacts.get(id)?.artifact.current_revision_id.clone();
            Some((Clone::clone(id), Pick::Id(version)))
        };
        let mut versions: Vec<_> = self.overlays.iter().flat_map(|it| it.wants(room)).collect();
        let preview = scene.view.preview.iter().filter(|_| shows(Pane::Artifacts));
        versions.extend(preview.flat_map(|(_, desk)| desk.versions()));
        versions.extend(scene.artifact().ok().and_then(|known| newest(&known.artifact.id)));
        // Both sides of an owed review are read ahead, so that it opens at once.
        let owed = scene.view.duties.iter().filter_map(|duty| Desk::open(room, &duty.subject));
        for mut desk in owed.take(READ_AHEAD) {
            desk.resolve_base(room);
            versions.extend(desk.versions());
        }
        let unnumbered = room.unnumbered_artifacts().iter().filter(|_| shows(Pane::Artifacts));
        versions.extend(unnumbered.take(NUMBERED_AT_ONCE).filter_map(newest));

        let reviews = shows(Pane::Reviews).then(|| self.selected_subject(Pane::Reviews)).flatten();
        let action =
            [scene.subject, reviews].into_iter().flatten().find_map(|subject| match subject {
                Subject::Action(id) | Subject::Round(id, _) => Some(id),
                _ => None,
            });
        Some(Focus {
            on_screen: true,
            history: true,
            receipts: shows(Pane::Decisions),
            writing: self.all::<Form>().next().is_some() || self.top::<Confirm>().is_some(),
            action,
            versions,
            ..Focus::default()
        })
    }
}
