//! Drawing: reads state and changes none.

pub mod paint;
