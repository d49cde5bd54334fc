//! Arguments and the headless commands.

pub mod check;
pub mod context;
pub mod diff;
pub mod export;
mod output;
pub mod record;
pub mod serve;
pub mod show;
mod signal;
pub mod status;
pub mod verify;
mod versions;
pub mod why;

use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(name = "roomwatch", version, about)]
enum Command {
    /// Print a room's conversation, work, reviews, turn and decisions
    Status(status::Args),
    /// Say why a room is stuck; exits 1 if it is
    Why(why::Args),
    /// Print a patch between two versions of an artifact
    Diff(diff::Args),
    /// Print the exact bytes of an artifact's version
    Show(show::Args),
    /// Follow a room, and append what happens to a file
    Record(record::Args),
    /// Print an account of a room in Markdown
    Export(export::Args),
    /// Check a room's signed receipts and their chain
    Verify(verify::Args),
    /// Check what a host declares, and whether it negotiates
    Check(check::Args),
    /// Run a local host
    Serve(serve::Args),
}

pub async fn run() -> ExitCode {
    let result = match Command::parse() {
        Command::Status(args) => status::run(args).await,
        Command::Why(args) => why::run(args).await,
        Command::Diff(args) => diff::run(args).await,
        Command::Show(args) => show::run(args).await,
        Command::Record(args) => record::run(args).await,
        Command::Export(args) => export::run(args).await,
        Command::Verify(args) => verify::run(args).await,
        Command::Check(args) => check::run(args).await,
        Command::Serve(args) => serve::run(args).await,
    };
    result.unwrap_or_else(|error| {
        eprintln!("roomwatch: {}", crate::text::visible(&format!("{error:#}")));
        ExitCode::from(2)
    })
}
