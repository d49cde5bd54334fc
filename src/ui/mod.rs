//! Drawing: reads state and changes none.

mod changes;
mod draw;
pub mod paint;
mod picture;

pub use draw::draw;
pub use picture::Picture;
