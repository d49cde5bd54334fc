//! The writes that follow from typing: composing presence, and renewing the turn.

use jiff::{SignedDuration, Timestamp};

use super::App;
use crate::{client::Outcome, protocol::*};

/// Composing is announced for this long, and again when two thirds of it have gone.
const PRESENCE: SignedDuration = SignedDuration::from_secs(30);
const RENEW_WITHIN: SignedDuration = SignedDuration::from_secs(30);
const RENEW_AT_MOST_EVERY: SignedDuration = SignedDuration::from_secs(5);

impl App {
    /// Says that the user is composing, and keeps their turn alive, for as long as they type.
    pub(super) fn show_presence(&mut self) {
        let Some(index) = self.current.filter(|index| self.rooms[*index].room.has_work()) else {
            return;
        };
        let (clock, now) = (self.clock, self.now_in(&self.rooms[index].room));
        let view = &mut self.rooms[index];
        let due = |last: &mut Option<Timestamp>, every| {
            let due = last.is_none_or(|last| clock.duration_since(last).abs() >= every);
            *last = if due { Some(clock) } else { *last };
            due
        };
        let mut writes = Vec::new();
        if due(&mut view.presence_sent, PRESENCE * 2 / 3) {
            writes.push(Write::Composing { ttl_seconds: PRESENCE.as_secs() });
        }
        if let Some((turn, own)) =
            view.room.turn.as_ref().and_then(|turn| Some((turn, turn.own.as_ref()?)))
        {
            view.owns_turn = true;
            let grant = turn.own_grant();
            let extendable = grant
                .is_none_or(|grant| grant.expires_at < grant.max_until && now < grant.max_until);
            if extendable
                && own.expires_at.duration_since(now) < RENEW_WITHIN
                && due(&mut view.renewal_sent, RENEW_AT_MOST_EVERY)
            {
                let (request_id, epoch) =
                    (own.request_id.clone(), grant.map(|grant| grant.epoch.clone()));
                writes.push(Write::Turn { operation: TurnOperation::Renew, request_id, epoch });
            }
        }
        for write in writes {
            let renews = matches!(write, Write::Turn { .. });
            let key = self.send_quietly(index, write);
            self.renewal = key.filter(|_| renews).or(self.renewal.take());
        }
    }

    /// A failed renewal costs the turn, so unlike presence it is worth a word.
    pub(super) fn report_renewal(&mut self, key: &IdempotencyKey, outcome: &Outcome) {
        match (self.renewal.take_if(|sent| sent == key), outcome) {
            (Some(_), Outcome::Refused(why)) => {
                self.warn(format!("Your turn was not renewed: {why}"))
            }
            (Some(_), Outcome::Unknown(why)) => {
                self.warn(format!("Your turn may not have been renewed: {why}"))
            }
            _ => {}
        }
    }
}
