//! Commands: one table drives the keys, the hints, the palette, the help and the key reference.

mod hints;
mod keymap;
mod reference;
mod table;

pub use self::{
    keymap::Keymap,
    reference::{help, key_reference},
    table::{COMMANDS, Name},
};
use super::{
    App, Notice,
    plan::{Planned, Scene, locally},
};
use crate::{
    layout::geometry::Pane,
    room::{Subject, require},
    text::Tone,
};

pub struct Command {
    pub id: Name,
    /// Its name in `config.toml`.
    pub name: &'static str,
    pub scope: Scope,
    keys: &'static [&'static str],
    hint: Hint,
    pub title: &'static str,
    run: Run,
}

/// Where a command's keys work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Always,
    Global,
    Motion,
    Actions,
    Artifacts,
    Desk,
    /// A version's text or an option's.
    Reader,
    Options,
    Decisions,
    Stalls,
    Timeline,
    Inbox,
    Replay,
    Typing,
    Confirm,
}

#[derive(Clone, Copy)]
enum Hint {
    No,
    Says(&'static str),
    /// Words that depend on the moment; `None` leaves the hint out.
    Live(fn(&App) -> Option<&'static str>),
}

#[derive(Clone, Copy)]
enum Run {
    /// Possible wherever its scope is.
    Do(fn(&mut App)),
    /// Like `Do`, but it may let a write go, so a held key must not repeat it.
    Commit(fn(&mut App)),
    Try(fn(&App) -> Planned),
    /// Leads to a write in the room on screen.
    Write(fn(&Scene) -> Planned),
}

impl Scope {
    fn is_modal(self) -> bool {
        matches!(self, Self::Typing | Self::Confirm)
    }

    /// Whether one key could reach both at once.
    fn overlaps(self, other: Self) -> bool {
        let reaches = |wide, narrow: Self| match wide {
            Self::Always => true,
            Self::Motion => narrow != Self::Typing,
            Self::Global | Self::Replay => !narrow.is_modal(),
            Self::Reader => matches!(narrow, Self::Reader | Self::Desk | Self::Options),
            _ => wide == narrow,
        };
        reaches(self, other) || reaches(other, self)
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Always => "Always",
            Self::Global => "Anywhere",
            Self::Motion => "Moving",
            Self::Actions => "Actions",
            Self::Artifacts => "Artifacts",
            Self::Desk => "The review desk",
            Self::Reader => "Reading a version or an option",
            Self::Options => "An open option",
            Self::Decisions => "Decisions",
            Self::Stalls => "Stalls and agents",
            Self::Timeline => "Timeline",
            Self::Inbox => "Inbox",
            Self::Replay => "Replay",
            Self::Typing => "While typing",
            Self::Confirm => "Confirmations",
        }
    }
}

impl Name {
    pub fn command(self) -> &'static Command {
        &COMMANDS[self as usize]
    }

    pub(super) fn showing(pane: Pane) -> Self {
        match pane {
            Pane::Conversation => Self::Conversation,
            Pane::Actions => Self::Actions,
            Pane::Reviews => Self::Reviews,
            Pane::Turns => Self::Turns,
            Pane::Artifacts => Self::Artifacts,
            Pane::Decisions => Self::Decisions,
            Pane::Stalls => Self::Stalls,
            Pane::Timeline => Self::Timeline,
            Pane::Wire => Self::Wire,
            Pane::Inbox => Self::Inbox,
        }
    }
}

impl Command {
    pub fn may_write(&self) -> bool {
        matches!(self.run, Run::Commit(_) | Run::Write(_))
    }
}

impl App {
    /// The scopes whose keys work now, the most particular first.
    pub(super) fn scopes(&self) -> Vec<Scope> {
        let own = match self.overlays.last().map(|overlay| overlay.scope()) {
            Some(Some(Scope::Typing)) => return vec![Scope::Typing, Scope::Always],
            Some(Some(Scope::Confirm)) => {
                return vec![Scope::Confirm, Scope::Motion, Scope::Always];
            }
            Some(own) => own,
            None => match self.pane {
                Pane::Actions => Some(Scope::Actions),
                Pane::Artifacts => Some(Scope::Artifacts),
                Pane::Decisions => Some(Scope::Decisions),
                Pane::Stalls => Some(Scope::Stalls),
                Pane::Timeline => Some(Scope::Timeline),
                Pane::Inbox => Some(Scope::Inbox),
                _ => None,
            },
        };
        let replay = self.playback.as_ref().map(|_| Scope::Replay);
        let reader = matches!(own, Some(Scope::Desk | Scope::Options)).then_some(Scope::Reader);
        own.into_iter()
            .chain(reader)
            .chain(replay)
            .chain([Scope::Global, Scope::Motion, Scope::Always])
            .collect()
    }

    /// What a command would do now, or why it cannot.
    pub(super) fn plan(&self, command: &Command) -> Planned {
        self.plan_on(command, || self.subject())
    }

    pub(super) fn plan_on(
        &self,
        command: &Command,
        subject: impl FnOnce() -> Option<Subject>,
    ) -> Planned {
        match command.run {
            Run::Do(act) | Run::Commit(act) => {
                require(
                    self.scopes().contains(&command.scope),
                    format!("that belongs to: {}", command.scope.title()),
                )?;
                locally(act)
            }
            Run::Try(plan) => plan(self),
            Run::Write(plan) => {
                let room = self.current.ok_or("no room is open")?;
                self.write_block(Some(room)).map_or(Ok(()), Err)?;
                plan(&self.scene_on(subject())?)
            }
        }
    }

    /// Returns whether it was possible.
    pub(super) fn run(&mut self, command: &Command) -> bool {
        // A lost answer stays on screen until it is dismissed, since its evidence may still come.
        let dismissed = command.id == Name::Back
            && self.notice.as_ref().is_some_and(|notice| notice.unknown.is_some());
        // Someone who scrolls on while a write is under way must still get to read its refusal.
        let stays = |notice: &Notice| {
            notice.unknown.is_some() || (notice.tone == Tone::Bad && command.scope == Scope::Motion)
        };
        self.notice.take_if(|notice| dismissed || !stays(notice));
        if dismissed {
            return true;
        }
        let (id, planned) = (command.id, self.plan(command));
        if planned.is_err() {
            self.refuse_while(move |app| app.plan(id.command()).err());
        }
        planned.is_ok() && self.carry_out(planned)
    }

    /// The key and words of everything that is possible now and worth a hint.
    pub(super) fn hints(&self) -> Vec<(String, &'static str)> {
        let subject = self.subject();
        let hint = |command: &Command| {
            let words = match command.hint {
                Hint::No => return None,
                Hint::Says(words) => words,
                Hint::Live(words) => words(self)?,
            };
            self.plan_on(command, || subject.clone()).ok()?;
            Some((self.keymap.first_key(command.id)?.to_string(), words))
        };
        let scopes = self.scopes();
        let mut commands: Vec<_> = scopes
            .iter()
            .flat_map(|scope| COMMANDS.iter().filter(|it| it.scope == *scope))
            .collect();
        commands.sort_by_key(|command| command.id != Name::Open);
        commands.into_iter().filter_map(hint).collect()
    }
}
