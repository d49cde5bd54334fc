//! Settings, key bindings and themes, read from optional TOML files.

mod agents;
mod document;
mod key;
mod mistake;
mod settings;
#[cfg(test)]
mod tests;
mod theme;

pub use agents::AgentSettings;
pub use key::Key;
pub use mistake::{FileLine, Mistake, nearest, unknown};
pub use settings::{Config, Notifications, Rebinding};
pub use theme::Theme;
