//! Tests of the room model, and the rooms that they and others are built on.

mod agent_stalls;
mod calls;
mod history;
mod replay;
mod samples;
mod scene;
mod stalls;
mod turn_stalls;
mod waits;

pub(crate) use calls::*;
pub(crate) use samples::samples;
pub(crate) use scene::*;
