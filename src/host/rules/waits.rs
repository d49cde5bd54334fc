//! `next-action`: what ends a long poll.

use super::{decisions::StoredDecision, turns::TurnStatus, *};

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    #[default]
    #[serde(alias = "my_vote")]
    MyChoice,
    Completion,
    Activity,
    /// `Activity`, for a caller who has no way to do work, and would be woken by it for ever.
    #[serde(skip)]
    Conversation,
}

/// One long poll, and the room as it was when that began.
pub struct Wait {
    purpose: Purpose,
    /// The last event, for `activity`, or else the last decision, that the caller knows of.
    since: Option<Seq>,
    current: DecisionNumber,
    was_deciding: bool,
    composing: Vec<ParticipantId>,
    turn_request: Option<TurnRequestId>,
    stop_on_conclusion: bool,
    can_work: bool,
}

impl Query {
    pub fn without_work(mut self) -> Self {
        if self.r#for == Some(Purpose::Activity) {
            self.r#for = Some(Purpose::Conversation);
        }
        self
    }
}

/// Events that ask nothing of anyone.
const BOOKKEEPING: [&str; 5] = [
    "invite.created",
    "invite.revoked",
    "room.settings_updated",
    "action.lease_renewed",
    "artifact.claim_renewed",
];

impl Wait {
    /// Whether a message, or someone composing one, can end it. `grp watch --turn` exits with an
    /// error on any wake but its turn or a duty.
    pub fn hears_talk(&self) -> bool {
        self.purpose == Purpose::Activity && self.turn_request.is_none()
    }
}

