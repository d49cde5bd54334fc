//! The exact comparison of two versions of a document.
//!
//! A version is split into *pieces*: lines, or parts of a very long line. Pieces are aligned into
//! [`Block`]s, which cover both versions in order. A changed block is kept small, so that its
//! [`Detail`] can be worked out at the moment it is drawn.

mod align;
mod anchors;
mod blocks;
mod comparison;
mod names;
mod patch;
mod side;
#[cfg(test)]
pub(crate) mod tests;
mod version;
mod words;

pub use blocks::{Block, Kind};
pub use comparison::{Comparison, Detail};
pub use names::is_odd_space;
pub use patch::{file_name, patch};
pub use side::{Pair, Side};
pub use version::Version;

/// Hashing every line is much of the cost of a comparison, so the hasher is a quick one.
type HashMap<K, V> = std::collections::HashMap<K, V, foldhash::fast::RandomState>;
