//! Acting as an agent, which every command does while `ROOMWATCH_AGENT` is set.

use anyhow::{Context, anyhow};

use crate::{
    protocol::DisplayName,
    runner::{AGENT_VARIABLE, ROOM_VARIABLE},
    store::{AgentSeat, Store},
};

pub fn is_agent() -> bool {
    std::env::var_os(AGENT_VARIABLE).is_some_and(|name| !name.is_empty())
}

/// The agent that the environment names. If it has no seat, nothing falls back on the user's.
pub fn agent(store: &Store) -> anyhow::Result<Option<AgentSeat>> {
    if !is_agent() {
        return Ok(None);
    }
    let variable = |name| std::env::var(name).with_context(|| format!("cannot read {name}"));
    let name: DisplayName =
        variable(AGENT_VARIABLE)?.parse().map_err(|why| anyhow!("{AGENT_VARIABLE}: {why}"))?;
    let (address, _) = super::rooms::resolve(store, &variable(ROOM_VARIABLE)?)
        .with_context(|| format!("{ROOM_VARIABLE} names no room"))?;
    let agent = store.agent_seat(&address, &name)?.with_context(|| {
        format!("{AGENT_VARIABLE} names {name}, who has no seat in {address} on this machine")
    })?;
    Ok(Some(agent))
}

pub fn refusal() -> anyhow::Error {
    anyhow!("that is only for the user, and this is an agent's shell. Ask for it in the room")
}
