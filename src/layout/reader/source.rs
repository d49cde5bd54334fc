//! One piece of a document as coloured source: every byte is shown, none is rendered away.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};

use crate::diff::{Comparison, Kind, Side, Version, is_odd_space};
use crate::text::{Line, Needle, Tone, Wash, cells, hidden, width};

/// One wrapped row of a piece.
#[derive(Clone)]
pub(super) struct Part {
    pub piece: usize,
    /// The parts of a piece cover it exactly, line ending included.
    pub bytes: Range<usize>,
    /// How many parts above this one start at the same byte.
    pub extra: usize,
    pub line: Line,
}

/// How one byte is drawn.
#[derive(Clone, Copy, Default, PartialEq)]
struct Ink {
    tone: Tone,
    wash: Wash,
    /// White space that matters here, and so gets a glyph.
    spelt_out: bool,
    hidden: bool,
}

/// Colours a piece and wraps it into at least one row.
pub(super) fn wrap(
    comparison: &Comparison,
    block: usize,
    side: Side,
    piece: usize,
    needle: Option<&Needle>,
    width: usize,
) -> Vec<Part> {
    let version = comparison.version(side);
    let (text, start) = (version.piece(piece), version.start(piece));
    let body = text.strip_suffix('\n').map_or(text, |line| line.strip_suffix('\r').unwrap_or(line));
    let mut inks = Inks { start, bytes: vec![Ink::default(); text.len()] };
    colour_markdown(&mut inks, version, piece, body);
    hidden(body).for_each(|(at, _)| inks.bytes[at].hidden = true);
    if comparison.blocks()[block].kind == Kind::Changed {
        mark_changes(&mut inks, comparison, block, side, body);
    }
    if let Some(needle) = needle {
        for found in
            super::search::matches_near(needle, version.text(), &(start..start + text.len()))
        {
            inks.of(found).for_each(|ink| ink.wash = Wash::Match);
        }
    }

    let (line, offsets) = draw(text, body.len(), &inks.bytes);
    let indent = if version.starts_line(piece) { hanging_indent(body) } else { 0 };
    let mut parts: Vec<Part> = Vec::new();
    for (shown, line) in line.hanging(indent).wrap_at(width) {
        let from = start + offsets.get(shown).copied().unwrap_or(0);
        let extra = parts.last_mut().map_or(0, |above| {
            above.bytes.end = from;
            if above.bytes.is_empty() { above.extra + 1 } else { 0 }
        });
        parts.push(Part { piece, bytes: from..start + text.len(), extra, line });
    }
    parts
}

struct Inks {
    start: usize,
    bytes: Vec<Ink>,
}

impl Inks {
    /// The inks of those bytes of the whole text that fall in this piece.
    fn of(&mut self, bytes: Range<usize>) -> impl Iterator<Item = &mut Ink> {
        let [from, to] =
            [bytes.start, bytes.end].map(|at| at.saturating_sub(self.start).min(self.bytes.len()));
        self.bytes[from..to].iter_mut()
    }
}

fn colour_markdown(inks: &mut Inks, version: &Version, piece: usize, body: &str) {
    if version.is_code(piece) {
        return inks.bytes.iter_mut().for_each(|ink| ink.tone = Tone::Code);
    }
    // Read alone, an indented line would be taken for code.
    let unindented = body.trim_start();
    let start = inks.start + body.len() - unindented.len();
    for (event, range) in Parser::new(unindented).into_offset_iter() {
        let (tone, length) = match event {
            Event::Start(Tag::Heading { .. }) => (Tone::Heading, range.len()),
            Event::Start(Tag::BlockQuote(_)) => (Tone::Quote, range.len()),
            Event::Start(Tag::Strong) => (Tone::Strong, range.len()),
            Event::Start(Tag::Emphasis) => (Tone::Emphasis, range.len()),
            Event::Start(Tag::Link { .. } | Tag::Image { .. }) => (Tone::Link, range.len()),
            Event::Start(Tag::Item) => {
                (Tone::Accent, unindented[range.clone()].find(' ').unwrap_or(0))
            }
            Event::Code(_) | Event::Html(_) | Event::InlineHtml(_) => (Tone::Code, range.len()),
            _ => continue,
        };
        inks.of(start + range.start..start + range.start + length).for_each(|ink| ink.tone = tone);
    }
}

