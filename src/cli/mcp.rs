//! `roomwatch mcp`: finding or taking an agent's seat, and serving it.

use std::{path::Path, process::ExitCode};

use anyhow::{Context as _, ensure};

use super::{
    context::{Context, secret_from_env},
    signal,
};
use crate::{
    mcp::{self, Setup},
    protocol::*,
    store::{AgentSeat, Clones, Store},
    team::{self, Admission},
};

#[derive(clap::Args)]
#[command(
    after_help = "The seat is taken once, with the invite in GRP_INVITE or else by your own \
seat inviting the agent, and is saved apart from yours. Under `roomwatch run`, no argument is needed."
)]
pub struct Args {
    /// A room's URL, name or slug
    #[arg(requires = "name")]
    room: Option<String>,
    /// The agent whose seat it is
    #[arg(long = "as", value_name = "NAME", requires = "room")]
    name: Option<DisplayName>,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let context = Context::load()?;
    let users_store = Store::locate()?;
    let running_as = super::acting::agent(&users_store)?;
    let is_restarted = running_as.is_some();
    let agent = match (args.room.zip(args.name), running_as) {
        (Some((room, name)), Some(agent)) => {
            let (address, _) = context.address(&room)?;
            ensure!(
                address == agent.seat.address && agent.name.is(name.as_str()),
                "this program runs as {} in {}, and can take no other seat",
                agent.name,
                agent.seat.room_name()
            );
            agent
        }
        (None, Some(agent)) => agent,
        (Some((room, name)), None) => take_seat(&context, &room, &name).await?,
        (None, None) => anyhow::bail!("say whose seat it is: roomwatch mcp ROOM --as NAME"),
    };
    let folder = Path::new(".").canonicalize().context("cannot find the working folder")?;
    let private = users_store.folders().into_iter().filter_map(|it| it.canonicalize().ok());
    let setup = Setup {
        private: private.collect(),
        client: context.client,
        agent,
        clones: Clones(context.config.clones),
        keep_rooms: context.config.keep_rooms,
        folder,
        is_restarted,
    };
    mcp::serve(setup, signal::stop_or_hang_up()?).await?;
    Ok(ExitCode::SUCCESS)
}

async fn take_seat(context: &Context, room: &str, name: &DisplayName) -> anyhow::Result<AgentSeat> {
    let (address, pasted) = context.address(room)?;
    let admission = Admission {
        invite: pasted.invite.or_else(|| secret_from_env("GRP_INVITE")),
        token: pasted.token.or_else(|| secret_from_env("GRP_TOKEN")),
        inviter: context.store.seat(&address)?,
    };
    team::seat_agent(&context.client, &context.store, &address, name, admission).await
}
