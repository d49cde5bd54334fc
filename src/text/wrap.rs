//! Measuring text in terminal cells, and choosing where rows break.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// The cells that visible text takes, as ratatui measures it.
pub fn width(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { cells(text).map(|(_, width)| width).sum() }
}

/// The graphemes of visible text, each with its width.
pub fn cells(text: &str) -> impl Iterator<Item = (&str, usize)> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let (length, width) = match rest.as_bytes() {
            [] => return None,
            [_] | [0..0x80, 0..0x80, ..] => (1, 1),
            _ => {
                let grapheme = rest.graphemes(true).next()?;
                // Terminals give the half-width sound marks a cell, and so does ratatui.
                let sound_marks = grapheme.matches(['\u{FF9E}', '\u{FF9F}']).count();
                (grapheme.len(), grapheme.width() + sound_marks)
            }
        };
        let (grapheme, after) = rest.split_at(length);
        rest = after;
        Some((grapheme, width))
    })
}

/// The byte range of each row, given the room in the first row and in the others.
///
/// A row breaks after a space or beside a wide character, and failing that between graphemes.
/// The one space at which a full row breaks belongs to no row. A grapheme wider than the room
/// gets a row to itself.
pub(super) fn break_rows<'a>(
    cells: impl Iterator<Item = (&'a str, usize)>,
    first: usize,
    others: usize,
) -> Vec<Range<usize>> {
    let mut rows = Vec::new();
    let mut start = 0;
    let mut at = 0;
    let mut used = 0;
    let mut room = first;
    // The last place to break in this row: its offset, and the cells before it.
    let mut chance = None;
    let mut has_word = false;
    for (grapheme, width) in cells {
        let is_space = grapheme == " ";
        if width > 1 && has_word && !is_closing(grapheme) {
            chance = Some((at, used));
        }
        if is_space && used >= room && used > 0 {
            rows.push(start..at);
            at += 1;
            (start, used, room, chance, has_word) = (at, 0, others, None, false);
            continue;
        }
        while used + width > room && used > 0 {
            let (end, before) =
                chance.take().filter(|(_, before)| used - before <= others).unwrap_or((at, used));
            rows.push(start..end);
            (start, used, room) = (end, used - before, others);
            has_word = used > 0;
        }
        at += grapheme.len();
        used += width;
        if is_space && has_word {
            chance = Some((at, used));
        }
        has_word |= !is_space;
    }
    if start < at || rows.is_empty() {
        rows.push(start..at);
    }
    rows
}

/// CJK punctuation that should not begin a row.
fn is_closing(grapheme: &str) -> bool {
    matches!(grapheme, "。" | "、" | "，" | "」" | "』" | "）" | "！" | "？" | "：" | "；")
}
