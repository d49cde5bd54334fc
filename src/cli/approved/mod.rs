//! `roomwatch approved`: the gate, which passes only what a round approved and nobody objects to.

mod ruling;
mod waiting;

use std::{path::PathBuf, process::ExitCode};

use jiff::SignedDuration;

use self::ruling::{Asked, Question, Ruling};
use super::{
    context::Context,
    gate::{Inquiry, bytes},
    output,
    typed::length_of_time,
    versions::NoSuchArtifact,
};
use crate::store::Clones;

#[derive(clap::Args)]
pub struct Args {
    /// A room's URL, name or slug
    room: String,
    /// An artifact's name or id
    artifact: String,
    /// The bytes to ask about, or - for stdin [default: those of the newest version]
    #[arg(long, value_name = "PATH")]
    file: Option<PathBuf>,
    /// Ask about a commit of the clone that this is run in, such as a branch or HEAD
    #[arg(long, value_name = "REV", conflicts_with = "file")]
    commit: Option<String>,
    /// A member who must be among the approvers, by name or id; repeat it for several
    #[arg(long, value_name = "NAME")]
    by: Vec<String>,
    /// Wait this long for the approval, such as 90s or 2h
    #[arg(long, value_name = "TIME", value_parser = length_of_time)]
    wait: Option<SignedDuration>,
    /// Report in JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let asked = match (args.file, args.commit) {
        (Some(path), _) if bytes::is_stdin(&path) => Asked::Stdin(bytes::Bytes::read(&path)?),
        (Some(path), _) => Asked::File(path),
        (None, Some(revision)) => Asked::Commit(revision),
        (None, None) => Asked::Newest,
    };
    asked.as_it_is_now()?;
    let context = Context::load()?;
    let inquiry = Inquiry::start(&context, &args.room, &args.artifact).await?;
    let question = Question { asked, by: args.by, clones: Clones(context.config.clones) };

    let ruling = match (question.put(&inquiry).await, args.wait) {
        (Err(error), Some(_)) if error.is::<NoSuchArtifact>() => Ruling::not_yet(&error),
        (ruling, _) => ruling?,
    };
    let ruling = match args.wait {
        Some(wait) => {
            if !ruling.approved && ruling.dead_end.is_none() {
                output::note(format!("waiting up to {wait:#}, because {}", ruling.sentence));
            }
            waiting::wait(&inquiry, &question, ruling, wait.unsigned_abs()).await?
        }
        None => ruling,
    };
    if args.json {
        output::print_json(&serde_json::to_string(&ruling)?)?;
    } else if ruling.approved {
        output::print(ruling.page().as_str())?;
    }
    if !ruling.approved {
        output::note(&ruling.sentence);
    }
    Ok(ExitCode::from(u8::from(!ruling.approved)))
}
