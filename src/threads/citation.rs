//! How a line comment is written into a review's body, and read back out of one.
//!
//! ````text
//! v2 lines 3-4:
//! > the text, as far as it is quoted
//!
//! What is wrong with it.
//!
//! Replace v2 lines 3-4 with exactly:
//! ```suggestion
//! the new text
//! ```
//! ````
//!
//! In a change of several files the place is `v2 src/a.rs:3-4`, or `v2 file src/a.rs` for all of one.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::{ThreadId, guess};
use crate::protocol::{Ordinal, ParticipantId};
use crate::text::{self, Scan};

/// A comment quotes no more than this; its line numbers tell the rest.
const QUOTED_LINES: usize = 6;
const QUOTED_CHARACTERS: usize = 300;

/// Lines of a version, numbered from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub version: Ordinal,
    pub first: usize,
    pub last: usize,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Place { version, first, last } if first == last => write!(f, "v{version} line {first}"),
            Place { version, first, last } => write!(f, "v{version} lines {first}-{last}"),
        }
    }
}

impl Place {
    /// Stands for the lines of a comment on a file as a whole.
    pub const WHOLE_FILE: usize = 0;

    /// As it is displayed.
    pub fn parse(text: &str) -> Option<Place> {
        let (version, lines) = text.strip_prefix('v')?.split_once(" line")?;
        let (first, last) = match lines.strip_prefix("s ") {
            Some(range) => range.split_once('-')?,
            None => lines.strip_prefix(' ').map(|line| (line, line))?,
        };
        Some(Place {
            version: Ordinal(version.parse().ok()?),
            first: first.parse().ok()?,
            last: last.parse().ok()?,
        })
    }
}

/// A place, with its file if the version has several.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Citation {
    pub place: Place,
    pub path: Option<Arc<str>>,
}

impl fmt::Display for Citation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Place { version, first, last } = self.place;
        match self.path.as_deref().map(written) {
            None => self.place.fmt(f),
            Some(path) if first == Place::WHOLE_FILE => write!(f, "v{version} file {path}"),
            Some(path) if first == last => write!(f, "v{version} {path}:{first}"),
            Some(path) => write!(f, "v{version} {path}:{first}-{last}"),
        }
    }
}

impl Citation {
    /// As it is displayed.
    pub fn parse(text: &str) -> Option<Citation> {
        if let Some(place) = Place::parse(text) {
            return Some(Citation { place, path: None });
        }
        let (version, rest) = text.strip_prefix('v')?.split_once(' ')?;
        let version = Ordinal(version.parse().ok()?);
        let (path, first, last) = match rest.strip_prefix("file ") {
            Some(path) => (path, Place::WHOLE_FILE, Place::WHOLE_FILE),
            None => {
                let (path, lines) = rest.rsplit_once(':')?;
                let (first, last) = lines.split_once('-').unwrap_or((lines, lines));
                (path, first.parse().ok()?, last.parse().ok()?)
            }
        };
        let path = match is_plain(path) {
            true => path.into(),
            false => serde_json::from_str(path).ok()?,
        };
        Some(Citation { place: Place { version, first, last }, path: Some(path) })
    }
}

fn is_plain(path: &str) -> bool {
    let is_odd = |c: char| c.is_whitespace() || c == '"';
    !path.is_empty() && !path.contains(is_odd) && text::hidden(path).next().is_none()
}

