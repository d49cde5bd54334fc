//! `roomwatch verify`: a room's receipts, checked against its host's keys.

use std::{io::Write, process::ExitCode};

use serde_json::json;

use super::context::Context;
use crate::protocol::receipt::Verdict;

#[derive(clap::Args)]
pub struct Args {
    /// A room's URL, or the slug of a saved one
    room: String,
    /// Print the verdict as JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let verdict = Context::load()?.reader(&args.room)?.verify_receipts().await?;

    let mut report = json!(verdict);
    report["sentence"] = verdict.sentence().into();
    match args.json {
        true => writeln!(std::io::stdout(), "{report:#}")?,
        false => writeln!(std::io::stdout(), "{}", verdict.sentence())?,
    }
    // Outcomes that cannot be checked are a finding too: a script must not take them for sound.
    let fine = verdict.is_verified() || verdict == Verdict::NoReceipts;
    Ok(ExitCode::from(u8::from(!fine)))
}
