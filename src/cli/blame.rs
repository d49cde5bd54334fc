//! `roomwatch blame`: who last changed the words of each line, and in which version.

use std::process::ExitCode;

use futures::{StreamExt, TryStreamExt, stream};
use serde_json::json;

use super::{context::Context, output, versions::Found};
use crate::{
    diff::{Blame, Format},
    text,
};

#[derive(clap::Args)]
pub struct Args {
    /// A room's URL, or the name or slug of a saved one
    room: String,
    /// An artifact's name or id
    artifact: String,
    /// The version's number [default: the newest]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    version: Option<u64>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let context = Context::load()?;
    let mut found = Found::find(&args.room, &args.artifact).await?;
    if args.version.is_none() {
        found.versions.bridge_gaps().await?;
    }
    let (room, last) = tokio::try_join!(found.room(), found.version(args.version))?;
    let earlier =
        stream::iter(1..last.version.head.ordinal.0).map(|number| found.version(Some(number)));
    let mut versions =
        earlier.buffered(found.client.reads_at_once()).chain(stream::iter([Ok(last)]));
    let mut blame = None;
    let mut heads = Vec::new();
    let mut text = "".into();
    while let Some(known) = versions.try_next().await? {
        text = match found.text_of(&known) {
            Ok(text) => text,
            Err(status) => return Ok(status),
        };
        blame
            .get_or_insert_with(|| {
                Blame::new(Format::of(known.version.file_name(&found.artifact.name)))
            })
            .add(text.clone());
        heads.push(known.version.head);
    }

    let origins = blame.map(|blame| blame.lines()).unwrap_or_default();
    let lines = origins.iter().map(|&origin| &heads[origin]).zip(text.lines()).zip(1..);
    if args.json {
        let line = |((head, text), line): ((&crate::protocol::VersionHead, &str), usize)| {
            json!({
                "line": line, "version": head.ordinal, "sha256": head.sha256, "at": head.created_at,
                "author_id": head.authored_by, "author": room.people.name(&head.authored_by), "text": text,
            })
        };
        output::print_json(&serde_json::to_string_pretty(&lines.map(line).collect::<Vec<_>>())?)?;
        return Ok(ExitCode::SUCCESS);
    }
    let name = |id| text::visible(&room.people.name(id)).into_owned();
    let widest = heads.iter().map(|head| text::width(&name(&head.authored_by))).max().unwrap_or(0);
    let [versions, digits] = [heads.len(), origins.len()].map(|count| count.to_string().len());
    let zone = context.config.zone();
    let mut page = String::new();
    for ((head, text), line) in lines {
        let name = name(&head.authored_by);
        let at = zone.to_datetime(head.created_at).strftime("%F %R");
        let gap = widest - text::width(&name);
        let text = text::visible_block(text);
        page += &format!(
            "v{:<versions$} {name}{:gap$} {at} {line:>digits$}  {text}\n",
            head.ordinal, ""
        );
    }
    output::print(&page)?;
    Ok(ExitCode::SUCCESS)
}
