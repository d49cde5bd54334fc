//! Untrusted text made visible, wrapped and styled. No I/O.
