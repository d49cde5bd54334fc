//! A comparison as plain text: each change once, with its edits set into the new wording.

use std::fmt::Write;
use std::ops::Range;

use super::{Comparison, Kind, Side};
use crate::text::count;

/// What stands before and after removed words, and added ones, as in `git diff --word-diff`.
pub const REMOVED: [&str; 2] = ["[-", "-]"];
pub const ADDED: [&str; 2] = ["{+", "+}"];

/// The most lines of a paragraph that are printed on either side of its edits.
const CONTEXT: usize = 3;

/// The changes that the desk stops at, in its order and with its captions.
pub fn word_diff(comparison: &Comparison) -> String {
    let mut out = String::new();
    let new = comparison.version(Side::New);
    let changes = comparison.changes();
    let blocks = comparison.blocks();
    for (index, change) in changes.iter().enumerate() {
        let pieces = blocks[change.start].pieces.new.start..blocks[change.end - 1].pieces.new.end;
        let line = new.line(pieces.start.min(new.piece_count().saturating_sub(1)));
        _ = writeln!(out, "@@ change {} of {} · line {line} @@", index + 1, changes.len());
        let is_quiet =
            |piece: usize| blocks[comparison.block_at(Side::New, piece)].kind != Kind::Changed;
        let before = (0..pieces.start)
            .rev()
            .take(CONTEXT)
            .take_while(|&piece| new.carries_on(piece + 1) && is_quiet(piece));
        let after = (pieces.end..new.piece_count())
            .take(CONTEXT)
            .take_while(|&piece| new.carries_on(piece) && is_quiet(piece));
        let before = before.count();
        let mut after = after.count();
        if let (Kind::Marker(_), Some(moved)) =
            (blocks[change.start].kind, blocks[change.start].moved)
        {
            _ = writeln!(out, "↳ {}", comparison.caption(change.start).unwrap_or_default());
            let rest = pieces.end..comparison.moves()[moved].pieces.new.end;
            after = rest.take(CONTEXT).take_while(|&piece| is_quiet(piece)).count();
        }
        out += new.slice(&(pieces.start - before..pieces.start));
        for block in change.clone() {
            write_block(&mut out, comparison, block);
        }
        out += new.slice(&(pieces.end..pieces.end + after));
        end_line(&mut out);
        for block in change.clone().filter(|&block| blocks[block].kind == Kind::Changed) {
            out.extend(comparison.caption(block).map(|caption| format!("↳ {caption}\n")));
        }
        out.push('\n');
    }
    if let places @ 1.. = comparison.cosmetic().len() {
        _ = writeln!(out, "Only wrapping or padding changed in {}.", count(places, "place"));
    }
    out
}

fn write_block(out: &mut String, comparison: &Comparison, block: usize) {
    let text = |side: Side, bytes: &Range<usize>| &comparison.version(side).text()[bytes.clone()];
    let bytes = comparison.bytes(block, Side::New);
    let Some(edits) = &comparison.detail(block).edits else {
        for (side, marks) in [(Side::Old, REMOVED), (Side::New, ADDED)] {
            for line in text(side, &comparison.bytes(block, side)).lines() {
                _ = writeln!(out, "{}{line}{}", marks[0], marks[1]);
            }
        }
        return;
    };
    let mut at = bytes.start;
    for edit in edits {
        *out += text(Side::New, &(at..edit.new.start));
        for (side, [open, close]) in [(Side::Old, REMOVED), (Side::New, ADDED)] {
            if !edit[side].is_empty() {
                _ = write!(out, "{open}{}{close}", text(side, &edit[side]));
            }
        }
        at = edit.new.end;
    }
    *out += text(Side::New, &(at..bytes.end));
}

fn end_line(out: &mut String) {
    if !out.ends_with('\n') {
        out.push('\n');
    }
}
