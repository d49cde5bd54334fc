//! A Markdown table: read without losing a pipe, and laid out in the room there is.

use super::inline;
use crate::text::{self, Line, Tone};

const SEPARATOR: &str = " │ ";
/// A column squeezed below this is harder to read than no table at all.
const NARROWEST: usize = 8;
/// Where there is room, no word or number up to this wide is broken.
const WIDEST_WHOLE: usize = 24;
const BREAKS: [&str; 3] = ["<br>", "<br/>", "<br />"];

pub struct Table {
    flush_right: Vec<bool>,
    /// The header first.
    rows: Vec<Row>,
}

enum Row {
    /// The lines of each cell.
    Cells(Vec<Vec<Line>>),
    /// It has more pipes than the header, and there is no telling which are content.
    AsWritten(Line),
}

impl Table {
    /// The table that some lines start with, and how many of them it takes.
    pub fn read(lines: &[&str]) -> Option<(Self, usize)> {
        let [header, rule, body @ ..] = lines else { return None };
        if !header.contains('|') || !rule.contains('|') || !rule.contains('-') {
            return None;
        }
        let is_fenced = |line: &str| line.trim_start().starts_with('|');
        let fenced = is_fenced(header);
        let titles = cells(header);
        let rules = cells(rule);
        let is_rule = |cell: &&str| {
            let dashes = cell.trim_matches(':');
            !dashes.is_empty() && dashes.bytes().all(|byte| byte == b'-')
        };
        if titles.len() != rules.len() || !rules.iter().all(is_rule) {
            return None;
        }
        let styled = |cells: Vec<&str>, tone| {
            Row::Cells(cells.into_iter().map(|cell| cell_lines(cell, tone)).collect())
        };
        let columns = titles.len();
        let body = body.iter().map_while(|line| {
            let cells = cells(line);
            match (fenced, is_fenced(line)) {
                (true, true) if cells.len() <= columns => Some(styled(cells, Tone::Plain)),
                (true, true) => {
                    Some(Row::AsWritten(Line::new().with_verbatim(line.trim(), Tone::Plain)))
                }
                (false, _) if cells.len() == columns && line.contains('|') => {
                    Some(styled(cells, Tone::Plain))
                }
                _ => None,
            }
        });
        let rows: Vec<_> = [styled(titles, Tone::Strong)].into_iter().chain(body).collect();
        let flush_right =
            rules.iter().map(|it| it.ends_with(':') && !it.starts_with(':')).collect();
        let length = rows.len() + 1;
        Some((Self { flush_right, rows }, length))
    }

    pub fn lines_mut(&mut self) -> Vec<&mut Line> {
        let mut lines = Vec::new();
        for row in &mut self.rows {
            match row {
                Row::Cells(cells) => lines.extend(cells.iter_mut().flatten()),
                Row::AsWritten(line) => lines.push(line),
            }
        }
        lines
    }

    /// Wide columns wrap. Where columns cannot fit, the cells of a row run on.
    pub fn lay_out(&self, width: usize) -> Vec<Line> {
        let widths = self.column_widths(width);
        let mut lines = Vec::new();
        for (index, row) in self.rows.iter().enumerate() {
            lines.extend(match (row, &widths) {
                (Row::AsWritten(line), _) => line.wrap(width),
                (Row::Cells(cells), Some(widths)) => self.in_columns(cells, widths),
                (Row::Cells(cells), None) => {
                    let parted = |all: Line, line| all.with(" ↵ ", Tone::Faint).join(line);
                    let run_on = |cell: &Vec<Line>| cell.iter().cloned().reduce(parted);
                    side_by_side(cells.iter().filter_map(run_on)).hanging(2).wrap(width)
                }
            });
            if let Some(widths) = widths.as_ref().filter(|_| index == 0) {
                let rules: Vec<_> = widths.iter().map(|&width| "─".repeat(width)).collect();
                lines.push(Line::of(rules.join("─┼─"), Tone::Faint));
            }
        }
        lines
    }

