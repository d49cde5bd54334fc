//! Writes, from the wish to the ending. No I/O, and no screen.
//!
//! A builder is a pure function from the room and what was seen of it to a [`Proposal`]. An
//! [`Outbox`] carries that to done, refused or unknown. The app and the scripts use the same ones.

pub mod actions;
pub mod artifacts;
pub mod decisions;
mod floor;
mod lost;
mod outbox;
mod proposal;
mod results;
pub mod reviews;
pub mod room;
pub mod speech;
#[cfg(test)]
mod tests;
pub mod unblocking;

use std::ops::RangeInclusive;

pub use self::{
    floor::place,
    lost::{DraftId, Mark},
    outbox::{Cleared, Delivery, Dispatch, Ending, Outbox, Outgoing, Report},
    proposal::{Built, Preview, Proposal},
};
use crate::room::{Denied, require};

/// Checks a text against the contract's limits, in characters.
fn within(what: &str, text: &str, limits: RangeInclusive<usize>) -> Result<(), Denied> {
    let length = text.chars().count();
    let (least, most) = limits.into_inner();
    require(least == 0 || !text.trim().is_empty(), format!("{what} cannot be left empty"))?;
    require(length >= least, format!("{what} needs at least {least} characters"))?;
    require(length <= most, format!("{what} has {length} characters, and the limit is {most}"))
}
