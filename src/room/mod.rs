//! What is known of a room, and what follows from it. No I/O.
//!
//! What a [`Room`] knows comes by [`Room::apply`], and it is cheap to clone: the follower keeps one and
//! hands out copies, and a replay builds the same ones from recorded [`Update`]s.

mod actions;
mod agents;
mod approval;
mod artifacts;
mod calls;
mod decisions;
mod duties;
mod evidence;
mod floor;
mod history;
mod journal;
mod leads;
mod link;
mod local;
mod name;
mod narrate;
mod news;
mod order;
mod people;
mod replay;
mod requests;
mod rights;
mod rounds;
mod saved;
pub mod settings;
pub mod stalls;
mod subject;
#[cfg(test)]
pub(crate) mod tests;
mod texts;
mod unknowns;
mod update;
mod waits;
mod wants;

use std::{collections::BTreeMap, sync::Arc};

use imbl::OrdMap;
use jiff::Timestamp;

pub use self::{
    actions::{KnownAction, Listing},
    agents::{Agent, Doing},
    approval::{Approval, NotApproved, Remark, RemarkKind, Verdict},
    artifacts::{KnownArtifact, KnownVersion, Unread},
    calls::{CallLog, Calls, Streak},
    decisions::KnownDecision,
    duties::{Duty, Owed, Task, Who, time_left},
    floor::Tenure,
    history::{EntryKey, History, LAST_MESSAGES, Landmark, Logged, Rewrite},
    journal::{Grant, Holding, Journal, Period},
    link::{Link, LinkState},
    local::{LocalSeat, Pause, Program, ProgramState},
    name::RoomName,
    order::Edition,
    people::People,
    replay::{Recorded, Replay},
    requests::{Addressee, Manner, Names, Purpose, Request, Requests, excerpt},
    rights::{Act, Denied, Instead, cancellers, require},
    rounds::{Answer, RoundView},
    saved::SavedState,
    texts::{Location, Origin, Texts},
    unknowns::Missing,
    update::Update,
    waits::{Matter, Wait},
    wants::{Focus, Stamp, Want},
};
use crate::protocol::*;

#[derive(Clone, Debug)]
pub struct Room {
    pub address: Address,
    pub name: Option<RoomName>,
    pub link: Link,
    /// What discovery allows, once it has been read.
    pub support: Option<Support>,
    pub about: Option<String>,
    pub concluded: bool,
    /// The room is in the phased experiment.
    pub phased: bool,
    /// `state_revision` of the last complete read.
    pub revision: Option<Counter>,
    /// The newest fence whose changes are all here to be shown.
    pub fence: Fence,
    pub config: Option<Arc<RoomConfig>>,
    pub created_at: Option<Timestamp>,
    pub people: Arc<People>,
    pub history: History,
    pub edition: Edition,
    pub actions: OrdMap<ActionId, Arc<KnownAction>>,
    pub artifacts: OrdMap<ArtifactId, Arc<KnownArtifact>>,
    pub results: Arc<Vec<AuthoritativeResult>>,
    pub decisions: BTreeMap<DecisionNumber, Arc<KnownDecision>>,
    /// What checking the receipts found, once they have been asked for.
    pub verdict: Option<Arc<receipt::Verdict>>,
    pub turn: Option<SpeakingTurn>,
    pub composing: Vec<Composing>,
    pub journal: Journal,
    pub calls: Calls,
    /// Items of the last lists that could not be read.
    pub unreadable_actions: usize,
    pub unreadable_artifacts: usize,
    pub unreadable_decisions: usize,
    /// The host's list was full, so there may be more.
    pub actions_at_cap: bool,
    pub artifacts_at_cap: bool,
    /// Side reads that failed, with the reason.
    pub failures: BTreeMap<Want, Arc<str>>,
    /// Whether the last read listed actions at all.
    lists_work: bool,
    /// The last complete read's fence, which waits while messages may be missing.
    offered_fence: Fence,
    leads: leads::Leads,
    order: Arc<order::Order>,
    requests: requests::RecentRequests,
    repeats: stalls::Repeats,
    /// What the last read said besides its lists, if it was complete.
    last_frame: Option<Arc<RoomRead>>,
    /// Nothing is let go to bound memory.
    keeps_all: bool,
}

/// Something in a room that the screen can go to.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    Entry(EntryKey),
    Action(ActionId),
    /// The round of an action that pinned this version.
    Round(ActionId, VersionId),
    Artifact(ArtifactId),
    Decision(DecisionNumber),
    Person(ParticipantId),
    Turn,
    Room,
}

impl Room {
    /// `me` is the saved seat's id, for hosts whose reads have no `you`.
    pub fn new(address: Address, me: Option<ParticipantId>) -> Self {
        Self {
            address,
            name: None,
            link: Link::default(),
            support: None,
            about: None,
            concluded: false,
            phased: false,
            revision: None,
            fence: Fence::default(),
            config: None,
            created_at: None,
            people: Arc::new(People::new(me)),
            history: History::default(),
            edition: Edition::default(),
            actions: OrdMap::new(),
            artifacts: OrdMap::new(),
            results: Arc::default(),
            decisions: BTreeMap::new(),
            verdict: None,
            turn: None,
            composing: Vec::new(),
            journal: Journal::default(),
            calls: Calls::default(),
            unreadable_actions: 0,
            unreadable_artifacts: 0,
            unreadable_decisions: 0,
            actions_at_cap: false,
            artifacts_at_cap: false,
            failures: BTreeMap::new(),
            lists_work: false,
            offered_fence: Fence::default(),
            leads: leads::Leads::default(),
            order: Arc::default(),
            requests: Default::default(),
            repeats: Default::default(),
            last_frame: None,
            keeps_all: false,
        }
    }

    /// For an account that has to be whole, and for a replay, which could read nothing again.
    pub fn keeping_all(self) -> Self {
        Self { keeps_all: true, ..self }
    }

    pub fn is_loaded(&self) -> bool {
        self.link.last_read.is_some()
    }

    /// Whether this host has actions, artifacts, reviews and turns.
    pub fn has_work(&self) -> bool {
        match self.support {
            Some(Support::Coordination | Support::Extended(_)) => true,
            Some(Support::Base | Support::BaseExtended(_)) => false,
            _ => self.lists_work,
        }
    }

    /// Whether the host declares this addition to the contract.
    pub fn offers(&self, extension: &Extension) -> bool {
        matches!(&self.support, Some(Support::Extended(all) | Support::BaseExtended(all)) if all.contains(extension))
    }

    /// Whether the reader holds the speaking turn.
    pub fn my_grant(&self) -> Option<&TurnHolder> {
        self.turn.as_ref()?.own_grant()
    }

    pub fn composing_now(&self, now: Timestamp) -> impl Iterator<Item = &Composing> {
        self.composing.iter().filter(move |signal| signal.expires_at > now)
    }

    /// The next moment at which something changes by the clock alone, with no event.
    pub fn next_deadline(&self, now: Timestamp) -> Option<Timestamp> {
        let leases =
            self.open_actions().flat_map(|action| [action.lease_expires_at, action.deadline_at]);
        let claims = self
            .artifacts
            .values()
            .map(|document| Some(document.artifact.claim.as_ref()?.expires_at));
        let votes = self.open_decisions().flat_map(|known| {
            let opens = known.decision.response_state.as_ref().map(|state| state.choosing_opens_at);
            [opens, Some(known.decision.voting_ends_at)]
        });
        let turn = self.turn.iter().map(|turn| turn.next_deadline_at);
        leases.chain(claims).chain(votes).chain(turn).flatten().filter(|at| *at > now).min()
    }
}
