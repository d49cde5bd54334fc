//! Callers from beyond this machine, who get nothing without a seat or an invite.
//!
//! They have a socket of their own. Whoever connects to it is outside, from whatever address and
//! with whatever headers, so a proxy or a tunnel on this machine makes nobody look local.

use std::{
    collections::HashMap,
    net::{IpAddr, Ipv6Addr, SocketAddr},
    sync::{Arc, Mutex},
    time::Duration,
};

use http::StatusCode;
use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;
use tokio::sync::Semaphore;

use super::{
    call::Call,
    lock,
    rooms::{Host, Slot},
    rules::{Credentials, Refusal, Ruling, parse},
};
use crate::protocol::{Origin, Secret, code};

/// An address may guess wrong this often in a row, and then once in each `GUESS_COST`.
const FREE_GUESSES: i32 = 10;
const GUESS_COST: SignedDuration = SignedDuration::from_secs(5);
const GUESS_DELAY: Duration = Duration::from_millis(250);
const ADDRESSES_KEPT: usize = 4096;
const UPLOADS: usize = 16;

/// How a host is reached from other machines.
#[derive(Clone, Debug)]
pub struct Sharing {
    pub listen: SocketAddr,
    pub public_url: Origin,
}

/// Where a request came from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    Local,
    Outside(IpAddr),
}

impl Default for Source {
    /// A call that does not say is trusted least.
    fn default() -> Self {
        Self::Outside(Ipv6Addr::UNSPECIFIED.into())
    }
}

impl Source {
    pub fn is_outside(self) -> bool {
        self != Self::Local
    }

    /// `deed` completes "only the host's own machine can …".
    pub fn require_local(self, deed: &str) -> Ruling<()> {
        match self {
            Self::Local => Ok(()),
            Self::Outside(_) => {
                Err(Refusal::denied(format!("only the host's own machine can {deed}")))
            }
        }
    }
}

/// What keeps strangers from wearing the host out.
pub struct Throttle {
    /// When each address will have paid for its wrong guesses.
    debts: Mutex<HashMap<IpAddr, Timestamp>>,
    /// A body is read before its sender is known, so only so many large ones are read at once.
    pub uploads: Semaphore,
}

impl Default for Throttle {
    fn default() -> Self {
        Self { debts: Mutex::default(), uploads: Semaphore::new(UPLOADS) }
    }
}

impl Throttle {
    /// Whether the address still had a guess to make.
    fn charge(&self, address: IpAddr, now: Timestamp) -> bool {
        // One subscriber has a whole /64.
        let address = match address.to_canonical() {
            IpAddr::V6(full) => Ipv6Addr::from_bits(full.to_bits() >> 64 << 64).into(),
            four => four,
        };
        let mut debts = lock(&self.debts);
        if debts.len() >= ADDRESSES_KEPT && !debts.contains_key(&address) {
            debts.retain(|_, paid| *paid > now);
            if debts.len() >= ADDRESSES_KEPT {
                return false;
            }
        }
        let paid = debts.entry(address).or_insert(now);
        let debt = paid.duration_since(now).max(SignedDuration::ZERO) + GUESS_COST;
        let is_allowed = debt <= GUESS_COST * FREE_GUESSES;
        if is_allowed {
            *paid = now.checked_add(debt).unwrap_or(now);
        }
        is_allowed
    }
}

#[derive(Deserialize)]
struct InviteInBody {
    invite: Option<Secret>,
}

impl Host {
    /// The room that a call is for, and who is calling. Every way into a room begins here.
    pub async fn admit(&self, call: &Call) -> Ruling<(Arc<Slot>, Credentials)> {
        let Source::Outside(address) = call.source else {
            let slot = self.slot(&call.slug)?;
            let credentials = self.credentials(&slot, call).await?;
            return Ok((slot, credentials));
        };
        let is_join = call.path == ["join"];
        let invite = if is_join { parse::<InviteInBody>(&call.body)?.invite } else { None };
        let credentials = Credentials {
            // A seat's token is no way to make further seats.
            token: call.presented.token.clone().filter(|_| !is_join),
            mandate: self.mandate(&call.presented).await?,
            password: None,
            outside: true,
        };
        let knows_caller = |slot: &Arc<Slot>| {
            slot.aside(|room| room.knows(&credentials, invite.as_ref())) == Some(true)
        };
        if let Some(slot) = self.slot(&call.slug).ok().filter(knows_caller) {
            return Ok((slot, credentials));
        }

        // None of these tells whether there is such a room.
        let only_by_invite = "from another machine, this host admits only a seat or an invite";
        let wrong = match (invite, credentials.token) {
            (Some(_), _) => Refusal::invalid_invite(),
            (None, Some(_)) => Refusal::invalid_token(),
            _ if is_join => return Err(Refusal::forbidden(code::INVITE_REQUIRED, only_by_invite)),
            _ => return Err(Refusal::forbidden(code::JOIN_REQUIRED, only_by_invite)),
        };
        let is_allowed = self.throttle.charge(address, self.clock.now());
        tokio::time::sleep(GUESS_DELAY).await;
        if is_allowed {
            tracing::info!(%address, code = %wrong.error.code, "turned away");
            return Err(wrong);
        }
        let message = "too many wrong tokens or invites have come from this address";
        Err(Refusal::new(StatusCode::TOO_MANY_REQUESTS, "rate_limit.exceeded", message))
    }
}
