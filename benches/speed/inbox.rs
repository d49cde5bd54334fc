//! `inbox` over many saved rooms, beside `grp inbox` on the same seats; and keys in a crowded inbox.

use std::{
    process::Command,
    time::{Duration, Instant},
};

use anyhow::Result;
use serde_json::json;

use crate::{
    report::{Times, figure},
    rooms::{BINARY, Served, prose, say, token},
    watcher::{WIDE, Watcher},
};

const ROOMS: usize = 50;
const MESSAGES: u64 = 40;
const MENTIONS: u64 = 5_000;
/// `grp inbox` of 50 rooms on a machine of two cores, for runs that lack the CLI.
const QUOTED_GRP_INBOX_MS: f64 = 314.0;

pub async fn measure(host: &Served) -> Result<()> {
    let home = host.data.path().join("inbox");
    std::fs::create_dir_all(&home)?;
    let ours = |arguments: &[&str]| {
        let mut command = Command::new(BINARY);
        command.env_clear().env("HOME", &home).args(arguments);
        command
    };
    let mut remembered = serde_json::Map::new();
    for number in 0..ROOMS {
        let me = host.room().await?;
        let slug = &me.seat.address.slug;
        let messages = (0..MESSAGES).map(|message| say(&me, prose(message, 300)));
        futures::future::try_join_all(messages).await?;
        // One room in five needs the user, half of them by a review.
        match number % 10 {
            0 => host.owe_review(&me, "Old text", "New text").await?,
            5 => say(&host.join(&me).await?, "@supervisor your call").await?,
            _ => {}
        }
        let origin = host.origin.to_string();
        remembered
            .insert(slug.clone(), json!({ "slug": slug, "baseUrl": origin, "token": token(&me) }));
    }
    let config = home.join("grp.json");
    std::fs::write(&config, json!({ "providers": {}, "rooms": remembered }).to_string())?;
    for slug in remembered.keys() {
        time(ours(&["join", slug, "--from-grp", "--yes"]).env("GRP_CONFIG", &config), 0);
    }

    let first = time(&mut ours(&["inbox"]), 1).as_secs_f64() * 1000.0;
    let median = Times::of(11, || time(&mut ours(&["inbox"]), 1)).median();
    let (peer, words) = match std::env::var_os("GRP_CLI") {
        Some(grp) => {
            let run = || time(Command::new(&grp).arg("inbox").env("GRP_CONFIG", &config), 0);
            let peer = Times::of(7, run).median();
            (peer, format!("grp inbox {peer:.0} ms"))
        }
        None => {
            (QUOTED_GRP_INBOX_MS, format!("grp inbox not run, quoted at {QUOTED_GRP_INBOX_MS} ms"))
        }
    };
    figure(
        &format!("roomwatch inbox, {ROOMS} saved rooms"),
        format!("{median:.1} ms, and {first:.0} ms the first time; {words}"),
        "5x sooner",
        median * 5.0 <= peer,
    );
    keys_among_mentions(host).await
}

async fn keys_among_mentions(host: &Served) -> Result<()> {
    let me = host.room().await?;
    let agent = host.join(&me).await?;
    for batch in 0..MENTIONS / 100 {
        let mention = |it| format!("@supervisor {}", prose(batch * 100 + it, 300));
        futures::future::try_join_all((0..100).map(|it| say(&agent, mention(it)))).await?;
    }
    let mut app = Watcher::on(&me, WIDE);
    app.see("@supervisor");
    app.key("0");
    app.see(&format!("{MENTIONS} for you"));
    let mut keys = ["j", "k"].into_iter().cycle();
    let slowest = Times::of(400, || app.key(keys.next().unwrap_or("j"))).percentile(99);
    figure(
        &format!("key to frame: the inbox, {MENTIONS} mentions"),
        format!("p99 {slowest:.1} ms"),
        "p99 8 ms",
        slowest <= 8.0,
    );
    Ok(())
}

fn time(command: &mut Command, status: i32) -> Duration {
    let started = Instant::now();
    let output = command.output().expect("the command runs");
    assert_eq!(output.status.code(), Some(status), "{output:?}");
    started.elapsed()
}
