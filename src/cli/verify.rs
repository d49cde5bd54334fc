//! `roomwatch verify`: a room's receipts against its host's keys, or a record with no host.

use std::{path::Path, process::ExitCode};

use anyhow::Context as _;
use serde_json::json;

use super::{audit::check, context::Context, output};
use crate::protocol::receipt::Verdict;

#[derive(clap::Args)]
pub struct Args {
    /// A room's URL, name or slug; or a folder that `roomwatch export --to` wrote
    #[arg(value_name = "ROOM|DIR")]
    room: String,
    /// Print the verdict as JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let folder = Path::new(&args.room);
    if check::is_record(folder) {
        return record(folder, args.json);
    }
    let mut client = Context::load()?.reader(&args.room);
    if !args.room.contains("://") && (folder.exists() || args.room.contains('/')) {
        client = client.ok().context("that is neither a room nor a folder from `export --to`");
    }
    let verdict = client?.verify_receipts().await?;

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

fn record(folder: &Path, as_json: bool) -> anyhow::Result<ExitCode> {
    let report = check::check(folder)?;
    match as_json {
        true => output::print_json(&format!("{:#}", report.json()))?,
        false => output::print(report.page().as_str())?,
    };
    Ok(ExitCode::from(u8::from(!report.is_sound())))
}
