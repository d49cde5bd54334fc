//! `roomwatch status`: what the app's panes show, without a terminal.

pub(super) mod json;
mod page;

use std::{process::ExitCode, sync::Arc};

use super::{context::Context, output, versions};
use crate::{
    protocol::Entry,
    room::{Focus, Room},
};

/// How much of the conversation is shown.
const LAST_MESSAGES: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    /// A room's URL, or the slug of a saved one
    room: String,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Read the whole history too, to find finished work
    #[arg(long)]
    all: bool,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let context = Context::load()?;
    let (follower, room) = match args.all {
        true => context.read_all(&args.room).await?,
        false => context.read(&args.room, Focus::default()).await?,
    };
    let client = follower.client;
    let mut room = Arc::unwrap_or_clone(room);
    if room.lacks_approved_artifacts()
        && context.archive(&client.seat).is_some()
        && let Ok(Some(whole)) = context.store.read_saved_room(&client.seat)
    {
        room.take_approved_artifacts(&whole);
    }
    let current = versions::current(&room);
    versions::learn(&client, &mut room, current).await?;

    let seat = client.seat.describe_credential();
    let now = client.remote.now();
    let mut unknowns = room.unknowns();
    if !args.all && room.may_lack_work() {
        unknowns.push("With --all, the history is searched for finished work.".to_owned());
    }
    match args.json {
        true => output::print_json(&format!("{:#}", json::status(&room, seat, now, &unknowns)))?,
        false => output::print(
            page::status(&room, seat, now, &context.config.zone(), &unknowns).as_str(),
        )?,
    };
    Ok(ExitCode::SUCCESS)
}

/// Oldest first.
fn last_messages(room: &Room) -> Vec<&Entry> {
    let entries = room.history.iter().rev().map(|logged| &*logged.entry);
    let mut last: Vec<_> = entries.filter(|entry| entry.is_message()).take(LAST_MESSAGES).collect();
    last.reverse();
    last
}
