//! Saying what is wrong in a file, where, and what was probably meant.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use crate::text::visible;

/// No valid word is longer than this, so a longer one is not compared or quoted whole.
const LONGEST_WORD: usize = 64;

/// A file, and a line in it if one is to blame.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileLine {
    pub file: Arc<Path>,
    pub line: Option<usize>,
}

impl FileLine {
    pub fn mistake(&self, message: String) -> Mistake {
        Mistake { place: self.clone(), message }
    }
}

impl fmt::Display for FileLine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", visible(&self.file.to_string_lossy()))?;
        self.line.map_or(Ok(()), |line| write!(f, ", line {line}"))
    }
}

/// Something wrong in a configuration or theme file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{place}: {}", visible(message))]
pub struct Mistake {
    pub place: FileLine,
    pub message: String,
}

/// The candidate most like `word`, if any is like it at all.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = shortened(word).to_lowercase();
    let scored = candidates
        .into_iter()
        .map(|other| (strsim::jaro_winkler(&word, &other.to_lowercase()), other));
    scored
        .filter(|(score, _)| *score > 0.75)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, other)| other)
}

/// "unknown KIND `word`", then the nearest candidate, or all of them if they are few.
pub fn unknown<'a>(
    kind: &str,
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> String {
    let candidates: Vec<&str> = candidates.into_iter().collect();
    let advice = match nearest(word, candidates.iter().copied()) {
        Some(meant) => format!("; did you mean `{meant}`?"),
        None if (1..=30).contains(&candidates.len()) => {
            format!("; choose from {}", candidates.join(", "))
        }
        None => String::new(),
    };
    format!("unknown {kind} `{}`{advice}", shortened(word))
}

fn shortened(word: &str) -> &str {
    &word[..word.floor_char_boundary(LONGEST_WORD)]
}
