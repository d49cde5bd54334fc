//! The write path, by key, against the embedded host behind a proxy that breaks things.

mod answering;
mod commands;
mod deciding;
mod faults;
mod fences;
mod keys;
mod properties;
mod prose;
mod publishing;
mod reasons;
mod scenes;
mod seats;
mod turns;
mod unblocking;
