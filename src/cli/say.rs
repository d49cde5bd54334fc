//! `roomwatch say`: one message.

use std::process::ExitCode;

use super::writing::{Writer, text_of};
use crate::{protocol::Counter, room::Focus, writes::speech};

#[derive(clap::Args)]
pub struct Args {
    /// A room's URL, name or slug
    room: String,
    /// The message, or - to read it from stdin
    #[arg(allow_hyphen_values = true, value_parser = words)]
    text: String,
    /// Post only if the conversation has not moved on from this revision, as `status` gave it
    #[arg(long, value_name = "REVISION")]
    after: Option<Counter>,
    /// Report in JSON
    #[arg(long)]
    json: bool,
}

/// Text may begin with a bullet or a sign, but a mistyped flag is not posted.
pub fn words(argument: &str) -> Result<String, &'static str> {
    let is_flag = argument.starts_with('-')
        && argument.trim_start_matches('-').starts_with(char::is_alphabetic)
        && !argument.contains(char::is_whitespace);
    if is_flag {
        Err("there is no such flag; to send it as text, give it on stdin")
    } else {
        Ok(argument.to_owned())
    }
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let text = text_of(args.text)?;
    let (writer, room) = Writer::open(&args.room, Focus::default()).await?;
    let built = match args.after {
        Some(_) => speech::say(&room, text, None),
        None => speech::announce(&room, text),
    };
    writer.send(built, args.after, args.json).await
}
