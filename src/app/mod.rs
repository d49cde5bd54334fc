//! Screen state and commands: a message goes in, effects come out. No I/O.

mod addresses;
mod agents;
mod attention;
mod background;
pub mod commands;
mod completion;
mod contents;
mod desk;
mod drafts;
mod drawing;
mod field;
mod form;
mod gaze;
mod input;
mod message;
mod navigate;
mod notice;
mod options;
mod outcomes;
mod overlays;
mod pickers;
mod pin;
mod plan;
mod plans;
mod playback;
mod quitting;
mod reading;
mod recapping;
mod recruiting;
mod room_view;
mod saved_rooms;
mod sending;
mod shown;
mod typing;
mod viewer;

use std::{collections::HashMap, sync::Arc};

use jiff::{SignedDuration, Timestamp, tz::TimeZone};
use ratatui::layout::Rect;

use self::{
    background::Background, commands::Keymap, drafts::Writing, notice::Notice, overlays::Overlay,
    playback::Playback, room_view::RoomView,
};
pub use self::{
    background::{Job, QUICK},
    gaze::Between,
    message::{Effect, Msg, Target},
    shown::{Frame, Shown},
};
use crate::{
    client::Call,
    config::{Config, Mistake},
    layout::{geometry::Pane, list::List},
    protocol::{Address, DisplayName},
    room::{Replay, Room},
};

const ASSESSED_EACH_SECOND: usize = 10;

/// What the app starts with, besides its rooms.
#[derive(Default)]
pub struct Setup {
    pub config: Config,
    pub read_only: bool,
    /// Rooms that the official CLI remembers.
    pub offers: Vec<Address>,
    pub replay: Option<Arc<Replay>>,
    /// The name that a new room's form offers.
    pub my_name: DisplayName,
    pub between: Between,
}

pub struct App {
    config: Config,
    keymap: Keymap,
    zone: TimeZone,
    read_only: bool,
    offers: Vec<Address>,
    playback: Option<Playback>,
    my_name: DisplayName,
    between: Between,

    rooms: Vec<RoomView>,
    current: Option<usize>,
    pane: Pane,
    /// Where `Esc` returns to from a pane that is not on the dashboard.
    home: Pane,
    zoomed: bool,
    /// Markdown is shown as its exact source.
    exact: bool,
    /// The list that has the keys is being searched, a slice a tick.
    searching: bool,
    /// A list on screen is being filtered, a slice a frame.
    filtering: bool,
    /// The second in which the rooms were last looked over.
    looked_over: i64,
    /// By room, or by `None` for the list of rooms.
    lists: HashMap<(Option<usize>, Pane), List>,
    overlays: Vec<Box<dyn Overlay>>,
    notice: Option<Notice>,
    lobby: Writing,
    calls: Vec<Arc<Call>>,
    background: Background,
    options_read: options::OptionsRead,

    keys: input::Keys,
    panes_shown: Vec<Pane>,
    /// What the last frame showed has changed what the next would.
    needs_frame: bool,
    /// Where the last frame put each pane and tab, for the mouse.
    regions: Vec<(Rect, input::Region)>,
    gaze: gaze::Gaze,
    recruiting: Option<recruiting::Recruiting>,
    title: String,
    /// This machine's time.
    clock: Timestamp,
    effects: Vec<Effect>,
}

impl App {
    pub fn new(setup: Setup, clock: Timestamp) -> Result<Self, Mistake> {
        let Setup { config, read_only, offers, replay, my_name, between } = setup;
        let mut app = Self {
            keymap: Keymap::new(&config.keys)?,
            zone: config.time_zone.clone().unwrap_or_else(TimeZone::system),
            config,
            read_only,
            offers,
            playback: None,
            rooms: Vec::new(),
            current: None,
            pane: Pane::Inbox,
            home: Pane::Conversation,
            zoomed: false,
            exact: false,
            searching: false,
            filtering: false,
            looked_over: 0,
            lists: HashMap::new(),
            overlays: Vec::new(),
            notice: None,
            lobby: Writing::default(),
            calls: Vec::new(),
            background: Background::default(),
            options_read: Default::default(),
            keys: input::Keys::default(),
            panes_shown: Vec::new(),
            needs_frame: false,
            regions: Vec::new(),
            gaze: gaze::Gaze::new(between, clock),
            recruiting: None,
            my_name,
            between,
            title: String::new(),
            clock,
            effects: Vec::new(),
        };
        if let Some(replay) = replay {
            app.start_playback(replay);
        }
        Ok(app)
    }

