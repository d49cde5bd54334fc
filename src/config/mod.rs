//! Settings, key bindings and themes.
