//! `run`: how soon a need starts a program, and what an idle team costs.

use std::{
    fs::File,
    io::{BufRead, BufReader},
    process::Command,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};

use crate::{
    report::{Times, figure},
    rooms::{Served, say, token},
    watcher::{SMALL, Watcher},
};

const AGENTS: usize = 10;
const NEEDS: usize = 40;
const IDLE: Duration = Duration::from_secs(30);

pub async fn measure(host: &Served) -> Result<()> {
    let home = tempfile::tempdir()?;
    let me = host.filled(500).await?;
    let other = host.join(&me).await?;
    // Each program says on a named pipe that it has begun.
    let pipe = home.path().join("begun");
    ensure!(Command::new("mkfifo").arg(&pipe).status()?.success(), "mkfifo failed");
    let mut begun = BufReader::new(File::options().read(true).write(true).open(&pipe)?).lines();

    let mut arguments = vec!["run".to_owned(), me.seat.address.to_string()];
    arguments.extend((0..AGENTS).map(|number| format!("agent-{number}")));
    let script = format!("echo > '{}'", pipe.display());
    arguments.extend(["--log", "--", "/bin/sh", "-c", &script].map(str::to_owned));
    let runner = Watcher::at_home(home.path(), &arguments, token(&me), SMALL);
    begun.by_ref().take(AGENTS).try_for_each(|line| line.map(drop))?;

    let mut times = Times::default();
    for need in 0..NEEDS {
        tokio::time::sleep(Duration::from_millis(400)).await;
        let sent = Instant::now();
        say(&other, &format!("@agent-{} your turn", need % AGENTS)).await?;
        begun.next().transpose()?;
        times.0.push(sent.elapsed());
    }
    let p95 = times.percentile(95);
    figure(
        "run: from a need to its program's first line, 500 messages",
        format!("p95 {p95:.1} ms, median {:.1} ms, from before the write is sent", times.median()),
        "p95 50 ms",
        p95 <= 50.0,
    );

    tokio::time::sleep(Duration::from_secs(2)).await;
    let share = runner.share(IDLE).await;
    figure("run: ten idle agents", format!("{share:.2}% of a core"), "0.5%", share < 0.5);
    Ok(())
}
