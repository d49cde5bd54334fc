//! The integration tests: one binary, with a module for each topic.

mod demo;
mod desk;
mod following;
mod headless;
mod host;
mod layers;
mod past;
#[cfg(unix)]
mod running;
mod simulation;
mod stored;
mod supervising;
mod support;
#[cfg(unix)]
mod terminal;
#[cfg(unix)]
mod tools;
mod writes;
