//! One piece of a document as coloured source: every byte is shown, none is rendered away.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};

use super::Reader;
use super::gutter::Sign;
use super::rows::Sheet;
use crate::diff::{ADDED, Comparison, REMOVED, Role, Side, Version, is_odd_space};
use crate::text::{Line, Tone, Wash, cells, hidden, width};

/// A piece to draw.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub side: Side,
    pub piece: usize,
    /// The block whose differences are marked in it.
    pub change: Option<usize>,
    pub sign: Sign,
}

/// One wrapped row of a piece.
#[derive(Clone)]
pub(super) struct Part {
    /// Its line's number, on the first row of a piece.
    pub number: Option<usize>,
    pub sign: Sign,
    /// The parts of a piece cover it exactly, line ending included.
    pub bytes: Range<usize>,
    /// The old bytes that are set into it.
    pub removed: Vec<Range<usize>>,
    /// How many parts above this one start at the same byte.
    pub extra: usize,
    pub line: Line,
}

/// What is set in before a byte of a piece: a bracket, or removed words.
struct Insert {
    before: usize,
    line: Line,
    removed: Range<usize>,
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
pub(super) fn wrap(sheet: Sheet, Piece { side, piece, change, sign }: Piece) -> Vec<Part> {
    let comparison = &sheet.reader.comparison;
    let needle = sheet.reader.needle.as_ref();
    let version = comparison.version(side);
    let text = version.piece(piece);
    let start = version.start(piece);
    let bytes = start..start + text.len();
    let body = text.strip_suffix('\n').map_or(text, |line| line.strip_suffix('\r').unwrap_or(line));
    let mut inks = Inks { start, bytes: vec![Ink::default(); text.len()] };
    colour_markdown(&mut inks, version, piece, body);
    for (run, tone) in sheet.reader.colours.iter().flat_map(|colours| colours.within(side, &bytes))
    {
        for ink in inks.of(run.clone()) {
            ink.tone = *tone;
        }
    }
    let number = sheet.reader.number(side, piece);
    if number.is_none() {
        inks.bytes.fill(Ink { tone: Tone::Accent, ..Ink::default() });
    }
    for (at, _) in hidden(body) {
        inks.bytes[at].hidden = true;
    }
    if let Some(block) = change {
        mark_changes(&mut inks, comparison, block, side, body);
    }
    for found in needle.into_iter().flat_map(|needle| needle.matches_near(version.text(), &bytes)) {
        for ink in inks.of(found) {
            ink.wash = Wash::Match;
        }
    }
    let inline = change.filter(|_| sign == Sign::Edited);
    let inserts = inline.map(|block| inserts(sheet.reader, block, &bytes)).unwrap_or_default();

    let Drawn { line, offsets, removed } = draw(text, body.len(), &inks.bytes, inserts);
    let indent = if version.starts_line(piece) { hanging_indent(body) } else { 0 };
    let rows = line.hanging(indent).wrap_at(sheet.columns.text);
    let ends: Vec<_> =
        rows.iter().skip(1).map(|(shown, _)| *shown).chain([offsets.len()]).collect();
    let mut parts: Vec<Part> = Vec::new();
    for ((shown, line), end) in rows.into_iter().zip(ends) {
        let from = start + offsets.get(shown).copied().unwrap_or(0);
        let extra = parts.last_mut().map_or(0, |above| {
            above.bytes.end = from;
            if above.bytes.is_empty() { above.extra + 1 } else { 0 }
        });
        // A row that has some of the removed words has that share of their bytes.
        let share = |(drawn, old): &(Range<usize>, Range<usize>)| {
            let at = |at: usize| {
                old.start
                    + old.len() * (at.clamp(drawn.start, drawn.end) - drawn.start) / drawn.len()
            };
            at(shown)..at(end)
        };
        let number = number.filter(|_| parts.is_empty());
        let removed = removed.iter().map(share).collect();
        parts.push(Part { number, sign, bytes: from..bytes.end, removed, extra, line });
    }
    parts
}

/// What shows the edits of a change within some bytes of its new text.
fn inserts(reader: &Reader, block: usize, bytes: &Range<usize>) -> Vec<Insert> {
    let comparison = &reader.comparison;
    let needle = reader.needle.as_ref();
    let last_byte = comparison.bytes(block, Side::New).end - 1;
    let bracket = |text: &str, tone, wash| match reader.has_colour {
        true => Line::new(),
        false => Line::new().join(Line::of(text, tone).washed(wash)),
    };
    let mut inserts = Vec::new();
    let mut add = |holder: usize, before: usize, line: Line, removed: Range<usize>| {
        if bytes.contains(&holder.min(last_byte)) {
            inserts.push(Insert { before: before - bytes.start, line, removed });
        }
    };
    for edit in comparison.detail(block).edits.iter().flatten() {
        let texts = comparison.texts(edit);
        let words =
            Some(texts.new.trim_ascii()).filter(|words| !words.is_empty()).unwrap_or(texts.new);
        let start = edit.new.start + texts.new.find(words).unwrap_or(0);
        if !texts.old.is_empty() && bytes.contains(&start.min(last_byte)) {
            let space = |is_there: bool| if is_there && words.is_empty() { " " } else { "" };
            let old = Line::new().with_verbatim(
                texts.old.split_ascii_whitespace().collect::<Vec<_>>().join(" "),
                Tone::Struck,
            );
            let old = if old.is_empty() { Line::of("·", Tone::Mark) } else { old };
            let [open, close] = REMOVED.map(|text| bracket(text, Tone::Removed, Wash::Removed));
            let line = Line::of(space(texts.old.starts_with([' ', '\r', '\n'])), Tone::Plain)
                .join(open)
                .join(
                    needle
                        .map_or_else(|| old.clone(), |needle| old.highlighted(needle))
                        .washed(Wash::RemovedWord),
                )
                .join(close)
                .with(space(texts.old.ends_with([' ', '\n'])), Tone::Plain)
                .with(if reader.has_colour && !words.is_empty() { " " } else { "" }, Tone::Plain);
            add(start, start, line, edit.old.clone());
        }
        if !words.is_empty() && !reader.has_colour {
            let [open, close] = ADDED.map(|text| bracket(text, Tone::Added, Wash::Added));
            let end = start + words.len();
            add(start, start, open, 0..0);
            add(end - 1, end, close, 0..0);
        }
    }
    inserts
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
    if version.role(piece) == Role::Code {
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
        for ink in inks.of(start + range.start..start + range.start + length) {
            ink.tone = tone;
        }
    }
}

fn mark_changes(inks: &mut Inks, comparison: &Comparison, block: usize, side: Side, body: &str) {
    let detail = comparison.detail(block);
    let text = comparison.version(side).text();
    let wash = if side == Side::Old { Wash::RemovedWord } else { Wash::AddedWord };
    for edit in detail.edits.iter().flatten() {
        let bytes = &edit[side];
        let words = text[edit[side].clone()].trim_ascii();
        let start = bytes.start + text[bytes.clone()].find(words).unwrap_or(0);
        let marked = if detail.fits_inline && !words.is_empty() {
            start..start + words.len()
        } else {
            bytes.clone()
        };
        for ink in inks.of(marked) {
            (ink.wash, ink.spelt_out) = (wash, words.trim().is_empty());
        }
    }
    let ends_line = body.len() < inks.bytes.len() || inks.start + body.len() == text.len();
    let trailing = if ends_line { body.trim_end().len() } else { body.len() };
    for ink in inks.bytes[trailing..body.len()].iter_mut() {
        ink.spelt_out = true;
    }
    if let [carriage_return, _] = &mut inks.bytes[body.len()..] {
        carriage_return.hidden = detail.line_endings;
    }
    // A blank line shows itself.
    if body.is_empty() {
        for ink in inks.bytes.iter_mut() {
            ink.spelt_out = false;
        }
    }
}

/// A piece as one line.
#[derive(Default)]
struct Drawn {
    line: Line,
    /// For each byte of the line's text, the byte of the piece that it shows or stands before.
    offsets: Vec<usize>,
    /// The bytes of the line's text that show removed words, and the old bytes that those are.
    removed: Vec<(Range<usize>, Range<usize>)>,
}

impl Drawn {
    fn add(&mut self, text: &str, bytes: Range<usize>, glyph: Option<&str>, ink: Ink) {
        let spans = self.line.spans().len();
        let tone = match glyph {
            None => ink.tone,
            Some(_) if ink.spelt_out => Tone::Mark,
            Some(_) => Tone::Faint,
        };
        self.line.push_span(glyph.unwrap_or(&text[bytes.clone()]), tone, ink.wash, glyph.is_none());
        let length: usize = self.line.spans()[spans..].iter().map(|span| span.text.len()).sum();
        let is_as_written = glyph.is_none() && length == bytes.len();
        self.offsets.extend((0..length).map(|at| bytes.start + if is_as_written { at } else { 0 }));
    }

