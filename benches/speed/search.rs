//! `search` in 200 MB of talk in 50 saved rooms, beside `rg` over the same text. `RG` names it. The
//! talk is drawn from the real transcripts in `GRP_SAMPLES`, or else from a short list of words.

use std::{
    fs::{self, File},
    io::Read,
    path::Path,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use flate2::read::MultiGzDecoder;
use serde_json::Value;

use crate::{
    report::{Times, figure},
    rooms::{BINARY, Served, prose, say, token},
};

const ROOMS: u64 = 50;
const ROOM_BYTES: usize = 4_000_000;
/// In real talk these are in ever more of the messages, from none to nearly all.
const QUERIES: [&str; 10] =
    ["zeugma", "->", "quokka", "§", "\"of the plan\"", "sql", "zq", "error", "python", "the"];

pub async fn measure(host: &Served) -> Result<()> {
    let home = host.data.path().join("search");
    let texts = home.join("texts");
    fs::create_dir_all(&texts)?;
    let ours = |arguments: &[&str]| {
        let mut command = Command::new(BINARY);
        command.env_clear().env("HOME", &home).args(arguments);
        command
    };
    let talk = talk()?;
    for number in 0..ROOMS {
        let me = host.room().await?;
        let mut messages = drawn_from(&talk, number);
        // The first room is the last to be searched.
        if number == 0 {
            messages.push("The Quokka jumped.");
        }
        for batch in messages.chunks(50) {
            futures::future::try_join_all(batch.iter().map(|it| say(&me, *it))).await?;
        }
        let lines: String = messages.iter().map(|it| it.replace('\n', " ") + "\n").collect();
        fs::write(texts.join(number.to_string()), lines)?;

        let address = &me.seat.address;
        let joined =
            ours(&["join", &format!("{address}?token={}", token(&me)), "--yes"]).output()?;
        let saved = ours(&["recap", &address.slug]).output()?;
        ensure!(joined.status.success() && saved.status.success(), "{joined:?} {saved:?}");
    }

    for query in QUERIES {
        let search = || ours(&["search", "--", query]);
        let peer = || rg(query.trim_matches('"'), &texts);
        let hits = count_lines(search())?;
        ensure!(query != "quokka" || hits == 1, "{hits} hits for {query}");
        let first = Times::of(21, || time(search()).0).median();
        let all = Times::of(21, || time(search()).1).median();
        let theirs =
            peer().map(|_| Times::of(21, || peer().map(time).unwrap_or_default().1).median());
        let words = match theirs.zip(peer().map(count_lines).transpose()?) {
            Some((theirs, lines)) => format!("rg {theirs:.0} ms for {lines} lines"),
            None => "rg not run".to_owned(),
        };
        figure(
            &format!("roomwatch search {query}, 200 MB in {ROOMS} rooms, {hits} hits"),
            format!("first output {first:.0} ms, all {all:.0} ms; {words}"),
            "first within 50 ms, and no slower than rg",
            first <= 50.0 && theirs.is_none_or(|theirs| all <= theirs),
        );
    }
    Ok(())
}

fn talk() -> Result<Vec<String>> {
    let Some(folder) = std::env::var_os("GRP_SAMPLES") else {
        return Ok((0..2000).map(|seed| prose(seed, 2000)).collect());
    };
    let mut rows = String::new();
    let file = File::open(Path::new(&folder).join("agent-talk.jsonl.gz"))?;
    MultiGzDecoder::new(file).read_to_string(&mut rows)?;
    let mut talk = Vec::new();
    for row in rows.lines() {
        let row: Value = row.parse()?;
        let messages = row["messages"].as_array().into_iter().flatten().map(|message| &message[1]);
        let texts = messages.chain([&row["text"]]).filter_map(Value::as_str).map(str::trim);
        talk.extend(texts.filter(|text| !text.is_empty()).map(str::to_owned));
    }
    Ok(talk)
}

fn drawn_from(talk: &[String], seed: u64) -> Vec<&str> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut messages = Vec::new();
    let mut bytes = 0;
    while bytes < ROOM_BYTES {
        let message = talk[random.usize(..talk.len())].as_str();
        bytes += message.len();
        messages.push(message);
    }
    messages
}

fn count_lines(mut command: Command) -> Result<usize> {
    Ok(command.output()?.stdout.iter().filter(|byte| **byte == b'\n').count())
}

fn rg(word: &str, folder: &Path) -> Option<Command> {
    let mut command = Command::new(std::env::var_os("RG")?);
    command.args(["-i", "-F", "--no-ignore", "--", word]).arg(folder);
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
