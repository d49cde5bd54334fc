//! Where a review in free words seems to point: at text that it quotes, or a place that it names.

mod mentions;
mod points;
mod quotes;
mod sections;

use std::ops::Range;

pub(super) use self::points::{
    is_courtesy, is_item, leads_in, only_refers_on, points, split_suggestion,
};
pub(super) use self::quotes::Quotable;
use super::stop::Stop;

/// A quote that is found more often than this points at nothing.
const MOST_MATCHES: usize = 3;
/// The most quotes, and the most cited places, that are looked for in one point.
const MOST_TARGETS: usize = 8;
/// A line's number may be off by this much and still mean the text that is quoted with it.
const NEAR_LINES: usize = 3;

pub(super) struct Target<'t, 'a> {
    pub stop: &'t Stop<'a>,
    /// `None` for the whole of a file.
    pub bytes: Option<Range<usize>>,
}

/// Some bytes of the text at a place in the list of stops.
type Passage = (usize, Range<usize>);

/// Every passage that a point seems to be about, the likeliest first.
pub(super) fn targets<'t, 'a>(stops: &'t [Stop<'a>], point: &str) -> Vec<Target<'t, 'a>> {
    let without_suggestion = split_suggestion(point).map(|(words, _)| words);
    let point = without_suggestion.as_deref().unwrap_or(point);
    let mentions = mentions::of(stops, point);
    let bytes_of = |&(index, first, last): &(usize, usize, usize)| {
        let pieces = stops[index].pieces_of(first, last);
        (!pieces.is_empty()).then(|| (index, stops[index].version().bytes(&pieces)))
    };
    let cited: Vec<Passage> =
        mentions.lines.iter().take(MOST_TARGETS).filter_map(bytes_of).collect();
    let searched = match &mentions.files[..] {
        [] => (0..stops.len()).collect(),
        named => named.to_vec(),
    };

    let mut passages = quoted(stops, &searched, &cited, point);
    // A lone line's number is of the text that is quoted with it, even where it is wrong.
    let is_lone = cited.len() == 1 && !passages.is_empty();
    let is_quoted = |(index, bytes): &Passage| {
        let line = |byte| stops[*index].version().line_at(byte);
        let near = line(bytes.start).saturating_sub(NEAR_LINES)..=line(bytes.end - 1) + NEAR_LINES;
        passages.iter().any(|(other, quote)| other == index && near.contains(&line(quote.start)))
    };
    let unquoted: Vec<_> = cited.iter().filter(|it| !is_lone && !is_quoted(it)).cloned().collect();
    passages.extend(unquoted);
    if let ([], &[only]) = (&passages[..], &searched[..]) {
        let named = sections::named_in(stops[only].version(), point);
        passages.extend(named.into_iter().take(MOST_TARGETS).map(|bytes| (only, bytes)));
    }
    if passages.is_empty() {
        let files = mentions.files.iter().take(MOST_TARGETS);
        return files.map(|&index| Target { stop: &stops[index], bytes: None }).collect();
    }
    let mut targets: Vec<Passage> = Vec::new();
    for (index, bytes) in passages {
        let overlaps =
            |(other, it): &Passage| *other == index && it.start < bytes.end && bytes.start < it.end;
        if !targets.iter().any(overlaps) {
            targets.push((index, bytes));
        }
    }
    targets
        .into_iter()
        .map(|(index, bytes)| Target { stop: &stops[index], bytes: Some(bytes) })
        .collect()
}

/// Where each quote of a point stands: those on a cited line first, and then the longest.
fn quoted(stops: &[Stop], searched: &[usize], cited: &[Passage], point: &str) -> Vec<Passage> {
    let is_cited = |(index, bytes): &Passage| {
        cited.iter().any(|(other, lines)| other == index && lines.contains(&bytes.start))
    };
    let distance = |(index, bytes): &Passage| {
        let here = cited.iter().filter(|(other, _)| other == index);
        here.map(|(_, lines)| lines.start.abs_diff(bytes.start)).min().unwrap_or(usize::MAX)
    };
    let place = |quote: &String| {
        let in_stop =
            |&index: &usize| stops[index].find(quote).into_iter().map(move |bytes| (index, bytes));
        let found: Vec<Passage> = searched.iter().flat_map(in_stop).collect();
        let is_rare = found.len() <= if quotes::is_short(quote) { 1 } else { MOST_MATCHES };
        found
            .into_iter()
            .filter(|it| is_rare || is_cited(it))
            .min_by_key(|it| (!is_cited(it), distance(it)))
    };
    let found: Vec<_> = quotes::of(point).iter().take(MOST_TARGETS).filter_map(place).collect();
    // A heading that is quoted with something under it only says where that is.
    let only_locates = |(index, bytes): &Passage| {
        let version = stops[*index].version();
        let section = sections::starting_at(version, version.piece_at(bytes.start)).unwrap_or(0..0);
        found.iter().any(|(other, it)| {
            other == index && it.start >= bytes.end && section.contains(&it.start)
        })
    };
    let mut kept: Vec<_> = found.iter().filter(|it| !only_locates(it)).cloned().collect();
    kept.sort_by_key(|it| (!is_cited(it), std::cmp::Reverse(it.1.len())));
    kept
}
