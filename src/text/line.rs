//! A row of styled text that is always safe to draw.

use std::{ops::Range, sync::Arc};

use super::hidden::{hidden, mark};
use super::wrap::{break_rows, cells, width};
use super::{Needle, Tone, Wash};

const TAB_STOP: usize = 4;

/// A run of visible text in one style.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Span {
    pub text: String,
    pub tone: Tone,
    pub wash: Wash,
    /// Somebody's own words, which ASCII mode must not alter.
    pub verbatim: bool,
    passage: Option<Passage>,
}

/// The whole text that a span was cut from, and where in it the span starts. With it, a search
/// finds what wrapping has parted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Passage {
    text: Arc<str>,
    at: usize,
}

impl Passage {
    /// Makes some lines one passage, and returns its text.
    pub(super) fn of<'a>(lines: impl Iterator<Item = &'a mut Line>) -> Arc<str> {
        let mut text = String::new();
        let mut spans = Vec::new();
        for line in lines {
            for span in &mut line.spans {
                let at = text.len();
                text.push_str(&span.text);
                spans.push((at, span));
            }
            text.push('\n');
        }
        let text = Arc::<str>::from(text);
        for (at, span) in spans {
            span.passage = Some(Passage { text: text.clone(), at });
        }
        text
    }
}

impl Span {
    fn part(&self, range: Range<usize>) -> Span {
        let passage =
            self.passage.clone().map(|whole| Passage { at: whole.at + range.start, ..whole });
        Span { text: self.text[range].to_owned(), passage, ..*self }
    }
}

/// Styled text on one line. Whatever is put in has its hidden characters made visible.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Line {
    spans: Vec<Span>,
    wash: Wash,
    indent: usize,
}

/// A line for each line of somebody's text, unwrapped, with tabs expanded.
pub fn paragraphs(text: &str, tone: Tone) -> Vec<Line> {
    text.lines().map(|line| Line::new().with_verbatim(line, tone)).collect()
}

impl Line {
    pub fn new() -> Line {
        Line::default()
    }

    pub fn of(text: impl AsRef<str>, tone: Tone) -> Line {
        Line::new().with(text, tone)
    }

    /// Somebody's own words with nothing expanded: a tab is shown as a mark.
    pub fn exact(text: &str, tone: Tone) -> Line {
        let mut line = Line::new();
        line.push_span(text, tone, Wash::None, true);
        line
    }

    #[must_use]
    pub fn with(mut self, text: impl AsRef<str>, tone: Tone) -> Line {
        self.push(text, tone);
        self
    }

    pub fn push(&mut self, text: impl AsRef<str>, tone: Tone) {
        self.push_span(text.as_ref(), tone, Wash::None, false);
    }

    /// Adds somebody's own words: tabs are expanded, and ASCII mode leaves them as they are.
    #[must_use]
    pub fn with_verbatim(mut self, text: impl AsRef<str>, tone: Tone) -> Line {
        let mut parts = text.as_ref().split('\t').peekable();
        while let Some(part) = parts.next() {
            self.push_span(part, tone, Wash::None, true);
            if parts.peek().is_some() {
                self.push(" ".repeat(TAB_STOP - width(part) % TAB_STOP), tone);
            }
        }
        self
    }

    /// Adds text with a background of its own. See [`Span::verbatim`].
    pub fn push_span(&mut self, text: &str, tone: Tone, wash: Wash, verbatim: bool) {
        let mut add = |text: &str, tone, verbatim| {
            if !text.is_empty() {
                self.spans.push(Span {
                    text: text.to_owned(),
                    tone,
                    wash,
                    verbatim,
                    passage: None,
                });
            }
        };
        let mut done = 0;
        for (at, c) in hidden(text) {
            add(&text[done..at], tone, verbatim);
            add(&mark(c), Tone::Mark, false);
            done = at + c.len_utf8();
        }
        add(&text[done..], tone, verbatim);
    }

    /// Appends a line. Its background, if it has one, stays behind its own text.
    #[must_use]
    pub fn join(mut self, other: Line) -> Line {
        self.spans.extend(other.spans.into_iter().map(|span| match span.wash {
            Wash::None => Span { wash: other.wash, ..span },
            _ => span,
        }));
        self
    }

    /// Sets the background of the whole row, to the right edge. A span's own wash wins.
    #[must_use]
    pub fn washed(self, wash: Wash) -> Line {
        Line { wash, ..self }
    }

    /// Sets the indent of the rows after the first when the line is wrapped.
    #[must_use]
    pub fn hanging(self, indent: usize) -> Line {
        Line { indent, ..self }
    }

    pub fn spans(&self) -> &[Span] {
        &self.spans
    }

    pub fn wash(&self) -> Wash {
        self.wash
    }

    pub fn width(&self) -> usize {
        self.spans.iter().map(|span| width(&span.text)).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.spans.is_empty()
    }

    pub fn text(&self) -> String {
        self.spans.iter().map(|span| span.text.as_str()).collect()
    }

