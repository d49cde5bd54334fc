//! `roomwatch join`: taking a seat, which commits a person to more than they may expect.

use std::{
    io::{self, IsTerminal},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::{Context as _, bail};

use super::{
    asking::{self, Consent},
    context::{Context, secret_from_env},
    organization, output,
};
use crate::{
    client::{Seat, SeatSource},
    protocol::*,
    room::RoomName,
    store,
    team::{self, COMMITMENT, Undone},
    text,
};

const OBSERVING: &str = "To watch only, ask the room's operator for an observer's invite: an \
    observer reads everything and blocks nothing. A join without an invite makes a participant. \
    Using an invite that has been used before evicts whoever holds its seat.";

const SHARING: &str = "That token is probably an agent's. If you share it, your reads spend its \
    rate budget, can consume its notifications and make it look present, and whatever you write \
    or approve is recorded as its doing. A seat of your own is safer.";

#[derive(clap::Args)]
#[command(
    after_help = "An invite or password comes from the URL, from GRP_INVITE or GRP_ROOM_PASSWORD, or from a prompt."
)]
pub struct Args {
    /// The room's URL
    #[arg(required_unless_present = "org")]
    url: Option<String>,
    /// Watch every room of the folder that `grp org create` made, as an observer
    #[arg(long, value_name = "DIR", conflicts_with_all = ["url", "from_grp", "call"])]
    org: Option<PathBuf>,
    /// The name to appear under, which is remembered; an invite may set its own
    #[arg(long)]
    name: Option<DisplayName>,
    /// What to call the room on this machine
    #[arg(long, value_name = "NAME")]
    call: Option<RoomName>,
    /// Share the seat that the official grp CLI holds in this room, instead of joining
    #[arg(long, conflicts_with = "name")]
    from_grp: bool,
    /// Whose seat to share, where several of the grp CLI's personas hold one
    #[arg(long, requires = "from_grp")]
    persona: Option<String>,
    #[command(flatten)]
    consent: Consent,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let context = Context::load()?;
    if let Some(folder) = &args.org {
        return organization::join(&context, folder, args.name.as_ref(), &args.consent).await;
    }
    let (address, pasted) = context.address(args.url.as_deref().unwrap_or_default())?;
    let replaced = context.store.seat(&address)?;
    context.store.check_seat_can_be_saved(&address)?;
    if let Some(name) = &args.call {
        context.store.check_name_is_free(name, Some(&address))?;
    }
    if replaced.is_some() {
        output::note(
            "you already have a seat in this room. Going on forgets it, and the room will still wait for it",
        );
    }
    let name = args.call.clone().or(replaced.and_then(|seat| seat.name));
    let outside = Seat { name, ..Seat::anonymous(address) };
    let seated = match pasted.token.clone().filter(|_| pasted.invite.is_none()) {
        _ if args.from_grp => share_with_grp(&context, outside, &args).await?,
        Some(token) => {
            share(&context, Seat { token: Some(token), ..outside }, "the token in the URL", &args)
                .await?
        }
        None => join(&context, outside, pasted, &args).await?,
    };
    let Some((seat, role)) = seated else { return asking::declined() };
    team::settle_in(&context.client, &context.store, &seat).await?;
    let role = role.map(|role| format!(" as {}", text::visible(role.as_str()))).unwrap_or_default();
    output::print(&format!("Seated in {}{role}. `roomwatch` opens your inbox.\n", seat.address))?;
    Ok(ExitCode::SUCCESS)
}

type Seated = Option<(Seat, Option<Role>)>;

async fn join(
    context: &Context,
    outside: Seat,
    pasted: PastedSecrets,
    args: &Args,
) -> anyhow::Result<Seated> {
    let client = context.client.room(outside)?;
    client.remote.discovery().await?.negotiate()?;
    let mut invite = pasted.invite.or_else(|| secret_from_env("GRP_INVITE"));
    let mut password = pasted.password.or_else(|| secret_from_env("GRP_ROOM_PASSWORD"));

    let me = args.consent.my_name(context, args.name.as_ref())?;
    asking::state([format!("Joining {} as {}", client.seat.address, me.name)])?;
    asking::explain(COMMITMENT)?;
    asking::explain(OBSERVING)?;
    loop {
        let question = match invite {
            Some(_) => "Join with the invite, in the role that it gives? [y/N] ",
            None => "Join as a participant? [y/N, or i to enter an invite] ",
        };
        match args.consent.ask(question)?.as_str() {
            "y" | "yes" => break,
            "i" => invite = asking::secret("Invite: ")?,
            _ => return Ok(None),
        }
    }
    loop {
        match team::join(&client, &me.name, invite.clone(), password.clone()).await {
            Ok(seated) => {
                me.remember(context);
                return Ok(Some(seated));
            }
            Err(Undone::Refused(failure))
                if failure.code() == Some(code::INVITE_REQUIRED)
                    && invite.is_none()
                    && password.is_none()
                    && io::stdin().is_terminal() =>
            {
                output::note("this room is private: it needs its password, or an invite");
                password = asking::secret("Password (empty if you have an invite): ")?;
                if password.is_none() {
                    let given = asking::secret("Invite: ")?;
                    invite = Some(given.context("no invite or password was given")?);
                }
            }
            Err(undone) => return Err(undone.into()),
        }
    }
}

async fn share_with_grp(context: &Context, outside: Seat, args: &Args) -> anyhow::Result<Seated> {
    let persona =
        |room: &store::GrpRoom| room.persona.clone().unwrap_or_else(|| "default".to_owned());
    let mut held = store::grp_rooms()?;
    held.retain(|room| {
        room.address == outside.address
            && room.token.is_some()
            && args.persona.as_ref().is_none_or(|it| *it == persona(room))
    });
    let room = match &held[..] {
        [room] => room,
        [] => bail!("the grp CLI holds no such seat in {}", outside.address),
        several => {
            let names: Vec<_> = several.iter().map(persona).collect();
            bail!(
                "the grp CLI holds several seats there; pick one with --persona: {}",
                names.join(", ")
            )
        }
    };
    let seat = Seat { token: room.token.clone(), participant: room.participant.clone(), ..outside };
    share(context, seat, &format!("the grp CLI's {} persona", persona(room)), args).await
}

/// Takes a seat that exists already. `source` says where its token came from.
async fn share(context: &Context, seat: Seat, source: &str, args: &Args) -> anyhow::Result<Seated> {
    let seat = Seat { source: SeatSource::Saved, ..seat };
    let you = context.client.room(seat.clone())?.snapshot().await?.you;
    let owner = you.as_ref().map_or("someone whom the host does not name", |you| &you.name);
    asking::state([format!("This is the seat of {owner} ({source}).")])?;
    asking::explain(SHARING)?;
    Ok(args.consent.is_given("Share this seat?")?.then(|| (seat, you.map(|you| you.role))))
}
