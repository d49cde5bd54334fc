//! A Markdown document as it reads, with a note wherever other renderers would leave something out.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag};

use super::gutter::Sign;
use super::rows::{self, Content, On, Sheet, Spot};
use super::source::Part;
use super::stretches::Shape;
use crate::diff::{Kind, Pair, Role, Side, Version};
use crate::text::{self, Line, Tone};

/// A part is rendered whole for every frame that shows some of it, so a longer one is cut.
const LARGEST_PART: usize = 3 * 1024;
/// The rest of a table that is cut is shown as it is written.
const LARGEST_TABLE: usize = 16 * 1024;

/// The document in parts that can be rendered alone. Code is shown as it is written.
pub(super) fn parts(version: &Version) -> impl Iterator<Item = (Shape, Range<usize>)> {
    let is_literal = |piece| matches!(version.role(piece), Role::Code | Role::Blank);
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = Some(at).filter(|&at| at < version.piece_count())?;
        let goes_on = |&piece: &usize| {
            let most = if version.role(piece) == Role::Row { LARGEST_TABLE } else { LARGEST_PART };
            is_literal(piece) == is_literal(start)
                && version.start(piece) - version.start(start) < most
        };
        at = start + 1 + (start + 1..version.piece_count()).take_while(goes_on).count();
        Some((if is_literal(start) { Shape::Context } else { Shape::Rendered }, start..at))
    })
}

pub(super) fn rows(sheet: Sheet, pieces: &Range<usize>) -> Vec<(Spot, Content)> {
    let comparison = &sheet.reader.comparison;
    let version = comparison.version(Side::New);
    let [first, last] =
        [pieces.start, pieces.end - 1].map(|piece| comparison.block_at(Side::New, piece));
    let is_edited =
        comparison.blocks()[first..=last].iter().any(|block| block.kind == Kind::Changed);
    let sign = if is_edited { Sign::Edited } else { Sign::Same };

    let mut lines = text::markdown(&unwrapped(version, pieces), sheet.columns.text);
    lines.resize(lines.len().max(1), Line::new());
    // Rendered rows have no bytes of their own, so each stands for its share of the part.
    let bytes = version.bytes(pieces);
    let count = lines.len();
    let share = |row: usize| bytes.start + bytes.len() * row / count;
    let part = |(line, row): (Line, usize)| Part {
        line: sheet
            .reader
            .needle
            .as_ref()
            .map_or_else(|| line.clone(), |needle| line.highlighted(needle)),
        number: sheet.reader.number(Side::New, pieces.start).filter(|_| row == 0),
        bytes: share(row)..share(row + 1),
        extra: (0..row).rev().take_while(|&above| share(above) == share(row)).count(),
        removed: Vec::new(),
        sign,
    };
    let parts: Vec<_> = lines.into_iter().zip(0..).map(part).collect();
    let mut rows = rows::side_by_side(Pair { old: Vec::new(), new: parts });
    let hidden = hidden(version, pieces);
    if !hidden.is_empty() {
        let spot = Spot { on: On::Caption, ..Spot::at(Side::New, bytes.end - 1) };
        rows.extend(sheet.aside(
            spot,
            Line::of(format!("↳ a rendered page hides {}", text::list(&hidden)), Tone::Warn),
        ));
    }
    rows
}

/// The text with each paragraph on one line, but for its hard breaks.
fn unwrapped(version: &Version, pieces: &Range<usize>) -> String {
    let mut text = String::new();
    for piece in pieces.clone() {
        let line = text.trim_end_matches(['\r', '\n']);
        let is_soft = !line.ends_with("  ") && !line.ends_with('\\') && line.len() < text.len();
        if version.role(piece) == Role::Wrapped && is_soft {
            text.truncate(line.trim_end().len());
            text.push(' ');
            text += version.piece(piece).trim_start();
        } else if version.role(piece) != Role::Underline {
            let level = version.heading(piece).filter(|_| version.role(piece) == Role::Opening);
            text.extend(level.map(|(level, _)| "#".repeat(level) + " "));
            text += version.piece(piece).trim_start_matches('\u{FEFF}');
        }
    }
    text
}

/// What the source says and a browser would not show.
fn hidden(version: &Version, pieces: &Range<usize>) -> Vec<&'static str> {
    let source = version.slice(pieces);
    let parser = Parser::new_ext(source, Options::ENABLE_TABLES);
    let has_definition = parser.reference_definitions().iter().next().is_some();
    let mut hidden = Vec::from_iter(has_definition.then_some("link definitions"));
    let mut columns = 0;
    let bars = |row: &str| row.trim().trim_matches('|').replace("\\|", "").matches('|').count();
    for (event, range) in parser.into_offset_iter() {
        let what = match event {
            Event::Html(html) | Event::InlineHtml(html) if html.contains("<!--") => {
                "an HTML comment"
            }
            Event::Html(html) | Event::InlineHtml(html) if html.contains('<') => "HTML tags",
            Event::Start(Tag::Link { dest_url, .. })
                if !source[range.clone()].starts_with('<') && !dest_url.is_empty() =>
            {
                "where a link leads"
            }
            Event::Start(Tag::Image { .. }) => "an image's address and description",
            Event::Start(Tag::TableRow) if bars(&source[range]) >= columns => {
                "cells beyond the last column"
            }
            Event::Start(Tag::Table(alignments)) => {
                columns = alignments.len();
                continue;
            }
            _ => continue,
        };
        hidden.extend(Some(what).filter(|what| !hidden.contains(what)));
    }
    hidden
}
