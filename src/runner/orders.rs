//! Steering a runner from any window or command on this machine.

use std::time::Duration;

use anyhow::{bail, ensure};
use futures::future::join_all;
use tokio::time::Instant;

use crate::{
    store::{AgentSeat, Order},
    text,
};

/// Longer than a runner may take to end a program and give up its turn.
const PATIENCE: Duration = Duration::from_secs(12);
const GLANCE: Duration = Duration::from_millis(25);

/// Returns once the agents' runners have done it, with a sentence that says so.
pub async fn give_order(agents: &[AgentSeat], order: Order) -> anyhow::Result<String> {
    ensure!(!agents.is_empty(), "no `roomwatch run` on this machine runs an agent of that room");
    let results = join_all(agents.iter().map(|agent| order_one(agent, order))).await;
    results.into_iter().collect::<anyhow::Result<()>>()?;
    let names: Vec<_> = agents.iter().map(|agent| agent.name.as_str()).collect();
    let names = text::list(&names);
    Ok(match order {
        Order::Stop => format!("Stopped {names}."),
        Order::Pause => format!("Paused {names}. A run that is under way will finish."),
        Order::Restart => format!("Restarted {names}."),
    })
}

async fn order_one(agent: &AgentSeat, order: Order) -> anyhow::Result<()> {
    let AgentSeat { name, seat, .. } = agent;
    let files = agent.program();
    let room = seat.room_name();
    ensure!(files.has_runner(), "nothing is running {name}: `roomwatch run {room}` would");
    let leaving = files.clone();
    let left = tokio::task::spawn_blocking(move || leaving.leave_order(order)).await??;
    let began = Instant::now();
    while left.is_waiting() {
        if !files.has_runner() {
            left.remove();
            bail!("the `roomwatch run` that ran {name} has ended");
        }
        ensure!(
            began.elapsed() < PATIENCE,
            "the `roomwatch run` that runs {name} has not answered, and may be suspended. It will \
             do this when it goes on"
        );
        tokio::time::sleep(GLANCE).await;
    }
    Ok(())
}
