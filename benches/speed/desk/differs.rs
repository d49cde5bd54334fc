//! The desk's peers: `git diff --word-diff`, and `git diff | delta` where delta is on PATH.

use std::{
    io::{BufRead, BufReader},
    path::Path,
    process::{Command, Stdio},
    time::Instant,
};

use anyhow::Result;

use crate::{report::Times, rooms::Served, watcher::SMALL};

#[derive(Clone, Copy, PartialEq)]
pub enum Differ {
    Delta,
    Words,
}

/// The median time to a screen's worth of rows. `None` if the peer is not installed.
pub fn first_screen(host: &Served, differ: Differ, old: &str, new: &str) -> Result<Option<f64>> {
    let folder = host.data.path();
    std::fs::write(folder.join("old.md"), old)?;
    std::fs::write(folder.join("new.md"), new)?;
    first_screen_in(folder, differ, &["--no-index", "old.md", "new.md"])
}

/// The same, for `git diff` with these arguments.
pub fn first_screen_in(folder: &Path, differ: Differ, arguments: &[&str]) -> Result<Option<f64>> {
    if differ == Differ::Delta && Command::new("delta").arg("--version").output().is_err() {
        return Ok(None);
    }
    let run = |_| {
        let started = Instant::now();
        let mut git = Command::new("git");
        git.current_dir(folder)
            .arg("diff")
            .args((differ == Differ::Words).then_some("--word-diff"));
        let mut children = vec![git.args(arguments).stdout(Stdio::piped()).spawn()?];
        if let Some(patch) = children[0].stdout.take_if(|_| differ == Differ::Delta) {
            let mut delta = Command::new("delta");
            children.push(
                delta
                    .args(["--no-gitconfig", "--paging=never"])
                    .stdin(patch)
                    .stdout(Stdio::piped())
                    .spawn()?,
            );
        }
        let output = children.last_mut().and_then(|last| last.stdout.as_mut());
        let shown = output.map(|out| BufReader::new(out).lines().take(SMALL.1.into()).count());
        let elapsed = started.elapsed();
        for child in children.iter_mut() {
            _ = (child.kill(), child.wait());
        }
        anyhow::ensure!(shown > Some(0), "the peer printed nothing");
        Ok(elapsed)
    };
    Ok(Some(Times((0..3).map(run).collect::<Result<_>>()?).median()))
}
