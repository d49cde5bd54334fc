//! What the user is searching for.

use std::ops::Range;

use regex::{Regex, RegexBuilder};

/// A literal to look for. Case matters only if it holds a capital letter.
#[derive(Clone, Debug)]
pub struct Needle {
    text: String,
    pattern: Regex,
}

impl Needle {
    /// `None` if there is nothing to look for, or megabytes of it.
    pub fn new(text: &str) -> Option<Needle> {
        if text.is_empty() {
            return None;
        }
        let any_case = !text.chars().any(char::is_uppercase);
        let pattern =
            RegexBuilder::new(&regex::escape(text)).case_insensitive(any_case).build().ok()?;
        Some(Needle { text: text.to_owned(), pattern })
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.pattern.is_match(text)
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The byte range of each match, in order.
    pub fn matches(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        self.pattern.find_iter(text).map(|found| found.range())
    }
}

impl PartialEq for Needle {
    fn eq(&self, other: &Needle) -> bool {
        self.text == other.text
    }
}
