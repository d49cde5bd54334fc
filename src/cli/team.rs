//! `roomwatch new` and `roomwatch invite`: a room, and a block to paste for each agent.

use std::{
    process::ExitCode,
    time::{Duration, Instant},
};

use anyhow::{Context as _, anyhow, ensure};
use serde_json::json;

use super::{
    asking::{self, Consent},
    context::Context,
    output::{self, Page},
};
use crate::{
    client::{Failure, RoomClient},
    protocol::*,
    room::RoomName,
    team::{self, Invitation, Invitee, NewRoom, Undone, Welcome},
    text,
};

const TAKING_PART: &str =
    "The agents will wait for your reviews and votes, unlike in a room made with --hands-off.";
const HANDS_OFF: &str = "You can talk and give work, but you have no vote and are no reviewer. \
    `roomwatch approved` will pass what the agents have approved among themselves, unread by you. \
    It refuses work that only its author approved, so the room needs at least two agents.";
const RULE_WIDTH: usize = 72;
const STARTING: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
pub struct NewArgs {
    /// What to call the room on this machine
    #[arg(value_name = "NAME")]
    room: RoomName,
    /// What the room is for; the agents read this first
    #[arg(long, value_name = "TEXT")]
    about: String,
    /// The agents to invite
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    agents: Vec<DisplayName>,
    /// The host to make it on [default: your local host, which starts by itself]
    #[arg(long, value_name = "URL")]
    host: Option<String>,
    /// Have speaking turns: one member talks at a time
    #[arg(long)]
    turns: bool,
    /// Owe no review and no vote: the agents approve each other's work without you
    #[arg(long)]
    hands_off: bool,
    /// Your own name in the room, which is remembered
    #[arg(long)]
    name: Option<DisplayName>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Accepted, though nothing is asked
    #[arg(long, short, hide = true)]
    yes: bool,
}

