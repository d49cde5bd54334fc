//! How much a version changed, in words, so that re-wrapping counts for nothing.

use std::{
    fmt,
    sync::Arc,
    time::{Duration, Instant},
};

use serde::Serialize;
use similar::{Algorithm, DiffTag};

use crate::protocol::VersionId;

/// Past this the search for shared words stops, and the rest counts as changed.
const BUDGET: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Size {
    pub words_added: usize,
    pub words_removed: usize,
}

/// A version's text with the one before it, which is empty for the first.
#[derive(Clone, Debug)]
pub struct Unmeasured {
    pub version: VersionId,
    pub old: Arc<str>,
    pub new: Arc<str>,
}

impl Unmeasured {
    pub fn measure(&self) -> Size {
        let [old, new] =
            [&self.old, &self.new].map(|text| text.split_whitespace().collect::<Vec<_>>());
        let deadline = Instant::now().checked_add(BUDGET);
        let mut size = Size::default();
        for step in similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, deadline) {
            if step.tag() != DiffTag::Equal {
                size.words_removed += step.old_range().len();
                size.words_added += step.new_range().len();
            }
        }
        size
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.words_added, self.words_removed) {
            (0, 0) => f.write_str("the same words"),
            (added, removed) => write!(f, "+{added} -{removed} words"),
        }
    }
}
