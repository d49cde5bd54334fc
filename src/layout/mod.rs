//! Pane geometry and wrapped rows: what is on screen. No I/O.

pub mod reader;
pub mod timeline;
