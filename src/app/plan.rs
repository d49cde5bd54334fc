//! What a command would do, as a value. The same function tells whether a command is possible,
//! why not, and what it does, so a hint never offers what a key would refuse.

use std::rc::Rc;

use jiff::Timestamp;

use super::{
    App, Target, desk::Desk, form::FormSpec, overlay::Overlay, room_view::RoomView, viewer::Viewer,
};
use crate::{
    protocol::*,
    room::{KnownArtifact, KnownDecision, Room, Subject},
    store::DraftKey,
    text::{self, Line, Tone},
};

pub enum Plan {
    Local(Box<dyn FnOnce(&mut App)>),
    Form(Box<FormSpec>),
    Propose(Box<Proposal>),
}

/// A plan, or the reason that there is none.
pub type Planned = Result<Plan, String>;

pub fn locally(act: impl FnOnce(&mut App) + 'static) -> Planned {
    Ok(Plan::Local(Box::new(act)))
}

/// `Err(why)` unless `holds`.
pub fn require(holds: bool, why: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(why.to_owned()) }
}

type Guard = Rc<dyn Fn(&Room) -> Result<(), String>>;
type Forecast = Rc<dyn Fn(&Room) -> Option<String>>;

/// A write that is ready to go, complete with its fences.
pub struct Proposal {
    pub write: Write,
    /// Such as "Approve Release plan v2".
    pub what: String,
    /// Where it goes, if not to the room on screen.
    pub target: Option<Target>,
    /// What to say before it goes; with nothing, it goes at once.
    pub warnings: Vec<Line>,
    /// Comparisons that must each be on screen first.
    pub previews: Vec<(String, Viewer)>,
    /// Fails once the confirmation has become void.
    pub guard: Option<Guard>,
    /// A warning that follows the room while the confirmation is open, and its place among them.
    forecast: Option<(usize, Forecast)>,
    /// The draft that it uses up.
    pub draft: Option<DraftKey>,
}

impl Proposal {
    pub fn new(what: impl Into<String>, write: Write) -> Self {
        let (warnings, previews) = (Vec::new(), Vec::new());
        Self {
            write,
            what: what.into(),
            target: None,
            warnings,
            previews,
            guard: None,
            forecast: None,
            draft: None,
        }
    }

    /// Asks for a `y` first, saying this.
    pub fn saying(mut self, text: impl AsRef<str>, tone: Tone) -> Self {
        self.warnings.push(Line::of(text, tone));
        self
    }

    /// Says this before all else.
    pub fn warning_first(&mut self, text: &str) {
        self.warnings.insert(0, Line::of(text, Tone::Warn));
        self.forecast.iter_mut().for_each(|(at, _)| *at += 1);
    }

    /// Says what will follow, which others may change before the user has answered.
    pub fn foretelling(mut self, forecast: impl Fn(&Room) -> Option<String> + 'static) -> Self {
        self.forecast = Some((self.warnings.len(), Rc::new(forecast)));
        self.saying("", Tone::Plain)
    }

    pub fn foretell(&mut self, room: &Room) {
        if let Some((at, forecast)) = &self.forecast
            && let Some((line, text)) = self.warnings.get_mut(*at).zip(forecast(room))
        {
            *line = Line::of(text, Tone::Plain);
        }
    }

    /// Shows the user's own words in the confirmation.
    pub fn quoting(mut self, text: Option<&str>) -> Self {
        let lines = text.into_iter().flat_map(|text| text::paragraphs(text, Tone::Plain));
        self.warnings.extend(lines.map(|line| Line::of("│ ", Tone::Faint).join(line).hanging(2)));
        self
    }

    pub fn using(self, draft: DraftKey) -> Self {
        Self { draft: Some(draft), ..self }
    }

    pub fn to(self, target: Target) -> Self {
        Self { target: Some(target), ..self }
    }

    pub fn guarded(self, guard: impl Fn(&Room) -> Result<(), String> + 'static) -> Self {
        Self { guard: Some(Rc::new(guard)), ..self }
    }

