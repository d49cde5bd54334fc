//! Arguments and the headless commands.

pub mod check;
pub mod context;
pub mod serve;
pub mod verify;

use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(name = "roomwatch", version, about)]
enum Command {
    /// Check a room's signed receipts and their chain
    Verify(verify::Args),
    /// Check what a host declares, and whether it negotiates
    Check(check::Args),
    /// Run a local host
    Serve(serve::Args),
}

pub async fn run() -> ExitCode {
    let result = match Command::parse() {
        Command::Verify(args) => verify::run(args).await,
        Command::Check(args) => check::run(args).await,
        Command::Serve(args) => serve::run(args).await,
    };
    result.unwrap_or_else(|error| {
        eprintln!("roomwatch: {}", crate::text::visible(&format!("{error:#}")));
        ExitCode::from(2)
    })
}
