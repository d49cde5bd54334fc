//! `roomwatch restore`: a backup in the place of the local host's data, or of one room.

use std::{path::PathBuf, process::ExitCode};

use serde_json::json;

use super::{output, rooms, serve::Data};
use crate::{
    host::{self, Damaged},
    protocol::is_slug,
    store::Store,
    text,
};

#[derive(clap::Args)]
pub struct Args {
    /// The folder that `roomwatch backup` wrote
    #[arg(value_name = "DIR")]
    backup: PathBuf,
    /// Bring back only this room, and leave the others as they are
    #[arg(long, value_name = "ROOM")]
    room: Option<String>,
    #[command(flatten)]
    data: Data,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

/// A room in which the user has no seat goes by its slug.
fn slug_of(room: &str) -> anyhow::Result<String> {
    match rooms::resolve(&Store::locate()?, room) {
        Ok((address, _)) => Ok(address.slug),
        Err(_) if is_slug(room) => Ok(room.to_owned()),
        Err(error) => Err(error),
    }
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let room = args.room.as_deref().map(slug_of).transpose()?;
    let restored = host::restore(&args.data.folder()?, &args.backup, room.as_deref())?;
    if args.json {
        output::print_json(&format!("{:#}", json!(restored)))?;
    } else {
        let mut page = output::Page::default();
        let rooms = text::count(restored.rooms, "room");
        page.line(0, format!("Restored {rooms} from {}.", args.backup.display()));
        for Damaged { room, damage, .. } in &restored.damaged {
            page.line(0, format!("Room {room} is damaged in that backup: {damage}."));
        }
        if let Some(earlier) = &restored.earlier {
            page.line(0, format!("The data as it was is kept in {}.", earlier.display()));
        }
        output::print(page.as_str())?;
    }
    Ok(ExitCode::from(u8::from(!restored.damaged.is_empty())))
}
