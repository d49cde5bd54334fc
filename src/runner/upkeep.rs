//! The only writes that a runner makes from an agent's seat: renewing leases, and giving up turns.

use jiff::{SignedDuration, Timestamp};

use crate::{
    client::{Failure, RoomClient},
    protocol::*,
    room::Room,
};

/// A lease is renewed once it has less than this left. A renewed one lasts five minutes.
const RENEW_WITHIN: SignedDuration = SignedDuration::from_secs(100);

/// The renewals that are due for what this member holds. `now` is the host's time.
pub fn renewals(room: &Room, id: &ParticipantId, now: Timestamp) -> Vec<Write> {
    let is_ending = |at: Timestamp| at.duration_since(now) < RENEW_WITHIN;
    let mut writes = Vec::new();
    for action in room.open_actions() {
        if action.holder_id.as_ref() == Some(id)
            && action.status == ActionStatus::InProgress
            && action.lease_expires_at.is_some_and(is_ending)
        {
            let claim_epoch = action.holder_epoch.clone();
            writes.push(Write::RenewAction { action: action.id.clone(), claim_epoch });
        }
    }
    for known in room.artifacts.values() {
        if let Some(claim) = &known.artifact.claim
            && claim.holder_id == *id
            && claim.expires_at > now
            && is_ending(claim.expires_at)
        {
            let artifact = known.artifact.id.clone();
            writes.push(Write::RenewArtifact { artifact, claim_epoch: claim.epoch.clone() });
        }
    }
    writes
}

pub async fn send(seat: &RoomClient, write: &Write) -> Result<(), Failure> {
    seat.write(write, &Fence::default(), &IdempotencyKey::fresh()).await.into_result().map(drop)
}

/// Gives up the seat's speaking turn, or its place in the queue, if it has either.
///
/// `room` is current. A read from the seat counts as the agent's own in a host's log, so none is
/// made where the room shows that there is nothing to give up.
pub async fn give_up_turn(room: &Room, seat: &RoomClient) -> Result<(), Failure> {
    if !may_be_in_line(room, seat.seat.participant.as_ref()) {
        return Ok(());
    }
    let Some(turn) = seat.snapshot().await?.speaking_turn else { return Ok(()) };
    let Some(own) = &turn.own else { return Ok(()) };
    let release = Write::Turn {
        operation: TurnOperation::Release,
        request_id: own.request_id.clone(),
        epoch: turn.own_grant().map(|grant| grant.epoch.clone()),
    };
    send(seat, &release).await
}

pub fn may_be_in_line(room: &Room, id: Option<&ParticipantId>) -> bool {
    let Some(turn) = &room.turn else { return false };
    let Some(holder) = &turn.holder else { return false };
    let is_queued = |queue: &Vec<Queued>| queue.iter().any(|it| Some(&it.participant_id) == id);
    Some(&holder.participant_id) == id || turn.roomwatch_queue.as_ref().is_none_or(is_queued)
}
