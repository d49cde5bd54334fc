//! The one way to start another program, so that none inherits the user's credentials.

use std::{ffi::OsStr, process::Command};

const CREDENTIALS: [&str; 3] = ["GRP_TOKEN", "GRP_ROOM_PASSWORD", "GRP_INVITE"];

/// For tokio, pass the result to `tokio::process::Command::from`.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    for name in CREDENTIALS {
        command.env_remove(name);
    }
    command
}
