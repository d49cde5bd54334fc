//! Whether anyone is looking. Only a key or a report of focus says so, and neither for long.

use crossterm::event::Event;
use jiff::{SignedDuration, Timestamp};

pub struct Presence {
    in_multiplexer: bool,
    last_sign: Option<Timestamp>,
}

impl Presence {
    pub fn new(in_multiplexer: bool, launched: Timestamp) -> Self {
        Self { in_multiplexer, last_sign: Some(launched) }
    }

    pub fn note(&mut self, event: &Event, clock: Timestamp) {
        // A terminal that has reported losing the focus will report its return; tmux may not.
        let awaits_focus = self.last_sign.is_none() && !self.in_multiplexer;
        match event {
            Event::FocusLost => self.last_sign = None,
            Event::FocusGained => self.last_sign = Some(clock),
            Event::Resize(..) => {}
            _ if awaits_focus => {}
            _ => self.last_sign = Some(clock),
        }
    }

    /// A multiplexer may hide the app and report nothing, even if it reports other changes of
    /// focus. There a key vouches only for the frames just before it and just after.
    pub fn is_looking(&self, clock: Timestamp) -> bool {
        let lasts = match self.in_multiplexer {
            false => SignedDuration::from_mins(2),
            true => SignedDuration::from_millis(250),
        };
        self.last_sign.is_some_and(|at| clock.duration_since(at) < lasts)
    }
}
