//! `roomwatch join --org`: an observer's seat in every room of a `grp org` folder.

use std::{path::Path, process::ExitCode};

use anyhow::anyhow;

use super::{
    asking::{self, Consent},
    context::Context,
    output,
};
use crate::{
    client::Seat,
    protocol::*,
    room::RoomName,
    store::{self, GrpRoom},
    team, text,
};

const METHOD: &str = "For each, its creator's token is used once, to invite you, and is not kept. \
    The room's members will see that you were invited and joined. An observer reads everything \
    and blocks nothing. The folder is not changed.";

struct Wanted {
    name: RoomName,
    creator: GrpRoom,
}

pub async fn join(
    context: &Context,
    folder: &Path,
    given: Option<&DisplayName>,
    consent: &Consent,
) -> anyhow::Result<ExitCode> {
    let organization = store::read_organization(folder)?;
    let mut wanted = Vec::new();
    let mut seated = 0;
    let mut status = 0;
    for room in &organization.rooms {
        match room.creator.clone().map_err(|why| anyhow!(why)).and_then(|creator| {
            let is_new = context.store.seat(&creator.address)?.is_none();
            let name = is_new.then(|| free_name(context, &organization.name, &room.id));
            Ok(name.transpose()?.map(|name| Wanted { name, creator }))
        }) {
            Ok(Some(room)) => wanted.push(room),
            Ok(None) => seated += 1,
            Err(error) => {
                output::note(format!("{} is left out: {error:#}", room.id));
                status = 2;
            }
        }
    }
    let have = format!("You have a seat in {}", text::count(seated, "room"));
    let Some(first) = wanted.first() else {
        let name = text::visible(&organization.name);
        output::print(&format!("{have} of {name}, and there is none to add.\n"))?;
        return Ok(ExitCode::from(status));
    };
    context.store.check_seat_can_be_saved(&first.creator.address)?;

    let me = consent.my_name(context, given)?;
    let rooms = text::count(wanted.len(), "room");
    let plan = format!("Joining {rooms} of {} as {}, an observer:", organization.name, me.name);
    let width = wanted.iter().map(|room| text::width(room.name.as_str())).max().unwrap_or(0);
    let rows = wanted.iter().map(|Wanted { name, creator }| {
        let persona = creator.persona.as_deref().unwrap_or_default();
        format!("  {name:width$}  {}  invited by {persona}", creator.address)
    });
    let rest = (seated > 0).then(|| format!("{have} already."));
    asking::state([plan].into_iter().chain(rows).chain(rest))?;
    asking::explain(METHOD)?;
    if !consent.is_given("Go ahead?")? {
        return asking::declined();
    }
    for room in &wanted {
        match observe(context, room, &me.name).await {
            Ok(()) => _ = output::print(&format!("Seated in {} as an observer.\n", room.name))?,
            Err(error) => {
                output::note(format!("{}: {error:#}", room.name));
                status = status.max(super::status_of(&error));
            }
        }
    }
    me.remember(context);
    output::print(match status {
        0 => "`roomwatch` opens your inbox.\n",
        _ => "Running this again adds only the rooms that are missing.\n",
    })?;
    Ok(ExitCode::from(status))
}

/// The manifest's name, behind the organisation's if another saved room has it.
fn free_name(context: &Context, organization: &str, id: &str) -> anyhow::Result<RoomName> {
    let free = |name: &str| {
        let name: RoomName = name.parse().map_err(|why: String| anyhow!(why))?;
        context.store.check_name_is_free(&name, None).map(|()| name)
    };
    free(id).or_else(|_| free(&format!("{organization}.{id}")))
}

async fn observe(context: &Context, room: &Wanted, me: &DisplayName) -> anyhow::Result<()> {
    let outside = Seat::anonymous(room.creator.address.clone());
    let creator = Seat { token: room.creator.token.clone(), ..outside.clone() };
    let invitation = team::invite(&context.client.room(creator)?, me, Role::Observer).await?;
    let door = context.client.room(Seat { name: Some(room.name.clone()), ..outside })?;
    let (seat, _) = team::join(&door, me, Some(invitation.token), None).await?;
    team::settle_in(&context.client, &context.store, &seat).await
}