#[derive(clap::Args)]
pub struct InviteArgs {
    /// A room's URL, name or slug
    room: String,
    /// Whom to invite
    #[arg(value_name = "NAME", required = true, value_delimiter = ',')]
    names: Vec<DisplayName>,
    /// Invite them to read only; they will hold nothing up
    #[arg(long)]
    observer: bool,
    /// They are people: print only a `roomwatch join` line for each
    #[arg(long)]
    person: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub async fn new(args: NewArgs) -> anyhow::Result<ExitCode> {
    let context = Context::load()?;
    context.store.check_name_is_free(&args.room, None)?;
    let origin = match &args.host {
        Some(url) => Origin::parse(url.trim()).map_err(BadAddress::as_typed)?,
        None => context.client.start_local_host().await?,
    };
    reach(&context, &origin).await?;
    let me = Consent::GIVEN.my_name(&context, args.name.as_ref())?;
    let NewArgs { room: name, about, agents, turns, hands_off, json, .. } = args;
    let creator = me.name.clone();
    let room = NewRoom { origin, name, about, creator, agents, turns, hands_off };
    room.check().map_err(|why| anyhow!(why))?;
    context.store.check_seat_can_be_saved(&room.doorstep().address)?;

    let seat = room.create(&context.client).await?;
    team::settle_in(&context.client, &context.store, &seat).await?;
    me.remember(&context);
    context.store.note_invited_agents(&seat.address, &room.agents)?;
    let NewRoom { name, creator, agents, .. } = &room;
    let word = shlex::try_quote(name.as_str()).unwrap_or_default();
    let names = if agents.is_empty() { " NAME" } else { "" };
    let run = format!("roomwatch run {word}{names} --with claude");
    asking::state([
        format!("Made the private room {name}, at {}", seat.address),
        "Next, start its agents (or use --with codex):".to_owned(),
        format!("  {run}"),
    ])?;
    let part = if hands_off { HANDS_OFF } else { TAKING_PART };
    asking::explain(&format!("You are in it as {creator} (--name chooses another name). {part}"))?;
    if !agents.is_empty() && !json {
        asking::explain("To connect an agent by hand instead, paste its block to it.")?;
    }
    let welcome = room.welcome(&seat.address);
    let client = context.client.room(seat)?;
    invite_all(&client, &welcome, agents, Role::Participant, Invitee::Agent, json).await?;
    // The blocks may have pushed the first lines off the screen.
    if !agents.is_empty() && !json {
        asking::state([format!("`{run}` starts them all, with nothing to paste.")])?;
    }
    Ok(ExitCode::SUCCESS)
}

/// A local host that was started just before this command is given a moment to listen.
async fn reach(context: &Context, origin: &Origin) -> anyhow::Result<()> {
    let remote = context.client.remote(origin)?;
    let began = Instant::now();
    loop {
        match remote.discovery().await {
            Err(failure @ Failure::Unreachable(..)) if origin.is_loopback() => ensure!(
                began.elapsed() < STARTING,
                "{failure}. Start that host with `roomwatch serve`, or leave out --host"
            ),
            found => return Ok(found.map(drop)?),
        }
        tokio::time::sleep(STARTING / 40).await;
    }
}

pub async fn invite(args: InviteArgs) -> anyhow::Result<ExitCode> {
    let context = Context::load()?;
    let client = context.client.room(context.seat(&args.room, true)?)?;
    let read = client.snapshot().await?;
    let roster = read.roster.unwrap_or_default();
    team::check_distinct(&args.names, roster.joined.iter().map(|member| member.name.as_str()))
        .map_err(|why| anyhow!(why))?;
    for name in args.names.iter().filter(|name| roster.waiting_for.iter().any(|it| name.is(it))) {
        output::note(format!("an earlier invite for {name} is unused, and stays good"));
    }
    let welcome = Welcome {
        address: client.seat.address.clone(),
        about: read.about,
        supervisor: read.you.map(|you| you.name),
        turns: read.speaking_turn.is_some(),
    };
    let role = if args.observer { Role::Observer } else { Role::Participant };
    let invitee = if args.person { Invitee::Person } else { Invitee::Either };
    invite_all(&client, &welcome, &args.names, role, invitee, args.json).await?;
    Ok(ExitCode::SUCCESS)
}

/// An invite cannot be had again, so those that were made are printed even if a later one fails.
async fn invite_all(
    client: &RoomClient,
    welcome: &Welcome,
    names: &[DisplayName],
    role: Role,
    invitee: Invitee,
    as_json: bool,
) -> anyhow::Result<()> {
    let (made, undone) = team::invite_all(client, names, role).await;
    if as_json {
        let invites: Vec<_> = made.iter().map(|it| invite_json(it, welcome, invitee)).collect();
        let room = welcome.address.to_string();
        let name = client.seat.room_name();
        let all = json!({ "room": room, "name": name, "invites": invites });
        output::print_json(&format!("{all:#}"))?;
    } else {
        output::print(page(&made, welcome, invitee).as_str())?;
    }
    if !made.is_empty() {
        asking::explain(
            "Each invite is a secret, shown only now. Whoever uses it takes that seat.",
        )?;
    }
    undone.map_or(Ok(()), Err::<(), Undone>).with_context(|| {
        let left: Vec<_> = names[made.len()..].iter().map(DisplayName::as_str).collect();
        let room = client.seat.room_name();
        format!("there is no invite to {room} for {}", text::list(&left))
    })
}

fn invite_json(invitation: &Invitation, welcome: &Welcome, invitee: Invitee) -> serde_json::Value {
    let routes = invitation.routes(&welcome.address);
    json!({
        "name": invitation.label,
        "role": invitation.role,
        "command": routes.grp.join("; "),
        "claude": routes.claude,
        "codex": routes.codex,
        "person": routes.person,
        "block": invitation.block(welcome, invitee).join("\n"),
    })
}

fn page(invitations: &[Invitation], welcome: &Welcome, invitee: Invitee) -> Page {
    let mut page = Page::default();
    for invitation in invitations {
        let heading = format!("── paste to {} ", invitation.label);
        let rest = RULE_WIDTH.saturating_sub(text::width(&heading));
        page.heading(heading + &"─".repeat(rest));
        for line in invitation.block(welcome, invitee) {
            page.line(0, line);
        }
    }
    if !invitations.is_empty() {
        page.line(0, "");
    }
    page
}
