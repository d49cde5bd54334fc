//! `roomwatch recap`: what happened in each room since the user last looked.

use std::{collections::HashSet, process::ExitCode, sync::Arc};

use anyhow::anyhow;
use futures::{StreamExt, TryStreamExt, stream};
use jiff::{Timestamp, tz::TimeZone};
use serde_json::{Value, json};

use super::{
    context::Context,
    output::{self, JsonList, Page},
    progress::{self, ManyRooms, Progress},
    rooms::NO_ROOMS,
    typed::Since,
    versions,
};
use crate::{
    client::{RoomClient, Seat},
    inbox::{
        Look, Marks,
        recap::{self, Fact, Recap, Sizes},
    },
    protocol::ArtifactId,
    room::{Focus, Room},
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

impl Recapped {
    fn unread(seat: &Seat, why: &anyhow::Error) -> Self {
        let mut room = Room::new(seat.address.clone(), None);
        room.name.clone_from(&seat.name);
        let recap = Recap { not_known: vec![format!("{why:#}")], ..Recap::default() };
        Self { room: room.into(), since: None, recap }
    }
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
    let read_one = async |seat| (seat, read(&context, seat, since, seats.len() == 1).await);
    let mut reading = ManyRooms::read(&context.client, &seats, &read_one);
    let mut rooms = Vec::new();
    let mut json = args.json.then(JsonList::alone);
    let mut is_printed = true;
    while let Some(part) = reading.next_part().await {
        let earlier = rooms.len();
        let mut unread = Vec::new();
        for (seat, result) in part.results {
            match result {
                Ok(recapped) => rooms.push(recapped),
                Err(error) => {
                    unread.push(Recapped::unread(seat, &error));
                    errors.push(error.context(seat.room_name().to_owned()));
                }
            }
        }
        is_printed &= if let Some(json) = &mut json {
            json.add(rooms[earlier..].iter().chain(&unread).map(room_json))?
        } else if seats.is_empty() {
            output::print(&format!("{NO_ROOMS}\n"))?
        } else {
            let page = page(&rooms[earlier..], &zone);
            output::print(if part.is_first { page.as_str().trim_start() } else { page.as_str() })?
        };
    }
    if let Some(json) = json {
        is_printed &= json.end(&[])?;
    }
    if args.seen && !is_printed {
        errors.push(anyhow!("the recap could not be printed, so it does not count as seen"));
    } else if args.seen {
        for Recapped { room, .. } in &rooms {
            context.store.merge_marks(&room.address, &Marks::looked(Look::at(room)))?;
        }
    } else if !args.json && since.is_none() && rooms.iter().any(|it| !it.recap.facts.is_empty()) {
        output::note("with --seen, the next recap starts from here");
    }
    for error in errors.iter() {
        output::note(format!("{error:#}"));
    }
    Ok(ExitCode::from(if errors.is_empty() { 0 } else { 2 }))
}

async fn read(
    context: &Context,
    seat: &Seat,
    since: Option<Since>,
    alone: bool,
) -> anyhow::Result<Recapped> {
    let focus = Focus { history: true, ..Focus::default() };
    let follower = context.follow(Seat { read_only: true, ..seat.clone() }, focus)?;
    let room = match alone {
        true => progress::settle(follower.clone()).await?.1,
        false => follower.settled().await.map_err(|why| anyhow!(why))?,
    };
    let marks = context.store.marks(&seat.address)?;
    let now = room.link.host_time(Timestamp::now());
    let since = since.map(|since| since.at(now, &context.config.zone())).transpose()?;
    let since = since.or(marks.looked.map(|look| look.at));
    let start = since.unwrap_or(Timestamp::MIN);

    let client = &follower.client;
    let each = stream::iter(room.artifacts.keys()).map(|id| measure(client, &room, id, start));
    let mut measured = each.buffer_unordered(client.reads_at_once());
    let mut whole = Room::clone(&room);
    let mut sizes = Sizes::new();
    let mut progress = Progress::default();
    while let Some((id, with_texts, more)) = measured.try_next().await? {
        for head in with_texts.artifacts[id].heads.values() {
            whole.learn_head(id, head);
        }
        whole.failures.extend(with_texts.failures);
        sizes.extend(more);
        if alone {
            progress.tell(|| format!("reading versions: {} so far…", sizes.len()));
        }
    }
    let recap = Recap::of(&whole, start, &sizes);
    Ok(Recapped { room: whole.into(), since, recap })
}

/// Reads an artifact's new versions into a copy of the room, and tells how much each changed.
async fn measure<'a>(
    client: &RoomClient,
    room: &Room,
    id: &'a ArtifactId,
    since: Timestamp,
) -> anyhow::Result<(&'a ArtifactId, Room, Sizes)> {
    let mut room = room.clone().keeping_all();
    let mut sizes = Sizes::new();
    let mut asked = HashSet::new();
    loop {
        let Recap { unmeasured, mut wanted, .. } = Recap::of_versions(&room, id, since, &sizes);
        sizes.extend(unmeasured.iter().map(|it| (it.version.clone(), it.measure())));
        wanted.retain(|version| asked.insert(version.clone()));
        if wanted.is_empty() {
            return Ok((id, room, sizes));
        }
        versions::read_texts(client, &mut room, wanted).await?;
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
            let when = clock(fact.at);
            let word = fact.kind.word();
            page.line(2, format!("{when:>width$}  {word:9}  {}{without}{detail}", fact.what));
        }
        for what in recap.not_known.iter() {
            page.line(2, what);
        }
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
