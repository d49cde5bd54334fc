//! What free words quote, and where that stands in a text.

use std::ops::Range;

use crate::text::Scan;

/// A quote of fewer bytes of ink than this is looked for only as whole words.
const SHORT: usize = 6;
const MOST_FOUND: usize = 1000;

/// A text as a quote would give it: without white space, emphasis or letter case.
pub struct Quotable {
    plain: String,
    /// For each byte of `plain`, where its character starts in the text.
    starts: Vec<u32>,
}

fn plain(text: &str) -> impl Iterator<Item = (usize, char)> {
    let is_kept =
        |(_, c): &(usize, char)| !c.is_whitespace() && !matches!(c, '*' | '_' | '`' | '>' | '\\');
    text.char_indices().filter(is_kept).map(|(at, c)| match c {
        '‘' | '’' | '“' | '”' | '"' => (at, '\''),
        _ => (at, c.to_ascii_lowercase()),
    })
}

pub(super) fn is_short(quote: &str) -> bool {
    plain(quote).map(|(_, c)| c.len_utf8()).sum::<usize>() < SHORT
}

impl Quotable {
    pub fn of(text: &str) -> Quotable {
        let mut quotable = Quotable { plain: String::new(), starts: Vec::new() };
        for (at, c) in plain(text) {
            quotable.plain.push(c);
            quotable.starts.resize(quotable.plain.len(), at as u32);
        }
        quotable
    }

    /// The bytes of each place where a quote stands in the text that this was made of.
    pub fn find(&self, text: &str, quote: &str) -> Vec<Range<usize>> {
        let quote: String = plain(quote).map(|(_, c)| c).collect();
        if quote.len() < 2 {
            return Vec::new();
        }
        let in_text = |(at, _): (usize, &str)| {
            let last = self.starts[at + quote.len() - 1] as usize;
            self.starts[at] as usize..text.ceil_char_boundary(last + 1)
        };
        let is_whole = |bytes: &Range<usize>| {
            !text[..bytes.start].ends_with(char::is_alphanumeric)
                && !text[bytes.end..].starts_with(char::is_alphanumeric)
        };
        let found = self.plain.match_indices(&quote).map(in_text);
        found.filter(|bytes| quote.len() >= SHORT || is_whole(bytes)).take(MOST_FOUND).collect()
    }
}

/// What a point quotes, in a block or between marks. Of one with words left out, its longest part.
pub(super) fn of(point: &str) -> Vec<String> {
    let scan = Scan::of(point);
    let block: Vec<_> =
        point.lines().filter_map(|line| line.trim_start().strip_prefix('>')).collect();
    let mut found = vec![(0, block.join(" "))];
    let fenced = scan.fenced().iter().filter(|it| it.is_closed).map(|it| scan.bytes(&it.inside()));
    for code in scan.code_spans().iter().cloned().chain(fenced) {
        found.push((code.end, point[code].trim_matches('`').to_owned()));
    }
    for (open, close) in
        [('"', '"'), ('“', '”'), ('‘', '’'), ('«', '»'), ('「', '」'), ('\'', '\'')]
    {
        let mut rest = point;
        // An apostrophe follows a letter, and a quote's opening mark does not.
        let opening = |text: &str| {
            let mut marks = text.match_indices(open).map(|(at, _)| at);
            marks
                .find(|&at| !text[..at].ends_with(|c: char| c.is_ascii_alphanumeric()))
                .map(|at| at + open.len_utf8())
        };
        while let Some((quote, after)) =
            opening(rest).and_then(|start| rest[start..].split_once(close))
        {
            found.push((point.len() - after.len(), quote.to_owned()));
            rest = after;
        }
    }
    found.sort_by_key(|(end, _)| *end);
    let longest_part = |(_, quote): (usize, String)| {
        let parts = quote.split('…').flat_map(|part| part.split("..."));
        parts
            .max_by_key(|part| part.len())
            .unwrap_or_default()
            .trim()
            .trim_matches(['.', ',', '[', ']'])
            .to_owned()
    };
    found.into_iter().map(longest_part).filter(|quote| !quote.is_empty()).collect()
}
