//! A room as it stands, to be stored in place of the updates that made it.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{leads::Leads, *};

/// The newest holdings and grants, which is all that a stall rule looks at.
const BRIEF_JOURNAL: usize = 50;

#[derive(Serialize, Deserialize)]
pub struct Standing {
    last_read: Option<Timestamp>,
    support: Option<Support>,
    about: Option<String>,
    concluded: bool,
    phased: bool,
    lists_work: bool,
    revision: Option<Counter>,
    config: Option<Arc<RoomConfig>>,
    created_at: Option<Timestamp>,
    people: Arc<People>,
    history: History,
    actions: Vec<Arc<KnownAction>>,
    artifacts: Vec<Arc<KnownArtifact>>,
    results: Arc<Vec<AuthoritativeResult>>,
    decisions: Vec<Arc<KnownDecision>>,
    turn: Option<SpeakingTurn>,
    journal: Journal,
    unreadable: (usize, usize, usize),
    at_cap: (bool, bool),
    leads: Leads,
}

impl Room {
    /// Everything but the content of versions, which can be read again.
    pub fn standing(&self) -> Standing {
        let room = self.clone();
        Standing {
            last_read: room.link.last_read,
            support: room.support,
            about: room.about,
            concluded: room.concluded,
            phased: room.phased,
            lists_work: room.lists_work,
            revision: room.revision,
            config: room.config,
            created_at: room.created_at,
            people: room.people,
            history: room.history,
            actions: room.actions.values().cloned().collect(),
            artifacts: room.artifacts.values().cloned().collect(),
            results: room.results,
            decisions: room.decisions.into_values().collect(),
            turn: room.turn,
            journal: room.journal,
            unreadable: (
                room.unreadable_actions,
                room.unreadable_artifacts,
                room.unreadable_decisions,
            ),
            at_cap: (room.actions_at_cap, room.artifacts_at_cap),
            leads: room.leads,
        }
    }

    /// What a first frame and a room off screen need: the open work and the last entries. The rest
    /// counts as shelved.
    pub fn brief(&self) -> Standing {
        let mut brief = self.standing();
        brief.history.shelve();
        brief.journal.keep_last(BRIEF_JOURNAL);
        brief.actions.retain(|it| it.listing == Listing::Listed || !it.action.status.is_finished());
        let attached: std::collections::HashSet<_> =
            brief.actions.iter().filter_map(|it| it.action.target_artifact_id.as_ref()).collect();
        brief.artifacts.retain(|it| it.listed || attached.contains(&it.artifact.id));
        brief
    }

    /// This room, of which nothing is known yet, as it stood.
    pub fn restored(self, standing: Standing) -> Self {
        let (revision, repairs) =
            (standing.revision.clone(), standing.history.repaired_after.len());
        let fence = Fence { revision, observation: None, repairs };
        let mut room = Self {
            link: Link { last_read: standing.last_read, ..Link::default() },
            support: standing.support,
            about: standing.about,
            concluded: standing.concluded,
            phased: standing.phased,
            lists_work: standing.lists_work,
            revision: standing.revision,
            offered_fence: fence.clone(),
            fence,
            config: standing.config,
            created_at: standing.created_at,
            people: standing.people,
            history: standing.history,
            actions: standing.actions.into_iter().map(|it| (it.action.id.clone(), it)).collect(),
            artifacts: standing
                .artifacts
                .into_iter()
                .map(|it| (it.artifact.id.clone(), it))
                .collect(),
            results: standing.results,
            decisions: standing.decisions.into_iter().map(|it| (it.decision.seq, it)).collect(),
            turn: standing.turn,
            journal: standing.journal,
            leads: standing.leads,
            ..self
        };
        (room.unreadable_actions, room.unreadable_artifacts, room.unreadable_decisions) =
            standing.unreadable;
        (room.actions_at_cap, room.artifacts_at_cap) = standing.at_cap;
        room
    }
}
