//! What needs the user: working it out, announcing it once, and going to it.

use std::collections::HashSet;

use super::{App, Effect};
use crate::{
    layout::{geometry::Pane, panes, source::ItemKey},
    protocol::*,
    room::{Subject, stalls},
    text::Tone,
};

/// The identity of something that needs the user, so that it is announced only once.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Need(Option<stalls::Rule>, Subject, Option<ParticipantId>);

impl App {
    /// Works out a room's duties and stalls afresh, and announces those that are new.
    pub(super) fn assess(&mut self, index: usize) {
        let now = self.now_in(&self.rooms[index].room);
        let looking =
            self.terminal_focused && self.current == Some(index) && self.pane != Pane::Rooms;
        let view = &mut self.rooms[index];
        view.duties = view.room.duties(now);
        view.stalls = stalls::examine(&view.room, now, &self.config.stalls);
        if view.needs.is_none() && !view.room.link.settled {
            return;
        }
        let duties =
            view.duties.iter().map(|duty| (Need(None, duty.subject.clone(), None), &duty.what));
        let stalls = view.stalls.groups.iter().flat_map(|group| {
            group.findings.iter().map(|it| {
                (Need(Some(it.rule), it.subject.clone(), group.blocker.clone()), &it.summary)
            })
        });
        let needs: Vec<_> = duties.chain(stalls).collect();
        let new = view
            .needs
            .as_ref()
            .and_then(|known| needs.iter().find(|(need, _)| !known.contains(need)));
        if let Some((_, what)) = new.filter(|_| !looking && self.playback.is_none()) {
            self.effects.push(Effect::Notify(format!("{}: {what}", view.room.name())));
        }
        // A choice made among older rounds must not stand between `3`, `Enter` and a new review.
        let is_new_review = |(need, _): &(Need, _)| {
            matches!(need, Need(None, Subject::Round(..), _))
                && view.needs.as_ref().is_some_and(|known| !known.contains(need))
        };
        if let Some(list) = self
            .lists
            .get_mut(&(Some(index), Pane::Reviews))
            .filter(|_| needs.iter().any(is_new_review))
        {
            list.forget_choice();
        }
        let mut known: HashSet<_> = needs.into_iter().map(|(need, _)| need).collect();
        // While reads are under way or failing, a need that is absent may only be out of sight.
        if !view.room.link.settled || view.room.link.trouble.is_some() {
            known.extend(view.needs.take().unwrap_or_default());
        }
        view.needs = Some(known);
    }

    pub(super) fn retitle(&mut self) {
        let count: usize =
            self.rooms.iter().map(|view| view.duties.len() + view.stalls.groups.len()).sum();
        let count = if count > 0 { format!("({count}) ") } else { String::new() };
        let room = self.view().map(|view| format!("{} · ", view.room.name())).unwrap_or_default();
        let title = format!("{count}{room}roomwatch");
        if title != self.title {
            self.effects.push(Effect::Title(title.clone()));
            self.title = title;
        }
    }

    /// Goes round this room's duties and stalls, then on to the next room that has duties.
    pub(super) fn go_to_next_need(&mut self) {
        let stops = |room: usize| {
            let view = &self.rooms[room];
            let duties = view.duties.iter().map(|duty| ItemKey::Subject(duty.subject.clone()));
            let stalls = view
                .stalls
                .groups
                .iter()
                .filter_map(|group| Some(panes::stalls::key(group, group.findings.first()?)));
            duties.chain(stalls).map(move |stop| (room, stop))
        };
        let first = self.current.unwrap_or(0);
        let all: Vec<_> = (first..self.rooms.len()).chain(0..first).flat_map(stops).collect();
        let here = match self.pane {
            Pane::Turns => Some(ItemKey::Subject(Subject::Turn)),
            pane => self.selection(pane),
        };
        let at = all
            .iter()
            .position(|(room, stop)| Some(*room) == self.current && Some(stop) == here.as_ref());
        let Some((room, stop)) = all.get(at.map_or(0, |at| (at + 1) % all.len())).cloned() else {
            return self.tell(Tone::Plain, "Nothing needs you.");
        };
        self.switch_to(room);
        if let ItemKey::Subject(subject) = &stop {
            return self.go_to(subject);
        }
        self.show(Pane::Stalls);
        self.with_pane(Pane::Stalls, |list, source| list.select(source, &stop));
    }
}
