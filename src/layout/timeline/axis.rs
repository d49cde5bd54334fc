//! Which moment each column stands for.

use jiff::{Timestamp, tz::TimeZone};

const MINUTE: i64 = 60;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;

/// Seconds to a column, with the seconds between two labels. No scale is under five seconds, so
/// the picture of a quiet room stands still.
pub(super) const SCALES: [(i64, i64); 23] = [
    (5, MINUTE),
    (10, 2 * MINUTE),
    (15, 5 * MINUTE),
    (20, 5 * MINUTE),
    (30, 5 * MINUTE),
    (40, 10 * MINUTE),
    (MINUTE, 15 * MINUTE),
    (90, 15 * MINUTE),
    (2 * MINUTE, 30 * MINUTE),
    (3 * MINUTE, 30 * MINUTE),
    (4 * MINUTE, HOUR),
    (5 * MINUTE, HOUR),
    (10 * MINUTE, 2 * HOUR),
    (15 * MINUTE, 3 * HOUR),
    (20 * MINUTE, 4 * HOUR),
    (30 * MINUTE, 6 * HOUR),
    (HOUR, 12 * HOUR),
    (2 * HOUR, DAY),
    (4 * HOUR, 2 * DAY),
    (12 * HOUR, 7 * DAY),
    (DAY, 14 * DAY),
    (3 * DAY, 30 * DAY),
    (10 * DAY, 120 * DAY),
];

#[derive(Clone, Debug)]
pub(super) struct Axis {
    /// An index into [`SCALES`].
    pub scale: usize,
    pub columns: usize,
    /// The first column, counted from the local epoch.
    left: i64,
    /// The zone's offset in seconds, so that labels fall on round local times.
    offset: i64,
}

impl Axis {
    /// The finest axis that holds both moments.
    pub fn fitting(start: Timestamp, now: Timestamp, zone: &TimeZone, columns: usize) -> Self {
        let mut axis =
            Self { scale: 0, columns, left: 0, offset: zone.to_offset(now).seconds().into() };
        while axis.scale + 1 < SCALES.len()
            && axis.absolute(now) - axis.absolute(start) >= columns as i64
        {
            axis.scale += 1;
        }
        axis.left = axis.absolute(start).max(axis.left_for_end(now));
        axis
    }

    /// A finer axis, which ends now, or else moves no more than it must to show `pinned`.
    pub fn zoomed(
        self,
        scale: usize,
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
        Self { left: left.min(axis.left_for_end(now)).max(axis.absolute(start)), ..axis }
    }

    pub fn seconds(&self) -> i64 {
        SCALES[self.scale].0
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
        let (seconds, every) = SCALES[self.scale];
        (0..self.columns).filter_map(move |column| {
            let local = (self.left + column as i64) * seconds;
            let at =
                Timestamp::from_second(local - self.offset).ok().filter(|_| local % every == 0)?;
            let format = if local % DAY == 0 { "%-d %b" } else { "%H:%M" };
            Some((column, zone.to_datetime(at).strftime(format).to_string()))
        })
    }

    fn absolute(&self, at: Timestamp) -> i64 {
        (at.as_second() + self.offset).div_euclid(self.seconds())
    }

    fn left_for_end(&self, end: Timestamp) -> i64 {
        self.absolute(end) + 1 - self.columns as i64
    }
}
