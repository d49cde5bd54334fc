//! The screen's state: a message goes in, effects come out. No I/O.
//!
//! A key names a command. A command, a pane or an overlay looks at what is on screen and returns
//! an [`intent::Intent`], and [`App`] hands that to the part of the state that it concerns.

mod background;
pub mod commands;
mod context;
mod desk;
mod drawing;
mod form;
mod frames;
mod input;
mod intent;
mod keys;
mod message;
mod needs;
mod overlays;
mod panes;
mod presence;
mod quitting;
mod replay;
mod rooms;
mod routing;
mod scene;
mod sending;
mod status;
#[cfg(test)]
mod tests;
mod viewer;
mod wants;

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp, tz::TimeZone};

use self::{
    background::Background,
    commands::Keymap,
    context::{Clock, Context, Settings},
    frames::LastFrame,
    intent::Destination,
    keys::Keys,
    overlays::Overlays,
    panes::Panes,
    presence::Presence,
    replay::Playback,
    rooms::{Audience, Rooms},
    scene::Scene,
    status::{Notice, StatusLine},
};
pub use self::{
    background::Job,
    frames::{Frame, FrameReport},
    message::{Effect, Msg, Target},
};
use crate::{
    client::Seat,
    config::{Config, Mistake},
    protocol::{Address, DisplayName, Origin, ParticipantId},
    room::{Replay, Room},
    store::{Recalled, Store},
    text::Tone,
};

/// What the app starts with, besides its rooms.
#[derive(Default)]
pub struct Setup {
    pub config: Config,
    pub read_only: bool,
    /// Without it, changed words stand in brackets.
    pub has_colour: bool,
    /// Rooms that the official CLI remembers.
    pub offers: Vec<Address>,
    pub replay: Option<Arc<Replay>>,
    /// The name that a new room's form offers.
    pub my_name: DisplayName,
    /// The agents whose programs end when this window does.
    pub runs: Vec<ParticipantId>,
    /// The host that a new room's form offers, where no room is open.
    pub local_host: Option<Origin>,
    /// Where the rooms are saved, for a job that searches them.
    pub store: Option<Store>,
    /// Such as tmux, which may hide the app without a word.
    pub in_multiplexer: bool,
}

pub struct App {
    context: Context,
    panes: Panes,
    overlays: Overlays,
    status: StatusLine,
    keys: Keys,
    /// What was typed while an overlay was catching up with an earlier key.
    typed_ahead: Vec<Msg>,
    presence: Presence,
    background: Background,
    last_frame: LastFrame,
    /// The list that has the keys is being searched, a slice a tick.
    searching: bool,
    effects: Vec<Effect>,
}

impl App {
    pub fn new(setup: Setup, now: Timestamp) -> Result<Self, Mistake> {
        let Setup {
            config,
            read_only,
            has_colour,
            offers,
            replay,
            my_name,
            local_host,
            store,
            runs,
            in_multiplexer,
        } = setup;
        let settings = Settings {
            keymap: Keymap::new(&config.keys)?,
            zone: config.time_zone.clone().unwrap_or_else(TimeZone::system),
            config,
            read_only,
            has_colour,
            local_host,
            store,
            runs,
            exact: false,
        };
        let clock = Clock { now, playback: replay.clone().map(|it| Playback::new(it, now)) };
        let mut app = Self {
            context: Context { settings, rooms: Rooms::new(offers, my_name), clock },
            panes: Panes::default(),
            overlays: Overlays::default(),
            status: StatusLine::default(),
            keys: Keys::default(),
            typed_ahead: Vec::new(),
            presence: Presence::new(in_multiplexer, now),
            background: Background::default(),
            last_frame: LastFrame::default(),
            searching: false,
            effects: Vec::new(),
        };
        if let Some(room) = replay.map(|replay| replay.room_at(0)) {
            let name = room.name.clone();
            let seat = Seat { read_only: true, name, ..Seat::anonymous(room.address.clone()) };
            app.add_room(Arc::new(seat), room, Recalled::default(), true);
        }
        Ok(app)
    }

