//! From a key to its frame, in a usual room and in a huge one.

use std::time::{Duration, Instant};

use anyhow::Result;
use roomwatch::{client::RoomClient, protocol::*};

use crate::{
    report::{Times, figure},
    rooms::{LAST_WORD, Served, Sizes, edited_pair, say, send},
    watcher::{WIDE, Watcher},
};

const PRESSES: usize = 840;
const KINDS: [&str; 7] =
    ["scroll", "switch pane", "type", "resize", "search", "scroll the diff", "search the diff"];

pub async fn measure(host: &Served, sizes: &Sizes) -> Result<()> {
    let usual = presses(host, &sizes.usual).await?;
    let huge = presses(host, &sizes.huge).await?;
    for ((kind, usual), huge) in KINDS.iter().zip(usual).zip(huge) {
        let small = usual.percentile(99);
        let large = huge.percentile(99);
        let result = format!("p99 {large:.1} ms at 50,000 messages, {small:.1} ms at 500");
        figure(
            &format!("key to frame: {kind}"),
            result,
            "p99 8 ms, and within 2x of 500",
            large <= 8.0 && large <= small * 2.0,
        );
    }
    Ok(())
}

async fn presses(host: &Served, room: &RoomClient) -> Result<[Times; 7]> {
    let (old, new) = edited_pair(2, limit::CONTENT_BYTES);
    host.owe_review(room, &old, &new).await?;
    for number in 1..limit::WORKING_SET {
        send(
            room,
            Write::StartAction(NewAction {
                title: format!("Task {number}"),
                ..NewAction::default()
            }),
        )
        .await?;
    }
    say(room, LAST_WORD).await?;
    let mut app = Watcher::on(room, WIDE);
    app.whole();
    app.see("EDITED");
    tokio::time::sleep(Duration::from_secs(1)).await;

    let cycle = |app: &mut Watcher, keys: &[&str]| {
        Times(keys.iter().cycle().take(PRESSES).map(|key| app.key(key)).collect())
    };
    let scroll = cycle(&mut app, &["\x1b[5~", "\x1b[5~", "k", "g", "\x1b[6~", "j", "G", "k"]);
    let switch = cycle(&mut app, &["2", "3", "4", "5", "6", "7", "8", "9", "0", "1"]);
    app.key("i");
    let typing = cycle(&mut app, &["w", "o", "r", "d", " "]);
    app.key("\x1b[27u");
    let mut sizes = [(100, 30), (160, 50), (80, 24), WIDE].into_iter().cycle();
    let resize = Times::of(PRESSES, || app.frame(|pty| pty.resize(sizes.next().unwrap_or(WIDE))));
    // A word that is nowhere is the worst case: every message is looked through.
    // Esc is not among the keys: it waits to see whether it is the start of a sequence.
    let searches = ["/", "z", "e", "b", "r", "a", "\r", "/", "k", "e", "y", "\r", "n", "N"];
    let search = Times(
        (searches.iter().cycle().take(PRESSES))
            .map(|key| {
                let time = app.key(key);
                app.until("the search to end", |output| !output.text().contains("searching…"));
                time
            })
            .collect(),
    );
    app.key("/");
    app.send("zebra");
    app.see("Search zebra");
    let asked = Instant::now();
    app.send("\r");
    let whole = (app.see("Nothing matches") - asked).as_secs_f64() * 1000.0;
    println!("(a search that finds nothing ends after {whole:.0} ms)");
    app.key("\x1b[27u");
    app.key("3");
    app.key("\r");
    app.see("a approve");
    let diff = cycle(&mut app, &["]", "j", "\x1b[6~", "G", "s", "\x1b[5~", "g", "]"]);
    let diff_search = cycle(&mut app, &searches);
    Ok([scroll, switch, typing, resize, search, diff, diff_search])
}
