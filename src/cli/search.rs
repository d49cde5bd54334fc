//! `roomwatch search`: words or a phrase, in the rooms as they are saved on this machine.

use std::{
    borrow::Cow,
    collections::BTreeMap,
    fmt::Write as _,
    io::{self, IsTerminal},
    ops::ControlFlow,
    process::ExitCode,
};

use anyhow::{Context as _, ensure};
use crossterm::style::Attribute;
use jiff::{Timestamp, tz::TimeZone};
use serde::Serialize;
use serde_json::{Value, json};

use super::{
    context::Context,
    output::{self, JsonList},
    rooms,
};
use crate::{
    client::Seat,
    protocol::{Address, Ordinal},
    room::{Location, Origin},
    search::{self, Found, Hit, Lack, Query},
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

    let mut summary = Summary::default();
    if args.json {
        let mut list = JsonList::under("hits");
        let blank = list.clone();
        let written =
            |found: &Found| blank.written(found.hits.iter().map(|it| HitJson::of(found, it)));
        summary.search(&store, &seats, &query, written, |items| list.add_written(&items?))?;
        list.end(&summary.json())?;
    } else {
        let written = |found: &Found| lines(found, &zone, is_styled.then_some(&query));
        summary.search(&store, &seats, &query, written, |lines| output::print(&lines))?;
        summary.note(seats.len());
    }
    Ok(ExitCode::from(u8::from(!summary.has_hit)))
}

/// What is left to say when the hits have been printed.
#[derive(Default)]
struct Summary {
    has_hit: bool,
    in_part: Vec<(Lack, String, Address)>,
    unread_versions: usize,
}

impl Summary {
    /// `print` returns whether anyone is still reading.
    fn search<T: Send>(
        &mut self,
        store: &Store,
        seats: &[Seat],
        query: &Query,
        written: impl Fn(&Found) -> T + Sync,
        mut print: impl FnMut(T) -> io::Result<bool>,
    ) -> io::Result<()> {
        let prepare = |found: Found| {
            let hits = (!found.hits.is_empty()).then(|| written(&found));
            (hits, Found { hits: Vec::new(), ..found })
        };
        let mut printed = Ok(true);
        search::search(store, seats, query, prepare, |(hits, found)| {
            self.unread_versions = found.unread_versions.saturating_add(self.unread_versions);
            self.in_part.extend(found.lack.map(|lack| (lack, found.name, found.address)));
            if let Some(hits) = hits {
                self.has_hit = true;
                printed = print(hits);
            }
            if matches!(printed, Ok(true)) {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        });
        printed.map(drop)
    }

    fn json(&self) -> [(&'static str, Value); 2] {
        let rooms = self.in_part.iter().map(|(lack, name, address)| {
            json!({ "room": address.to_string(), "name": name, "why": lack.to_string() })
        });
        [("in_part", rooms.collect()), ("unread_versions", self.unread_versions.into())]
    }

    fn note(&self, room_count: usize) {
        if !self.has_hit {
            output::note(format!("nothing matches in {}", text::count(room_count, "saved room")));
        }
        if let Some(left_out) = search::of_unread_versions(self.unread_versions) {
            output::note(format!("{left_out}; opening one, or `roomwatch show`, saves it"));
        }
        let mut by_lack = BTreeMap::<_, Vec<_>>::new();
        for (lack, name, _) in &self.in_part {
            by_lack.entry(lack).or_default().push(name.as_str());
        }
        for (lack, names) in &by_lack {
            output::note(format!("{} searched only in part: {lack}", text::list(names)));
        }
        if by_lack.keys().any(|lack| lack.is_mended_by_opening()) {
            output::note("opening a room, or `roomwatch recap ROOM`, saves the rest of it");
        }
    }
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

/// One for each hit. What `marked` matches is in bold.
fn lines(found: &Found, zone: &TimeZone, marked: Option<&Query>) -> String {
    let mut lines =
        String::with_capacity(found.hits.iter().map(|hit| hit.excerpt.len() + 80).sum());
    let room = text::visible(&found.name);
    let mut minute = None;
    let mut heading = String::new();
    for hit in &found.hits {
        // Writing out a time takes as long as all the rest, and neighbours often share one.
        let this_minute = hit.origin.at.as_second().div_euclid(60);
        if minute.replace(this_minute) != Some(this_minute) {
            heading.clear();
            _ = write!(
                heading,
                "{room}  {}  ",
                zone.to_datetime(hit.origin.at).strftime("%F %H:%M")
            );
        }
        lines.push_str(&heading);
        lines.push_str(&text::visible(&hit.source()));
        lines.push_str(": ");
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
        lines.push_str(&excerpt[done..]);
        lines.push('\n');
    }
    lines
}

#[derive(Serialize)]
struct HitJson<'a> {
    room: String,
    name: &'a str,
    kind: &'static str,
    subject: Value,
    version: Option<Ordinal>,
    line: Option<usize>,
    at: Timestamp,
    who: Option<&'a str>,
    within: Option<Cow<'a, str>>,
    excerpt: &'a str,
}

impl<'a> HitJson<'a> {
    fn of(found: &'a Found, hit: &'a Hit) -> Self {
        let Origin { location, at, who, .. } = &hit.origin;
        Self {
            room: found.address.to_string(),
            name: &found.name,
            kind: location.kind(),
            subject: location.subject().to_json(),
            version: match location {
                Location::Version { number, .. } => Some(*number),
                _ => None,
            },
            line: hit.line,
            at: *at,
            who: who.as_deref(),
            within: hit.within(),
            excerpt: &hit.excerpt,
        }
    }
}
