//! Who has held the floor: as the host logged it, or else as far as it was watched.

use jiff::{SignedDuration, Timestamp};

use super::{Grant, Room};
use crate::protocol::*;

/// The host's clock is known to a second.
const CLOCK_SLACK: SignedDuration = SignedDuration::from_secs(1);

/// One holding of the speaking turn.
#[derive(Clone, Debug, PartialEq)]
pub struct Tenure<'a> {
    pub holder: &'a ParticipantId,
    pub from: Timestamp,
    /// Whether `from` is its start, and not just when it was first seen.
    pub start_known: bool,
    /// `None` while it lasts.
    pub until: Option<Timestamp>,
    pub used: bool,
    /// It is known to have run to the end of its lease.
    pub lapsed: bool,
}

impl Tenure<'_> {
    /// How much of it lies between two moments.
    pub fn within(&self, from: Timestamp, until: Timestamp) -> SignedDuration {
        let end = self.until.map_or(until, |end| end.min(until));
        end.duration_since(self.from.max(from)).max(SignedDuration::ZERO)
    }
}

impl Room {
    /// Oldest first.
    pub fn tenures(&self) -> Vec<Tenure<'_>> {
        let seats = self.calls.log().map(|log| &log.seats);
        let mut tenures = Vec::new();
        for (holder, seat) in seats.into_iter().flatten() {
            tenures.extend(seat.turns.iter().filter_map(|turn| {
                Some(Tenure {
                    holder,
                    from: turn.granted_at?,
                    start_known: true,
                    until: turn.ended_at,
                    used: turn.ending == Some(TurnEnding::Used),
                    lapsed: turn.ending == Some(TurnEnding::Lapsed),
                })
            }));
        }
        let before_the_log = |grant: &&Grant| {
            let first = seats.and_then(|it| it.get(&grant.holder.participant_id)?.turns.first());
            first.is_none_or(|first| grant.seen.until + CLOCK_SLACK < first.asked_at)
        };
        tenures
            .extend(self.journal.grants.iter().filter(before_the_log).map(|it| self.watched(it)));
        tenures.sort_by_key(|tenure| (tenure.from, tenure.until.is_none()));
        tenures
    }

    fn watched<'a>(&self, grant: &'a Grant) -> Tenure<'a> {
        let Grant { holder, seen, .. } = grant;
        // An expiry looks like a release, unless it was watched to the end of its lease.
        let lapsed = grant.ended.is_some_and(|ended| {
            holder.expires_at.duration_since(ended) <= CLOCK_SLACK
                && self.journal.observed.iter().any(|it| it.from <= seen.until && ended <= it.until)
        });
        Tenure {
            holder: &holder.participant_id,
            from: seen.from,
            start_known: grant.start_seen,
            until: grant.ended.map(|ended| ended.min(holder.expires_at)),
            used: grant.used,
            lapsed: lapsed && !grant.used,
        }
    }
}
