//! Who has the speaking turn, and who is waiting for it.

pub mod rows;

use super::{Badge, Pane, names_in_room, once_read};
use crate::{
    app::{commands::Command, context::Context, intent::show, rooms::OpenRoom},
    layout::{
        contents::Contents,
        filter::Names,
        geometry::PaneId,
        list::{Kind, List},
        source::ItemKey,
    },
    room::Subject,
    text::{self, Tone},
};

pub const SHOW: Command = Command::new("turns", "Show speaking turns", |_| show(PaneId::Turns))
    .keys("4")
    .also("queue floor");

pub struct Turns;

impl Pane for Turns {
    fn name(&self) -> &'static str {
        "Turns"
    }

    fn command(&self) -> &'static Command {
        &SHOW
    }

    fn list_kind(&self) -> Kind {
        Kind::Text
    }

    fn contents(&self, cx: &Context, _: &List, width: usize) -> Contents {
        once_read(cx, width, |_, view| rows::contents(view))
    }

    fn has_tab(&self, open: &OpenRoom) -> bool {
        open.room.turn.is_some()
    }

    fn badge(&self, cx: &Context) -> Option<Badge> {
        let turn = cx.room()?.turn.as_ref()?;
        let place = turn.own.as_ref()?.queue_position;
        Some(match turn.own_grant() {
            Some(_) => Badge { text: "yours".to_owned(), tone: Tone::Good },
            None => {
                Badge { text: place.map_or("queued".to_owned(), text::ordinal), tone: Tone::Accent }
            }
        })
    }

    fn filter_names(&self, cx: &Context) -> Option<Names> {
        Some(names_in_room(cx, "mine held queued spoke"))
    }

    fn gone_to(&self, _: &Context, _: &List) -> Option<ItemKey> {
        Some(ItemKey::Subject(Subject::Turn))
    }
}
