//! Drawing: reads state and changes none.

pub mod changes;
mod draw;
pub mod paint;

pub use draw::draw;
