//! What is searched for: words, and phrases in double quotes, in any letter case.

use std::{collections::BTreeSet, ops::Range};

use regex::bytes::Regex;
use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

use crate::text::Gram;

const LONGEST: usize = 1000;
/// Each costs a read of the index, and more than this many rule out little more.
const MOST_GRAMS: usize = 24;
/// The screen does not show Markdown's marks of emphasis and code, so a phrase may have them or not.
const BETWEEN_WORDS: &str = r"[*_`]*[ \n\x{a0}\x{3000}]+[*_`]*";

/// A text matches if it holds every term.
#[derive(Clone, Debug)]
pub struct Query {
    text: String,
    /// The longest comes first.
    terms: Vec<Regex>,
    /// A text that matches has them all. The longer ones, which are rarer, come first.
    pub(super) grams: Vec<Gram>,
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum BadQuery {
    #[error("give a word to search for, or a phrase in double quotes")]
    Empty,
    #[error("a search can have at most {LONGEST} characters")]
    TooLong,
}

impl Query {
    pub fn new(text: &str) -> Result<Self, BadQuery> {
        if text.chars().count() > LONGEST {
            return Err(BadQuery::TooLong);
        }
        let mut terms = terms_in(text);
        terms.sort_by_key(|term| std::cmp::Reverse(term.len()));
        if terms.is_empty() {
            return Err(BadQuery::Empty);
        }
        let patterns: Result<_, _> = terms.iter().map(|term| Regex::new(&pattern(term))).collect();
        let grams: BTreeSet<_> = terms.iter().flat_map(|term| Gram::all_in(term)).collect();
        Ok(Self {
            text: text.trim().to_owned(),
            terms: patterns.map_err(|_| BadQuery::TooLong)?,
            grams: grams.into_iter().rev().take(MOST_GRAMS).collect(),
        })
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The words that the longest term matches in an excerpt, as they are written there.
    pub fn words_in<'a>(&self, excerpt: &'a str) -> Option<&'a str> {
        excerpt.get(self.terms.first()?.find(excerpt.as_bytes())?.range())
    }

    pub fn matches(&self, text: &str) -> bool {
        self.terms.iter().all(|term| term.is_match(text.as_bytes()))
    }

    /// Where it next starts.
    pub(super) fn longest_term_in(&self, texts: &[u8], from: usize) -> Option<usize> {
        Some(self.terms.first()?.find_at(texts, from)?.start())
    }

    pub(super) fn has_its_other_terms_in(&self, text: &[u8]) -> bool {
        self.terms.iter().skip(1).all(|term| term.is_match(text))
    }

    /// The bytes that any term matches, in order and not overlapping.
    pub fn marks(&self, text: &str) -> Vec<Range<usize>> {
        let all = self.terms.iter().flat_map(|term| term.find_iter(text.as_bytes()));
        let mut marks: Vec<_> = all.map(|found| whole_letters(text, found.range())).collect();
        marks.sort_by_key(|mark| mark.start);
        marks.dedup_by(|later, earlier| {
            let touches = later.start <= earlier.end;
            if touches {
                earlier.end = earlier.end.max(later.end);
            }
            touches
        });
        marks
    }
}

/// An accent or a vowel sign is drawn with its letter.
fn whole_letters(text: &str, bytes: Range<usize>) -> Range<usize> {
    let starts = || text.grapheme_indices(true).map(|(start, _)| start);
    let start = starts().rfind(|start| *start <= bytes.start).unwrap_or(0);
    start..starts().find(|start| *start >= bytes.end).unwrap_or(text.len())
}

/// A quote that is never closed runs to the end, as it does while a phrase is being typed.
fn terms_in(text: &str) -> Vec<&str> {
    let mut terms = Vec::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let (term, after) = match rest.strip_prefix(['"', '“']) {
            Some(phrase) => phrase.split_once(['"', '”']).unwrap_or((phrase, "")),
            None => rest.split_once(char::is_whitespace).unwrap_or((rest, "")),
        };
        terms.extend(Some(term.trim()).filter(|term| !term.is_empty()));
        rest = after.trim_start();
    }
    terms
}

/// An accented letter may be one character or two, and the words of a phrase may span lines.
fn pattern(term: &str) -> String {
    let word = |word: &str| {
        let mut forms: Vec<String> = vec![word.nfc().collect(), word.nfd().collect()];
        forms.dedup();
        let forms: Vec<_> = forms.iter().map(|form| letters(form)).collect();
        format!("(?:{})", forms.join("|"))
    };
    format!("(?i){}", term.split_whitespace().map(word).collect::<Vec<_>>().join(BETWEEN_WORDS))
}

