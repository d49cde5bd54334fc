//! The timeline: a lane for each participant over time, and a cursor that moves among its items.

mod axis;
mod draw;
mod ink;
mod lanes;
#[cfg(test)]
mod tests;
mod tracks;

use std::sync::Arc;

use jiff::{Timestamp, tz::TimeZone};

use self::{
    axis::{Axis, rounded},
    lanes::{Item, Lane, Messages},
};
use crate::{
    room::{Edition, Room, Subject},
    text::{Line, Needle},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Up,
    Down,
    Earlier,
    Later,
    First,
    Last,
    ZoomIn,
    ZoomOut,
}

/// Steps move among the items of the last lay-out.
#[derive(Clone, Debug, Default)]
pub struct Timeline {
    messages: Messages,
    lanes: Arc<[Lane]>,
    /// That of the room that the lanes were made of.
    edition: Edition,
    needle: Option<Needle>,
    /// The name of the chosen lane. With none, it is the lane of the newest item.
    lane: Option<String>,
    /// The chosen item. With none, it is the lane's newest, and the view follows the clock.
    item: Option<Item>,
    /// The seconds in a column. With none, everything is in view.
    zoom: Option<i64>,
    /// The scale at which everything fits.
    fit: i64,
    axis: Option<Axis>,
    /// The first lane in view.
    top: usize,
}

impl Timeline {
    pub fn lay_out(
        &mut self,
        room: &Room,
        now: Timestamp,
        zone: &TimeZone,
        width: u16,
        height: u16,
    ) -> Vec<Line> {
        if self.edition != room.edition {
            self.messages.catch_up(&room.history);
            self.lanes = lanes::of(room, &self.messages).into();
            self.edition = room.edition.clone();
        }
        let width = usize::from(width);
        let height = usize::from(height);
        let margin = draw::margin(&self.lanes, width);
        let watched = room.journal.observed.front().map(|period| period.from);
        let starts = self.lanes.iter().filter_map(|lane| Some(lane.first()?.from));
        let start = starts.chain(watched).fold(now, Ord::min);

        let mut axis = Axis::fitting(start, now, zone, width - margin);
        self.fit = axis.scale;
        self.zoom = self.zoom.filter(|zoom| *zoom < self.fit);
        if let Some(zoom) = self.zoom {
            let pinned = self.item.as_ref().map(|item| item.from);
            axis = axis.zoomed(zoom, self.axis.as_ref(), pinned, start, now);
        }
        let cursor = self.cursor();
        let shown = self.shown().collect();
        let hidden = self.lanes.len() - self.shown().count();
        let picture = draw::Picture { room, now, zone, axis: &axis, shown, hidden, cursor, margin };
        let (lines, top) = picture.draw(self.top, width, height);
        (self.axis, self.top) = (Some(axis), top);
        lines
    }

    pub fn go(&mut self, step: Step) {
        let scale = self.zoom.unwrap_or(self.fit);
        match step {
            Step::ZoomIn => self.zoom = Some(rounded(scale / 2)),
            Step::ZoomOut => self.zoom = Some(rounded(scale * 2)),
            _ => {
                if let Some((lane, item)) = self.destination(step) {
                    (self.lane, self.item) = (Some(lane.name.clone()), item);
                }
            }
        }
    }

    /// Shows only the lanes whose name matches.
    pub fn filter(&mut self, needle: Option<Needle>) {
        self.needle = needle;
    }

    pub fn selected(&self) -> Option<Subject> {
        let (lane, item) = self.cursor()?;
        item.map(|item| item.subject).or_else(|| lane.id.clone().map(Subject::Person))
    }

    fn shown(&self) -> impl Iterator<Item = &Lane> {
        self.lanes.iter().filter(|lane| self.needle.as_ref().is_none_or(|it| it.is_in(&lane.name)))
    }

    fn cursor(&self) -> Option<(&Lane, Option<Item>)> {
        let chosen = self.shown().find(|lane| Some(&lane.name) == self.lane.as_ref());
        let newest = || self.shown().min_by_key(|lane| std::cmp::Reverse(lane.last()));
        let lane = chosen.or_else(newest)?;
        Some((lane, self.item.as_ref().map_or_else(|| lane.last(), |item| lane.nearest(item))))
    }

    fn destination(&self, step: Step) -> Option<(&Lane, Option<Item>)> {
        let (lane, item) = self.cursor()?;
        let place = self.shown().position(|other| other.name == lane.name)?;
        // Crossing lanes keeps the moment, so that coming back finds the same item.
        let cross = |place| Some((self.shown().nth(place)?, self.item.clone()));
        match step {
            Step::Up => cross(place.checked_sub(1)?),
            Step::Down => cross(place + 1),
            Step::Earlier => Some((lane, lane.before(item.as_ref()?).or(item))),
            Step::Later => Some((lane, lane.after(item.as_ref()?))),
            Step::First => Some((lane, lane.first())),
            Step::Last => Some((lane, None)),
            Step::ZoomIn | Step::ZoomOut => None,
        }
    }
}
