//! `roomwatch backup`: a copy of the local host's data, which can be made while it runs.

use std::{path::PathBuf, process::ExitCode};

use serde_json::json;

use super::{output, serve::Data};
use crate::{
    host::{self, Damaged},
    text,
};

#[derive(clap::Args)]
pub struct Args {
    /// The folder to put the copy in; it must not hold one already
    #[arg(value_name = "DIR")]
    target: PathBuf,
    #[command(flatten)]
    data: Data,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let backup = host::back_up(args.data.folder()?.path(), &args.target)?;
    let file = args.target.join(host::DATABASE_FILE).display().to_string();
    if args.json {
        let mut report = json!(backup);
        report["file"] = file.into();
        output::print_json(&format!("{report:#}"))?;
    } else {
        let mut page = output::Page::default();
        let rooms = text::count(backup.rooms, "room");
        page.line(0, format!("Copied {rooms} and the signing key to {file}."));
        for Damaged { room, damage, copied } in &backup.damaged {
            let fate = if *copied { "is copied as it is" } else { "is NOT in the copy" };
            page.line(0, format!("Room {room} is damaged, and {fate}: {damage}."));
        }
        page.line(
            0,
            match backup.damaged.is_empty() {
                true => "`roomwatch restore` brings it back, whole or one room of it.",
                false => "Keep your earlier backups: a damaged room can be brought back from one.",
            },
        );
        output::print(page.as_str())?;
    }
    Ok(ExitCode::from(u8::from(!backup.damaged.is_empty())))
}
