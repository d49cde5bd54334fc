//! Pane geometry and wrapped rows: what is on screen. No I/O.

pub mod dashboard;
pub mod filter;
pub mod geometry;
pub mod list;
pub mod panes;
pub mod reader;
pub mod screen;
pub mod source;
pub mod timeline;
