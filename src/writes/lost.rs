//! Writes that have had no answer, and how to know one when it is tried again.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Proposal;
use crate::{protocol::*, room::Room};

/// Which draft, among those of every window.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct DraftId(pub String);

/// What is kept of a write from before it leaves until it is answered, even across a crash.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub key: IdempotencyKey,
    pub digest: Sha256,
    /// What it sets, for a write that makes nothing new.
    pub slot: Option<Sha256>,
    pub drafts: Vec<DraftId>,
}

pub(super) struct Lost {
    pub mark: Mark,
    /// `None` for one from an earlier run.
    pub attempt: Option<Attempt>,
}

pub(super) struct Attempt {
    pub write: Write,
    pub what: String,
    /// The room as it was, to tell whether the write landed.
    pub before: Option<Arc<Room>>,
}

impl DraftId {
    /// Later ones sort later.
    pub fn fresh() -> Self {
        let now = jiff::Timestamp::now().as_nanosecond();
        Self(format!("{now:020}-{:08x}", fastrand::u32(..)))
    }
}

impl Mark {
    pub(super) fn of(Proposal { write, host, drafts, .. }: &Proposal) -> Self {
        let host = host.as_ref().map(|it| it.origin.to_string()).unwrap_or_default();
        Self {
            key: IdempotencyKey::fresh(),
            digest: Sha256::of(format!("{host}{} {}", write.spelt_route(), write.body())),
            slot: write.slot().map(Sha256::of),
            drafts: drafts.clone(),
        }
    }

    /// Whether the two are tries at one thing, perhaps in other words.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        self.digest == other.digest
            || (self.slot.is_some() && self.slot == other.slot)
            || self.drafts.iter().any(|draft| other.drafts.contains(draft))
    }
}

impl Lost {
    /// What the room shows of it. This is evidence, never proof.
    pub fn evidence(&self, room: Option<&Room>) -> &'static str {
        let Some(Attempt { write, before, .. }) = &self.attempt else {
            return "That was in an earlier run: look for it in the room.";
        };
        let Some((room, before)) = room.zip(before.as_ref()) else {
            return "There is no room to read for evidence.";
        };
        match room.shows_effect_of(write, before) {
            Some(true) => "It seems to have landed.",
            _ if !room.link.settled || room.link.behind_write => {
                "Reading the room to see whether it landed…"
            }
            Some(false) if room.failures.is_empty() => "The room shows no sign of it.",
            _ => "The room does not show whether it landed.",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_has_the_digest_and_the_slot_that_earlier_releases_stored() {
        let message = Write::Discuss { body: "Did this arrive?".into(), stance: None };
        assert_eq!(Mark::of(&Proposal::new("", message)).digest.short(), "d92fca24");
        let renewal = Write::RenewAction { action: ActionId::new("a1"), claim_epoch: 1.into() };
        assert_eq!(renewal.slot().unwrap(), r#"(PUT, ["actions", "a1", "claim"]) "#);
    }
}
