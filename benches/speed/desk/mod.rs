//! From `Enter` on a review to the first screen of a 256 KiB comparison, and its keys among comments.

pub mod code;
mod differs;

use std::time::{Duration, Instant};

use anyhow::Result;
use roomwatch::{
    protocol::{Ordinal, Payload, limit::CONTENT_BYTES},
    threads::{Comment, Place},
};

use self::differs::Differ;
use crate::{
    report::{Times, figure},
    rooms::{Served, edited_pair, prose},
    watcher::{SMALL, WIDE, Watcher},
};

/// The word that the first screen has to show as added.
const EDIT: &str = "EDITED";
const RUNS: usize = 5;

fn shuffled() -> (String, String) {
    let mut random = fastrand::Rng::with_seed(5);
    let mut lines: Vec<_> = (0..125_000).map(|_| format!("{}\n", random.alphanumeric())).collect();
    let old = format!("the first line is here\n{}", lines.concat());
    random.shuffle(&mut lines);
    (old, format!("the first line is {EDIT}\n{}", lines.concat()))
}

/// Paragraphs of about 500 bytes, with a heading before every tenth.
fn paragraphs() -> Vec<String> {
    let paragraph = |at: u64| match at % 11 {
        0 => format!("## Section {at}"),
        _ => prose(at, 500),
    };
    (0..550).map(paragraph).collect()
}

fn wrapped(paragraphs: &[String], width: usize) -> String {
    let mut text = String::new();
    for paragraph in paragraphs {
        let mut used = 0;
        for word in paragraph.split(' ') {
            let breaks = used + word.len() >= width;
            text.extend((used > 0).then_some(if breaks { '\n' } else { ' ' }));
            used = if breaks { 0 } else { used } + word.len() + 1;
            text += word;
        }
        text += "\n\n";
    }
    text
}

/// One word is put into every seventieth paragraph.
fn edited(mut paragraphs: Vec<String>, from: usize) -> Vec<String> {
    let edit =
        |paragraph: &mut String| *paragraph = paragraph.replacen(' ', &format!(" {EDIT} "), 1);
    paragraphs.iter_mut().skip(from).step_by(70).for_each(edit);
    paragraphs
}

pub async fn measure(host: &Served) -> Result<()> {
    let line = prose(4, CONTENT_BYTES);
    let in_line = [1_000, 130_000, 262_000]
        .iter()
        .fold(line.clone(), |text, at| format!("{}{EDIT}{}", &text[..*at], &text[at + 6..]));
    let page = wrapped(&paragraphs(), 80);
    let mut reordered = edited(paragraphs(), 1);
    let mut sections: Vec<_> = reordered[11..].chunks(11).map(<[String]>::to_vec).collect();
    fastrand::Rng::with_seed(6).shuffle(&mut sections);
    reordered.splice(11.., sections.concat());
    let pairs = [
        ("1% edited", edited_pair(1, CONTENT_BYTES), EDIT),
        ("rewritten", (edited_pair(2, CONTENT_BYTES).0, edited_pair(3, CONTENT_BYTES).0), "inline"),
        ("one single line", (line, in_line), EDIT),
        ("re-wrapped, with 8 edits", (page.clone(), wrapped(&edited(paragraphs(), 1), 66)), EDIT),
        ("49 sections reordered, with 8 edits", (page, wrapped(&reordered, 80)), EDIT),
        ("125,000 shuffled lines", shuffled(), EDIT),
    ];
    for (name, (old, new), awaited) in pairs {
        let room = host.room().await?;
        let rounds = [(native(&old), "Once more.".into()), (native(&new), String::new())];
        host.owe_second_review(&room, &rounds).await?;
        let (ours, screen) = first_screen(|| Watcher::on(&room, SMALL), "round 2", awaited);
        let ahead = compared_ahead(host, &old, &new, awaited).await?;
        let delta = differs::first_screen(host, Differ::Delta, &old, &new)?;
        let git = differs::first_screen(host, Differ::Words, &old, &new)?;
        let words = |name, peer: Option<f64>| {
            peer.map_or(format!("{name} not run"), |peer| format!("{name} {peer:.1} ms"))
        };
        let stops = screen
            .split_once("change 1 of ")
            .and_then(|(_, rest)| rest.split(' ').next())
            .unwrap_or("?");
        let is_fine = !screen.contains("coarse");
        let result = format!(
            "{ours:.1} ms cold ({ahead:.1} ms if compared ahead); {}, {stops} stops; {}; {}",
            if is_fine { "fine-grained" } else { "coarse at first" },
            words("delta", delta),
            words("git diff --word-diff", git),
        );
        let met = ours <= 50.0 && delta.is_none_or(|delta| ours * 2.0 <= delta) && is_fine;
        figure(
            &format!("first screen of a review, {name}"),
            result,
            "50 ms, and 2x sooner than delta",
            met,
        );
    }
    thirteen_rounds(host).await
}

