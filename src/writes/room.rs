//! The room itself: creating it, its members and settings, and closing it.

use serde_json::json;

use super::{Built, Proposal};
use crate::{
    protocol::*,
    room::{Act, Room},
    text::{self, Tone},
};

pub struct NewRoom {
    pub host: Origin,
    pub about: String,
    pub my_name: String,
    pub takes_part: bool,
    pub visibility: &'static str,
    pub turns: bool,
}

fn meaning(role: &Role) -> &'static str {
    match role {
        Role::Participant => {
            "A participant becomes a required reviewer, can hold the others up, and cannot leave."
        }
        _ => "An observer reads everything, blocks nothing, and can do nothing.",
    }
}

pub fn create(new: NewRoom) -> Built {
    let NewRoom { host, about, my_name: display_name, takes_part, visibility, turns } = new;
    let mut config = json!({ "visibility": visibility, "creator_votes": takes_part });
    if turns {
        config["conversation_policy"] = json!("speaking_turns");
    }
    let says = match takes_part {
        true => meaning(&Role::Participant),
        false => {
            "You will not vote. Whether a host excuses you from reviews too is up to the host."
        }
    };
    let write = Write::CreateRoom { about, display_name, password: None, config };
    let mut proposal = Proposal::new(format!("Create a {visibility} room on {host}"), write)
        .saying(says, Tone::Plain)
        .saying("The creator's role cannot be changed later.", Tone::Muted);
    proposal.host = Some(host);
    Ok(proposal)
}

pub fn invite(room: &Room, label: String, role: Role) -> Built {
    room.may(Act::Invite)?;
    let says = meaning(&role);
    Ok(Proposal::new(format!("Invite {label} as {role}"), Write::Invite { label, role })
        .saying(says, Tone::Plain)
        .saying("The invite is a secret, and will be shown once.", Tone::Muted))
}

pub fn set_role(room: &Room, participant: ParticipantId, role: Role) -> Built {
    room.may(Act::SetRole)?;
    let what = format!("Change the role of {} to {role}", room.people.name(&participant));
    let says = meaning(&role);
    Ok(Proposal::new(what, Write::SetRole { participant, role })
        .saying(says, Tone::Plain)
        .saying("A review round that is already open may go on waiting for them.", Tone::Muted))
}

/// On if they are off, and off if they are on.
pub fn switch_turns(room: &Room) -> Built {
    room.needs_work()?;
    room.may(Act::SwitchTurns)?;
    let (word, policy, says) = match room.turn {
        Some(_) => ("off", "open", "Anyone may then speak at any time, and the queue is dropped."),
        None => (
            "on",
            "speaking_turns",
            "Messages, questions and options then need the floor. Votes and reviews never do.",
        ),
    };
    let write = Write::Settings { settings: json!({ "conversation_policy": policy }) };
    Ok(Proposal::new(format!("Turn speaking turns {word}"), write).saying(says, Tone::Plain))
}

pub fn close(room: &Room, statement: Option<String>) -> Built {
    room.may(Act::Close)?;
    let left = |room: &Room| {
        Some(format!(
            "It leaves {} unfinished.",
            text::count(room.open_actions().count(), "action")
        ))
    };
    let write = Write::Close { statement: statement.clone() };
    Ok(Proposal::new(format!("Close the room {}", room.name()), write)
        .saying("▲ It becomes read-only for ever.", Tone::Warn)
        .foretelling(left)
        .quoting(statement.as_deref()))
}
