//! `roomwatch say`: one message.

use std::process::ExitCode;

use super::writing::{Writer, text_of};
use crate::{protocol::Counter, room::Focus, writes::speech};

#[derive(clap::Args)]
pub struct Args {
    /// A room's URL, name or slug
    room: String,
    /// The message, or - to read it from stdin
    #[arg(allow_hyphen_values = true)]
    text: String,
    /// Post only if the conversation has not moved on from this revision, as `status` gave it
    #[arg(long, value_name = "REVISION")]
    after: Option<Counter>,
    /// Report in JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let text = text_of(args.text)?;
    let (writer, room) = Writer::open(&args.room, Focus::default()).await?;
    writer.send(speech::say(&room, text, None), args.after, args.json).await
}
