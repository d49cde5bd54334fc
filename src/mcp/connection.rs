//! The room, followed only while a call lasts. Between calls nothing is sent, so that no host takes
//! an agent that has ended its turn for one that is listening.

use std::{sync::Arc, time::Duration};

use jiff::Timestamp;
use tokio::time::timeout;

use super::refusal::{Cause, Refusal};
use crate::{
    client::{Follower, RoomClient},
    protocol::*,
    room::{Focus, KnownVersion, Room, Want},
    store::Store,
};

/// With the wait for a turn, this stays within the minute that clients give a call.
const READING: Duration = Duration::from_secs(15);
const AFTER_WRITING: Duration = Duration::from_secs(5);

pub(super) struct Connection {
    pub client: RoomClient,
    /// Where the room is kept between runs, if it is.
    store: Option<Store>,
    follower: Option<Follower>,
    focus: Focus,
    /// As the last call left it.
    known: Option<Arc<Room>>,
}

fn unreachable(why: impl std::fmt::Display) -> Refusal {
    Refusal::new(Cause::Unreachable, format!("the room cannot be read: {why}"))
        .next("try again in a moment, and tell your user if it goes on")
}

fn is_current(room: &Room) -> bool {
    room.link.settled && !room.link.behind_write
}

/// Whether every message is here, each under its own number.
pub(super) fn is_whole(room: &Room) -> bool {
    room.history.is_whole() && !room.lacks_messages() && !room.link.from_disk
}

impl Connection {
    pub fn new(client: RoomClient, store: Option<Store>) -> Self {
        Self { client, store, follower: None, focus: Focus::default(), known: None }
    }

    pub fn now(&self) -> Timestamp {
        self.client.remote.now()
    }

    /// The follower of this call, which begins with a read of all that is new.
    pub fn follower(&mut self) -> Follower {
        if let Some(follower) = &self.follower {
            return follower.clone();
        }
        self.focus = Focus { history: true, ..Focus::default() };
        let client = self.client.clone();
        let follower = match self.known.take() {
            Some(known) => {
                let mut room = Arc::unwrap_or_clone(known);
                room.link.settled = false;
                room.link.trouble = None;
                Follower::resume(client, room, self.focus.clone(), None)
            }
            None => {
                let archive = self.store.as_ref().and_then(|store| store.archive(&client.seat));
                Follower::start(client, self.focus.clone(), archive)
            }
        };
        self.follower.insert(follower).clone()
    }

    /// The room as this call has it, if it has been read.
    pub fn current(&self) -> Option<Arc<Room>> {
        self.follower.as_ref().map(Follower::current).filter(|room| room.is_loaded())
    }

    /// The room as the host has it now. Old work may still be missing if there is very much.
    pub async fn look(&mut self) -> Result<Arc<Room>, Refusal> {
        let began = self.now();
        let follower = self.follower();
        let room = match timeout(READING, follower.until(is_current)).await {
            Ok(room) => room.map_err(unreachable)?,
            Err(_) if follower.current().link.last_read > Some(began) => follower.current(),
            Err(_) => return Err(unreachable("the host has not answered yet")),
        };
        match &room.link.setback {
            _ if is_whole(&room) => Ok(room),
            Some(why) => Err(unreachable(why)),
            None => Err(unreachable("its history is still being fetched")),
        }
    }

    /// The room once it shows what became of a write, or as it is if that takes too long.
    pub async fn after_write(&mut self) -> Arc<Room> {
        let reading = async {
            let room = self.follower().until(|room| !room.link.behind_write).await?;
            // A follower spaces out its reads of one thing, which a new one has no need to.
            if !room.link.settled && is_whole(&room) {
                self.rest();
            }
            self.follower().until(is_current).await
        };
        timeout(AFTER_WRITING, reading).await.ok();
        self.follower().current()
    }

    /// Has the follower hear of changes as they happen, for the rest of this call.
    pub fn listen(&mut self) {
        let follower = self.follower();
        if !std::mem::replace(&mut self.focus.on_screen, true) {
            follower.focus(self.focus.clone());
        }
    }

    /// Reads a version into the room, if it is not there.
    pub async fn version(
        &mut self,
        id: &ArtifactId,
        pick: Pick,
    ) -> Result<Arc<KnownVersion>, Refusal> {
        let follower = self.follower();
        let content = |room: &Room| room.artifacts.get(id)?.content(&pick).cloned();
        if let Some(known) = content(&follower.current()) {
            return Ok(known);
        }
        let want = Want::Version(id.clone(), pick.clone());
        self.focus.versions.push((id.clone(), pick.clone()));
        follower.focus(self.focus.clone());
        let read =
            follower.until(|room| room.failures.contains_key(&want) || content(room).is_some());
        let room = timeout(READING, read).await.map_err(|_| unreachable("the host is slow"))?;
        let room = room.map_err(unreachable)?;
        content(&room).ok_or_else(|| {
            let why = room.failures.get(&want).map(ToString::to_string).unwrap_or_default();
            Refusal::denied(format!("that version cannot be read: {why}"))
        })
    }

    /// Ends the call's following, and keeps what it learned.
    pub fn rest(&mut self) {
        let Some(follower) = self.follower.take() else { return };
        follower.stop();
        let room = follower.current();
        let can_go_on = room.is_loaded() && !room.link.from_disk && !room.history.is_shelved();
        self.known = can_go_on.then_some(room);
    }
}
