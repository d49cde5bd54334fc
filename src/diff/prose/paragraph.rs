//! What a paragraph reads as: by its words, its two ends, and where its lines break.

use std::ops::Range;

use super::word::{self, Counts, Kind};
use crate::diff::Version;
use crate::text::marker_length;

/// A paragraph is judged by its first so many bytes, and by its end.
const JUDGED: usize = 2000;
/// Nobody wraps to fewer columns than this. With no full stop to go by, it takes the second.
const NARROWEST: usize = 20;
const NARROWEST_UNPUNCTUATED: usize = 36;
/// A line that reaches this far is full, however long an edit has made its neighbours.
const WIDE: usize = 48;
/// The same, in a paragraph whose lines are mostly shorter than that.
const WIDE_ENOUGH: usize = 38;
/// This many words, with a full stop among them, speak for prose in any language.
const MANY_WORDS: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reading {
    Sentences,
    /// A list item with no full stop at its end.
    Item,
    /// Other prose that has no full stop, or starts with a label. Code can look like this too.
    Phrase,
    Table,
    Unsure,
    Code,
    /// Code that starts with the name of a program or a statement.
    Command,
}

struct Line<'a> {
    text: &'a str,
    /// Its words, without a list's marker. There is at least one.
    words: &'a str,
    first: &'a str,
    first_kind: Kind,
    last: &'a str,
    counts: Counts,
    has_columns: bool,
}

impl<'a> Line<'a> {
    /// Of a piece, from a byte of it on.
    fn of(version: &'a Version, piece: usize, from: usize) -> Option<Line<'a>> {
        let text = version.piece(piece);
        let rest = text[from..].trim_ascii_start();
        let words = rest.trim_ascii_end();
        let first = words.split_ascii_whitespace().next()?;
        let last = words.split_ascii_whitespace().next_back()?;
        let start = version.start(piece + 1) - rest.len();
        let has_code_span = version.has_code_span(&(start..start + words.len()));
        let is_marked = |at: usize| has_code_span && version.is_in_code_span(start + at);
        let kind_at = |at, word| if is_marked(at) { Kind::Neutral } else { word::kind(word) };
        let mut line = Line {
            text,
            words,
            first,
            first_kind: kind_at(0, first),
            last,
            counts: Counts::default(),
            has_columns: false,
        };
        let mut at = 0;
        while at < words.len() {
            // Most words are letters with one space after them, and need no second look.
            if !has_code_span {
                let (count, length) = word::plain_run(&words[at..]);
                line.counts.add(Kind::Plain, count);
                at += length;
            }
            let word = words[at..].split_ascii_whitespace().next().unwrap_or_default();
            line.counts.add(kind_at(at, word), 1);
            let after = &words[at + word.len()..];
            let gap = &after[..after.len() - after.trim_ascii_start().len()];
            at += word.len() + gap.len();
            line.has_columns |= (gap.len() > 2 || gap.contains('\t')) && !is_marked(at);
        }
        Some(line)
    }

    fn width(&self) -> usize {
        self.text.trim_ascii_end().len()
    }

    fn indent(&self) -> usize {
        self.text.len() - self.text.trim_ascii_start().len()
    }

    /// Those outside double quotes.
    fn separators(&self, separator: char) -> usize {
        self.text.split('"').step_by(2).map(|part| part.matches(separator).count()).sum()
    }

    /// How much of its start would have had to fit on the line above. People keep a link whole.
    fn unbroken_start(&self) -> usize {
        let is_marked = self.first.starts_with('[') || self.first.contains('`');
        if is_marked { self.width() } else { self.first.len() }
    }

    fn starts_with_command(&self) -> bool {
        self.first_kind == Kind::Plain && word::is_command(self.first)
    }

    fn is_code(&self) -> bool {
        let is_punctuated = || word::ends_sentence(self.last) || self.last.ends_with(',');
        self.has_columns || 2 * self.counts.code > self.counts.all && !is_punctuated()
    }
}

/// Whether a line is code, though it is in a paragraph that was read as prose. Only a line that was
/// too far in to be judged with it can be.
pub(super) fn is_stray_code(version: &Version, paragraph: &Range<usize>, piece: usize) -> bool {
    let line = || Line::of(version, piece, margin(version.piece(piece)).0);
    !is_judged(version, paragraph, piece) && line().is_some_and(|line| line.is_code())
}

fn is_judged(version: &Version, paragraph: &Range<usize>, piece: usize) -> bool {
    version.start(piece) < version.start(paragraph.start) + JUDGED
}

/// Where the words of a line start, and whether that is after a list's marker.
fn margin(line: &str) -> (usize, bool) {
    let text = line.trim_start_matches('\u{FEFF}').trim_ascii_start();
    let marker = marker_length(text);
    (line.len() - text.len() + marker.unwrap_or(0), marker.is_some())
}

struct Paragraph<'a> {
    /// Never empty.
    lines: Vec<Line<'a>>,
    counts: Counts,
    is_item: bool,
    ends_as_sentence: bool,
}

