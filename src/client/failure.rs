//! Why a call gave no usable answer.

use http::StatusCode;

use crate::protocol::*;

const UNKNOWN_ISSUER: &str = "This machine does not trust the authority that signed the host's \
    certificate. If it is your company's, add it to the system's trusted certificates, or on Linux \
    set SSL_CERT_FILE to a PEM file that holds it";

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Failure {
    /// Stopped here, before anything was sent.
    #[error("{0}")]
    NotSent(String),
    #[error("cannot reach {0}: {1}")]
    Unreachable(Origin, String),
    #[error("the connection to {0} failed: {1}")]
    Dropped(Origin, String),
    #[error("{0} did not answer in time")]
    TimedOut(Origin),
    #[error("{}", explain(*.0, .1))]
    Host(StatusCode, Box<WireError>),
    #[error("the host answered with a redirect (HTTP {}), which roomwatch never follows", .0.as_u16())]
    Redirect(StatusCode),
    #[error("the host answered HTTP {} with {}, not with GRP's JSON", .0.as_u16(), .1)]
    NotGrp(StatusCode, &'static str),
    #[error("the host's answer could not be read: {0}")]
    Unreadable(String),
    #[error("the host's answer is over the limit of 128 MiB")]
    TooLarge,
    #[error(transparent)]
    Version(#[from] UnknownVersion),
}

impl Failure {
    pub fn code(&self) -> Option<&str> {
        match self {
            Self::Host(_, error) => Some(&error.code),
            _ => None,
        }
    }

    pub(super) fn status(&self) -> Option<StatusCode> {
        match self {
            Self::Host(status, _) | Self::NotGrp(status, _) => Some(*status),
            _ => None,
        }
    }

    /// Whether the same read may work later.
    pub fn is_passing(&self) -> bool {
        self.is_outage() || matches!(self, Self::Unreadable(_))
    }

    /// The network failed, or the host could not or would not answer just now.
    pub(super) fn is_outage(&self) -> bool {
        matches!(self, Self::Unreachable(..) | Self::Dropped(..) | Self::TimedOut(_))
            || self.is_rate_limit()
            || self.status().is_some_and(|status| status.is_server_error())
    }

    pub(super) fn is_rate_limit(&self) -> bool {
        self.status() == Some(StatusCode::TOO_MANY_REQUESTS)
    }

    /// The host itself turns the credential away, which asking again will not change.
    pub(super) fn is_shut_out(&self) -> bool {
        matches!(self, Self::Host(StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN, _))
    }

    /// The host itself, and no proxy before it, says that there is no such thing.
    pub(super) fn is_gone(&self) -> bool {
        matches!(self, Self::Host(StatusCode::NOT_FOUND | StatusCode::GONE, _))
    }

    pub(super) fn of_transport(origin: &Origin, error: &reqwest::Error) -> Self {
        // reqwest's own words hold only the URL; the innermost cause says what happened.
        let causes =
            std::iter::successors(Some(error as &dyn std::error::Error), |cause| cause.source());
        let cause = causes.last().map(ToString::to_string).unwrap_or_default();
        match error {
            _ if cause.contains("UnknownIssuer") => {
                Self::Unreachable(origin.clone(), format!("{cause}. {UNKNOWN_ISSUER}"))
            }
            error if error.is_connect() => Self::Unreachable(origin.clone(), cause),
            error if error.is_timeout() => Self::TimedOut(origin.clone()),
            _ => Self::Dropped(origin.clone(), cause),
        }
    }

    /// Reads a body that is not the expected one: an error envelope, or else nothing of GRP's.
    pub(super) fn of_body(status: StatusCode, body: &str) -> Self {
        #[derive(serde::Deserialize)]
        struct Bare {
            error: String,
            message: Option<String>,
        }
        let bare = |Bare { error, message }| WireError {
            message: message.unwrap_or(error),
            ..Default::default()
        };
        let envelope = serde_json::from_str::<ErrorEnvelope>(body).map(|envelope| envelope.error);
        match envelope.or_else(|_| serde_json::from_str(body).map(bare)) {
            _ if status.is_redirection() => Self::Redirect(status),
            Ok(error) => Self::Host(status, Box::new(error)),
            Err(_) => Self::NotGrp(
                status,
                match body.trim_start().chars().next() {
                    Some('<') => "an HTML page",
                    Some(_) => "something else",
                    None => "an empty body",
                },
            ),
        }
    }
}

/// The host's own words, then what they mean here.
fn explain(status: StatusCode, error: &WireError) -> String {
    let meaning = match (error.code.as_str(), status) {
        (code::TOKEN_SUPERSEDED, _) => Some(
            "Someone joined this seat again, which replaced its token. Joining once more would evict them, so roomwatch leaves that to you.",
        ),
        (code::JOIN_REQUIRED, _) => Some(
            "The token is wrong or missing: take a seat with `roomwatch join URL`, or set GRP_TOKEN or GRP_ROOM_PASSWORD.",
        ),
        (code::VERSION_UNSUPPORTED, _) => Some("roomwatch speaks GRP 0.1 and 0.2."),
        (_, StatusCode::UNAUTHORIZED) => Some("The host does not accept this token or password."),
        _ => None,
    };
    let said =
        format!("{} (HTTP {} {})", error.message, status.as_u16(), error.code).replace(" )", ")");
    match meaning.or(error.hint.as_deref()) {
        Some(more) => format!("{said}. {more}"),
        None => said,
    }
}
