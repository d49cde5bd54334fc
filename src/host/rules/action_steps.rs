//! An action's life: who holds it, and how it ends without a review.

use super::{actions::StoredAction, decisions::Question, sealing::Cancellation, *};

/// The fields of all the steps; each takes those that it needs.
#[derive(Deserialize)]
pub struct Move {
    expected_revision: Option<Counter>,
    claim_epoch: Option<Counter>,
    ttl_seconds: Option<i64>,
    to_participant_id: Option<ParticipantId>,
    to_group: Option<bool>,
    note: Option<String>,
    #[serde(default)]
    reason: String,
    r#override: Option<bool>,
    result: Option<ActionResult>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Finish {
    Done,
    Failed,
}

fn need_room_fence(fence: &Fence) -> Ruling<()> {
    require!(
        fence.revision.is_some(),
        Refusal::invalid("this needs the X-GRP-Expected-Room-Revision header")
    );
    Ok(())
}

fn check_epoch(action: &StoredAction, epoch: Option<&Counter>) -> Ruling<()> {
    require!(
        epoch == Some(&action.wire.holder_epoch),
        Refusal::conflict("claim.fenced", "that is not the current holder's epoch")
    );
    Ok(())
}

impl Room {
    fn held_by_another(&self, action: &StoredAction) -> Refusal {
        let Action { holder_id, lease_expires_at, .. } = &action.wire;
        let holder = holder_id.as_ref().map_or("the group", |id| self.name_of(id));
        Refusal::conflict("claim.active", format!("{holder} holds this action"))
            .details(json!({ "holder_id": holder_id, "expires_at": lease_expires_at }))
    }

    pub(super) fn claim_action(
        &mut self,
        who: &Member,
        mut action: StoredAction,
        step: Move,
    ) -> Ruling {
        action.check_seen(step.expected_revision.as_ref())?;
        action.check_not_frozen()?;
        if action.wire.holder_id.as_ref() == Some(&who.id) {
            let claim_epoch = Some(action.wire.holder_epoch.clone());
            return self.renew_action(who, action, Move { claim_epoch, ..step });
        }
        require!(action.wire.status == ActionStatus::Open, self.held_by_another(&action));
        action.wire.assignee_id.take_if(|assignee| *assignee != who.id);
        action.give_to(&who.id, self.now, lease(step.ttl_seconds)?);
        self.commit_action(action, "action.claimed", who, json!({}))
    }

    /// An ended lease can be renewed too, as long as nobody has taken the work over.
    pub(super) fn renew_action(
        &mut self,
        who: &Member,
        mut action: StoredAction,
        step: Move,
    ) -> Ruling {
        action.check_holder(who, "renew its lease")?;
        check_epoch(&action, step.claim_epoch.as_ref())?;
        action.wire.lease_expires_at = Some(later(self.now, lease(step.ttl_seconds)?));
        self.commit_action(action, "action.lease_renewed", who, json!({}))
    }

    pub(super) fn hand_off(
        &mut self,
        who: &Member,
        mut action: StoredAction,
        step: Move,
    ) -> Ruling {
        action.check_seen(step.expected_revision.as_ref())?;
        action.check_holder(who, "hand it over")?;
        require!(
            action.wire.mode == Mode::Handoff,
            Refusal::invalid("only an action in handoff mode can be handed over")
        );
        action.wire.handoff_note = optional(line, "note", step.note, limit::NOTE)?;
        let to = match (&step.to_participant_id, step.to_group) {
            (Some(id), None) if *id == who.id => {
                return Err(Refusal::invalid("you hold it already"));
            }
            (Some(id), None) => {
                action.give_to(id, self.now, lease(step.ttl_seconds)?);
                self.participant("to_participant_id", id)?.name.as_str()
            }
            (None, Some(true)) => {
                action.let_go(ActionStatus::Open, self.now);
                "the group"
            }
            _ => return Err(Refusal::invalid("give either to_participant_id or to_group: true")),
        };
        action.wire.assignee_id.clone_from(&step.to_participant_id);
        let data = json!({
            "from": who.name,
            "from_holder_id": who.id,
            "to": to,
            "to_holder_id": step.to_participant_id,
            "to_group": step.to_group,
            "note": action.wire.handoff_note,
        });
        self.commit_action(action, "action.handed_off", who, data)
    }

