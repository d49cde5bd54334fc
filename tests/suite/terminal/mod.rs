//! The real binary in a real pty.

mod screenshots;
#[allow(dead_code)]
mod user;
