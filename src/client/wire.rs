//! A bounded log of calls and stream events, with no credential or observation in it.

use std::{
    borrow::Cow,
    collections::VecDeque,
    sync::{Arc, LazyLock, Mutex},
    time::Duration,
};

use jiff::Timestamp;
use regex::Regex;

use super::lock;
use crate::protocol::*;

const CALL_LIMIT: usize = 300;
/// Bytes kept of each body.
const BODY_LIMIT: usize = 6 * 1024;
const HIDDEN: &str = Secret::HIDDEN;

#[derive(Clone, Debug, Default)]
pub struct Call {
    /// Its place in the log, from 1.
    pub number: u64,
    /// By this machine's clock.
    pub at: Timestamp,
    /// `None` for a call to the host as a whole.
    pub room: Option<Address>,
    /// Such as "GET ?since=12" or "event action.created".
    pub what: String,
    pub status: Option<u16>,
    pub latency: Option<Duration>,
    pub revision: Option<String>,
    pub request_id: Option<String>,
    pub trouble: Option<String>,
    pub sent: Option<String>,
    pub received: Option<String>,
}

#[derive(Clone, Default)]
pub struct WireLog(Arc<Mutex<VecDeque<Arc<Call>>>>);

impl WireLog {
    /// Oldest first.
    pub fn calls(&self) -> Vec<Arc<Call>> {
        lock(&self.0).iter().cloned().collect()
    }

    pub(super) fn add(&self, mut call: Call) {
        let mut calls = lock(&self.0);
        call.number = calls.back().map_or(1, |last| last.number + 1);
        call.at = Timestamp::now();
        if calls.len() == CALL_LIMIT {
            calls.pop_front();
        }
        calls.push_back(Arc::new(call));
    }
}

/// The start of a body, with every secret field and every known secret taken out.
pub(super) fn excerpt(body: &str, secrets: &[Secret]) -> String {
    // Known secrets go before the final cut, which could otherwise leave the start of one.
    let generous = scrub(&body[..body.floor_char_boundary(BODY_LIMIT + 2048)], secrets);
    let kept = &generous[..generous.floor_char_boundary(BODY_LIMIT)];
    let mut text = scrub_fields(kept).into_owned();
    if body.len() > BODY_LIMIT {
        text.push_str(&format!("… ({} bytes in all)", body.len()));
    }
    text
}

/// JSON text without the value of any field that is named like a secret.
pub fn scrub_fields(json: &str) -> Cow<'_, str> {
    // The closing quote is optional because the cut may fall inside the value.
    static FIELD: LazyLock<Regex> = LazyLock::new(|| {
        let names =
            "[a-z_]*(?:token|password|secret|observation|invite|join_url|join_command|paste_block)";
        Regex::new(&format!(r#""({names})"[ \t\r\n]*:[ \t\r\n]*"(?:[^"\\]|\\.)*"?"#))
            .expect("a fixed pattern")
    });
    FIELD.replace_all(json, format!(r#""$1":"{HIDDEN}""#))
}

/// A host may echo a credential in an error; it must not reach the screen that way.
pub fn scrub<'a>(text: &'a str, secrets: &[Secret]) -> Cow<'a, str> {
    let mut text = Cow::Borrowed(text);
    for secret in secrets.iter().map(Secret::expose).filter(|secret| !secret.is_empty()) {
        if text.contains(secret) {
            text = text.replace(secret, HIDDEN).into();
        }
    }
    text
}

/// The `state_revision` of a body, found without parsing it again.
pub(super) fn revision_in(body: &str) -> Option<String> {
    let (_, after) = body.rsplit_once(r#""state_revision":"#)?;
    let digits = after.trim_start().strip_prefix('"')?.split('"').next()?;
    (digits.len() <= 64).then(|| digits.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_secret_survives_even_where_the_body_is_cut() {
        let body =
            r#"{"invite_token": "a\"b", "speaking_turn":{"observation":"c"}, "said":"use t_mine"}"#;
        assert_eq!(
            excerpt(body, &[Secret::new("t_mine")]),
            r#"{"invite_token":"(hidden)", "speaking_turn":{"observation":"(hidden)"}, "said":"use (hidden)"}"#
        );
        for padding in BODY_LIMIT - 40..BODY_LIMIT {
            let body = format!(
                r#"{{"a":"{}","participant_token":"ZZZZZZZZ","b":"QQQQQQQQ"}}"#,
                "x".repeat(padding)
            );
            assert!(!excerpt(&body, &[Secret::new("QQQQQQQQ")]).contains(['Z', 'Q']));
        }
    }
}