fn mark_changes(inks: &mut Inks, comparison: &Comparison, block: usize, side: Side, body: &str) {
    let (detail, text) = (comparison.detail(block), comparison.version(side).text());
    let wash = if side == Side::Old { Wash::RemovedWord } else { Wash::AddedWord };
    for edit in detail.edits.iter().flatten() {
        let is_spacing = text[edit[side].clone()].trim().is_empty();
        inks.of(edit[side].clone()).for_each(|ink| (ink.wash, ink.spelt_out) = (wash, is_spacing));
    }
    let ends_line = body.len() < inks.bytes.len() || inks.start + body.len() == text.len();
    let trailing = if ends_line { body.trim_end().len() } else { body.len() };
    inks.bytes[trailing..body.len()].iter_mut().for_each(|ink| ink.spelt_out = true);
    if let [carriage_return, _] = &mut inks.bytes[body.len()..] {
        carriage_return.hidden = detail.line_endings;
    }
    // A blank line shows itself.
    if body.is_empty() {
        inks.bytes.iter_mut().for_each(|ink| ink.spelt_out = false);
    }
}

/// The piece as a line, and for each byte of the line's text the byte of the piece that it shows.
fn draw(text: &str, body: usize, inks: &[Ink]) -> (Line, Vec<usize>) {
    let mut line = Line::new();
    let mut offsets = Vec::with_capacity(text.len());
    let mut add = |bytes: Range<usize>, glyph: Option<&str>, ink: Ink| {
        let spans = line.spans().len();
        let tone = if glyph.is_none() {
            ink.tone
        } else if ink.spelt_out {
            Tone::Mark
        } else {
            Tone::Faint
        };
        line.push_span(glyph.unwrap_or(&text[bytes.clone()]), tone, ink.wash, glyph.is_none());
        let length: usize = line.spans()[spans..].iter().map(|span| span.text.len()).sum();
        let is_as_written = glyph.is_none() && length == bytes.len();
        offsets.extend((0..length).map(|at| bytes.start + if is_as_written { at } else { 0 }));
    };

    let (mut run, mut run_ink) = (0..0, Ink::default());
    for (grapheme, _) in cells(&text[..body]) {
        let bytes = run.end..run.end + grapheme.len();
        let strongest =
            inks[bytes.clone()].iter().max_by_key(|ink| (ink.hidden, ink.wash != Wash::None));
        let ink = strongest.copied().unwrap_or_default();
        let glyph = match grapheme {
            "\t" => Some("⇥   "),
            " " => ink.spelt_out.then_some("·"),
            "\u{3000}" => ink.spelt_out.then_some("␣␣"),
            _ => grapheme.chars().all(is_odd_space).then_some("␣"),
        };
        let stands_alone = glyph.is_some() || ink.hidden;
        if stands_alone || ink != run_ink {
            add(run, None, run_ink);
            (run, run_ink) = (bytes.start..bytes.start, ink);
        }
        if stands_alone {
            add(bytes.clone(), glyph, ink);
            run.start = bytes.end;
        }
        run.end = bytes.end;
    }
    add(run, None, run_ink);

    if let Some(&ink) = inks.get(body).filter(|ink| ink.hidden) {
        add(body..body + 1, None, ink);
    }
    if let Some(&ink) = inks[body..].last().filter(|ink| ink.spelt_out) {
        add(text.len() - 1..text.len(), Some("↵"), ink);
    }
    (line, offsets)
}

/// Wrapped rows of an indented line or a list item line up under its first word.
fn hanging_indent(line: &str) -> usize {
    let words = line.trim_start_matches(' ');
    let is_marker = |word: &&str| {
        matches!(*word, "-" | "*" | "+" | ">")
            || word.strip_suffix(['.', ')']).is_some_and(|n| n.parse::<u16>().is_ok())
    };
    let marker = words.split_once(' ').map(|(word, _)| word).filter(is_marker);
    line.len() - words.len() + marker.map_or(0, |marker| width(marker) + 1)
}
