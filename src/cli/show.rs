//! `roomwatch show`: the exact bytes of one version.

use std::process::ExitCode;

use super::{output, versions::Found};

#[derive(clap::Args)]
pub struct Args {
    /// A room's URL, or the slug of a saved one
    room: String,
    /// An artifact's name or id
    artifact: String,
    /// The version's number [default: the newest]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    version: Option<u64>,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let found = Found::find(&args.room, &args.artifact).await?;
    match found.text_of(&found.version(args.version).await?) {
        Ok(text) => output::print_exact(&text)?,
        Err(status) => return Ok(status),
    };
    Ok(ExitCode::SUCCESS)
}
