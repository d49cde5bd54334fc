//! The words that differ within one change.

use std::collections::HashSet;
use std::ops::Range;

use similar::{Algorithm, DiffOp, capture_diff_slices};
use unicode_segmentation::UnicodeSegmentation;

use super::{Pair, sequence};

/// With less than this percentage of the shorter side kept, marks would only be confetti.
const LEAST_KEPT: usize = 35;
/// A lone word of up to this many bytes between two edits is marked along with them.
const COINCIDENCE: usize = 3;
const LONG_WORD: usize = 24;
/// From this many words on, aligning them costs enough to ask first whether it can succeed.
const MANY_WORDS: usize = 100;
/// The percentage of the shorter side's pairs of words that related texts share at the least.
const LEAST_PHRASES: usize = 20;

/// The stretches between kept words in which two texts differ, white space included.
/// `None` if the texts have too little in common.
pub(super) fn edits(texts: Pair<&str>) -> Option<Vec<Pair<Range<usize>>>> {
    by_words(texts).or_else(|| within_a_long_word(texts).map(|edit| vec![edit]))
}

/// What lies between a shared start and a shared end, for text such as a key or a long URL.
fn within_a_long_word(texts: Pair<&str>) -> Option<Pair<Range<usize>>> {
    fn shared<'a>(pairs: impl Iterator<Item = (&'a str, &'a str)>) -> usize {
        pairs.take_while(|(old, new)| old == new).map(|(old, _)| old.len()).sum()
    }
    let before = shared(texts.old.graphemes(true).zip(texts.new.graphemes(true)));
    let after = shared(
        texts.old[before..].graphemes(true).rev().zip(texts.new[before..].graphemes(true).rev()),
    );
    let least = LONG_WORD.max(texts.old.len().min(texts.new.len()) * LEAST_KEPT / 100);
    (before + after >= least).then(|| Pair::from_fn(|side| before..texts[side].len() - after))
}

fn by_words(texts: Pair<&str>) -> Option<Vec<Pair<Range<usize>>>> {
    let words = Pair::from_fn(|side| {
        let words =
            texts[side].split_word_bound_indices().filter(|(_, word)| !word.trim().is_empty());
        words.unzip::<_, _, Vec<usize>, Vec<&str>>()
    });
    let starts = Pair::from_fn(|side| &words[side].0);
    let words = Pair::from_fn(|side| &words[side].1);

    let ids = sequence::numbered(Pair::from_fn(|side| words[side].iter()));
    if ids.old.len().max(ids.new.len()) >= MANY_WORDS && !share_phrases(&ids) {
        return None;
    }

    let ops = capture_diff_slices(Algorithm::Myers, &ids.old, &ids.new);
    let mut edits = Vec::new();
    let mut kept = 0;
    let mut done = Pair { old: 0, new: 0 };
    let mut reach = |start: Pair<usize>, length: usize| {
        let between = Pair::from_fn(|side| done[side]..start[side]);
        if texts.old[between.old.clone()] != texts.new[between.new.clone()] {
            edits.push(between);
        }
        done = Pair::from_fn(|side| start[side] + length);
    };
    for (index, op) in ops.iter().enumerate().filter(|(_, op)| matches!(op, DiffOp::Equal { .. })) {
        let run = &words.old[op.old_range()];
        let is_inside = index > 0 && index + 1 < ops.len();
        let replaces = |index: usize| matches!(ops[index], DiffOp::Replace { .. });
        if is_inside && size(run) <= COINCIDENCE && replaces(index - 1) && replaces(index + 1) {
            continue;
        }
        kept += size(run);
        for (old, new) in op.old_range().zip(op.new_range()) {
            reach(Pair { old: starts.old[old], new: starts.new[new] }, words.old[old].len());
        }
    }
    reach(Pair::from_fn(|side| texts[side].len()), 0);
    (kept * 100 >= size(words.old).min(size(words.new)) * LEAST_KEPT).then_some(edits)
}

/// Any two texts in one language share words, so it is pairs of words that tell.
fn share_phrases(ids: &Pair<Vec<u32>>) -> bool {
    let mut sides = [&ids.old, &ids.new];
    sides.sort_by_key(|side| side.len());
    let [shorter, longer] = sides.map(|side| side.array_windows::<2>());
    let known: HashSet<_, foldhash::fast::RandomState> = longer.collect();
    let count = shorter.len();
    shorter.filter(|phrase| known.contains(phrase)).count() * 100 >= count * LEAST_PHRASES
}

fn size<'a>(words: impl IntoIterator<Item = &'a &'a str>) -> usize {
    words.into_iter().map(|word| word.len()).sum()
}

/// How much of their words two texts share, as a percentage.
pub(super) fn likeness(words: Pair<&[&str]>) -> usize {
    let mut new = words.new.iter().peekable();
    let mut shared = 0;
    for word in words.old {
        while new.next_if(|other| *other < word).is_some() {}
        shared += new.next_if_eq(&word).map_or(0, |word| word.len());
    }
    200 * shared / (size(words.old) + size(words.new)).max(1)
}

/// The words of a text, as [`likeness`] takes them.
pub(super) fn sorted(text: &str) -> Vec<&str> {
    let mut words: Vec<_> = text.unicode_words().collect();
    words.sort_unstable();
    words
}

/// The edits of a table's row, cell by cell. `None` if the number of cells differs.
pub(super) fn by_cells(rows: Pair<&str>) -> Option<Vec<Pair<Range<usize>>>> {
    let cells = Pair::from_fn(|side| cells(rows[side]));
    let in_cell = |index: usize| {
        let cell = Pair::from_fn(|side| cells[side][index].clone());
        let texts = Pair::from_fn(|side| &rows[side][cell[side].clone()]);
        let whole = || vec![Pair::from_fn(|side| 0..texts[side].len())];
        let found =
            if texts.old == texts.new { Vec::new() } else { edits(texts).unwrap_or_else(whole) };
        found.into_iter().map(move |edit| within(&cell, &edit))
    };
    (cells.old.len() == cells.new.len()).then(|| (0..cells.old.len()).flat_map(in_cell).collect())
}

/// What lies before, between and after the bars of a row.
pub(super) fn cells(row: &str) -> Vec<Range<usize>> {
    let bars = row.match_indices('|').map(|(at, _)| at).filter(|&at| !row[..at].ends_with('\\'));
    let mut start = 0;
    bars.chain([row.len()]).map(|end| std::mem::replace(&mut start, end + 1)..end).collect()
}

/// Turns offsets within `outer` into offsets of the text that it is part of.
pub(super) fn within(outer: &Pair<Range<usize>>, inner: &Pair<Range<usize>>) -> Pair<Range<usize>> {
    Pair::from_fn(|side| outer[side].start + inner[side].start..outer[side].start + inner[side].end)
}
