//! The rounds of review, and going from one that is owed to the next.

pub mod rows;

use super::{Badge, Pane, names_in_room, once_read};
use crate::{
    app::{
        commands::Command,
        context::Context,
        desk::{self, Desk},
        intent::{Destination, Intent, Planned, show},
        needs,
        rooms::OpenRoom,
        scene::Scene,
    },
    layout::{contents::Contents, filter::Names, geometry::PaneId, list::List},
    room::{Room, RoundView, Subject},
    text,
};

pub const SHOW: Command =
    Command::new("reviews", "Show reviews", |_| show(PaneId::Reviews)).keys("3").also("rounds");

pub const NEXT_REVIEW: Command =
    Command::new("next-review", "Open the next review that you owe", next_review).keys("J");

pub struct Reviews;

impl Pane for Reviews {
    fn name(&self) -> &'static str {
        "Reviews"
    }

    fn command(&self) -> &'static Command {
        &SHOW
    }

    fn contents(&self, cx: &Context, _: &List, width: usize) -> Contents {
        once_read(cx, width, |_, view| rows::contents(view))
    }

    fn has_tab(&self, open: &OpenRoom) -> bool {
        open.room.actions.values().any(|known| known.action.review.is_some())
    }

    fn badge(&self, cx: &Context) -> Option<Badge> {
        let room = cx.room()?;
        Badge::count_owing(open_rounds(room).count(), owed(room).next().is_some())
    }

    fn filter_names(&self, cx: &Context) -> Option<Names> {
        Some(names_in_room(cx, "mine open approved changes-requested cannot-pass"))
    }

    fn open_hint(&self) -> &'static str {
        "review"
    }

    /// So that its key and `Enter` always open what is owed.
    fn starts_afresh(&self, cx: &Context) -> bool {
        cx.room().is_some_and(|room| owed(room).next().is_some())
    }
}

fn open_rounds(room: &Room) -> impl Iterator<Item = RoundView<'_>> {
    room.open_work().filter_map(|known| known.open_round())
}

fn owed(room: &Room) -> impl Iterator<Item = RoundView<'_>> {
    open_rounds(room).filter(|round| room.owes_review(round))
}

pub struct OwedReview {
    pub room: usize,
    pub subject: Subject,
    pub label: String,
}

/// The review that is owed after the open one or the one last answered, or else the first: in this room, and then in the others.
pub fn next_owed(scene: Scene) -> Option<OwedReview> {
    let rooms = &scene.cx.rooms;
    let first = rooms.current.unwrap_or(0);
    let in_turn = rooms.iter().skip(first).chain(rooms.iter().take(first));
    let all: Vec<_> = in_turn.flat_map(|open| owed(&open.room).map(move |it| (open, it))).collect();
    let on_desk = scene.overlays.desk().map(Desk::topic);
    let here = all.iter().position(|(_, round)| Some(round.subject()) == on_desk);
    let answered = scene.overlays.answered.as_ref().and_then(|id| scene.cx.room()?.action(id));
    let after_answered = answered.and_then(|answered| {
        all.iter().position(|(open, round)| {
            Some(open.index) != rooms.current || round.work.action.created_at > answered.created_at
        })
    });
    let (before, after) = all.split_at(here.or(after_answered).unwrap_or(0));
    let (open, round) = after.iter().skip(usize::from(here.is_some())).chain(before).next()?;
    let mut label = text::visible(&open.room.round_label(round)).to_string();
    if Some(open.index) != rooms.current {
        label += &format!(" in {}", open.room.name());
    }
    Some(OwedReview { room: open.index, subject: round.subject(), label })
}

fn next_review(scene: Scene) -> Planned {
    let none_owed = || match needs::doubts(scene).next() {
        Some((name, why)) => format!("no other review is known; in {name}, {why}"),
        None => "you owe no other review".to_owned(),
    };
    let OwedReview { room, subject, .. } = next_owed(scene).ok_or_else(none_owed)?;
    Ok(Intent::All(vec![
        Intent::Go(Destination::RoomInPassing(room)),
        Intent::Go(Destination::Subject(subject.clone())),
        desk::opening(subject),
    ]))
}
