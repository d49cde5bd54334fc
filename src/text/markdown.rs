//! A chat message made readable. Markup turns into style; every word stays in view.

use std::mem::take;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::{Line, Tone, count_hidden, paragraphs, table};

/// The least room that text needs beside its quote bars and list indents.
const NARROWEST: usize = 8;

/// Renders a message, wrapped to `width`.
///
/// A message that holds hidden characters, or nests too deeply to fit, is shown as it was written.
pub fn markdown(text: &str, width: usize) -> Vec<Line> {
    let rendered =
        (has_markup(text) && count_hidden(text) == 0).then(|| render(text, width)).flatten();
    rendered.unwrap_or_else(|| {
        paragraphs(text, Tone::Plain).iter().flat_map(|line| line.wrap(width)).collect()
    })
}

fn has_markup(text: &str) -> bool {
    text.bytes().any(|byte| matches!(byte, b'*' | b'_' | b'`' | b'[' | b'<' | b'|' | b'~'))
        || text
            .lines()
            .any(|line| line.starts_with(|c: char| c.is_ascii() && !c.is_ascii_alphabetic()))
}

fn render(source: &str, width: usize) -> Option<Vec<Line>> {
    let mut page = Page { source, width, ..Page::default() };
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    for (event, range) in Parser::new_ext(source, options).into_offset_iter() {
        page.take_in(event, range);
        if page.margin_width() + NARROWEST > width {
            return None;
        }
    }
    page.show_skipped(source.len());
    page.end_line();
    Some(page.rows).filter(|rows| !rows.is_empty())
}

/// What stands to the left of a quote, a list item or a code block.
struct Margin {
    first: Option<Line>,
    others: Line,
}

#[derive(Default)]
struct Page<'a> {
    source: &'a str,
    width: usize,
    /// The source before this offset has been shown, or was markup.
    shown: usize,
    rows: Vec<Line>,
    line: Line,
    tones: Vec<Tone>,
    margins: Vec<Margin>,
    table: Option<Vec<Vec<Line>>>,
}

