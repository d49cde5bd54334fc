//! Drawing: reads state and changes none.

mod draw;
pub mod paint;

pub use draw::draw;
