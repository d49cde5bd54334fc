//! `roomwatch vote`: one ballot, on the decision that is named.

use std::process::ExitCode;

use super::writing::Writer;
use crate::{
    protocol::DecisionNumber,
    room::{Focus, Room},
    writes::{Built, decisions},
};

#[derive(clap::Args)]
pub struct Args {
    /// A room's URL, name or slug
    room: String,
    /// The decision's number
    number: u64,
    /// An option's exact text or its number; several, best first, where the mechanism takes them;
    /// CHOICE=N for a score or credits
    #[arg(value_name = "CHOICE", required = true)]
    choices: Vec<String>,
    /// Why
    #[arg(long, value_name = "TEXT")]
    rationale: Option<String>,
    /// Report in JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (writer, room) =
        Writer::open(&args.room, Focus { on_screen: true, ..Focus::default() }).await?;
    writer.send(ballot(&room, &args), None, args.json).await
}

fn ballot(room: &Room, args: &Args) -> Built {
    let known = room.decisions.get(&DecisionNumber(args.number));
    let known = known.ok_or(format!("the room has no decision #{}", args.number))?;
    decisions::choose_by_name(room, known, &args.choices, args.rationale.clone())
}