pub(super) fn read(version: &Version, pieces: &Range<usize>) -> Reading {
    let (from, is_item) = margin(version.piece(pieces.start));
    let judged = pieces.clone().take_while(|&it| is_judged(version, pieces, it));
    let line = |piece| Line::of(version, piece, if piece == pieces.start { from } else { 0 });
    let lines: Vec<_> = judged.filter_map(line).collect();
    let last =
        version.piece(pieces.end - 1).split_ascii_whitespace().next_back().unwrap_or_default();
    let ends_as_sentence = word::ends_sentence(last) || is_item && word::ends_clause(last);
    if lines.is_empty() {
        return Reading::Unsure;
    }
    let counts = lines.iter().map(|line| line.counts).fold(Counts::default(), Counts::with);
    let paragraph = Paragraph { lines, counts, is_item, ends_as_sentence };
    let first = paragraph.lines[0].first;
    let is_markup = first.starts_with(['<', '!']) || first == "..";

    if paragraph.lines[0].starts_with_command() && !paragraph.is_about_its_first_word() {
        Reading::Command
    } else if paragraph.has_code() {
        if is_markup { Reading::Unsure } else { Reading::Code }
    } else if !paragraph.reads_as_language()
        || !paragraph.is_wrapped()
        || paragraph.has_a_statement_a_line()
    {
        let is_setting = first.starts_with(char::is_lowercase) && word::is_key(first);
        if is_setting { Reading::Code } else { Reading::Unsure }
    } else if word::is_key(first) {
        Reading::Phrase
    } else if ends_as_sentence {
        Reading::Sentences
    } else if is_item {
        Reading::Item
    } else {
        Reading::Phrase
    }
}

