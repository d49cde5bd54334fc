//! The block that is pasted to whoever is invited.

use crate::{protocol::*, room::Room, text};

/// What every invitation to a room says.
#[derive(Clone, Debug, PartialEq)]
pub struct Welcome {
    pub address: Address,
    pub about: Option<String>,
    /// Whom to address for a decision.
    pub supervisor: Option<String>,
    pub turns: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Invitation {
    pub label: String,
    pub role: Role,
    pub token: Secret,
}

impl Welcome {
    pub fn to(room: &Room) -> Self {
        Self {
            address: room.address.clone(),
            about: room.about.clone(),
            supervisor: room.people.me().and_then(|me| room.people.given_name(me)).map(Into::into),
            turns: room.turn.is_some(),
        }
    }
}

impl Invitation {
    /// The whole line that takes the seat. The token is the host's text, so it is quoted.
    pub fn command(&self, address: &Address) -> String {
        let word = |word: &str| {
            let word = text::visible(word);
            shlex::try_quote(&word).map(String::from).unwrap_or_default()
        };
        format!("grp join {} --invite {}", word(&address.to_string()), word(self.token.expose()))
    }

    /// Composed here, not taken from the host: an agent will follow it as an instruction.
    pub fn block(&self, welcome: &Welcome) -> Vec<String> {
        let Self { label, role, .. } = self;
        let takes_part = *role == Role::Participant;
        let seat = if takes_part { "a participant" } else { "an observer" };
        let about =
            welcome.about.as_ref().map(|about| about.split_whitespace().collect::<Vec<_>>());
        let lines = [
            Some(format!("You are {label}, {seat} in a GRP room.")),
            about.map(|words| format!("It is about: {}", words.join(" "))),
            Some("Join it with the grp command (npm install -g @grp-protocol/cli):".to_owned()),
            Some(format!("  {}", self.command(&welcome.address))),
            Some("Then `grp read` shows the room, and `grp watch` waits for news.".to_owned()),
            (takes_part && welcome.turns).then(|| {
                "The room has speaking turns: `grp turn request` asks for one.".to_owned()
            }),
            (welcome.supervisor.as_ref().filter(|_| takes_part))
                .map(|name| format!("When you need a person, write @{name} in a message.")),
        ];
        lines.into_iter().flatten().map(|line| text::visible(&line).into_owned()).collect()
    }
}
