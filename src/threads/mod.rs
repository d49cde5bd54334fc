//! Review comments, recovered from the bodies that the room holds, and followed to any version.
//!
//! The protocol has no line comments, so nothing here needs more of a host than a review's text.

mod citation;
mod guess;
mod responses;
#[cfg(test)]
mod tests;
mod trail;

use std::ops::Range;

use serde::{Deserialize, Serialize};
use sha2::Digest;

pub use citation::{Comment, Place, comments};
pub use responses::{Response, responses, versions_to_read};
pub use trail::Trail;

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

impl Thread {
    pub fn is_untouched(&self) -> bool {
        self.now.as_ref().is_some_and(|now| now.fate == Fate::Untouched)
    }
}
