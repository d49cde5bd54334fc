//! The saved rooms: finding one by its name, and `rooms`, `rename` and `forget`.

use std::{collections::BTreeSet, process::ExitCode};

use anyhow::{Context as _, bail, ensure};
use serde_json::{Value, json};

use super::{
    asking::{self, Consent},
    context::Context,
    output::{self, Page},
};
use crate::{
    client::Seat,
    protocol::*,
    room::{Room, RoomName},
    store::{self, Store},
    text,
};

pub const NO_ROOMS: &str =
    "No room is saved. `roomwatch new` makes one, and `roomwatch join URL` joins one.";

#[derive(clap::Args)]
pub struct ListArgs {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct RenameArgs {
    /// A saved room's URL, name or slug
    room: String,
    /// What to call it on this machine
    name: RoomName,
}

#[derive(clap::Args)]
pub struct ForgetArgs {
    /// A saved room's URL, name or slug
    room: String,
    #[command(flatten)]
    consent: Consent,
}

/// The room that a URL, a name, a slug or the start of one stands for. No error repeats `room`,
/// which may hold a secret.
pub fn resolve(store: &Store, room: &str) -> anyhow::Result<(Address, PastedSecrets)> {
    let room = room.trim();
    if room.contains(['/', '?', '#']) {
        return Ok(Address::parse(room).map_err(BadAddress::as_typed)?);
    }
    let (seats, errors) = store.seats();
    let saved = |is_it: &dyn Fn(&Seat) -> bool| -> BTreeSet<_> {
        seats.iter().filter(|seat| is_it(seat)).map(|seat| seat.address.clone()).collect()
    };
    let mut found = saved(&|seat| seat.name.as_ref().is_some_and(|name| name.is(room)));
    if found.is_empty() {
        found = saved(&|seat| seat.address.slug == room);
    }
    if found.is_empty()
        && let Ok(name) = room.parse::<RoomName>()
    {
        let agents = store.seats_of_all_agents().into_iter();
        found.extend(agents.filter(|seat| seat.goes_by(&name)).map(|seat| seat.address));
    }
    if found.is_empty() && !room.is_empty() {
        let remembered = store::grp_rooms().unwrap_or_default().into_iter().map(|it| it.address);
        found.extend(remembered.filter(|address| address.slug == room));
    }
    if found.is_empty() && !room.is_empty() {
        found = saved(&|seat| seat.address.slug.starts_with(room));
    }
    let names: Vec<_> = seats.iter().map(Seat::room_name).collect();
    match (Vec::from_iter(found).as_slice(), errors.into_iter().next()) {
        ([address], _) => Ok((address.clone(), PastedSecrets::default())),
        ([], Some(error)) => Err(error),
        ([], None) => bail!(
            "that is neither a URL nor a saved room: {}",
            match names.len() {
                0 => "give https://HOST/r/SLUG, or make one with `roomwatch new`".to_owned(),
                1..=8 => format!("you have {}", text::list(&names)),
                _ => "`roomwatch rooms` lists yours".to_owned(),
            }
        ),
        (several, _) => {
            let urls: Vec<_> = several.iter().map(ToString::to_string).collect();
            bail!("that could be several rooms, so give its URL: {}", urls.join(", "))
        }
    }
}

pub fn list(args: ListArgs) -> anyhow::Result<ExitCode> {
    let (seats, errors) = Context::load()?.store.seats();
    if args.json {
        let room = |seat: &Seat| {
            let name = seat.room_name();
            let address = &seat.address;
            json!({ "name": name, "room": address.to_string(), "slug": address.slug })
        };
        output::print_json(&format!("{:#}", seats.iter().map(room).collect::<Value>()))?;
    } else {
        let width = seats.iter().map(|seat| text::width(seat.room_name())).max().unwrap_or(0);
        let mut page = Page::default();
        for seat in &seats {
            let gap = " ".repeat(width - text::width(seat.room_name()) + 2);
            page.line(0, format!("{}{gap}{}", seat.room_name(), seat.address));
        }
        output::print(page.as_str())?;
        if seats.is_empty() && errors.is_empty() {
            asking::state([NO_ROOMS.to_owned()])?;
        }
    }
    for error in errors.iter() {
        output::note(format!("{error:#}"));
    }
    Ok(ExitCode::from(if errors.is_empty() { 0 } else { 2 }))
}

pub fn rename(RenameArgs { room, name }: RenameArgs) -> anyhow::Result<ExitCode> {
    let context = Context::load()?;
    let (address, _) = context.address(&room)?;
    let seat = context.store.seat(&address)?;
    let seat = seat.with_context(|| format!("you have no seat in {address}: join it first"))?;
    context.store.check_name_is_free(&name, Some(&address))?;
    let said = format!("{} is now called {name}.\n", seat.room_name());
    context.store.save_seat(&Seat { name: Some(name), ..seat })?;
    output::print(&said)?;
    Ok(ExitCode::SUCCESS)
}

pub fn forget(ForgetArgs { room, consent }: ForgetArgs) -> anyhow::Result<ExitCode> {
    let context = Context::load()?;
    let (address, _) = context.address(&room)?;
    ensure!(context.store.knows(&address), "nothing is stored of {address}");
    // A seat that cannot be read is no reason to keep a room.
    let seat =
        context.store.seat(&address).unwrap_or_else(|_| Some(Seat::anonymous(address.clone())));
    let name = seat.as_ref().map_or(address.slug.as_str(), Seat::room_name);
    let drafts = context.store.count_drafts(&address);
    // What is kept of the room tells which seat it is. Without that, all that may apply is said.
    let kept = |seat: &Seat| {
        context.archive(seat)?.recall(Room::new(address.clone(), seat.participant.clone()), false)
    };
    let kept = seat.as_ref().and_then(kept).filter(|room| room.operator().is_some());
    let (operator, waits) = match &kept {
        _ if seat.is_none() => (None, ""),
        Some(room) if room.people.my_role() == Some(&Role::Observer) => (None, ""),
        Some(room) => (
            room.is_operator().then_some(""),
            " Its reviews and its work for everyone will wait for you for ever.",
        ),
        None => (
            Some(", if you made the room"),
            " If you are a participant, it will wait for your reviews for ever.",
        ),
    };
    let agents = context.store.agent_seats(&address);
    let agents: Vec<_> = agents.iter().map(|agent| agent.name.as_str()).collect();
    let lost = [
        seat.is_some().then(|| {
            "your seat's token: joining again with a new invite makes a second seat".to_owned()
        }),
        operator.map(|doubt| format!("your place as its operator{doubt}, for good")),
        (!agents.is_empty()).then(|| format!("the seats of {}", text::list(&agents))),
        (drafts > 0).then(|| text::count(drafts, "unsent draft")),
        Some("the room's history as it is kept here, and what you have read or put off".to_owned()),
    ];
    let lost = lost.into_iter().flatten().map(|what| format!("  - {what}"));
    asking::state([format!("Forgetting {name} ({address}) loses:")].into_iter().chain(lost))?;
    asking::explain(&format!("The room goes on, and is not told.{waits}"))?;
    if !consent.is_given("Forget it?")? {
        output::note("nothing was removed");
        return Ok(ExitCode::SUCCESS);
    }
    context.store.forget(&address)?;
    output::print(&format!("{} is forgotten.\n", text::visible(name)))?;
    Ok(ExitCode::SUCCESS)
}
