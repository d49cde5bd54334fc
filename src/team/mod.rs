//! Taking seats and giving them out: a new room, its invites, and a join. The app and the
//! commands share these.

mod agent_seat;
mod invitation;

pub use self::{
    agent_seat::{Admission, SeatedElsewhere, seat_agent},
    invitation::{Invitation, Invitee, Routes, Welcome},
};
use crate::{
    client::{Client, Failure, Outcome, RoomClient, Seat, SeatSource},
    inbox::{Look, Marks},
    protocol::*,
    store::Store,
};
pub use crate::{
    protocol::LOCAL_HOST,
    writes::room::{COMMITMENT, NewRoom, check_distinct},
};

/// A write that is not known to have taken effect.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Undone {
    #[error(transparent)]
    Refused(Failure),
    /// With what may have come of it.
    #[error("{0}. {1}")]
    Unknown(Failure, &'static str),
}

impl NewRoom {
    /// The seat that stands for the host until there is a room.
    pub fn doorstep(&self) -> Seat {
        let address = Address { origin: self.origin.clone(), slug: "new".to_owned() };
        Seat { name: Some(self.name.clone()), ..Seat::anonymous(address) }
    }

    pub fn welcome(&self, address: &Address) -> Welcome {
        Welcome {
            address: address.clone(),
            about: Some(self.about.clone()),
            supervisor: Some(self.creator.to_string()),
            turns: self.turns,
        }
    }

    /// The creator's seat, which is not saved yet.
    pub async fn create(&self, client: &Client) -> Result<Seat, Undone> {
        let host = client.room(self.doorstep()).map_err(Undone::Refused)?;
        let support = host.remote.discovery().await.and_then(|it| Ok(it.negotiate()?));
        if self.turns && support.map_err(Undone::Refused)?.is_base() {
            return Err(Undone::Refused(Failure::NotSent("this host has no turns".to_owned())));
        }
        let lost = "A room may have been made, but nobody holds a seat in it";
        seat_from(&host, &self.write(), lost).await.map(|(seat, _)| seat)
    }
}

pub async fn invite(
    room: &RoomClient,
    label: &DisplayName,
    role: Role,
) -> Result<Invitation, Undone> {
    let write = Write::Invite { label: label.to_string(), role: role.clone() };
    let lost = "An invite may have been made that nobody holds, and the room may wait for it";
    let answer = send(room, &write, lost).await?;
    Invitation::of(label.to_string(), role, &answer).ok_or_else(|| unsaid("the invite", lost))
}

/// The invites in the order of `names`, up to the first that could not be made.
pub async fn invite_all(
    room: &RoomClient,
    names: &[DisplayName],
    role: Role,
) -> (Vec<Invitation>, Option<Undone>) {
    let mut made = Vec::new();
    for name in names {
        match invite(room, name, role.clone()).await {
            Ok(invitation) => made.push(invitation),
            Err(undone) => return (made, Some(undone)),
        }
    }
    (made, None)
}

/// The new seat, which is not saved yet, and its role.
pub async fn join(
    room: &RoomClient,
    name: &DisplayName,
    invite: Option<Secret>,
    password: Option<Secret>,
) -> Result<(Seat, Option<Role>), Undone> {
    let write = Write::Join { display_name: Some(name.to_string()), invite, password };
    let lost =
        "A seat may have been made: ask the operator to check the roster before you join again";
    let (seat, role) = seat_from(room, &write, lost).await?;
    Ok((Seat { address: room.seat.address.clone(), ..seat }, role))
}

/// Saves a new seat, and notes that what is said from now on is news.
pub async fn settle_in(client: &Client, store: &Store, seat: &Seat) -> anyhow::Result<()> {
    store.save_seat(seat)?;
    let room = client.room(seat.clone())?;
    // Without this read, the news starts when the room is first opened.
    if let Ok(read) = room.snapshot().await {
        let said = read.discussion.last().map(|last| last.at);
        let at = said.unwrap_or_default().max(room.remote.now());
        let look = Look { at, through: read.current_through.unwrap_or_default() };
        let marks = Marks::caught_up(read.discussion_total(), look);
        store.merge_marks(&seat.address, &marks)?;
    }
    Ok(())
}

async fn seat_from(
    room: &RoomClient,
    write: &Write,
    lost: &'static str,
) -> Result<(Seat, Option<Role>), Undone> {
    let answer = send(room, write, lost).await?;
    answer.participant_token.as_ref().ok_or_else(|| unsaid("a token", lost))?;
    let seat = Seat::granted(room.seat.address.clone(), &answer, SeatSource::Saved);
    Ok((Seat { name: room.seat.name.clone(), ..seat }, answer.role))
}

async fn send(room: &RoomClient, write: &Write, lost: &'static str) -> Result<Answered, Undone> {
    match room.write(write, &Fence::default(), &IdempotencyKey::fresh()).await {
        Outcome::Done(answer) => Ok(*answer),
        Outcome::Refused(failure) => Err(Undone::Refused(failure)),
        Outcome::Unknown(failure) => Err(Undone::Unknown(failure, lost)),
    }
}

fn unsaid(what: &str, lost: &'static str) -> Undone {
    Undone::Unknown(Failure::Unreadable(format!("it lacks {what}")), lost)
}
