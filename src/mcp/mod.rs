//! An MCP server on stdio that is one agent's seat: the third front end over `room` and `writes`.
//!
//! The [`door`] speaks MCP, and hands each call to the one [`Server`], which reads the room, runs
//! the tool and answers with a [`page`]. All that an agent can be told is an *item*, and the seat
//! remembers which it has been given: that is what is new, and what a write may rest on.

mod arguments;
mod comments;
mod connection;
mod deciding;
mod door;
mod names;
mod news;
mod owed;
mod page;
mod publishing;
mod reading;
mod refusal;
mod reviewing;
mod sending;
mod server;
mod sources;
mod tools;
mod working;

use std::{path::PathBuf, pin::pin};

use rmcp::ServiceExt;
use tokio::sync::{mpsc, watch};

use self::{door::Door, server::Server};
use crate::{
    client::Client,
    store::{AgentSeat, Clones},
};

pub struct Setup {
    pub client: Client,
    pub agent: AgentSeat,
    pub clones: Clones,
    pub keep_rooms: bool,
    /// `publish` reads nothing outside it. It has no link in it.
    pub folder: PathBuf,
    /// roomwatch's own folders, which `publish` never reads, wherever they are.
    pub private: Vec<PathBuf>,
    /// A runner starts the agent again when the room needs it, so it need not wait.
    pub is_restarted: bool,
}

/// Serves until the client hangs up, or until `stop`.
pub async fn serve(setup: Setup, stop: impl Future<Output = ()>) -> anyhow::Result<()> {
    let _serving = setup.agent.serve()?;
    let (sender, calls) = mpsc::unbounded_channel();
    let door = Door::new(&setup.agent, sender);
    let (closing, closed) = watch::channel(false);
    let mut working = pin!(Server::new(setup, calls, closed)?.run());
    let listening = async {
        if let Ok(running) = door.serve(rmcp::transport::io::stdio_pipes()).await {
            running.waiting().await.ok();
        }
    };
    tokio::select! {
        () = &mut working => return Ok(()),
        () = listening => {}
        () = stop => {}
    }
    closing.send_replace(true);
    // It gives up a speaking turn, which the room would otherwise wait out.
    working.await;
    Ok(())
}
