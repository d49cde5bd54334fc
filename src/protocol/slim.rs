//! The read parameters of [`super::Extension::SlimReads`], which save bytes and change no meaning.

/// Members of the answer to leave out, separated by commas.
pub const OMIT: &str = "roomwatch_omit";
/// The number of the first decision to list.
pub const FROM: &str = "roomwatch_from";
/// The tag of the authoritative results that the reader has, which are then not sent again.
pub const RESULTS: &str = "roomwatch_results";
