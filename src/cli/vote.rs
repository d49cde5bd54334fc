//! `roomwatch vote`: one ballot, on the decision that is named.

use std::process::ExitCode;

use super::writing::Writer;
use crate::{
    protocol::DecisionNumber,
    room::{Denied, Focus, Room},
    text,
    writes::{
        Built,
        decisions::{self, Marked, Shape},
    },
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
    let weighted = matches!(decisions::shape(room, known)?, Shape::Scores | Shape::Credits);
    let mark = |choice: &String| {
        let (name, weight) = match choice.rsplit_once('=').filter(|_| weighted) {
            Some((name, weight)) => (name, Some(weight.to_owned())),
            None => (choice.as_str(), None),
        };
        Ok(Marked { option: find(&known.decision.options, name)?, weight })
    };
    let marks = args.choices.iter().map(mark).collect::<Result<Vec<_>, Denied>>()?;
    let mut proposal = decisions::choose(room, known, &marks, args.rationale.clone())?;
    let name = |Marked { option, .. }: &Marked| {
        format!("option {} \"{}\"", option + 1, text::opening(&known.decision.options[*option]))
    };
    proposal.what += &format!(", for {}", text::list(&marks.iter().map(name).collect::<Vec<_>>()));
    Ok(proposal)
}

/// As the protocol has it, an option's exact text outranks a number.
fn find(options: &[String], name: &str) -> Result<usize, Denied> {
    let numbered = || name.trim_start_matches('#').parse::<usize>().ok()?.checked_sub(1);
    let at = options.iter().position(|option| option == name).or_else(numbered);
    let count = options.len();
    let why =
        || format!("\"{name}\" is neither an option's exact text nor a number from 1 to {count}");
    Ok(at.filter(|at| *at < count).ok_or_else(why)?)
}