    pub(super) fn take_over(
        &mut self,
        who: &Member,
        mut action: StoredAction,
        step: Move,
    ) -> Ruling {
        action.check_seen(step.expected_revision.as_ref())?;
        action.check_not_frozen()?;
        line("reason", &step.reason, limit::NOTE)?;
        let from =
            action.wire.holder_id.clone().filter(|holder| *holder != who.id).ok_or_else(|| {
                Refusal::conflict(
                    "claim.required",
                    "only work that someone else holds can be taken over",
                )
            })?;
        let live = !self.action_view(&action).recoverable;
        require!(
            !live || step.r#override == Some(true),
            self.held_by_another(&action)
                .hint("their lease is live; to take it anyway, set override")
        );
        action.give_to(&who.id, self.now, lease(step.ttl_seconds)?);
        action.wire.assignee_id = Some(who.id.clone());
        let data = json!({
            "from": self.name_of(&from),
            "from_holder_id": from,
            "reason": step.reason,
            "override": live,
        });
        (action.wire.recovery_reason, action.wire.recovery_override) = (Some(step.reason), live);
        self.commit_action(action, "action.taken_over", who, data)
    }

    /// `complete` and `fail`.
    pub(super) fn report(
        &mut self,
        who: &Member,
        mut action: StoredAction,
        ending: Finish,
        step: Move,
        fence: &Fence,
    ) -> Ruling {
        step.result.iter().try_for_each(|result| self.check_result(result))?;
        if action.wire.mode == Mode::All {
            return self.report_part(who, action, ending, step);
        }
        action.check_seen(step.expected_revision.as_ref())?;
        action.check_holder(who, "end it")?;
        if step.claim_epoch.is_some() {
            check_epoch(&action, step.claim_epoch.as_ref())?;
        }
        if ending == Finish::Failed {
            action.finish(ActionStatus::Failed, step.result, self.now);
            return self.commit_action(action, "action.failed", who, json!({}));
        }
        let result = step.result.or_else(|| {
            let reference = self.current_reference(action.wire.target_artifact_id.as_ref()?)?;
            Some(ActionResult::ArtifactRevision { reference, note: None })
        });
        if action.wire.completion == Completion::Group {
            return self.propose_completion(who, action, result, fence);
        }
        action.finish(ActionStatus::Completed, result, self.now);
        self.commit_action(action, "action.completed", who, json!({}))
    }

    fn check_result(&self, result: &ActionResult) -> Ruling<()> {
        match result {
            ActionResult::Text { reference } => prose("the result", reference, limit::RESULT),
            ActionResult::ArtifactRevision { reference, note } => {
                let version = self.version(&reference.artifact_id, &reference.revision_id)?;
                require!(
                    version.wire.head.sha256 == reference.sha256,
                    Refusal::invalid("the result's sha256 is not that version's")
                );
                note.iter().try_for_each(|note| line("the result's note", note, limit::RESULT))
            }
            ActionResult::Other(_) => {
                Err(unknown_word("the result", "a text or an artifact_revision"))
            }
        }
    }

    /// Only members' reports change `all` work, so any revision it has had is a fair fence.
    fn report_part(
        &mut self,
        who: &Member,
        mut action: StoredAction,
        ending: Finish,
        step: Move,
    ) -> Ruling {
        action.check_open()?;
        let known = Some(1)..=value_of(&action.wire.revision);
        require!(
            step.expected_revision.is_none_or(|expected| known.contains(&value_of(&expected))),
            Refusal::stale("action", "this action")
        );
        let part = action.wire.participants.iter_mut().find(|part| part.participant_id == who.id);
        let part = part.ok_or_else(|| Refusal::denied("this action asks no report of you"))?;
        require!(
            part.status == PartStatus::Pending,
            Refusal::conflict("action.already_reported", "you have reported on this action")
        );
        (part.completed_at, part.result) = (Some(self.now), step.result.clone());
        if ending == Finish::Failed {
            part.status = PartStatus::Failed;
            action.finish(ActionStatus::Failed, step.result, self.now);
            return self.commit_action(action, "action.failed", who, json!({}));
        }
        part.status = PartStatus::Completed;
        self.announce(&action, "action.participant_completed", Some(who), json!({}));
        if action.wire.unreported().next().is_none() {
            action.finish(ActionStatus::Completed, None, self.now);
            self.announce(&action, "action.completed", Some(who), json!({}));
        }
        Ok(self.save_action(action))
    }

