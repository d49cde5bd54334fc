//! From `Enter` on a review to the first screen of a 256 KiB comparison.

use std::time::{Duration, Instant};

use anyhow::Result;
use roomwatch::protocol::limit::CONTENT_BYTES;

use crate::{
    peers,
    report::{Times, figure},
    rooms::{Served, edited_pair, prose},
    watcher::{SMALL, Watcher},
};

fn shuffled() -> (String, String) {
    let mut random = fastrand::Rng::with_seed(5);
    let mut lines: Vec<_> = (0..130_000).map(|_| format!("{}\n", random.alphanumeric())).collect();
    let old = lines.concat();
    random.shuffle(&mut lines);
    (old, lines.concat())
}

pub async fn measure(host: &Served) -> Result<()> {
    let line = prose(4, CONTENT_BYTES);
    let edits = [1_000, 130_000, 262_000];
    let edited = edits
        .iter()
        .fold(line.clone(), |text, at| format!("{}EDITED{}", &text[..*at], &text[at + 6..]));
    let pairs = [
        ("1% edited", edited_pair(1, CONTENT_BYTES), true),
        ("rewritten", (edited_pair(2, CONTENT_BYTES).0, edited_pair(3, CONTENT_BYTES).0), true),
        ("one single line", (line, edited), true),
        ("130,000 shuffled lines", shuffled(), false),
    ];
    for (name, (old, new), must_be_fine) in pairs {
        let room = host.room().await?;
        host.owe_review(&room, &old, &new).await?;
        let mut coarse = false;
        // Both versions are read ahead, but on a small screen they are not compared ahead.
        let times = Times::of(9, || {
            let mut app = Watcher::on(&room, SMALL);
            app.see("round 2");
            std::thread::sleep(Duration::from_millis(200));
            app.key("3");
            let asked = Instant::now();
            app.send("\r");
            let shown = app.see("unified");
            coarse |= app.screen().contains("coarse");
            shown - asked
        });
        let (ours, peer) = (times.median(), peers::delta(host, &old, &new, SMALL.1.into())?);
        let words = peer.map_or("delta not run".to_owned(), |peer| format!("delta {peer:.1} ms"));
        let result = format!(
            "{ours:.1} ms, {}; {words}",
            if coarse { "coarse at first" } else { "fine-grained" }
        );
        let met =
            ours <= 50.0 && peer.is_none_or(|peer| ours * 2.0 <= peer) && !(coarse && must_be_fine);
        figure(&format!("first screen of a review, {name}"), result, "50 ms, and 2x sooner", met);
    }
    Ok(())
}
