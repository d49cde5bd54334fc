//! From launch, and from a commit, to the screen.

use std::time::{Duration, Instant};

use anyhow::Result;

use crate::{
    link::Link,
    peers,
    report::{Times, figure},
    rooms::{LAST_WORD, Served, Sizes, edited_pair, say, token},
    watcher::{SMALL, WIDE, Watcher},
};

const ROUND_TRIP: Duration = Duration::from_millis(100);
/// What the app and the relay's timers may add to a count of round trips.
const SLACK: f64 = 0.15;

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
        let (first, (peer, words)) = (first.median(), peers::grp_read(host, room));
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
    far_away(host).await
}

async fn changes(
    room: &roomwatch::client::RoomClient,
    app: &Watcher,
    count: usize,
) -> Result<Times> {
    let mut times = Times::default();
    for number in 0..count {
        tokio::time::sleep(Duration::from_millis(100)).await;
        let (text, sent) = (format!("Change {number}."), Instant::now());
        say(room, &text).await?;
        times.0.push(app.see(&text) - sent);
    }
    Ok(times)
}

async fn commit_to_screen(host: &Served) -> Result<()> {
    let room = host.filled(500).await?;
    let app = Watcher::on(&room, WIDE);
    app.see("● live");
    let times = changes(&room, &app, 100).await?;
    let result = format!(
        "p95 {:.1} ms, median {:.1} ms, from before the write is sent",
        times.percentile(95),
        times.median()
    );
    figure("host commit to screen", result, "p95 20 ms", times.percentile(95) <= 20.0);
    Ok(())
}

async fn far_away(host: &Served) -> Result<()> {
    let (room, link) = (host.filled(500).await?, Link::to(host, ROUND_TRIP).await?);
    let (old, new) = edited_pair(1, 8_000);
    host.owe_review(&room, &old, &new).await?;
    let (mut first, mut change, mut review) =
        (Times::default(), Times::default(), Times::default());
    for _ in 0..5 {
        say(&room, LAST_WORD).await?;
        let mut app = Watcher::start(&[link.url(&room)], token(&room), SMALL);
        first.0.push(app.see(LAST_WORD) - app.launched);
        // At once, so that nothing has had time to be read ahead.
        let asked = Instant::now();
        app.send("3\r");
        review.0.push(app.see("EDITED") - asked);
        app.send("1");
        app.see("● live");
        tokio::time::sleep(Duration::from_secs(1)).await;
        let (text, sent) = (format!("Change {}.", fastrand::u32(..)), Instant::now());
        say(&room, &text).await?;
        change.0.push(app.see(&text) - sent);
    }
    for (what, times, target) in
        [("first frame", first, 1.0), ("a change", change, 1.5), ("opening a review", review, 2.0)]
    {
        let trips = times.median() / (ROUND_TRIP.as_secs_f64() * 1000.0);
        let (result, words) =
            (format!("{:.0} ms", times.median()), format!("{target} round trips"));
        figure(
            &format!("with a round trip of 100 ms: {what}"),
            result,
            &words,
            trips <= target + SLACK,
        );
    }
    Ok(())
}
