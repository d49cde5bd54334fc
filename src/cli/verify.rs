//! `roomwatch verify`: a room's receipts, checked against its host's keys.

use std::process::ExitCode;

use serde_json::json;

use super::{context::Context, output};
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
        true => output::print_json(&format!("{report:#}"))?,
        false => output::print(&format!("{}\n", crate::text::visible(&verdict.sentence())))?,
    };
    // Outcomes that cannot be checked are a finding too: a script must not take them for sound.
    let fine = verdict.is_verified() || verdict == Verdict::NoReceipts;
    Ok(ExitCode::from(u8::from(!fine)))
}