    /// At most `width` cells, ending in `…` if anything was cut.
    #[must_use]
    pub fn truncated(&self, width: usize) -> Line {
        let mut used = 0;
        let mut kept = 0;
        for (grapheme, cells) in self.cells() {
            used += cells;
            if used > width {
                let cut = self.slices(std::iter::once(0..kept)).next().unwrap_or_default();
                let tone = cut.spans.last().map_or(Tone::Muted, |span| span.tone);
                return cut.with(if width > 0 { "…" } else { "" }, tone);
            }
            if used < width {
                kept += grapheme.len();
            }
        }
        self.clone()
    }

    /// At least `width` cells, filled with spaces on the right.
    #[must_use]
    pub fn padded(self, width: usize) -> Line {
        let gap = width.saturating_sub(self.width());
        self.with(" ".repeat(gap), Tone::Plain)
    }

    /// `left`, then `right` flush with the right edge. `left` is truncated first.
    pub fn spread(left: Line, right: Line, width: usize) -> Line {
        let right = right.truncated(width);
        let room = width - right.width();
        let gap = usize::from(!right.is_empty());
        left.truncated(room.saturating_sub(gap)).padded(room).join(right)
    }

    /// Word-wraps into at least one row.
    pub fn wrap(&self, width: usize) -> Vec<Line> {
        self.wrap_at(width).into_iter().map(|(_, row)| row).collect()
    }

    /// Like [`Line::wrap`], with the offset in [`Line::text`] at which each row starts.
    pub fn wrap_at(&self, width: usize) -> Vec<(usize, Line)> {
        // No letter has more cells than bytes.
        if self.spans.iter().map(|span| span.text.len()).sum::<usize>() <= width {
            return vec![(0, Line { indent: 0, ..self.clone() })];
        }
        let indent = self.indent.min(width.saturating_sub(2) * 2 / 3);
        let ranges = break_rows(self.cells(), width, width - indent);
        let is_parted = ranges.len() > 1 && self.spans.iter().all(|span| span.passage.is_none());
        let mut parted = is_parted.then(|| self.clone());
        if let Some(line) = &mut parted {
            Passage::of([line].into_iter());
        }
        let rows = parted.as_ref().unwrap_or(self).slices(ranges.iter().cloned());
        let margin = Line::of(" ".repeat(indent), Tone::Plain).spans.pop();
        let indented = |(range, mut row): (&Range<usize>, Line)| {
            if let Some(margin) = margin.as_ref().filter(|_| range.start > 0) {
                row.spans.insert(0, margin.clone());
            }
            (range.start, row)
        };
        ranges.iter().zip(rows).map(indented).collect()
    }

    /// Puts [`Wash::Match`] behind every grapheme that a match touches.
    #[must_use]
    pub fn highlighted(&self, needle: &Needle) -> Line {
        let mut matches = self.matches(needle).into_iter().peekable();
        if matches.peek().is_none() {
            return self.clone();
        }
        let mut line = Line { spans: Vec::new(), ..*self };
        let mut at = 0;
        for span in &self.spans {
            let first = line.spans.len();
            let start = at;
            for (grapheme, _) in cells(&span.text) {
                let within = at - start..at - start + grapheme.len();
                while matches.next_if(|found| found.end <= at).is_some() {}
                at += grapheme.len();
                let is_hit = matches.peek().is_some_and(|found| found.start < at);
                let wash = if is_hit { Wash::Match } else { span.wash };
                match line.spans[first..].last_mut() {
                    Some(last) if last.wash == wash => last.text.push_str(grapheme),
                    _ => line.spans.push(Span { wash, ..span.part(within) }),
                }
            }
        }
        line
    }

    /// Whether a match touches this row, though it may begin or end on another.
    pub fn contains(&self, needle: &Needle) -> bool {
        !self.matches(needle).is_empty()
    }

    /// The bytes of [`Line::text`] that matches touch, in the order of their starts.
    fn matches(&self, needle: &Needle) -> Vec<Range<usize>> {
        let mut matches: Vec<_> = needle.matches(&self.text()).collect();
        let mut start = 0;
        for span in &self.spans {
            if let Some(Passage { text, at }) = &span.passage {
                let own = *at..at + span.text.len();
                let here = |offset: usize| start + offset.clamp(own.start, own.end) - at;
                let near = needle.matches_near(text, &own);
                matches.extend(
                    near.map(|it| here(it.start)..here(it.end)).filter(|it| !it.is_empty()),
                );
            }
            start += span.text.len();
        }
        matches.sort_by_key(|found| found.start);
        matches
    }

    fn cells(&self) -> impl Iterator<Item = (&str, usize)> {
        self.spans.iter().flat_map(|span| cells(&span.text))
    }

    /// Cuts out ascending byte ranges of [`Line::text`], in one pass.
    fn slices(&self, ranges: impl Iterator<Item = Range<usize>>) -> impl Iterator<Item = Line> {
        let mut index = 0;
        let mut start = 0;
        ranges.map(move |range| {
            let mut row = Line::new().washed(self.wash);
            while let Some(span) = self.spans.get(index) {
                let end = start + span.text.len();
                let from = range.start.max(start);
                let to = range.end.min(end);
                if from < to {
                    row.spans.push(span.part(from - start..to - start));
                }
                if end > range.end {
                    break;
                }
                (index, start) = (index + 1, end);
            }
            row
        })
    }
}
