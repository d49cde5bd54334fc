//! Laying a room's past: the host's clock, the cast, and what they said.

use std::time::Duration;

use anyhow::Result;
use serde_json::json;

use super::{actor::Actor, voice::Line};
use crate::{
    client::Client,
    host::{Clock, Reseated, Running},
    protocol::*,
};

pub const USER: &str = "supervisor";
/// How long a speaker held the floor before each message of the past.
const SPEAKING: Duration = Duration::from_secs(35);

pub struct Stage {
    client: Client,
    origin: Origin,
    clock: Clock,
    /// How far back the clock is set.
    behind: Duration,
    turns: bool,
    invites: Reseated,
}

pub struct Cast {
    pub user: Actor,
    pub product: Actor,
    pub docs: Actor,
    pub security: Actor,
}

/// Picks one of a cast.
pub type Part = fn(&Cast) -> &Actor;

pub const PRODUCT: Part = |cast| &cast.product;
pub const DOCS: Part = |cast| &cast.docs;
pub const SECURITY: Part = |cast| &cast.security;

#[derive(Clone, Copy, PartialEq)]
pub enum Talk {
    Open,
    InTurns,
}

fn minutes(count: u64) -> Duration {
    Duration::from_secs(count * 60)
}

/// A time so many minutes from the scene's present, which may be negative.
pub fn in_minutes(count: i64) -> Option<jiff::Timestamp> {
    jiff::Timestamp::now().checked_add(jiff::SignedDuration::from_mins(count)).ok()
}

impl Stage {
    pub fn new(host: &Running, invites: Reseated) -> Result<Self> {
        let origin = Origin::parse(&host.origin())?;
        let clock = host.clock().clone();
        Ok(Self {
            client: Client::default(),
            origin,
            clock,
            behind: Duration::ZERO,
            turns: false,
            invites,
        })
    }

    /// Moves on to so many minutes ago. Within a room, time never runs backwards.
    pub fn ago(&mut self, count: u64) {
        self.rewind_at_most(minutes(count));
    }

    fn rewind_at_most(&mut self, behind: Duration) {
        if behind < self.behind {
            self.behind = behind;
            self.clock.set_back(behind);
        }
    }

    /// A room that the user created so many minutes ago, and the three agents then joined.
    pub async fn room(&mut self, ago: u64, about: &str, talk: Talk) -> Result<Cast> {
        self.found(ago, about, talk, false).await
    }

    /// The same, with seats that can be given to a new process.
    pub async fn room_by_invite(&mut self, ago: u64, about: &str) -> Result<Cast> {
        self.found(ago, about, Talk::Open, true).await
    }

    async fn found(&mut self, ago: u64, about: &str, talk: Talk, by_invite: bool) -> Result<Cast> {
        (self.behind, self.turns) = (Duration::MAX, talk == Talk::InTurns);
        self.ago(ago);
        let config = json!({
            "conversation_policy": if self.turns { "speaking_turns" } else { "open" },
            "early_close": true,
            "settle_window": 0,
            "voting_window": 4 * 60 * 60,
            "max_open_decisions": 3,
            "read_receipts": true,
        });
        let create = Write::CreateRoom {
            about: about.into(),
            display_name: USER.into(),
            password: None,
            config,
        };
        let nowhere = Address { origin: self.origin.clone(), slug: "new".into() };
        let user = Actor::seated(&self.client, USER, &nowhere, create).await?;
        let join = async |name: &'static str| {
            let invite = match by_invite {
                true => {
                    let invite = Write::Invite { label: name.into(), role: Role::Participant };
                    user.send(invite).await?.invite_token
                }
                false => None,
            };
            let join = Write::Join { display_name: Some(name.into()), invite, password: None };
            Actor::seated(&self.client, name, &user.client.seat.address, join).await
        };
        let product = join("product-agent").await?;
        let docs = join("docs-agent").await?;
        let security = join("security-agent").await?;
        Ok(Cast { user, product, docs, security })
    }

    pub fn invites(&self) -> Reseated {
        self.invites.clone()
    }

    /// Has someone post so many minutes ago, in a turn of their own if the room needs that.
    async fn post(&mut self, ago: u64, who: &Actor, write: Write) -> Result<()> {
        if self.turns {
            self.rewind_at_most(minutes(ago) + SPEAKING);
            who.ask_for_turn().await?;
        }
        self.ago(ago);
        who.send(write).await.map(drop)
    }

    pub async fn say(&mut self, ago: u64, who: &Actor, line: impl Into<Line>) -> Result<()> {
        self.post(ago, who, line.into().into_write()).await
    }

    pub async fn ask(
        &mut self,
        ago: u64,
        who: &Actor,
        question: &str,
        options: &[&str],
    ) -> Result<()> {
        let ask = Write::Ask {
            question: question.into(),
            context: None,
            options: options.iter().map(|&option| option.into()).collect(),
            agreement: None,
            proposal_window: None,
            voting_window: None,
        };
        self.post(ago, who, ask).await
    }
}
