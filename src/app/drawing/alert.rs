//! The attention line: the one thing that most needs the user.

use crate::{
    app::{App, commands::Name, room_view::RoomView},
    inbox::Standing,
    layout::{geometry::Pane, panes::muted, screen::inset},
    room::{LinkState, Room},
    text::{self, Line, Tone, Wash, sentence},
};

/// In seconds. The age of an all-clear is told in these steps, so that a quiet screen stays still.
const AGE_STEP: i64 = 15;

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
        let Some((shown, next)) = self.bearings() else {
            return muted(format!(" ○ {}", self.calm())).truncated(width);
        };
        let place = |index: usize| match self.current == Some(index) && self.pane != Pane::Inbox {
            true => String::new(),
            false => format!("{}: ", self.rooms[index].room.name()),
        };
        let more = self.rooms.iter().map(|view| view.inbox.open().count()).sum::<usize>() - 1;
        let more = if more > 0 && width >= 100 { format!("+{more} more  ") } else { String::new() };
        let way = match shown == next {
            true => muted("go there"),
            false => muted(format!("next: {}{}", place(next.0), next.1.what)).truncated(width / 3),
        };
        let key = Line::of(format!("{} ", self.keymap.key_of(Name::NextNeed)), Tone::Key);
        let go = muted(more).join(key).join(way).with(" ", Tone::Plain);
        let need = format!("{}{}", place(shown.0), shown.1);
        Line::spread(Line::of(" ▲ ", Tone::Warn).with(need, Tone::Strong), go, width)
            .washed(Wash::Alert)
    }

    /// "Nothing needs you" is said only as far as it is known.
    pub(in crate::app) fn calm(&self) -> String {
        let doubt = |view: &RoomView| match view.is_known {
            _ if view.forgotten || self.playback.is_some() => None,
            true => view.inbox.doubt(&view.room, self.now_in(&view.room)),
            false => Some("the room has not been read".to_owned()),
        };
        let doubts = self.rooms.iter().filter_map(|view| Some((view.room.name(), doubt(view)?)));
        let doubts: Vec<_> = doubts.collect();
        let aside = self.rooms.iter().flat_map(|view| view.inbox.all());
        let put_off = aside.filter(|need| matches!(need.standing, Standing::PutOff { .. })).count();
        let here = self.view().filter(|_| self.pane != Pane::Inbox && self.playback.is_none());
        let block = here.and_then(|_| self.write_block(self.current));
        let as_of = self.as_of().unwrap_or_default();
        match (&doubts[..], block) {
            _ if let Some(why) = here.and_then(|view| view.room.link.setback.as_ref()) => {
                why.to_string()
            }
            _ if here.is_some_and(|view| !view.is_known) => "Reading the room…".to_owned(),
            ([(name, why)], _) => format!("Nothing is known to need you; in {name}, {why}."),
            ([_, ..], _) => {
                format!("Nothing is known to need you; {} rooms are not all in view.", doubts.len())
            }
            (_, Some(why)) => format!("Nothing needs you here. Read-only: {why}."),
            _ if put_off > 0 => {
                format!("Nothing needs you now{as_of}; {put_off} put off until later.")
            }
            _ => format!("Nothing needs you{as_of}."),
        }
    }

    /// A stream that has gone silent looks like a quiet room, so only a read vouches for calm.
    fn as_of(&self) -> Option<String> {
        let rooms = self.rooms.iter().filter(|view| !view.forgotten && !view.room.concluded);
        let age = |room: &Room| Some(self.now_in(room).duration_since(room.link.last_read?));
        let oldest = rooms.filter_map(|view| age(&view.room)).max()?.as_secs();
        let rounded = oldest / AGE_STEP * AGE_STEP;
        (rounded > 0 && self.playback.is_none())
            .then(|| format!(", as of {} ago", text::age(rounded)))
    }

    /// Why what is on screen may not be so.
    fn doubt(&self, view: &RoomView) -> Option<String> {
        let why = view.room.link.trouble.as_deref().unwrap_or("the host has not answered lately");
        match view.room.link_state(self.now_in(&view.room)) {
            LinkState::Stale { .. } if self.playback.is_some() => {
                Some("The room was not being observed at this time.".to_owned())
            }
            // The header says that it is from the disk, and so far nothing has gone wrong.
            _ if view.room.link.from_disk && view.room.link.trouble.is_none() => None,
            LinkState::Stale { .. } => Some(format!("Not live: {why}")),
            LinkState::Unreachable => Some(sentence(why)),
            _ => None,
        }
    }
}
