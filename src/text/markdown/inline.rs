//! The markup within a line: code, links and emphasis.
//!
//! Only the markers of code, of bold and of a link's label are ever dropped. `*test*` is also a
//! glob and `_x_` a name, and not every terminal strikes out, so those are styled and stay.

use std::ops::Range;

use unicode_width::UnicodeWidthChar;

use crate::text::{Line, Tone, addresses};

const OPENING: &str = "([{\"'“‘«¿¡_~";
const CLOSING: &str = ")]}\"'”’».,;:!?…_~";
const MOST_PUNCTUATION: usize = 16;
/// After these, the stars are Python's or C's.
const STARRED_NAMES: [&str; 3] = ["kwargs", "args", "argv"];
/// Backticks soon after one of these, or after a flag, may be the shell's.
const COMMANDS: [&str; 22] = [
    "cat", "cd", "chmod", "chown", "cp", "curl", "docker", "echo", "eval", "export", "git", "grep",
    "kill", "ln", "ls", "mkdir", "mv", "rm", "source", "ssh", "sudo", "tar",
];
const MOST_ARGUMENTS: usize = 4;

/// What becomes of a byte of the source.
#[derive(Clone, Copy, PartialEq)]
enum Ink {
    /// Nothing has claimed it, so it can still be a marker.
    Free,
    Shown(Tone),
    Dropped,
    /// Shown as a space.
    Gap,
}

pub fn line(text: &str, tone: Tone) -> Line {
    if !text.contains(['*', '_', '`', '~']) && !text.contains("://") {
        return Line::new().with_verbatim(text, tone);
    }
    let mut inks = vec![Ink::Free; text.len()];
    ink_code(text, &mut inks);
    let labels = ink_addresses(text, &mut inks);
    ink_emphasis(text, &mut inks);
    for label in labels {
        paint(&mut inks[label], Tone::Link);
    }

    let mut line = Line::new();
    let mut at = 0;
    for run in inks.chunk_by(PartialEq::eq) {
        let part = &text[at..at + run.len()];
        at += run.len();
        line = match run[0] {
            Ink::Free => line.with_verbatim(part, tone),
            Ink::Shown(tone) => line.with_verbatim(part, tone),
            Ink::Dropped => line,
            Ink::Gap => line.with(" ", tone),
        };
    }
    line
}

/// Each code span that is plainly meant as one: the length of its runs of backticks, and the whole.
pub fn code_spans(text: &str) -> impl Iterator<Item = (usize, Range<usize>)> {
    let spans = super::code_spans(text, |code| code.trim() == code || code.contains('`'));
    spans.into_iter().map(|span| {
        let marks = text[span.clone()].bytes().take_while(|&byte| byte == b'`').count();
        (marks, span)
    })
}

fn ink_code(text: &str, inks: &mut [Ink]) {
    for (marks, span) in code_spans(text) {
        inks[span.clone()].fill(Ink::Shown(Tone::Code));
        if !could_substitute(&text[..span.start], &text[span.end..]) {
            inks[span.start..span.start + marks].fill(Ink::Dropped);
            inks[span.end - marks..span.end].fill(Ink::Dropped);
        }
    }
}

/// Whether backticks between these could be the shell's, as in x=`date` or rm -r `cat dirs`.
fn could_substitute(before: &str, after: &str) -> bool {
    let is_flag = |word: &str| {
        word.starts_with('-') && word.trim_start_matches('-').starts_with(char::is_alphanumeric)
    };
    // Bounded, since a line may be one long word.
    let near = &before[before.floor_char_boundary(before.len().saturating_sub(200))..];
    let mut words = near.split_whitespace().rev().take(MOST_ARGUMENTS);
    before.ends_with(|c: char| c.is_ascii_alphanumeric() || "=$\\\"_".contains(c))
        || before.strip_suffix('/').is_some_and(|rest| !rest.ends_with('`'))
        || after.strip_prefix('/').is_some_and(|rest| !rest.starts_with('`'))
        || (near.ends_with(" in ") && after.starts_with("; do"))
        || words.any(|word| is_flag(word) || COMMANDS.contains(&word))
}

/// Returns the labels of the links. A link is shown as its label and then its target.
fn ink_addresses(text: &str, inks: &mut [Ink]) -> Vec<Range<usize>> {
    let mut labels = Vec::new();
    let mut done = 0;
    for address in addresses::find(text) {
        if inks[address.clone()].iter().any(|ink| *ink != Ink::Free) {
            continue;
        }
        inks[address.clone()].fill(Ink::Shown(Tone::Link));
        let Some(before) = text[done..address.start].strip_suffix("](") else { continue };
        let open = before.rfind('[').map(|at| done + at);
        let close = address.start - 2;
        done = address.end;
        let is_label = |open: &usize| {
            let label = &text[open + 1..close];
            let is_attached = text[..*open]
                .ends_with(|c: char| c.is_ascii_alphanumeric() || "!\\])_".contains(c));
            inks[*open] == Ink::Free
                && !is_attached
                && label.contains(char::is_alphabetic)
                && !label.contains(']')
        };
        if let Some(open) = open.filter(is_label) {
            (inks[open], inks[close]) = (Ink::Dropped, Ink::Gap);
            inks[address].fill(Ink::Shown(Tone::Muted));
            labels.push(open + 1..close);
        }
    }
    labels
}

