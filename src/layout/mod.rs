//! Pane geometry and wrapped rows: what is on screen. No I/O.

pub mod agents;
pub mod contents;
pub mod dashboard;
pub mod filter;
pub mod geometry;
pub mod lines;
pub mod list;
pub mod reader;
pub mod screen;
pub mod source;
pub mod timeline;
pub mod view;
