//! The attention line: the one thing that most needs the user.

use crate::{
    app::{App, commands::Name, room_view::RoomView},
    layout::{panes::muted, screen::inset},
    room::LinkState,
    text::{self, Line, Tone, Wash, sentence},
};

impl App {
    /// Why the room cannot be trusted now; failing that, the one thing that most needs the user.
    pub(super) fn attention_rows(&self, width: u16) -> Vec<Line> {
        match self.view().and_then(|view| self.doubt(view)) {
            Some(doubt) => {
                let line =
                    Line::of(format!("✗ {doubt}"), Tone::Bad).truncated(usize::from(width) * 3);
                inset([line.hanging(2).washed(Wash::Alert)], width)
            }
            None => vec![self.need(width.into())],
        }
    }

    fn need(&self, width: usize) -> Line {
        let here = self.view().and_then(|view| {
            let stall = || Some(view.stalls.groups.first()?.headline.clone());
            view.duties.first().map(ToString::to_string).or_else(stall)
        });
        let elsewhere = |need: fn(&RoomView) -> Option<&String>| {
            self.rooms
                .iter()
                .find_map(|view| Some(format!("{}: {}", view.room.name(), need(view)?)))
        };
        let need = here.or_else(|| elsewhere(|view| Some(&view.duties.first()?.what)));
        let Some(need) =
            need.or_else(|| elsewhere(|view| Some(&view.stalls.groups.first()?.headline)))
        else {
            return muted(format!(" ○ {}", self.calm())).truncated(width);
        };
        let more = self
            .view()
            .map_or(0, |view| (view.duties.len() + view.stalls.groups.len()).saturating_sub(1));
        let more = if more > 0 && width >= 100 { format!("+{more} more  ") } else { String::new() };
        let go = muted(more)
            .with(self.keymap.key_of(Name::NextNeed), Tone::Key)
            .with(" go there ", Tone::Muted);
        Line::spread(Line::of(" ▲ ", Tone::Warn).with(need, Tone::Strong), go, width)
            .washed(Wash::Alert)
    }

    /// "Nothing needs you" is said only as far as it is known.
    fn calm(&self) -> String {
        let known = |view: &RoomView| {
            let state = view.room.link_state(self.now_in(&view.room));
            view.needs.is_some() && !matches!(state, LinkState::Stale { .. })
        };
        let unknown = self.rooms.iter().filter(|view| !known(view)).count();
        let mut votes = self.view().into_iter().flat_map(|view| view.room.open_decisions());
        match self
            .current
            .and_then(|at| self.write_block(Some(at)))
            .filter(|_| self.playback.is_none())
        {
            _ if self.view().is_some_and(|view| !known(view)) => "Reading the room…".to_owned(),
            Some(why) => format!("Nothing needs you here. Read-only: {why}."),
            None if votes.any(|known| known.needs_me().is_none()) => {
                "A decision is open, and this host does not say whether you have answered."
                    .to_owned()
            }
            None if unknown > 0 => format!(
                "Nothing is known to need you; {} not read yet, or not lately.",
                text::count(unknown, "room")
            ),
            None => "Nothing needs you.".to_owned(),
        }
    }

    /// Why what is on screen may not be so.
    fn doubt(&self, view: &RoomView) -> Option<String> {
        let why = view.room.link.trouble.as_deref().unwrap_or("no read has succeeded");
        match view.room.link_state(self.now_in(&view.room)) {
            LinkState::Stale { .. } if self.playback.is_some() => {
                Some("The room was not being observed at this time.".to_owned())
            }
            LinkState::Stale { .. } => Some(format!("Not live: {why}")),
            LinkState::Unreachable => Some(sentence(why)),
            _ => None,
        }
    }
}
