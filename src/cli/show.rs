//! `roomwatch show`: the exact bytes of one version.

use std::process::ExitCode;

use super::{output, versions::Found};

#[derive(clap::Args)]
pub struct Args {
    /// A room's URL, name or slug
    room: String,
    /// An artifact's name or id
    artifact: String,
    /// The version's number [default: the newest]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    version: Option<u64>,
    /// The approved version; with none, print nothing and exit 1
    #[arg(long, conflicts_with = "version")]
    approved: bool,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut found = Found::find(&args.room, &args.artifact).await?;
    let found = found.refresh().await?;
    let name = &found.artifact.name;
    let version = match args.approved {
        true => found.approved_version().await?,
        false => Some(found.version(args.version).await?),
    };
    let Some(version) = version else {
        output::note(format!("no version of {name} has been approved"));
        return Ok(ExitCode::from(1));
    };
    let text = match found.text_of(&version) {
        Ok(text) => text,
        Err(status) => return Ok(status),
    };
    let head = &version.version.head;
    let instead = match &found.approved {
        Some(approved) if approved.revision_id == head.id => None,
        Some(_) => Some("`--approved` prints the one that is"),
        None => Some("none is"),
    };
    if let Some(instead) = instead {
        output::note(format!("{name} v{} is not the approved version: {instead}", head.ordinal));
    }
    output::print_exact(&text)?;
    Ok(ExitCode::SUCCESS)
}