    /// `clock` is this machine's time.
    pub fn update(&mut self, clock: Timestamp, msg: Msg) {
        self.clock = clock;
        match msg {
            Msg::Input(event) => self.take_input(event),
            Msg::Burst(text) => self.take_burst(&text),
            Msg::Tick => self.tick(),
            Msg::Recalled { room, edits, unsent } => {
                let writing = self.writing_mut(Some(room));
                if writing.edits == edits {
                    writing.recall(unsent);
                }
            }
            Msg::Added { seat, room, recalled, show } => {
                recalled.problems.iter().for_each(|problem| self.add_trouble(problem));
                self.offers.retain(|offer| *offer != seat.address);
                self.rooms.push(RoomView::new(seat, room.clone(), recalled));
                self.take_room(self.rooms.len() - 1, room);
                // Never from under a form, or what is being typed would run as commands.
                if show && self.overlays.iter().all(|overlay| overlay.fills_body()) {
                    self.open_room(self.rooms.len() - 1);
                    self.view_mut().into_iter().for_each(|view| view.recapping.hold(clock));
                }
            }
            Msg::Room(index, room) => self.take_room(index, room),
            Msg::Wrote(key, outcome) => self.take_outcome(&key, outcome),
            Msg::Ran => {}
            Msg::Text(text) => self.take_text(text),
            Msg::Calls(calls) => self.calls = calls,
            Msg::Trouble(what) => self.add_trouble(&what),
            Msg::Changed(change) => self.take_change(change),
        }
        self.recruit();
    }

    /// What there is to do, from the updates and frames since the last call.
    pub fn take_effects(&mut self) -> Vec<Effect> {
        self.effects.extend(self.background.jobs.drain(..).map(Effect::Run));
        std::mem::take(&mut self.effects)
    }

    /// How soon the app needs a [`Msg::Tick`].
    pub fn next_tick(&self) -> SignedDuration {
        if self.searching || self.filtering {
            return SignedDuration::ZERO;
        }
        let hurried = self.playback.as_ref().is_some_and(|it| it.playing);
        SignedDuration::from_millis(if hurried {
            50
        } else {
            1000 - i64::from(self.clock.subsec_millisecond())
        })
    }

    pub fn shows_wire(&self) -> bool {
        self.pane == Pane::Wire
    }

    fn tick(&mut self) {
        let second = self.clock.as_second();
        if std::mem::replace(&mut self.looked_over, second) == second
            && (self.searching || self.filtering)
        {
            return self.search_on();
        }
        let edits = self.writing(self.current).edits;
        let room = self.current.filter(|at| self.playback.is_none() && !self.rooms[*at].forgotten);
        self.effects.extend(room.map(|room| Effect::Recall { room, edits }));
        self.play();
        self.search_on();
        self.notice.take_if(|notice| notice.until.is_some_and(|until| until <= self.clock));
        // A room is assessed whenever it changes. For what time alone changes, those off screen take turns.
        let (turns, current) = (self.rooms.len().div_ceil(ASSESSED_EACH_SECOND), self.current);
        let is_due = |index: &usize| {
            (second as usize + index).is_multiple_of(turns) || current == Some(*index)
        };
        for index in (0..self.rooms.len()).filter(is_due) {
            self.assess(index);
            self.keep_marks(index);
            self.effects.extend(
                self.rooms[index]
                    .memory_to_keep(self.clock, false)
                    .map(|keep| Effect::Keep(index, keep)),
            );
        }
    }

    fn take_room(&mut self, index: usize, room: Arc<Room>) {
        if let Some(view) = self.rooms.get_mut(index) {
            view.take(room);
            let upsets = if self.playback.is_none() { view.take_upsets() } else { Vec::new() };
            self.assess(index);
            upsets.iter().for_each(|upset| self.add_trouble(upset));
        }
    }

    fn view(&self) -> Option<&RoomView> {
        self.rooms.get(self.current?)
    }

    fn view_mut(&mut self) -> Option<&mut RoomView> {
        self.rooms.get_mut(self.current?)
    }

    /// The time by a room's own host, or in a replay the time being shown.
    fn now_in(&self, room: &Room) -> Timestamp {
        self.playback
            .as_ref()
            .map_or_else(|| room.link.host_time(self.clock), |playback| playback.now)
    }
}
