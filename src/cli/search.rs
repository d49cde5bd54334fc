//! `roomwatch search`: words or a phrase, in the rooms as they are saved on this machine.

use std::{
    collections::BTreeMap,
    fmt::Write as _,
    io::{self, IsTerminal},
    ops::ControlFlow,
    process::ExitCode,
};

use anyhow::{Context as _, ensure};
use crossterm::style::Attribute;
use jiff::tz::TimeZone;
use serde_json::{Value, json};

use super::{context::Context, output, rooms};
use crate::{
    client::Seat,
    search::{self, Found, Hit, Lack, Location, Query},
    store::Store,
    text,
};

#[derive(clap::Args)]
pub struct Args {
    /// Words that must all be there, in any letter case; put a phrase in double quotes
    #[arg(value_name = "TEXT")]
    text: String,
    /// Search only these saved rooms
    #[arg(value_name = "ROOM")]
    rooms: Vec<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let query = Query::new(&args.text)?;
    let Context { store, config, .. } = Context::load()?;
    ensure!(config.keep_rooms, "no room is saved to search in, since keep_rooms is false");
    let seats = seats(&store, &args.rooms)?;
    let zone = config.zone();
    let is_styled = io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none();

    let mut has_hit = false;
    let mut hits = Vec::new();
    let mut in_part = Vec::new();
    let mut unread_versions = 0;
    let mut printed = Ok(true);
    search::search(&store, &seats, &query, |found| {
        has_hit |= !found.hits.is_empty();
        unread_versions = found.unread_versions.saturating_add(unread_versions);
        if args.json {
            hits.extend(found.hits.iter().map(|hit| hit_json(&found, hit)));
        } else if !found.hits.is_empty() {
            printed = output::print(&lines(&found, &zone, is_styled.then_some(&query)));
        }
        in_part.extend(found.lack.map(|lack| (lack, found.name, found.address)));
        if matches!(printed, Ok(true)) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    printed?;

    if args.json {
        let rooms = in_part.iter().map(|(lack, name, address)| {
            json!({ "room": address.to_string(), "name": name, "why": lack.to_string() })
        });
        let rooms: Value = rooms.collect();
        let report = json!({ "hits": hits, "in_part": rooms, "unread_versions": unread_versions });
        output::print_json(&format!("{report:#}"))?;
    } else {
        if !has_hit {
            output::note(format!("nothing matches in {}", text::count(seats.len(), "saved room")));
        }
        if let Some(left_out) = search::of_unread_versions(unread_versions) {
            output::note(format!("{left_out}; opening one, or `roomwatch show`, saves it"));
        }
        note_lacks(in_part.iter().map(|(lack, name, _)| (lack, name.as_str())));
    }
    Ok(ExitCode::from(u8::from(!has_hit)))
}

fn seats(store: &Store, named: &[String]) -> anyhow::Result<Vec<Seat>> {
    if named.is_empty() {
        let (seats, errors) = store.seats();
        for error in errors {
            output::note(format!("a room is left out: {error:#}"));
        }
        return Ok(seats);
    }
    let mut seats = BTreeMap::new();
    for room in named {
        let (address, _) = rooms::resolve(store, room)
            .context("what follows TEXT names rooms, so put several words in quotes")?;
        let seat = store.seat(&address)?;
        let seat =
            seat.with_context(|| format!("{address} is not saved: `roomwatch join` it first"))?;
        seats.insert(address, seat);
    }
    Ok(seats.into_values().collect())
}

fn note_lacks<'a>(rooms: impl Iterator<Item = (&'a Lack, &'a str)>) {
    let mut by_lack = BTreeMap::<_, Vec<_>>::new();
    for (lack, name) in rooms {
        by_lack.entry(lack).or_default().push(name);
    }
    for (lack, names) in &by_lack {
        output::note(format!("{} searched only in part: {lack}", text::list(names)));
    }
    if by_lack.keys().any(|lack| lack.is_mended_by_opening()) {
        output::note("opening a room, or `roomwatch recap ROOM`, saves the rest of it");
    }
}

/// One for each hit. What `marked` matches is in bold.
fn lines(found: &Found, zone: &TimeZone, marked: Option<&Query>) -> String {
    let mut lines = String::new();
    let room = text::visible(&found.name);
    for hit in &found.hits {
        let time = zone.to_datetime(hit.at).strftime("%F %H:%M");
        _ = write!(lines, "{room}  {time}  {}: ", text::visible(&hit.source()));
        let excerpt = text::visible(&hit.excerpt);
        let mut done = 0;
        for mark in marked.map(|query| query.marks(&excerpt)).unwrap_or_default() {
            let bold = Attribute::Bold;
            let reset = Attribute::Reset;
            _ = write!(
                lines,
                "{}{bold}{}{reset}",
                &excerpt[done..mark.start],
                &excerpt[mark.clone()]
            );
            done = mark.end;
        }
        lines.extend([&excerpt[done..], "\n"]);
    }
    lines
}

fn hit_json(found: &Found, hit: &Hit) -> Value {
    let (version, line) = match hit.location {
        Location::Version { number, line, .. } => (Some(number), Some(line)),
        _ => (None, None),
    };
    json!({
        "room": found.address.to_string(),
        "name": found.name,
        "kind": hit.location.kind(),
        "subject": hit.location.subject().to_json(),
        "version": version,
        "line": line,
        "at": hit.at,
        "who": hit.who,
        "within": hit.within,
        "excerpt": hit.excerpt,
    })
}
