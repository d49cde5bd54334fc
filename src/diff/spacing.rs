//! Which white space means nothing. A *gap* is a run of white space between ink, and may be empty.

use std::ops::Range;

use super::{Pair, Ranges, Role, Side, Version};
use crate::text::marker_length;

/// The gaps in which two stretches of text differ, if they differ in nothing that has a meaning.
pub(super) fn only(versions: &Pair<Version>, bytes: &Ranges) -> Option<Vec<Ranges>> {
    let texts = Pair::from_fn(|side| &versions[side].text().as_bytes()[..bytes[side].end]);
    let mut at = Pair::from_fn(|side| bytes[side].start);
    let mut gaps = Vec::new();
    loop {
        let pairs = texts.old[at.old..].iter().zip(&texts.new[at.new..]);
        let same = pairs.take_while(|(old, new)| old == new).count();
        let differ = Pair::from_fn(|side| at[side] + same);
        if differ.old == bytes.old.end && differ.new == bytes.new.end {
            return Some(gaps);
        }
        let shared = trailing(&texts.old[at.old..differ.old]);
        let gap = Pair::from_fn(|side| {
            differ[side] - shared..differ[side] + leading(&texts[side][differ[side]..])
        });
        if (gap.old.end, gap.new.end) == (differ.old, differ.new) || !are_alike(versions, &gap) {
            return None;
        }
        at = Pair::from_fn(|side| gap[side].end);
        gaps.push(gap);
    }
}

/// Takes from both ends of an edit the white space that is the same, or as good as the same.
/// Gives what is left, and the gaps that were taken though they differ.
pub(super) fn trimmed(versions: &Pair<Version>, edit: &Ranges) -> (Ranges, Vec<Ranges>) {
    let mut edit = edit.clone();
    let mut gaps = Vec::new();
    let text = |side: Side, bytes: &Range<usize>| &versions[side].text().as_bytes()[bytes.clone()];
    let mut take = |gap: Ranges, from_end: bool| {
        let texts = Pair::from_fn(|side| text(side, &gap[side]));
        if texts.old != texts.new
            && !texts.old.is_empty()
            && !texts.new.is_empty()
            && are_alike(versions, &gap)
        {
            gaps.push(gap);
            return Pair::from_fn(|side| texts[side].len());
        }
        let same = |(old, new): &(&u8, &u8)| old == new;
        let shared = match from_end {
            true => texts.old.iter().rev().zip(texts.new.iter().rev()).take_while(same).count(),
            false => texts.old.iter().zip(texts.new).take_while(same).count(),
        };
        Pair { old: shared, new: shared }
    };
    // Of white space that stands alone, the end is what a line's ending is compared with.
    for from_end in [true, false] {
        let gap = Pair::from_fn(|side| {
            let Range { start, end } = edit[side];
            match from_end {
                true => end - trailing(text(side, &edit[side]))..end,
                false => start..start + leading(text(side, &edit[side])),
            }
        });
        let taken = take(gap, from_end);
        for side in Side::BOTH {
            match from_end {
                true => edit[side].end -= taken[side],
                false => edit[side].start += taken[side],
            }
        }
    }
    (edit, gaps)
}

/// Whether a stretch holds a line break that is more than wrapping.
pub(super) fn has_break(version: &Version, bytes: &Range<usize>) -> bool {
    let mut breaks =
        version.text()[bytes.clone()].match_indices('\n').map(|(at, _)| bytes.start + at);
    breaks.any(|at| !is_soft(version, &whole(version, &(at..at))))
}

