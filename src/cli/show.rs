//! `roomwatch show`: the exact bytes of one version.

use std::process::ExitCode;

use anyhow::Context as _;

use super::{
    context::Context,
    gate::{Inquiry, Look},
    output,
    versions::text_of,
};
use crate::{protocol::*, room::NotApproved, store::Clones};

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
    let context = Context::load()?;
    let inquiry = Inquiry::start(&context, &args.room, &args.artifact).await?;
    let number = args.version.map(Ordinal);
    let Look { room, artifact } = inquiry.look(number).await?;
    let approval = room.approval(&artifact);
    let known = room.artifacts.get(&artifact).context("the host did not give the artifact")?;
    let newest = Pick::Id(known.artifact.current_revision_id.clone());
    let version = match &approval {
        Ok(approval) if args.approved => approval.version,
        Err(refusal) if args.approved => {
            output::note(refusal.words(&room, &artifact));
            return Ok(ExitCode::from(if matches!(refusal, NotApproved::Unread) { 2 } else { 1 }));
        }
        _ => {
            let version = known.content(&number.map_or(newest, Pick::Number));
            version.context("the host did not give the version")?
        }
    };
    let name = &known.artifact.name;
    let text = match text_of(name, &Clones(context.config.clones).read(version)) {
        Ok(text) => text,
        Err(status) => return Ok(status),
    };

    let head = &version.version.head;
    let is_not = format!("{name} v{} is not the approved version", head.ordinal);
    match &approval {
        Ok(approval) if approval.version.version.head.id == head.id => {
            for remark in &approval.remarks {
                let author = room.people.name(remark.author);
                output::note(format!("{author}'s {}: {}", remark.kind.words(), remark.text));
            }
        }
        Ok(_) => output::note(format!("{is_not}: `--approved` prints the one that is")),
        Err(NotApproved::Nothing) => output::note(format!("{is_not}: none is")),
        Err(refusal) => output::note(format!("{is_not}: {}", refusal.words(&room, &artifact))),
    }
    output::print_exact(&text)?;
    Ok(ExitCode::SUCCESS)
}