fn ink_emphasis(text: &str, inks: &mut [Ink]) {
    let mut openers: Vec<Range<usize>> = Vec::new();
    let mut at = 0;
    while let Some(start) = text[at..].find(['*', '_', '~']).map(|found| at + found) {
        let mark = char::from(text.as_bytes()[start]);
        at = text.len() - text[start..].trim_start_matches(mark).len();
        let run = start..at;
        let marks = &text[start..at];
        let tone = match marks {
            _ if inks[run.clone()].iter().any(|ink| *ink != Ink::Free) => continue,
            "**" | "***" => Tone::Strong,
            "*" | "_" => Tone::Emphasis,
            "~~" => Tone::Struck,
            _ => continue,
        };
        let before = &text[..start];
        let after = &text[at..];
        let waiting = openers.iter().position(|opener| text[opener.clone()] == *marks);
        let ends_address = start > 0 && inks[start - 1] == Ink::Shown(Tone::Link);
        if let Some(index) = waiting.filter(|_| can_close(before, after, ends_address)) {
            let opener = openers[index].clone();
            openers.truncate(index);
            if !is_balanced(&text[opener.end..start], &inks[opener.end..start]) {
                continue;
            }
            paint(&mut inks[opener.start..at], tone);
            if tone == Tone::Strong {
                inks[opener].fill(Ink::Dropped);
                inks[run].fill(Ink::Dropped);
            }
        } else {
            // What it would have closed is now in doubt.
            waiting.map(|index| openers.remove(index));
            openers.extend(can_open(before, after).then_some(run));
        }
    }
}

fn can_open(before: &str, after: &str) -> bool {
    let Some(first) = after.chars().next() else { return false };
    let stands_clear = is_apart(before.chars().rev(), OPENING)
        || before.ends_with(['—', '–'])
        || (is_unspaced(first) && !before.ends_with(['/', '\\', '*']));
    let is_parameter = STARRED_NAMES.iter().any(|name| after.starts_with(name));
    let is_exponent = first.is_ascii_digit() && before.trim_end().ends_with(char::is_numeric);
    stands_clear
        && !is_parameter
        && !is_exponent
        && !first.is_whitespace()
        && !"/\\.,;:)]}*|\u{FE0F}".contains(first)
}

fn can_close(before: &str, after: &str, ends_address: bool) -> bool {
    let Some(last) = before.chars().next_back() else { return false };
    let stands_clear = is_apart(after.chars(), CLOSING)
        || after.starts_with(['—', '–'])
        || after.starts_with("](")
        || after
            .strip_prefix(['\'', '’'])
            .is_some_and(|rest| rest.starts_with(char::is_alphabetic))
        || (is_unspaced(last)
            && !after.starts_with(['/', '\\', '*', '.'])
            && !is_power(last, after));
    stands_clear && !last.is_whitespace() && (ends_address || !"/\\([{*|".contains(last))
}

/// Whether a word ends on this side of a marker, beyond a little punctuation: not in `f(**a)`.
fn is_apart(outwards: impl Iterator<Item = char>, punctuation: &str) -> bool {
    let mut near = outwards.take(MOST_PUNCTUATION);
    near.find(|c| !punctuation.contains(*c)).is_none_or(|c| c.is_whitespace() || is_unspaced(c))
}

/// As in 长**2.
fn is_power(last: char, after: &str) -> bool {
    last.is_alphabetic() && after.starts_with(|c: char| c.is_ascii_digit() || "(-".contains(c))
}

/// Of a script that sets no spaces between its words, its punctuation included.
fn is_unspaced(c: char) -> bool {
    c.width() == Some(2)
        || matches!(u32::from(c), 0xE00..=0xEFF | 0x1000..=0x109F | 0x1780..=0x17FF)
}

/// Whether every bracket that is opened outside code is closed, and no other.
fn is_balanced(text: &str, inks: &[Ink]) -> bool {
    let prose = text.bytes().zip(inks).filter(|(_, ink)| **ink != Ink::Shown(Tone::Code));
    let step = |byte| i64::from(b"([{".contains(&byte)) - i64::from(b")]}".contains(&byte));
    prose.map(|(byte, _)| step(byte)).sum::<i64>() == 0
}

fn paint(inks: &mut [Ink], tone: Tone) {
    for ink in inks.iter_mut().filter(|ink| **ink == Ink::Free) {
        *ink = Ink::Shown(tone);
    }
}
