//! Keeping a [`Room`] current, and the handle through which it is read and written to.

mod archive;
mod reads;
mod side_reads;
mod task;
mod vouch;

use std::sync::Arc;

use jiff::Timestamp;
use tokio::sync::{mpsc, oneshot, watch};

pub use self::archive::Archive;
use self::task::Following;
use super::{Outcome, RoomClient};
use crate::{
    protocol::*,
    room::{Focus, Room, Update},
};

/// Receives every update with the host's time, in the order applied.
pub type Tap = mpsc::UnboundedSender<(Timestamp, Update)>;

/// A handle on a followed room. Following stops when the last handle is dropped.
#[derive(Clone)]
pub struct Follower {
    pub client: RoomClient,
    pub room: watch::Receiver<Arc<Room>>,
    commands: mpsc::UnboundedSender<Command>,
}

enum Command {
    Stop,
    Focus(Focus),
    Remember(Vec<ActionId>),
    /// Takes in a count of the messages, and answers once the room is known to be the host's.
    Confirm(Option<Box<RoomRead>>, oneshot::Sender<()>),
    /// Answers once a read that has not begun yet is complete.
    ReadAgain(oneshot::Sender<()>),
    Learn(Box<Update>),
    /// Artifacts that were read after that event.
    Keep(Seq, Vec<Artifact>, oneshot::Sender<()>),
    Wrote(Option<Box<Answered>>, oneshot::Sender<()>),
}

impl RoomClient {
    /// The room, with nothing known of it yet.
    pub fn unread_room(&self) -> Room {
        let mut room = Room::new(self.seat.address.clone(), self.seat.participant.clone());
        room.name.clone_from(&self.seat.name);
        room
    }
}

impl Follower {
    /// With an archive, starts from what that holds and keeps it current.
    pub fn start(client: RoomClient, focus: Focus, archive: Option<Box<dyn Archive>>) -> Self {
        let room = client.unread_room();
        Following::spawn(client, room, focus, archive, None)
    }

    /// Reads on from what is already known of the room, such as the end of a recording.
    pub fn resume(client: RoomClient, mut room: Room, focus: Focus, tap: Option<Tap>) -> Self {
        room.name.clone_from(&client.seat.name);
        Following::spawn(client, room, focus, None, tap)
    }

    pub fn current(&self) -> Arc<Room> {
        self.room.borrow().clone()
    }

    pub fn focus(&self, focus: Focus) {
        self.tell(Command::Focus(focus));
    }

    /// Ends the following, whoever else holds a handle.
    pub fn stop(&self) {
        self.tell(Command::Stop);
    }

    /// Offers the ids of actions seen in an earlier run, since no host lists finished ones.
    pub fn remember(&self, ids: Vec<ActionId>) {
        self.tell(Command::Remember(ids));
    }

    /// Applies what this machine knows of the room, in place of what it knew before. It is never
    /// recorded or saved.
    pub fn learn(&self, update: Update) {
        self.tell(Command::Learn(update.into()));
    }

    /// Saves with the room some artifacts that were read beside the follower, when it had got as far
    /// as `cursor`. If it has got further, they may be out of date, and are dropped.
    pub async fn keep_artifacts(&self, cursor: Seq, artifacts: Vec<Artifact>) {
        let (kept, wait) = oneshot::channel();
        self.tell(Command::Keep(cursor, artifacts, kept));
        wait.await.ok();
    }

    /// Returns once a complete read that began after this call has been shown, or has failed.
    pub async fn read_again(&self) {
        let (shown, wait) = oneshot::channel();
        self.tell(Command::ReadAgain(shown));
        wait.await.ok();
    }

    /// Writes, shows what came back, and reads the room again whatever the outcome.
    pub async fn write(&self, write: &Write, fence: &Fence, key: &IdempotencyKey) -> Outcome {
        let outcome = match self.vouch_for(write, fence).await {
            Ok(()) => self.client.write(write, fence, key).await,
            Err(failure) => Outcome::Refused(failure),
        };
        let answer = if let Outcome::Done(answer) = &outcome { Some(answer.clone()) } else { None };
        let (shown, wait) = oneshot::channel();
        self.tell(Command::Wrote(answer, shown));
        wait.await.ok();
        outcome
    }

    /// Waits for a state of the room, or for the reason that it cannot be read.
    pub async fn until(&self, ready: impl Fn(&Room) -> bool) -> Result<Arc<Room>, String> {
        let is_read = |room: &Room| room.is_loaded() && !room.link.from_disk;
        let mut rooms = self.room.clone();
        let room = rooms
            .wait_for(|room| room.link.trouble.is_some() || (is_read(room) && ready(room)))
            .await;
        let room = room.map_err(|error| error.to_string())?.clone();
        room.link.trouble.as_ref().map(ToString::to_string).map_or(Ok(room), Err)
    }

    /// Waits until there is something to show, if only from the disk.
    pub async fn known(&self) -> Result<(), String> {
        let mut rooms = self.room.clone();
        let room = rooms.wait_for(|room| room.is_loaded() || room.link.trouble.is_some()).await;
        let room = room.map_err(|error| error.to_string())?;
        match (&room.link.trouble, &room.link.unkept) {
            (Some(why), Some(unkept)) if !room.is_loaded() => Err(format!("{why}; and {unkept}")),
            (Some(why), None) if !room.is_loaded() => Err(why.to_string()),
            _ => Ok(()),
        }
    }

    /// Waits until everything that the focus calls for has been read, and fails if some could not be.
    pub async fn settled(&self) -> Result<Arc<Room>, String> {
        let room = self.until(|room| room.link.settled).await?;
        room.link.setback.as_ref().map(ToString::to_string).map_or(Ok(room), Err)
    }

    fn tell(&self, command: Command) {
        // The task outlives every handle, unless the runtime is shutting down.
        self.commands.send(command).ok();
    }
}
