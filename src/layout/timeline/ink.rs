//! The timeline's glyphs, and rows of cells made of them.

use std::ops::Range;

use crate::text::{self, Line, Tone, Wash};

/// What is in one cell. A wide character is followed by an empty one.
pub(super) type Ink<'a> = (&'a str, Tone);

pub(super) const MESSAGE: Ink = ("•", Tone::Strong);
pub(super) const MESSAGES: Ink = ("●", Tone::Strong);
pub(super) const TURN: Ink = ("█", Tone::Accent);
pub(super) const ACTION: Ink = ("━", Tone::Moved);
pub(super) const OWED: Ink = ("▒", Tone::Warn);
pub(super) const APPROVED: Ink = ("✓", Tone::Good);
pub(super) const OBJECTED: Ink = ("✗", Tone::Bad);
pub(super) const REFUSED: Ink = ("!", Tone::Bad);
pub(super) const IDLE: Ink = ("─", Tone::Faint);
pub(super) const UNWATCHED: Ink = ("·", Tone::Faint);
pub(super) const BLANK: Ink = (" ", Tone::Plain);

/// The tone of the words on a bar, which are somebody's own.
const LABEL: Tone = Tone::Emphasis;
const CUT: Ink = ("…", Tone::Muted);

/// The cells that a bar needs for words to be worth writing on it.
pub(super) const SHORTEST_LABELLED: usize = 12;

const LEGEND: [(Ink, &str); 9] = [
    (MESSAGE, "said"),
    (REFUSED, "refused"),
    (TURN, "turn"),
    (ACTION, "action"),
    (OWED, "owed"),
    (UNWATCHED, "not watched"),
    (IDLE, "idle"),
    (APPROVED, "approved"),
    (OBJECTED, "changes"),
];

/// Writes visible text on a bar, and leaves both of its ends showing.
pub(super) fn write_on<'a>(bar: &mut [Ink<'a>], words: &'a str) {
    let room = bar.len().saturating_sub(4);
    let is_cut = text::width(words) > room;
    let mut label = vec![(" ", LABEL)];
    for (grapheme, width) in text::cells(words).filter(|(_, width)| *width > 0) {
        if label.len() - 1 + width + usize::from(is_cut) > room {
            break;
        }
        label.push((grapheme, LABEL));
        label.extend(std::iter::repeat_n(("", LABEL), width - 1));
    }
    label.extend(is_cut.then_some(CUT));
    label.push((" ", LABEL));
    for (cell, ink) in bar.iter_mut().skip(1).zip(label) {
        *cell = ink;
    }
}

/// Adds cells to a line, a span for each run.  A label takes the background of its bar.
pub(super) fn inked(mut line: Line, cells: &[Ink], selected: &Range<usize>) -> Line {
    let parts = [
        (&cells[..selected.start], Wash::None),
        (&cells[selected.clone()], Wash::Selected),
        (&cells[selected.end..], Wash::None),
    ];
    let mut bar = Wash::None;
    for (part, wash) in parts {
        for run in part.chunk_by(|a, b| a.1 == b.1) {
            let glyphs: String = run.iter().map(|(glyph, _)| *glyph).collect();
            bar = match run[0] {
                ACTION => Wash::Moved,
                OWED => Wash::Alert,
                CUT | (_, LABEL) => bar,
                _ => Wash::None,
            };
            line.push_span(
                &glyphs,
                run[0].1,
                if wash == Wash::None { bar } else { wash },
                run[0].1 == LABEL,
            );
        }
    }
    line
}

/// As many entries as fit.
pub(super) fn legend(width: usize) -> Line {
    let mut line = Line::new();
    for ((glyph, tone), word) in LEGEND {
        let entry = Line::of(if line.is_empty() { "" } else { "  " }, Tone::Plain)
            .with(glyph, tone)
            .with(format!(" {word}"), Tone::Muted);
        if line.width() + entry.width() > width {
            break;
        }
        line = line.join(entry);
    }
    line
}
