//! The commands that need no terminal, and seeking in a replay.

use anyhow::Result;
use jiff::Timestamp;
use roomwatch::{room::Update, store::Recorder};

use crate::{
    peers,
    report::{Times, figure},
    rooms::{Served, Sizes, edited_pair, prose, say},
    watcher::{WIDE, Watcher},
};

pub async fn measure(host: &Served, sizes: &Sizes) -> Result<()> {
    let median = |room, arguments: &[&str]| Times::of(11, || host.time(room, arguments)).median();
    let (peer, words) = peers::grp_read(host, &sizes.usual);
    for command in ["status", "why"] {
        let ours = median(&sizes.usual, &[command]);
        figure(
            &format!("roomwatch {command}, 500 messages"),
            format!("{ours:.1} ms; {words}"),
            "5x sooner",
            ours * 5.0 <= peer,
        );
    }
    let mut rooms = Vec::new();
    for bytes in [25_600, 256_000] {
        let room = host.room().await?;
        let (old, new) = edited_pair(1, bytes);
        host.owe_review(&room, &old, &new).await?;
        rooms.push(room);
    }
    for command in ["diff", "show"] {
        let [small, large] = [0, 1].map(|at| median(&rooms[at], &[command, "Plan"]));
        linear(&format!("roomwatch {command}, 25 KB and 256 KB"), small, large);
    }
    linear(
        "roomwatch export, 500 and 5,000 messages",
        median(&sizes.usual, &["export"]),
        median(&sizes.large, &["export"]),
    );
    linear("replay seek, 500 and 5,000 steps", seek(host, 500).await?, seek(host, 5_000).await?);
    Ok(())
}

fn linear(measure: &str, small: f64, large: f64) {
    figure(
        measure,
        format!("{small:.1} ms and {large:.1} ms"),
        "linear or better",
        large <= small * 10.0,
    );
}

/// Records a step for each message, which following a room live would fold together.
async fn seek(host: &Served, steps: u64) -> Result<f64> {
    let room = host.room().await?;
    let file = host.data.path().join(format!("{steps}.jsonl"));
    let (mut recorder, _) = Recorder::open(&file, &room.seat.address, None, Vec::new())?;
    let first = room.snapshot().await?;
    let mut cursor = first.current_through.unwrap_or_default();
    recorder.record(Timestamp::now(), Update::Opened(first.into()))?;
    recorder
        .record(Timestamp::now(), Update::Backfill { entries: Default::default(), next: None })?;
    for step in 0..steps {
        say(&room, prose(step, 300)).await?;
        let (read, _) = room.delta(cursor).await?;
        cursor = read.current_through.unwrap_or(cursor);
        recorder.record(Timestamp::now(), Update::Delta { read: read.into(), complete: true })?;
    }
    recorder.finish()?;
    let mut app = Watcher::start(&["replay".to_owned(), file.display().to_string()], "", WIDE);
    app.see("step 1 of");
    let keys = std::iter::repeat_n("}", 9).chain(std::iter::repeat_n("{", 9));
    Ok(Times(keys.cycle().take(90).map(|key| app.key(key)).collect()).median())
}