    /// `now` is this machine's time.
    pub fn update(&mut self, now: Timestamp, msg: Msg) {
        self.context.clock.now = now;
        let rooms = &mut self.context.rooms;
        match msg {
            Msg::Input(event) => self.take_input(event),
            Msg::Burst(text) => self.take_burst(&text),
            Msg::Tick => self.tick(),
            Msg::Progressed(room, progress) => {
                self.context.rooms.writing_mut(Some(room)).recall_progress(progress);
            }
            Msg::Recalled { room, edits, unsent } => {
                rooms.writing_mut(Some(room)).recall_as_of(edits, unsent);
            }
            Msg::Added { seat, room, recalled, show } => self.add_room(seat, room, recalled, show),
            Msg::Room(index, room) => self.take_room(index, room),
            Msg::Wrote(key, outcome) => self.take_outcome(&key, outcome),
            Msg::Ran => {
                self.overlays.follow(&self.context, &mut self.background);
                if let Some(intent) = self.overlays.top_mut().and_then(|top| top.take_intent()) {
                    self.carry_out(intent);
                }
            }
            Msg::Text(text) => {
                if let Some(intent) = self.overlays.form_mut().map(|form| form.take_text(text)) {
                    self.carry_out(intent);
                }
            }
            Msg::Copied(Ok(said)) => self.tell(Notice::passing(Tone::Plain, said)),
            Msg::Copied(Err(why)) => self.tell(Notice::passing(Tone::Warn, why)),
            Msg::Calls(calls) => rooms.calls = calls,
            Msg::Obeyed(done) => self.tell(Notice::passing(Tone::Good, format!("✓ {done}"))),
            Msg::Trouble(what) => self.status.add_trouble(&what),
            Msg::Changed(change) => {
                if let Some(index) = rooms.take_change(change, &mut self.effects) {
                    self.assess(index);
                }
            }
        }
        if !self.overlays.is_catching_up() {
            for input in std::mem::take(&mut self.typed_ahead) {
                self.update(now, input);
            }
        }
        if let Err(why) = self.context.rooms.send_next_invite(&self.context.clock) {
            self.status.add_trouble(&why);
        }
    }

    /// What there is to do, from the updates and frames since the last call.
    pub fn take_effects(&mut self) -> Vec<Effect> {
        let mut effects = self.context.rooms.take_effects();
        effects.append(&mut self.effects);
        effects.extend(self.background.jobs.drain(..).map(Effect::Run));
        effects
    }

    /// How soon the app needs a [`Msg::Tick`].
    pub fn next_tick(&self) -> SignedDuration {
        match self.searching || self.last_frame.is_filtering {
            true => SignedDuration::ZERO,
            false => self.context.clock.next_tick(),
        }
    }

    pub fn shows_wire(&self) -> bool {
        self.panes.focused().shows_calls()
    }

    fn scene(&self) -> Scene<'_> {
        Scene { cx: &self.context, panes: &self.panes, overlays: &self.overlays }
    }

    fn tick(&mut self) {
        let now = self.context.clock.now;
        let is_hurried = self.next_tick().is_zero();
        if self.searching {
            self.search(None);
        }
        if !self.context.rooms.begin_second(now) && is_hurried {
            return;
        }
        self.status.expire(now);
        match &self.context.clock.playback {
            Some(playback) => self.carry_out(playback.play_on(now)),
            None => self.context.rooms.look_for_drafts(),
        }
        for index in self.context.rooms.due(now) {
            self.assess(index);
            self.context.rooms[index].save(now, false);
        }
    }

    fn add_room(&mut self, seat: Arc<Seat>, room: Arc<Room>, recalled: Recalled, show: bool) {
        for problem in &recalled.problems {
            self.status.add_trouble(problem);
        }
        let index = self.context.rooms.add(seat, room.clone(), recalled);
        if self.context.rooms.current == Some(index) {
            // It was asked of the seat that this one replaces.
            self.overlays.take_question();
        }
        self.take_room(index, room);
        // Never from under a form, or what is being typed would run as commands.
        if show && !self.overlays.has_dialog() {
            self.go(Destination::Room(index));
            self.context.rooms[index].recap.hold(self.context.clock.now);
        }
    }

    fn take_room(&mut self, index: usize, room: Arc<Room>) {
        let Some(open) = self.context.rooms.get_mut(index) else { return };
        open.take(room);
        if self.context.clock.playback.is_none() {
            for trouble in open.take_troubles() {
                self.status.add_trouble(&trouble);
            }
        }
        self.assess(index);
    }

    /// Works out a room's needs afresh, and announces those that are new.
    fn assess(&mut self, index: usize) {
        let Context { settings, rooms, clock } = &mut self.context;
        let in_sight = rooms.current == Some(index) || self.panes.in_inbox();
        let audience = match clock.playback {
            Some(_) => Audience::Replay,
            None if in_sight && self.presence.is_looking(clock.now) => Audience::Watching,
            None => Audience::Away,
        };
        let now = clock.in_room(&rooms[index].room);
        let new = rooms[index].assess(now, &settings.config, audience);
        self.panes.note_new_needs(&rooms[index], &new);
    }
}
