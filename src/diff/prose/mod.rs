//! Whether a text itself shows that it is wrapped prose. Its name and media type have no say.
//!
//! The evidence is asked for twice: of the document, and of the paragraph. Prose within a script
//! fails the first, and commands within a runbook the second. Whatever is in doubt is not prose.

mod paragraph;
#[cfg(test)]
mod tests;
mod word;

use std::ops::Range;
use std::sync::OnceLock;

use self::paragraph::Reading;
use super::{Role, Version};
use crate::text::is_table_rule;

/// A document is judged by this many paragraphs at most, spread evenly over it.
const SAMPLE: usize = 48;

/// What a version's text shows, worked out as it is asked for.
#[derive(Debug)]
pub(super) struct Evidence {
    /// Each paragraph, list item and table.
    passages: Vec<Passage>,
    is_document: OnceLock<bool>,
}

#[derive(Debug)]
struct Passage {
    pieces: Range<usize>,
    reading: OnceLock<Reading>,
}

impl Evidence {
    fn of(version: &Version) -> Evidence {
        let mut passages: Vec<Passage> = Vec::new();
        for piece in 0..version.piece_count() {
            let goes_on = match version.role(piece) {
                Role::Opening => false,
                Role::Wrapped => true,
                Role::Row => piece > 0 && version.role(piece - 1) == Role::Row,
                _ => continue,
            };
            match passages.last_mut().filter(|_| goes_on) {
                Some(passage) => passage.pieces.end = piece + 1,
                None => {
                    passages.push(Passage { pieces: piece..piece + 1, reading: OnceLock::new() })
                }
            }
        }
        Evidence { passages, is_document: OnceLock::new() }
    }
}

impl Passage {
    fn reading(&self, version: &Version) -> Reading {
        *self.reading.get_or_init(|| match version.role(self.pieces.start) {
            Role::Row if is_ruled(version, &self.pieces) => Reading::Table,
            Role::Row => Reading::Unsure,
            _ => paragraph::read(version, &self.pieces),
        })
    }
}

impl Version {
    fn evidence(&self) -> &Evidence {
        self.evidence.get_or_init(|| Evidence::of(self))
    }

    /// Whether it is a written document, as opposed to a program, settings or data.
    pub(super) fn is_document(&self) -> bool {
        let evidence = self.evidence();
        *evidence.is_document.get_or_init(|| {
            let opens_with_command =
                evidence.passages.first().is_some_and(|it| it.reading(self) == Reading::Command);
            !opens_with_command && is_mostly_prose(self, &evidence.passages) && !embeds_text(self)
        })
    }

    /// Whether the words of a piece may be wrapped and spaced at will, or its cells padded.
    pub(super) fn is_prose(&self, piece: usize) -> bool {
        let reads_so = match self.passage_at(piece) {
            None => self.role(piece) == Role::Heading,
            Some(passage) => match passage.reading(self) {
                Reading::Table => true,
                Reading::Sentences | Reading::Item | Reading::Phrase => {
                    !paragraph::is_stray_code(self, &passage.pieces, piece)
                }
                Reading::Unsure | Reading::Code | Reading::Command => false,
            },
        };
        reads_so && self.is_document()
    }

    /// Whether a piece is code, or reads as if it were.
    pub(super) fn is_literal(&self, piece: usize) -> bool {
        matches!(self.role(piece), Role::Code | Role::Quote | Role::Markup)
            || matches!(
                self.passage_at(piece).map(|it| it.reading(self)),
                Some(Reading::Code | Reading::Command)
            )
    }

    fn passage_at(&self, piece: usize) -> Option<&Passage> {
        let passages = &self.evidence().passages;
        let next = passages.partition_point(|passage| passage.pieces.end <= piece);
        passages.get(next).filter(|passage| passage.pieces.contains(&piece))
    }
}

fn is_ruled(version: &Version, rows: &Range<usize>) -> bool {
    rows.len() > 1 && is_table_rule(version.piece(rows.start + 1))
}

fn is_mostly_prose(version: &Version, passages: &[Passage]) -> bool {
    let mut sentences = 0;
    let mut items = 0;
    let mut code = 0;
    for passage in passages.iter().step_by(passages.len().div_ceil(SAMPLE).max(1)) {
        let size = version.bytes(&passage.pieces).len();
        match passage.reading(version) {
            Reading::Sentences | Reading::Table => sentences += size,
            Reading::Item => items += size,
            Reading::Code | Reading::Command => code += size,
            Reading::Phrase | Reading::Unsure => {}
        }
    }
    sentences > code || (code == 0 && items > 0)
}

/// Whether some line opens text within code: a here-document, a long string or comment, or a value
/// of YAML. What follows may read as prose, and every byte of it counts.
fn embeds_text(version: &Version) -> bool {
    let has_arrows = memchr::memmem::find(version.text().as_bytes(), b"<<").is_some();
    let opens_text = |piece: usize| {
        let line = version.piece(piece).trim_ascii();
        let ends_with_key = || {
            let is_followed = !matches!(version.role(piece + 1), Role::Blank | Role::Code);
            version.role(piece) == Role::Opening
                && is_followed
                && line.starts_with(char::is_lowercase)
                && word::is_key(line)
        };
        let opens_here_document = || {
            let at = memchr::memmem::find(line.as_bytes(), b"<<")?;
            let name = line[at + 2..].trim_start_matches(['-', '~', ' ', '\'', '"']);
            let is_quoted = version.is_in_code_span(version.start(piece) + at);
            Some(name.starts_with(char::is_alphabetic) && !is_quoted && !name.contains(">>"))
        };
        let starts_text = matches!(
            line.as_bytes(),
            [b'/', b'*', ..] | [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..]
        );
        let ends_with_mark = || {
            ["\"\"\"", "'''", ": |", ": |-", ": |+", ": >", ": >-"]
                .iter()
                .any(|mark| line.ends_with(mark))
        };
        starts_text
            || line.as_bytes().last().is_some_and(u8::is_ascii_punctuation) && ends_with_mark()
            || ends_with_key()
            || has_arrows && opens_here_document() == Some(true)
    };
    let is_text = |&piece: &usize| matches!(version.role(piece), Role::Opening | Role::Wrapped);
    (0..version.piece_count()).filter(is_text).any(opens_text)
}
