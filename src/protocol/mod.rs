//! Wire types, ids, counters, negotiation and receipts. No I/O.

mod action;
mod address;
mod answer;
mod artifact;
mod calls;
mod decision;
mod discovery;
mod display_name;
mod entry_kind;
mod error;
mod ids;
mod lenient;
mod read;
pub mod receipt;
mod review;
pub mod slim;
pub mod tally;
mod tool_arguments;
mod turn;
mod write;

pub use action::*;
pub use address::*;
pub use answer::*;
pub use artifact::*;
pub use calls::*;
pub use decision::*;
pub use discovery::*;
pub use display_name::{DisplayName, handle_of};
pub use entry_kind::*;
pub use error::*;
pub use ids::*;
pub use lenient::Lenient;
pub use read::*;
pub use review::*;
pub use tool_arguments::*;
pub use turn::*;
pub use write::*;

/// Header names, in the lower case that `http` requires.
pub mod header {
    pub const ACCEPT_PROTOCOL: &str = "x-grp-accept-protocol";
    pub const PROTOCOL_VERSION: &str = "x-grp-protocol-version";
    pub const EXPECTED_REVISION: &str = "x-grp-expected-room-revision";
    pub const OBSERVATION: &str = "x-grp-speaking-observation";
    pub const PASSWORD: &str = "x-room-password";
    pub const IDEMPOTENCY_KEY: &str = "idempotency-key";
    pub const CORRELATION_ID: &str = "x-correlation-id";
}

/// The published length limits: characters, but for `CONTENT_BYTES`.
pub mod limit {
    pub const MESSAGE: usize = 100_000;
    pub const QUESTION: std::ops::RangeInclusive<usize> = 3..=500;
    pub const OPTION: usize = 500_000;
    pub const TITLE: usize = 200;
    pub const NAME: usize = 100;
    pub const DESCRIPTION: usize = 8_000;
    pub const NOTE: usize = 2_000;
    pub const REASON: usize = 500;
    pub const RESULT: usize = 4_096;
    pub const REVIEW: usize = 32_000;
    pub const CONTENT_BYTES: usize = 262_144;
    /// The most actions, or artifacts, that a room read lists.
    pub const WORKING_SET: usize = 100;
}
