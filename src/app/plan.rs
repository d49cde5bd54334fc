//! What a command would do, as a value. The same function tells whether a command is possible,
//! why not, and what it does, so a hint never offers what a key would refuse.

use jiff::Timestamp;

use super::{App, desk::Desk, form::FormSpec, overlays::Deed, room_view::RoomView};
use crate::{
    protocol::*,
    room::{Denied, KnownArtifact, KnownDecision, Room, Subject},
    writes::Built,
};

pub enum Plan {
    Local(Deed),
    Form(Box<FormSpec>),
    Propose(Box<crate::writes::Proposal>),
}

/// A plan, or the reason that there is none.
pub type Planned = Result<Plan, Denied>;

pub fn locally(act: impl FnOnce(&mut App) + 'static) -> Planned {
    Ok(Plan::Local(Box::new(act)))
}

pub fn propose(built: Built) -> Planned {
    Ok(Plan::Propose(Box::new(built?)))
}

/// What the user is looking at.
pub struct Scene<'a> {
    pub app: &'a App,
    pub view: &'a RoomView,
    pub room: &'a Room,
    pub now: Timestamp,
    pub subject: Option<Subject>,
}

impl App {
    pub(super) fn scene(&self) -> Result<Scene<'_>, Denied> {
        self.scene_on(self.subject())
    }

    pub(super) fn scene_on(&self, subject: Option<Subject>) -> Result<Scene<'_>, Denied> {
        let view = self.view().ok_or("no room is open")?;
        Ok(Scene { app: self, view, room: &view.room, now: self.now_in(&view.room), subject })
    }

    /// Why nothing at all may be written now, to that room or with `None` to a host.
    pub(super) fn write_block(&self, room: Option<usize>) -> Option<String> {
        let view = room.and_then(|room| self.rooms.get(room));
        let why = match view {
            _ if self.playback.is_some() => "this is a replay",
            _ if self.read_only => "roomwatch was started with --read-only",
            Some(view) if view.forgotten => "this room has been forgotten",
            Some(view) if view.seat.token.is_none() => {
                "you are reading without a seat; `roomwatch join URL` takes one"
            }
            _ => return view?.room.write_block(),
        };
        Some(why.to_owned())
    }
}

impl<'a> Scene<'a> {
    pub fn action(&self) -> Result<&'a Action, Denied> {
        self.room.needs_work()?;
        let (Some(Subject::Action(id)) | Some(Subject::Round(id, _))) = &self.subject else {
            return Err("select an action first".into());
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
            _ => return Err("select an artifact first".into()),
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
        Ok(known.ok_or("select a decision first")?)
    }

    pub fn desk(&self) -> Result<&'a Desk, Denied> {
        Ok(self.app.all().next().ok_or("open a review or an artifact first")?)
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
