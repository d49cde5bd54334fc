//! Markdown made readable without changing what was said.
//!
//! CommonMark reads `3*12*40`, `__init__` and `>= 900` as markup, so no parser of it will do. Here
//! each line stays a line, with its indent and its list or quote marker, and a marker is dropped
//! only where it cannot be content.

mod blocks;
mod inline;
mod scan;
mod scanner;
mod spans;
mod table;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use self::blocks::Block;
pub use self::scan::{Fenced, Role, Scan, Within};
pub use self::scanner::{is_table_rule, marker_length};
pub use self::spans::code_spans;
use super::{Line, Needle, Tone, addresses, count_hidden, line::Passage, paragraphs};

const CODE_BAR: &str = "│ ";
const RULE_WIDTH: usize = 24;

/// Renders a text, wrapped to `width`. One that holds hidden characters is shown as it was written.
pub fn markdown(text: &str, width: usize) -> Vec<Line> {
    let (blocks, _) = read(text);
    blocks.into_iter().flat_map(|block| lay_out(block, width)).collect()
}

/// Every character of a text, with marks for tabs and carriage returns, wrapped to `width`.
pub fn exact_source(text: &str, width: usize) -> Vec<Line> {
    let mut lines: Vec<_> = text.split('\n').map(|line| Line::exact(line, Tone::Plain)).collect();
    Passage::of(lines.iter_mut());
    lines.iter().flat_map(|line| line.wrap(width)).collect()
}

/// Either of those.
pub fn prose(text: &str, width: usize, exact: bool) -> Vec<Line> {
    if exact { exact_source(text, width) } else { markdown(text, width) }
}

/// Whether a text has a match, either as it was written or as it is rendered.
pub fn markdown_contains(text: &str, needle: &Needle) -> bool {
    needle.is_in(text)
        || ((needle.is_loosely_in(text) || count_hidden(text) > 0) && needle.is_in(&read(text).1))
}

/// The addresses that a rendered text shows, each once, in order.
pub fn markdown_addresses(text: &str) -> Vec<String> {
    let (_, shown) = read(text);
    let mut seen = std::collections::HashSet::new();
    let all = addresses::find(&shown).map(|range| &shown[range]);
    all.filter(|address| seen.insert(*address)).map(str::to_owned).collect()
}

/// The blocks, and all their text as one.
fn read(text: &str) -> (Vec<Block>, Arc<str>) {
    let mut blocks = match count_hidden(text) {
        0 => blocks::read(text),
        _ => paragraphs(text, Tone::Plain).into_iter().map(Block::Text).collect(),
    };
    let shown = Passage::of(blocks.iter_mut().flat_map(Block::lines_mut));
    (blocks, shown)
}

fn lay_out(block: Block, width: usize) -> Vec<Line> {
    match block {
        Block::Text(line) => line.wrap(width),
        Block::Code { indent, line } => {
            let bar = Line::new().padded(indent.min(width / 4)).with(CODE_BAR, Tone::Faint);
            let bar = if bar.width() + 2 > width { Line::new() } else { bar };
            line.wrap(width - bar.width()).into_iter().map(|row| bar.clone().join(row)).collect()
        }
        Block::Rule => vec![Line::of("─".repeat(width.min(RULE_WIDTH)), Tone::Faint)],
        Block::Table(table) => table.lay_out(width),
    }
}
