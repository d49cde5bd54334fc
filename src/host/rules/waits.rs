//! `next-action`: what ends a long poll.

use super::{decisions::Motion, turns::TurnStatus, *};

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    #[default]
    #[serde(alias = "my_vote")]
    MyChoice,
    Completion,
    Activity,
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
}

impl Room {
    pub fn begin_wait(&self, query: &Query) -> Wait {
        let purpose = query.r#for.unwrap_or_default();
        Wait {
            purpose,
            since: query.since_seq.or((purpose == Purpose::Activity).then(|| self.last_seq())),
            current: self.current_motion().map_or(DecisionNumber(1), |motion| motion.number),
            was_deciding: self.active_motion().is_some(),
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
        let target = wait.turn_request.clone().map(|id| (self.turn_status(&who, &id), id));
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
        let leases = self.rows.work.listed().filter_map(|work| work.action.lease_expires_at);
        let composing = self.presence.composing.values().map(|signal| signal.expires_at);
        leases.chain(composing).filter(|end| *end > self.now).chain(self.next_deadline()).min()
    }

    fn cause(&mut self, who: &Member, wait: &mut Wait) -> Option<Value> {
        let since = wait.since.unwrap_or_default().0;
        match wait.purpose {
            Purpose::MyChoice => (self.owed_choices(who, wait.purpose, DecisionNumber(since)))
                .or_else(|| self.own_question_ended(who, wait)),
            Purpose::Completion => {
                let sealed = |motion: &&Motion| motion.seal.is_some();
                let motion = match wait.since {
                    Some(_) => self.rows.motions.after(since).iter().find(sealed),
                    None => self.motion(wait.current).filter(sealed),
                };
                Some(self.actionable(motion?, who, wait.purpose))
            }
            Purpose::Activity => (self.owed_choices(who, wait.purpose, DecisionNumber(0)))
                .or_else(|| self.owed_work(who))
                .or_else(|| self.activity(who, wait))
                .or_else(|| self.composing_change(who, wait)),
        }
    }

    fn wait_view(&self, motion: &Motion, who: &Member) -> Value {
        let action = motion.completes.as_ref().map(|completion| &completion.action_id);
        merged(self.summary(motion, Some(who)), present(json!({ "completion_action_id": action })))
    }

    fn actionable(&self, motion: &Motion, who: &Member, purpose: Purpose) -> Value {
        json!({ "status": "actionable", "for": purpose, "decision": self.wait_view(motion, who) })
    }

    fn owed_choices(&self, who: &Member, purpose: Purpose, after: DecisionNumber) -> Option<Value> {
        let open = self.rows.motions.listed();
        let mut owed = open.filter(|motion| motion.number > after && self.awaits(motion, who));
        let first = self.actionable(owed.next()?, who, purpose);
        let others: Vec<_> = owed.map(|motion| self.wait_view(motion, who)).collect();
        let others = (!others.is_empty()).then_some(others);
        Some(merged(first, present(json!({ "also_actionable": others }))))
    }

    /// With nothing else open, the next move is the asker's.
    fn own_question_ended(&self, who: &Member, wait: &Wait) -> Option<Value> {
        let ended = wait.was_deciding && self.active_motion().is_none();
        let motion = self.motion(wait.current).filter(|motion| ended && motion.opened_by == who.id);
        Some(self.actionable(motion?, who, wait.purpose))
    }

    /// A review or a report wakes its debtor until it is given. Work that was handed over, and
    /// another's lapsed lease, wake someone once: they can last, and nothing is owed on them.
    fn owed_work(&mut self, who: &Member) -> Option<Value> {
        if !self.coordinates() || !who.takes_part() || self.is_concluded() {
            return None;
        }
        let actions: Vec<_> = self.rows.work.listed().map(|work| self.action_view(work)).collect();
        actions.into_iter().find_map(|action| {
            let holds = action.holder_id.as_ref() == Some(&who.id);
            let given = action.previous_holder_id.is_some() || action.created_by != who.id;
            let taken = action.recovery_reason.is_some() || action.assignee_id != action.holder_id;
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
            } else if action.recoverable && !holds && first_time(&action.revision) {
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
            let ended = decision_id.as_ref().filter(|_| event_type == "decision.completed");
            Some(match ended.and_then(|id| self.rows.motions.get(id)) {
                Some(motion) if motion.opened_by == who.id => {
                    self.actionable(motion, who, wait.purpose)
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
