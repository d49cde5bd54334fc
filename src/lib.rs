//! roomwatch: watch and take part in GRP rooms from a terminal.

pub mod app;
pub mod change;
pub mod child;
pub mod cli;
pub mod client;
pub mod config;
pub mod demo;
pub mod diff;
pub mod host;
pub mod inbox;
pub mod layout;
pub mod mcp;
pub mod notifier;
pub mod protocol;
pub mod room;
pub mod runner;
pub mod search;
pub mod store;
pub mod team;
pub mod terminal;
pub mod text;
pub mod threads;
pub mod ui;
pub mod writes;
