//! Untrusted text made safe to show: visible marks, styled lines, wrapping, Markdown and editing.
//!
//! Everything drawn is a [`Line`], and every way into a `Line` passes through [`visible`].

mod addresses;
mod editor;
mod grams;
mod hidden;
mod line;
mod markdown;
mod needle;
mod style;
#[cfg(test)]
mod tests;
mod words;
mod wrap;

pub use editor::{EDITING_KEYS, Editor};
pub use grams::{Gram, GramReader};
pub use hidden::{count_hidden, hidden, visible, visible_block};
pub use line::{Line, Span, paragraphs};
pub use markdown::{Fenced, Role, Scan, Within, code_spans, is_table_rule, marker_length};
pub use markdown::{exact_source, markdown, markdown_addresses, markdown_contains, prose};
pub use needle::Needle;
pub use style::{Tone, Wash};
pub use words::{age, count, countdown, list, opening, ordinal, sentence};
pub use wrap::{cells, width};
