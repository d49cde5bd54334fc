//! Checks on what a caller sends, and small helpers for counters, times and answers.

use std::{fmt::Display, ops::RangeInclusive};

use jiff::{SignedDuration, Timestamp};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::*;

/// A request's body. One that is empty counts as `{}`, and a byte order mark is ignored.
pub fn parse<T: DeserializeOwned>(body: &[u8]) -> Ruling<T> {
    let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
    let body = if body.trim_ascii().is_empty() { b"{}" } else { body };
    let value: Value = serde_json::from_slice(body)
        .map_err(|error| Refusal::invalid(format!("the body is not JSON: {error}")))?;
    require!(value.is_object(), Refusal::invalid("the body must be a JSON object"));
    typed(value)
}

pub fn typed<T: DeserializeOwned>(value: Value) -> Ruling<T> {
    serde_path_to_error::deserialize(value).map_err(|error| Refusal::invalid(error.to_string()))
}

/// Text that is not blank, of at most `most` characters.
pub fn text(field: &str, text: &str, most: usize) -> Ruling<()> {
    require!(!text.trim().is_empty(), Refusal::invalid(format!("{field} must not be empty")));
    let length = text.chars().count();
    require!(
        length <= most,
        Refusal::invalid(format!("{field} has {length} characters; the most is {most}"))
    );
    Ok(())
}

/// `text`, with no control character but tabs and line ends.
pub fn prose(field: &str, value: &str, most: usize) -> Ruling<()> {
    let control = value.contains(|c: char| c.is_control() && !matches!(c, '\t' | '\n' | '\r'));
    require!(!control, Refusal::invalid(format!("{field} must not hold control characters")));
    text(field, value, most)
}

/// `prose`, on one line.
pub fn line(field: &str, value: &str, most: usize) -> Ruling<()> {
    let breaks = value.contains(['\t', '\n', '\r']);
    require!(!breaks, Refusal::invalid(format!("{field} must be one line, without tabs")));
    prose(field, value, most)
}

/// Applies one of the checks above to an optional field, in which blank means unset.
pub fn optional(
    check: fn(&str, &str, usize) -> Ruling<()>,
    field: &str,
    value: Option<String>,
    most: usize,
) -> Ruling<Option<String>> {
    let value = value.filter(|value| !value.trim().is_empty());
    value.iter().try_for_each(|value| check(field, value, most))?;
    Ok(value)
}

pub fn within<T: PartialOrd + Display>(
    field: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Ruling<T> {
    let least = range.start();
    let most = range.end();
    require!(
        range.contains(&value),
        Refusal::invalid(format!("{field} must be from {least} to {most}, not {value}"))
    );
    Ok(value)
}

/// For a wire word outside the set that this field allows.
pub fn unknown_word(field: &str, allowed: &str) -> Refusal {
    Refusal::invalid(format!("{field} must be {allowed}"))
}

pub const DEFAULT_LEASE: i64 = 300;

/// The length of a lease on an action or an artifact, in seconds.
pub fn lease(ttl_seconds: Option<i64>) -> Ruling<i64> {
    within("ttl_seconds", ttl_seconds.unwrap_or(DEFAULT_LEASE), 30..=900)
}

pub fn later(time: Timestamp, seconds: i64) -> Timestamp {
    time.checked_add(SignedDuration::from_secs(seconds)).unwrap_or(Timestamp::MAX)
}

/// A counter's value. The host issued its own, so it may order them as no client can.
pub fn value_of(counter: &Counter) -> Option<u64> {
    counter.as_str().parse().ok()
}

pub fn next(counter: &Counter) -> Counter {
    value_of(counter).unwrap_or(0).saturating_add(1).into()
}

/// The fields of `base`, with those of `more` added or put in their place.
pub fn merged(mut base: Value, more: Value) -> Value {
    if let (Value::Object(base), Value::Object(more)) = (&mut base, more) {
        base.extend(more);
    }
    base
}

/// Leaves out the fields that are null, for those that the schemas make optional but not nullable.
pub fn present(mut value: Value) -> Value {
    if let Value::Object(fields) = &mut value {
        fields.retain(|_, field| !field.is_null());
    }
    value
}
