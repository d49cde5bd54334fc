//! Why a call did not do what it asked, and what the agent can do instead.

use super::page::Item;
use crate::room::{Denied, Instead};

pub(super) struct Refusal {
    pub cause: Cause,
    pub why: String,
    /// With none, the next step is what the agent owes.
    pub next: Option<String>,
    /// What it has to read first, which comes before all other news.
    pub unread: Vec<Item<'static>>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Cause {
    Invalid,
    /// It has not been given the version that the write is about.
    Unread,
    /// The room has news that bears on the write, and the result gives it.
    Behind,
    /// The speaking turn has not come yet.
    Queued,
    Denied,
    Host(u16, String),
    Unreachable,
    /// The write may have taken effect.
    Lost,
}

impl Refusal {
    pub fn new(cause: Cause, why: impl Into<String>) -> Self {
        Self { cause, why: why.into(), next: None, unread: Vec::new() }
    }

    pub fn invalid(why: impl Into<String>) -> Self {
        Self::new(Cause::Invalid, why)
    }

    pub fn denied(why: impl Into<String>) -> Self {
        Self::new(Cause::Denied, why)
    }

    pub fn next(self, step: impl Into<String>) -> Self {
        Self { next: Some(step.into()), ..self }
    }
}

impl Cause {
    /// How the log has it, in the terms in which a host's log would.
    pub fn logged(&self) -> (Option<u16>, Option<&str>) {
        let (status, code) = match self {
            Self::Invalid => (400, "tool.invalid"),
            Self::Unread => (409, "tool.unread"),
            Self::Behind => (412, "state.precondition_failed"),
            Self::Queued => (409, "tool.queued"),
            Self::Denied => (409, "tool.refused"),
            Self::Host(status, code) => (*status, code.as_str()),
            Self::Unreachable => (503, "tool.unreachable"),
            Self::Lost => return (None, None),
        };
        (Some(status), Some(code))
    }

    pub fn brings_news(&self) -> bool {
        matches!(self, Self::Behind | Self::Lost | Self::Host(412, _))
    }
}

impl From<Denied> for Refusal {
    fn from(Denied { why, instead }: Denied) -> Self {
        let next = instead.map(|instead| match instead {
            Instead::RequestReview => "call `publish`: the work completes once that is approved",
            Instead::Override | Instead::TakeOver => "ask its holder, with `say`, to hand it on",
            Instead::ClaimArtifact => "ask whoever is editing it, with `say`, to let it go",
            Instead::ReviewAlone => "give your opinion with `say`, since no review is asked for",
        });
        Self { next: next.map(str::to_owned), ..Self::denied(why) }
    }
}

/// Something of this machine's failed, such as its disk.
impl From<anyhow::Error> for Refusal {
    fn from(error: anyhow::Error) -> Self {
        Self::denied(format!("{error:#}")).next("tell your user")
    }
}
