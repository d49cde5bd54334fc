//! What each line of a text is: prose, a heading, code, a rule or a row of a table.

use super::{inline, table::Table};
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
    let lines: Vec<_> = text.trim_end().lines().collect();
    let is_blank = |at: usize| lines.get(at).is_none_or(|line| line.trim().is_empty());
    let last_tildes = lines.iter().rposition(|line| line.trim() == "~~~");
    let (mut blocks, mut at, mut in_list) = (Vec::new(), 0, false);
    while let Some(&line) = lines.get(at) {
        // Tildes also underline, so they open code only if they close it too.
        let fence = Fence::opened_by(line).filter(|it| it.mark == '`' || last_tildes > Some(at));
        if let Some(fence) = fence {
            at += 1 + fence.read(&lines[at + 1..], &mut blocks);
        } else if let Some((table, length)) = Table::read(&lines[at..]) {
            blocks.push(Block::Table(table));
            at += length;
        } else {
            let (margin, rest) = split_margin(line);
            let is_item = margin.contains(|c: char| !c.is_whitespace() && c != '>');
            in_list = is_item || (in_list && (is_blank(at) || !margin.is_empty()));
            let is_indented = line.starts_with("    ") || line.starts_with('\t');
            let stands_apart = is_blank(at.wrapping_sub(1)) && is_blank(at + 1);
            let margin_line = Line::new().with_verbatim(margin, Tone::Muted);
            let indent = margin_line.width();
            let behind_margin = |body| Block::Text(margin_line.join(body).hanging(indent));
            blocks.push(if stands_apart && is_rule(line) && lines.len() > 1 {
                Block::Rule
            } else if (is_indented && !in_list) || rest.starts_with("$ ") {
                behind_margin(Line::new().with_verbatim(rest, Tone::Plain))
            } else if let Some(title) = heading(line) {
                Block::Text(inline::line(title, Tone::Heading))
            } else {
                let tone = if margin.contains('>') { Tone::Quote } else { Tone::Plain };
                behind_margin(inline::line(rest, tone))
            });
            at += 1;
        }
    }
    blocks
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

fn is_rule(line: &str) -> bool {
    let line = line.trim_end();
    line.len() >= 3 && line.bytes().all(|byte| byte == b'-')
}

/// The text of a heading. One `#` also means "number of" and begins a comment, so it stays.
fn heading(line: &str) -> Option<&str> {
    let (marks, title) = line.split_once(' ')?;
    let title = title.trim();
    if !(1..=6).contains(&marks.len()) || marks.contains(|c| c != '#') || title.is_empty() {
        return None;
    }
    let is_in_doubt =
        marks.len() == 1 || title.starts_with(char::is_lowercase) || title.ends_with('#');
    Some(if is_in_doubt { line } else { title })
}

struct Fence<'a> {
    indent: usize,
    mark: char,
    length: usize,
    language: &'a str,
}

impl<'a> Fence<'a> {
    fn opened_by(line: &'a str) -> Option<Self> {
        let start = line.trim_start_matches(' ');
        let mark = start.chars().next().filter(|c| matches!(c, '`' | '~'))?;
        let language = start.trim_start_matches(mark);
        let (indent, length) = (line.len() - start.len(), start.len() - language.len());
        let opens = match mark {
            '`' => length >= 3 && !language.contains('`'),
            _ => length == 3 && language.trim().chars().all(char::is_alphanumeric),
        };
        opens.then_some(Self { indent, mark, length, language: language.trim() })
    }

    /// Adds the code, and returns how many lines it and its closing fence take.
    fn read(&self, lines: &[&str], blocks: &mut Vec<Block>) -> usize {
        let closes = |line: &&str| {
            let marks = line.trim_start_matches(' ');
            let (indent, marks) = (line.len() - marks.len(), marks.trim_end());
            indent < self.indent + 4
                && marks.len() >= self.length
                && marks.chars().all(|c| c == self.mark)
        };
        let length = lines.iter().position(closes).unwrap_or(lines.len());
        let mut add = |text: &str, tone| {
            let line = Line::new().with_verbatim(text, tone);
            blocks.push(Block::Code { indent: self.indent, line });
        };
        if length == 0 {
            add(&self.mark.to_string().repeat(self.length), Tone::Faint);
        }
        if !self.language.is_empty() {
            add(self.language, Tone::Faint);
        }
        for line in &lines[..length] {
            let indent = line.bytes().take(self.indent).take_while(|byte| *byte == b' ').count();
            add(&line[indent..], Tone::Code);
        }
        length + 1
    }
}