impl Page<'_> {
    fn take_in(&mut self, event: Event, range: Range<usize>) {
        match event {
            Event::Start(tag) => return self.start(&tag, range),
            Event::End(tag) => return self.end(tag, range),
            _ => self.show_skipped(range.start),
        }
        match event {
            Event::Text(text) => self.write(&text, self.tone()),
            Event::Code(text) => self.write(&text, Tone::Code),
            Event::Html(text) | Event::InlineHtml(text) => self.write(&text, Tone::Muted),
            Event::Rule => {
                self.start_block(range.start);
                let rule = "─".repeat((self.width - self.margin_width()).min(24));
                self.add_row(Line::of(rule, Tone::Faint));
            }
            _ => self.end_line(),
        }
        self.shown = self.shown.max(range.end);
    }

    fn start(&mut self, tag: &Tag, range: Range<usize>) {
        self.show_skipped(range.start);
        let tone = match tag {
            Tag::Emphasis => Tone::Emphasis,
            Tag::Strong | Tag::TableHead => Tone::Strong,
            Tag::Strikethrough => Tone::Struck,
            Tag::Link { .. } | Tag::Image { .. } => Tone::Link,
            Tag::TableRow | Tag::TableCell => self.tone(),
            block => {
                self.start_block(range.start);
                self.open(block, range)
            }
        };
        if let (Tag::TableHead | Tag::TableRow, Some(table)) = (tag, &mut self.table) {
            table.push(Vec::new());
        }
        self.tones.push(tone);
    }

    /// Opens a block, and gives the tone of its text.
    fn open(&mut self, block: &Tag, range: Range<usize>) -> Tone {
        match block {
            Tag::Heading { .. } => return Tone::Heading,
            Tag::BlockQuote(_) => {
                self.margins.push(Margin { first: None, others: Line::of("▌ ", Tone::Faint) });
                return Tone::Quote;
            }
            Tag::CodeBlock(kind) => {
                self.margins.push(Margin { first: None, others: Line::of("│ ", Tone::Faint) });
                if let CodeBlockKind::Fenced(language) = kind {
                    self.write(language, Tone::Faint);
                    self.end_line();
                    self.shown =
                        range.start + self.source[range].lines().next().map_or(0, str::len);
                }
                return Tone::Code;
            }
            Tag::Item => {
                let item = self.source[range.clone()].trim_start();
                let digits = item.bytes().take_while(u8::is_ascii_digit).count();
                let marker = item.get(..=digits).filter(|_| digits > 0).unwrap_or("•");
                let first = Line::of(format!("{marker} "), Tone::Muted);
                self.margins
                    .push(Margin { others: Line::new().padded(first.width()), first: Some(first) });
                self.shown = self.shown.max(range.end - item.len() + digits);
            }
            Tag::Table(_) => self.table = Some(Vec::new()),
            _ => {}
        }
        self.tone()
    }

    fn end(&mut self, tag: TagEnd, range: Range<usize>) {
        self.tones.pop();
        match tag {
            TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough => {}
            TagEnd::Link | TagEnd::Image => {
                let rest = self.source.get(self.shown..range.end).unwrap_or_default();
                if let Some((_, target)) =
                    rest.split_once(']').filter(|(_, target)| !target.is_empty())
                {
                    self.write(&format!(" {target}"), Tone::Muted);
                }
                self.shown = self.shown.max(range.end);
            }
            TagEnd::TableCell => self.end_cell(),
            TagEnd::TableHead | TagEnd::TableRow => {
                // The parser drops the cells that a row has beyond the header's.
                self.show_skipped(range.end);
                if !self.line.is_empty() {
                    self.end_cell();
                }
            }
            TagEnd::Table => {
                let cells = self.table.take().unwrap_or_default();
                for row in table::lay_out(&cells, self.width - self.margin_width()) {
                    self.add_row(row);
                }
            }
            TagEnd::Item | TagEnd::BlockQuote(_) | TagEnd::CodeBlock => {
                self.end_line();
                if self.margins.last().is_some_and(|margin| margin.first.is_some()) {
                    self.add_row(Line::new());
                }
                self.margins.pop();
            }
            _ => self.end_line(),
        }
    }

    /// Shows any words that the parser passed over, such as link definitions.
    fn show_skipped(&mut self, end: usize) {
        let skipped = self.source.get(self.shown..end).unwrap_or_default();
        if skipped.chars().any(|c| !c.is_ascii_punctuation() && !c.is_whitespace()) {
            self.write(skipped.trim_matches(|c: char| c.is_whitespace() || c == '|'), Tone::Muted);
            self.shown = end;
        }
    }

    /// Keeps the blank line, if the writer left one before a block.
    fn start_block(&mut self, at: usize) {
        self.end_line();
        let is_margin = |c| matches!(c, ' ' | '\t' | '\r' | '>');
        let before = self.source[..at].trim_end_matches(is_margin).strip_suffix('\n');
        let after_blank =
            before.is_some_and(|before| before.trim_end_matches(is_margin).ends_with('\n'));
        if after_blank && !self.rows.is_empty() && at > self.shown {
            self.add_row(Line::new());
            self.shown = self.source[at..].find(|c| !is_margin(c)).map_or(at, |margin| at + margin);
        }
    }

    fn write(&mut self, text: &str, tone: Tone) {
        for part in text.split_inclusive('\n') {
            self.line =
                take(&mut self.line).with_verbatim(part.trim_end_matches(['\r', '\n']), tone);
            if part.ends_with('\n') && self.table.is_none() {
                self.add_line();
            }
        }
    }

    fn end_cell(&mut self) {
        if let Some(row) = self.table.as_mut().and_then(|table| table.last_mut()) {
            row.push(take(&mut self.line));
        }
    }

    fn end_line(&mut self) {
        if !self.line.is_empty() {
            self.add_line();
        }
    }

    fn add_line(&mut self) {
        for row in take(&mut self.line).wrap(self.width.saturating_sub(self.margin_width())) {
            self.add_row(row);
        }
    }

    fn add_row(&mut self, row: Line) {
        let margins = self
            .margins
            .iter_mut()
            .map(|margin| margin.first.take().unwrap_or_else(|| margin.others.clone()));
        self.rows.push(margins.fold(Line::new(), Line::join).join(row));
    }

    fn margin_width(&self) -> usize {
        self.margins.iter().map(|margin| margin.others.width()).sum()
    }

    fn tone(&self) -> Tone {
        self.tones.last().copied().unwrap_or_default()
    }
}