impl Room {
    pub fn begin_wait(&self, query: &Query) -> Wait {
        let (purpose, can_work) = match query.r#for.unwrap_or_default() {
            Purpose::Conversation => (Purpose::Activity, false),
            purpose => (purpose, true),
        };
        Wait {
            purpose,
            can_work,
            since: query.since_seq.or((purpose == Purpose::Activity).then(|| self.last_seq())),
            current: self.current_decision().map_or(DecisionNumber(1), |decision| decision.number),
            was_deciding: self.active_decision().is_some(),
            composing: self.presence.composing.keys().cloned().collect(),
            turn_request: query.turn_request.clone().filter(|_| self.coordinates()),
            stop_on_conclusion: query.stop_on_conclusion.as_deref() == Some("1"),
        }
    }

    /// The answer, if there is one yet. `last_chance` makes it a timeout rather than none.
    pub fn wake(
        &mut self,
        credentials: &Credentials,
        wait: &mut Wait,
        last_chance: bool,
    ) -> Ruling<Option<Value>> {
        let who = self.seat(credentials)?.clone();
        // The floor is lost by sleeping through it, so it wakes its holder until it is used or let go.
        let held = self.own_grant(&who).filter(|_| wait.hears_talk() && wait.can_work);
        let held = held.map(|grant| &grant.request_id);
        let target = wait.turn_request.as_ref().or(held);
        let target = target.map(|id| (self.turn_status(&who, id), id.clone()));
        let answer = match &target {
            Some((status, _)) if *status != TurnStatus::Waiting => {
                Some(json!({ "status": "speaking_turn" }))
            }
            _ if wait.stop_on_conclusion && self.is_concluded() => {
                Some(json!({ "status": "concluded" }))
            }
            _ => self.cause(&who, wait),
        };
        let timeout = || {
            let hint = "nothing needs you yet; call again to go on waiting";
            json!({ "status": "timeout", "next_poll_at": self.now, "hint": hint })
        };
        let turn = match target {
            Some((status, id)) => {
                let target = json!({ "target": { "request_id": id, "status": status } });
                Some(merged(self.floor(Some(&who)), target))
            }
            None => self.turn_view(Some(&who)),
        };
        let answer = answer.or_else(|| last_chance.then(timeout));
        Ok(answer.map(|answer| merged(answer, present(json!({ "speaking_turn": turn })))))
    }

    /// When time alone could next end a wait. Leases and composing end without an event.
    pub fn next_wake(&self) -> Option<Timestamp> {
        let leases = self.rows.actions.listed().filter_map(|action| action.wire.lease_expires_at);
        let composing = self.presence.composing.values().map(|signal| signal.expires_at);
        leases.chain(composing).filter(|end| *end > self.now).chain(self.next_deadline()).min()
    }

    fn cause(&mut self, who: &Member, wait: &mut Wait) -> Option<Value> {
        let since = wait.since.unwrap_or_default().0;
        match wait.purpose {
            Purpose::MyChoice => (self.owed_choices(who, wait.purpose, DecisionNumber(since)))
                .or_else(|| self.own_question_ended(who, wait)),
            Purpose::Completion => {
                let sealed = |decision: &&StoredDecision| decision.seal.is_some();
                let decision = match wait.since {
                    Some(_) => self.rows.decisions.after(since).iter().find(sealed),
                    None => self.decision(wait.current).filter(sealed),
                };
                Some(self.actionable(decision?, who, wait.purpose))
            }
            Purpose::Activity | Purpose::Conversation => {
                let owed = self.owed_choices(who, wait.purpose, DecisionNumber(0));
                match owed.or_else(|| self.owed_actions(who, wait)) {
                    None if wait.hears_talk() => {
                        self.activity(who, wait).or_else(|| self.composing_change(who, wait))
                    }
                    owed => owed,
                }
            }
        }
    }

    fn wait_view(&self, decision: &StoredDecision, who: &Member) -> Value {
        let action = decision.completes.as_ref().map(|completion| &completion.action_id);
        merged(
            self.summary(decision, Some(who)),
            present(json!({ "completion_action_id": action })),
        )
    }

    fn actionable(&self, decision: &StoredDecision, who: &Member, purpose: Purpose) -> Value {
        json!({ "status": "actionable", "for": purpose, "decision": self.wait_view(decision, who) })
    }

    fn owed_choices(&self, who: &Member, purpose: Purpose, after: DecisionNumber) -> Option<Value> {
        let open = self.rows.decisions.listed();
        let mut owed =
            open.filter(|decision| decision.number > after && self.awaits(decision, who));
        let first = self.actionable(owed.next()?, who, purpose);
        let others: Vec<_> = owed.map(|decision| self.wait_view(decision, who)).collect();
        let others = (!others.is_empty()).then_some(others);
        Some(merged(first, present(json!({ "also_actionable": others }))))
    }

    /// With nothing else open, the next move is the asker's.
    fn own_question_ended(&self, who: &Member, wait: &Wait) -> Option<Value> {
        let ended = wait.was_deciding && self.active_decision().is_none();
        let decision =
            self.decision(wait.current).filter(|decision| ended && decision.opened_by == who.id);
        Some(self.actionable(decision?, who, wait.purpose))
    }

    /// A review or a report wakes its debtor until it is given. Work that was handed over, and
    /// another's lapsed lease, wake someone once: they can last, and nothing is owed on them.
    fn owed_actions(&mut self, who: &Member, wait: &Wait) -> Option<Value> {
        if !(self.coordinates() && who.can_work() && wait.can_work) || self.is_concluded() {
            return None;
        }
        let actions: Vec<_> =
            self.rows.actions.listed().map(|action| self.action_view(action)).collect();
        actions.into_iter().find_map(|action| {
            let holds = action.holder_id.as_ref() == Some(&who.id);
            let given = action.previous_holder_id.is_some() || action.created_by != who.id;
            let taken = action.recovery_reason.is_some() || action.assignee_id != action.holder_id;
            let lease_end = action.lease_expires_at.unwrap_or_default().as_millisecond();
            let lease_end = Counter::from(lease_end.unsigned_abs());
            let mut first_time = |state: &Counter| {
                self.presence.told.insert((who.id.clone(), action.id.clone(), state.clone()))
            };
            let reviewers = action.open_round().into_iter().flat_map(ReviewState::missing);
            let (status, hint) = if reviewers.into_iter().any(|id| *id == who.id) {
                ("action_required", "your review is missing")
            } else if action.unreported().any(|id| *id == who.id) {
                ("action_required", "your report is missing")
            } else if holds && given && !taken && first_time(&action.holder_epoch) {
                ("action_required", "this work has been handed to you")
            } else if wait.hears_talk() && action.recoverable && !holds && first_time(&lease_end) {
                ("action_recovery", "its holder's lease has ended, so it can be taken over")
            } else {
                return None;
            };
            Some(json!({ "status": status, "hint": hint, "action": action }))
        })
    }

    fn activity(&self, who: &Member, wait: &mut Wait) -> Option<Value> {
        let unseen = self.rows.log.after(wait.since.replace(self.last_seq())?.0);
        unseen.iter().find_map(|logged| {
            let entry = self.entry_of(logged).filter(|_| logged.actor.as_ref() != Some(&who.id))?;
            let Event { seq, event_type, decision_id, .. } = &logged.event;
            if BOOKKEEPING.contains(&event_type.as_str()) {
                return None;
            }
            let ended = decision_id.as_ref().filter(|_| event_type == "decision.completed");
            Some(match ended.and_then(|id| self.rows.decisions.get(id)) {
                Some(decision) if decision.opened_by == who.id => {
                    self.actionable(decision, who, wait.purpose)
                }
                _ => json!({
                    "status": "activity",
                    "event": { "seq": seq, "type": event_type, "who": entry.who },
                }),
            })
        })
    }

    fn composing_change(&self, who: &Member, wait: &Wait) -> Option<Value> {
        let now = &self.presence.composing;
        let started =
            now.keys().filter(|id| !wait.composing.contains(id)).map(|id| (id, "started"));
        let stopped =
            wait.composing.iter().filter(|id| !now.contains_key(id)).map(|id| (id, "stopped"));
        let (id, change) = started.chain(stopped).find(|(id, _)| **id != who.id)?;
        Some(json!({
            "status": "working",
            "signal_change": {
                "signal_id": self.derived_id(&format!("composing {id}")),
                "participant_id": id,
                "change": change,
            },
            "requires_read": true,
            "hint": "someone has started or stopped composing",
        }))
    }
}
