//! The rows of the timeline.

use jiff::{Timestamp, tz::TimeZone};

use super::{
    axis::Axis,
    lanes::{Item, Kind, Lane},
};
use crate::{
    room::{LinkState, Room, Subject},
    text::{self, Line, Tone, Wash},
};

/// A glyph and its tone.
type Ink = (&'static str, Tone);

const MESSAGE: Ink = ("•", Tone::Strong);
const MESSAGES: Ink = ("●", Tone::Strong);
const TURN: Ink = ("█", Tone::Accent);
const ACTION: Ink = ("━", Tone::Link);
const OWED: Ink = ("▒", Tone::Warn);
const APPROVED: Ink = ("✓", Tone::Good);
const OBJECTED: Ink = ("✗", Tone::Bad);
const IDLE: Ink = ("─", Tone::Faint);
const UNWATCHED: Ink = ("·", Tone::Faint);
const BLANK: Ink = (" ", Tone::Plain);

const LEGEND: [(Ink, &str); 8] = [
    (MESSAGE, "said"),
    (TURN, "turn"),
    (ACTION, "action"),
    (OWED, "owes review"),
    (UNWATCHED, "not watched"),
    (IDLE, "idle"),
    (APPROVED, "approved"),
    (OBJECTED, "changes requested"),
];

/// The cells before the first column: the cursor's mark, a name and a space.
pub(super) fn margin(lanes: &[Lane], width: usize) -> usize {
    let longest = lanes.iter().map(|lane| text::width(&text::visible(&lane.name))).max();
    (longest.unwrap_or(0).max(6) + 3).min(width / 4)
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
        let each = (space / self.shown.len().max(1)).clamp(1, 4);
        let fits = (space / each).max(1);
        let chosen = self.shown.iter().position(|lane| self.is_chosen(lane)).unwrap_or(0);
        let top = top
            .min(self.shown.len().saturating_sub(fits))
            .clamp((chosen + 1).saturating_sub(fits), chosen);

        let mut lines = head;
        for lane in self.shown.iter().skip(top).take(fits) {
            lines.extend(self.lane(lane, &ground, each.min(3)));
            lines.extend((each > 3).then(Line::new));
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
    fn ground(&self) -> Vec<Ink> {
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
        let (mut times, mut ruler) = (String::new(), ground.to_vec());
        for (column, label) in self.axis.labels(self.zone) {
            if column + label.len() <= self.axis.columns {
                times = format!("{times:column$}{label}");
            }
            ruler[column] = ("┴", Tone::Muted);
        }
        if let Some(column) = self.item().and_then(|item| self.axis.column(item.from)) {
            ruler[column] = ("▼", Tone::Accent);
        }
        let scale = Line::of(format!("  {}/col", text::age(self.axis.seconds())), Tone::Faint);
        vec![
            self.in_margin(Line::new()).with(times, Tone::Muted),
            inked(self.in_margin(scale), &ruler, &(0..0)),
        ]
    }

    fn in_margin(&self, line: Line) -> Line {
        line.truncated(self.margin.saturating_sub(1)).padded(self.margin)
    }

    /// Talk, actions and reviews each get a track, or share the `tracks` that there are.
    fn lane(&self, lane: &Lane, ground: &[Ink], tracks: usize) -> Vec<Line> {
        let track_of = |kind| match kind {
            Kind::Turn | Kind::Message => 0,
            Kind::Action => 1.min(tracks - 1),
            _ => tracks - 1,
        };
        let known_until = self.known_until();
        let range = |item: &Item| self.axis.range(item.from, item.until.unwrap_or(known_until));
        let mut rows = vec![vec![BLANK; ground.len()]; tracks];
        rows[0].copy_from_slice(ground);
        let mut spans: Vec<_> = lane.spans.iter().collect();
        spans.sort_by_key(|item| item.kind);
        for item in &spans {
            let ink = match item.kind {
                Kind::Action => ACTION,
                Kind::Turn => TURN,
                _ => OWED,
            };
            rows[track_of(item.kind)][range(item)].fill(ink);
        }
        let mut posts =
            &lane.posts[lane.posts.partition_point(|(at, _)| self.axis.place(*at) < 0)..];
        while let Some(column) = posts.first().and_then(|(at, _)| self.axis.column(*at)) {
            let count = posts.partition_point(|(at, _)| self.axis.column(*at) == Some(column));
            rows[0][column] = if count > 1 { MESSAGES } else { MESSAGE };
            posts = &posts[count..];
        }
        for item in
            spans.iter().filter(|item| matches!(item.kind, Kind::Approval | Kind::Objection))
        {
            if let Some(column) = item.until.and_then(|at| self.axis.column(at)) {
                rows[tracks - 1][column] =
                    if item.kind == Kind::Approval { APPROVED } else { OBJECTED };
            }
        }
        let chosen = self.is_chosen(lane);
        let row = |(track, cells): (usize, &Vec<Ink>)| {
            let label = match (track, chosen) {
                (0, true) => Line::of("▶ ", Tone::Accent).with_verbatim(&lane.name, Tone::Strong),
                (0, false) => Line::of("  ", Tone::Plain).with_verbatim(&lane.name, Tone::Plain),
                _ => Line::new(),
            };
            let selected = self.item().filter(|item| chosen && track_of(item.kind) == track);
            inked(self.in_margin(label), cells, &selected.map_or(0..0, range))
        };
        rows.iter().enumerate().map(row).collect()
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
        let room = self.room;
        let what = match &item.subject {
            Subject::Entry(key) => {
                let logged = room.history.position(*key).ok().and_then(|at| room.history.get(at));
                let said =
                    logged.and_then(|logged| logged.entry.said.as_deref()).unwrap_or_default();
                let start = &said[..said.floor_char_boundary(1_000)];
                start.split_whitespace().collect::<Vec<_>>().join(" ")
            }
            Subject::Action(id) => room.action_title(id),
            Subject::Round(action, version) => room
                .round(action, version)
                .map(|round| room.round_label(&round))
                .unwrap_or_default(),
            _ => "the floor".to_owned(),
        };
        let deed = match item.kind {
            Kind::Message => " said ",
            Kind::Action | Kind::Turn => " held ",
            Kind::Review => " owed a review of ",
            Kind::Approval => " approved ",
            Kind::Objection => " requested changes to ",
        };
        Line::of(format!("{}{lasted}  ", local(item.from).strftime(format)), Tone::Accent)
            .with_verbatim(&lane.name, Tone::Strong)
            .with(deed, Tone::Muted)
            .with_verbatim(what, Tone::Plain)
    }
}

/// Adds cells to a line, a span for each run.
fn inked(mut line: Line, cells: &[Ink], selected: &std::ops::Range<usize>) -> Line {
    let parts = [
        (&cells[..selected.start], Wash::None),
        (&cells[selected.clone()], Wash::Selected),
        (&cells[selected.end..], Wash::None),
    ];
    for (part, wash) in parts {
        for run in part.chunk_by(|a, b| a.1 == b.1) {
            let glyphs: String = run.iter().map(|(glyph, _)| *glyph).collect();
            line.push_span(&glyphs, run[0].1, wash, false);
        }
    }
    line
}

/// As many entries as fit.
fn legend(width: usize) -> Line {
    let mut line = Line::new();
    for ((glyph, tone), word) in LEGEND {
        if line.width() + 2 + word.len() <= width {
            line = line.with(glyph, tone).with(format!(" {word}  "), Tone::Muted);
        }
    }
    line
}
