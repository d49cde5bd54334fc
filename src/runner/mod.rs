//! Starting each agent's program whenever its room needs it.
//!
//! One follower, on the user's seat, serves the whole team, so watching costs the agents nothing and
//! is never taken for their own reading. Windows see and steer a runner through files alone.

mod attendant;
mod capture;
mod demand;
mod interrupting;
mod orders;
mod process;
mod prompt;
mod recipe;
mod schedule;
mod transcript;
mod upkeep;

use std::sync::Arc;

use anyhow::Context;
use jiff::tz::TimeZone;
use tokio::{
    sync::{mpsc, watch},
    task::JoinSet,
    time::Instant,
};

pub use self::{
    interrupting::Interruption,
    orders::give_order,
    recipe::{AGENT_VARIABLE, Assistant, Choice, ROOM_VARIABLE, Recipe},
};
use crate::{
    client::{Client, Follower, RoomClient},
    protocol::ParticipantId,
    store::{AgentSeat, Store},
};

/// One agent of the team.
#[derive(Clone)]
pub struct Member {
    pub agent: AgentSeat,
    pub id: ParticipantId,
    recipe: Recipe,
    client: RoomClient,
}

/// The agents of one room that this process runs.
pub struct Runner {
    shared: Arc<Shared>,
    attendants: JoinSet<bool>,
    has_failed: bool,
}

struct Shared {
    store: Store,
    follower: Follower,
    /// The members who are known to be people.
    people: Vec<ParticipantId>,
    zone: TimeZone,
    began: Instant,
    stop: watch::Sender<bool>,
    log: Log,
}

/// Where a runner says what happens, in sentences.
pub struct Log {
    /// What a window would show by itself, such as a run's start.
    pub events: Option<mpsc::UnboundedSender<String>>,
    pub troubles: mpsc::UnboundedSender<String>,
}

impl Member {
    pub fn new(client: &Client, agent: AgentSeat, recipe: Recipe) -> anyhow::Result<Self> {
        let id = agent.seat.participant.clone();
        Ok(Self {
            id: id.with_context(|| format!("the host did not say who {} is", agent.name))?,
            client: client.room(agent.seat.clone())?,
            agent,
            recipe,
        })
    }
}

impl Runner {
    /// `follower` has read the room.
    pub fn start(
        store: Store,
        follower: Follower,
        team: Vec<Member>,
        zone: TimeZone,
        log: Log,
    ) -> Self {
        let people = known_people(&store, &follower);
        let stop = watch::Sender::new(false);
        let shared =
            Arc::new(Shared { store, follower, people, zone, began: Instant::now(), stop, log });
        let mut attendants = JoinSet::new();
        for member in team {
            let shared = shared.clone();
            attendants.spawn(async move {
                let attended = attendant::attend(member.clone(), shared.clone()).await;
                if let Err(error) = &attended {
                    shared.warn(&member, &format!("cannot be run: {error:#}"));
                }
                attended.is_err()
            });
        }
        Self { shared, attendants, has_failed: false }
    }

    /// Returns when no agent is left to run, as when the room is closed.
    pub async fn finished(&mut self) {
        while let Some(has_failed) = self.attendants.join_next().await {
            self.has_failed |= has_failed.unwrap_or(true);
        }
    }

    /// Ends every run and gives up the agents' turns. Returns whether any could not be run.
    pub async fn stop(mut self) -> bool {
        self.shared.stop.send_replace(true);
        self.finished().await;
        self.has_failed
    }
}

/// No host says who is a person. These are known to be: the user, and whoever made the room, unless
/// this machine holds that seat for an agent. Anyone else has to address an agent to start it.
fn known_people(store: &Store, follower: &Follower) -> Vec<ParticipantId> {
    let room = follower.current();
    let agents = store.agent_seats(&room.address);
    let is_agent = |id| agents.iter().any(|agent| agent.seat.participant.as_ref() == Some(id));
    let people = [room.people.me(), room.operator()].into_iter().flatten();
    people.filter(|id| !is_agent(id)).cloned().collect()
}

impl Shared {
    fn is_stopping(&self) -> bool {
        *self.stop.borrow()
    }

    async fn stopping(&self) {
        self.stop.subscribe().wait_for(|stop| *stop).await.ok();
    }

    fn log(&self, member: &Member, what: &str) {
        if let Some(events) = &self.log.events {
            events.send(format!("{} {what}.", member.agent.name)).ok();
        }
    }

    fn warn(&self, member: &Member, what: &str) {
        self.log.troubles.send(format!("{} {what}.", member.agent.name)).ok();
    }
}
