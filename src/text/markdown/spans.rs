//! Finding code spans.

use std::collections::HashMap;
use std::ops::Range;

/// Each stretch between two runs of backticks of one length, with those runs, if `is_code` takes
/// what is between them.
pub fn code_spans(text: &str, is_code: impl Fn(&str) -> bool) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for at in memchr::memchr_iter(b'`', text.as_bytes()) {
        match runs.last_mut().filter(|run| run.end == at) {
            Some(run) => run.end += 1,
            None => runs.push(at..at + 1),
        }
    }
    if runs.len() < 2 {
        return Vec::new();
    }
    let mut next_of_length = HashMap::new();
    let mut closers = vec![None; runs.len()];
    for (index, run) in runs.iter().enumerate().rev() {
        closers[index] = next_of_length.insert(run.len(), index);
    }

    let mut spans = Vec::new();
    let mut opener = 0;
    while opener < runs.len() {
        let closes = |&closer: &usize| is_code(&text[runs[opener].end..runs[closer].start]);
        if let Some(closer) = closers[opener].filter(closes) {
            spans.push(runs[opener].start..runs[closer].end);
            opener = closer;
        }
        opener += 1;
    }
    spans
}
