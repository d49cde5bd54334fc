//! `search` in 200 MB of talk in 50 saved rooms, beside `rg` over the same text. `RG` names it.

use std::{
    fs,
    io::Read,
    path::Path,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use serde_json::json;

use crate::{
    report::{Times, figure},
    rooms::{BINARY, Served, prose, say, token},
};

const ROOMS: u64 = 50;
const MESSAGES: u64 = 2000;
const MESSAGE_BYTES: usize = 2000;

pub async fn measure(host: &Served) -> Result<()> {
    let home = host.data.path().join("search");
    let texts = home.join("texts");
    fs::create_dir_all(&texts)?;
    let ours = |arguments: &[&str]| {
        let mut command = Command::new(BINARY);
        command.env_clear().env("HOME", &home).args(arguments);
        command
    };
    for number in 0..ROOMS {
        let me = host.room().await?;
        let mut messages: Vec<_> =
            (0..MESSAGES).map(|at| prose(number * MESSAGES + at, MESSAGE_BYTES)).collect();
        for message in messages.iter_mut().step_by(100) {
            *message += " Heliotrope.";
        }
        // The first room is the last to be searched.
        if number == 0 {
            messages[1] += " The Quokka jumped.";
        }
        for batch in messages.chunks(50) {
            futures::future::try_join_all(batch.iter().map(|it| say(&me, it.clone()))).await?;
        }
        fs::write(texts.join(number.to_string()), messages.join("\n"))?;

        let slug = &me.seat.address.slug;
        let seat = json!({ "slug": slug, "baseUrl": host.origin.to_string(), "token": token(&me) });
        let config = home.join("grp.json");
        fs::write(&config, json!({ "providers": {}, "rooms": { slug: seat } }).to_string())?;
        let joined =
            ours(&["join", slug, "--from-grp", "--yes"]).env("GRP_CONFIG", &config).output()?;
        let saved = ours(&["recap", slug]).output()?;
        ensure!(joined.status.success() && saved.status.success(), "{joined:?} {saved:?}");
    }

    for (what, word, hits) in [
        ("one hit", "quokka", 1),
        ("1,000 hits", "heliotrope", 1000),
        ("no hit", "zeugma", 0),
        ("no hit, too short for the index", "zq", 0),
    ] {
        let output = ours(&["search", word]).output()?;
        ensure!(output.stdout.split(|it| *it == b'\n').count() == hits + 1, "{what}: {output:?}");
        let first = Times::of(11, || time(ours(&["search", word])).0).median();
        let all = Times::of(11, || time(ours(&["search", word])).1).median();
        let rg_in = |folder: &Path| {
            rg(word, folder)?;
            Some(Times::of(11, || rg(word, folder).map(time).unwrap_or_default().1).median())
        };
        let peer = rg_in(&texts);
        let words = match peer.zip(rg_in(&home.join(".local/state"))) {
            Some((bare, saved)) => {
                format!("rg -i {bare:.0} ms, and {saved:.0} ms in the saved files")
            }
            None => "rg not run".to_owned(),
        };
        figure(
            &format!("roomwatch search, 200 MB in {ROOMS} rooms, {what}"),
            format!("first output {first:.0} ms, all {all:.0} ms; {words}"),
            "first within 50 ms, and no slower than rg",
            first <= 50.0 && peer.is_none_or(|peer| all <= peer),
        );
    }
    Ok(())
}

fn rg(word: &str, folder: &Path) -> Option<Command> {
    let mut command = Command::new(std::env::var_os("RG")?);
    command.args(["-i", "-F", "--no-ignore", word]).arg(folder);
    Some(command)
}

/// To the first byte of output, and to the end.
fn time(mut command: Command) -> (Duration, Duration) {
    let started = Instant::now();
    command.stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().expect("the command runs");
    let mut out = child.stdout.take().expect("it is piped");
    _ = out.read(&mut [0]);
    let first = started.elapsed();
    _ = std::io::copy(&mut out, &mut std::io::sink());
    _ = child.wait();
    (first, started.elapsed())
}
