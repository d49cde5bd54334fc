//! The integration tests: one binary, with a module for each topic.

mod demo;
mod headless;
mod host;
mod support;
#[cfg(unix)]
mod terminal;
