//! The demo: scripted agents on an embedded host, which use `client` like anyone else.
//!
//! A scene is first laid with the host's clock set back, so that it opens in mid-story with
//! believable ages. Then the clock returns to the present and the agents react to the user.

mod actor;
mod agent;
mod scenes;
mod stage;
mod troubles;
mod troupe;
mod voice;

use anyhow::Context;
use tokio::{sync::broadcast, task::JoinSet};

use self::stage::Stage;
use crate::{
    client::Seat,
    host::{self, Options, Running, TurnLeases},
};

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub enum Scene {
    /// Three agents prepare a release plan, and yours is the last review missing
    #[default]
    Release,
    /// A review cannot end, because one reviewer has gone silent
    MissingReviewer,
    /// An agent keeps taking the speaking turn and says nothing, while two others queue
    AbandonedTurn,
    /// The holder of overdue work has let its lease run out
    VanishedHolder,
    /// A document grows with every round of review, and never passes
    ReviewSpiral,
    /// An agent's posts are refused again and again, as another keeps talking
    SlowAgent,
    /// A review waits for an agent whose process has died
    DeadAgent,
    /// Eight rooms at once: some healthy, some stuck, one concluded
    Fleet,
}

/// A scene that is playing. Dropping it stops the agents and the host.
pub struct Demo {
    /// The user's seat in each room: `supervisor`, a participant and the operator.
    pub seats: Vec<Seat>,
    _agents: JoinSet<()>,
    _host: Running,
}

pub async fn start(scene: Scene) -> anyhow::Result<Demo> {
    let stories = scenes::stories(scene);
    let invites = broadcast::Sender::new(8);
    let host = host::start(Options {
        reseated: Some(invites.clone()),
        slugs: stories.iter().map(|story| story.slug().to_owned()).collect(),
        turns: TurnLeases { held: 180, ..TurnLeases::default() },
        ..Options::default()
    })
    .await?;

    let mut stage = Stage::new(&host, invites)?;
    let mut troupes = Vec::new();
    for story in stories {
        let troupe = story.lay(&mut stage).await;
        troupes.push(troupe.with_context(|| format!("cannot set up the demo's {}", story.slug()))?);
    }
    stage.ago(0);

    let seats = troupes.iter().map(|troupe| troupe.user.clone()).collect();
    let mut agents = JoinSet::new();
    for troupe in troupes {
        troupe.play(&mut agents);
    }
    Ok(Demo { seats, _agents: agents, _host: host })
}
