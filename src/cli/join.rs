//! `roomwatch join`: taking a seat, which commits a person to more than they may expect.

use std::{
    io::{self, IsTerminal, Write as _},
    process::ExitCode,
};

use anyhow::{Context as _, bail};

use super::{
    context::{Context, secret_from_env},
    output,
};
use crate::{
    client::{Outcome, Seat, SeatSource},
    protocol::*,
    store, text,
};

const COMMITMENT: &str = "
As a participant you become a required reviewer of every exact review, and a
member of work for everyone. The agents then wait for you, overnight if need
be, and there is no way to leave. A join without an invite makes a participant.

To watch only, ask the room's operator for an observer's invite: an observer
reads everything and blocks nothing. Using an invite that has been used before
evicts whoever holds its seat.
";

const SHARING: &str = "
That token is probably an agent's. If you share it, your reads spend its rate
budget, can consume its notifications and make it look present, and whatever
you write or approve is recorded as its doing. A seat of your own is safer.
";

#[derive(clap::Args)]
#[command(
    after_help = "An invite or password comes from the URL, from GRP_INVITE or GRP_ROOM_PASSWORD, or from a prompt."
)]
pub struct Args {
    /// The room's URL
    url: String,
    /// The name to appear under; an invite may set its own
    #[arg(long)]
    name: Option<String>,
    /// Share the seat that the official grp CLI holds in this room, instead of joining
    #[arg(long, conflicts_with = "name")]
    from_grp: bool,
    /// Whose seat to share, where several of the grp CLI's personas hold one
    #[arg(long, requires = "from_grp")]
    persona: Option<String>,
    /// Go ahead without asking
    #[arg(long, short)]
    yes: bool,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let context = Context::load()?;
    let (address, pasted) = context.address(&args.url)?;
    let replaced = context.store.seat(&address)?.is_some();
    context.store.check_seat_can_be_saved(&address)?;
    if replaced {
        output::note(
            "you already have a seat in this room. Going on forgets it, and the room will still wait for it",
        );
    }
    let seat = match args.from_grp {
        true => share(&context, address, &args).await?,
        false => join(&context, address, pasted, &args).await?,
    };
    let Some((seat, role)) = seat else {
        output::note("nothing was sent or saved");
        return Ok(ExitCode::SUCCESS);
    };
    context.store.save_seat(&seat)?;
    let role = role.map(|role| format!(" as {}", text::visible(role.as_str()))).unwrap_or_default();
    output::print(&format!(
        "Seated in {}{role}. Open it with: roomwatch {}\n",
        seat.address, seat.address.slug
    ))?;
    Ok(ExitCode::SUCCESS)
}

type Seated = Option<(Seat, Option<Role>)>;

async fn join(
    context: &Context,
    address: Address,
    pasted: PastedSecrets,
    args: &Args,
) -> anyhow::Result<Seated> {
    let client = context.client.room(Seat::anonymous(address.clone()))?;
    client.remote.discovery().await?.negotiate()?;
    let mut invite = pasted.invite.or_else(|| secret_from_env("GRP_INVITE"));
    let mut password = pasted.password.or_else(|| secret_from_env("GRP_ROOM_PASSWORD"));

    writeln!(io::stderr(), "Joining {address}\n{COMMITMENT}")?;
    loop {
        let question = match invite {
            Some(_) => "Join with the invite, in the role that it gives? [y/N] ",
            None => "Join as a participant? [y/N, or i to enter an invite] ",
        };
        match ask(question, args)?.as_str() {
            "y" | "yes" => break,
            "i" => invite = ask_secret("Invite: ")?,
            _ => return Ok(None),
        }
    }
    loop {
        let write = Write::Join {
            display_name: args.name.clone(),
            invite: invite.clone(),
            password: password.clone(),
        };
        match client.write(&write, &Fence::default(), &IdempotencyKey::fresh()).await {
            Outcome::Done(answer) if answer.participant_token.is_none() => {
                bail!("the host gave a seat but no token for it")
            }
            Outcome::Done(answer) => {
                let seat = Seat {
                    address: address.clone(),
                    ..Seat::granted(address, &answer, SeatSource::Saved)
                };
                return Ok(Some((seat, answer.role)));
            }
            Outcome::Refused(failure)
                if failure.code() == Some(code::INVITE_REQUIRED)
                    && invite.is_none()
                    && password.is_none()
                    && io::stdin().is_terminal() =>
            {
                output::note("this room is private: it needs its password, or an invite");
                password = ask_secret("Password (empty if you have an invite): ")?;
                invite = if password.is_none() {
                    Some(ask_secret("Invite: ")?.context("no invite or password was given")?)
                } else {
                    None
                };
            }
            Outcome::Refused(failure) => return Err(failure.into()),
            Outcome::Unknown(failure) => {
                bail!(
                    "{failure}. A seat may have been made: ask the operator to check the roster before you join again"
                )
            }
        }
    }
}

async fn share(context: &Context, address: Address, args: &Args) -> anyhow::Result<Seated> {
    let persona =
        |room: &store::GrpRoom| room.persona.clone().unwrap_or_else(|| "default".to_owned());
    let mut held = store::grp_rooms()?;
    held.retain(|room| {
        room.address == address
            && room.token.is_some()
            && args.persona.as_ref().is_none_or(|it| *it == persona(room))
    });
    let room = match &held[..] {
        [room] => room,
        [] => bail!("the grp CLI holds no such seat in {address}"),
        several => {
            let names: Vec<_> = several.iter().map(persona).collect();
            bail!(
                "the grp CLI holds several seats there; pick one with --persona: {}",
                names.join(", ")
            )
        }
    };
    let seat = Seat {
        token: room.token.clone(),
        participant: room.participant.clone(),
        source: SeatSource::Saved,
        ..Seat::anonymous(address)
    };
    let you = context.client.room(seat.clone())?.snapshot().await?.you;
    let owner = you.as_ref().map_or("someone whom the host does not name", |you| &you.name);
    let whose = format!("This is the seat of {owner} (the grp CLI's {} persona).", persona(room));
    writeln!(io::stderr(), "{}\n{SHARING}", text::visible(&whose))?;
    let agreed = matches!(ask("Share this seat? [y/N] ", args)?.as_str(), "y" | "yes");
    Ok(agreed.then(|| (seat, you.map(|you| you.role))))
}

fn ask(question: &str, args: &Args) -> anyhow::Result<String> {
    if args.yes {
        return Ok("y".to_owned());
    }
    write!(io::stderr(), "{question}")?;
    let mut answer = String::new();
    if io::stdin().read_line(&mut answer)? == 0 {
        writeln!(io::stderr())?;
        bail!("no answer came, so nothing was done; --yes goes ahead without asking");
    }
    Ok(answer.trim().to_lowercase())
}

fn ask_secret(prompt: &str) -> anyhow::Result<Option<Secret>> {
    let secret =
        rpassword::prompt_password(prompt).context("cannot ask for a secret without a terminal")?;
    Ok((!secret.is_empty()).then(|| Secret::new(secret)))
}
