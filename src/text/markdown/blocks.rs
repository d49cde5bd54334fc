//! A scanned text as what is drawn: prose, a heading, code, a rule or a table.

use super::{Fenced, Role, Scan, inline, table::Table};
use crate::text::{Line, Tone};

pub enum Block {
    Text(Line),
    Code { indent: usize, line: Line },
    Rule,
    Table(Table),
}

impl Block {
    pub fn lines_mut(&mut self) -> Vec<&mut Line> {
        match self {
            Self::Text(line) | Self::Code { line, .. } => vec![line],
            Self::Rule => Vec::new(),
            Self::Table(table) => table.lines_mut(),
        }
    }
}

pub fn read(text: &str) -> Vec<Block> {
    let text = text.trim_end();
    let scan = Scan::of(text);
    let lines: Vec<_> = text.lines().collect();
    let mut blocks = Vec::new();
    let mut at = 0;
    while at < lines.len() {
        if let Some(code) = scan.fenced_at(at).filter(|code| is_plainly_code(code)) {
            add_code(code, &lines, &mut blocks);
            at = code.lines.end;
        } else if scan.role(at) == Role::Row
            && let Some((table, length)) = Table::read(&lines[at..])
        {
            blocks.push(Block::Table(table));
            at += length;
        } else {
            blocks.push(line_alone(&scan, at, lines[at]));
            at += 1;
        }
    }
    blocks
}

fn line_alone(scan: &Scan, at: usize, line: &str) -> Block {
    let is_blank = |at: usize| scan.role(at) == Role::Blank;
    let stands_apart = is_blank(at.wrapping_sub(1)) && is_blank(at + 1) && scan.line_count() > 1;
    let is_dashes = || line.trim_end().bytes().all(|byte| byte == b'-');
    let (margin, rest) = split_margin(line);
    // CommonMark takes an indented line for part of the paragraph above, but it is typed as code.
    let is_indented = line.starts_with("    ") || line.starts_with('\t');
    if let Some(title) = title(line).filter(|_| scan.role(at) == Role::Heading) {
        return Block::Text(inline::line(title, Tone::Heading));
    }
    let is_verbatim = match scan.role(at) {
        Role::Markup if stands_apart && is_dashes() => return Block::Rule,
        Role::Code => true,
        _ => rest.starts_with("$ ") || is_indented && !scan.is_in_list(at),
    };
    let body = match is_verbatim {
        true => Line::new().with_verbatim(rest, Tone::Plain),
        false => inline::line(rest, if margin.contains('>') { Tone::Quote } else { Tone::Plain }),
    };
    let margin = Line::new().with_verbatim(margin, Tone::Muted);
    let indent = margin.width();
    Block::Text(margin.join(body).hanging(indent))
}

/// The indent with any list and quote markers, and the rest. The markers stay as they were
/// written, since `- 5`, `+ added` and `> 900` may be no markers at all.
fn split_margin(line: &str) -> (&str, &str) {
    let mut rest = line.trim_start_matches([' ', '\t']);
    while let Some((marker, after)) = rest.split_once(' ') {
        let is_number = |it: &str| it.len() < 4 && it.parse::<u16>().is_ok();
        if !matches!(marker, "-" | "+" | "*" | ">" | "•")
            && !marker.strip_suffix(['.', ')']).is_some_and(is_number)
        {
            break;
        }
        rest = after.trim_start_matches([' ', '\t']);
    }
    line.split_at(line.len() - rest.len())
}

/// The text of a heading. One `#` also means "number of" and begins a comment, so it stays.
fn title(line: &str) -> Option<&str> {
    let (marks, title) = line.split_once(' ')?;
    let title = title.trim();
    if !(1..=6).contains(&marks.len()) || marks.contains(|c| c != '#') || title.is_empty() {
        return None;
    }
    let is_in_doubt =
        marks.len() == 1 || title.starts_with(char::is_lowercase) || title.ends_with('#');
    Some(if is_in_doubt { line } else { title })
}

/// Tildes also draw lines, so their fences are dropped only in the usual form.
fn is_plainly_code(code: &Fenced) -> bool {
    code.marks.starts_with('`')
        || code.marks == "~~~" && code.is_closed && code.info.chars().all(char::is_alphanumeric)
}

fn add_code(code: &Fenced, lines: &[&str], blocks: &mut Vec<Block>) {
    let indent = code.margin.len();
    if !code.margin.trim().is_empty() {
        blocks.push(Block::Text(Line::new().with_verbatim(code.margin.trim_end(), Tone::Muted)));
    }
    let mut add = |text: &str, tone| {
        blocks.push(Block::Code { indent, line: Line::new().with_verbatim(text, tone) });
    };
    if code.inside().is_empty() {
        add(code.marks, Tone::Faint);
    }
    if !code.info.is_empty() {
        add(code.info, Tone::Faint);
    }
    for line in &lines[code.inside()] {
        let margin = line.bytes().take(indent).take_while(|byte| *byte == b' ').count();
        add(&line[margin..], Tone::Code);
    }
}
