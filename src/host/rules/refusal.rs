//! Why the host says no.

use http::StatusCode;
use serde_json::Value;

use crate::protocol::WireError;

#[derive(Clone, Debug, PartialEq)]
pub struct Refusal {
    pub status: StatusCode,
    pub error: Box<WireError>,
}

pub type Ruling<T = Value> = Result<T, Refusal>;

impl Refusal {
    pub fn new(status: StatusCode, code: &str, message: impl Into<String>) -> Self {
        let error = WireError { code: code.into(), message: message.into(), ..Default::default() };
        Self { status, error: error.into() }
    }

    pub fn bad(code: &str, message: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, code, message)
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::bad("input.invalid", message)
    }

    pub fn internal(message: impl Into<String>) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "internal.error", message)
    }

    pub fn unavailable(message: impl Into<String>) -> Self {
        Self::bad("feature.not_available", message)
    }

    pub fn unauthorized(code: &str, message: impl Into<String>) -> Self {
        Self::new(StatusCode::UNAUTHORIZED, code, message)
    }

    pub fn forbidden(code: &str, message: impl Into<String>) -> Self {
        Self::new(StatusCode::FORBIDDEN, code, message)
    }

    pub fn denied(message: impl Into<String>) -> Self {
        Self::forbidden("authority.denied", message)
    }

    /// `what` is the first half of the code, such as `action`.
    pub fn not_found(what: &str) -> Self {
        let message = format!("there is no such {what}");
        Self::new(StatusCode::NOT_FOUND, &format!("{what}.not_found"), message)
    }

    pub fn conflict(code: &str, message: impl Into<String>) -> Self {
        Self::new(StatusCode::CONFLICT, code, message)
    }

    /// `what` is the first half of the code, and `changed` names it for a reader.
    pub fn stale(what: &str, changed: &str) -> Self {
        let code = format!("{what}.precondition_failed");
        let message = format!("{changed} has changed since you read it");
        Self::new(StatusCode::PRECONDITION_FAILED, &code, message)
            .hint("read it again, then decide whether to send this")
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.error.hint = Some(hint.into());
        self
    }

    pub fn details(mut self, details: Value) -> Self {
        self.error.details = Some(details);
        self
    }
}

/// Refuses unless the condition holds. The refusal is built only when it is needed.
macro_rules! require {
    ($condition:expr, $refusal:expr) => {
        let holds: bool = $condition;
        if !holds {
            return Err($refusal);
        }
    };
}
pub(crate) use require;
