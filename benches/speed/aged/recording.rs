//! Recording a busy day, and opening it.

use anyhow::Result;
use roomwatch::{
    client::{Follower, RoomClient},
    protocol::*,
    room::{Focus, Update},
    store::Recorder,
};

use super::{
    Machine,
    shapes::{reviewed, start},
};
use crate::{
    report::figure,
    rooms::{Served, prose, say, send},
};

const CHANGES: usize = 7_200;

/// Each change is read by itself, where following the room live would fold them together.
pub async fn day(host: &Served) -> Result<()> {
    let me = host.room().await?;
    let agent = host.join(&me).await?;
    reviewed(&me, &agent, 100).await?;
    let machine = Machine::seated(host, &me).await?;
    let file = host.data.path().join("day.jsonl");
    let (mut recorder, room) = Recorder::open(&file, &me.seat.address, None, Vec::new())?;
    let (tap, mut updates) = tokio::sync::mpsc::unbounded_channel();
    let follower =
        Follower::resume(me.clone(), room, Focus { history: true, ..Focus::default() }, Some(tap));
    let mut cursor = follower.settled().await.map_err(anyhow::Error::msg)?.history.cursor;
    drop(follower);
    while let Some((at, update)) = updates.recv().await {
        recorder.record(at, update)?;
    }
    let mut open = None;
    for number in 0..CHANGES {
        let finished = change(&agent, number, &mut open).await?;
        let (read, _) = me.delta(cursor).await?;
        cursor = read.current_through.unwrap_or(cursor);
        recorder.record(me.remote.now(), Update::Delta { read: read.into(), complete: true })?;
        if let Some(id) = finished {
            recorder.record(me.remote.now(), Update::Action(me.action(&id).await?.into()))?;
        }
    }
    recorder.finish()?;
    let megabytes = file.metadata()?.len() as f64 / 1e6;
    let measure = "recording 7,200 changes with 100 reviewed actions";
    figure(measure, format!("{megabytes:.1} MB"), "15 MB", megabytes <= 15.0);
    let app = machine.app(&["replay".to_owned(), file.display().to_string()]);
    let seconds = (app.see("step 1 of") - app.launched).as_secs_f64();
    let (_, peak) = app.megabytes();
    let result = format!("{seconds:.2} s and {peak:.0} MB");
    figure("opening that recording", result, "0.3 s and 80 MB", seconds <= 0.3 && peak <= 80.0);
    Ok(())
}

/// In turn an action starts, someone speaks, and the action is completed. Gives what was completed.
async fn change(
    agent: &RoomClient,
    number: usize,
    open: &mut Option<Action>,
) -> Result<Option<ActionId>> {
    match open.take_if(|_| number % 3 == 2) {
        Some(Action { id, revision, .. }) => {
            let step = Step::Complete { result: None };
            send(agent, Write::Step { action: id.clone(), expected_revision: revision, step })
                .await?;
            return Ok(Some(id));
        }
        None if open.is_some() => say(agent, prose(number as u64, 300)).await?,
        None => *open = Some(start(agent, &format!("Task {number}"), Completion::Holder).await?),
    }
    Ok(None)
}
