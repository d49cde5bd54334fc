//! One version's text, split into pieces.

use std::ops::Range;
use std::sync::Arc;

use unicode_segmentation::GraphemeCursor;

/// A line of more bytes than this is cut into pieces.
const LONG_LINE: usize = 1200;
const SHORTEST_CUT: usize = 160;
const LONGEST_CUT: usize = 560;

/// A text and its pieces. A piece is a line with its ending, or a part of a long line.
#[derive(Debug)]
pub struct Version {
    text: Arc<str>,
    /// Where each piece starts, and then where the last ends.
    bounds: Vec<usize>,
    /// The pieces that carry on the line before them.
    continuations: Vec<usize>,
    /// The pieces that open or close a fenced code block.
    fences: Vec<usize>,
}

impl Version {
    /// Cuts long lines, so that a change in one can be found, folded round and drawn cheaply.
    pub(super) fn in_pieces(text: Arc<str>) -> Version {
        Version::split(text, LONG_LINE)
    }

    pub(super) fn in_lines(text: Arc<str>) -> Version {
        Version::split(text, usize::MAX)
    }

    fn split(text: Arc<str>, long_line: usize) -> Version {
        let (mut bounds, mut continuations, mut fences) = (vec![0], Vec::new(), Vec::new());
        let mut start = 0;
        for line in text.split_inclusive('\n').map(str::as_bytes) {
            let end = start + line.len();
            if matches!(line.trim_ascii_start(), [b'`', b'`', b'`', ..] | [b'~', b'~', b'~', ..]) {
                fences.push(bounds.len() - 1);
            }
            while line.len() > long_line && end - start > LONGEST_CUT + SHORTEST_CUT {
                start += best_cut(&text[start..end]);
                continuations.push(bounds.len());
                bounds.push(start);
            }
            bounds.push(end);
            start = end;
        }
        Version { text, bounds, continuations, fences }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn piece_count(&self) -> usize {
        self.bounds.len() - 1
    }

    pub fn line_count(&self) -> usize {
        self.piece_count() - self.continuations.len()
    }

    /// The bytes that a run of pieces covers.
    pub fn bytes(&self, pieces: &Range<usize>) -> Range<usize> {
        self.bounds[pieces.start]..self.bounds[pieces.end]
    }

    pub fn start(&self, piece: usize) -> usize {
        self.bounds[piece]
    }

    pub fn slice(&self, pieces: &Range<usize>) -> &str {
        &self.text[self.bytes(pieces)]
    }

    pub fn piece(&self, piece: usize) -> &str {
        self.slice(&(piece..piece + 1))
    }

    /// The piece that holds a byte; past the end, the last.
    pub fn piece_at(&self, byte: usize) -> usize {
        self.bounds[..self.piece_count()].partition_point(|&start| start <= byte).saturating_sub(1)
    }

    /// The number, from 1, of the line that a piece is in.
    pub fn line(&self, piece: usize) -> usize {
        piece + 1 - self.continuations.partition_point(|&other| other <= piece)
    }

    pub fn starts_line(&self, piece: usize) -> bool {
        self.continuations.binary_search(&piece).is_err()
    }

    /// Whether a piece is in a fenced code block, or is one of its fences.
    pub fn is_code(&self, piece: usize) -> bool {
        self.fences.binary_search(&piece).err().is_none_or(|fences_before| fences_before % 2 == 1)
    }

    pub(super) fn is_blank(&self, piece: usize) -> bool {
        self.text.as_bytes()[self.bytes(&(piece..piece + 1))].iter().all(u8::is_ascii_whitespace)
    }
}

/// Where to cut a long line: after a sentence, else after a word, else between graphemes.
///
/// Among equals a hash of the preceding bytes decides, so two versions are cut at the same places
/// again soon after an edit.
fn best_cut(line: &str) -> usize {
    let bytes = line.as_bytes();
    let mut best = (0, line.floor_char_boundary(LONGEST_CUT));
    for (at, before) in
        (SHORTEST_CUT..).zip(bytes[SHORTEST_CUT - 8..LONGEST_CUT].array_windows::<8>())
    {
        let rank: u64 = match before {
            [.., b'.' | b'!' | b'?', b' '] | [.., 0xE3, 0x80, 0x82] => 2,
            [.., b' '] => 1,
            _ => 0,
        };
        let score = rank << 32 | scramble(*before) >> 32;
        let is_boundary =
            || GraphemeCursor::new(at, line.len(), true).is_boundary(line, 0) == Ok(true);
        if score > best.0 && line.is_char_boundary(at) && is_boundary() {
            best = (score, at);
        }
    }
    best.1
}

/// A cheap, fixed hash whose high bits depend on all eight bytes.
pub(super) fn scramble(bytes: [u8; 8]) -> u64 {
    u64::from_le_bytes(bytes).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}
