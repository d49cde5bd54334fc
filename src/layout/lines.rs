//! The shapes of line that every pane and page is made of.

use crate::text::{self, Line, Tone};

/// Parts with a faint dot between them.
pub fn dotted(parts: impl IntoIterator<Item = Line>) -> Line {
    let parts = parts.into_iter().filter(|part| !part.is_empty());
    parts.reduce(|line, part| line.with(" · ", Tone::Faint).join(part)).unwrap_or_default()
}

/// Like [`dotted`], under an indent, in as many rows as it takes to keep each part whole.
pub fn flowed(parts: impl IntoIterator<Item = Line>, indent: usize, width: usize) -> Vec<Line> {
    let mut rows: Vec<Line> = Vec::new();
    for part in parts.into_iter().filter(|part| !part.is_empty()) {
        let row = rows.pop_if(|row| indent + row.width() + 3 + part.width() <= width);
        rows.push(dotted(row.into_iter().chain([part])));
    }
    rows.into_iter().map(|row| under(indent, row)).collect()
}

pub fn muted(text: impl AsRef<str>) -> Line {
    Line::of(text, Tone::Muted)
}

/// A line under another, whose wrapped rows keep its indent.
pub fn under(indent: usize, line: Line) -> Line {
    Line::of(" ".repeat(indent), Tone::Plain).join(line).hanging(indent)
}

/// Someone's text behind a bar, so that it cannot pass for the app's own. At most `most` rows.
pub fn quoted(text: &str, indent: usize, width: usize, most: usize) -> Vec<Line> {
    let plainly = |text: &str, room| {
        text::paragraphs(text, Tone::Plain).iter().flat_map(|line| line.wrap(room)).collect()
    };
    barred(text, indent, width, most, plainly)
}

/// Like [`quoted`], with the rows that `lay_out` makes of the text for a width.
pub fn barred(
    text: &str,
    indent: usize,
    width: usize,
    most: usize,
    lay_out: impl Fn(&str, usize) -> Vec<Line>,
) -> Vec<Line> {
    let room = width.saturating_sub(indent + 2).max(1);
    let start = &text[..text.floor_char_boundary(most.saturating_mul(room * 4))];
    let mut rows = lay_out(start, room);
    if rows.len() > most || start.len() < text.len() {
        rows.truncate(most);
        let last = rows.pop().unwrap_or_default();
        rows.push(last.with(" …", Tone::Faint).truncated(room));
    }
    rows.into_iter().map(|row| under(indent, Line::of("│ ", Tone::Faint).join(row))).collect()
}

/// One labelled fact of a detail page.
pub fn fact(label: &str, value: Line) -> Line {
    muted(format!("{label:<13} ")).join(value).hanging(14)
}

/// A heading with someone's whole text beneath, if there is any.
pub fn section(lines: &mut Vec<Line>, heading: &str, text: Option<&str>, width: usize) {
    if let Some(text) = text.filter(|text| !text.is_empty()) {
        lines.extend([Line::new(), Line::of(heading, Tone::Heading)]);
        lines.extend(quoted(text, 0, width, usize::MAX));
    }
}

pub fn meter(done: usize, of: usize, tone: Tone) -> Line {
    const CELLS: usize = 10;
    let filled = done.min(of).saturating_mul(CELLS).div_ceil(of.max(1));
    Line::of("━".repeat(filled), tone).with("┄".repeat(CELLS - filled), Tone::Faint)
}
