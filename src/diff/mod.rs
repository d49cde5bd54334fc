//! Exact comparison of two versions. No I/O.
