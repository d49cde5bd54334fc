//! One version's text, split into pieces.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use unicode_segmentation::GraphemeCursor;

use super::prose::Evidence;
use super::{Format, Role};
use crate::text::Scan;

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
    roles: Vec<Role>,
    fenced: Vec<Range<usize>>,
    /// These two are found when a change of spacing first has to know.
    code_spans: OnceLock<Vec<Range<usize>>>,
    pub(super) evidence: OnceLock<Evidence>,
}

impl Version {
    /// Cuts long lines, so that a change in one can be found, folded round and drawn cheaply.
    pub fn new(text: Arc<str>, format: Format) -> Version {
        let scan = Scan::of(&text);
        let mut bounds = Vec::with_capacity(scan.line_count() + 1);
        let mut roles = Vec::with_capacity(scan.line_count());
        let mut continuations = Vec::new();
        for line in 0..scan.line_count() {
            let Range { mut start, end } = scan.bytes(&(line..line + 1));
            let role = if format == Format::Prose { scan.role(line) } else { Role::Code };
            let is_long = end - start > LONG_LINE;
            bounds.push(start);
            roles.push(role);
            while is_long && end - start > LONGEST_CUT + SHORTEST_CUT {
                start += best_cut(&text[start..end]);
                continuations.push(bounds.len());
                bounds.push(start);
                roles.push(if role == Role::Opening { Role::Wrapped } else { role });
            }
        }
        bounds.push(text.len());
        let pieces = |lines: &Range<usize>| {
            let bytes = scan.bytes(lines);
            bounds.partition_point(|&at| at < bytes.start)
                ..bounds.partition_point(|&at| at < bytes.end)
        };
        let fenced = match format {
            Format::Prose => scan.fenced().iter().map(|block| pieces(&block.lines)).collect(),
            Format::Code | Format::Exact => Vec::new(),
        };
        Version {
            text,
            bounds,
            continuations,
            roles,
            fenced,
            code_spans: OnceLock::new(),
            evidence: OnceLock::new(),
        }
    }

    /// Its first pieces, as a text of their own.
    pub(super) fn opening(&self, pieces: usize) -> Version {
        Version {
            text: self.slice(&(0..pieces)).into(),
            bounds: self.bounds[..=pieces].to_vec(),
            continuations: self
                .continuations
                .iter()
                .copied()
                .take_while(|&it| it < pieces)
                .collect(),
            roles: self.roles[..pieces].to_vec(),
            fenced: Vec::new(),
            code_spans: OnceLock::new(),
            evidence: OnceLock::new(),
        }
    }

    /// The same text, with every line taken for code.
    pub(super) fn into_code(mut self) -> Version {
        self.roles.fill(Role::Code);
        Version { fenced: Vec::new(), evidence: OnceLock::new(), ..self }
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

    /// The pieces of a run of lines, numbered from 1, as far as the text has them.
    pub fn pieces_of(&self, first: usize, last: usize) -> Range<usize> {
        let start = |line: usize| {
            let piece = line.saturating_sub(1).min(self.line_count());
            self.continuations.iter().fold(piece, |piece, &cut| piece + usize::from(cut <= piece))
        };
        start(first)..start(last.max(first).saturating_add(1))
    }

    /// The number of the line that holds a byte.
    pub fn line_at(&self, byte: usize) -> usize {
        self.line(self.piece_at(byte))
    }

    /// Past the end, a blank line.
    pub fn role(&self, piece: usize) -> Role {
        self.roles.get(piece).copied().unwrap_or(Role::Blank)
    }

    /// Whether a piece is a blank line, and not one within a document's code block.
    pub(super) fn sets_apart(&self, piece: usize) -> bool {
        self.role(piece) == Role::Blank || self.is_blank(piece) && !self.is_fenced(piece)
    }

    fn is_fenced(&self, piece: usize) -> bool {
        let next = self.fenced.partition_point(|block| block.end <= piece);
        self.fenced.get(next).is_some_and(|block| block.contains(&piece))
    }

    /// The pieces of each fenced code block, its fences included.
    pub fn fenced(&self) -> &[Range<usize>] {
        &self.fenced
    }

    /// Whether a piece goes on with the paragraph or the line of the piece before it.
    pub fn carries_on(&self, piece: usize) -> bool {
        match self.role(piece) {
            Role::Wrapped => true,
            Role::Blank | Role::Opening => false,
            Role::Quote if piece > 0 && self.role(piece - 1) == Role::Quote => true,
            _ => !self.starts_line(piece),
        }
    }

    /// The level and the words of the heading that starts at a piece.
    pub fn heading(&self, piece: usize) -> Option<(usize, &str)> {
        match self.role(piece) {
            Role::Heading if self.starts_line(piece) => {
                let text = self.piece(piece).trim_start_matches('\u{FEFF}').trim();
                let words = text.trim_start_matches('#');
                Some(((text.len() - words.len()).max(1), words.trim()))
            }
            Role::Opening if self.role(piece + 1) == Role::Underline => Some((
                if self.piece(piece + 1).contains('=') { 1 } else { 2 },
                self.piece(piece).trim(),
            )),
            _ => None,
        }
    }

    /// Whether a byte comes after the first backtick of a code span, and before its end.
    pub(super) fn is_in_code_span(&self, byte: usize) -> bool {
        self.has_code_span(&(byte..byte))
    }

    /// Whether a code span overlaps these bytes, or stands round them.
    pub(super) fn has_code_span(&self, bytes: &Range<usize>) -> bool {
        let spans = self.code_spans.get_or_init(|| match self.text.contains('`') {
            true => Scan::of(&self.text).code_spans().to_vec(),
            false => Vec::new(),
        });
        let next = spans.partition_point(|span| span.end <= bytes.start);
        spans.get(next).is_some_and(|span| span.start < bytes.end)
    }

    pub fn is_blank(&self, piece: usize) -> bool {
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