fn native(text: &str) -> Payload {
    Payload::Native { content: text.into() }
}

/// The same review as the first that is owed, which is compared before `Enter` is pressed.
async fn compared_ahead(host: &Served, old: &str, new: &str, awaited: &str) -> Result<f64> {
    let room = host.room().await?;
    host.owe_review(&room, old, new).await?;
    let open = || {
        let mut app = Watcher::on(&room, SMALL);
        app.see("round 2");
        std::thread::sleep(Duration::from_millis(200));
        app.key("3");
        enter(&mut app, awaited)
    };
    Ok(Times::of(RUNS, open).median())
}

fn select_second(app: &mut Watcher, round: &str) {
    app.see("You owe a review");
    app.key("3");
    app.see(round);
    app.key("j");
    // Long enough for the versions to arrive from the host, which the peers do not wait for either.
    std::thread::sleep(Duration::from_millis(200));
}

fn enter(app: &mut Watcher, awaited: &str) -> Duration {
    let asked = Instant::now();
    app.send("\r");
    app.see(awaited) - asked
}

/// The median time from `Enter` on the second review, with nothing compared ahead, and the screen.
/// The window must be too small for the preview, which would compare it.
fn first_screen(start: impl Fn() -> Watcher, round: &str, awaited: &str) -> (f64, String) {
    let mut screen = String::new();
    let times = Times::of(RUNS, || {
        let mut app = start();
        select_second(&mut app, round);
        let elapsed = enter(&mut app, awaited);
        app.see("inline");
        screen = app.screen();
        elapsed
    });
    (times.median(), screen)
}

async fn thirteen_rounds(host: &Served) -> Result<()> {
    let mut text = paragraphs();
    let mut rounds = Vec::new();
    for round in 1..=13 {
        text = edited(text, round);
        let page = wrapped(&text, 66 + round % 3 * 7);
        let lines: Vec<_> = page.lines().zip(1..).filter(|(line, _)| !line.is_empty()).collect();
        let comment = |&(passage, line): &(&str, usize)| {
            let place = Place { version: Ordinal(round as u64), first: line, last: line };
            Comment { text: prose(line as u64, 120), ..Comment::on(place, passage) }.to_string()
        };
        let count = if round <= 8 { 17 } else { 16 };
        let body: Vec<_> =
            lines.iter().skip(round * 11).step_by(170).take(count).map(comment).collect();
        rounds.push((native(&page), body.join("\n\n")));
    }
    let room = host.room().await?;
    host.owe_second_review(&room, &rounds).await?;
    let (first, _) = first_screen(|| Watcher::on(&room, SMALL), "round 13", "inline");
    figure(
        "first screen of round 13, with 200 comments",
        format!("{first:.1} ms"),
        "50 ms",
        first <= 50.0,
    );

    let mut app = Watcher::on(&room, WIDE);
    select_second(&mut app, "round 13");
    let asked = Instant::now();
    app.send("\r");
    let all = (app.see("200 open comments") - asked).as_secs_f64() * 1000.0;
    figure(
        "all 200 comments followed from 12 earlier versions",
        format!("{all:.0} ms"),
        "500 ms",
        all <= 500.0,
    );
    app.send("H");
    app.see("v1 ");
    for (name, keys) in
        [("scroll", ["\x1b[6~", "j"]), ("step through changes and comments", [")", "]"])]
    {
        let mut keys = keys.iter().cycle();
        app.key("g");
        let p99 = Times::of(16, || app.key(keys.next().unwrap_or(&"j"))).percentile(99);
        figure(
            &format!("key to frame among 200 comments, with authors: {name}"),
            format!("p99 {p99:.1} ms"),
            "8 ms",
            p99 <= 8.0,
        );
    }
    Ok(())
}
