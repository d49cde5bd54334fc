//! All that a pane or an overlay may look at: the settings, the rooms and the time.

use jiff::{SignedDuration, Timestamp, tz::TimeZone};

use super::{
    commands::{Command, Keymap},
    desk,
    panes::{actions, artifacts, inbox},
    replay::Playback,
    rooms::{OpenRoom, Rooms, Writing},
};
use crate::{
    config::Config,
    layout::view::View,
    protocol::{Origin, ParticipantId},
    room::{Denied, Instead, Room},
    store::Store,
    text::{Line, Tone},
};

pub struct Context {
    pub settings: Settings,
    pub rooms: Rooms,
    pub clock: Clock,
}

pub struct Settings {
    pub config: Config,
    pub keymap: Keymap,
    pub zone: TimeZone,
    pub read_only: bool,
    pub has_colour: bool,
    pub local_host: Option<Origin>,
    /// Only a job may use it, since that reads the disk.
    pub store: Option<Store>,
    /// The agents whose programs end when this window does.
    pub runs: Vec<ParticipantId>,
    /// Markdown is shown as its exact source.
    pub exact: bool,
}

pub struct Clock {
    /// This machine's time.
    pub now: Timestamp,
    pub playback: Option<Playback>,
}

impl Clock {
    /// The time by a room's own host, or in a replay the time being shown.
    pub fn in_room(&self, room: &Room) -> Timestamp {
        self.playback.as_ref().map_or_else(|| room.link.host_time(self.now), |it| it.now)
    }

    pub fn is_replay(&self) -> bool {
        self.playback.is_some()
    }

    pub fn next_tick(&self) -> SignedDuration {
        let is_playing = self.playback.as_ref().is_some_and(|it| it.playing);
        let rest_of_second = 1000 - i64::from(self.now.subsec_millisecond());
        SignedDuration::from_millis(if is_playing { 50 } else { rest_of_second })
    }
}

impl Context {
    /// The room on screen, or in the inbox the one that was on screen last.
    pub fn open(&self) -> Option<&OpenRoom> {
        self.rooms.get(self.rooms.current?)
    }

    pub fn require_open(&self) -> Result<&OpenRoom, Denied> {
        self.open().ok_or_else(|| self.refusal("no room is open", &inbox::SHOW, "lists the rooms"))
    }

    pub fn room(&self) -> Option<&Room> {
        self.open().map(|open| &*open.room)
    }

    pub fn writing(&self) -> &Writing {
        self.rooms.writing(self.rooms.current)
    }

    /// By the host of the room on screen, if there is one.
    pub fn now(&self) -> Timestamp {
        self.room().map_or(self.clock.now, |room| self.clock.in_room(room))
    }

    pub fn view(&self, width: usize) -> Option<View<'_>> {
        Some(self.view_of(self.open()?, width))
    }

    pub fn view_of<'a>(&'a self, open: &'a OpenRoom, width: usize) -> View<'a> {
        let Settings { zone, exact, .. } = &self.settings;
        View { room: &open.room, now: self.clock.in_room(&open.room), zone, width, exact: *exact }
    }

    /// How to run a command, for use in a sentence.
    pub fn key_of(&self, command: &Command) -> String {
        self.settings.keymap.key_of(command)
    }

    /// A command's key, and then what it does.
    pub fn key_line(&self, command: &Command, does: &str) -> Line {
        Line::of(self.key_of(command), Tone::Key).with(format!(" {does}"), Tone::Muted)
    }

    /// A refusal that names the key that would work.
    pub fn refusal(&self, why: &str, instead: &Command, does: &str) -> Denied {
        format!("{why}; {} {does}", self.key_of(instead)).into()
    }

    /// The reason, with the key for what could be done instead.
    pub fn explain(&self, Denied { why, instead }: Denied) -> String {
        let (command, does) = match instead {
            None => return why,
            Some(Instead::TakeOver) => (&actions::TAKE_OVER, "takes over"),
            Some(Instead::Override) => (&actions::OVERRIDE, "overrides it"),
            Some(Instead::RequestReview) => (&actions::REQUEST_REVIEW, "requests one"),
            Some(Instead::ClaimArtifact) => (&artifacts::CLAIM, "in its pane takes one"),
            Some(Instead::ReviewAlone) => (&desk::REVIEW_ALONE, "reviews it on its own"),
        };
        self.refusal(&why, command, does).why
    }

    /// Whether anything at all may be written now, to that room or with `None` to a host.
    pub fn may_write(&self, room: Option<usize>) -> Result<(), Denied> {
        let why = match room.and_then(|room| self.rooms.get(room)) {
            _ if self.clock.is_replay() => Some("this is a replay".to_owned()),
            _ if self.settings.read_only => {
                Some("roomwatch was started with --read-only".to_owned())
            }
            open => open.and_then(OpenRoom::write_block),
        };
        why.map_or(Ok(()), |why| Err(why.into()))
    }
}
