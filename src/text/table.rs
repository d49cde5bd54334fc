//! A Markdown table laid out in the room there is.

use super::{Line, Tone};

const SEPARATOR: &str = " │ ";
/// A column squeezed below this is harder to read than no table at all.
const NARROWEST: usize = 8;

/// Lays out rows of cells, the first being the header. Wide columns wrap.
pub(super) fn lay_out(rows: &[Vec<Line>], width: usize) -> Vec<Line> {
    let Some(widths) = column_widths(rows, width) else {
        return rows
            .iter()
            .flat_map(|row| side_by_side(row.iter().cloned()).hanging(2).wrap(width))
            .collect();
    };
    let mut lines = Vec::new();
    for (index, row) in rows.iter().enumerate() {
        let cells: Vec<_> =
            row.iter().zip(&widths).map(|(cell, &width)| (cell.wrap(width), width)).collect();
        for y in 0..cells.iter().map(|(cell, _)| cell.len()).max().unwrap_or(0) {
            let parts = cells
                .iter()
                .map(|(cell, width)| cell.get(y).cloned().unwrap_or_default().padded(*width));
            lines.push(side_by_side(parts));
        }
        if index == 0 {
            let rules: Vec<_> = widths.iter().map(|&width| "─".repeat(width)).collect();
            lines.push(Line::of(rules.join("─┼─"), Tone::Faint));
        }
    }
    lines
}

fn side_by_side(cells: impl Iterator<Item = Line>) -> Line {
    cells.reduce(|row, cell| row.with(SEPARATOR, Tone::Faint).join(cell)).unwrap_or_default()
}

/// Each column's natural width, with the widest cut down until all fit.
fn column_widths(rows: &[Vec<Line>], width: usize) -> Option<Vec<usize>> {
    let mut widths = vec![1; rows.iter().map(Vec::len).max()?];
    for (column, cell) in rows.iter().flat_map(|row| row.iter().enumerate()) {
        widths[column] = widths[column].max(cell.width());
    }
    let room = width.checked_sub(widths.len().saturating_sub(1) * super::width(SEPARATOR))?;
    let fits = |cap: &usize| widths.iter().map(|width| width.min(cap)).sum::<usize>() <= room;
    let cap = (NARROWEST..=room.max(NARROWEST)).rev().find(fits)?;
    Some(widths.iter().map(|&width| width.min(cap)).collect())
}
