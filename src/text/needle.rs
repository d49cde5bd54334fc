//! What the user is searching for.

use std::{ops::Range, sync::OnceLock};

use regex::{Regex, RegexBuilder};

/// How much indent a match may cross, when it is looked for near a piece of a text.
const INDENT_REACH: usize = 64;

/// A literal to look for. Case matters only if it holds a capital letter, and a space between
/// words stands for a line break too.
#[derive(Clone, Debug)]
pub struct Needle {
    text: String,
    pattern: Regex,
    /// Its longest word, with any markers between the letters.
    loose: OnceLock<Option<Regex>>,
}

impl Needle {
    /// `None` if there is nothing to look for, or megabytes of it.
    pub fn new(text: &str) -> Option<Needle> {
        if text.is_empty() {
            return None;
        }
        let any_case = !text.chars().any(char::is_uppercase);
        let parts: Vec<_> = text.split(' ').collect();
        let mut pattern = regex::escape(parts[0]);
        for pair in parts.windows(2) {
            pattern += if pair.contains(&"") { " " } else { r"[ \t\r\n]+" };
            pattern += &regex::escape(pair[1]);
        }
        let pattern = RegexBuilder::new(&pattern).case_insensitive(any_case).build().ok()?;
        Some(Needle { text: text.to_owned(), pattern, loose: OnceLock::new() })
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.pattern.is_match(text)
    }

    /// False only if rendering a text as Markdown cannot make a match, which spares rendering it.
    pub(super) fn is_loosely_in(&self, text: &str) -> bool {
        let loose = self.loose.get_or_init(|| {
            let word = self.text.split(|c: char| !c.is_alphanumeric()).max_by_key(|it| it.len())?;
            let letters: Vec<_> = word.chars().map(String::from).collect();
            RegexBuilder::new(&letters.join(r"[*`\[]*")).case_insensitive(true).build().ok()
        });
        loose.as_ref().is_none_or(|loose| loose.is_match(text))
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The byte range of each match, in order.
    pub fn matches(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        self.pattern.find_iter(text).map(|found| found.range())
    }

    /// The matches in some bytes of a text, and those near enough to reach into them.
    pub fn matches_near(
        &self,
        text: &str,
        bytes: &Range<usize>,
    ) -> impl Iterator<Item = Range<usize>> {
        // In another letter case, a character can take up to three times the bytes.
        let reach = 3 * self.text.len() + INDENT_REACH;
        let from = text.floor_char_boundary(bytes.start.saturating_sub(reach));
        let to = text.ceil_char_boundary(bytes.end + reach).max(from);
        self.matches(&text[from..to]).map(move |found| from + found.start..from + found.end)
    }
}

impl PartialEq for Needle {
    fn eq(&self, other: &Needle) -> bool {
        self.text == other.text
    }
}
