//! What a command looks at: the context, and which panes and overlays are on screen.

use jiff::Timestamp;

use super::{
    commands::{REPLAY, Scope},
    context::Context,
    desk::Desk,
    overlays::Overlays,
    panes::{Panes, actions, artifacts, decisions, reviews},
    rooms::OpenRoom,
};
use crate::{
    layout::{geometry::PaneId, source::ItemKey},
    protocol::*,
    room::{Denied, KnownArtifact, KnownDecision, Room, Subject},
};

#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub cx: &'a Context,
    pub panes: &'a Panes,
    pub overlays: &'a Overlays,
}

/// A scene that has a room open, with the thing in it that a command would act on.
pub struct RoomScene<'a> {
    pub cx: &'a Context,
    pub overlays: &'a Overlays,
    pub open: &'a OpenRoom,
    pub room: &'a Room,
    pub now: Timestamp,
    pub subject: Option<Subject>,
}

impl<'a> Scene<'a> {
    pub fn in_room(self) -> Result<RoomScene<'a>, Denied> {
        self.about(self.subject())
    }

    pub fn about(self, subject: Option<Subject>) -> Result<RoomScene<'a>, Denied> {
        let Self { cx, overlays, .. } = self;
        let open = cx.require_open()?;
        Ok(RoomScene { cx, overlays, open, room: &open.room, now: cx.now(), subject })
    }

    /// What a command would act on.
    pub fn subject(self) -> Option<Subject> {
        match self.overlays.body() {
            Some(body) => body.subject(),
            None => self.panes.subject(self.cx, self.panes.focus),
        }
    }

    /// Whether that pane has the keys, with nothing in its place.
    pub fn is_at(self, pane: PaneId) -> bool {
        self.panes.focus == pane && self.overlays.body().is_none()
    }

    /// Whether one of the panes that share the screen has the keys.
    pub fn is_at_dashboard(self) -> bool {
        self.panes.focus.is_on_dashboard() && self.overlays.body().is_none()
    }

    /// What is selected in that pane, if it has the keys.
    pub fn selected_in(self, pane: PaneId) -> Option<ItemKey> {
        self.is_at(pane).then(|| self.panes.selection(self.cx, pane))?
    }

    /// The scopes whose keys work now, the most particular first.
    pub fn scopes(self) -> Vec<&'static Scope> {
        let own = match self.overlays.top() {
            Some(overlay) => overlay.scope(),
            None => self.panes.focused().scope(),
        };
        let is_on = |scope: &&Scope| **scope != REPLAY || self.cx.clock.is_replay();
        own.with_those_beneath().filter(is_on).collect()
    }

    pub fn is_form_sending(self) -> bool {
        let outbox = self.cx.writing().outbox();
        self.overlays.form().is_some_and(|form| outbox.is_sending(&form.draft_id))
    }

    pub fn desk(self) -> Result<&'a Desk, Denied> {
        open_desk(self.cx, self.overlays)
    }
}

fn open_desk<'a>(cx: &Context, overlays: &'a Overlays) -> Result<&'a Desk, Denied> {
    let why = "open a review or an artifact first";
    overlays.desk().ok_or_else(|| cx.refusal(why, &reviews::SHOW, "lists the reviews"))
}

impl<'a> RoomScene<'a> {
    pub fn action(&self) -> Result<&'a Action, Denied> {
        self.room.needs_work()?;
        let (Some(Subject::Action(id)) | Some(Subject::Round(id, _))) = &self.subject else {
            return Err(self.cx.refusal("select an action first", &actions::SHOW, "lists them"));
        };
        let known = self.room.actions.get(id).filter(|known| !known.is_unknown());
        Ok(&known.ok_or("the state of this action is not known")?.action)
    }

    /// The selected artifact, or that of the selected action.
    pub fn artifact(&self) -> Result<&'a KnownArtifact, Denied> {
        self.room.needs_work()?;
        let id = match &self.subject {
            Some(Subject::Artifact(id)) => id,
            Some(Subject::Action(_) | Subject::Round(..)) => {
                self.action()?.target_artifact_id.as_ref().ok_or("this action has no artifact")?
            }
            _ => {
                let why = "select an artifact first";
                return Err(self.cx.refusal(why, &artifacts::SHOW, "lists them"));
            }
        };
        Ok(self.room.artifacts.get(id).ok_or("the artifact has not been read yet")?)
    }

    /// The selected decision, or the one that would complete the selected action.
    pub fn decision(&self) -> Result<&'a KnownDecision, Denied> {
        let known = match &self.subject {
            Some(Subject::Decision(number)) => self.room.decisions.get(number).map(AsRef::as_ref),
            Some(Subject::Action(_)) => self.room.completion_decision(self.action()?),
            _ => None,
        };
        let why = "select a decision first";
        known.ok_or_else(|| self.cx.refusal(why, &decisions::SHOW, "lists them"))
    }

    pub fn desk(&self) -> Result<&'a Desk, Denied> {
        open_desk(self.cx, self.overlays)
    }

    /// The participants to pick from, with a name for each.
    pub fn participants(&self, with_me: bool) -> (Vec<ParticipantId>, Vec<String>) {
        let people = &self.room.people;
        let ids = people.participants().map(|member| &member.id);
        ids.filter(|id| with_me || !people.is_me(id))
            .map(|id| (id.clone(), people.called(id)))
            .unzip()
    }
}
