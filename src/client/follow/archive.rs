//! Where a followed room is kept between runs.

use std::sync::Arc;

use jiff::Timestamp;

use crate::room::{Room, Update};

/// One stream of updates, which several followers may read and one at a time adds to. A follower
/// that starts to add to it first takes the room as the stream leaves it.
pub trait Archive: Send {
    /// Whether the follower should [`recall`](Self::recall) the room now, so as to be the one that
    /// adds to it. One that is `in_front` reads the whole history, and so goes before the others.
    fn claim(&mut self, in_front: bool) -> bool;

    /// `unread` as the stream leaves it, if that holds a read. Unless `whole`, part may be shelved.
    fn recall(&mut self, unread: Room, whole: bool) -> Option<Room>;

    fn add(&mut self, at: Timestamp, update: &Update);

    /// Stores what has been added, which has made `room`.
    fn store(&mut self, room: &Room);

    /// What has gone wrong with keeping the room, for the user to know.
    fn trouble(&self) -> Option<Arc<str>>;
}
