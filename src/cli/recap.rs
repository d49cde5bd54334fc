//! `roomwatch recap`: what happened in each room since the user last looked.

use std::{process::ExitCode, sync::Arc};

use anyhow::anyhow;
use futures::future::join_all;
use jiff::{Timestamp, tz::TimeZone};
use serde_json::{Value, json};

use super::{
    context::Context,
    output::{self, Page},
    progress,
    rooms::NO_ROOMS,
    typed::Since,
};
use crate::{
    client::Seat,
    inbox::{
        Look, Marks,
        recap::{self, Fact, Recap, Sizes},
    },
    protocol::{ArtifactId, Pick},
    room::{Focus, Room, Want},
    text,
};

#[derive(clap::Args)]
pub struct Args {
    /// Rooms by URL, name or slug; with none, every saved room
    #[arg(value_name = "ROOM")]
    rooms: Vec<String>,
    /// Start this long ago or at this time, such as 2h, 3d, 09:00, yesterday or 2027-03-01
    #[arg(long, value_name = "TIME")]
    since: Option<Since>,
    /// Count this as having looked: the next recap starts here
    #[arg(long)]
    seen: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

struct Recapped {
    room: Arc<Room>,
    /// `None` is the room's beginning.
    since: Option<Timestamp>,
    recap: Recap,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let context = Context::load()?;
    let zone = context.config.zone();
    let since = args.since;
    let named = args.rooms.iter().map(|room| context.seat(room, args.rooms.len() == 1));
    let (seats, mut errors) = match args.rooms.is_empty() {
        true => context.store.seats(),
        false => (named.collect::<anyhow::Result<_>>()?, Vec::new()),
    };
    let (mut rooms, mut unread) = (Vec::new(), Vec::new());
    let results =
        join_all(seats.iter().map(|seat| read(&context, seat, since, seats.len() == 1))).await;
    for (seat, result) in seats.iter().zip(results) {
        match result {
            Ok(recapped) => rooms.push(recapped),
            Err(error) => {
                let mut room = Room::new(seat.address.clone(), None);
                room.name.clone_from(&seat.name);
                let recap = Recap { not_known: vec![format!("{error:#}")], ..Recap::default() };
                unread.push(Recapped { room: room.into(), since: None, recap });
                errors.push(error.context(seat.room_name().to_owned()));
            }
        }
    }
    let is_printed = if args.json {
        let all: Value = rooms.iter().chain(&unread).map(room_json).collect();
        output::print_json(&format!("{all:#}"))?
    } else if seats.is_empty() {
        output::print(&format!("{NO_ROOMS}\n"))?
    } else {
        output::print(page(&rooms, &zone).as_str().trim_start())?
    };
    if args.seen && !is_printed {
        errors.push(anyhow!("the recap could not be printed, so it does not count as seen"));
    } else if args.seen {
        for Recapped { room, .. } in &rooms {
            context.store.merge_marks(&room.address, &Marks::looked(Look::at(room)))?;
        }
    } else if !args.json && since.is_none() && rooms.iter().any(|it| !it.recap.facts.is_empty()) {
        output::note("with --seen, the next recap starts from here");
    }
    errors.iter().for_each(|error| output::note(format!("{error:#}")));
    Ok(ExitCode::from(if errors.is_empty() { 0 } else { 2 }))
}

async fn read(
    context: &Context,
    seat: &Seat,
    since: Option<Since>,
    alone: bool,
) -> anyhow::Result<Recapped> {
    let focus = Focus { history: true, ..Focus::default() };
    let follower = context.follow(Seat { read_only: true, ..seat.clone() }, focus.clone())?;
    let mut room = match alone {
        true => progress::settle(follower.clone()).await?.1,
        false => follower.settled().await.map_err(|why| anyhow!(why))?,
    };
    let marks = context.store.marks(&seat.address)?;
    let now = room.link.host_time(Timestamp::now());
    let since = since.map(|since| since.at(now, &context.config.zone())).transpose()?;
    let since = since.or(marks.looked.map(|look| look.at));
    let mut sizes = Sizes::new();
    loop {
        let recap = Recap::of(&room, since.unwrap_or(Timestamp::MIN), &sizes);
        sizes.extend(recap.unmeasured.iter().map(|it| (it.version.clone(), it.measure())));
        let is_awaited = |room: &Room, (id, pick): &(ArtifactId, Pick)| {
            room.artifacts.get(id).is_some_and(|known| known.content(pick).is_none())
                && !room.failures.contains_key(&Want::Version(id.clone(), pick.clone()))
        };
        if recap.wanted.iter().any(|version| is_awaited(&room, version)) {
            follower.focus(Focus { versions: recap.wanted.clone(), ..focus.clone() });
            let is_read = |room: &Room| !recap.wanted.iter().any(|it| is_awaited(room, it));
            room = follower.until(is_read).await.map_err(|why| anyhow!(why))?;
        } else if recap.unmeasured.is_empty() {
            return Ok(Recapped { room, since, recap });
        }
    }
}

fn page(rooms: &[Recapped], zone: &TimeZone) -> Page {
    let mut page = Page::default();
    let clock = |at: Timestamp| recap::moment(at, Timestamp::now(), zone);
    let is_quiet = |it: &&Recapped| it.recap.facts.is_empty() && it.recap.not_known.is_empty();
    for Recapped { room, since, recap } in rooms.iter().filter(|it| !is_quiet(it)) {
        let since = since.map_or("it began".to_owned(), clock);
        page.heading(format!("{}, since {since}", room.name()));
        let width = recap.facts.iter().map(|fact| clock(fact.at).len()).max().unwrap_or(0);
        for fact in &recap.facts {
            let without = if fact.without_me { " (without you)" } else { "" };
            let detail = if fact.detail.is_empty() { "" } else { " · " }.to_owned() + &fact.detail;
            let (when, word) = (clock(fact.at), fact.kind.word());
            page.line(2, format!("{when:>width$}  {word:9}  {}{without}{detail}", fact.what));
        }
        recap.not_known.iter().for_each(|what| page.line(2, what));
    }
    let quiet: Vec<_> = rooms.iter().filter(is_quiet).map(|it| it.room.name()).collect();
    if !quiet.is_empty() {
        page.heading(format!("Nothing to recap in {}.", text::list(&quiet)));
    }
    page
}

fn room_json(Recapped { room, since, recap }: &Recapped) -> Value {
    let fact = |fact: &Fact| {
        json!({
            "kind": fact.kind,
            "at": fact.at,
            "subject": fact.subject.to_json(),
            "what": fact.what,
            "detail": fact.detail,
            "without_me": fact.without_me,
            "version": fact.version,
            "size": fact.size,
        })
    };
    json!({
        "room": room.address.to_string(),
        "name": room.name(),
        "since": since,
        "facts": recap.facts.iter().map(fact).collect::<Value>(),
        "speakers": recap.speakers,
        "not_known": recap.not_known,
    })
}
