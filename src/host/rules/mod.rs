//! What a room is and what may happen in it. No I/O: time and randomness come in as arguments.
//!
//! A caller first brings the room up to the present with `advance`, then reads or writes, and last
//! saves what `drain_unsaved` gives. A refused write changes nothing.

mod access;
mod action_steps;
mod actions;
mod artifacts;
mod ballots;
mod blocks;
mod claims;
mod decision_views;
mod decisions;
mod dispatch;
mod input;
mod invites;
mod lifecycle;
mod log;
mod members;
#[cfg(test)]
mod properties;
mod reads;
mod refusal;
mod review_views;
mod reviews;
mod sealing;
mod settings;
mod speech;
mod table;
mod turns;
mod versions;
mod waits;

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::Arc,
};

use anyhow::Context;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::Digest;

pub use self::{
    access::Credentials,
    dispatch::{Query, WriteCall},
    input::parse,
    lifecycle::{Founding, NewRoom},
    refusal::{Refusal, Ruling},
    table::Record,
    turns::TurnLeases,
};
use self::{
    input::*,
    log::{Logged, News},
    members::Member,
    refusal::require,
    settings::Settings,
    table::{Row, Stored, Table},
};
use crate::protocol::{receipt::Signer, *};

/// The contract that a host serves.
#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub enum Protocol {
    /// Conversation and decisions, with no negotiation and no fences
    #[value(name = "0.1")]
    Legacy,
    /// Also actions, artifacts, reviews and speaking turns
    #[default]
    #[value(name = "0.2")]
    Coordination,
}

impl Protocol {
    pub fn version(self) -> &'static str {
        match self {
            Self::Legacy => "0.1",
            Self::Coordination => "0.2",
        }
    }
}

/// What is the same for every room of a host.
pub struct Charter {
    pub origin: String,
    pub protocol: Protocol,
    pub signer: Signer,
    pub message_caps: bool,
    pub turns: TurnLeases,
}

/// What a room has one of. It is saved along with every other change.
#[derive(Serialize, Deserialize)]
struct Head {
    slug: String,
    about: Option<String>,
    created_at: Timestamp,
    settings: Settings,
    /// An argon2 string.
    password: Option<String>,
    /// Ids and observations are derived from it, so that nobody can foretell them.
    salt: String,
    ids_made: u64,
    revision: u64,
    /// The revision of the last change that a speaker must have read.
    conversation_revision: u64,
    turn_revision: u64,
    turns_granted: u64,
    last_receipt: Option<String>,
    conclusion: Option<lifecycle::Conclusion>,
}

const HEAD: &str = "head";

#[derive(Default)]
struct Tables {
    members: Table<Member>,
    tokens: Table<access::Token>,
    invites: Table<invites::Invitation>,
    log: Table<Logged>,
    motions: Table<decisions::Motion>,
    work: Table<actions::Work>,
    rounds: Table<reviews::ReviewRound>,
    documents: Table<artifacts::Document>,
    editions: Table<versions::Edition>,
    opinions: Table<claims::Opinions>,
    turns: Table<turns::TurnRequest>,
    retries: Table<dispatch::Retry>,
}

impl Tables {
    fn each(&mut self) -> [&mut dyn Stored; 12] {
        [
            &mut self.members,
            &mut self.tokens,
            &mut self.invites,
            &mut self.log,
            &mut self.motions,
            &mut self.work,
            &mut self.rounds,
            &mut self.documents,
            &mut self.editions,
            &mut self.opinions,
            &mut self.turns,
            &mut self.retries,
        ]
    }
}

/// What a restart may forget.
#[derive(Default)]
struct Presence {
    composing: BTreeMap<ParticipantId, Composing>,
    last_seen: HashMap<ParticipantId, Timestamp>,
    /// Who has been woken for which state of an action, so that it happens once.
    told: HashSet<(ParticipantId, ActionId, Counter)>,
}

pub struct Room {
    charter: Arc<Charter>,
    now: Timestamp,
    head: Head,
    rows: Tables,
    spoken: speech::Spoken,
    presence: Presence,
}

impl Room {
    fn empty(charter: Arc<Charter>, head: Head) -> Self {
        let (rows, spoken, presence) = Default::default();
        Self { charter, now: head.created_at, head, rows, spoken, presence }
    }

    /// The room that `records` were drained from. Those of one kind must be in order of position.
    pub fn restore(charter: Arc<Charter>, records: &[Record]) -> anyhow::Result<Self> {
        let head = records.iter().find(|record| record.kind == HEAD).context("it has no head")?;
        let mut room = Self::empty(charter, serde_json::from_str(&head.json)?);
        for table in room.rows.each() {
            let kind = table.kind();
            for record in records.iter().filter(|record| record.kind == kind) {
                table.load(&record.json).with_context(|| format!("{kind} {}", record.position))?;
            }
        }
        room.rows.log.listed().for_each(|message| room.spoken.count(message));
        Ok(room)
    }

    pub fn drain_unsaved(&mut self) -> Vec<Record> {
        let mut records = Vec::new();
        self.rows.each().into_iter().for_each(|table| table.drain_unsaved(&mut records));
        if !records.is_empty() {
            records.push(Record::of(HEAD, 0, &self.head));
        }
        records
    }

    /// Passes each deadline up to `now` at its own time, so that a room nobody was looking at ends
    /// up exactly like one that was watched.
    pub fn advance(&mut self, now: Timestamp) {
        while let Some(due) = self.next_deadline().filter(|due| *due <= now) {
            self.now = due;
            self.expire_turns();
            self.expire_invites();
            self.pass_decision_deadlines();
        }
        self.now = now;
        self.presence.composing.retain(|_, signal| signal.expires_at > now);
    }

    /// When the room will next change with nobody acting.
    pub fn next_deadline(&self) -> Option<Timestamp> {
        let invites = self.rows.invites.listed().filter_map(|invite| invite.expires_at);
        let decisions = self.rows.motions.listed().map(decisions::Motion::next_deadline);
        invites.chain(decisions).chain(self.next_turn_deadline()).min()
    }

    pub fn url(&self) -> String {
        format!("{}/r/{}", self.charter.origin, self.head.slug)
    }

    fn coordinates(&self) -> bool {
        self.charter.protocol == Protocol::Coordination
    }

    fn new_id(&mut self) -> String {
        self.head.ids_made += 1;
        self.derived_id(&self.head.ids_made.to_string())
    }

    /// A UUID that is always the same for this room and `name`.
    fn derived_id(&self, name: &str) -> String {
        let digest =
            sha2::Sha256::new().chain_update(&self.head.salt).chain_update(name).finalize();
        let bytes = std::array::from_fn(|at| digest[at]);
        uuid::Builder::from_random_bytes(bytes).into_uuid().to_string()
    }
}
