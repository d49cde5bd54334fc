//! Rooms with much talk, or many who talk.

use std::time::Instant;

use std::{io::Write, time::Duration};

use anyhow::Result;
use flate2::{Compression, write::GzEncoder};

use super::{
    Machine,
    shapes::{Draft, MESSAGE, many, report, talk},
};
use crate::{
    report::{Times, figure},
    rooms::{LAST_WORD, Served, say},
    watcher::Watcher,
};

const TEN_MEGABYTES: usize = 10_000_000 / MESSAGE;

pub async fn bytes(host: &Served) -> Result<()> {
    let room = host.room().await?;
    talk(&room, TEN_MEGABYTES).await?;
    let mut one_copy = GzEncoder::new(Vec::new(), Compression::fast());
    (0..TEN_MEGABYTES)
        .try_for_each(|seed| one_copy.write_all(report(seed as u64, MESSAGE).as_bytes()))?;
    let one_copy = one_copy.finish()?.len() as f64 / 1e3;
    let tell = |what: &str, kilobytes: f64, most: f64, target: &str| {
        figure(
            &format!("10 MB of talk: {what}"),
            format!("{kilobytes:.0} KB"),
            target,
            kilobytes <= most,
        );
    };

    let machine = Machine::seated(host, &room).await?;
    machine.run("why", &room)?;
    tell("why, with nothing on disk", machine.link.take_kilobytes().await, 1_000.0, "1 MB");
    let machine = Machine::seated(host, &room).await?;
    let app = machine.open(&room);
    app.whole();
    let target = format!("one copy, which is {one_copy:.0} KB compressed");
    tell("first open", machine.link.take_kilobytes().await, one_copy * 1.1, &target);
    drop(app);
    let app = machine.open(&room);
    app.whole();
    tell("again", machine.link.take_kilobytes().await, 100.0, "100 KB");
    host.join(&room).await?;
    tell("someone joins", machine.link.take_kilobytes().await, 100.0, "100 KB");
    drop(app);

    say(&room, LAST_WORD).await?;
    let far = Machine::new(host, Duration::from_millis(300)).await?;
    far.save(&room)?;
    let app = far.open(&room);
    app.whole();
    far.link.take_kilobytes().await;
    drop(app);
    let first_frame = || {
        let app = far.open(&room);
        app.see(LAST_WORD) - app.launched
    };
    let median = Times::of(11, first_frame).median();
    let measure = "first frame of that room from disk, with a round trip of 300 ms";
    figure(measure, format!("{median:.1} ms"), "30 ms", median <= 30.0);
    Ok(())
}

pub fn keys(measure: &str, app: &mut Watcher, keys: &[&str]) {
    let p99 = Times(keys.iter().cycle().take(400).map(|key| app.key(key)).collect()).percentile(99);
    figure(measure, format!("p99 {p99:.1} ms"), "p99 8 ms", p99 <= 8.0);
}

pub async fn filter(host: &Served) -> Result<()> {
    let room = host.room().await?;
    talk(&room, 88_000_000 / MESSAGE).await?;
    let machine = Machine::seated(host, &room).await?;
    let mut app = machine.open(&room);
    app.whole();
    app.key("f");
    let typed = ["m", "i", "r", "z", "\x7f", "\x7f", "\x7f", "\x7f"];
    keys("a key while filtering 88 MB of talk", &mut app, &typed);
    Ok(())
}

pub async fn crowd(host: &Served) -> Result<()> {
    const MESSAGES: usize = 40;
    let room = host.room().await?;
    let agents = many(199, async |_| host.join(&room).await).await?;
    many(199, async |number| say(&agents[number], report(number as u64, MESSAGE)).await).await?;
    Draft::of(&agents[0], "Plan").await?.submit(&agents[0]).await?;
    say(&room, LAST_WORD).await?;
    let machine = Machine::seated(host, &room).await?;
    let mut app = machine.open(&room);
    app.whole();
    keys("a key with 200 participants", &mut app, &["2", "3", "4", "7", "8", "1", "k", "G"]);

    many(800, async |_| host.join(&room).await).await?;
    Draft::of(&agents[1], "Budget").await?.submit(&agents[1]).await?;
    app.see("Budget");
    machine.link.take_kilobytes().await;
    let mut times = Times::default();
    let before = app.busy();
    for (number, agent) in agents.iter().take(MESSAGES).enumerate() {
        tokio::time::sleep(Duration::from_millis(150)).await;
        let words = format!("Message {number} is here.");
        let sent = Instant::now();
        say(agent, &words).await?;
        times.0.push(app.see(&words).saturating_duration_since(sent));
    }
    let each = (app.busy() - before).as_secs_f64() * 1000.0 / MESSAGES as f64;
    let p95 = times.percentile(95);
    let result = format!("p95 {p95:.1} ms; {each:.1} ms of processor time each");
    figure("a message with 1,000 seats, to the screen", result, "p95 20 ms", p95 <= 20.0);
    Ok(())
}