    pub fn plan(self) -> Planned {
        Ok(Plan::Propose(Box::new(self)))
    }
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
    pub(super) fn scene(&self) -> Result<Scene<'_>, String> {
        self.scene_on(self.subject())
    }

    pub(super) fn scene_on(&self, subject: Option<Subject>) -> Result<Scene<'_>, String> {
        let view = self.view().ok_or("no room is open")?;
        Ok(Scene { app: self, view, room: &view.room, now: self.now_in(&view.room), subject })
    }

    /// Why nothing at all may be written now, if that is so.
    pub(super) fn write_block(&self, target: &Target) -> Option<String> {
        let view = if let Target::Room(index) = target { self.rooms.get(*index) } else { None };
        let why = match view {
            _ if self.playback.is_some() => "this is a replay",
            _ if self.read_only => "roomwatch was started with --read-only",
            Some(view) if view.seat.token.is_none() => {
                "you are reading without a seat; `roomwatch join URL` takes one"
            }
            _ => return view?.room.write_block(),
        };
        Some(why.to_owned())
    }
}

impl<'a> Scene<'a> {
    pub fn is_me(&self, id: &ParticipantId) -> bool {
        self.room.people.is_me(id)
    }

    pub fn holds(&self, action: &Action) -> bool {
        action.holder_id.as_ref().is_some_and(|id| self.is_me(id))
    }

    pub fn needs_work(&self) -> Result<(), String> {
        require(self.room.has_work(), "this host has no actions, artifacts or turns")
    }

    pub fn action(&self) -> Result<&'a Action, String> {
        self.needs_work()?;
        let (Some(Subject::Action(id)) | Some(Subject::Round(id, _))) = &self.subject else {
            return Err("select an action first".to_owned());
        };
        let work = self.room.actions.get(id).filter(|work| !work.is_unknown());
        Ok(&work.ok_or("the state of this action is not known")?.action)
    }

    pub fn open_action(&self) -> Result<&'a Action, String> {
        let action = self.action()?;
        require(!action.status.is_finished(), "this action has finished")?;
        Ok(action)
    }

    /// The selected artifact, or that of the selected action.
    pub fn document(&self) -> Result<&'a KnownArtifact, String> {
        self.needs_work()?;
        let id = match &self.subject {
            Some(Subject::Artifact(id)) => id,
            Some(Subject::Action(_) | Subject::Round(..)) => {
                self.action()?.target_artifact_id.as_ref().ok_or("this action has no artifact")?
            }
            _ => return Err("select an artifact first".to_owned()),
        };
        Ok(self.room.artifacts.get(id).ok_or("the artifact has not been read yet")?)
    }

    /// The selected open decision, or the one that would complete the selected action.
    pub fn decision(&self) -> Result<&'a KnownDecision, String> {
        let known = match &self.subject {
            Some(Subject::Decision(number)) => self.room.decisions.get(number).map(AsRef::as_ref),
            Some(Subject::Action(_)) => self.room.completion_decision(self.action()?),
            _ => None,
        };
        let known = known.ok_or("select a decision first")?;
        require(known.decision.is_open(), "this decision is closed")?;
        Ok(known)
    }

    pub fn desk(&self) -> Result<&'a Desk, String> {
        let desk = self.app.overlays.iter().rev().find_map(Overlay::desk);
        desk.ok_or_else(|| "open a review or an artifact first".to_owned())
    }

    /// The participants to pick from, with a name for each.
    pub fn participants(
        &self,
        keep: impl Fn(&ParticipantId) -> bool,
    ) -> (Vec<ParticipantId>, Vec<String>) {
        let people = &self.room.people;
        let ids = people.participants().map(|member| &member.id).filter(|id| keep(id));
        ids.map(|id| (id.clone(), people.called(id))).unzip()
    }

    /// Refuses only what the room's settings are known to forbid. No read says who the operator
    /// is, so that is left to the host.
    pub fn authorised(
        &self,
        act: &str,
        authority: impl Fn(&RoomConfig) -> &Option<Authority>,
    ) -> Result<(), String> {
        let allowed =
            match self.room.config.as_deref().and_then(|config| authority(config).as_ref()) {
                Some(Authority { kind: AuthorityKind::None, .. }) => false,
                Some(Authority { kind: AuthorityKind::Designated, participant_ids }) => {
                    self.room.people.me().is_none_or(|me| participant_ids.contains(me))
                }
                _ => true,
            };
        require(allowed, &format!("this room's settings do not let you {act}"))
    }
}
