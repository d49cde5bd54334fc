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
    /// Where other machines reach the host, if it says so.
    pub public_origin: Option<Origin>,
}

/// Whom a block is written for. A host's invite does not say.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Invitee {
    Agent,
    Person,
    Either,
}

/// The ways to take one seat, each for a shell.
pub struct Routes {
    /// What Claude Code and Codex call the server.
    pub server: String,
    pub claude: String,
    pub codex: String,
    pub grp: [String; 2],
    pub person: String,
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

/// A token or a label is the host's text, so it is quoted.
fn word(text: &str) -> String {
    shlex::try_quote(&text::visible(text)).map(String::from).unwrap_or_default()
}

impl Invitation {
    /// `None` if the answer holds no invite.
    pub fn of(label: String, role: Role, answer: &Answered) -> Option<Self> {
        let token = answer.invite_token.clone()?;
        Some(Self { label, role, token, public_origin: answer.roomwatch_public_url.clone() })
    }

    pub fn routes(&self, address: &Address) -> Routes {
        let origin = self.public_origin.as_ref().unwrap_or(&address.origin).clone();
        let url = word(&Address { origin, slug: address.slug.clone() }.to_string());
        let name = word(&self.label);
        let token = word(self.token.expose());
        let handle = handle_of(&self.label);
        let server =
            format!("{handle}-{}", handle_of(&address.slug[..address.slug.floor_char_boundary(8)]));
        let serve = format!("GRP_INVITE={token} -- roomwatch mcp {url} --as {name}");
        Routes {
            claude: format!("claude mcp add {server} -e {serve}"),
            codex: format!("codex mcp add {server} --env {serve}"),
            grp: [
                // Creating a session again would drop the seats that it holds in other rooms.
                format!("grp session show {handle} || grp session create {handle}"),
                format!("grp as {handle} join {url} --enter --invite {token}"),
            ],
            person: format!("GRP_INVITE={token} roomwatch join {url} --name {name}"),
            server,
        }
    }

    /// Composed here, not taken from the host: an agent will follow it as an instruction.
    pub fn block(&self, welcome: &Welcome, invitee: Invitee) -> Vec<String> {
        let routes = self.routes(&welcome.address);
        let seat = if self.role == Role::Participant { "a participant" } else { "an observer" };
        let mut lines = vec![format!("You are {}, {seat} in a GRP room.", self.label)];
        if let Some(about) = &welcome.about {
            let words: Vec<_> = about.split_whitespace().collect();
            lines.push(format!("It is about: {}", words.join(" ")));
        }
        if invitee != Invitee::Person {
            lines.extend(self.for_an_agent(welcome, &routes));
        }
        let lead = match invitee {
            Invitee::Agent => None,
            Invitee::Person => Some("Take your seat with this, and then run `roomwatch`:"),
            Invitee::Either => {
                Some("A person, and never an agent, takes the seat with this instead:")
            }
        };
        if let Some(lead) = lead {
            lines.extend([lead.to_owned(), format!("  {}", routes.person)]);
        }
        lines.iter().map(|line| text::visible(line).into_owned()).collect()
    }

    fn for_an_agent(&self, welcome: &Welcome, routes: &Routes) -> Vec<String> {
        let Routes { server, claude, codex, grp: [session, join], .. } = routes;
        let takes_part = self.role == Role::Participant;
        let grp = format!("grp as {}", handle_of(&self.label));
        let mut lines = vec![
            "For Claude Code or Codex, add the room's tools with its line, and restart it:"
                .to_owned(),
            format!("  {claude}"),
            format!("  {codex}"),
            format!("Then call `read` on the server {server}, and use no other member's."),
            "Or use the grp command (@grp-protocol/cli; GRP 0.2 needs one later than 0.1.2):"
                .to_owned(),
            format!("  {session}"),
            format!("  {join}"),
            format!("Then begin every command like that: `{grp} read`, or `{grp} watch` to wait."),
        ];
        if takes_part && welcome.turns {
            lines.push(format!("The room has speaking turns: `{grp} turn request` asks for one."));
        }
        if let Some(name) = welcome.supervisor.as_ref().filter(|_| takes_part) {
            lines.push(format!("When you need a person, write @{name} in a message."));
        }
        lines
    }
}