fn are_alike(versions: &Pair<Version>, gap: &Ranges) -> bool {
    if Side::BOTH.iter().any(|&side| !versions[side].text().is_char_boundary(gap[side].start)) {
        return false;
    }
    let gap = Pair::from_fn(|side| whole(&versions[side], &gap[side]));
    let texts = Pair::from_fn(|side| &versions[side].text()[gap[side].clone()]);
    let both = |test: fn(&Version, &Range<usize>) -> bool| {
        Side::BOTH.iter().all(|&side| test(&versions[side], &gap[side]))
    };
    let Some((old, new)) = texts.old.rsplit_once('\n').zip(texts.new.rsplit_once('\n')) else {
        return both(is_soft);
    };
    // The same indent, the same line ending, and a blank line on both sides or on neither.
    let shape = |(before, indent): (&str, &str)| {
        (indent.to_owned(), before.ends_with('\r'), before.contains('\n'))
    };
    let has_same_ending = old.0.ends_with('\r') == new.0.ends_with('\r');
    shape(old) == shape(new) && both(ends_line_idly) || has_same_ending && both(is_soft)
}

/// Whether a gap only parts two words of a paragraph, or pads a cell.
fn is_soft(version: &Version, gap: &Range<usize>) -> bool {
    let text = version.text();
    let before = &text[..gap.start];
    let after = &text[gap.end..];
    if before.is_empty() || after.is_empty() || before.ends_with('\\') {
        return false;
    }
    let piece = version.piece_at(gap.start - 1);
    let next = if gap.end < version.start(piece + 1) { piece } else { version.piece_at(gap.end) };
    let line = text[version.start(piece)..gap.start].trim_ascii_start();
    if version.role(piece) == Role::Opening && marker_length(line) == Some(line.len()) {
        return false;
    }
    let is_spaces = |text: &str| text.bytes().all(|byte| byte == b' ');
    let may_be_soft = match (text[gap.clone()].split_once('\n'), version.role(piece)) {
        (Some((trailing, indent)), _) => {
            let trailing = trailing.strip_suffix('\r').unwrap_or(trailing);
            version.role(next) == Role::Wrapped
                && is_spaces(indent)
                && (trailing.is_empty() || trailing == " " && !version.is_in_code_span(gap.start))
        }
        (None, role @ (Role::Opening | Role::Wrapped | Role::Heading | Role::Row)) => {
            let pads = role == Role::Row && (before.ends_with('|') || after.starts_with('|'));
            let is_between_ideographs =
                before.ends_with(is_unspaced) && after.starts_with(is_unspaced);
            is_spaces(&text[gap.clone()])
                && (!gap.is_empty() || pads || is_between_ideographs)
                && (gap.len() == 1 || !version.is_in_code_span(gap.start))
        }
        _ => false,
    };
    may_be_soft && version.is_prose(piece) && (next == piece || version.is_prose(next))
}

/// Whether the spaces before a line's end, and the number of blank lines after it, mean nothing.
fn ends_line_idly(version: &Version, gap: &Range<usize>) -> bool {
    let text = &version.text()[gap.clone()];
    let above = version.piece_at(gap.start.saturating_sub(1));
    let below = version.piece_at(gap.end);
    let trailing = text.find(['\r', '\n']).unwrap_or(0);
    gap.start > 0
        && !text.contains(['\t', '\x0C'])
        && [0, text.matches('\n').count()].contains(&text.matches('\r').count())
        && version.is_document()
        && !(version.is_literal(above) && (trailing > 0 || version.is_literal(below)))
        && (trailing < 2 || version.role(above) == Role::Row)
        && !version.text()[..gap.start].ends_with('\\')
        && !version.is_in_code_span(gap.start)
}

/// Chinese and Japanese are wrapped between any two characters.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3001}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}' | '\u{FF01}'..='\u{FF60}')
}

/// A gap with the white space that touches it.
fn whole(version: &Version, gap: &Range<usize>) -> Range<usize> {
    let text = version.text().as_bytes();
    gap.start - trailing(&text[..gap.start])..gap.end + leading(&text[gap.end..])
}

/// A longer gap is looked at only in part, so that no text takes quadratic time.
const LONGEST_GAP: usize = 4096;

fn leading(text: &[u8]) -> usize {
    text.iter().take(LONGEST_GAP).take_while(|byte| byte.is_ascii_whitespace()).count()
}

fn trailing(text: &[u8]) -> usize {
    text.iter().rev().take(LONGEST_GAP).take_while(|byte| byte.is_ascii_whitespace()).count()
}
