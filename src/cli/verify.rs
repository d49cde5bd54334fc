//! `roomwatch verify`: a room's receipts, checked against its host's keys.

use std::{io::Write, process::ExitCode};

use serde_json::{Value, json};

use super::context::Context;
use crate::protocol::receipt::{self, Verdict};

#[derive(clap::Args)]
pub struct Args {
    /// A room's URL, or the slug of a saved one
    room: String,
    /// Print the verdict as JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let client = Context::load()?.reader(&args.room)?;
    // The keys come from the room's own origin, wherever the outcome says that they are.
    let (discovery, outcome) =
        tokio::try_join!(client.remote.discovery(), client.get::<Value>(&["outcome"], &[]))?;
    discovery.negotiate()?;
    let verdict = receipt::verify(&outcome, &discovery.keys);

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
