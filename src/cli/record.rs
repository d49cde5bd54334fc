//! `roomwatch record`: follows a room, and appends what it learns to a file.

use std::{path::PathBuf, pin::pin, process::ExitCode, time::Duration};

use jiff::Timestamp;
use tokio::sync::mpsc;

use super::{context::Context, output, signal, versions};
use crate::{
    client::{Follower, Seat},
    room::{Focus, Update},
    store::Recorder,
};

/// How long the reads under way may take once it is told to stop.
const GRACE: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
pub struct Args {
    /// A room's URL, or the slug of a saved one
    room: String,
    /// A new file, or an earlier recording of this room to go on with
    file: PathBuf,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let context = Context::load()?;
    let client =
        context.client.room(Seat { read_only: true, ..context.seat(&args.room, true)? })?;
    // A room that cannot be read leaves no file behind.
    let patient = client.clone().patient(output::note);
    let (discovery, read) = tokio::join!(patient.discovery(), patient.snapshot());
    discovery.ok().map(|discovery| discovery.negotiate()).transpose()?;
    read?;

    let mut stop = pin!(signal::stop()?);
    let seat = client.seat.clone();
    let (recorder, room) =
        Recorder::open(&args.file, &seat.address, seat.participant.clone(), seat.secrets())?;
    let focus = Focus { on_screen: true, history: true, ..Focus::default() };
    let (tap, updates) = mpsc::unbounded_channel();
    let follower = Follower::resume(client, room, focus.clone(), Some(tap));
    follower.remember(context.store.recall(&seat.address).memory.actions);
    output::note(format!("recording {} to {}; Ctrl-C stops it", seat.address, args.file.display()));

    let mut session = Session { follower, updates, recorder, focus, troubled: false };
    tokio::select! {
        result = session.record(false) => result?,
        () = &mut stop => tokio::time::timeout(GRACE, session.record(true)).await.unwrap_or(Ok(()))?,
    }
    session.write_what_came()?;
    session.recorder.finish()?;
    Ok(ExitCode::SUCCESS)
}

struct Session {
    follower: Follower,
    updates: mpsc::UnboundedReceiver<(Timestamp, Update)>,
    recorder: Recorder,
    focus: Focus,
    troubled: bool,
}

impl Session {
    /// Goes on until the room has concluded or `stopping`, and then until nothing is left to read.
    async fn record(&mut self, stopping: bool) -> anyhow::Result<()> {
        loop {
            let room = self.follower.room.borrow_and_update().clone();
            self.write_what_came()?;
            let mut missing = [versions::current(&room), versions::earlier(&room)].concat();
            missing.retain(|(id, pick)| !self.recorder.holds(id, pick));
            if missing != self.focus.versions {
                self.focus.versions = missing;
                self.follower.focus(self.focus.clone());
            } else if room.link.settled && (stopping || room.concluded) {
                if room.concluded {
                    output::note("the room has concluded");
                }
                return Ok(());
            }
            self.follower.room.changed().await?;
        }
    }

    fn write_what_came(&mut self) -> anyhow::Result<()> {
        while let Ok((at, update)) = self.updates.try_recv() {
            match &update {
                Update::Interrupted(Some(why)) if !self.troubled => {
                    self.troubled = true;
                    output::note(format!("{why}; trying again"));
                }
                Update::Delta { .. } | Update::Unchanged | Update::Opened(_) if self.troubled => {
                    self.troubled = false;
                    output::note("reading the room again");
                }
                _ => {}
            }
            self.recorder.record(at, update)?;
        }
        Ok(())
    }
}
