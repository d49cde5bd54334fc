//! Why nothing is happening, and who is in the way.

pub mod rows;
mod ways_out;

use ratatui::layout::Rect;

use super::{Badge, NOTHING_SELECTED, Pane, PaneState, names_in_room, once_read};
use crate::{
    app::{
        commands::{Command, REPLAY, Scope},
        context::Context,
        intent::{Destination, Intent, Planned, show},
        overlays::detail,
        rooms::OpenRoom,
    },
    layout::{
        agents, contents::Contents, filter::Names, geometry::PaneId, list::List, source::ItemKey,
    },
    room::stalls::Rule,
    text::{Line, Tone},
};

pub const SHOW: Command =
    Command::new("stalls", "Show stalls: why nothing is happening", |_| show(PaneId::Stalls))
        .keys("7")
        .also("stuck blocked problems");

pub static STALLS: Scope =
    Scope { title: "Stalls and agents", beneath: Some(&REPLAY), commands: &[WAY_OUT] };

const WAY_OUT: Command = Command::new(
    "remedy",
    "Start a way out for the selected stall or agent",
    ways_out::of_selection,
)
.keys("x")
.hint("way out")
.also("fix unblock unstick nudge ping reassign replace");

pub struct Stalls;

impl Pane for Stalls {
    fn name(&self) -> &'static str {
        "Stalls"
    }

    fn command(&self) -> &'static Command {
        &SHOW
    }

    fn scope(&self) -> &'static Scope {
        &STALLS
    }

    fn contents(&self, cx: &Context, _: &List, width: usize) -> Contents {
        once_read(cx, width, |open, view| {
            let key = cx.may_write(Some(open.index)).ok().map(|()| cx.key_of(&WAY_OUT));
            rows::contents(view, &open.stalls, key.as_deref())
        })
    }

    fn has_tab(&self, open: &OpenRoom) -> bool {
        !open.stalls.groups.is_empty()
    }

    fn badge(&self, cx: &Context) -> Option<Badge> {
        Badge::count(cx.open()?.stalls.groups.len(), Tone::Warn)
    }

    fn filter_names(&self, cx: &Context) -> Option<Names> {
        Some(names_in_room(cx, "mine").with_states(Rule::ALL.iter().map(|rule| rule.name())))
    }

    fn open(&self, cx: &Context, state: &PaneState) -> Planned {
        let subject = self.subject(cx, state).ok_or(NOTHING_SELECTED)?;
        Ok(Intent::Go(Destination::Subject(subject)))
    }

    fn open_hint(&self) -> &'static str {
        "go there"
    }

    fn aside(&self, cx: &Context, selected: &ItemKey, area: Rect) -> Option<(String, Vec<Line>)> {
        let ItemKey::Finding(_, subject, blocker) = selected else { return None };
        let view = cx.view(area.width.into())?;
        let of_agent = || agents::aside(view, blocker.as_ref(), area.height.into());
        let (title, lines) = detail(view, subject).unwrap_or_else(of_agent);
        Some((title.to_owned(), lines))
    }
}
