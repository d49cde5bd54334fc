//! Reading a patch as `git apply` does, and keeping every line that is no part of a file's change.
//!
//! Where git would guess, or would pass over something that a header says, this refuses.

mod header;
mod hunks;
pub(super) mod names;

use super::text::Excerpt;
use super::{File, Header, Status, Withheld};

/// A patch, and how far it has been read.
struct Parser<'a> {
    lines: Vec<&'a str>,
    at: usize,
    /// Messages, and whatever else is neither a header nor a hunk.
    other: Excerpt,
    /// Git takes the first folder off each path, until a plain header shows that there is none.
    keeps_first_folder: bool,
}

/// Whether a text has a file's header. One in a Markdown fence is a document's example.
pub(super) fn is_patch(text: &str) -> bool {
    let has = |words: &str| memchr::memmem::find(text.as_bytes(), words.as_bytes()).is_some();
    if !has("diff --git ") && !has("\n+++ ") {
        return false;
    }
    let mut parser = Parser::of(text);
    let mut is_fenced = false;
    while let Some(line) = parser.peek(0) {
        is_fenced ^= line.starts_with("```") || line.starts_with("~~~");
        if !is_fenced && (parser.is_at_git_header() || parser.is_at_plain_header()) {
            return true;
        }
        parser.at += 1;
    }
    false
}

pub(super) fn parse(text: &str) -> Result<Vec<File>, String> {
    let mut parser = Parser::of(text);
    let mut files = Vec::new();
    while parser.peek(0).is_some() {
        let file = parser.file().map_err(|why| format!("at line {}, {why}", parser.at + 1))?;
        files.extend(file);
    }
    if !parser.other.content().trim_ascii().is_empty() {
        files.push(File::of_text(parser.other.finish()));
    }
    Ok(files)
}

impl<'a> Parser<'a> {
    fn of(text: &'a str) -> Parser<'a> {
        let text = text.strip_prefix('\u{FEFF}').unwrap_or(text);
        let ends = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1).chain([text.len()]);
        let mut start = 0;
        let line = |end| &text[std::mem::replace(&mut start, end)..end];
        let lines = ends.map(line).filter(|line| !line.is_empty()).collect();
        Parser { lines, at: 0, other: Excerpt::default(), keeps_first_folder: false }
    }

    /// A line further on, without its ending.
    fn peek(&self, ahead: usize) -> Option<&'a str> {
        let line = self.lines.get(self.at + ahead)?;
        let line = line.strip_suffix('\n').unwrap_or(line);
        Some(line.strip_suffix('\r').unwrap_or(line))
    }

    fn starts(&self, ahead: usize, words: &str) -> bool {
        self.peek(ahead).is_some_and(|line| line.starts_with(words))
    }

    /// Passes a line, which is shown as text unless all of it was understood.
    fn pass(&mut self, is_understood: bool) {
        if !is_understood {
            self.other.push(self.at + 1, self.lines[self.at]);
        }
        self.at += 1;
    }

    /// Reads a file, or else one line of other text.
    fn file(&mut self) -> Result<Option<File>, &'static str> {
        let start = self.at;
        let header = if self.is_at_git_header() {
            self.git_header()?
        } else if self.is_at_plain_header() {
            self.plain_header()?
        } else if self.peek(0).and_then(hunks::extents).is_some() {
            return Err("a hunk belongs to no file");
        } else {
            self.pass(false);
            return Ok(None);
        };
        self.body(header, start).map(Some)
    }

    fn body(&mut self, header: Header, start: usize) -> Result<File, &'static str> {
        if self.binary()? {
            let contents = self.lines[start..self.at].concat();
            return Ok(File::new(header, Err(Withheld::Binary), &contents));
        }
        let first_hunk = self.at;
        let (texts, lines) = self.hunks()?;
        match header.status {
            Status::Added if texts.old.highest_number() > Some(0) => {
                return Err("a new file has old lines");
            }
            Status::Deleted if texts.new.highest_number() > Some(0) => {
                return Err("a deleted file still has lines");
            }
            _ => {}
        }
        let contents = self.lines[first_hunk..self.at].concat();
        let file = File { lines, ..File::new(header, Ok(texts), &contents) };
        match contents.is_empty() && file.facts.is_empty() {
            true => Err("a file's header has no hunk after it"),
            false => Ok(file),
        }
    }
}
