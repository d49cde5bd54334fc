//! What the room is waiting for from the reader.

use jiff::Timestamp;

use super::{Room, Subject};
use crate::{protocol::*, text};

#[derive(Clone, Debug, PartialEq)]
pub struct Duty {
    pub subject: Subject,
    /// Such as "You owe a review: Release plan v2, round 2".
    pub what: String,
    /// Such as "asked 15m ago".
    pub when: String,
    /// Who cannot go on until it is done.
    pub waiting: Vec<ParticipantId>,
}

impl Room {
    /// Most pressing first.
    pub fn duties(&self, now: Timestamp) -> Vec<Duty> {
        let Some(me) = self.people.me().filter(|_| !self.concluded) else {
            return Vec::new();
        };
        let ago = |verb: &str, at: Timestamp| {
            format!("{verb} {} ago", text::age(now.duration_since(at).as_secs()))
        };
        let mut duties = Vec::new();
        let mut owe = |subject, what, when, waiting: Vec<&ParticipantId>| {
            let waiting = waiting.into_iter().filter(|id| *id != me).cloned().collect();
            duties.push(Duty { subject, what, when, waiting });
        };
        if let Some(grant) = self.my_grant() {
            owe(
                Subject::Turn,
                "The floor is yours".to_owned(),
                time_left(grant.expires_at, now),
                Vec::new(),
            );
        }
        let actions = self.actions_in_order();
        for round in actions.iter().filter_map(|work| work.open_round()) {
            if let Some(state) = round.state.filter(|_| self.owes_review(&round)) {
                let number =
                    round.number().map(|number| format!(", round {number}")).unwrap_or_default();
                let what = format!("You owe a review: {}{number}", self.round_label(&round));
                owe(
                    round.subject(),
                    what,
                    ago("asked", state.requested_at),
                    vec![&state.requested_by_id],
                );
            }
        }
        for poll in self.open_decisions().filter(|poll| poll.awaits_me()) {
            let decision = &poll.decision;
            let what = match &decision.action_completion {
                Some(done) => {
                    format!("Your acceptance is asked: {}", self.action_title(&done.action_id))
                }
                None => format!("You owe a vote: {}", decision.question),
            };
            let voted =
                decision.response_state.iter().flat_map(|state| &state.responded_participant_ids);
            owe(
                Subject::Decision(decision.seq),
                what,
                time_left(decision.voting_ends_at, now),
                voted.flatten().collect(),
            );
        }
        for action in actions.iter().filter(|work| work.is_open()).map(|work| &work.action) {
            let (subject, title) = (Subject::Action(action.id.clone()), &action.title);
            let since = action.holder_changed_at.unwrap_or(action.created_at);
            if action.unreported().any(|id| id == me) {
                owe(
                    subject,
                    format!("You owe a report: {title}"),
                    ago("asked", since),
                    vec![&action.created_by],
                );
            } else if action.holder_id.as_ref() == Some(me)
                && action.status == ActionStatus::InProgress
            {
                let from = action.previous_holder_id.as_ref().unwrap_or(&action.created_by);
                let handed = from != me && action.recovery_reason.is_none();
                let what =
                    format!("{}: {title}", if handed { "Handed to you" } else { "You hold" });
                owe(
                    subject,
                    what,
                    format!("for {}", text::age(now.duration_since(since).as_secs())),
                    vec![from],
                );
            }
        }
        duties
    }
}

/// A countdown. At zero it says "due": only a read can say what happened then.
pub fn time_left(until: Timestamp, now: Timestamp) -> String {
    match until.duration_since(now).as_secs() {
        ..=0 => "due".to_owned(),
        seconds @ ..600 => format!("{} left", text::countdown(seconds)),
        seconds => format!("{} left", text::age(seconds)),
    }
}

impl std::fmt::Display for Duty {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let comma = if self.what.ends_with(['?', '.', '!']) { "" } else { "," };
        write!(f, "{}{comma} {}", self.what, self.when)
    }
}