/// An odd path is a JSON string, so that it stays on its line and can be read back.
fn written(path: &str) -> String {
    if is_plain(path) {
        return path.to_owned();
    }
    let escaped = |unit: u16| match u8::try_from(unit) {
        Ok(byte @ b' '..=b'~') if !b"\"\\".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    let is_hidden: Vec<_> = text::hidden(path).map(|(at, _)| at).collect();
    let character = |(at, c): (usize, char)| match c.is_ascii() || is_hidden.contains(&at) {
        true => c.encode_utf16(&mut [0; 2]).iter().copied().map(escaped).collect(),
        false => c.to_string(),
    };
    format!("\"{}\"", path.char_indices().map(character).collect::<String>())
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Comment {
    pub place: Place,
    /// `None` in a document.
    pub path: Option<Arc<str>>,
    /// The lines after `> `. One that was cut short ends in `…`.
    pub quote: Vec<String>,
    pub text: String,
    /// The lines that should stand instead, without the last line ending. Empty to delete them.
    pub suggestion: Option<String>,
}

impl Comment {
    pub fn on(place: Place, passage: &str) -> Comment {
        // The host refuses control characters, and a hidden one is often the very point of a comment.
        let cited = |line: &str| {
            let start: String = line.chars().take(QUOTED_CHARACTERS).collect();
            text::visible_block(&start) + if start.len() < line.len() { " …" } else { "" }
        };
        let mut quote: Vec<_> = passage.lines().take(QUOTED_LINES).map(cited).collect();
        quote.extend(passage.lines().nth(QUOTED_LINES).map(|_| "…".to_owned()));
        Comment { place, path: None, quote, text: String::new(), suggestion: None }
    }

    #[must_use]
    pub fn in_file(self, path: impl Into<Arc<str>>) -> Comment {
        Comment { path: Some(path.into()), ..self }
    }

    pub fn citation(&self) -> Citation {
        Citation { place: self.place, path: self.path.clone() }
    }

    pub fn is_on_whole_file(&self) -> bool {
        self.path.is_some() && self.place.first == Place::WHOLE_FILE
    }

    pub fn id(&self, author: &ParticipantId) -> ThreadId {
        ThreadId::of(
            author,
            self.citation(),
            &format!("{}\n{}", self.text, self.suggestion.as_deref().unwrap_or_default()),
        )
    }

    fn read(citation: Citation, rest: &str) -> Comment {
        let quoted: Vec<_> =
            rest.split_inclusive('\n').take_while(|line| line.starts_with('>')).collect();
        let unquoted = |line: &&str| {
            let line = line[1..].trim_end_matches(['\r', '\n']);
            line.strip_prefix(' ').unwrap_or(line).to_owned()
        };
        let said = rest[quoted.iter().map(|line| line.len()).sum()..].replace("\r\n", "\n");
        let (text, suggestion) = split_suggestion(&citation, &said).unwrap_or((said, None));
        Comment {
            place: citation.place,
            path: citation.path,
            quote: quoted.iter().map(unquoted).collect(),
            text: text.trim().to_owned(),
            suggestion,
        }
    }
}

impl fmt::Display for Comment {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:", self.citation())?;
        self.quote.iter().try_for_each(|line| write!(f, "\n> {line}"))?;
        if !self.text.is_empty() {
            write!(f, "\n\n{}", self.text)?;
        }
        let Some(replacement) = &self.suggestion else { return Ok(()) };
        let longest_run = replacement.split(|c| c != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(longest_run.max(2) + 1);
        let ending = if replacement.is_empty() { "" } else { "\n" };
        write!(
            f,
            "\n\n{}\n{fence}suggestion\n{replacement}{ending}{fence}",
            instruction(&self.citation())
        )
    }
}

fn instruction(citation: &Citation) -> String {
    format!("Replace {citation} with exactly:")
}

/// What is said around a suggestion, and the suggestion.
fn split_suggestion(citation: &Citation, said: &str) -> Option<(String, Option<String>)> {
    let instruction = format!("{}\n", instruction(citation));
    let (before, block) = said.split_once(&instruction).unwrap_or(("", said));
    let (after, replacement) = guess::split_suggestion(block)?;
    Some((format!("{}\n\n{after}", before.trim()), Some(replacement)))
}

/// The line comments of a body, each with its bytes. What precedes the first is about the whole.
pub fn comments(body: &str) -> Vec<(Range<usize>, Comment)> {
    let scan = Scan::of(body);
    let is_suggested =
        |line| scan.fenced_at(line).is_some_and(|it| it.is_closed && it.info == "suggestion");
    let mut headings = Vec::new();
    for line in (0..scan.line_count()).filter(|&line| !is_suggested(line)) {
        let heading = scan.line(line).trim_start_matches('\u{FEFF}').trim_end().strip_suffix(':');
        if let Some(citation) = heading.and_then(Citation::parse) {
            headings.push((scan.bytes(&(line..line + 1)), citation));
        }
    }
    let ends = headings.iter().skip(1).map(|(next, _)| next.start).chain([body.len()]);
    let comment = |((heading, citation), end): (&(Range<usize>, Citation), usize)| {
        (heading.start..end, Comment::read(citation.clone(), &body[heading.end..end]))
    };
    headings.iter().zip(ends).map(comment).collect()
}