/// The library folds one character to one, which leaves out German's ß and Turkish's two i's.
fn letters(word: &str) -> String {
    let mut pattern = String::new();
    let mut rest = word.chars().peekable();
    while let Some(letter) = rest.next() {
        match letter {
            's' | 'S' if rest.next_if(|next| matches!(next, 's' | 'S')).is_some() => {
                pattern += "(?:ss|ß)";
            }
            'ß' | 'ẞ' => pattern += "(?:ss|ß)",
            'i' | 'İ' => pattern += "[iİ]",
            'I' | 'ı' => pattern += "[iİı]",
            _ if let Some(vowel) = greek_vowel(letter) => pattern += vowel,
            '\'' | '’' => pattern += "['’]",
            _ => pattern += &regex::escape(letter.encode_utf8(&mut [0; 4])),
        }
    }
    pattern
}

/// A word in Greek capitals is written without its accent.
fn greek_vowel(letter: char) -> Option<&'static str> {
    const VOWELS: [&str; 7] =
        ["[αάΑΆ]", "[εέΕΈ]", "[ηήΗΉ]", "[ιίΙΊ]", "[οόΟΌ]", "[υύΥΎ]", "[ωώΩΏ]"];
    VOWELS.into_iter().find(|forms| !letter.is_ascii() && forms.contains(letter))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_is_found_and_has_the_grams_that_are_asked_for() {
        for (query, text, is_found) in [
            ("ROLLBACK plan", "The plan has no rollback.", true),
            ("rollback budget", "The plan has no rollback.", false),
            ("\"rollback plan\"", "The plan has no rollback.", false),
            ("\"rollback plan", "A Rollback\n\nplan", true),
            ("\"is very bold, says cargo\"", "It is **very** _bold,_ says `cargo`", true),
            ("\"**very** bold\"", "It is **very** _bold_", true),
            ("a_b", "ab", false),
            ("οδός", "ΟΔΌΣ", true),
            ("ΟΔΟΣ", "η οδός", true),
            ("οδός", "Η ΟΔΟΣ", true),
            ("ОТКАТ", "без отката", true),
            ("発表", "明日発表します", true),
            ("café", "CAFE\u{301}", true),
            ("cafe\u{301}", "Café", true),
            ("STRASSE", "Straße", true),
            ("istanbul", "İSTANBUL", true),
            ("ırmak", "IRMAK", true),
            ("don't", "Don’t", true),
            (r#"C:\temp="x""#, r#"set c:\temp="X""#, true),
            ("a.c", "abc", false),
        ] {
            let query = Query::new(query).unwrap();
            assert_eq!(query.matches(text), is_found, "{} in {text}", query.as_str());
            let grams = Gram::all_in(text);
            assert!(!is_found || query.grams.iter().all(|gram| grams.contains(gram)), "{text}");
        }
    }

    #[test]
    fn the_index_rules_out_no_spelling_of_any_letter() {
        let has_other_spellings = |c: &char| {
            c.to_lowercase().ne([*c]) || c.to_uppercase().ne([*c]) || "ßĸ'’".contains(*c)
        };
        let letters: String = (char::MIN..=char::MAX).filter(has_other_spellings).collect();
        let letters = format!("{letters}{}", letters.nfd().collect::<String>());
        for letter in letters.chars().collect::<BTreeSet<_>>() {
            let spellings = regex::Regex::new(&pattern(&letter.to_string())).unwrap();
            let grams = Gram::all_in(&format!("abc{letter}xyz"));
            for spelling in spellings.find_iter(&letters).map(|found| found.as_str()) {
                let in_text = Gram::all_in(&format!("abc{spelling}xyz"));
                assert!(grams.is_subset(&in_text), "{letter} as {spelling}");
            }
        }
    }

    #[test]
    fn a_mark_parts_no_letter_from_its_signs() {
        let marks = Query::new("क ब").unwrap().marks("किताब");
        assert_eq!(marks, [0..6, 12..15]);
    }

    #[test]
    fn nothing_and_too_much_are_refused() {
        assert_eq!(Query::new(" \"\" ").err(), Some(BadQuery::Empty));
        assert_eq!(Query::new(&"é".repeat(LONGEST + 1)).err(), Some(BadQuery::TooLong));
        assert!(Query::new(&"é".repeat(LONGEST)).is_ok());
    }
}
