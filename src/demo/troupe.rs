//! One room's agents together: who is present, in what temper, and their talk among themselves.

use std::time::Duration;

use anyhow::Result;
use tokio::{task::JoinSet, time::sleep};

use super::{
    actor::Actor,
    agent::{Agent, BEAT, Temper},
    stage::{Cast, Part},
    troubles,
    voice::{Hurry, Line, Voice},
};
use crate::{
    client::Seat,
    protocol::{ParticipantId, Seq},
};

const BETWEEN_EXCHANGES: Duration = Duration::from_secs(55);

/// A room's agents, ready to play.
pub struct Troupe {
    pub user: Seat,
    cast: Cast,
    tempers: Vec<(ParticipantId, Temper)>,
    exchanges: Vec<[(ParticipantId, Line); 2]>,
    /// The last event of the past.
    laid: Seq,
}

impl Troupe {
    pub async fn of(cast: Cast) -> Result<Self> {
        let laid = cast.user.client.snapshot().await?.current_through.unwrap_or_default();
        let user = Seat::clone(&cast.user.client.seat);
        Ok(Self { user, cast, tempers: Vec::new(), exchanges: Vec::new(), laid })
    }

    pub fn with(mut self, who: Part, temper: Temper) -> Self {
        self.tempers.push((who(&self.cast).id.clone(), temper));
        self
    }

    /// Adds a remark and its answer to what the agents say among themselves.
    pub fn then(mut self, exchange: [(Part, Line); 2]) -> Self {
        self.exchanges.push(exchange.map(|(who, line)| (who(&self.cast).id.clone(), line)));
        self
    }

    pub fn play(self, tasks: &mut JoinSet<()>) {
        let Cast { user, product, docs, security } = self.cast;
        let hurry = Hurry::default();
        let mut present = Vec::new();
        for actor in [product, docs, security] {
            let temper = self.tempers.iter().find(|(id, _)| *id == actor.id);
            match temper.map(|(_, temper)| temper.clone()).unwrap_or_default() {
                Temper::Absent => {}
                Temper::Mute => drop(tasks.spawn(hog_the_floor(actor))),
                Temper::Dead(invites) => {
                    let user = user.id.clone();
                    let read = self.laid;
                    tasks.spawn(come_back(troubles::replacement(actor, &invites), user, read));
                }
                temper => present.push((actor, temper)),
            }
        }
        let colleagues: Vec<_> = present.iter().map(|(actor, _)| actor.name).collect();
        let mut voices = Vec::new();
        for (actor, temper) in present {
            let (voice, speaking) = Voice::new(actor.clone(), user.id.clone(), hurry.clone());
            voices.push((actor.id.clone(), voice.clone()));
            let user = user.id.clone();
            let colleagues = colleagues.clone();
            let agent =
                Agent { actor, temper, voice, user, colleagues, read: self.laid, begun: None };
            tasks.spawn(speaking);
            tasks.spawn(agent.run());
        }
        tasks.spawn(async move {
            for exchange in self.exchanges {
                for (speaker, line) in exchange {
                    voices
                        .iter()
                        .filter(|(id, _)| *id == speaker)
                        .for_each(|it| it.1.remark(line.clone()));
                    sleep(BEAT).await;
                }
                sleep(BETWEEN_EXCHANGES).await;
            }
        });
    }
}

async fn come_back(
    replacement: impl Future<Output = Result<Actor>>,
    user: ParticipantId,
    read: Seq,
) {
    let Ok(actor) = replacement.await else { return };
    let (voice, speaking) = Voice::new(actor.clone(), user.clone(), Hurry::default());
    voice.answer(
        "I am a new process in this seat. I have read the room, and will answer what is owed.",
    );
    let temper = Temper::Willing;
    let colleagues = Vec::new();
    tokio::join!(
        speaking,
        Agent { actor, temper, voice, user, colleagues, read, begun: None }.run()
    );
}

async fn hog_the_floor(actor: Actor) {
    while actor.ask_for_turn().await.is_ok() {
        sleep(Duration::from_secs(20)).await;
    }
}
