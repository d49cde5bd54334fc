//! Many saved rooms in one window.

use std::time::{Duration, Instant};

use anyhow::Result;
use tokio::time::sleep;

use super::{
    Machine,
    shapes::{Draft, many, talk},
};
use crate::{
    peers,
    report::{Times, figure},
    rooms::Served,
};

const NEEDS: usize = 40;

pub async fn needs(host: &Served) -> Result<()> {
    let (peer, words) = peers::grp_wake(host).await?;
    for (count, target) in [(50, 15.0_f64.min(peer / 2.0)), (200, 100.0)] {
        let machine = Machine::new(host, Duration::ZERO).await?;
        let rooms = many(count, async |_| {
            let me = host.room().await?;
            let agent = host.join(&me).await?;
            talk(&agent, 3).await?;
            machine.save(&me).map(|()| (me, agent))
        });
        let rooms = rooms.await?;
        let app = machine.app(&[]);
        let mut times = Times::default();
        machine.link.take_kilobytes().await;
        for (number, (me, agent)) in rooms.iter().step_by(count / NEEDS).take(NEEDS).enumerate() {
            let name = format!("Needle {number}.");
            let draft = Draft::of(agent, &name).await?;
            sleep(Duration::from_millis(100)).await;
            let sent = Instant::now();
            let draft = draft.submit(agent).await?;
            times.0.push(app.see(&format!("review: {name}")).saturating_duration_since(sent));
            draft.review(me, None).await?;
        }
        let p95 = times.percentile(95);
        figure(
            &format!("a need in any of {count} rooms, from sending it to the screen"),
            format!("p95 {p95:.1} ms; {words}"),
            if count == 50 { "p95 15 ms, and 2x sooner" } else { "100 ms" },
            p95 <= target,
        );
    }
    Ok(())
}

/// Each room has been opened before, so that all of its talk is on disk.
pub async fn quiet(host: &Served) -> Result<()> {
    /// A whole number of rounds of every timer.
    const WHILE: Duration = Duration::from_secs(45);
    let machine = Machine::new(host, Duration::ZERO).await?;
    let mut first = None;
    for _ in 0..50 {
        let room = host.room().await?;
        talk(&room, 100).await?;
        machine.save(&room)?;
        machine.open(&room).whole();
        first.get_or_insert(room);
    }
    let app = machine.open(&first.expect("there are rooms"));
    machine.link.take_kilobytes().await;
    machine.link.take_reads();
    let share = app.share(WHILE).await;
    let reads = machine.link.take_reads() * 60 / WHILE.as_secs() as usize;
    let (_, peak) = app.megabytes();
    figure(
        "fifty quiet rooms of 100 long messages, one of them on screen",
        format!("{reads} requests a minute, {share:.2}% of a core, {peak:.1} MB"),
        "110 requests, 0.5%, 50 MB",
        reads <= 110 && share <= 0.5 && peak <= 50.0,
    );
    Ok(())
}
