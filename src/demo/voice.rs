//! How an agent speaks: it waits for its turn, composes for a while, and makes way for the user.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use anyhow::Result;
use tokio::{
    sync::mpsc,
    time::{Instant, sleep},
};

use super::actor::Actor;
use crate::protocol::*;

/// How long an agent composes a remark that nobody is waiting for.
const AT_LEISURE: Duration = Duration::from_secs(20);
const GLANCE: Duration = Duration::from_millis(400);

#[derive(Clone)]
pub struct Line {
    text: String,
    stance: Option<Stance>,
}

impl From<&str> for Line {
    fn from(text: &str) -> Self {
        Self { text: text.into(), stance: None }
    }
}

impl From<(Stance, &str)> for Line {
    fn from((stance, text): (Stance, &str)) -> Self {
        Self { text: text.into(), stance: Some(stance) }
    }
}

impl Line {
    pub fn into_write(self) -> Write {
        Write::Discuss { body: self.text, stance: self.stance }
    }
}

/// How many answers to the user are waiting to be said in one room.
pub type Hurry = Arc<AtomicUsize>;

#[derive(Clone, Copy, PartialEq)]
enum Pace {
    Leisure,
    Prompt,
}

#[derive(Clone)]
pub struct Voice {
    lines: mpsc::UnboundedSender<(Line, Pace)>,
    hurry: Hurry,
}

impl Voice {
    /// The voice, and the task that speaks for it.
    pub fn new(
        actor: Actor,
        user: ParticipantId,
        hurry: Hurry,
    ) -> (Self, impl Future<Output = ()>) {
        let (lines, mut unsaid) = mpsc::unbounded_channel();
        let speaker = Speaker { actor, user, hurry: hurry.clone() };
        let speaking = async move {
            while let Some((line, pace)) = unsaid.recv().await {
                // The user can close the room or make an agent an observer; then it goes unsaid.
                _ = speaker.say(line).await;
                speaker.hurry.fetch_sub(usize::from(pace == Pace::Prompt), Relaxed);
            }
        };
        (Self { lines, hurry }, speaking)
    }

    pub fn remark(&self, line: Line) {
        _ = self.lines.send((line, Pace::Leisure));
    }

    /// Cuts short whoever is composing, so that it is said within moments.
    pub fn answer(&self, line: impl Into<Line>) {
        self.hurry.fetch_add(1, Relaxed);
        _ = self.lines.send((line.into(), Pace::Prompt));
    }
}

struct Speaker {
    actor: Actor,
    user: ParticipantId,
    hurry: Hurry,
}

impl Speaker {
    async fn say(&self, line: Line) -> Result<()> {
        self.wait_for_the_floor().await?;
        self.actor.compose().await?;
        let done = Instant::now() + AT_LEISURE;
        loop {
            sleep(GLANCE).await;
            if Instant::now() >= done || self.hurry.load(Relaxed) > 0 || self.user_queues().await? {
                return self.actor.send(line.into_write()).await.map(drop);
            }
        }
    }

    /// The turn as it stands, or after the given request has been granted or ended.
    async fn turn(&self, awaited: Option<&TurnRequestId>) -> Result<Option<SpeakingTurn>> {
        // No decision has so high a number, so only the turn can end this wait.
        let mut query = vec![("for", "completion"), ("since_seq", "1000000")];
        query.push(awaited.map_or(("wait", "0"), |id| ("turn_request", id.as_str())));
        Ok(self.actor.client.get::<TurnAnswer>(&["next-action"], &query).await?.speaking_turn)
    }

    async fn wait_for_the_floor(&self) -> Result<()> {
        let mut awaited = None;
        while let Some(turn) = self.turn(awaited.as_ref()).await? {
            if turn.own_grant().is_some() {
                break;
            }
            awaited = turn.own.map(|own| own.request_id);
            if awaited.is_none() {
                self.actor.ask_for_turn().await?;
            }
        }
        Ok(())
    }

    async fn user_queues(&self) -> Result<bool> {
        let queue =
            self.turn(None).await?.and_then(|turn| turn.roomwatch_queue).unwrap_or_default();
        Ok(queue.iter().any(|queued| queued.participant_id == self.user))
    }
}
