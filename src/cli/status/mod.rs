//! `roomwatch status`: what the app's panes show, without a terminal.

pub(super) mod json;
mod page;

use std::{process::ExitCode, sync::Arc};

use super::{context::Context, output, versions};
use crate::{
    client::{Follower, RoomClient},
    protocol::{Entry, Pick},
    room::{Focus, LAST_MESSAGES, Room},
};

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
    let (client, room) = match args.all {
        true => with_history(&context, &args.room).await?,
        false => at_present(&context, &args.room).await?,
    };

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

/// The artifacts of old results are read once, where the host lets them be saved with the room.
async fn at_present(context: &Context, room: &str) -> anyhow::Result<(RoomClient, Room)> {
    let (follower, room) = context.read(room, Focus::default()).await?;
    let client = follower.client.clone();
    let mut room = Arc::unwrap_or_clone(room);
    let may_be_saved = context.archive(&client.seat).is_some()
        && room.hears_of_every_artifact()
        && !room.link.found_another_past;
    if may_be_saved
        && !room.lacking_approved_artifacts().is_empty()
        && let Ok(Some(whole)) = context.store.read_saved_room(&client.seat)
    {
        room.take_approved_artifacts(&whole);
    }
    let lacking = room.lacking_approved_artifacts();
    let current = versions::current(&room);
    versions::learn(&client, &mut room, current).await?;
    if may_be_saved && !lacking.is_empty() {
        let read = lacking.iter().filter_map(|id| Some(room.artifacts.get(id)?.artifact.clone()));
        follower.keep_artifacts(room.history.cursor, read.collect()).await;
    }
    Ok((client, room))
}

/// From the saved room, unless that has let some of its past go.
async fn with_history(context: &Context, name: &str) -> anyhow::Result<(RoomClient, Room)> {
    let mut read = context.read(name, Focus { history: true, ..Focus::default() }).await?;
    if read.1.is_trimmed() {
        read = context.read_all(name).await?;
    }
    let (Follower { client, .. }, room) = read;
    let mut room = Arc::unwrap_or_clone(room);
    if !room.hears_of_every_artifact() {
        let unlisted = room.artifacts.values().filter(|it| !it.listed).map(|it| &it.artifact);
        let newest = unlisted.map(|it| (it.id.clone(), Pick::Id(it.current_revision_id.clone())));
        let newest = newest.collect();
        versions::read(&client, &mut room, newest).await?;
    }
    let current = versions::current(&room);
    versions::learn(&client, &mut room, current).await?;
    Ok((client, room))
}

/// Oldest first.
fn last_messages(room: &Room) -> Vec<&Entry> {
    let entries = room.history.iter().rev().map(|logged| &*logged.entry);
    let mut last: Vec<_> = entries.filter(|entry| entry.is_message()).take(LAST_MESSAGES).collect();
    last.reverse();
    last
}
