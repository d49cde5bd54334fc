//! The speaking turn: asking for it, keeping it, and giving it up. Also composing presence.

use jiff::{SignedDuration, Timestamp};

use super::{Built, Proposal};
use crate::{
    protocol::*,
    room::{Act, Denied, Room},
    text::{self, Tone},
};

/// Composing is announced for this long, and again when two thirds of it have gone.
const PRESENCE: SignedDuration = SignedDuration::from_secs(30);
const RENEW_WITHIN: SignedDuration = SignedDuration::from_secs(30);
const RENEW_AT_MOST_EVERY: SignedDuration = SignedDuration::from_secs(5);

#[derive(Default)]
pub(super) struct Floor {
    /// The id of a request that has had no answer, which a second try must use again.
    unanswered: Option<TurnRequestId>,
    /// The turn was asked for or used here, so leaving gives it up.
    pub taken_here: bool,
    announced: Option<Timestamp>,
    renewed: Option<Timestamp>,
    /// The revision that a post of the reader's was fenced by, and the one that it made.
    spoken: Option<(Counter, Counter)>,
}

pub fn place(own: &OwnRequest) -> String {
    let place = own.queue_position.map(|place| format!("{} ", text::ordinal(place)));
    format!("{}in the queue", place.unwrap_or_default())
}

/// Notes the time and returns true, if it is that long since the `last`.
fn is_due(last: &mut Option<Timestamp>, every: SignedDuration, now: Timestamp) -> bool {
    let due = last.is_none_or(|last| now.duration_since(last).abs() >= every);
    *last = if due { Some(now) } else { *last };
    due
}

impl Floor {
    /// Once the host has a request, its id is spent when the turn is over.
    pub fn follow(&mut self, room: &Room) {
        self.unanswered.take_if(|_| room.turn.as_ref().is_some_and(|turn| turn.own.is_some()));
    }

    pub fn toggle(&self, room: &Room, now: Timestamp) -> Built {
        room.may(Act::TakeTurn)?;
        let asked = room.turn.as_ref().is_some_and(|turn| turn.own.is_some());
        let release = self.release(room).filter(|_| asked);
        Ok(match release {
            Some(write) => Proposal::new("Give up the turn", write)
                .saying("The next in the queue may then speak.", Tone::Plain),
            None => self.request(now).saying(
                "You join the queue. While the turn is yours, the others wait.",
                Tone::Plain,
            ),
        })
    }

    fn request(&self, now: Timestamp) -> Proposal {
        let request_id = self.unanswered.clone().unwrap_or_else(|| TurnRequestId::fresh(now));
        let write = Write::Turn { operation: TurnOperation::Request, request_id, epoch: None };
        Proposal::new("Ask for the turn", write)
    }

    /// Under the id that the host knows the request by, or else that of one with no answer.
    pub fn release(&self, room: &Room) -> Option<Write> {
        let own = room.turn.as_ref()?.own.as_ref().map(|own| &own.request_id);
        let request_id = own.or(self.unanswered.as_ref())?.clone();
        let epoch = room.my_grant().map(|grant| grant.epoch.clone());
        Some(Write::Turn { operation: TurnOperation::Release, request_id, epoch })
    }

    /// The request that has to go before the reader may speak, if any.
    pub fn before_speaking(
        &self,
        room: &Room,
        seen: &Fence,
        now: Timestamp,
    ) -> Result<Option<Proposal>, Denied> {
        let Some(turn) = &room.turn else { return Ok(None) };
        match (&turn.own, turn.own_grant()) {
            (_, Some(_)) if seen.observation.is_some() => Ok(None),
            (_, Some(_)) => {
                Err("not sent yet: the floor is yours, and the room is being read".into())
            }
            (Some(own), None) => Err(format!(
                "not sent yet: you are {}. Send it when the floor is yours",
                place(own)
            )
            .into()),
            (None, _) => Ok(Some(
                self.request(now)
                    .saying(
                        "This room has speaking turns, so a post needs the floor first.",
                        Tone::Plain,
                    )
                    .saying(
                        "Your text stays here, and is posted only when you send it again.",
                        Tone::Muted,
                    ),
            )),
        }
    }

    /// The reader's own post counts as seen for their next, before any read has brought it back.
    pub fn past_own_post(&self, seen: Option<Counter>) -> Option<Counter> {
        let own = self.spoken.as_ref().filter(|(before, _)| seen.as_ref() == Some(before));
        own.map(|(_, after)| after.clone()).or(seen)
    }

    pub fn presence(&mut self, now: Timestamp) -> Option<Write> {
        is_due(&mut self.announced, PRESENCE * 2 / 3, now)
            .then_some(Write::Composing { ttl_seconds: PRESENCE.as_secs() })
    }

    /// Never past the grant's longest tenure.
    pub fn renewal(&mut self, room: &Room, now: Timestamp) -> Option<Write> {
        let own = room.turn.as_ref()?.own.as_ref()?;
        let grant = room.my_grant();
        let extendable = grant.is_none_or(|it| it.expires_at < it.max_until && now < it.max_until);
        let ending = extendable && own.expires_at.duration_since(now) < RENEW_WITHIN;
        (ending && is_due(&mut self.renewed, RENEW_AT_MOST_EVERY, now)).then(|| Write::Turn {
            operation: TurnOperation::Renew,
            request_id: own.request_id.clone(),
            epoch: grant.map(|grant| grant.epoch.clone()),
        })
    }

    pub fn note_sent(&mut self, write: &Write) {
        if let Write::Turn { operation: TurnOperation::Request, request_id, .. } = write {
            (self.unanswered, self.taken_here) = (Some(request_id.clone()), true);
        }
    }

    pub fn note_answered(&mut self, write: &Write) {
        self.unanswered.take_if(|_| matches!(write, Write::Turn { .. }));
    }

    pub fn note_done(&mut self, room: &Room, write: &Write, fence: Fence, answer: &Answered) {
        self.taken_here &= !matches!(write, Write::Turn { operation: TurnOperation::Release, .. });
        if write.is_speech() {
            let run =
                self.spoken.take().filter(|(_, after)| fence.revision.as_ref() == Some(after));
            let unread =
                run.map(|(before, _)| before).filter(|it| room.revision.as_ref() == Some(it));
            self.spoken = unread.or(fence.revision).zip(answer.state_revision.clone());
            (self.taken_here, self.announced) = (false, None);
        }
    }
}
