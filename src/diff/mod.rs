//! The exact comparison of two versions of a document, which knows what is prose.
//!
//! A version is split into *pieces*: lines, or parts of a very long line. Pieces make up *units*:
//! paragraphs, list items, table rows and lines of code. Units are paired by their *ink*, which
//! is their text without white space, and the pairs become [`Block`]s that cover both versions.
//! A changed block is kept small, so that its [`Detail`] can be worked out as it is drawn.

mod align;
mod blame;
mod blocks;
mod caption;
mod comparison;
mod detail;
mod follow;
mod format;
mod layout;
mod links;
mod names;
mod patch;
#[cfg(test)]
mod properties;
mod prose;
mod sequence;
mod side;
mod spacing;
#[cfg(test)]
pub(crate) mod tests;
mod units;
mod version;
mod word_diff;
mod words;

pub use blame::Blame;
pub use blocks::{Block, Kind, Move};
pub use comparison::{Comparison, UNHURRIED};
pub use detail::Detail;
pub use follow::{Fate, Followed};
pub use format::Format;
pub use names::is_odd_space;
pub use patch::{file_name, patch};
pub use side::{Pair, Side};
pub use version::Version;
pub use word_diff::{ADDED, REMOVED, word_diff};

pub use crate::text::Role;

/// Hashing every line is much of the cost of a comparison, so the hasher is a quick one.
type HashMap<K, V> = std::collections::HashMap<K, V, foldhash::fast::RandomState>;

/// A range on each side: of bytes, pieces or units.
pub type Ranges = Pair<std::ops::Range<usize>>;
