//! Taking an agent's seat: once, however many processes ask for it at the same time.

use anyhow::{Context, bail, ensure};
use serde::Deserialize;

use crate::{
    client::{Client, Failure, RoomClient, Seat, SeatSource},
    protocol::*,
    store::{AgentSeat, Store},
};

/// The ways into a room that are at hand, in the order in which they are tried.
#[derive(Clone, Debug, Default)]
pub struct Admission {
    pub invite: Option<Secret>,
    /// The token of a seat that the agent already has. It is used only if the host says so.
    pub token: Option<Secret>,
    /// The user's own seat, which invites the agent.
    pub inviter: Option<Seat>,
}

/// The room has a member of that name, whose seat is not saved here.
#[derive(Clone, Debug, thiserror::Error)]
#[error(
    "{0} is already in the room, from a seat that is not saved on this machine. Choose another \
     name, or set GRP_INVITE to that seat's invite, which moves the seat here"
)]
pub struct SeatedElsewhere(pub DisplayName);

/// The agent's saved seat, or else a new one. A saved seat is replaced only if the host turns it
/// away and there is an invite that has not been used here.
pub async fn seat_agent(
    client: &Client,
    store: &Store,
    address: &Address,
    name: &DisplayName,
    admission: Admission,
) -> anyhow::Result<AgentSeat> {
    let digest = admission.invite.as_ref().map(|invite| Sha256::of(invite.expose()));
    let is_settled = |saved: &AgentSeat| digest.is_none() || saved.invite == digest;
    if let Some(saved) = store.agent_seat(address, name)?.filter(is_settled) {
        return Ok(saved);
    }

    let locking = (store.clone(), address.clone());
    let _joining =
        tokio::task::spawn_blocking(move || locking.0.lock_joining(&locking.1)).await??;
    if let Some(saved) = store.agent_seat(address, name)?
        && (is_settled(&saved) || !is_turned_away(client, &saved.seat).await)
    {
        return Ok(saved);
    }
    let mut others = store.agent_seats(address).into_iter();
    if let Some(other) = others.find(|other| digest.is_some() && other.invite == digest) {
        bail!("that invite has taken the seat of {}, so {name} needs one of its own", other.name);
    }

    let users_seat = store.seat(address).ok().flatten();
    let room_name = users_seat.as_ref().and_then(|seat| seat.name.clone());
    let outside = client.room(Seat { name: room_name, ..Seat::anonymous(address.clone()) })?;
    if let Some(invite) = admission.invite {
        return join(store, &outside, name, invite).await;
    }
    let users_token = users_seat.and_then(|seat| seat.token);
    if let Some(token) = admission.token.filter(|token| Some(token) != users_token.as_ref()) {
        return adopt(client, store, &outside, name, token).await;
    }
    let inviter = admission.inviter.with_context(|| {
        format!("{name} has no seat in {address} yet: set GRP_INVITE to its invite, this once")
    })?;
    invite_and_join(store, &client.room(inviter)?, &outside, name).await
}

async fn is_turned_away(client: &Client, seat: &Seat) -> bool {
    let read = async { client.room(seat.clone())?.snapshot().await };
    matches!(read.await, Err(Failure::Host(status, _)) if matches!(status.as_u16(), 401 | 403))
}

async fn join(
    store: &Store,
    outside: &RoomClient,
    name: &DisplayName,
    invite: Secret,
) -> anyhow::Result<AgentSeat> {
    let digest = Sha256::of(invite.expose());
    let (seat, _) = super::join(outside, name, Some(invite), None).await?;
    store.save_agent_seat(name, seat, Some(digest))
}

/// A program inherits the environment of whoever started it, so the token may be a person's.
async fn adopt(
    client: &Client,
    store: &Store,
    outside: &RoomClient,
    name: &DisplayName,
    token: Secret,
) -> anyhow::Result<AgentSeat> {
    let seat = Seat { token: Some(token), source: SeatSource::Saved, ..(*outside.seat).clone() };
    let you = client.room(seat.clone())?.snapshot().await?.you;
    let you = you.context("the host does not say whose seat GRP_TOKEN is: use an invite")?;
    ensure!(
        name.is(&you.name),
        "GRP_TOKEN is the seat of {}, not of {name}: unset it, or set GRP_INVITE",
        you.name
    );
    store.save_agent_seat(name, Seat { participant: Some(you.participant_id), ..seat }, None)
}

async fn invite_and_join(
    store: &Store,
    inviter: &RoomClient,
    outside: &RoomClient,
    name: &DisplayName,
) -> anyhow::Result<AgentSeat> {
    let roster = inviter.snapshot().await?.roster.unwrap_or_default();
    if roster.joined.iter().any(|member| name.is(&member.name)) {
        return Err(SeatedElsewhere(name.clone()).into());
    }
    let invitation = super::invite(inviter, name, Role::Participant).await?;
    let seat = join(store, outside, name, invitation.token).await?;
    if roster.waiting_for.iter().any(|label| name.is(label)) {
        revoke_unused_invites(inviter, name).await;
    }
    Ok(seat)
}

/// The room would go on waiting for an earlier invite, and no vote would end early. If this fails,
/// the inbox says that someone has not joined.
async fn revoke_unused_invites(inviter: &RoomClient, name: &DisplayName) {
    #[derive(Default, Deserialize)]
    struct Invites {
        #[serde(default)]
        invites: Lenient<Listed>,
    }
    #[derive(Deserialize)]
    struct Listed {
        code: String,
        label: String,
        status: String,
    }
    let listed: Invites = inviter.get(&["invites"], &[]).await.unwrap_or_default();
    for invite in listed.invites.items {
        if invite.status == "pending" && name.is(&invite.label) {
            let write = Write::RevokeInvite { code: invite.code };
            inviter.write(&write, &Fence::default(), &IdempotencyKey::fresh()).await;
        }
    }
}
