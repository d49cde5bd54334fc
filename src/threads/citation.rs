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

use std::fmt;
use std::ops::Range;

use super::ThreadId;
use crate::protocol::{Ordinal, ParticipantId};
use crate::text;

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

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Comment {
    pub place: Place,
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
        Comment { place, quote, text: String::new(), suggestion: None }
    }

    pub fn id(&self, author: &ParticipantId) -> ThreadId {
        ThreadId::of(
            author,
            self.place,
            &format!("{}\n{}", self.text, self.suggestion.as_deref().unwrap_or_default()),
        )
    }

    fn read(place: Place, rest: &str) -> Comment {
        let quoted: Vec<_> =
            rest.split_inclusive('\n').take_while(|line| line.starts_with('>')).collect();
        let unquoted = |line: &&str| {
            let line = line[1..].trim_end_matches(['\r', '\n']);
            line.strip_prefix(' ').unwrap_or(line).to_owned()
        };
        let said = rest[quoted.iter().map(|line| line.len()).sum()..].replace("\r\n", "\n");
        let (text, suggestion) = split_suggestion(place, &said).unwrap_or((said, None));
        Comment {
            place,
            quote: quoted.iter().map(unquoted).collect(),
            text: text.trim().to_owned(),
            suggestion,
        }
    }
}

impl fmt::Display for Comment {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:", self.place)?;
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
            instruction(self.place)
        )
    }
}

fn instruction(place: Place) -> String {
    format!("Replace {place} with exactly:")
}

/// What is said around a suggestion, and the suggestion.
fn split_suggestion(place: Place, said: &str) -> Option<(String, Option<String>)> {
    let (before, block) = said.split_once(&format!("{}\n", instruction(place)))?;
    let fence = block
        .split_once('\n')?
        .0
        .strip_suffix("suggestion")
        .filter(|fence| fence.starts_with("```"))?;
    let (replacement, after) =
        block[fence.len() + "suggestion".len()..].split_once(&format!("\n{fence}"))?;
    let replacement = replacement.strip_prefix('\n').unwrap_or(replacement);
    Some((format!("{}\n\n{}", before.trim(), after.trim()), Some(replacement.to_owned())))
}

/// The line comments of a body, each with its bytes. What precedes the first is about the whole.
pub fn comments(body: &str) -> Vec<(Range<usize>, Comment)> {
    let (mut headings, mut at, mut suggesting) = (Vec::new(), 0, None);
    for line in body.split_inclusive('\n') {
        match suggesting {
            Some(fence) => suggesting = Some(fence).filter(|&fence| line.trim_end() != fence),
            None => {
                suggesting = line.trim_end().strip_suffix("suggestion").filter(|fence| {
                    fence.starts_with("```") && body[at..].lines().any(|it| it.trim_end() == *fence)
                });
                let heading = line.trim_start_matches('\u{FEFF}').trim_end().strip_suffix(':');
                let place = heading.and_then(Place::parse);
                headings.extend(place.map(|place| (at, at + line.len(), place)));
            }
        }
        at += line.len();
    }
    let ends = headings.iter().skip(1).map(|next| next.0).chain([body.len()]);
    let comment = |(&(start, rest, place), end): (&(usize, usize, Place), usize)| {
        (start..end, Comment::read(place, &body[rest..end]))
    };
    headings.iter().zip(ends).map(comment).collect()
}
