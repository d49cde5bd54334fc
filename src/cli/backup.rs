//! `roomwatch backup`: a copy of the local host's data, which can be made while it runs.

use std::{path::PathBuf, process::ExitCode};

use serde_json::json;

use super::{output, serve::Data};
use crate::{host, text};

#[derive(clap::Args)]
pub struct Args {
    /// The folder to put the copy in; it must not hold one already
    #[arg(value_name = "DIR")]
    target: PathBuf,
    #[command(flatten)]
    data: Data,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let rooms = host::back_up(&args.data.folder()?, &args.target)?;
    let file = args.target.join(host::DATABASE_FILE).display().to_string();
    match args.json {
        true => output::print_json(&format!("{:#}", json!({ "file": file, "rooms": rooms })))?,
        false => output::print(&format!(
            "Copied {} and the signing key to {}.\n\
             To restore it, stop the host and put that folder in the place of its data folder.\n",
            text::count(rooms as usize, "room"),
            text::visible(&file)
        ))?,
    };
    Ok(ExitCode::SUCCESS)
}
