//! The calls that this window has made to the host, and the events that it has heard.

pub mod rows;

use super::{NOTHING_SELECTED, Pane, PaneState};
use crate::{
    app::{
        commands::Command,
        context::Context,
        intent::{Planned, show},
        overlays::Topic,
        rooms::OpenRoom,
    },
    layout::{
        contents::Contents,
        filter::Names,
        geometry::PaneId,
        list::{Kind, List},
        source::ItemKey,
    },
};

pub const SHOW: Command =
    Command::new("wire", "Show the wire: this window's calls to the host", |_| show(PaneId::Wire))
        .keys("9")
        .also("http requests network debug log");

pub struct Wire;

impl Pane for Wire {
    fn name(&self) -> &'static str {
        "Wire"
    }

    fn command(&self) -> &'static Command {
        &SHOW
    }

    fn list_kind(&self) -> Kind {
        Kind::Feed
    }

    fn contents(&self, cx: &Context, _: &List, width: usize) -> Contents {
        match cx.view(width) {
            Some(view) => rows::contents(view, &cx.rooms.calls),
            None => Contents::of(Vec::new(), ""),
        }
    }

    /// It is there on request.
    fn has_tab(&self, _: &OpenRoom) -> bool {
        false
    }

    fn filter_names(&self, _: &Context) -> Option<Names> {
        Some(Names::of("ok failed").with_people(Vec::new()).with_http_statuses())
    }

    fn open(&self, cx: &Context, state: &PaneState) -> Planned {
        let Some(ItemKey::Call(number)) = self.selection(cx, &state.list) else {
            return Err(NOTHING_SELECTED.into());
        };
        let call = cx.rooms.calls.iter().find(|call| call.number == number);
        Ok(Topic::Call(call.ok_or("that call has left the log")?.clone()).opening())
    }

    fn shows_calls(&self) -> bool {
        true
    }
}
