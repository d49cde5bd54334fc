//! Words for the differences that are hard to see.

use std::ops::Range;

use unicode_normalization::is_nfc;

use super::{Pair, Side};
use crate::text::count_hidden;

pub(super) const LINE_BREAKS: &str = "line breaks changed";
pub(super) const SPACING: &str = "spacing changed";

/// How often something occurs in a range of a text.
type Counter = fn(&str, Range<usize>) -> usize;

/// What to count, and what to say when there is more of it, or less.
const TRAITS: [(Counter, &str, &str); 8] = [
    (hard_breaks, "hard break added", "hard break removed"),
    (trailing_space, "trailing spaces added", "trailing spaces removed"),
    (|text, range| text[range].matches('\t').count(), "tabs added", "tabs removed"),
    (
        |text, range| characters(&text[range], is_no_break_space),
        "no-break spaces added",
        "no-break spaces removed",
    ),
    (
        |text, range| characters(&text[range], |c| is_odd_space(c) && !is_no_break_space(c)),
        "unusual spaces added",
        "unusual spaces removed",
    ),
    (
        |text, range| words(&text[range], |word| !is_nfc(word)),
        "accents decomposed (NFD)",
        "accents composed (NFC)",
    ),
    (
        |text, range| words(&text[range], mixes_alphabets),
        "look-alike letters added",
        "look-alike letters removed",
    ),
    (hidden, "hidden characters added", "hidden characters removed"),
];

/// White space that looks like a space and is not one.
pub fn is_odd_space(c: char) -> bool {
    is_no_break_space(c) || matches!(c, '\u{1680}' | '\u{2000}'..='\u{200A}' | '\u{205F}')
}

fn is_no_break_space(c: char) -> bool {
    matches!(c, '\u{A0}' | '\u{2007}' | '\u{202F}')
}

/// Names what is hard to see in one edit. Ranges are bytes of the whole texts.
pub(super) fn in_edit(texts: Pair<&str>, edit: &Pair<Range<usize>>) -> Vec<&'static str> {
    let named = TRAITS.iter().filter_map(|(count, more, less)| {
        let counts = Pair::from_fn(|side| count(texts[side], edit[side].clone()));
        (counts.old != counts.new).then_some(if counts.new > counts.old { *more } else { *less })
    });
    let mut names: Vec<_> = named.collect();
    let parts = Pair::from_fn(|side| &texts[side][edit[side].clone()]);
    if names.is_empty() && parts.old.split_whitespace().eq(parts.new.split_whitespace()) {
        // Line endings and the final newline have names of their own.
        let spacing = Pair::from_fn(|side| {
            let spacing = parts[side].replace("\r\n", "\n");
            let lacks_newline = edit[side].end == texts[side].len()
                && !texts[side].is_empty()
                && !texts[side].ends_with('\n');
            if lacks_newline { spacing + "\n" } else { spacing }
        });
        if spacing.old.matches('\n').count() != spacing.new.matches('\n').count() {
            names.push(LINE_BREAKS);
        } else if spacing.old != spacing.new {
            let before = &texts.new[..edit.new.start];
            let indents =
                before.trim_end_matches(' ').chars().next_back().is_none_or(|c| c == '\n');
            names.push(if indents || parts.new.contains('\n') {
                "indentation changed"
            } else {
                SPACING
            });
        }
    }
    names
}

/// Names a difference in the line endings of a change.
pub(super) fn line_endings(texts: Pair<&str>, change: &Pair<Range<usize>>) -> Option<String> {
    let endings = Pair::from_fn(|side| {
        let own = ending(&texts[side][change[side].clone()]);
        // An added line is compared with the line before it, or else with the first.
        let before = texts[side][..change[side].start].split_inclusive('\n').next_back();
        own.or_else(|| ending(before.or_else(|| texts[side].split_inclusive('\n').next())?))
    });
    match (endings.old?, endings.new?) {
        _ if change.new.is_empty() => None,
        (MIXED, MIXED) => Some(format!("line endings: {MIXED}")),
        (old, new) => (old != new).then(|| format!("line endings: {old} → {new}")),
    }
}

/// Names a final newline that comes or goes, in the change that holds the line without it.
pub(super) fn final_newline(
    texts: Pair<&str>,
    change: &Pair<Range<usize>>,
) -> Option<&'static str> {
    let lacks = |side| {
        let (text, range): (&str, &Range<usize>) = (texts[side], &change[side]);
        !range.is_empty() && range.end == text.len() && !text.ends_with('\n')
    };
    if lacks(Side::Old) && texts.new.ends_with('\n') {
        Some("final newline added")
    } else {
        (lacks(Side::New) && texts.old.ends_with('\n')).then_some("final newline removed")
    }
}

const MIXED: &str = "CRLF and LF";

fn ending(text: &str) -> Option<&'static str> {
    let kinds = text
        .match_indices('\n')
        .map(|(at, _)| if text[..at].ends_with('\r') { "CRLF" } else { "LF" });
    kinds.reduce(|kind, next| if kind == next { kind } else { MIXED })
}

fn trailing_space(text: &str, range: Range<usize>) -> usize {
    let at_end = range.end == text.len();
    let lines = text[range].split_inclusive('\n').filter(|line| at_end || line.ends_with('\n'));
    lines
        .map(|line| line.trim_end_matches(['\r', '\n']))
        .map(|line| line.len() - line.trim_end().len())
        .sum()
}

fn hard_breaks(text: &str, range: Range<usize>) -> usize {
    let is_hard = |&(at, _): &(usize, &str)| {
        let (before, after) = text.split_at(range.start + at);
        let before = before.trim_end_matches('\r');
        (before.ends_with("  ") || before.ends_with('\\'))
            && after[1..].trim_start_matches(' ').starts_with(|c: char| !c.is_whitespace())
    };
    text[range.clone()].match_indices('\n').filter(is_hard).count()
}

fn hidden(text: &str, range: Range<usize>) -> usize {
    count_hidden(&text[range])
}

fn characters(text: &str, is_wanted: fn(char) -> bool) -> usize {
    if text.is_ascii() { 0 } else { text.matches(is_wanted).count() }
}

fn words(text: &str, is_wanted: fn(&str) -> bool) -> usize {
    if text.is_ascii() { 0 } else { text.split_whitespace().filter(|word| is_wanted(word)).count() }
}

/// Whether a Latin letter stands next to a Greek or Cyrillic one.
fn mixes_alphabets(word: &str) -> bool {
    let mixes = |a: char, b: char| a.is_ascii_alphabetic() && matches!(b, '\u{391}'..='\u{52F}');
    word.chars().zip(word.chars().skip(1)).any(|(a, b)| mixes(a, b) || mixes(b, a))
}
