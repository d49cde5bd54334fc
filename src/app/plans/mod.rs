//! What each writing command would do: a function a command, from the scene to a plan.

pub mod actions;
pub mod ballots;
pub mod decisions;
pub mod desk;
pub mod publishing;
pub mod remedies;
pub mod reviews;
pub mod room;
pub mod speech;
pub mod starting;

use super::form::{Form, Label};
use crate::room::Denied;

/// A length of time such as `90s`, `30m` or `1h 30m`.
fn duration(form: &Form, label: Label) -> Result<Option<jiff::SignedDuration>, Denied> {
    let Some(text) = form.optional(label.clone()) else { return Ok(None) };
    let span = text.trim().to_lowercase().parse::<jiff::Span>().ok();
    let time = span.and_then(|it| it.to_duration(jiff::SpanRelativeTo::days_are_24_hours()).ok());
    let why = format!("{} should be a length of time, such as 30m, 2h or 1d", label.words());
    Ok(Some(time.filter(|time| time.as_secs() > 0).ok_or(why)?))
}
