//! What has been on screen. It is kept as bytes, which outlast any change of width, view or diff.

use std::{collections::BTreeSet, ops::Range};

use serde::{Deserialize, Serialize};

use crate::{diff::Side, threads::ThreadId};

/// What of two compared texts has been on screen.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Seen {
    pub old: ByteSet,
    pub new: ByteSet,
    /// Where in the new text each move starts whose marker was shown.
    pub moves: BTreeSet<usize>,
    pub remarks: BTreeSet<ThreadId>,
    /// What is said above the text, such as that a file was renamed.
    pub facts: bool,
    /// All of a file's change, if not in this comparison then over several rounds.
    pub all: bool,
}

/// Ascending ranges that do not touch.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<Range<usize>>")]
pub struct ByteSet(Vec<Range<usize>>);

impl Seen {
    pub fn side(&self, side: Side) -> &ByteSet {
        match side {
            Side::Old => &self.old,
            Side::New => &self.new,
        }
    }

    pub fn merge(&mut self, other: &Seen) {
        self.old.merge(&other.old);
        self.new.merge(&other.new);
        self.moves.extend(&other.moves);
        self.remarks.extend(&other.remarks);
        self.facts |= other.facts;
        self.all |= other.all;
    }
}

impl From<Vec<Range<usize>>> for ByteSet {
    fn from(ranges: Vec<Range<usize>>) -> ByteSet {
        let mut set = ByteSet::default();
        for bytes in ranges {
            set.add(bytes);
        }
        set
    }
}

impl ByteSet {
    pub fn ranges(&self) -> &[Range<usize>] {
        &self.0
    }

    pub fn add(&mut self, bytes: Range<usize>) {
        if bytes.is_empty() {
            return;
        }
        let first = self.0.partition_point(|held| held.end < bytes.start);
        let after = self.0.partition_point(|held| held.start <= bytes.end);
        let joined =
            self.0[first..after].iter().fold(bytes, |a, b| a.start.min(b.start)..a.end.max(b.end));
        self.0.splice(first..after, [joined]);
    }

    pub fn merge(&mut self, other: &ByteSet) {
        for bytes in &other.0 {
            self.add(bytes.clone());
        }
    }

    /// The parts of these bytes that it holds.
    pub fn within(&self, bytes: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let first = self.0.partition_point(|held| held.end <= bytes.start);
        let near = self.0[first..].iter().take_while(move |held| held.start < bytes.end);
        near.map(move |held| held.start.max(bytes.start)..held.end.min(bytes.end))
    }

    /// The first of these bytes that it does not hold.
    pub fn first_gap(&self, bytes: Range<usize>) -> Option<usize> {
        let held = self.within(bytes.clone()).next().filter(|held| held.start == bytes.start);
        Some(held.map_or(bytes.start, |held| held.end)).filter(|gap| bytes.contains(gap))
    }

    pub fn covers(&self, bytes: Range<usize>) -> bool {
        self.first_gap(bytes).is_none()
    }
}
