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
mod call_rows;
mod calls;
mod claims;
mod decision_views;
mod decisions;
mod dispatch;
mod guidance;
mod input;
mod invites;
mod lifecycle;
mod log;
mod mandates;
mod members;
mod patches;
#[cfg(test)]
mod properties;
mod reads;
mod refusal;
mod reseating;
mod retries;
mod review_views;
mod reviews;
mod sealing;
mod settings;
mod slim;
mod speech;
mod table;
mod turns;
mod versions;
mod waits;

use std::{
    borrow::Cow,
    collections::{BTreeMap, HashMap, HashSet},
    sync::Arc,
};

use anyhow::{Context, ensure};
use jiff::Timestamp;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use sha2::Digest;

pub use self::{
    access::Credentials,
    calls::{Ended, OpenCall, operation},
    dispatch::{Query, WriteCall},
    input::{merged, parse, typed},
    lifecycle::{Founding, NewRoom},
    mandates::{Mandate, issuer_name, mandate_actions},
    refusal::{Refusal, Ruling},
    retries::RETRY,
    table::Record,
    turns::TurnLeases,
    waits::Wait,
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
    /// Where other machines reach it, if they can.
    pub public_url: Option<Origin>,
    pub protocol: Protocol,
    pub signer: Signer,
    pub message_caps: bool,
    pub turns: TurnLeases,
    pub bodies: Box<FindBody>,
}

impl Charter {
    pub fn origin_for(&self, outside: bool) -> String {
        let public = self.public_url.as_ref().filter(|_| outside);
        public.map_or_else(|| self.origin.clone(), Origin::to_string)
    }
}

/// Gives back the body of a record that was drained, by its room, kind and position.
pub type FindBody = dyn Fn(&str, &str, usize) -> Option<Arc<str>> + Send + Sync;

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
    /// By kind, so that the loss of a table's last row shows too.
    row_counts: BTreeMap<Cow<'static, str>, usize>,
}

const HEAD: &str = "head";

#[derive(Default)]
struct Tables {
    members: Table<Member>,
    tokens: Table<access::Token>,
    invites: Table<invites::StoredInvite>,
    log: Table<Logged>,
    decisions: Table<decisions::StoredDecision>,
    actions: Table<actions::StoredAction>,
    rounds: Table<reviews::ReviewRound>,
    artifacts: Table<artifacts::StoredArtifact>,
    versions: Table<versions::StoredVersion>,
    reviews: Table<claims::StoredReviews>,
    turns: Table<turns::TurnRequest>,
}

impl Tables {
    fn each(&mut self) -> [&mut dyn Stored; 11] {
        [
            &mut self.members,
            &mut self.tokens,
            &mut self.invites,
            &mut self.log,
            &mut self.decisions,
            &mut self.actions,
            &mut self.rounds,
            &mut self.artifacts,
            &mut self.versions,
            &mut self.reviews,
            &mut self.turns,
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
    retries: retries::Retries,
    spoken: speech::Spoken,
    presence: Presence,
    calls: calls::CallLog,
}

impl Room {
    fn empty(charter: Arc<Charter>, head: Head) -> Self {
        let (rows, retries, spoken, presence, calls) = Default::default();
        Self { charter, now: head.created_at, head, rows, retries, spoken, presence, calls }
    }

    /// The room that `records` were drained from. Those of one kind must be in order of position.
    pub fn restore(charter: Arc<Charter>, slug: &str, records: &[Record]) -> anyhow::Result<Self> {
        let of = |kind: &'static str| records.iter().filter(move |record| record.kind == kind);
        let head = of(HEAD).next().context("its head row is missing")?;
        let head = serde_json::from_str(&head.json).context("its head row cannot be read")?;
        let mut room = Self::empty(charter, head);
        ensure!(room.head.slug == slug, "its head row is another room's");
        for table in room.rows.each() {
            let kind = table.kind();
            of(kind).try_for_each(|record| table.load(record))?;
            let found = table.count();
            let saved = room.head.row_counts.get(kind).copied();
            let saved = saved.unwrap_or(0);
            ensure!(found == saved, "it has {found} {kind} rows, where {saved} were saved");
        }
        let retries = of(RETRY).try_for_each(|record| room.retries.load(record));
        retries.context("a retry row cannot be read")?;
        for message in room.rows.log.listed() {
            room.spoken.count(message);
        }
        room.calls = calls::CallLog::restore(records, room.rows.members.all());
        Ok(room)
    }

    pub fn drain_unsaved(&mut self) -> Vec<Record> {
        let mut records = Vec::new();
        for table in self.rows.each() {
            table.drain_unsaved(&mut records);
        }
        self.retries.drain_unsaved(&mut records);
        if !records.is_empty() {
            let counts = self.rows.each().map(|table| (table.kind().into(), table.count()));
            self.head.row_counts = counts.into_iter().filter(|(_, count)| *count > 0).collect();
            records.push(Record::of(HEAD, 0, &self.head));
        }
        records
    }

    fn stored_body<T: DeserializeOwned>(&self, kind: &str, position: usize) -> Ruling<T> {
        let body = (self.charter.bodies)(&self.head.slug, kind, position);
        body.and_then(|body| serde_json::from_str(&body).ok()).ok_or_else(|| damaged(kind))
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
        let decisions = self.rows.decisions.listed().map(decisions::StoredDecision::next_deadline);
        invites.chain(decisions).chain(self.next_turn_deadline()).min()
    }

    pub fn url(&self) -> String {
        self.url_for(false)
    }

    pub fn url_for(&self, outside: bool) -> String {
        format!("{}/r/{}", self.charter.origin_for(outside), self.head.slug)
    }

    fn coordinates(&self) -> bool {
        self.charter.protocol == Protocol::Coordination
    }

    /// The time is part of it, so that a room restored from a backup gives out no id again.
    fn new_id(&mut self) -> String {
        self.head.ids_made += 1;
        self.derived_id(&format!("{} {}", self.head.ids_made, self.now.as_millisecond()))
    }

    /// A UUID that is always the same for this room and `name`.
    fn derived_id(&self, name: &str) -> String {
        let digest =
            sha2::Sha256::new().chain_update(&self.head.salt).chain_update(name).finalize();
        let bytes = std::array::from_fn(|at| digest[at]);
        uuid::Builder::from_random_bytes(bytes).into_uuid().to_string()
    }
}

fn damaged(kind: &str) -> Refusal {
    Refusal::internal(format!("the stored text of that {kind} is damaged"))
        .hint("the host's operator can restore a backup")
}
