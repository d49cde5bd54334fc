//! From the versions that were commented on to the one being read.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::guess::{self, Quotable};
use super::{Comment, Place, Response, Suggestion, Thread, ThreadId, comments};
use crate::diff::{Comparison, Fate, Followed, Role, Side, Version};
use crate::protocol::Ordinal;
use crate::text;

/// The most of a commented passage that a thread keeps, in bytes.
const LONGEST_PASSAGE: usize = 600;

pub struct Trail<'a> {
    shown: Ordinal,
    stops: BTreeMap<Ordinal, Stop<'a>>,
}

/// One version, and its comparison with the one being read.
struct Stop<'a> {
    version: &'a Version,
    comparison: Option<&'a Comparison>,
    quotable: OnceCell<Quotable<'a>>,
}

impl<'a> Stop<'a> {
    fn quotable(&self) -> &Quotable<'a> {
        self.quotable.get_or_init(|| Quotable::of(self.version))
    }
}

impl<'a> Trail<'a> {
    /// Each of `others` compares the version of that number with `text`.
    pub fn to(
        shown: Ordinal,
        text: &'a Version,
        others: impl IntoIterator<Item = (Ordinal, &'a Comparison)>,
    ) -> Self {
        let stop = |version, comparison| Stop { version, comparison, quotable: OnceCell::new() };
        let others =
            others.into_iter().map(|(number, it)| (number, stop(it.version(Side::Old), Some(it))));
        Trail { shown, stops: others.chain([(shown, stop(text, None))]).collect() }
    }

    /// Every point of these responses, once: those with a place in the text's order, then the rest.
    pub fn threads(&self, responses: &[Response]) -> Vec<Thread> {
        let mut known = BTreeSet::new();
        let all = responses.iter().flat_map(|it| self.points_of(it));
        let mut threads: Vec<_> = all.filter(|thread| known.insert(thread.id)).collect();
        threads.sort_by_key(|thread| thread.now.as_ref().map_or(usize::MAX, |now| now.bytes.end));
        threads
    }

    /// The comments of a response that cite their lines exactly.
    pub fn line_comments(&self, response: &Response) -> Vec<Thread> {
        let thread = |(span, comment): (Range<usize>, Comment)| {
            let found = self
                .stops
                .get(&comment.place.version)
                .and_then(|stop| Some((stop, cited(stop, &comment)?)));
            let now = found.as_ref().map(|(stop, (bytes, _))| self.follow(stop, bytes));
            let suggest = |replacement: String| Suggestion {
                is_applied: now.as_ref().is_some_and(|now| self.is_applied(&replacement, now)),
                replacement,
            };
            Thread {
                id: comment.id(&response.author),
                author: response.author.clone(),
                round: response.round,
                place: Some(comment.place),
                is_guess: found.as_ref().is_some_and(|(_, (_, is_exact))| !is_exact),
                passage: found.map_or_else(
                    || comment.quote.join("\n"),
                    |(stop, (bytes, _))| passage(stop.version, bytes),
                ),
                text: comment.text,
                suggestion: comment.suggestion.map(suggest),
                now,
                span,
            }
        };
        comments(&response.body).into_iter().map(thread).collect()
    }

    fn points_of(&self, response: &Response) -> Vec<Thread> {
        let exact = self.line_comments(response);
        let opening =
            &response.body[..exact.first().map_or(response.body.len(), |it| it.span.start)];
        let mut threads = self.in_free_words(response, opening, response.objects);
        threads.retain(|it| {
            it.place.is_some() || exact.is_empty() || !guess::only_refers_on(&it.text)
        });
        // What follows a comment's first point may be about other text.
        for comment in &exact {
            let rest =
                guess::points(&comment.text).get(1).map_or("", |it| &comment.text[it.start..]);
            let is_apart = |it: &Thread| {
                it.place
                    .zip(comment.place)
                    .is_some_and(|(a, b)| a.last < b.first || b.last < a.first)
            };
            threads.extend(self.in_free_words(response, rest, false).into_iter().filter(is_apart));
        }
        threads.into_iter().chain(exact).collect()
    }

    /// The points of some of a response's words; unless it `objects`, only those that have a place.
    fn in_free_words(&self, response: &Response, free: &str, objects: bool) -> Vec<Thread> {
        let stop = self.stops.get(&response.version);
        let mut threads: Vec<Thread> = Vec::new();
        for mut span in guess::points(free) {
            let text = free[span.clone()].trim();
            let found = stop.and_then(|stop| Some((stop, stop.quotable().pointed_at(text)?)));
            if found.is_none() && (!objects || !text.contains('\n') && guess::leads_in(text)) {
                continue;
            }
            // Paragraphs that point at nothing are one objection, and list items are one each.
            let goes_on = |last: &mut Thread| {
                found.is_none()
                    && last.place.is_none()
                    && !guess::is_item(text)
                    && !guess::is_item(&last.text)
            };
            span.start = threads.pop_if(goes_on).map_or(span.start, |last| last.span.start);
            let text = free[span.clone()].trim();
            let place = |(stop, bytes): &(&Stop, Range<usize>)| Place {
                version: response.version,
                first: stop.version.line_at(bytes.start),
                last: stop.version.line_at(bytes.end - 1),
            };
            threads.push(Thread {
                id: ThreadId::of(&response.author, response.version, text),
                author: response.author.clone(),
                round: response.round,
                place: found.as_ref().map(place),
                is_guess: found.is_some(),
                now: found.as_ref().map(|(stop, bytes)| self.follow(stop, bytes)),
                passage: found
                    .map(|(stop, bytes)| passage(stop.version, bytes))
                    .unwrap_or_default(),
                text: text.to_owned(),
                suggestion: None,
                span,
            });
        }
        threads
    }

    fn follow(&self, stop: &Stop, bytes: &Range<usize>) -> Followed {
        let Some(comparison) = stop.comparison else {
            return Followed { bytes: bytes.clone(), fate: Fate::Untouched };
        };
        let followed = comparison.follow(bytes);
        if followed.fate == Fate::Untouched {
            return followed;
        }
        // A sentence can be carried into another paragraph, which a comparison does not see as a move.
        let (words, shown) = (stop.version.text()[bytes.clone()].trim(), &self.stops[&self.shown]);
        let is_all_there = |it: &Range<usize>| {
            shown.version.text()[it.clone()].split_whitespace().eq(words.split_whitespace())
        };
        let is_elsewhere =
            |it: &Range<usize>| it.end <= followed.bytes.start || followed.bytes.end <= it.start;
        let carried = shown.quotable().find(words).filter(is_all_there).find(is_elsewhere);
        match carried.filter(|_| stop.quotable().find(words).count() == 1) {
            Some(bytes) => Followed { bytes, fate: Fate::Untouched },
            None => followed,
        }
    }

    /// Whether the text is now the replacement and no more, but for the wrapping of prose.
    fn is_applied(&self, replacement: &str, now: &Followed) -> bool {
        let version = self.stops[&self.shown].version;
        let (text, margin) = (version.text(), replacement.len() + 2);
        let from = text.floor_char_boundary(now.bytes.start.saturating_sub(margin));
        let near = &text[from..text.ceil_char_boundary(now.bytes.end + margin)];
        let words = |text: &str| format!(" {} ", Vec::from_iter(text.split_whitespace()).join(" "));
        let lines = |text: &str| format!("\n{}\n", Vec::from_iter(text.lines()).join("\n"));
        let indent_counts = || {
            replacement.lines().any(|line| line.starts_with([' ', '\t']))
                || version.role(version.piece_at(now.bytes.start)) == Role::Code
        };
        match now.fate {
            Fate::Untouched => false,
            _ if replacement.trim().is_empty() => now.fate == Fate::Gone && now.bytes.is_empty(),
            _ if indent_counts() => lines(near).contains(&lines(replacement)),
            _ => {
                words(near).contains(&words(replacement))
                    && words(replacement).contains(words(&text[now.bytes.clone()]).trim())
            }
        }
    }
}

/// The bytes that a comment cites, and whether its lines and its quote agree.
fn cited(stop: &Stop, comment: &Comment) -> Option<(Range<usize>, bool)> {
    let version = stop.version;
    let pieces = version.pieces_of(comment.place.first, comment.place.last);
    let quoted = comment.quote.first().map_or("", |line| line.trim_end_matches('…').trim_end());
    let starts_here =
        |&piece: &usize| text::visible_block(version.piece(piece)).starts_with(quoted);
    let first = pieces
        .clone()
        .take_while(|&piece| version.line(piece) == comment.place.first)
        .find(starts_here);
    match first {
        // Of a very long line, a comment is about the part that it quotes.
        Some(first)
            if comment.place.first == comment.place.last && comment.suggestion.is_none() =>
        {
            Some((version.bytes(&(first..first + 1)), true))
        }
        Some(first) => Some((version.bytes(&(first..pieces.end)), true)),
        None => {
            let lines = version.bytes(&pieces);
            let found =
                stop.quotable().find(quoted).min_by_key(|it| it.start.abs_diff(lines.start));
            let is_exact = found.as_ref().is_some_and(|it| lines.contains(&it.start));
            Some((found.or(Some(lines).filter(|lines| !lines.is_empty()))?, is_exact))
        }
    }
}

fn passage(version: &Version, bytes: Range<usize>) -> String {
    let text = version.text()[bytes].trim_end();
    text[..text.floor_char_boundary(LONGEST_PASSAGE)].to_owned()
}
