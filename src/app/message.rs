//! What goes into the app, and what comes out. Rooms are numbered in the order that their
//! addresses were first added.

use std::{path::PathBuf, sync::Arc};

use super::Job;
use crate::{
    client::{Call, Outcome, Seat},
    config::Theme,
    inbox::{Need, NeedId},
    protocol::*,
    room::{Focus, Room},
    store::{Change, Keep, Order, Progress, Recalled, Unsent},
    writes::room::Founding,
};

pub enum Msg {
    Input(crossterm::event::Event),
    /// Characters that came in one instant: typed ahead, or pasted with nothing to mark it.
    /// Enter is `\r`.
    Burst(String),
    Tick,
    /// How far the reviews of a room have come, in any window.
    Progressed(usize, Vec<Progress>),
    /// The answer to [`Effect::Recall`].
    Recalled {
        room: usize,
        edits: u64,
        unsent: Unsent,
    },
    Added {
        seat: Arc<Seat>,
        room: Arc<Room>,
        recalled: Recalled,
        show: bool,
    },
    Room(usize, Arc<Room>),
    Wrote(IdempotencyKey, Outcome),
    /// A job has ended, and the next frame takes what it made.
    Ran,
    /// What the editor or a file gave, for the open form.
    Text(Result<String, String>),
    /// What to say of an [`Effect::Copy`].
    Copied(Result<String, String>),
    Calls(Vec<Arc<Call>>),
    Trouble(String),
    /// A runner has carried out an [`Effect::Order`].
    Obeyed(String),
    Changed(Change),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    Room(usize),
    /// For creating a room.
    Host(Founding),
}

#[derive(Debug)]
pub enum Effect {
    Write {
        target: Target,
        write: Box<Write>,
        fence: Fence,
        key: IdempotencyKey,
    },
    /// Answered by [`Msg::Wrote`], as a write is.
    StopAndTell {
        room: usize,
        agent: ParticipantId,
        message: Box<Write>,
        key: IdempotencyKey,
    },
    Order {
        room: usize,
        agents: Vec<ParticipantId>,
        order: Order,
    },
    Focus(usize, Focus),
    /// A write that comes after it waits until it is on disk.
    Keep(usize, Keep),
    /// Looks for what other windows have shared or left.
    Recall {
        room: usize,
        edits: u64,
    },
    Run(Job),
    Edit(String),
    ReadFile(PathBuf),
    /// `lead` goes before what is said of it.
    Copy {
        text: String,
        lead: String,
    },
    /// Rings the terminal, and sends a desktop notification unless another window has.
    Notify(Arc<Room>, Box<Need>),
    /// Runs the notification command, unless that has been done for this need.
    Tell(Arc<Room>, Box<Need>),
    /// These needs are no longer open, so a command that failed for one is not tried again.
    Withdraw(Address, std::collections::HashSet<NeedId>),
    Follow(Box<Seat>),
    Unfollow(usize),
    Title(String),
    UseTheme(Box<Theme>),
    Watch(Address),
    StartDemo,
    Redraw,
    Suspend,
    Quit,
}
