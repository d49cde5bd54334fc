//! Waiting for a room to be read, with word of how far that has got if it takes a while.

mod many_rooms;

use std::{
    pin::pin,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::anyhow;

pub use self::many_rooms::{ManyRooms, Part};
use super::output;
use crate::{client::Follower, protocol::Seq, room::Room, text};

const EVERY: Duration = Duration::from_secs(2);

pub struct Progress {
    at: Instant,
    said: String,
}

impl Default for Progress {
    fn default() -> Self {
        Self { at: Instant::now(), said: String::new() }
    }
}

impl Progress {
    /// Says how things stand, if it has been a while and they have moved.
    pub fn tell(&mut self, words: impl FnOnce() -> String) {
        if self.at.elapsed() >= EVERY
            && let Some(said) = Some(words()).filter(|words| *words != self.said)
        {
            output::note(&said);
            *self = Self { at: Instant::now(), said };
        }
    }
}

pub async fn settle(follower: Follower) -> anyhow::Result<(Follower, Arc<Room>)> {
    let mut progress = Progress::default();
    let room = {
        let mut settled = pin!(follower.settled());
        loop {
            match tokio::time::timeout(EVERY, &mut settled).await {
                Ok(room) => break room.map_err(|why| anyhow!(why))?,
                Err(_) => progress.tell(|| how_far(&follower.current())),
            }
        }
    };
    tell_upsets(&room);
    Ok((follower, room))
}

/// Says what this run has found amiss with the room's past, or with its copy on disk.
pub fn tell_upsets(room: &Room) {
    let rewrite = room.history.rewrite.filter(|_| room.link.found_another_past);
    let upsets = rewrite
        .map(|it| it.to_string())
        .into_iter()
        .chain(room.link.unkept.as_deref().map(str::to_owned));
    for upset in upsets {
        output::note(format!("{}: {upset}", room.name()));
    }
}

fn how_far(room: &Room) -> String {
    let history = &room.history;
    match history.backfilled {
        _ if !room.is_loaded() || room.link.from_disk => {
            format!("waiting for {}…", room.address.origin)
        }
        Some(Seq(0)) | None => {
            format!("reading the room: {} so far…", text::count(room.actions.len(), "action"))
        }
        Some(through) => format!("reading the history: {through} of {} events…", history.opened_at),
    }
}
