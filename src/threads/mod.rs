//! Review comments, recovered from the bodies that the room holds, and followed to any version.
//!
//! The protocol has no line comments, so nothing here needs more of a host than a review's text.

mod applied;
mod citation;
mod guess;
mod responses;
mod stop;
#[cfg(test)]
mod tests;
mod trail;

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sha2::Digest;

pub use citation::{Citation, Comment, Place, comments};
pub use responses::{Response, responses, versions_to_read};
pub use trail::{Trail, follow};

use crate::diff::{Fate, Followed};
use crate::protocol::ParticipantId;

/// The same on every machine, and before and after the comment is sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ThreadId(u64);

impl std::fmt::Display for ThreadId {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl ThreadId {
    fn of(author: &ParticipantId, about: impl std::fmt::Display, text: &str) -> ThreadId {
        let hash = sha2::Sha256::digest(format!("{author}\n{about}\n{text}"));
        ThreadId(hash.iter().take(8).fold(0, |id, &byte| id << 8 | u64::from(byte)))
    }
}

/// One point of a review, and what has become of the text that it is about.
#[derive(Clone, Debug, PartialEq)]
pub struct Thread {
    pub id: ThreadId,
    pub author: ParticipantId,
    /// `None` outside any round.
    pub round: Option<usize>,
    /// `None` for an objection that points at no text.
    pub place: Option<Place>,
    /// Of the file that the place is in, as it was called then. `None` in a document.
    pub path: Option<Arc<str>>,
    /// That file's place in the list of the version being read, if it is still there.
    pub file: Option<usize>,
    /// The place was not given exactly, and is only what the words seem to point at.
    pub is_guess: bool,
    /// The text as it was when the comment was made.
    pub passage: String,
    pub text: String,
    pub suggestion: Option<Suggestion>,
    /// In the version being read. `None` with no place, or if the commented version is not to be had.
    pub now: Option<Followed>,
    /// Where it is in its response's body.
    pub span: Range<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Suggestion {
    pub replacement: String,
    pub is_applied: bool,
}

/// How far the text has answered a point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// It points at no text, or at text that cannot be found.
    Unplaced,
    Untouched,
    Changed,
    Gone,
    Applied,
    /// The text has changed at a place that is only a guess, which says nothing of the point.
    Unsure,
}

impl Suggestion {
    fn open(replacement: String) -> Suggestion {
        Suggestion { replacement, is_applied: false }
    }
}

impl Thread {
    fn unplaced(response: &Response, text: &str, span: Range<usize>) -> Thread {
        Thread {
            id: ThreadId::of(&response.author, response.version, text),
            author: response.author.clone(),
            round: response.round,
            place: None,
            path: None,
            file: None,
            is_guess: false,
            passage: String::new(),
            text: text.to_owned(),
            suggestion: None,
            now: None,
            span,
        }
    }

    pub fn citation(&self) -> Option<Citation> {
        Some(Citation { place: self.place?, path: self.path.clone() })
    }

    pub fn progress(&self) -> Progress {
        match self.now.as_ref().map(|now| &now.fate) {
            None => Progress::Unplaced,
            Some(Fate::Untouched) => Progress::Untouched,
            Some(_) if self.is_guess => Progress::Unsure,
            Some(_) if self.suggestion.as_ref().is_some_and(|it| it.is_applied) => {
                Progress::Applied
            }
            Some(Fate::Changed(_)) => Progress::Changed,
            Some(Fate::Gone) => Progress::Gone,
        }
    }

    /// Whether the very text that it is about has changed. Only its author can say that it was met.
    pub fn may_be_met(&self) -> bool {
        matches!(self.progress(), Progress::Changed | Progress::Gone | Progress::Applied)
    }

    pub fn is_untouched(&self) -> bool {
        self.now.as_ref().is_some_and(|now| now.fate == Fate::Untouched)
    }
}
