//! The one reading of Markdown's structure: what each line is, and where code and addresses stand.
//!
//! It follows CommonMark and its tables, in one pass. A line in doubt is taken for code.

use std::cell::OnceCell;
use std::ops::Range;

use super::scanner::Scanner;
use super::spans::code_spans;
use crate::text::addresses;

/// What a line is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Blank,
    /// The first line of a paragraph or a list item.
    Opening,
    /// A further line of it.
    Wrapped,
    Heading,
    /// The line of `=`, `-` or `~` that makes a heading of the paragraph above.
    Underline,
    Row,
    Quote,
    Code,
    /// A rule, a link's definition or HTML.
    Markup,
}

/// A fenced block of code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fenced<'a> {
    /// Its lines, from 0, with those of the fences.
    pub lines: Range<usize>,
    /// What stands before the opening fence: an indent, or a list's marker.
    pub margin: &'a str,
    /// The backticks or tildes that open it.
    pub marks: &'a str,
    /// What follows them, usually a language.
    pub info: &'a str,
    /// If not, it runs to the end of the text.
    pub is_closed: bool,
}

impl Fenced<'_> {
    /// The lines between the fences.
    pub fn inside(&self) -> Range<usize> {
        self.lines.start + 1..self.lines.end - usize::from(self.is_closed)
    }
}

/// What a byte is part of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Within {
    /// The writer's own words.
    Words,
    /// A line that starts with `>`.
    Quote,
    /// A fenced block that is closed again.
    Fenced,
    CodeSpan,
    Address,
}

/// A text, scanned. Lines are numbered from 0, and include their endings.
pub struct Scan<'a> {
    text: &'a str,
    /// Where each line starts, and then where the last ends.
    bounds: Vec<usize>,
    roles: Vec<Role>,
    in_list: Vec<bool>,
    fenced: Vec<Fenced<'a>>,
    code_spans: OnceCell<Vec<Range<usize>>>,
    addresses: OnceCell<Vec<Range<usize>>>,
}

impl<'a> Scan<'a> {
    pub fn of(text: &'a str) -> Scan<'a> {
        let mut bounds = vec![0];
        bounds.extend(memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1));
        if bounds.last() != Some(&text.len()) {
            bounds.push(text.len());
        }
        let mut scanner = Scanner::of(text);
        for &[start, end] in bounds.array_windows() {
            scanner.take(&text[start..end]);
        }
        Scan {
            text,
            bounds,
            roles: scanner.roles,
            in_list: scanner.in_list,
            fenced: scanner.fenced,
            code_spans: OnceCell::new(),
            addresses: OnceCell::new(),
        }
    }

    pub fn line_count(&self) -> usize {
        self.roles.len()
    }

    /// The bytes of a run of lines.
    pub fn bytes(&self, lines: &Range<usize>) -> Range<usize> {
        self.bounds[lines.start]..self.bounds[lines.end]
    }

    pub fn line(&self, line: usize) -> &'a str {
        &self.text[self.bytes(&(line..line + 1))]
    }

    /// The line that holds a byte; past the end, the last.
    pub fn line_at(&self, byte: usize) -> usize {
        self.bounds[..self.line_count()].partition_point(|&start| start <= byte).saturating_sub(1)
    }

    /// Past the end, a blank line.
    pub fn role(&self, line: usize) -> Role {
        self.roles.get(line).copied().unwrap_or(Role::Blank)
    }

    /// Whether a line starts a list item, or belongs to one.
    pub fn is_in_list(&self, line: usize) -> bool {
        self.in_list.get(line) == Some(&true)
    }

    pub fn fenced(&self) -> &[Fenced<'a>] {
        &self.fenced
    }

    /// The fenced block that a line is in, or is a fence of.
    pub fn fenced_at(&self, line: usize) -> Option<&Fenced<'a>> {
        let next = self.fenced.partition_point(|block| block.lines.end <= line);
        self.fenced.get(next).filter(|block| block.lines.contains(&line))
    }

    /// The bytes of each code span, with its backticks. One may run over the lines of a paragraph.
    pub fn code_spans(&self) -> &[Range<usize>] {
        self.code_spans.get_or_init(|| {
            let mut spans = Vec::new();
            let mut first = 0;
            for end in (1..=self.line_count()).filter(|&line| self.role(line) != Role::Wrapped) {
                let bytes = self.bytes(&(first..end));
                if self.role(first) != Role::Code {
                    let found = code_spans(&self.text[bytes.clone()], |_| true);
                    spans.extend(
                        found.iter().map(|it| bytes.start + it.start..bytes.start + it.end),
                    );
                }
                first = end;
            }
            spans
        })
    }

    /// The bytes of each `scheme://…`.
    pub fn addresses(&self) -> &[Range<usize>] {
        self.addresses.get_or_init(|| addresses::find(self.text).collect())
    }

    /// Only what is plainly marked is set apart: a stray fence or an indent hides no words.
    pub fn within(&self, byte: usize) -> Within {
        let line = self.line_at(byte);
        if self.fenced_at(line).is_some_and(|block| block.is_closed) {
            Within::Fenced
        } else if self.role(line) != Role::Blank && self.is_quoted(line) {
            Within::Quote
        } else if holds(self.code_spans(), byte) {
            Within::CodeSpan
        } else if holds(self.addresses(), byte) {
            Within::Address
        } else {
            Within::Words
        }
    }

    fn is_quoted(&self, line: usize) -> bool {
        // Bounded, since this is asked for many bytes of one line.
        const DEEPEST_INDENT: usize = 64;
        let mut start = self.line(line).bytes().take(DEEPEST_INDENT);
        start.find(|byte| !byte.is_ascii_whitespace()) == Some(b'>')
    }
}

fn holds(ascending: &[Range<usize>], byte: usize) -> bool {
    let next = ascending.partition_point(|range| range.end <= byte);
    ascending.get(next).is_some_and(|range| range.contains(&byte))
}
