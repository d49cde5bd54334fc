//! Untrusted text made safe to show: visible marks, styled lines, wrapping and Markdown.
//!
//! Everything drawn is a [`Line`], and every way into a `Line` passes through [`visible`].

mod hidden;
mod line;
mod markdown;
mod needle;
mod style;
mod table;
#[cfg(test)]
mod tests;
mod words;
mod wrap;

pub use hidden::{count_hidden, hidden, visible, visible_block};
pub use line::{Line, Span, paragraphs};
pub use markdown::markdown;
pub use needle::Needle;
pub use style::{Tone, Wash};
pub use words::{age, count, countdown, list, ordinal, sentence};
pub use wrap::{cells, width};
