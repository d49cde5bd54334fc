//! The rows under the body: what came of a key, and the hints.

use crate::{
    app::{commands, context::Context, scene::Scene, status::StatusLine},
    layout::screen::inset,
    text::{Line, Tone},
};

/// Joins parts, leaving out the least important (the highest rank) until they fit.
pub fn fitted(
    mut parts: Vec<(usize, Line)>,
    width: usize,
    join: impl Fn(Vec<Line>) -> Line,
) -> Line {
    loop {
        let line = join(parts.iter().map(|(_, part)| part.clone()).collect());
        let least = parts.iter().enumerate().max_by_key(|(_, (rank, _))| *rank).map(|(at, _)| at);
        match least.filter(|_| line.width() > width && parts.len() > 1) {
            Some(at) => drop(parts.remove(at)),
            None => return line,
        }
    }
}

pub fn status(cx: &Context, status: &StatusLine, width: u16, most: usize) -> Vec<Line> {
    let line = match (&status.notice, cx.writing().outbox().sending()) {
        (Some(notice), _) => {
            let evidence = notice.unknown.as_ref().and_then(|key| cx.rooms.evidence(key));
            let evidence = evidence.map(|words| format!(" {words}")).unwrap_or_default();
            // The host's words can be any length, and the evidence must still fit.
            let room =
                (usize::from(width.saturating_sub(12)) * most).saturating_sub(evidence.len());
            Line::of(&notice.text, notice.tone).truncated(room).with(evidence, Tone::Strong)
        }
        (None, Some((what, since))) => {
            let waited = cx.now().duration_since(since).as_secs();
            let waited = if waited > 0 { format!(" ({waited}s)") } else { String::new() };
            Line::of(format!("… Sending: {what}{waited}"), Tone::Accent)
        }
        (None, None) => return Vec::new(),
    };
    inset([line.hanging(2)], width).into_iter().take(most).collect()
}

pub fn hints(scene: Scene, width: usize) -> Line {
    let hint = |(at, (key, words)): (usize, (String, &str))| {
        // The ways out, and the way to every other command, are the last to go.
        let rank = match words {
            "help" | "back" | "quit" => 0,
            "source" => usize::MAX,
            "filter" => usize::MAX - 1,
            "search" => usize::MAX - 2,
            _ => at + 1,
        };
        (rank, Line::of(format!(" {key}"), Tone::Key).with(format!(" {words} "), Tone::Muted))
    };
    let hints = commands::hints(scene).into_iter().enumerate().map(hint).collect();
    fitted(hints, width, |hints| hints.into_iter().fold(Line::new(), Line::join))
}