    fn insert(&mut self, before: usize, Insert { line, removed, .. }: Insert) {
        let drawn = self.offsets.len()..self.offsets.len() + line.text().len();
        self.offsets.resize(drawn.end, before);
        self.removed.push((drawn, removed));
        self.line = std::mem::take(&mut self.line).join(line);
    }
}

fn draw(text: &str, body: usize, inks: &[Ink], inserts: Vec<Insert>) -> Drawn {
    let mut drawn = Drawn::default();
    let mut inserts = inserts.into_iter().peekable();
    let mut run = 0..0;
    let mut run_ink = Ink::default();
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
        let is_due = |insert: &Insert| insert.before <= bytes.start;
        if stands_alone || ink != run_ink || inserts.peek().is_some_and(is_due) {
            drawn.add(text, run, None, run_ink);
            (run, run_ink) = (bytes.start..bytes.start, ink);
        }
        while let Some(insert) = inserts.next_if(is_due) {
            drawn.insert(bytes.start, insert);
        }
        if stands_alone {
            drawn.add(text, bytes.clone(), glyph, ink);
            run.start = bytes.end;
        }
        run.end = bytes.end;
    }
    drawn.add(text, run, None, run_ink);
    for insert in inserts {
        drawn.insert(body.min(text.len() - 1), insert);
    }

    if let Some(&ink) = inks.get(body).filter(|ink| ink.hidden) {
        drawn.add(text, body..body + 1, None, ink);
    }
    if let Some(&ink) = inks[body..].last().filter(|ink| ink.spelt_out) {
        drawn.add(text, text.len() - 1..text.len(), Some("↵"), ink);
    }
    drawn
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
