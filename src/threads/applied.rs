//! Whether a suggestion was applied: the text is now exactly it, with nothing left of what it replaced.
//!
//! The suggestion is made to the old text here, and that is compared with the new one.

use std::ops::Range;
use std::time::Duration;

use crate::diff::{Comparison, Format, Kind, Pair, Ranges, Side};

/// After this the comparison is coarse, and the suggestion is not called applied.
const BUDGET: Duration = Duration::from_secs(1);

/// `replaced` is bytes of the old text of `comparison`.
pub(super) fn is_applied(
    comparison: &Comparison,
    replaced: &Range<usize>,
    replacement: &str,
) -> bool {
    let old = comparison.version(Side::Old).text();
    let new = whole_lines(comparison.version(Side::New).text());
    let passage = whole_lines(&old[replaced.clone()]);
    let mut lines = replacement.replace("\r\n", "\n");
    if !lines.is_empty() {
        lines.push('\n');
    }
    let before = old[..replaced.start].trim_start_matches('\u{FEFF}').replace("\r\n", "\n");
    let expected = format!("{before}{lines}{}", whole_lines(&old[replaced.end..]));
    if lines == passage || new == whole_lines(old) {
        return false;
    }
    if !counts_agree(Pair { old: &passage, new: &lines }, Pair { old: &expected, new: &new }) {
        return false;
    }
    let only_wraps = passage.split_whitespace().eq(lines.split_whitespace());
    let format = if only_wraps { Format::Exact } else { comparison.format() };
    let rest = Comparison::of(format, Some(expected.into()), new.into(), BUDGET);
    is_as_it_was(&rest, before.len()..before.len() + lines.len())
}

/// With LF after every line, since line ends are no part of a suggestion.
fn whole_lines(text: &str) -> String {
    text.trim_start_matches('\u{FEFF}').lines().flat_map(|line| [line, "\n"]).collect()
}

/// Whether no line that should have gone lingers anywhere, and none that should have come is short.
fn counts_agree(suggestion: Pair<&str>, texts: Pair<&str>) -> bool {
    let ink = |text: &str| text.split_whitespace().collect::<String>();
    let suggested = Pair::from_fn(|side| ink(suggestion[side]));
    let texts = Pair::from_fn(|side| ink(texts[side]));
    let lines = suggestion.old.lines().chain(suggestion.new.lines()).map(ink);
    lines.filter(|line| line.contains(char::is_alphanumeric)).all(|line| {
        let count = |text: &str| memchr::memmem::find_iter(text.as_bytes(), &line).count();
        let asked = count(&suggested.new).cmp(&count(&suggested.old));
        // Expected against found: it may not fall short in the direction that was asked for.
        asked.is_eq() || count(&texts.old).cmp(&count(&texts.new)) != asked
    })
}

/// Whether some lines of the old side are unchanged, with nothing put in beside them.
fn is_as_it_was(comparison: &Comparison, lines: Range<usize>) -> bool {
    let text = comparison.version(Side::Old).text();
    let around = with_blank_lines(text, &lines);
    let touches = |bytes: &Range<usize>| bytes.start <= around.end && around.start <= bytes.end;
    let disturbs = |edit: &Ranges| {
        let texts = comparison.texts(edit);
        let is_inside = lines.start < edit.old.end && edit.old.start < lines.end;
        let indents = edit.old == (lines.start..lines.start)
            && !lines.is_empty()
            && !texts.new.ends_with('\n');
        let inked_lines = |text: &str| text.lines().filter(|line| !line.trim().is_empty()).count();
        let adds = inked_lines(texts.new) > inked_lines(texts.old);
        is_inside || indents || touches(&edit.old) && adds
    };
    comparison.blocks().iter().enumerate().all(|(index, block)| {
        let bytes = Pair::from_fn(|side| comparison.bytes(index, side));
        match block.kind {
            _ if !touches(&bytes.old) => true,
            Kind::Same | Kind::Cosmetic => true,
            Kind::Marker(_) => false,
            Kind::Changed => {
                let whole = [bytes];
                !comparison.detail(index).edits.as_deref().unwrap_or(&whole).iter().any(disturbs)
            }
        }
    })
}

fn with_blank_lines(text: &str, lines: &Range<usize>) -> Range<usize> {
    let is_blank = |line: &&str| line.trim().is_empty();
    let above = text[..lines.start].split_inclusive('\n').rev().take_while(is_blank);
    let below = text[lines.end..].split_inclusive('\n').take_while(is_blank);
    lines.start - above.map(str::len).sum::<usize>()..lines.end + below.map(str::len).sum::<usize>()
}
