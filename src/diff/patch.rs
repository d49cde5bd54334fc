//! A unified patch that `git apply` accepts.

use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{DiffOp, group_diff_ops};

use super::{Pair, Side, sequence};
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
    let texts = Pair { old, new };
    let lines = Pair::from_fn(|side| texts[side].split_inclusive('\n').collect::<Vec<_>>());
    let ids = sequence::numbered(Pair::from_fn(|side| lines[side].iter()));
    let kept =
        sequence::common(Pair { old: &ids.old, new: &ids.new }, Some(Instant::now() + BUDGET));
    let ops = as_ops(&kept.pairs, Pair::from_fn(|side| lines[side].len()));

    let name = file_name(name);
    let mut patch = format!("--- a/{name}\n+++ b/{name}\n");
    for hunk in group_diff_ops(ops, CONTEXT) {
        let (Some(first), Some(last)) = (hunk.first(), hunk.last()) else { continue };
        let old = extent(first.old_range().start..last.old_range().end);
        let new = extent(first.new_range().start..last.new_range().end);
        patch += &format!("@@ -{old} +{new} @@\n");
        let mut write = |sign: char, side: Side, range: Range<usize>| {
            for line in &lines[side][range] {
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

fn as_ops(kept: &[Pair<usize>], end: Pair<usize>) -> Vec<DiffOp> {
    let mut ops = Vec::new();
    let mut at = Pair::default();
    let runs = kept.chunk_by(|a, b| (a.old + 1, a.new + 1) == (b.old, b.new));
    for (start, len) in runs.map(|run| (run[0], run.len())).chain([(end, 0)]) {
        if start != at {
            let old_len = start.old - at.old;
            let new_len = start.new - at.new;
            ops.push(DiffOp::Replace { old_index: at.old, old_len, new_index: at.new, new_len });
        }
        ops.extend((len > 0).then_some(DiffOp::Equal {
            old_index: start.old,
            new_index: start.new,
            len,
        }));
        at = Pair::from_fn(|side| start[side] + len);
    }
    ops
}

/// Lines as a hunk header gives them. An empty range names the line before it.
fn extent(lines: Range<usize>) -> String {
    format!("{},{}", lines.start + usize::from(!lines.is_empty()), lines.len())
}
