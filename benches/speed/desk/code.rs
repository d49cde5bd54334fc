//! From `Enter` on a code review to the first file's change, against `git diff | delta`.

use std::{path::Path, process::Command};

use anyhow::{Result, ensure};
use roomwatch::protocol::{ExternalReference, Payload, Sha256, limit::CONTENT_BYTES};

use super::{
    EDIT,
    differs::{self, Differ},
    enter, first_screen, native, select_second,
};
use crate::{
    report::{Times, figure},
    rooms::{Served, token},
    watcher::{SMALL, WIDE, Watcher},
};

const URL: &str = "https://git.example/team/app.git";

fn git(folder: &Path, arguments: &[&str]) -> Result<String> {
    let mut command = Command::new("git");
    command.args(["-c", "user.name=dev", "-c", "user.email=dev@git.example"]);
    let output = command.args(arguments).current_dir(folder).output()?;
    ensure!(output.status.success(), "{output:?}");
    Ok(String::from_utf8(output.stdout)?)
}

/// Three hundred lines of Rust.
fn source(file: usize) -> String {
    let function = |n| {
        format!("/// Step {n}.\nfn step_{file}_{n}(x: u64) -> u64 {{\n    x * {n} + {file}\n}}\n\n")
    };
    (0..60).map(function).collect()
}

/// A branch that edits two lines in each of so many files. Returns its commit.
fn branch(folder: &Path, files: usize) -> Result<String> {
    let commit = |edit: fn(String) -> String| {
        for file in 0..files {
            std::fs::write(folder.join(format!("file_{file:03}.rs")), edit(source(file)))?;
        }
        git(folder, &["add", "-A"])?;
        git(folder, &["commit", "-qm", "Step"])
    };
    git(folder, &["init", "-q", "--initial-branch=main"])?;
    commit(|text| text)?;
    git(folder, &["switch", "-qc", "work"])?;
    commit(|text| text.replace("x * 7 +", &format!("{EDIT} * 7 +")).replace("* 50 +", "* 50 -"))?;
    Ok(git(folder, &["rev-parse", "HEAD"])?.trim().to_owned())
}

pub async fn measure(host: &Served) -> Result<()> {
    for files in [5, 500] {
        let clone = tempfile::tempdir()?;
        let commit = branch(clone.path(), files)?;
        let external = ExternalReference {
            provider: "git".into(),
            uri: URL.into(),
            path: None,
            provider_revision: commit.clone(),
            verification: "asserted".into(),
        };
        let patch = git(clone.path(), &["diff", "--unified=2", "main...work"])?;
        ensure!(patch.len() <= CONTENT_BYTES, "the patch is too long for a version");
        let commit = Payload::External { external, sha256: Sha256::of(commit) };
        for (kind, payload) in [("commit", commit), ("patch", native(&patch))] {
            measure_one(host, clone.path(), &format!("a {kind} of {files} files"), payload).await?;
        }
    }
    Ok(())
}

async fn measure_one(host: &Served, clone: &Path, name: &str, payload: Payload) -> Result<()> {
    let room = host.room().await?;
    host.owe_second_review(&room, &[(payload, String::new())]).await?;
    let homes = tempfile::tempdir()?;
    // Each run has a home of its own, so that nothing is remembered.
    let start = |size| {
        let home = tempfile::tempdir_in(homes.path()).expect("a temporary folder").keep();
        let folder = home.join(".config/roomwatch");
        let config = format!("[clones]\n{URL:?} = {:?}\n", clone.display().to_string());
        std::fs::create_dir_all(&folder).expect("a folder for the settings");
        std::fs::write(folder.join("config.toml"), config).expect("the settings");
        Watcher::at_home(&home, &[room.seat.address.to_string()], token(&room), size)
    };
    let (ours, _) = first_screen(|| start(SMALL), "round 1", EDIT);
    let delta = differs::first_screen_in(clone, Differ::Delta, &["main...work"])?;
    let peer = delta.map_or("not run".to_owned(), |delta| format!("{delta:.1} ms"));
    figure(
        &format!("first screen of {name}"),
        format!("{ours:.1} ms cold; git diff | delta {peer}"),
        "2x sooner than delta",
        delta.is_none_or(|delta| ours * 2.0 <= delta),
    );

    let mut app = start(WIDE);
    select_second(&mut app, "round 1");
    enter(&mut app, "not seen");
    app.see(" files +");
    let mut keys = ["+", "j", "k", "-"].iter().cycle();
    let p99 = Times::of(200, || app.key_that_shows(keys.next().unwrap_or(&"j"))).percentile(99);
    figure(&format!("key to frame in {name}"), format!("p99 {p99:.1} ms"), "8 ms", p99 <= 8.0);
    Ok(())
}
