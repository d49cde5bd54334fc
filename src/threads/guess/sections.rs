//! The parts of a document that free words name: "section 3", "step 2", "the Rollback section".

use std::ops::Range;

use super::points::bare;
use crate::diff::{Role, Version};
use crate::text::marker_length;

const SECTIONS: [&str; 7] = ["section", "sections", "chapter", "part", "clause", "appendix", "§"];
const ITEMS: [&str; 4] = ["step", "item", "point", "rule"];
const ORDINALS: [&str; 9] =
    ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth"];

struct Heading<'a> {
    piece: usize,
    level: usize,
    words: &'a str,
}

/// The bytes of each part that a point names.
pub(super) fn named_in(version: &Version, point: &str) -> Vec<Range<usize>> {
    let spaced = point.to_lowercase().replace('§', "§ ");
    let words: Vec<&str> = spaced.split_whitespace().map(bare).collect();
    if !words.iter().any(|it| SECTIONS.contains(it) || ITEMS.contains(it) || *it == "title") {
        return Vec::new();
    }
    let heading =
        |piece| version.heading(piece).map(|(level, words)| Heading { piece, level, words });
    let headings: Vec<_> = (0..version.piece_count()).filter_map(heading).collect();
    let section = |heading: &Heading| starting_at(version, heading.piece);

    let mut found = Vec::new();
    for &[first, second] in words.array_windows() {
        let ordinal = ORDINALS.iter().position(|it| *it == first).map(|at| (at + 1).to_string());
        let (noun, number) = match &ordinal {
            Some(number) => (second, number.as_str()),
            None => (first, second),
        };
        if [first, second] == ["the", "title"] {
            found.extend(headings.first().map(|it| version.bytes(&(it.piece..it.piece + 1))));
        } else if !number.starts_with(|c: char| c.is_ascii_digit()) {
            continue;
        } else if SECTIONS.contains(&noun) {
            let heading = numbered(&headings, number).or_else(|| counted(&headings, number));
            found.extend(heading.and_then(section));
        } else if ITEMS.contains(&noun) {
            let is_so_called = |it: &&Heading| it.words.to_lowercase().starts_with(noun);
            let heading = numbered(&headings, number).filter(is_so_called);
            found.extend(heading.and_then(section).or_else(|| item(version, number)));
        }
    }
    let said = format!(" {} ", words.join(" "));
    for heading in &headings {
        let title = heading.words.to_lowercase();
        let title = title.split_whitespace().map(bare);
        let title: Vec<_> =
            title.skip_while(|word| word.starts_with(|c: char| c.is_ascii_digit())).collect();
        let title = title.join(" ");
        let forms = [
            format!(" {title} section "),
            format!(" section {title} "),
            format!(" section on {title} "),
        ];
        if !title.is_empty() && forms.iter().any(|form| said.contains(form)) {
            found.extend(section(heading));
        }
    }
    found
}

/// The bytes from a heading up to the next that is not under it.
pub(super) fn starting_at(version: &Version, piece: usize) -> Option<Range<usize>> {
    let (level, _) = version.heading(piece)?;
    let ends_it = |&next: &usize| version.heading(next).is_some_and(|(other, _)| other <= level);
    let end = (piece + 1..version.piece_count()).find(ends_it).unwrap_or(version.piece_count());
    let start = version.start(piece);
    Some(start..start + version.slice(&(piece..end)).trim_end().len())
}

/// The number that a heading starts with, as in "3. Keys" and "Step 3: Keys".
fn number_of<'a>(heading: &Heading<'a>) -> Option<&'a str> {
    let mut words = heading.words.split_whitespace().map(bare);
    let is_noun =
        |word: &str| SECTIONS.iter().chain(&ITEMS).any(|it| it.eq_ignore_ascii_case(word));
    words.find(|word| !is_noun(word)).filter(|word| word.starts_with(|c: char| c.is_ascii_digit()))
}

fn numbered<'h>(headings: &'h [Heading], number: &str) -> Option<&'h Heading<'h>> {
    headings.iter().find(|heading| number_of(heading) == Some(number))
}

/// Where headings have no numbers, they are counted at the highest level that has several.
fn counted<'h>(headings: &'h [Heading], number: &str) -> Option<&'h Heading<'h>> {
    let at_level = |level: usize| headings.iter().filter(move |it| it.level == level);
    let level = (1..=6).find(|&level| at_level(level).count() > 1)?;
    let nth = number.parse::<usize>().ok()?.checked_sub(1)?;
    at_level(level).nth(nth).filter(|_| at_level(level).all(|it| number_of(it).is_none()))
}

/// The one list item that has this number.
fn item(version: &Version, number: &str) -> Option<Range<usize>> {
    let has_number = |&piece: &usize| {
        let line = version.piece(piece).trim_start();
        version.role(piece) == Role::Opening
            && marker_length(line).is_some_and(|end| line[..end - 1] == *number)
    };
    let mut items = (0..version.piece_count()).filter(has_number);
    let first = items.next().filter(|_| items.next().is_none())?;
    let end = (first + 1..).find(|&piece| version.role(piece) != Role::Wrapped)?;
    Some(version.bytes(&(first..end)))
}