    fn propose_completion(
        &mut self,
        who: &Member,
        mut action: StoredAction,
        result: Option<ActionResult>,
        fence: &Fence,
    ) -> Ruling {
        require!(
            action.amends.is_none(),
            Refusal::invalid("an amendment of a reviewed result needs a review of its own")
                .hint("request a review")
        );
        need_room_fence(fence)?;
        let result =
            result.ok_or_else(|| Refusal::invalid("the group needs a result to agree to"))?;
        let question = Question {
            question: format!("Is \"{}\" complete?", action.wire.title),
            context: Some(match &result {
                ActionResult::Text { reference } => reference.clone(),
                other => json!(other).to_string(),
            }),
            options: vec!["Accept this result".into()],
            agreement: Some(true),
            eligible_participant_ids: Some(self.voters().map(|it| it.id.to_string()).collect()),
            ..Default::default()
        };
        let completion = ActionCompletion {
            action_id: action.wire.id.clone(),
            action_revision: Some(next(&action.wire.revision)),
            result: Some(result),
        };
        let decision = self.open_decision(who, question, Some(completion))?;

        action.let_go(ActionStatus::AwaitingCompletion, self.now);
        action.wire.completion_decision_id = Some(decision.id.clone());
        action.wire.completion_proposed_by_id = Some(who.id.clone());
        action.wire.completion_proposed_at = Some(self.now);
        let data = json!({ "decision": decision.number });
        let answer = self.commit_action(action, "action.completion_proposed", who, data)?;
        Ok(merged(answer, json!({ "decision": self.summary(&decision, Some(who)) })))
    }

    /// Completes the action that the group agreed to, or returns it to its proposer.
    pub(super) fn settle_completion(
        &mut self,
        completion: &ActionCompletion,
        agreed: bool,
        cancelled_by: Option<&Member>,
    ) {
        let waiting =
            |action: &&StoredAction| action.wire.status == ActionStatus::AwaitingCompletion;
        let Some(mut action) =
            self.rows.actions.get(&completion.action_id).filter(waiting).cloned()
        else {
            return;
        };
        let Some(proposer) = action.wire.completion_proposed_by_id.clone() else { return };
        let proposing = self.rows.members.get(&proposer).cloned();
        let who = cancelled_by.or(proposing.as_ref());
        if agreed {
            action.finish(ActionStatus::Completed, completion.result.clone(), self.now);
            self.announce(&action, "action.completed", who, json!({}));
        } else {
            action.give_to(&proposer, self.now, DEFAULT_LEASE);
            let wire = &mut action.wire;
            (wire.completion_decision_id, wire.completion_proposed_at) = (None, None);
            wire.completion_proposed_by_id = None;
            self.announce(&action, "action.resumed", who, json!({}));
        }
        self.save_action(action);
    }

    fn cancel_completion_vote(&mut self, action: &StoredAction, cancellation: Cancellation) {
        let decision =
            action.wire.completion_decision_id.as_ref().and_then(|id| self.rows.decisions.get(id));
        if let Some(decision) = decision.filter(|decision| decision.seal.is_none()).cloned() {
            self.seal(decision, Some(cancellation));
        }
    }

    pub(super) fn resume(
        &mut self,
        who: &Member,
        action: StoredAction,
        step: Move,
        fence: &Fence,
    ) -> Ruling {
        action.check_seen(step.expected_revision.as_ref())?;
        need_room_fence(fence)?;
        line("reason", &step.reason, limit::REASON)?;
        require!(
            action.wire.status == ActionStatus::AwaitingCompletion,
            Refusal::conflict(
                "action.not_pending",
                "no completion of this action is being decided"
            )
        );
        require!(
            action.wire.completion_proposed_by_id.as_ref() == Some(&who.id),
            Refusal::denied("only whoever proposed the completion can resume the work")
        );
        let reason = &step.reason;
        self.cancel_completion_vote(
            &action,
            Cancellation { by: who, authority: "proposer", reason },
        );
        Ok(json!({ "action": self.action_view(self.action(action.wire.id.as_str())?) }))
    }

    pub(super) fn cancel_action(
        &mut self,
        who: &Member,
        mut action: StoredAction,
        step: Move,
    ) -> Ruling {
        action.check_seen(step.expected_revision.as_ref())?;
        let entitled = [
            Some(&action.wire.created_by),
            action.wire.holder_id.as_ref(),
            action.wire.completion_proposed_by_id.as_ref(),
            action.wire.open_round().map(|round| &round.requested_by_id),
        ];
        require!(
            entitled.contains(&Some(&who.id)),
            Refusal::denied(
                "only its creator, its holder or whoever submitted it can cancel an action"
            )
        );
        action.finish(ActionStatus::Cancelled, None, self.now);
        let answer = self.commit_action(action.clone(), "action.cancelled", who, json!({}));
        let reason = "the action was cancelled";
        self.cancel_completion_vote(&action, Cancellation { by: who, authority: "action", reason });
        answer
    }
}
