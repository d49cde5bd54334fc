//! Where a review in free words seems to point: at text that it quotes, or a line that it cites.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::diff::Version;

/// A quote of fewer bytes of ink, or one that is found more often, points at nothing.
const SHORTEST_QUOTE: usize = 6;
const MOST_MATCHES: usize = 3;
/// The most quotes of one point that are looked for.
const MOST_QUOTES: usize = 8;

static CITED_LINE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let start = r"(?i-u:\blines? *#?|\bll?\. *|\.[a-z]{1,4}:)|(?-u:\b)L";
    Regex::new(&format!("(?:{start})([0-9]{{1,7}})(?: *(?:-|–|—|to|through) *L?([0-9]{{1,7}}))?"))
        .ok()
});

/// The separate points of a text: its list items, and each line or paragraph that starts a sentence,
/// with what leads into it.
pub(super) fn points(text: &str) -> Vec<Range<usize>> {
    let (mut points, mut at): (Vec<Range<usize>>, _) = (Vec::new(), 0);
    let (mut after_blank, mut in_fence) = (false, false);
    for line in text.split_inclusive('\n') {
        let (start, words) = (at, line.trim());
        at += line.len();
        if words.is_empty() {
            after_blank = true;
            continue;
        }
        let is_fence = words.starts_with("```");
        let goes_on = |point: &&mut Range<usize>| {
            let last =
                text[point.start..point.end].trim_end().rsplit('\n').next().unwrap_or_default();
            let belongs = in_fence || is_fence || line.starts_with([' ', '\t']);
            let is_apart = after_blank
                || (last.ends_with(['.', '?', '!'])
                    && !words.starts_with(|c: char| c.is_lowercase() || c == '>'));
            belongs
                || !is_item(words)
                    && !words.starts_with('#')
                    && (!is_apart || leads_in(last) || last.starts_with('>'))
        };
        match points.last_mut().filter(goes_on) {
            Some(point) => point.end = at,
            None => points.push(start..at),
        }
        (after_blank, in_fence) = (false, in_fence != is_fence);
    }
    points
}

pub(super) fn is_item(line: &str) -> bool {
    let marker = line.trim_start_matches("**").split(' ').next().unwrap_or_default();
    matches!(marker, "-" | "*" | "+" | "•")
        || marker
            .trim_start_matches('(')
            .strip_suffix(['.', ')'])
            .is_some_and(|it| it.parse::<u8>().is_ok())
}

/// Whether a note does no more than point to the line comments under it, as "See below." does.
pub(super) fn only_refers_on(note: &str) -> bool {
    const FILLER: &str =
        "see please my the a few some these comment comments note notes inline line below";
    let mut words = note.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.all(|word| FILLER.split(' ').any(|filler| filler.eq_ignore_ascii_case(word)))
}

/// Whether a line only announces what follows it.
pub(super) fn leads_in(line: &str) -> bool {
    line.starts_with('#') || line.trim_end().trim_end_matches('*').ends_with(':')
}

/// A version's text as a quote would give it: without white space, emphasis or letter case.
pub(super) struct Quotable<'a> {
    version: &'a Version,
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

impl<'a> Quotable<'a> {
    pub fn of(version: &'a Version) -> Quotable<'a> {
        let mut quotable = Quotable { version, plain: String::new(), starts: Vec::new() };
        for (at, c) in plain(version.text()) {
            quotable.plain.push(c);
            quotable.starts.resize(quotable.plain.len(), at as u32);
        }
        quotable
    }

    /// The bytes of each place where a quote stands.
    pub fn find(&self, quote: &str) -> impl Iterator<Item = Range<usize>> {
        let quote: String = plain(quote).map(|(_, c)| c).collect();
        let found: Vec<_> = match quote.len() {
            ..SHORTEST_QUOTE => Vec::new(),
            _ => self.plain.match_indices(&quote).map(|(at, _)| at).take(1000).collect(),
        };
        found.into_iter().map(move |at| {
            let last = self.starts[at + quote.len() - 1] as usize;
            self.starts[at] as usize..self.version.text().ceil_char_boundary(last + 1)
        })
    }

    /// The bytes that a point seems to be about. The longest quote that is found wins, even over a line's number.
    pub fn pointed_at(&self, point: &str) -> Option<Range<usize>> {
        let cited = cited_lines(point).map(|(first, last)| self.version.pieces_of(first, last));
        let cited =
            cited.filter(|pieces| !pieces.is_empty()).map(|pieces| self.version.bytes(&pieces));
        let place = |quote: &String| {
            let found: Vec<_> = self.find(quote).collect();
            let distance = |it: &Range<usize>| {
                cited.as_ref().map_or(0, |cited| it.start.abs_diff(cited.start))
            };
            let is_cited =
                |it: &Range<usize>| cited.as_ref().is_some_and(|cited| cited.contains(&it.start));
            let is_rare = found.len() <= MOST_MATCHES;
            found.into_iter().filter(|it| is_rare || is_cited(it)).min_by_key(distance)
        };
        let quoted: Vec<_> = quotes(point).iter().take(MOST_QUOTES).filter_map(place).collect();
        let agrees =
            |it: &&Range<usize>| cited.as_ref().is_some_and(|cited| cited.contains(&it.start));
        let longest = quoted.iter().rev().max_by_key(|it| it.len());
        quoted.iter().find(agrees).or(longest).cloned().or(cited)
    }
}

fn cited_lines(point: &str) -> Option<(usize, usize)> {
    let found = CITED_LINE.as_ref()?.captures(point)?;
    let number = |group| found.get(group)?.as_str().parse().ok();
    let first = number(1).filter(|&line| line > 0)?;
    Some((first, number(2).unwrap_or(first)))
}

/// What a point quotes, in a block or between marks. Of one with words left out, its longest part.
fn quotes(point: &str) -> Vec<String> {
    let block: Vec<_> =
        point.lines().filter_map(|line| line.trim_start().strip_prefix('>')).collect();
    let mut found = vec![(0, block.join(" "))];
    for (open, close) in
        [('"', '"'), ('“', '”'), ('`', '`'), ('‘', '’'), ('«', '»'), ('「', '」'), ('\'', '\'')]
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
