//! From launch, and from a commit, to the screen.

use std::time::{Duration, Instant};

use anyhow::Result;
use roomwatch::{client::RoomClient, protocol::Write};

use crate::{
    link::Link,
    peers,
    report::{Times, figure},
    rooms::{LAST_WORD, Served, Sizes, edited_pair, say, send, token},
    watcher::{SMALL, WIDE, Watcher},
};

const ROUND_TRIP: Duration = Duration::from_millis(100);

pub async fn measure(host: &Served, sizes: &Sizes) -> Result<()> {
    for (room, size) in [(&sizes.usual, "500"), (&sizes.large, "5,000"), (&sizes.huge, "50,000")] {
        let first = Times::of(11, || {
            let app = Watcher::on(room, WIDE);
            let time = app.see(LAST_WORD) - app.launched;
            drop(app);
            // The host is still answering the background reads of the launch before.
            std::thread::sleep(Duration::from_millis(200));
            time
        });
        let first = first.median();
        let (peer, words) = peers::grp_read(host, room);
        let measure = format!("launch to first frame with room content, {size} messages");
        figure(
            &measure,
            format!("{first:.1} ms; {words}"),
            "40 ms, and 5x sooner",
            first <= 40.0 && first * 5.0 <= peer,
        );
    }
    let whole = Times::of(11, || {
        let app = Watcher::on(&sizes.large, WIDE);
        app.whole() - app.launched
    });
    figure(
        "launch to whole history, 5,000 messages",
        format!("{:.0} ms", whole.median()),
        "300 ms",
        whole.median() <= 300.0,
    );
    commit_to_screen(host).await?;
    without_an_event(host).await?;
    far_away(host).await
}

async fn one_change(room: &RoomClient, app: &Watcher) -> Result<Duration> {
    let text = format!("Change {}.", fastrand::u32(..));
    let sent = Instant::now();
    say(room, &text).await?;
    Ok(app.see(&text) - sent)
}

async fn commit_to_screen(host: &Served) -> Result<()> {
    let room = host.filled(500).await?;
    let app = Watcher::on(&room, WIDE);
    app.see("● live");
    let mut times = Times::default();
    for _ in 0..100 {
        tokio::time::sleep(Duration::from_millis(100)).await;
        times.0.push(one_change(&room, &app).await?);
    }
    let result = format!(
        "p95 {:.1} ms, median {:.1} ms, from before the write is sent",
        times.percentile(95),
        times.median()
    );
    figure("host commit to screen", result, "p95 20 ms", times.percentile(95) <= 20.0);
    Ok(())
}

/// Presence has no event. It starts just after a read, which is the worst moment.
async fn without_an_event(host: &Served) -> Result<()> {
    let room = host.filled(500).await?;
    let other = host.join(&room).await?;
    let app = Watcher::on(&room, WIDE);
    app.see("● live");
    tokio::time::sleep(Duration::from_secs(1)).await;
    one_change(&room, &app).await?;
    let sent = Instant::now();
    send(&other, Write::Composing { ttl_seconds: 30 }).await?;
    let seconds = (app.see("is composing") - sent).as_secs_f64();
    figure("a change that has no event", format!("{seconds:.1} s"), "6 s", seconds <= 6.0);
    Ok(())
}

/// Round trips are what the delay adds, to the nearest half.
async fn far_away(host: &Served) -> Result<()> {
    let room = host.filled(500).await?;
    let (old, new) = edited_pair(1, 8_000);
    host.owe_review(&room, &old, &new).await?;
    let near = through(host, &room, Duration::ZERO).await?;
    let far = through(host, &room, ROUND_TRIP).await?;
    let targets = [("first frame", 1.0), ("a change", 1.5), ("opening a review", 2.0)];
    for ((what, target), (near, far)) in targets.into_iter().zip(near.into_iter().zip(far)) {
        let trips = ((far - near) / (ROUND_TRIP.as_secs_f64() * 1000.0) * 2.0).round() / 2.0;
        let result =
            format!("{trips} round trips: {far:.0} ms, against {near:.0} ms with no delay");
        figure(
            &format!("with a round trip of 100 ms: {what}"),
            result,
            &format!("{target}"),
            trips <= target,
        );
    }
    Ok(())
}

async fn through(host: &Served, room: &RoomClient, round_trip: Duration) -> Result<[f64; 3]> {
    let link = Link::to(host, round_trip).await?;
    let [mut first, mut change, mut review]: [Times; 3] = Default::default();
    for _ in 0..5 {
        say(room, LAST_WORD).await?;
        let mut app = Watcher::start(&[link.url(room)], token(room), SMALL);
        first.0.push(app.see(LAST_WORD) - app.launched);
        // At once, so that nothing has had time to be read ahead.
        let asked = Instant::now();
        app.send("3\r");
        review.0.push(app.see("EDITED") - asked);
        app.send("1");
        app.see("● live");
        tokio::time::sleep(Duration::from_secs(1)).await;
        change.0.push(one_change(room, &app).await?);
    }
    Ok([first, change, review].map(|times| times.median()))
}
