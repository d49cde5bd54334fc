//! The official CLI as a peer, where `GRP_CLI` names it.

use std::{
    io::{BufRead, BufReader},
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use anyhow::Result;
use roomwatch::client::RoomClient;

use crate::{
    report::Times,
    rooms::{Served, say, token},
    watcher::megabytes,
};

/// `grp read` of 500 messages on a machine of two cores, for runs that lack the CLI.
const QUOTED_GRP_READ_MS: f64 = 227.0;
const QUOTED_GRP_WATCH_MS: f64 = 32.0;

fn grp(host: &Served, verb: &str, room: &RoomClient) -> Option<Command> {
    let mut command = Command::new(std::env::var_os("GRP_CLI")?);
    // A configuration of its own each time, or the CLI reads only what is new.
    let config = host.data.path().join(format!("grp-{}", fastrand::u64(..))).join("config.json");
    command.env("GRP_CONFIG", config).env("GRP_TOKEN", token(room));
    command.arg(verb).arg(room.seat.address.to_string()).stdout(Stdio::null());
    Some(command)
}

/// Milliseconds, and the words for them.
pub fn grp_read(host: &Served, room: &RoomClient) -> (f64, String) {
    let run = |_| {
        let started = Instant::now();
        grp(host, "read", room)?.status().ok()?.success().then(|| started.elapsed())
    };
    match (0..7).map(run).collect::<Option<Vec<_>>>().map(|times| Times(times).median()) {
        Some(median) => (median, format!("grp read {median:.0} ms")),
        None => {
            (QUOTED_GRP_READ_MS, format!("grp read not run, quoted at {QUOTED_GRP_READ_MS} ms"))
        }
    }
}

/// The p95 in milliseconds from sending a message to `grp watch` waking, and the words for it.
pub async fn grp_wake(host: &Served) -> Result<(f64, String)> {
    let me = host.room().await?;
    let mut times = Times::default();
    let agent = host.join(&me).await?;
    for _ in 0..5 {
        let Some(mut command) = grp(host, "watch", &me) else { break };
        let mut watch =
            command.arg("--timeout=5").stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        tokio::time::sleep(Duration::from_secs(1)).await;
        let waiting = watch.try_wait()?.is_none();
        let started = Instant::now();
        say(&agent, "Wake up").await?;
        watch.stdout.take().map(|out| BufReader::new(out).lines().next());
        let took = started.elapsed();
        times.0.extend((watch.wait()?.success() && waiting).then_some(took));
    }
    Ok(match times.0.is_empty() {
        true => {
            (QUOTED_GRP_WATCH_MS, format!("grp watch not run, quoted at {QUOTED_GRP_WATCH_MS} ms"))
        }
        false => (times.percentile(95), format!("grp watch {:.0} ms", times.percentile(95))),
    })
}

pub fn grp_watch_memory(host: &Served, room: &RoomClient) -> String {
    let Some(mut watch) = grp(host, "watch", room).and_then(|mut command| command.spawn().ok())
    else {
        return "grp watch not run".to_owned();
    };
    std::thread::sleep(Duration::from_secs(2));
    let (resident, _) = megabytes(watch.id());
    _ = (watch.kill(), watch.wait());
    match resident.is_nan() {
        true => "grp watch ended at once".to_owned(),
        false => format!("grp watch {resident:.0} MB"),
    }
}
