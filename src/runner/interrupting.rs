//! "Stop and tell it": ending an agent's run, posting the user's message, and starting it again.

use std::{slice, time::Duration};

use tokio::time::timeout;

use super::{give_order, upkeep};
use crate::{
    client::{Client, Failure, Follower, Outcome},
    protocol::*,
    room::Room,
    store::{AgentSeat, Order, Store},
};

/// How long it waits for a turn that is held by someone whom this machine does not run.
const TURN_PATIENCE: Duration = Duration::from_secs(60);

pub struct Interruption {
    pub client: Client,
    pub store: Store,
    /// On the user's seat.
    pub follower: Follower,
    pub agent: ParticipantId,
}

impl Interruption {
    /// Returns what became of the message, and whatever else there is to say. Unless the message is
    /// known to have been posted, the agent stays stopped.
    pub async fn tell(&self, message: &Write, key: &IdempotencyKey) -> (Outcome, Option<String>) {
        let agent = match self.stop().await {
            Ok(agent) => agent,
            Err(why) => return (Outcome::Refused(Failure::NotSent(format!("{why:#}"))), None),
        };
        let outcome = match self.take_the_floor().await {
            Ok(fence) => self.follower.write(message, &fence, key).await,
            Err(failure) => Outcome::Refused(failure),
        };
        if matches!(outcome, Outcome::Done(_)) {
            let restarted = give_order(slice::from_ref(&agent), Order::Restart).await;
            return (outcome, restarted.err().map(|why| format!("It was not restarted: {why:#}.")));
        }
        upkeep::give_up_turn(&self.follower.current(), &self.follower.client).await.ok();
        (outcome, Some(format!("{} stays stopped.", agent.name)))
    }

    async fn stop(&self) -> anyhow::Result<AgentSeat> {
        let mut agents = self.agents();
        agents.retain(|agent| agent.seat.participant.as_ref() == Some(&self.agent));
        give_order(&agents, Order::Stop).await?;
        Ok(agents.remove(0))
    }

    fn agents(&self) -> Vec<AgentSeat> {
        self.store.agent_seats(&self.follower.client.seat.address)
    }

    /// The message answers nothing, so it needs a fence only to prove a speaking turn.
    async fn take_the_floor(&self) -> Result<Fence, Failure> {
        let room = self.follower.current();
        let Some(turn) = &room.turn else { return Ok(Fence::default()) };
        if turn.own.is_none() {
            let request_id = TurnRequestId::fresh(self.follower.client.remote.now());
            let request =
                Write::Turn { operation: TurnOperation::Request, request_id, epoch: None };
            let key = IdempotencyKey::fresh();
            self.follower.write(&request, &Fence::default(), &key).await.into_result()?;
        }
        self.follower.read_again().await;
        self.clear_the_queue(&self.follower.current()).await;
        self.follower.read_again().await;
        let is_mine = |room: &Room| room.my_grant().is_some() && room.fence.observation.is_some();
        match timeout(TURN_PATIENCE, self.follower.until(is_mine)).await {
            Ok(Ok(room)) => Ok(room.fence.clone()),
            Ok(Err(why)) => Err(Failure::NotSent(why)),
            Err(_) => Err(Failure::NotSent("another member still has the turn to speak".into())),
        }
    }

    /// The user is in the queue by now, so an agent that asks again comes after them.
    async fn clear_the_queue(&self, room: &Room) {
        let mut agents = self.agents();
        agents.retain(|agent| agent.program().has_runner());
        let releases = agents.into_iter().map(|agent| async move {
            upkeep::give_up_turn(room, &self.client.room(agent.seat)?).await
        });
        futures::future::join_all(releases).await;
    }
}
