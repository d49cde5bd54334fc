//! The parts of a room to and from their stored forms.

use super::format::*;
use crate::room::{Journal, KnownAction, KnownArtifact, KnownDecision, People, leads::Leads};

impl From<&People> for SavedPeople {
    fn from(live: &People) -> Self {
        Self {
            me: live.me.clone(),
            my_role: live.my_role.clone(),
            members: live.members.clone(),
            invites: live.invites.clone(),
            roster: live.roster.clone(),
            names: live.names.clone(),
        }
    }
}

impl From<SavedPeople> for People {
    fn from(saved: SavedPeople) -> Self {
        Self {
            me: saved.me,
            my_role: saved.my_role,
            members: saved.members,
            invites: saved.invites,
            roster: saved.roster,
            names: saved.names,
            ..Self::default()
        }
    }
}

impl From<&KnownAction> for SavedAction {
    fn from(live: &KnownAction) -> Self {
        Self {
            action: live.action.clone(),
            listing: live.listing,
            successor: live.successor.clone(),
            reviews: live.reviews.clone(),
        }
    }
}

impl From<SavedAction> for KnownAction {
    fn from(saved: SavedAction) -> Self {
        Self {
            action: saved.action,
            listing: saved.listing,
            successor: saved.successor,
            reviews: saved.reviews,
        }
    }
}

impl From<&KnownArtifact> for SavedArtifact {
    fn from(live: &KnownArtifact) -> Self {
        Self { artifact: live.artifact.clone(), listed: live.listed, heads: live.heads.clone() }
    }
}

impl From<SavedArtifact> for KnownArtifact {
    fn from(saved: SavedArtifact) -> Self {
        Self {
            artifact: saved.artifact,
            listed: saved.listed,
            heads: saved.heads,
            contents: Vec::new(),
        }
    }
}

impl From<&KnownDecision> for SavedDecision {
    fn from(live: &KnownDecision) -> Self {
        Self {
            decision: live.decision.clone(),
            choices: live.choices.clone(),
            abstentions: live.abstentions.clone(),
            flagged: live.flagged,
            whole_options: live.whole_options,
        }
    }
}

impl From<SavedDecision> for KnownDecision {
    fn from(saved: SavedDecision) -> Self {
        Self {
            decision: saved.decision,
            choices: saved.choices,
            abstentions: saved.abstentions,
            flagged: saved.flagged,
            whole_options: saved.whole_options,
        }
    }
}

impl From<&Journal> for SavedJournal {
    fn from(live: &Journal) -> Self {
        Self {
            grants: live.grants.iter().cloned().collect(),
            holdings: live.holdings.iter().cloned().collect(),
            observed: live.observed.iter().copied().collect(),
            watching: live.watching,
        }
    }
}

impl From<SavedJournal> for Journal {
    fn from(saved: SavedJournal) -> Self {
        Self {
            grants: saved.grants.into_iter().collect(),
            holdings: saved.holdings.into_iter().collect(),
            observed: saved.observed.into_iter().collect(),
            watching: saved.watching,
        }
    }
}

impl From<&Leads> for SavedLeads {
    fn from(live: &Leads) -> Self {
        Self {
            due: live.due.clone().into_iter().collect(),
            now: live.now.clone(),
            strangers: live.strangers.clone(),
            gaps: live.gaps.iter().copied().collect(),
            decisions_read: live.decisions_read,
            decisions_checked: live.decisions_checked.clone(),
            counted: live.counted.clone(),
            unexplained: live.unexplained,
            repaired_at: live.repaired_at,
            missed_action: live.missed_action,
            trimmed: live.trimmed,
            unplaced: live.unplaced.clone(),
            swept: live.swept.clone(),
        }
    }
}

impl From<SavedLeads> for Leads {
    fn from(saved: SavedLeads) -> Self {
        Self {
            due: saved.due.into_iter().collect(),
            now: saved.now,
            strangers: saved.strangers,
            gaps: saved.gaps.into_iter().collect(),
            decisions_read: saved.decisions_read,
            decisions_checked: saved.decisions_checked,
            counted: saved.counted,
            unexplained: saved.unexplained,
            repaired_at: saved.repaired_at,
            missed_action: saved.missed_action,
            trimmed: saved.trimmed,
            unplaced: saved.unplaced,
            swept: saved.swept,
            ..Self::default()
        }
    }
}
