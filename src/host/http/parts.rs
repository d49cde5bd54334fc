//! An MCP answer that is too long for one result is kept for a while, and handed out in parts.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
};

use serde_json::json;

use crate::{
    host::{
        lock,
        rules::{Refusal, Ruling},
        secrets,
    },
    protocol::TOOL_RESULT_BYTES,
};

/// Leaves room for the heading.
const PART_BYTES: usize = TOOL_RESULT_BYTES - 400;
const ANSWERS_KEPT: usize = 256;
const BYTES_KEPT: usize = 32 << 20;

/// By a key that cannot be guessed, newest last.
#[derive(Clone, Default)]
pub struct LongAnswers(Arc<Mutex<VecDeque<Keyed>>>);

type Keyed = (String, Arc<str>);

impl LongAnswers {
    /// The texts of a result: the answer itself, or a heading and the answer's first part.
    pub fn begin(&self, answer: String) -> Vec<String> {
        if answer.len() <= TOOL_RESULT_BYTES {
            return vec![answer];
        }
        let key = const_hex::encode(secrets::random::<16>());
        let first = part(&key, &answer, 0);
        let mut kept = lock(&self.0);
        let mut bytes = answer.len() + kept.iter().map(|(_, text)| text.len()).sum::<usize>();
        while (bytes > BYTES_KEPT || kept.len() >= ANSWERS_KEPT)
            && let Some((_, oldest)) = kept.pop_front()
        {
            bytes -= oldest.len();
        }
        kept.push_back((key, answer.into()));
        first
    }

    /// `more` is what the heading of the part before gave.
    pub fn resume(&self, more: &str) -> Ruling<Vec<String>> {
        let find = || {
            let (key, from) = more.trim().split_once('-')?;
            let answer = lock(&self.0).iter().find(|(other, _)| other == key)?.1.clone();
            let from = from.parse().ok().filter(|from| answer.is_char_boundary(*from))?;
            Some(part(key, &answer, from))
        };
        find().ok_or_else(|| {
            Refusal::invalid("the rest of that answer is no longer kept")
                .hint("read again without `more`; do not repeat a write")
        })
    }
}

fn part(key: &str, answer: &str, from: usize) -> Vec<String> {
    let to = answer.floor_char_boundary(from + PART_BYTES);
    let mut heading = json!({ "bytes": { "from": from, "to": to, "of": answer.len() } });
    if to < answer.len() {
        heading["more"] = json!(format!("{key}-{to}"));
        heading["hint"] = json!(
            "Part of a long answer follows. For the next part, call this tool again with this \
             `more`, which does nothing else."
        );
    }
    vec![heading.to_string(), answer[from..to].to_owned()]
}
