//! One text that was commented on: a document's version, or one file of it.

use std::cell::{LazyCell, OnceCell};
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use super::Place;
use super::guess::Quotable;
use crate::change::File;
use crate::diff::{Comparison, Fate, Followed, Format, Side, Version};
use crate::protocol::Ordinal;

/// After this, a comparison calls some untouched text changed.
const BUDGET: Duration = Duration::from_secs(5);

pub(super) struct Stop<'a> {
    pub number: Ordinal,
    texts: Texts<'a>,
    /// `None` in a trail of one document.
    files: Option<Files<'a>>,
    quotable: OnceCell<Quotable>,
}

/// A file, and what it is in the version being read.
#[derive(Clone, Copy)]
struct Files<'a> {
    then: &'a File,
    now: Option<(usize, &'a File)>,
}

enum Texts<'a> {
    /// It is the text being read.
    Shown(&'a Version),
    Compared(&'a Comparison),
    /// Of the many files of a change, few have comments.
    WhenNeeded(Box<LazyCell<Comparison, Box<dyn FnOnce() -> Comparison + 'a>>>),
}

impl<'a> Stop<'a> {
    pub fn shown(number: Ordinal, text: &'a Version) -> Stop<'a> {
        Stop { number, texts: Texts::Shown(text), files: None, quotable: OnceCell::new() }
    }

    pub fn compared(number: Ordinal, comparison: &'a Comparison) -> Stop<'a> {
        Stop { number, texts: Texts::Compared(comparison), files: None, quotable: OnceCell::new() }
    }

    /// `now` is with its place in the list of files being read.
    pub fn of_file(number: Ordinal, then: &'a File, now: Option<(usize, &'a File)>) -> Stop<'a> {
        let compare = move || {
            let format = then.path.as_deref().map_or(Format::Prose, Format::of);
            let text = then.new.content.clone();
            match now.filter(|(_, now)| now.new.content != text) {
                Some((_, now)) => {
                    Comparison::of(format, Some(text), now.new.content.clone(), BUDGET)
                }
                None => Comparison::of(format, None, text, BUDGET),
            }
        };
        let texts = Texts::WhenNeeded(Box::new(LazyCell::new(Box::new(compare))));
        Stop { number, texts, files: Some(Files { then, now }), quotable: OnceCell::new() }
    }

    pub fn path(&self) -> Option<&Arc<str>> {
        self.files?.then.path.as_ref()
    }

    /// Its place in the list of files being read.
    pub fn file_now(&self) -> Option<usize> {
        self.files.map_or(Some(0), |files| Some(files.now?.0))
    }

    /// `None` if the text is the one being read.
    pub fn comparison(&self) -> Option<&Comparison> {
        match &self.texts {
            Texts::Shown(_) => None,
            Texts::Compared(comparison) => Some(comparison),
            Texts::WhenNeeded(made) => Some(&***made).filter(|it| it.has_old()),
        }
    }

    pub fn version(&self) -> &Version {
        match &self.texts {
            Texts::Shown(version) => version,
            Texts::Compared(comparison) => comparison.version(Side::Old),
            Texts::WhenNeeded(made) if made.has_old() => made.version(Side::Old),
            Texts::WhenNeeded(made) => made.version(Side::New),
        }
    }

    pub fn text(&self) -> &str {
        self.files.map_or_else(|| self.version().text(), |files| &files.then.new.content)
    }

    /// The bytes of each place where a quote stands.
    pub fn find(&self, quote: &str) -> Vec<Range<usize>> {
        self.quotable.get_or_init(|| Quotable::of(self.text())).find(self.text(), quote)
    }

    /// The pieces of the lines that have these numbers in the real file, as far as they are here.
    pub fn pieces_of(&self, first: usize, last: usize) -> Range<usize> {
        let version = self.version();
        let Some(text) = self.files.map(|it| &it.then.new).filter(|text| !text.is_whole()) else {
            return version.pieces_of(first, last);
        };
        let is_cited = |&line: &usize| {
            text.number(line).is_some_and(|it| (first..=last.max(first)).contains(&it))
        };
        let mut lines = (1..=version.line_count()).filter(is_cited);
        match lines.next() {
            Some(first) => version.pieces_of(first, lines.next_back().unwrap_or(first)),
            None => 0..0,
        }
    }

    /// The lines, by their numbers in the real file, that some bytes are in.
    pub fn place_of(&self, bytes: &Range<usize>) -> Place {
        let number = |byte: usize| {
            let line = self.version().line_at(byte);
            self.files.map_or(Some(line), |files| files.then.new.number(line))
        };
        let first = number(bytes.start).unwrap_or(Place::WHOLE_FILE);
        let last = number(bytes.end.saturating_sub(1)).unwrap_or(first);
        Place { version: self.number, first, last }
    }

    /// What became of the file as a whole.
    pub fn follow_file(&self) -> Option<Followed> {
        let Files { then, now } = self.files?;
        let is_same = now?.1.identity == then.identity;
        Some(Followed {
            bytes: 0..0,
            fate: if is_same { Fate::Untouched } else { Fate::Changed(Vec::new()) },
        })
    }

    /// `None` if the version being read does not tell.
    pub fn follow(&self, bytes: &Range<usize>) -> Option<Followed> {
        if self.files.is_some_and(|it| it.now.is_none_or(|(_, now)| now.withheld.is_some())) {
            return None;
        }
        let Some(comparison) = self.comparison() else {
            return Some(Followed { bytes: bytes.clone(), fate: Fate::Untouched });
        };
        let mut followed = comparison.follow(bytes);
        // In a patch, what stands in its place can run on into a hunk that is far away in the file.
        let now = &comparison.version(Side::New).text()[followed.bytes.clone()];
        if self.files.is_some_and(|it| !it.then.new.is_whole())
            && let Some(end) = now.find("\n@@ -")
        {
            followed.bytes.end = followed.bytes.start + now.find('\n').unwrap_or(end);
        }
        if followed.fate == Fate::Untouched {
            return Some(followed);
        }
        let words = self.text()[bytes.clone()].trim();
        if let Some(bytes) = self.carried_off(words, comparison, &followed) {
            return Some(Followed { bytes, fate: Fate::Untouched });
        }
        // A line that was only context may have left the patch, and not the file.
        let was_context = |files: Files| {
            !files.then.new.is_whole()
                && files.then.old.as_ref().is_some_and(|old| old.content.contains(words))
        };
        Some(followed).filter(|it| it.fate != Fate::Gone || !self.files.is_some_and(was_context))
    }

    /// A sentence can be carried into another paragraph, which a comparison does not see as a move.
    fn carried_off(
        &self,
        words: &str,
        comparison: &Comparison,
        followed: &Followed,
    ) -> Option<Range<usize>> {
        let now = comparison.version(Side::New).text();
        let first = words.split_whitespace().next()?;
        let all_there_from = |start: usize| {
            let mut end = start;
            for word in words.split_whitespace() {
                end = now.len() - now[end..].trim_start().strip_prefix(word)?.len();
            }
            Some(start..end)
        };
        let is_elsewhere =
            |it: &Range<usize>| it.end <= followed.bytes.start || followed.bytes.end <= it.start;
        let starts = now.match_indices(first).take(MOST_TRIES).map(|(at, _)| at);
        let carried = starts.filter_map(all_there_from).find(is_elsewhere)?;
        (self.find(words).len() == 1).then_some(carried)
    }
}

/// Of the places at which a passage's first word stands, so many are looked at.
const MOST_TRIES: usize = 10_000;
