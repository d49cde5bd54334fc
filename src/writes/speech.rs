//! Messages.

use super::{Built, Proposal, within};
use crate::{
    protocol::*,
    room::{Act, Room},
};

pub fn say(room: &Room, body: String, stance: Option<Stance>) -> Built {
    room.may(Act::Speak)?;
    within("the message", &body, 1..=limit::MESSAGE)?;
    let write = Write::Discuss { body: body.clone(), stance };
    Ok(Proposal::new("Post your message", write).quoting(Some(&body)).at_once())
}

/// A message that answers nothing, so that no revision of the conversation can make it stale.
pub fn announce(room: &Room, body: String) -> Built {
    let mut proposal = say(room, body, None)?;
    proposal.unconditional = true;
    Ok(proposal)
}
