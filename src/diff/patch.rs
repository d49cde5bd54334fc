//! A unified patch that `git apply` accepts.

use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{DiffOp, group_diff_ops};

use super::align::align;
use super::{Block, Kind, Pair, Side, Version, blocks};
use crate::text::visible;

const CONTEXT: usize = 3;
/// After this the patch is still exact, only longer than it need be.
const BUDGET: Duration = Duration::from_secs(2);
/// File systems allow 255 bytes.
const LONGEST_NAME: usize = 120;

/// The patch that turns `old` into `new`, byte for byte; empty if they are the same.
/// It is for a file named [`file_name`] of `name`.
pub fn patch(name: &str, old: &str, new: &str) -> String {
    if old == new {
        return String::new();
    }
    let versions = Pair { old: Version::in_lines(old.into()), new: Version::in_lines(new.into()) };
    let blocks = blocks::build(&versions, &align(&versions, Some(Instant::now() + BUDGET)));
    let ops = blocks
        .chunk_by(|a, b| a.kind != Kind::Same && b.kind != Kind::Same)
        .filter_map(as_op)
        .collect();

    let name = file_name(name);
    let mut patch = format!("--- a/{name}\n+++ b/{name}\n");
    for hunk in group_diff_ops(ops, CONTEXT) {
        let (Some(first), Some(last)) = (hunk.first(), hunk.last()) else { continue };
        let old = extent(first.old_range().start..last.old_range().end);
        let new = extent(first.new_range().start..last.new_range().end);
        patch += &format!("@@ -{old} +{new} @@\n");
        let mut write = |sign: char, side: Side, lines: Range<usize>| {
            for line in lines.map(|line| versions[side].piece(line)) {
                patch.push(sign);
                patch.push_str(line);
                if !line.ends_with('\n') {
                    patch.push_str("\n\\ No newline at end of file\n");
                }
            }
        };
        for op in &hunk {
            if let DiffOp::Equal { .. } = op {
                write(' ', Side::Old, op.old_range());
            } else {
                write('-', Side::Old, op.old_range());
                write('+', Side::New, op.new_range());
            }
        }
    }
    patch
}

/// An untrusted name as one plain file name: no directory, no leading dot or dash, no spaces.
pub fn file_name(name: &str) -> String {
    let name = visible(name);
    let words = name
        .split(|c: char| !c.is_alphanumeric() && !matches!(c, '.' | '_'))
        .filter(|word| !word.is_empty());
    let name = words.collect::<Vec<_>>().join("-");
    let name = name[..name.floor_char_boundary(LONGEST_NAME)].trim_matches(['.', '-']);
    if name.is_empty() { "artifact" } else { name }.to_owned()
}

fn as_op(run: &[Block]) -> Option<DiffOp> {
    let (first, last) = (run.first()?, run.last()?);
    let (old_index, new_index) = (first.pieces.old.start, first.pieces.new.start);
    let (old_len, new_len) = (last.pieces.old.end - old_index, last.pieces.new.end - new_index);
    Some(match first.kind {
        Kind::Same => DiffOp::Equal { old_index, new_index, len: old_len },
        _ => DiffOp::Replace { old_index, old_len, new_index, new_len },
    })
}

/// Lines as a hunk header gives them. An empty range names the line before it.
fn extent(lines: Range<usize>) -> String {
    format!("{},{}", lines.start + usize::from(!lines.is_empty()), lines.len())
}
