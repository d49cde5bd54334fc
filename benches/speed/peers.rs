//! The peers, where they are installed: `delta` on PATH, and the official CLI as `GRP_CLI`.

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
    let (me, mut times) = (host.room().await?, Times::default());
    let agent = host.join(&me).await?;
    for _ in 0..5 {
        let Some(mut command) = grp(host, "watch", &me) else { break };
        let mut watch =
            command.arg("--timeout=5").stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        tokio::time::sleep(Duration::from_secs(1)).await;
        let (waiting, started) = (watch.try_wait()?.is_none(), Instant::now());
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
    format!("grp watch {resident:.0} MB")
}

/// The median time to `rows` rows of `git diff --no-index | delta`, if delta is there.
pub fn delta(host: &Served, old: &str, new: &str, rows: usize) -> Result<Option<f64>> {
    if Command::new("delta").arg("--version").output().is_err() {
        return Ok(None);
    }
    let folder = host.data.path();
    std::fs::write(folder.join("old.md"), old)?;
    std::fs::write(folder.join("new.md"), new)?;
    let run = |_| {
        let started = Instant::now();
        let mut git = Command::new("git");
        let mut git = git
            .current_dir(folder)
            .args(["diff", "--no-index", "old.md", "new.md"])
            .stdout(Stdio::piped())
            .spawn()?;
        let mut delta = Command::new("delta");
        delta.args(["--no-gitconfig", "--paging=never"]).stdout(Stdio::piped());
        let mut delta =
            delta.stdin(git.stdout.take().map_or(Stdio::null(), Stdio::from)).spawn()?;
        let shown = delta.stdout.as_mut().map(|out| BufReader::new(out).lines().take(rows).count());
        let elapsed = started.elapsed();
        _ = (delta.kill(), delta.wait(), git.kill(), git.wait());
        anyhow::ensure!(shown > Some(0), "delta printed nothing");
        Ok(elapsed)
    };
    Ok(Some(Times((0..9).map(run).collect::<Result<_>>()?).median()))
}
