//! The rows of the timeline.

use jiff::{Timestamp, tz::TimeZone};

use super::{
    axis::Axis,
    ink::*,
    lanes::{Item, Kind, Lane},
    tracks::{Density, Track},
};
use crate::{
    room::{LinkState, Room, Subject},
    text::{self, Line, Tone},
};

/// The cells before the first column: the cursor's mark, a name and a space.
pub(super) fn margin(lanes: &[Lane], width: usize) -> usize {
    let longest = lanes.iter().map(|lane| text::width(&text::visible(&lane.name))).max();
    (longest.unwrap_or(0).max(9) + 3).min(width / 4)
}

pub(super) struct Picture<'a> {
    pub room: &'a Room,
    pub now: Timestamp,
    pub zone: &'a TimeZone,
    pub axis: &'a Axis,
    pub shown: Vec<&'a Lane>,
    /// Lanes that the filter hides.
    pub hidden: usize,
    pub cursor: Option<(&'a Lane, Option<Item>)>,
    pub margin: usize,
}

impl Picture<'_> {
    /// Returns the rows, and the first lane in them.
    pub fn draw(&self, top: usize, width: usize, height: usize) -> (Vec<Line>, usize) {
        let ground = self.ground();
        // In a low pane the furniture gives way, the legend first.
        let mut head = self.head(&ground);
        head.truncate(height.saturating_sub(2).min(2) / 2 * 2);
        let foot = if height > 5 { 2 } else { usize::from(height > 1) };
        let space = height - head.len() - foot;
        let density = Density::fitting(&self.shown, space);
        // Only at the least density, a row to a lane, can lanes be left over.
        let fits = space.max(1);
        let chosen = self.shown.iter().position(|lane| self.is_chosen(lane)).unwrap_or(0);
        let top = top
            .min(self.shown.len().saturating_sub(fits))
            .clamp((chosen + 1).saturating_sub(fits), chosen);

        let mut lines = head;
        for lane in self.shown.iter().skip(top).take(fits) {
            lines.extend(density.spaced.then(Line::new));
            lines.extend(density.tracks(lane).iter().map(|track| self.track(lane, track, &ground)));
        }
        lines.resize(height - foot, Line::new());
        let notes =
            [(self.shown.len().saturating_sub(fits), "out of view"), (self.hidden, "hidden")];
        let notes = notes.into_iter().filter(|(count, _)| *count > 0);
        let notes: Vec<_> =
            notes.map(|(count, why)| format!("{} {why}", text::count(count, "lane"))).collect();
        let caption = Line::spread(self.caption(), Line::of(notes.join(" · "), Tone::Warn), width);
        lines.extend([caption, legend(width)].into_iter().take(foot));
        (lines.iter().map(|line| line.truncated(width)).collect(), top)
    }

    fn is_chosen(&self, lane: &Lane) -> bool {
        self.cursor.as_ref().is_some_and(|(chosen, _)| chosen.name == lane.name)
    }

    fn item(&self) -> Option<&Item> {
        self.cursor.as_ref()?.1.as_ref()
    }

    /// What lasts is known to last only up to the last read, once that is stale.
    fn known_until(&self) -> Timestamp {
        match self.room.link_state(self.now) {
            LinkState::Stale { since } => since,
            _ => self.now,
        }
    }

    /// Each column with nothing in it: watched, not watched, or still to come.
    fn ground(&self) -> Vec<Ink<'static>> {
        let mut ground = vec![BLANK; self.axis.columns];
        ground[self.axis.range(Timestamp::MIN, self.now)].fill(UNWATCHED);
        let observed = &self.room.journal.observed;
        for period in observed {
            let until =
                if observed.back() == Some(period) { self.known_until() } else { period.until };
            ground[self.axis.range(period.from, until)].fill(IDLE);
        }
        ground
    }

    fn head(&self, ground: &[Ink]) -> Vec<Line> {
        let mut times = String::new();
        let mut ruler = ground.to_vec();
        for (column, label) in self.axis.labels(self.zone) {
            if column + label.len() <= self.axis.columns {
                times = format!("{times:column$}{label}");
            }
            ruler[column] = ("┴", Tone::Muted);
        }
        if let Some(column) = self.item().and_then(|item| self.axis.column(item.from)) {
            ruler[column] = ("▼", Tone::Accent);
        }
        let scale = Line::of(format!("  {}/col", self.axis.step()), Tone::Faint);
        vec![
            self.in_margin(Line::new()).with(times, Tone::Muted),
            inked(self.in_margin(scale), &ruler, &(0..0)),
        ]
    }

    fn in_margin(&self, line: Line) -> Line {
        line.truncated(self.margin.saturating_sub(1)).padded(self.margin)
    }

    fn track(&self, lane: &Lane, track: &Track, ground: &[Ink]) -> Line {
        let known_until = self.known_until();
        let range = |item: &Item| self.axis.range(item.from, item.until.unwrap_or(known_until));
        let is_talk = track.title.is_none();
        let mut cells = if is_talk { ground.to_vec() } else { vec![BLANK; ground.len()] };
        for item in &track.items {
            cells[range(item)].fill(match item.kind {
                Kind::Action => ACTION,
                Kind::Turn => TURN,
                Kind::Refusal => REFUSED,
                _ => OWED,
            });
        }
        let unseen = lane.posts.partition_point(|(at, _)| !is_talk || self.axis.place(*at) < 0);
        let mut posts = &lane.posts[unseen..];
        while let Some(column) = posts.first().and_then(|(at, _)| self.axis.column(*at)) {
            let count = posts.partition_point(|(at, _)| self.axis.column(*at) == Some(column));
            cells[column] = if count > 1 { MESSAGES } else { MESSAGE };
            posts = &posts[count..];
        }
        for item in &track.items {
            match (item.kind, item.until.and_then(|at| self.axis.column(at))) {
                (Kind::Approval, Some(end)) => cells[end] = APPROVED,
                (Kind::Objection, Some(end)) => cells[end] = OBJECTED,
                (Kind::Refusal, Some(end)) => cells[end] = REFUSED,
                _ => {}
            }
        }
        let long =
            track.items.iter().filter(|item| track.roomy && range(item).len() >= SHORTEST_LABELLED);
        let labels: Vec<_> = long.map(|item| (range(item), self.name_of(item))).collect();
        for (range, label) in &labels {
            write_on(&mut cells[range.clone()], label);
        }

        let chosen = self.is_chosen(lane);
        let label = match track.title {
            Some(title) => Line::of(format!("    {title}"), Tone::Faint),
            None if chosen => Line::of("▶ ", Tone::Accent).with_verbatim(&lane.name, Tone::Strong),
            None => Line::of("  ", Tone::Plain).with_verbatim(&lane.name, Tone::Plain),
        };
        let is_here =
            |item: &&Item| track.items.contains(item) || (is_talk && item.kind == Kind::Message);
        let selected = self.item().filter(|_| chosen).filter(is_here);
        inked(self.in_margin(label), &cells, &selected.map_or(0..0, range))
    }

    /// What an item is about, on one visible line.
    fn name_of(&self, item: &Item) -> String {
        let room = self.room;
        let name = match &item.subject {
            Subject::Entry(key) => {
                let logged = room.history.position(*key).ok().and_then(|at| room.history.get(at));
                let said = logged.and_then(|it| it.entry.said.as_deref()).unwrap_or_default();
                let start = &said[..said.floor_char_boundary(1_000)];
                start.split_whitespace().collect::<Vec<_>>().join(" ")
            }
            Subject::Action(id) => room.action_title(id),
            Subject::Round(action, version) => {
                room.round(action, version).map(|it| room.round_label(&it)).unwrap_or_default()
            }
            Subject::Person(id) => {
                let mut calls = room.calls.log().into_iter().flat_map(|log| log.calls(id));
                let call = calls.find(|call| call.at == item.from && call.is_refused());
                let why = |it: &crate::protocol::LoggedCall| {
                    format!("{}: {}", it.operation, it.explanation().unwrap_or_default())
                };
                call.map(why).unwrap_or_default()
            }
            _ => "the floor".to_owned(),
        };
        text::visible(&name).into_owned()
    }

    /// What is under the cursor. It names moments, not ages, so that it stands still.
    fn caption(&self) -> Line {
        let Some((lane, item)) = &self.cursor else {
            let why = if self.hidden > 0 {
                "No lane has that name."
            } else {
                "Nobody has done anything yet."
            };
            return Line::of(why, Tone::Muted);
        };
        let Some(item) = item else {
            return Line::of("Nothing was seen of ", Tone::Muted)
                .with_verbatim(&lane.name, Tone::Strong);
        };
        let local = |at| self.zone.to_datetime(at);
        let format = if local(item.from).date() == local(self.now).date() {
            "%H:%M"
        } else {
            "%-d %b %H:%M"
        };
        let lasted = match item.until {
            _ if item.kind == Kind::Message => String::new(),
            Some(until) if until <= item.from => String::new(),
            Some(until) => {
                format!(", for {}", text::age(until.duration_since(item.from).as_secs()))
            }
            None => " onwards".to_owned(),
        };
        let deed = match item.kind {
            Kind::Message => " said ",
            Kind::Refusal => " had a call refused, ",
            Kind::Action | Kind::Turn => " held ",
            Kind::Review => " owed a review of ",
            Kind::Approval => " approved ",
            Kind::Objection => " requested changes to ",
        };
        Line::of(format!("{}{lasted}  ", local(item.from).strftime(format)), Tone::Accent)
            .with_verbatim(&lane.name, Tone::Strong)
            .with(deed, Tone::Muted)
            .with_verbatim(self.name_of(item), Tone::Plain)
    }
}