impl Paragraph<'_> {
    fn words(&self) -> impl Iterator<Item = &str> {
        self.lines.iter().flat_map(|line| line.words.split_ascii_whitespace())
    }

    fn breaks(&self) -> impl Iterator<Item = &[Line<'_>; 2]> {
        let is_broken = |[above, _]: &&[Line; 2]| above.text.ends_with('\n');
        self.lines.array_windows().filter(is_broken)
    }

    /// As in "git is needed."
    fn is_about_its_first_word(&self) -> bool {
        let second = self.words().nth(1).unwrap_or_default();
        self.ends_as_sentence && matches!(second, "is" | "has" | "can" | "will" | "must")
    }

    fn starts_as_sentence(&self) -> bool {
        self.is_item || word::may_start_sentence(self.lines[0].first)
    }

    fn has_code(&self) -> bool {
        let first = &self.lines[0];
        let fields = self.counts.fields;
        let is_whole = self.starts_as_sentence() && self.ends_as_sentence;
        let starts_statement = |[above, below]: &[Line; 2]| {
            let is_led_into = !self.ends_as_sentence || above.last.ends_with(':');
            is_led_into && below.starts_with_command()
                || word::is_key(first.first) && word::is_key(below.first)
                || !self.is_item && below.indent() > first.indent() && above.last.ends_with(':')
                || below.text.starts_with('\t') && !self.is_item
        };
        matches!(first.first_kind, Kind::Fields | Kind::Comment)
            || 4 * self.counts.code > self.counts.all
            || fields > 1 && 2 * fields >= self.lines.len()
            || !is_whole && self.counts.comments > 0
            || self.lines.iter().any(Line::is_code)
            || self.breaks().any(starts_statement)
            || self.has_rows()
    }

    /// Whether its lines are records, each of as many fields, with a space after each separator.
    fn has_rows(&self) -> bool {
        // Wrapped lines are full, and most start in mid-sentence.
        let is_record = |[above, below]: &[Line; 2]| {
            let starts_anew =
                below.first.starts_with(|c: char| c.is_uppercase() || c.is_numeric() || c == '"');
            let is_short = above.width() < NARROWEST_UNPUNCTUATED && !self.ends_as_sentence;
            (starts_anew || is_short) && !word::ends_clause(above.last)
        };
        let is_parted_by = |separator: char| {
            let header = self.lines[0].separators(separator);
            let all_agree = self.lines.iter().all(|line| line.separators(separator) == header);
            header > 0 && header + self.lines.len() > 3 && all_agree
        };
        self.breaks().next().is_some()
            && self.breaks().all(is_record)
            && (is_parted_by(',') || is_parted_by(';'))
    }

    /// Whether its lines start afresh, as commands do, where sentences would not.
    fn has_a_statement_a_line(&self) -> bool {
        let is_capital = |line: &Line| line.first.starts_with(char::is_uppercase);
        let starts_afresh = |[above, below]: &&[Line; 2]| {
            let is_repeated =
                || above.first == below.first && !word::is_grammar(&below.first.to_lowercase());
            let is_lowercase = || !is_capital(below) && !self.starts_as_sentence();
            word::ends_sentence(above.last) && (is_repeated() || is_lowercase())
        };
        let is_unpunctuated = !self.ends_as_sentence && !self.is_item;
        2 * self.breaks().filter(starts_afresh).count() > self.breaks().count()
            || is_unpunctuated && self.breaks().any(|[_, below]| is_capital(below))
    }

    /// It takes two signs, since a command can show any one of them.
    fn reads_as_language(&self) -> bool {
        let words = self.counts.plain;
        let has_grammar = || {
            let needed = words.div_ceil(12).max(1);
            self.words()
                .filter(|it| word::is_grammar(it) || !it.is_ascii())
                .nth(needed - 1)
                .is_some()
        };
        // The later ones take a look at every word.
        let signs: [&dyn Fn() -> bool; 6] = [
            &|| self.starts_as_sentence(),
            &|| self.ends_as_sentence,
            &|| words >= 2 * MANY_WORDS && self.counts.code == 0,
            &has_grammar,
            &|| words >= MANY_WORDS && self.words().any(word::ends_sentence),
            &|| self.words().any(|it| it.contains("](")),
        ];
        signs.into_iter().filter(|sign| sign()).nth(1).is_some()
    }

    /// Whether every line ends where the next word would not have fitted, or where a clause does.
    fn is_wrapped(&self) -> bool {
        let filled = self.lines.iter().filter(|line| line.counts.all > 2);
        let mut widths: Vec<_> = filled.map(Line::width).collect();
        widths.sort_unstable();
        let longest = widths.last().copied().unwrap_or(0);
        let usual = widths.get(widths.len() / 2).copied().unwrap_or(0);
        let narrowest = if self.ends_as_sentence { NARROWEST } else { NARROWEST_UNPUNCTUATED };
        let full = (longest * 4 / 5).clamp(narrowest, (usual * 4 / 5).clamp(WIDE_ENOUGH, WIDE));
        self.breaks().all(|[above, below]| {
            let is_full = above.width() + 1 + below.unbroken_start() >= full;
            is_full
                || above.text.trim_end_matches(['\r', '\n']).ends_with("  ")
                || word::ends_sentence(above.last) && word::may_start_sentence(below.first)
                || self.ends_as_sentence && word::ends_clause(above.last)
        })
    }
}
