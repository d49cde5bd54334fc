//! `roomwatch diff`: what changed from one version to another, as a patch or in words.

use std::{process::ExitCode, time::Duration};

use super::{output, versions::Found};
use crate::{
    diff::{self, Comparison, Format},
    text,
};

/// After this the comparison is still exact, only coarser.
const BUDGET: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
pub struct Args {
    /// A room's URL, or the slug of a saved one
    room: String,
    /// An artifact's name or id
    artifact: String,
    /// The version to start from; 0 is an empty file [default: the one before --to]
    #[arg(long, value_name = "N")]
    from: Option<u64>,
    /// The version to arrive at [default: the newest]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    to: Option<u64>,
    /// Print the changes in meaning, word by word, as the review desk shows them
    #[arg(long)]
    words: bool,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let found = Found::find(&args.room, &args.artifact).await?;
    let target = found.version(args.to).await?;
    let (name, to) = (&found.artifact.name, target.version.head.ordinal.0);
    let from = args.from.unwrap_or(to.saturating_sub(1));
    let base = if from == 0 { None } else { Some(found.version(Some(from)).await?) };
    let old = base.map_or_else(|| Ok("".into()), |base| found.text_of(&base));
    let (old, new) = match (old, found.text_of(&target)) {
        (Ok(old), Ok(new)) => (old, new),
        (Err(status), _) | (_, Err(status)) => return Ok(status),
    };
    if args.from.is_none() && from == 0 {
        output::note(format!("{name} has no version before v{to}, so this is from an empty file"));
    } else if old == new {
        output::note(format!("v{from} and v{to} of {name} are the same"));
    }
    match args.words {
        true => {
            let comparison =
                Comparison::of(Format::of(target.version.file_name(name)), Some(old), new, BUDGET);
            output::print(&text::visible_block(&diff::word_diff(&comparison)))?
        }
        false => output::print_exact(&diff::patch(name, &old, &new))?,
    };
    Ok(ExitCode::SUCCESS)
}
