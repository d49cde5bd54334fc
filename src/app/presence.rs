//! Whether anyone is looking. Only a key or a report of focus says so, and neither for long.

use crossterm::event::Event;
use jiff::{SignedDuration, Timestamp};

/// What stands between the app and the terminal.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Between {
    #[default]
    Nothing,
    /// A tmux whose commands can be run from here.
    Tmux,
    /// Another multiplexer, or a tmux at the near end of ssh.
    Multiplexer,
}

pub struct Presence {
    between: Between,
    last_sign: Option<Timestamp>,
}

impl Presence {
    pub fn new(between: Between, launched: Timestamp) -> Self {
        Self { between, last_sign: Some(launched) }
    }

    pub fn note(&mut self, event: &Event, clock: Timestamp) {
        // A terminal that has reported losing the focus will report its return; tmux may not.
        let awaits_focus = self.last_sign.is_none() && self.between == Between::Nothing;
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
        let lasts = match self.between {
            Between::Nothing => SignedDuration::from_mins(2),
            Between::Tmux | Between::Multiplexer => SignedDuration::from_millis(250),
        };
        self.last_sign.is_some_and(|at| clock.duration_since(at) < lasts)
    }
}
