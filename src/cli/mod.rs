//! Arguments and the headless commands.

pub mod context;
