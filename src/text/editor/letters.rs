//! Places and changes in one line, where a letter is what a reader takes for one. Offsets are bytes.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

use super::keys::Case;

const AS_EMOJI: char = '\u{FE0F}';

/// A part of the line, and what takes its place.
type Change = Option<(Range<usize>, String)>;

pub fn letter_back(line: &str, at: usize) -> usize {
    line[..at].grapheme_indices(true).next_back().map_or(0, |(start, _)| start)
}

pub fn letter_on(line: &str, at: usize) -> usize {
    at + line[at..].graphemes(true).next().map_or(0, str::len)
}

/// Back over what one key typed. A Thai or Indic mark has a key of its own; an emoji is one whole.
pub fn typed_back(line: &str, at: usize) -> usize {
    let start = letter_back(line, at);
    let letter = &line[start..at];
    let has_own_marks = letter.starts_with(char::is_alphabetic)
        && !letter.ends_with(AS_EMOJI)
        && letter.nfc().count() > 1;
    match letter.char_indices().next_back() {
        Some((mark, _)) if has_own_marks => start + mark,
        _ => start,
    }
}

pub fn space_back(line: &str, at: usize) -> usize {
    line[..at].trim_end().trim_end_matches(|c: char| !c.is_whitespace()).len()
}

/// To the end of a word, as in a shell, and not to the start of the next.
pub fn word_on(line: &str, at: usize) -> usize {
    let is_of_word = |letter: &str| letter.starts_with(char::is_alphanumeric);
    let letters = line[at..].grapheme_indices(true);
    let mut from_word = letters.skip_while(|(_, letter)| !is_of_word(letter));
    from_word.find(|(_, letter)| !is_of_word(letter)).map_or(line.len(), |(end, _)| at + end)
}

pub fn swap_letters(line: &str, at: usize) -> Change {
    swap(line, at, line.grapheme_indices(true))
}

pub fn swap_words(line: &str, at: usize) -> Change {
    swap(line, at, line.unicode_word_indices())
}

/// Swaps the part before the cursor with the one after it, or at the end of the line the last two.
fn swap<'a>(line: &str, at: usize, parts: impl Iterator<Item = (usize, &'a str)>) -> Change {
    let parts: Vec<_> = parts.map(|(start, part)| start..start + part.len()).collect();
    let after = parts.partition_point(|part| part.end <= at).min(parts.len().checked_sub(1)?);
    let first = parts[after.checked_sub(1)?].clone();
    let second = parts[after].clone();
    let whole = first.start..second.end;
    let between = first.end..second.start;
    Some((whole, [second, between, first].map(|part| &line[part]).concat()))
}

pub fn recase(line: &str, at: usize, case: Case) -> Change {
    let (start, word) = line[at..].unicode_word_indices().next()?;
    let capitals = match case {
        Case::Upper => word.len(),
        Case::Lower => 0,
        Case::Capital => letter_on(word, 0),
    };
    let recased = word[..capitals].to_uppercase() + &word[capitals..].to_lowercase();
    Some((at + start..at + start + word.len(), recased))
}
