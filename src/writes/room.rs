//! The room itself: creating it, its members and settings, and closing it.

use serde_json::{Value, json};

use super::{Built, Proposal};
use crate::{
    protocol::*,
    room::{Act, Room, RoomName, require, settings::Setting},
    text::{self, Line, Tone},
};

pub const COMMITMENT: &str = "As a participant you become a required reviewer of every exact \
    review, and a member of work for everyone. The agents then wait for you, overnight if need \
    be, and there is no way to leave.";

/// A room to be made.
#[derive(Clone, Debug, PartialEq)]
pub struct NewRoom {
    pub origin: Origin,
    pub name: RoomName,
    pub about: String,
    pub creator: DisplayName,
    pub agents: Vec<DisplayName>,
    pub turns: bool,
    /// The creator has no vote, and so owes no review and no report.
    pub hands_off: bool,
}

/// Where a room is to be made, and what its creator will call it.
#[derive(Clone, Debug, PartialEq)]
pub struct Founding {
    pub origin: Origin,
    pub name: RoomName,
}

/// Who is invited once a write is done, on the strength of the same question.
#[derive(Clone, Debug)]
pub struct Recruits {
    pub names: Vec<DisplayName>,
    pub role: Role,
}

impl NewRoom {
    pub fn check(&self) -> Result<(), String> {
        match self.about.trim().chars().count() {
            0 => Err("say what the room is about: the agents read that first".to_owned()),
            length if length > limit::DESCRIPTION => Err(format!(
                "what the room is about has {length} characters, and the most is {}",
                limit::DESCRIPTION
            )),
            _ => check_distinct(&self.agents, [self.creator.as_str()]),
        }
    }

    pub fn write(&self) -> Write {
        // Without `early_close`, a vote that everyone has answered still waits out its hour.
        let mut config = json!({
            "type": "persistent",
            "visibility": "private",
            "read_receipts": true,
            "early_close": true,
        });
        if self.turns {
            config["conversation_policy"] = json!("speaking_turns");
        }
        if self.hands_off {
            config["creator_votes"] = json!(false);
        }
        Write::CreateRoom {
            about: self.about.trim().to_owned(),
            display_name: self.creator.to_string(),
            password: None,
            config,
        }
    }
}

/// Entries name people without their ids, so two of one name could never be told apart.
pub fn check_distinct<'a>(
    new: &'a [DisplayName],
    present: impl IntoIterator<Item = &'a str>,
) -> Result<(), String> {
    let mut taken: Vec<_> = present.into_iter().collect();
    for name in new {
        if taken.iter().any(|other| name.is(other)) {
            return Err(format!("two members would be called {name}: give each a name of its own"));
        }
        taken.push(name.as_str());
    }
    Ok(())
}

fn meaning(role: &Role) -> &'static str {
    match role {
        Role::Participant => {
            "A participant becomes a required reviewer, can hold the others up, and cannot leave."
        }
        _ => "An observer reads everything, blocks nothing, and can do nothing.",
    }
}

fn listed(names: &[DisplayName]) -> String {
    text::list(&names.iter().map(DisplayName::as_str).collect::<Vec<_>>())
}

pub fn create(new: NewRoom) -> Built {
    new.check()?;
    let NewRoom { origin, name, creator, agents, .. } = &new;
    let invites = (!agents.is_empty()).then(|| format!("Then it invites {}.", listed(agents)));
    let mut proposal =
        Proposal::new(format!("Create the private room {name} on {origin}"), new.write())
            .saying(format!("You take part in it as {creator}. {COMMITMENT}"), Tone::Plain)
            .noting(invites.map(|it| Line::of(it, Tone::Plain)));
    proposal.host = Some(Founding { origin: new.origin, name: new.name });
    proposal.recruits = Some(Recruits { names: new.agents, role: Role::Participant });
    Ok(proposal)
}

pub fn invite(room: &Room, mut names: Vec<DisplayName>, role: Role) -> Built {
    room.may(Act::Invite)?;
    require(!names.is_empty(), "say whom to invite")?;
    check_distinct(&names, room.people.member_names())?;
    let what = format!("Invite {} as {role}", listed(&names));
    let write = Write::Invite { label: names.remove(0).to_string(), role: role.clone() };
    let mut proposal = Proposal::new(what, write).saying(meaning(&role), Tone::Plain);
    proposal.recruits = Some(Recruits { names, role });
    Ok(proposal)
}

pub fn change_setting(room: &Room, setting: &Setting, value: Value) -> Built {
    room.may(Act::ChangeSettings)?;
    let [old, new] = [&room.setting(setting.key), &value].map(|it| setting.show(it, room));
    require(old != new, format!("it is {new} already"))?;
    let write = Write::Settings { settings: json!({ setting.key: value }) };
    Ok(Proposal::new(format!("Set \"{}\" to {new}", setting.meaning), write)
        .saying(format!("It is {old} now. The host calls it {}.", setting.key), Tone::Plain))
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
