//! Which moment each column stands for.

use jiff::{Timestamp, tz::TimeZone};

const MINUTE: i64 = 60;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;

/// A column's seconds are a multiple of one of these, and the labels are one of these apart.
const UNITS: [i64; 9] = [1, 5, 30, MINUTE, 5 * MINUTE, 30 * MINUTE, HOUR, 6 * HOUR, DAY];
const LABELS: [i64; 17] = [
    15,
    30,
    MINUTE,
    2 * MINUTE,
    5 * MINUTE,
    10 * MINUTE,
    15 * MINUTE,
    30 * MINUTE,
    HOUR,
    2 * HOUR,
    3 * HOUR,
    6 * HOUR,
    12 * HOUR,
    DAY,
    2 * DAY,
    7 * DAY,
    28 * DAY,
];
const COARSEST: i64 = 10 * DAY;
/// The fewest columns between two labels.
const LABEL_GAP: i64 = 12;

/// The next round scale, which is at most a sixth coarser.
pub(super) fn rounded(seconds: i64) -> i64 {
    let seconds = seconds.clamp(1, COARSEST);
    let unit = UNITS.into_iter().rfind(|unit| unit * 6 <= seconds).unwrap_or(1);
    (seconds + unit - 1) / unit * unit
}

#[derive(Clone, Debug)]
pub(super) struct Axis {
    /// The seconds that a column stands for.
    pub scale: i64,
    pub columns: usize,
    /// The first column, counted from the local epoch.
    left: i64,
    /// The zone's offset in seconds, so that labels fall on round local times.
    offset: i64,
}

impl Axis {
    /// The finest axis that holds `start` and ends now.
    pub fn fitting(start: Timestamp, now: Timestamp, zone: &TimeZone, columns: usize) -> Self {
        let span = now.as_second() - start.as_second();
        let steps = columns.max(2) as i64 - 1;
        let scale = rounded((span + steps - 1) / steps);
        let offset = zone.to_offset(now).seconds();
        let axis = Self { scale, columns, left: 0, offset: offset.into() };
        Self { left: axis.left_for_end(now), ..axis }
    }

    /// A finer axis, which ends now, or else moves no more than it must to show `pinned`.
    pub fn zoomed(
        self,
        scale: i64,
        before: Option<&Self>,
        pinned: Option<Timestamp>,
        start: Timestamp,
        now: Timestamp,
    ) -> Self {
        let axis = Self { scale, ..self };
        let left = match (pinned, before) {
            (None, _) => axis.left_for_end(now),
            (Some(at), Some(before)) if before.scale == scale && before.column(at).is_some() => {
                before.left
            }
            (Some(at), _) => axis.absolute(at) - axis.columns as i64 / 2,
        };
        Self { left: left.max(axis.absolute(start)).min(axis.left_for_end(now)), ..axis }
    }

    /// A column's time, exactly.
    pub fn step(&self) -> String {
        let units = [(DAY, "d"), (HOUR, "h"), (MINUTE, "m")];
        let (unit, letter) =
            units.into_iter().find(|it| self.scale % it.0 == 0).unwrap_or((1, "s"));
        format!("{}{letter}", self.scale / unit)
    }

    /// The column of a moment, which may lie outside the view.
    pub fn place(&self, at: Timestamp) -> i64 {
        self.absolute(at) - self.left
    }

    pub fn column(&self, at: Timestamp) -> Option<usize> {
        usize::try_from(self.place(at)).ok().filter(|column| *column < self.columns)
    }

    /// The columns in view that a period touches.
    pub fn range(&self, from: Timestamp, until: Timestamp) -> std::ops::Range<usize> {
        let clamp = |place: i64| place.clamp(0, self.columns as i64) as usize;
        clamp(self.place(from))..clamp(self.place(until.max(from)) + 1)
    }

    /// The columns that carry a label, with that label.
    pub fn labels(&self, zone: &TimeZone) -> impl Iterator<Item = (usize, String)> {
        let least = self.scale * LABEL_GAP;
        let every = LABELS.into_iter().find(|every| *every >= least).unwrap_or(140 * DAY);
        (0..self.columns).filter_map(move |column| {
            let end = (self.left + column as i64 + 1) * self.scale - 1;
            let local = Some(end - end.rem_euclid(every)).filter(|it| end - it < self.scale)?;
            let at = Timestamp::from_second(local - self.offset).ok()?;
            let format = match () {
                () if local % DAY == 0 => "%-d %b",
                () if every < MINUTE => "%H:%M:%S",
                () => "%H:%M",
            };
            Some((column, zone.to_datetime(at).strftime(format).to_string()))
        })
    }

    fn absolute(&self, at: Timestamp) -> i64 {
        (at.as_second() + self.offset).div_euclid(self.scale)
    }

    fn left_for_end(&self, end: Timestamp) -> i64 {
        self.absolute(end) + 1 - self.columns as i64
    }
}
