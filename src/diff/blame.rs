//! Which version last changed the words of each line. Wrapping, moving and line ends change none.

use std::sync::Arc;
use std::time::Duration;

use super::{Comparison, Format, Side};

/// After this, one step credits a version with some lines that it left alone.
const BUDGET: Duration = Duration::from_secs(2);

/// The origin of each byte of the latest text that it has been given.
pub struct Blame {
    format: Format,
    text: Option<Arc<str>>,
    origins: Vec<u32>,
    versions: u32,
}

impl Blame {
    pub fn new(format: Format) -> Blame {
        Blame { format, text: None, origins: Vec::new(), versions: 0 }
    }

    /// Takes the next version, oldest first.
    pub fn add(&mut self, text: Arc<str>) {
        let text = with_plain_line_ends(text);
        let mut origins = vec![self.versions; text.len()];
        let comparison =
            Comparison::of(self.format, self.text.replace(text.clone()), text.clone(), BUDGET);
        for block in 0..comparison.blocks().len() {
            for same in comparison.same_within(block) {
                origins[same.new].copy_from_slice(&self.origins[same.old]);
            }
            let detail = comparison.detail(block);
            let end = comparison.bytes(block, Side::New).end;
            let (margins, edits): (Vec<_>, Vec<_>) =
                detail.edits.iter().flatten().partition(|edit| comparison.only_rewraps_quote(edit));
            for gap in detail.spacing.iter().chain(margins) {
                origins[gap.new.clone()].fill(0);
            }
            // Where words were only taken out, the line that lost them has changed.
            for edit in edits.into_iter().filter(|edit| edit.new.is_empty()) {
                origins[edit.new.start.min(end - 1)] = self.versions;
            }
        }
        (self.origins, self.versions) = (origins, self.versions + 1);
    }

    /// For each line of the latest text, the place from 0 of its version among those given.
    pub fn lines(&self) -> Vec<usize> {
        let mut origins = self.origins.iter();
        let newest =
            |line: &str| origins.by_ref().take(line.len()).max().map_or(0, |&it| it as usize);
        self.text.as_deref().unwrap_or_default().split_inclusive('\n').map(newest).collect()
    }
}

/// With as many lines, each ending in LF, and no byte order mark before a word.
fn with_plain_line_ends(text: Arc<str>) -> Arc<str> {
    if !text.contains('\r') && !text.starts_with('\u{FEFF}') && text.ends_with('\n') {
        return text;
    }
    let lines = text.lines().flat_map(|line| [line.trim_start_matches('\u{FEFF}'), "\n"]);
    lines.collect::<String>().into()
}