    fn in_columns(&self, cells: &[Vec<Line>], widths: &[usize]) -> Vec<Line> {
        let wrapped = |(cell, &width): (&Vec<Line>, &usize)| {
            cell.iter().flat_map(|line| line.wrap(width)).collect::<Vec<_>>()
        };
        let cells: Vec<_> = cells.iter().zip(widths).map(wrapped).collect();
        let part = |column: usize, y: usize| {
            let line = cells[column].get(y).cloned().unwrap_or_default();
            match self.flush_right[column] {
                true => Line::new().padded(widths[column].saturating_sub(line.width())).join(line),
                false => line.padded(widths[column]),
            }
        };
        let height = cells.iter().map(Vec::len).max().unwrap_or(0);
        (0..height).map(|y| side_by_side((0..cells.len()).map(|column| part(column, y)))).collect()
    }

    /// Each column's natural width, with the widest cut down until all fit.
    fn column_widths(&self, width: usize) -> Option<Vec<usize>> {
        let widths = self.widest(Line::width);
        let room = width.checked_sub(widths.len().saturating_sub(1) * text::width(SEPARATOR))?;
        if widths.iter().sum::<usize>() <= room {
            return Some(widths);
        }
        let words = self.widest(|line| {
            let text = line.text();
            text.split(' ').map(text::width).filter(|it| *it <= WIDEST_WHOLE).max().unwrap_or(0)
        });
        let cut = |(cap, whole): (usize, bool)| -> Vec<usize> {
            let least = words.iter().map(|&word| if whole { word } else { 0 });
            widths.iter().zip(least).map(|(&width, least)| width.min(cap).max(least)).collect()
        };
        let caps = |whole| (NARROWEST..=room).rev().map(move |cap| (cap, whole));
        caps(true).chain(caps(false)).map(cut).find(|cut| cut.iter().sum::<usize>() <= room)
    }

    /// For each column, the most that any of its lines measures.
    fn widest(&self, measure: impl Fn(&Line) -> usize) -> Vec<usize> {
        let mut widths = vec![1; self.flush_right.len()];
        for row in &self.rows {
            let Row::Cells(cells) = row else { continue };
            for (width, cell) in widths.iter_mut().zip(cells) {
                *width = cell.iter().map(&measure).fold(*width, usize::max);
            }
        }
        widths
    }
}

fn side_by_side(cells: impl Iterator<Item = Line>) -> Line {
    cells.reduce(|row, cell| row.with(SEPARATOR, Tone::Faint).join(cell)).unwrap_or_default()
}

fn cells(row: &str) -> Vec<&str> {
    let row = row.trim();
    let is_border = |at: usize| row[at..].starts_with('|') && !row[..at].ends_with('\\');
    let mut cells = split_outside_code(row, '|', |at| is_border(at).then_some(1));
    cells.pop_if(|last| last.is_empty());
    cells.into_iter().skip(usize::from(row.starts_with('|'))).map(str::trim).collect()
}

fn cell_lines(cell: &str, tone: Tone) -> Vec<Line> {
    let break_at = |at: usize| {
        let is_here =
            |it: &&str| cell[at..].get(..it.len()).is_some_and(|tag| tag.eq_ignore_ascii_case(it));
        BREAKS.into_iter().find(is_here).map(str::len)
    };
    // Set apart by spaces it is an escaped pipe; in 'a\|b' it may be grep's own.
    let unescaped = |line: &str| line.trim().replace(" \\|\\| ", " || ").replace(" \\| ", " | ");
    let lines = split_outside_code(cell, '<', break_at);
    lines.into_iter().map(|line| inline::line(&unescaped(line), tone)).collect()
}

/// Splits at each `first` outside code for which `separator` gives a length.
fn split_outside_code(
    text: &str,
    first: char,
    separator: impl Fn(usize) -> Option<usize>,
) -> Vec<&str> {
    let mut code = inline::code_spans(text).map(|(_, span)| span).peekable();
    let mut parts = Vec::new();
    let mut start = 0;
    for (at, _) in text.match_indices(first) {
        while code.next_if(|span| span.end <= at).is_some() {}
        if let Some(length) = separator(at).filter(|_| code.peek().is_none_or(|it| at < it.start)) {
            parts.push(&text[start..at]);
            start = at + length;
        }
    }
    parts.push(&text[start..]);
    parts
}
