//! Choosing the lines that a comment is about.

use super::Reader;
use super::rows::Spot;
use crate::diff::Side;

/// Lines of one version, for a comment to cite.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Quote {
    pub old_side: bool,
    /// Line numbers, from 1.
    pub first: usize,
    pub last: usize,
    /// The exact text without its last line ending; of a very long line, the part at the cursor.
    pub text: String,
}

impl Reader {
    /// Starts a range of lines at the cursor, or drops the one there is.
    pub fn toggle_range(&mut self) {
        self.settle();
        self.range_start = self.range_start.xor(Some(self.cursor));
    }

    pub fn has_range(&self) -> bool {
        self.range_start.is_some()
    }

    /// The lines in the range, or the one under the cursor. `None` on a fold.
    ///
    /// They are the new version's, unless both ends are on removed text.
    pub fn quote(&self) -> Option<Quote> {
        let sheet = self.sheet();
        let row = |spot| sheet.down_from(sheet.locate(spot)?).next();
        let mut ends = [row(self.range_start.unwrap_or(self.cursor))?, row(self.cursor)?];
        ends.sort_by_key(|row| row.at);
        if ends[0].at == ends[1].at && matches!(ends[0].content, super::Content::Fold(_)) {
            return None;
        }
        let side = ends[0].spot.side.max(ends[1].spot.side);
        let version = self.comparison.version(side);
        // An end on removed text stands just before the new text that replaced it.
        let bounds = |spot: Spot| {
            let piece = version.piece_at(spot.byte);
            let next = self.comparison.blocks()[spot.block(&self.comparison)].pieces.new.start;
            if spot.side == side { piece..piece + 1 } else { next..next }
        };
        let [a, b] = ends.map(|row| bounds(row.spot));
        let pieces = a.start.min(b.start)..a.end.max(b.end);
        let text = version.slice(&pieces);
        Some(Quote {
            old_side: side == Side::Old,
            first: version.line(pieces.start),
            last: version.line(pieces.end - 1),
            text: text.strip_suffix("\r\n").or(text.strip_suffix('\n')).unwrap_or(text).to_owned(),
        })
    }

    /// Marks quoted lines in the gutter, and ends the range.
    pub fn mark_commented(&mut self, quote: &Quote) {
        self.range_start = None;
        let side = if quote.old_side { Side::Old } else { Side::New };
        let version = self.comparison.version(side);
        let pieces = quote.first.saturating_sub(1)..version.piece_count();
        let in_lines = pieces.skip_while(|&piece| version.line(piece) < quote.first);
        let mut in_lines = in_lines.take_while(|&piece| version.line(piece) <= quote.last);
        let Some(first) = in_lines.next() else { return };
        let lines = version.bytes(&(first..in_lines.last().unwrap_or(first) + 1));
        let quoted = version.text()[lines.clone()].find(&quote.text).map(|at| lines.start + at);
        self.commented[side]
            .push(quoted.map_or(lines, |start| start..start + quote.text.len().max(1)));
    }
}
